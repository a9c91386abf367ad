"""The Bayesian rule, compiled: whole steps of whole opinion societies. `twin.py` says the same in NumPy."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from . import batches
from .by_issue import MAX_ISSUES, ByIssue
from .coordinates import Coordinates
from .deferred import LINE, Deferred
from .layout import Layout
from .modulation import BAYES, HEBBIAN, HEBBIAN_OPINION
from .population import Levers, Population
from .schedule import Schedule
from .simd import REGISTER

__all__ = ["BAYES", "HEBBIAN", "HEBBIAN_OPINION", "LANES", "MAX_ISSUES", "Levers", "Population", "Schedule", "advance"]

LANES = 16
FEWEST_IN_LANES = 3
"""Fewer societies than this are faster one by one."""


def advance(populations: Sequence[Population], steps: int, rule: int = BAYES, rate: float = 0.0) -> None:
    """Advance each population in place. Its result does not depend on which others are advanced with it."""
    alike: dict[Hashable, list[Coordinates]] = defaultdict(list)
    for population in populations:
        view = Coordinates(population)
        shape = len(population.classes), view.down.shape, view.by_issue, population.precision
        alike[shape, population.steps, population.schedule.signature].append(view)
    for views in alike.values():
        while views:
            layout = _layout(views)
            batches.advance(views[: layout.lanes], layout, steps, rule, rate)
            views = views[layout.lanes :]


def _layout(views: Sequence[Coordinates]) -> Layout:
    dimensions, itemsize = len(views[0].down), views[0].population.precision.itemsize
    if views[0].by_issue:
        return ByIssue(dimensions, LANES if len(views) >= FEWEST_IN_LANES else 1)
    width = -(-dimensions // LINE) * LINE
    return Deferred(width, math.gcd(width, 2 * REGISTER // itemsize))
