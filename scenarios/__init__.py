"""Studies: planning them, running them, storing them and reporting on them."""

from .audit import Audit, audit
from .checked import check
from .commands import run
from .compared import compare
from .imported import analyze
from .planning.rehearsal import preview
from .rebuilt import report
from .reopened import reopen
from .reporting.results import Results
from .searched import boundary
from .sized import power
from .transcripts import transcript

__all__ = [
    "Audit",
    "Results",
    "analyze",
    "audit",
    "boundary",
    "check",
    "compare",
    "power",
    "preview",
    "reopen",
    "report",
    "run",
    "transcript",
]
