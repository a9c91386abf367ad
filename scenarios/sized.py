"""`power`: how large a study has to be, from a pilot. The pilot's folder is only read."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..analysis.errors import InputError, unknown
from ..analysis.findings import counted
from ..analysis.power import FEWEST_UNITS, units_needed
from ..analysis.verdicts import Claim, Evidence
from ..sim.society import Society
from .reporting.record import loaded, reporter
from .store.folder import Folder
from .store.parts import CONTROL_COSTS

FEWEST_IN_PILOT = 4


@dataclass(repr=False)
class Sizes:
    """What a new study needs."""

    finding: str
    table: pd.DataFrame
    """A row for each of the pilot's conditions, with the `units` that it needs, or a `note` on why that is unknown."""
    replicates: int
    """For the whole study, which its noisiest condition decides."""
    calls: int
    tokens: int

    def __repr__(self) -> str:
        return self.finding


def power(
    pilot: str | Path,
    effect: float,
    *,
    measure: str | None = None,
    power: float = 0.8,
    society: type[Society] | None = None,
) -> Sizes:
    """The replicates with which a new study like the `pilot` finds an `effect` of this size with probability `power`.

    The effect is in the unit of the `measure`, beyond chance; by default that is the society's main one. It is
    taken to leave the noise as it was in the pilot.

        power("pilot", 0.15).replicates
    """
    if not (math.isfinite(effect) and effect):
        raise InputError(f"the effect has to be a number other than 0, and not {effect}")
    if not 0.5 <= power <= 0.99:
        raise InputError(f"the power has to be from 0.5 to 0.99, and not {power}")
    folder = Folder(pilot)
    if folder.manifest.kind == "audit":
        raise InputError(f"{pilot} is an audit; name one of its studies, such as {Path(pilot, 'mind-1/hiring')}")
    kind = society or reporter(folder)
    record = loaded(folder, kind).record
    if not len(record.runs):
        raise InputError(f"{pilot} has no finished run")
    evidence = kind.evidence(record)
    rows = []
    for condition, runs in record.groups():
        claim = _claim(evidence[condition], measure)
        units, note = _needs(evidence[condition], claim, effect, power, len(evidence))
        needed = math.ceil(units * len(runs) / evidence[condition].of(claim).n) if units else None
        row = {"condition": record.name(condition), "measure": claim.measure}
        rows.append(row | {"units": units, "replicates": needed, "note": note})
    table = pd.DataFrame(rows)
    if table["replicates"].isna().all():
        raise InputError(f"{pilot} cannot size a study of {table['measure'][0]}: {table['note'][0]}")
    replicates = int(table["replicates"].max())
    costs = record.runs.reindex(columns=["questions", "tokens"])
    costs += record.runs.reindex(columns=CONTROL_COSTS).fillna(0).to_numpy()
    costs = costs.groupby(record.runs["condition"]).mean()
    calls, tokens = (round(replicates * total) for total in costs[costs["tokens"] > 0].sum())
    cost = f"That is about {calls:,} calls, without retries, and {tokens:,} tokens." if calls else "It asks no model."
    needs = f"{counted(replicates, 'replicate')}. {cost} Give it another --seed, so that it does not extend the pilot."
    if record.is_observed:
        needs = (
            f"{int(table['units'].max()):,} games or people in each condition, counted as the report's n counts them."
        )
    aim = f"To find an effect of {abs(effect):g} in {table['measure'][0]} with probability {power:g}"
    finding = f"{aim}, a new study needs {needs}"
    return Sizes(finding, table, replicates, calls, tokens)


def _claim(evidence: Evidence, measure: str | None) -> Claim:
    claims = {claim.measure: claim for claim in evidence.claims}
    if not claims:
        raise InputError("this study claims nothing, so there is no verdict to size it for")
    if measure is not None and measure not in claims:
        raise unknown("measure with a verdict", measure, claims)
    return claims[measure or next(iter(claims))]


def _needs(evidence: Evidence, claim: Claim, effect: float, wanted: float, conditions: int) -> tuple[int | None, str]:
    """The correction over conditions is taken at its worst, which is when only one of them has the effect."""
    pilot = evidence.of(claim)
    if abs(effect) <= claim.least:
        return None, f"an effect of {claim.least:g} or less is never claimed"
    if abs(effect) <= pilot.slack:
        return None, f"its answers are too coarse to show less than {pilot.slack:.2g}"
    if pilot.n < FEWEST_IN_PILOT or not pilot.error >= 0:
        return None, f"it needs {FEWEST_IN_PILOT} or more games or agents in which the measure is defined"
    if math.isnan(pilot.reach()):
        return None, f"its units do not vary, so {FEWEST_UNITS} like them would show any effect"
    tests = conditions * evidence.standard(claim, 1).tests * pilot.tests
    units = units_needed(pilot, abs(effect) - pilot.slack, wanted, 2 if claim.more and claim.less else 1, tests)
    return units, "" if units else "the effect is too small for any study"
