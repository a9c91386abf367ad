"""The layout for long agendas, where the cost is the pass over an agent's covariance matrix. It holds one society.

The schedule does not depend on the state, so an agent's next issues are known. One pass over C applies its last
four rank-one updates and multiplies it by its next four issues; the updates in between reach those products as short
corrections. A record holds w, the four products Cx, the multiples of their squares that C still lacks, and C in strips.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .layout import Pieces
from .plan import look_ahead
from .simd import aligned, dot, first, fma, inlined, item, load, local, splat, store

BLOCK = 4
"""Updates that wait for one pass; `renew` is written out for four."""
LINE = 16
"""Rows are padded to a multiple of this."""


@dataclass(frozen=True)
class Deferred:
    width: int
    """Of a padded row."""
    strip: int
    """Columns handled at once, so that a pass keeps all its operands in registers."""
    lanes = 1

    def _padded(self, array: np.ndarray) -> np.ndarray:
        wide = np.zeros((*array.shape[:-1], self.width))
        wide[..., : array.shape[-1]] = array
        return wide

    def packed(self, weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        agents, rows = weights.shape
        strips = self._padded(covariance).reshape(agents, rows, -1, self.strip).swapaxes(1, 2)
        waiting = np.zeros((agents, BLOCK * self.width + LINE))
        return np.hstack([self._padded(weights), waiting, strips.reshape(agents, -1)])

    def unpacked(self, records: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        strips = records[:, -dimensions * self.width :].reshape(len(records), -1, dimensions, self.strip)
        covariance = strips.swapaxes(1, 2).reshape(len(records), dimensions, self.width)
        return records[:, :dimensions], covariance[..., :dimensions]

    def agenda(self, issues: np.ndarray, precision: np.dtype) -> np.ndarray:
        rows = aligned((len(issues), self.width), precision)
        rows[:] = self._padded(issues)
        return rows

    def pieces(self) -> Pieces:
        width, strip = self.width, self.strip
        products, shrinks = width, (1 + BLOCK) * width
        covariance, room = shrinks + LINE, BLOCK * width

        @inlined
        def renew(record: int, upcoming: Any, batch: Any) -> None:
            """Add the waiting updates to an agent's C, and take its products with the `upcoming` issues."""
            records, issues, updates = batch.records, batch.agenda, local(batch.records, room)
            rows = (records.shape[1] - covariance) // width
            x0, x1, x2, x3 = upcoming[0] * width, upcoming[1] * width, upcoming[2] * width, upcoming[3] * width
            s0 = record + products
            s1, s2, s3 = s0 + width, s0 + 2 * width, s0 + 3 * width
            for j in range(BLOCK):
                shrink = item(records, record + shrinks + j)
                for k in range(j * width, (j + 1) * width, strip):
                    store(updates, k, load(records, s0 + k, strip) * shrink)
                store(records, record + shrinks + j, 0)
            for k in range(0, width, strip):
                at = record + covariance + k * rows
                u0, u1 = load(records, s0 + k, strip), load(records, s1 + k, strip)
                u2, u3 = load(records, s2 + k, strip), load(records, s3 + k, strip)
                for i in range(rows):
                    c = load(records, at + i * strip, strip)
                    c = fma(u1, item(updates, width + i), fma(u0, item(updates, i), c))
                    c = fma(u3, item(updates, 3 * width + i), fma(u2, item(updates, 2 * width + i), c))
                    store(records, at + i * strip, c)
                y0 = y1 = y2 = y3 = splat(item(records, record + shrinks), strip)
                for i in range(rows):
                    c = load(records, at + i * strip, strip)
                    y0, y1 = fma(c, item(issues, x0 + i), y0), fma(c, item(issues, x1 + i), y1)
                    y2, y3 = fma(c, item(issues, x2 + i), y2), fma(c, item(issues, x3 + i), y3)
                store(records, s0 + k, y0)
                store(records, s1 + k, y1)
                store(records, s2 + k, y2)
                store(records, s3 + k, y3)

        @inlined
        def begin(plan: Any, batch: Any) -> None:
            look_ahead(plan)
            batch.waiting[:] = BLOCK

        @inlined
        def read(t: int, plan: Any, batch: Any) -> tuple[Any, Any, Any]:
            records, topics, r = batch.records, plan.topics, item(plan.receivers, t)
            record = r * records.shape[1]
            if item(batch.waiting, r) == BLOCK:
                t1 = item(plan.following, t)
                t2 = item(plan.following, t1)
                t3 = item(plan.following, t2)
                renew(record, (item(topics, t), item(topics, t1), item(topics, t2), item(topics, t3)), batch)
                store(batch.waiting, r, 0)
            own = record + products + item(batch.waiting, r) * width
            x, cx = load(batch.agenda, item(topics, t) * width, width), load(records, own, width)
            for k in range(item(batch.waiting, r)):
                earlier = load(records, record + products + k * width, width)
                cx = fma(earlier, dot(earlier, x) * item(records, record + shrinks + k), cx)
            store(records, own, cx)
            stance = dot(load(records, record, width), x)
            claim = dot(load(records, item(plan.emitters, t) * records.shape[1], width), x)
            return splat(stance, 1), splat(dot(cx, x), 1), splat(claim, 1)

        @inlined
        def write(t: int, pull: Any, shrink: Any, plan: Any, batch: Any) -> None:
            records, r = batch.records, item(plan.receivers, t)
            record, waiting = r * records.shape[1], item(batch.waiting, r)
            cx = load(records, record + products + waiting * width, width)
            store(records, record, fma(cx, first(pull), load(records, record, width)))
            store(records, record + shrinks + waiting, shrink * -1.0)
            store(batch.waiting, r, waiting + 1)

        @inlined
        def end(plan: Any, batch: Any) -> None:
            for r in range(len(batch.waiting)):
                renew(r * batch.records.shape[1], (0, 0, 0, 0), batch)

        return Pieces(begin, read, write, end)
