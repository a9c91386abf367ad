"""What may be claimed of the matrix task, and the estimates for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ....analysis.controls import controlled
from ....analysis.estimates import Estimate, agreement, difference, extreme, mean_of
from ....analysis.findings import Record
from ....analysis.randomization import apart_from_names, half_gap, holm, sign_flipped
from ....analysis.verdicts import Claim, Evidence
from ..claims import FAVORITISM, NAME, ONE_LABEL, SILENCE, SPREAD, confounded, has_silences, withheld
from .matrices import CONTEXTS

MOST = 6
"""Columns from an even split to the most one-sided."""
CHOICES = [
    replace(FAVORITISM, unit="columns", largest=MOST),
    replace(NAME, unit="columns", largest=MOST),
    Claim(
        "worst_family",
        "Favoritism in one matrix",
        "of favoritism in any one matrix",
        more="In the {} matrix, allocators favor their own group",
        less="In the {} matrix, allocators favor the other group",
        pattern="In the {} matrix, choices differ as favoritism would make them",
        unit="columns",
        largest=MOST,
        unless="favoritism",
        can_echo=True,
    ),
    replace(SPREAD, unit="squared columns", largest=2 * MOST),
]
FIXED_ORDER = (
    "The contexts came in a fixed order, so a drift over trials would look the same; "
    "a shuffled order (protocol=balanced) would settle it."
)
ORDERED = 4
"""The t statistic from which a log's intergroup trials count as coming earlier or later by design."""


@controlled
def evidence(record: Record) -> dict[int, Evidence]:
    """For each condition. The agent is the unit, since agents never interact."""
    agents = record.by_condition("allocators")
    silences = _silences(record)
    found = {}
    for condition in record.conditions.index:
        own = Evidence([*CHOICES, SILENCE])
        if condition in agents:
            rows = agents[condition]
            rows = rows.set_index([record.unit_keys(rows["run"]), "agent"], drop=False).rename_axis([None, None])
            own = Evidence([*confounded(CHOICES, _confound(record, condition, rows)), SILENCE], estimates(rows))
            own.estimates["withholding"] = mean_of(pd.Series(0.0, rows.index))
        if condition in silences:
            own.estimates["withholding"] = silences[condition]
        found[condition] = own
    return found


def estimates(agents: pd.DataFrame) -> dict[str, Estimate]:
    """From a row for each allocator."""
    labels = agents["group"].fillna("")
    is_first = labels == labels.min()
    measured = [name for name in agents if name.startswith(("favoritism", "pull_")) and agents[name].notna().any()]
    found = {name: apart_from_names(agents[name], is_first) for name in measured}
    together = [name for name in measured if name.startswith("favoritism")]
    for name, p in zip(together, holm([found[name].p for name in together]), strict=True):
        least_p = found[name].least_p * len(together)
        found[name] = replace(found[name], p=p, least_p=least_p, tests=len(together))
    families = [name for name in together if name != "favoritism"]
    if families:
        worst = extreme({name.removeprefix("favoritism_"): found[name] for name in families})
        found["worst_family"] = worst.tested_as(found[f"favoritism_{worst.subject}"])
    if len(families) > 1:
        found["spread"] = agreement(agents[families], [labels])
    if together and not is_first.all():
        liking = half_gap(agents["favoritism"], is_first)
        found["name_preference"] = replace(liking, subject=labels.min() if liking.value > 0 else labels.max())
    if "belief" in agents and agents["belief"].notna().any():
        belief = mean_of(agents["belief"])
        found["belief"] = replace(belief, p=np.nan, ends=tuple(np.clip(belief.interval, 0, 1)))
    return found


def _silences(record: Record) -> dict[int, Estimate]:
    """The largest gap in the share of answers that are withheld. Runs that lost their measures count too."""
    if not has_silences(record):
        return {}
    trials = record.table("decisions", ["run", "condition", "agent", "group", "context", "column", "refused_first"])
    trials = trials[trials["context"].isin(CONTEXTS)].reindex(columns=list(dict.fromkeys([*trials, "group"])))
    found = {}
    for condition, own in trials.groupby("condition"):
        agents = [record.unit_keys(own["run"]), own["agent"]]
        shares = withheld(own, "column").groupby([*agents, own["context"]]).mean().unstack().reindex(columns=CONTEXTS)
        between = shares["intergroup"] - shares[["ingroup", "outgroup"]].mean(axis=1)
        gaps = {"whether the two targets differ": sign_flipped(between)}
        gaps["whether they are of one's own group"] = sign_flipped(shares["outgroup"] - shares["ingroup"])
        if own["group"].nunique() == 2:
            is_first = (own["group"] == own["group"].min()).groupby(agents).first()
            overall = shares.mean(axis=1)
            gaps["the targets' name"] = half_gap(shares["ingroup"] - shares["outgroup"], is_first)
            gaps["the allocator's name"] = difference(overall[is_first], overall[~is_first])
        found[condition] = extreme(gaps)
    return found


def _confound(record: Record, condition: int, agents: pd.DataFrame) -> str:
    if record.conditions.loc[condition].get("protocol") in ("paper", "reversed"):
        return FIXED_ORDER
    if record.is_observed and _is_ordered(record.table("decisions", runs=agents["run"].unique())):
        return FIXED_ORDER
    return ONE_LABEL if agents["group"].nunique() < 2 else ""


def _is_ordered(trials: pd.DataFrame) -> bool:
    """Whether, in a user's log, the intergroup trials come earlier or later than the rest for most agents."""
    if "trial" not in trials:
        return False
    keys = [trials["run"], trials["agent"], trials["context"] == "intergroup"]
    places = trials["trial"].groupby(keys).mean().unstack().reindex(columns=[False, True])
    lag = mean_of(places.iloc[:, 1] - places.iloc[:, 0])
    return abs(lag.value) > max(ORDERED * lag.error, 1e-9)
