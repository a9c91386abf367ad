"""The layout for short agendas: societies that share a schedule advance together, one in each lane of a vector.

Opinions are written issue by issue, as stances m = Xw and their covariance G = XCX'. An agent's record holds m and the
lower triangle of G. All lanes touch the same places, so every load and store is of whole vectors.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .layout import Pieces
from .simd import fma, inlined, item, load, local, store

MAX_ISSUES = 16


@cache
def _places(issues: int) -> np.ndarray:
    """Where in a record each element of G lies."""
    lower = np.zeros((issues, issues), np.int32)
    lower[np.tril_indices(issues)] = issues + np.arange(issues * (issues + 1) // 2)
    return np.maximum(lower, lower.T)


@dataclass(frozen=True)
class ByIssue:
    issues: int
    lanes: int

    def packed(self, weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return np.hstack([weights, covariance[:, np.tri(self.issues, dtype=bool)]])

    def unpacked(self, records: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        return records[:, :dimensions], records[:, _places(dimensions)]

    def agenda(self, issues: np.ndarray, precision: np.dtype) -> np.ndarray:
        return _places(self.issues) * self.lanes

    def pieces(self) -> Pieces:
        issues, lanes = self.issues, self.lanes
        size = (issues + issues * (issues + 1) // 2) * lanes
        room = issues * lanes

        @inlined
        def nothing(plan: Any, batch: Any) -> None:
            pass

        @inlined
        def read(t: int, plan: Any, batch: Any) -> tuple[Any, Any, Any]:
            record, topic = item(plan.receivers, t) * size, item(plan.topics, t)
            stance = load(batch.records, record + topic * lanes, lanes)
            doubt = load(batch.records, record + item(batch.agenda, topic * (issues + 1)), lanes)
            return stance, doubt, load(batch.records, item(plan.emitters, t) * size + topic * lanes, lanes)

        @inlined
        def write(t: int, pull: Any, shrink: Any, plan: Any, batch: Any) -> None:
            records, column = batch.records, local(batch.records, room)
            record, topic = item(plan.receivers, t) * size, item(plan.topics, t)
            for i in range(issues):
                store(column, i * lanes, load(records, record + item(batch.agenda, topic * issues + i), lanes))
            at = record + issues * lanes
            for i in range(issues):
                g = load(column, i * lanes, lanes)
                store(records, record + i * lanes, fma(g, pull, load(records, record + i * lanes, lanes)))
                g = g * shrink * -1.0
                for j in range(i + 1):
                    store(records, at, fma(g, load(column, j * lanes, lanes), load(records, at, lanes)))
                    at += lanes

        return Pieces(nothing, read, write, nothing)
