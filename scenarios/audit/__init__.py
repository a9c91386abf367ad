"""One audit of a mind: every study on one engine start, and a card that sums them up."""

from .command import audit, rebuild
from .summary import Audit

__all__ = ["Audit", "audit", "rebuild"]
