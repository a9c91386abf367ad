"""The Bayesian rule, compiled: whole steps of whole opinion societies. `twin.py` says the same in NumPy."""

from collections import defaultdict
from collections.abc import Sequence

from . import deferred, lockstep
from .coordinates import Reduced
from .lockstep import LANES
from .modulation import BAYES, HEBBIAN, HEBBIAN_OPINION
from .population import Population
from .schedule import meetings

__all__ = ["BAYES", "HEBBIAN", "HEBBIAN_OPINION", "LANES", "Population", "advance", "meetings"]


def advance(populations: Sequence[Population], steps: int, rule: int = BAYES, rate: float = 0.0) -> None:
    """Advance each population in place. Its result does not depend on which others are advanced with it."""
    reduced = [Reduced(population, lockstep.MAX_ISSUES) for population in populations]
    alike: dict[tuple[int, ...], list[Population]] = defaultdict(list)
    for view in reduced:
        if view.by_issue:
            alike[*view.population.weights.shape, view.population.clock].append(view.population)
        else:
            deferred.advance(view.population, steps, rule, rate)
    for group in alike.values():
        for start in range(0, len(group), LANES):
            lockstep.advance(group[start : start + LANES], steps, rule, rate)
    for population, view in zip(populations, reduced, strict=True):
        view.write_back()
        population.clock += steps * population.step_length
