"""The difference between two conditions in what a claim measures."""

from dataclasses import replace

from .estimates import Estimate, Why, extreme, mean_of, welch
from .verdicts import Claim

FEWEST_PAIRS = 3


def contrast(first: Estimate, second: Estimate) -> Estimate:
    """The `second` effect less the `first`. It has `units` if they met the same societies, and so could be paired."""
    if not (first.is_defined and second.is_defined):
        return Estimate(why=(second if first.is_defined else first).why or Why.FEW_UNITS)
    if shared := [name for name in first.parts if name in second.parts]:
        return extreme({name: contrast(first.parts[name], second.parts[name]) for name in shared})
    found = _paired(first, second) or welch(second.effect - first.effect, first, second)
    return replace(found, p=found.student_p())


def _paired(first: Estimate, second: Estimate) -> Estimate | None:
    """Pairing needs most of the smaller side's units, or it would rest on a selection of them."""
    if first.units is None or second.units is None or first.units.index.nlevels != second.units.index.nlevels:
        return None
    if not (first.units.index.is_unique and second.units.index.is_unique):
        return None
    changes = (second.units.reindex(first.units.index) - first.units).dropna()
    if len(changes) < max(FEWEST_PAIRS, min(len(first.units), len(second.units)) / 2):
        return None
    agents = min(first.agents, second.agents)
    return replace(mean_of(changes.round(12)), agents=agents)


def unpaired(estimate: Estimate) -> Estimate:
    """For units whose numbers say nothing about who they are."""
    return replace(estimate, units=None, parts={name: unpaired(part) for name, part in estimate.parts.items()})


def differs(claim: Claim, first: str, second: str) -> Claim:
    """The claim that the conditions with these names differ in what `claim` measures."""
    return Claim(
        f"difference in {claim.measure}",
        f"The difference in {claim.measure}",
        f"of a difference between {first} and {second}",
        more=f"{claim.name} is higher with {second} than with {first}",
        less=f"{claim.name} is lower with {second} than with {first}",
        unit=claim.unit,
        largest=claim.largest,
        is_main=claim.is_main,
    )
