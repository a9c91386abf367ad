"""What the kernel needs to know of the way in which opinions lie in memory."""

from typing import Any, NamedTuple, Protocol

import numpy as np


class Pieces(NamedTuple):
    """Compiled functions, each of which takes the plan and the batch last."""

    begin: Any
    """Prepares a step."""
    read: Any
    """Of interaction t: w.x, x'Cx and the emitter's own w.x, lane by lane."""
    write: Any
    """Adds `pull` times Cx to its receiver's w, and takes `shrink` times the square of that from its C."""
    end: Any
    """Leaves the records ready to be unpacked."""


class Layout(Protocol):
    """Each agent has a record that starts with its weights. A layout is hashable, and its `repr` names its code."""

    @property
    def lanes(self) -> int:
        """Societies whose numbers lie side by side."""
        ...

    def packed(self, weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """A record for each agent."""
        ...

    def unpacked(self, records: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the covariances again."""
        ...

    def agenda(self, issues: np.ndarray, precision: np.dtype) -> np.ndarray:
        """A row for each issue, for its pieces to read."""
        ...

    def pieces(self) -> Pieces: ...
