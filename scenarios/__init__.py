"""Studies: planning them, running them, storing them and reporting on them."""

from .audit import Audit, audit
from .commands import report, run
from .imported import analyze
from .planning.rehearsal import preview
from .reopened import reopen
from .reporting.results import Results

__all__ = ["Audit", "Results", "analyze", "audit", "preview", "reopen", "report", "run"]
