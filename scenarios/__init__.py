"""Studies: planning them, running them, storing them and reporting on them."""

from .commands import preview, report, run
from .results import Results

__all__ = ["Results", "preview", "report", "run"]
