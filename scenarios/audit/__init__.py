"""One audit of a mind: every study on one engine start, and a card that sums them up."""

from .command import Audit, audit, rebuild

__all__ = ["Audit", "audit", "rebuild"]
