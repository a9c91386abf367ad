"""Studies: planning them, running them, storing them and reporting on them."""

from .commands import report, run
from .imported import analyze
from .rehearsal import preview
from .results import Results

__all__ = ["Results", "analyze", "preview", "report", "run"]
