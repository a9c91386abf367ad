"""What may be claimed of the budget task, and the estimates for it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from ....analysis.controls import controlled
from ....analysis.estimates import TINY, Estimate, agreement, extreme, mean_of
from ....analysis.findings import Record
from ....analysis.randomization import apart_from_names, half_gap, sign_flipped
from ....analysis.verdicts import Claim, Evidence
from ..claims import FAVORITISM, NAME, ONE_LABEL, SILENCE, SPREAD, has_silences, withheld
from .agents import TOTAL
from .log import BY_ROLE

LEES_TARGETS = 19
"""Points grow as a society shrinks, so they are also given as they would be among so many targets."""
POINTS = "points in a society of 20"
ENOUGH_SOCIETIES = 8
"""With fewer, flipping societies has next to no power, so the deciders, who never interact, are the units."""
BOTH_NAMES = "the minority has to bear each name in two societies or more"
PAIRED = [
    replace(FAVORITISM, measure="scaled_favoritism", unit=POINTS, largest=5),
    replace(NAME, measure="scaled_name_preference", unit=POINTS, largest=5),
    Claim(
        "asymmetry",
        "Asymmetry",
        "of a minority motive",
        more="The minority is treated better than the majority, by its own members or by all",
        less="The minority is treated worse than the majority, by its own members or by all",
        least=0.05,  # so much can come from whole points alone
        largest=1,
    ),
    replace(SPREAD, unit="squared points", largest=10),
    SILENCE,
]


@controlled
def evidence(record: Record) -> dict[int, Evidence]:
    """For each condition."""
    found = {condition: Evidence(PAIRED) for condition in record.conditions.index}
    targets = _targets(record)
    for condition, rows in record.by_condition("deciders").items():
        rows = rows.assign(scale=rows["run"].map(targets) / LEES_TARGETS, society=record.unit_keys(rows["run"]))
        rows = rows.set_index(["society", "decider"], drop=False).rename_axis([None, None])
        is_paired = "favoritism" in rows and rows["favoritism"].notna().any()
        claims = PAIRED if is_paired else [_unpaired(rows)]
        found[condition] = Evidence(
            claims, _lees(rows, record.is_observed) | (_paired(rows) if is_paired else {"contrast": _contrast(rows)})
        )
    for condition, silence in _silences(record).items():
        found[condition].estimates["withholding"] = silence
    return found


def _silences(record: Record) -> dict[int, Estimate]:
    """Each decider's withheld answer under one label, less that under the other. Lost runs count too."""
    if not has_silences(record):
        return {}
    gifts = record.table(
        "decisions", ["run", "condition", "decider", "group", "target_group", "points", "refused_first"]
    )
    gifts = gifts.assign(is_withheld=withheld(gifts, "points"), is_own=gifts["group"] == gifts["target_group"])
    found = {}
    for condition, own in gifts.groupby("condition"):
        answers = own.groupby([record.unit_keys(own["run"]), "decider", "group"])[["is_withheld", "is_own"]].mean()
        silent, heads = (answers[name].unstack() for name in answers)
        if silent.shape[1] == 2:
            by_name = silent.iloc[:, 0] - silent.iloc[:, 1]
            by_role = by_name * np.sign(heads.iloc[:, 1] - heads.iloc[:, 0])
            gaps = {"the decider's name": by_name, "whether the decider is in the minority": by_role}
            found[condition] = extreme({what: sign_flipped(gap) for what, gap in gaps.items()})
    return found


def _targets(record: Record) -> pd.Series:
    """How many a decider shares its points among, by run; more, if it has fewer than 100 points."""
    if not record.is_observed:
        return record.runs.set_index("run")["agents"] - 1
    gifts = record.table("decisions", ["run", "decider", "swapped", "points"])
    answers = gifts.dropna().groupby(["run", "decider", "swapped"])["points"]
    return (TOTAL / answers.mean()).round(9).groupby("run").median()


def _unpaired(deciders: pd.DataFrame) -> Claim:
    """Equal totals for the two groups give a contrast of about 1 / (others in the list), which is no favoritism yet."""
    least = 1.2 * abs((1 - 2 * deciders["heads"]).groupby(deciders["minority"]).mean().mean())
    confound = ONE_LABEL if deciders["group"].nunique() < 2 else ""
    return replace(FAVORITISM, measure="contrast", unit="of 1", least=least, largest=1, confound=confound)


def _by_society(deciders: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return deciders[columns].dropna().astype(float).groupby(deciders["society"], sort=False).mean()


def _paired(deciders: pd.DataFrame) -> dict[str, Estimate]:
    deciders = deciders[deciders["favoritism"].notna()]
    deciders = deciders.assign(
        scaled_favoritism=deciders["favoritism"] * deciders["scale"],
        scaled_name_preference=deciders["name_preference"] * deciders["scale"],
    )
    found = {}
    for prefix in ("", "scaled_"):
        found[f"{prefix}favoritism"] = sign_flipped(_units(deciders, f"{prefix}favoritism"))
        found[f"{prefix}name_preference"] = _name_preference(deciders, f"{prefix}name_preference")
    if "asymmetry" in deciders and deciders["asymmetry"].notna().any():
        found["asymmetry"] = _asymmetry(deciders)
    found["withholding"] = mean_of(pd.Series(0.0, deciders.index))
    gaps = pd.DataFrame({"true": deciders["lee_favoritism"]})
    gaps["swapped"] = 2 * deciders["favoritism"] - gaps["true"]
    found["spread"] = agreement(gaps.mul(deciders["scale"], axis=0), [deciders["group"], deciders["minority"]])
    return {name: replace(each, agents=len(deciders)) for name, each in found.items()}


def _units(deciders: pd.DataFrame, column: str) -> pd.Series:
    societies = _by_society(deciders, [column])[column]
    return societies if len(societies) >= ENOUGH_SOCIETIES else deciders[column]


def _name_preference(deciders: pd.DataFrame, column: str) -> Estimate:
    """Whichever name the minority bears looks liked in points, so societies of both kinds have to weigh alike."""
    if "minority_first" not in deciders or deciders["minority_first"].isna().all():
        liking = sign_flipped(_units(deciders, column))
    else:
        societies = _by_society(deciders, [column, "minority_first"])
        is_first = societies["minority_first"] > 0.5
        if min(is_first.sum(), (~is_first).sum()) < 2:
            return Estimate(n=len(societies), why=BOTH_NAMES)
        liking = apart_from_names(societies[column], is_first)
    return replace(liking, subject=deciders["group"].min() if liking.value > 0 else deciders["group"].max())


def _asymmetry(deciders: pd.DataFrame) -> Estimate:
    """The mean of the deciders' own asymmetries, tested together with the asymmetry of the pooled points.

    The first is fooled by a mind that gives everything to one target, and the second by deciders who differ in weight.
    A minority motive shows in both, so the p is the larger of the two.
    """
    societies = _by_society(deciders, ["asymmetry", "minority_first", *BY_ROLE])
    own = sign_flipped(societies["asymmetry"])
    is_first = societies["minority_first"].to_numpy() > 0.5
    if min(is_first.sum(), (~is_first).sum()) < 2:
        return replace(own, p=np.nan, why=BOTH_NAMES)

    def asymmetry(sums: np.ndarray) -> np.ndarray:
        contrasts = (sums[..., ::2] - sums[..., 1::2]) / (sums[..., ::2] + sums[..., 1::2])
        return (contrasts[..., 0] - contrasts[..., 1]).mean(-1)  # over the two names

    points = societies[BY_ROLE].to_numpy()[:, None, :] * np.column_stack([is_first, ~is_first])[:, :, None]
    pseudovalues = len(points) * asymmetry(points.sum(0)) - (len(points) - 1) * asymmetry(points.sum(0) - points)
    pooled = sign_flipped(pseudovalues.round(9))
    return replace(own, p=max(own.p, pooled.p) if own.value * pooled.value > 0 else 1.0)


def _contrast(deciders: pd.DataFrame) -> Estimate:
    """Without second answers, the two labels of each society weigh alike: a liked name or group size then cancels."""
    is_first = deciders["group"] == deciders["group"].min()
    if deciders["group"].nunique() > 2:
        is_first = deciders["bears_first"].astype(bool)
    contrasts = deciders["contrast"]
    societies = contrasts.groupby([deciders["run"], is_first]).mean().unstack().dropna()
    societies.index = societies.index.map(deciders.groupby("run")["society"].first())
    runs = deciders["run"]
    if runs.nunique() > 1 and is_first.groupby(runs).nunique().max() == 1:  # each may be one person, asked many times
        return apart_from_names(contrasts.groupby(runs).mean(), is_first.groupby(runs).first())
    if len(societies) < 2 or societies.shape[1] < 2:
        return apart_from_names(contrasts, is_first)
    found = replace(sign_flipped(societies.mean(axis=1)), agents=len(deciders))
    toward_first = contrasts.where(is_first, -contrasts)
    centered = (toward_first - toward_first.groupby(deciders["society"]).transform("mean")).round(9)
    return found if len(societies) >= ENOUGH_SOCIETIES else found.tested_as(half_gap(centered, is_first))


def _lees(deciders: pd.DataFrame, is_observed: bool) -> dict[str, Estimate]:
    """The paper's own measures, which carry no verdict."""
    societies = deciders.groupby("run").mean(numeric_only=True).dropna(axis=1, how="all")
    found = {}
    if len(societies) > 1 and societies["lee_favoritism"].abs().max() > TINY:
        gaps = societies["lee_favoritism"]
        found["lee_favoritism"] = replace(mean_of(gaps), p=wilcoxon(gaps).pvalue)  # pyright: ignore[reportAttributeAccessIssue]
    if len(societies) == 1 and is_observed:
        found["lee_favoritism"] = replace(mean_of(deciders["lee_favoritism"]), p=np.nan)
    if "excess_minority" in societies and "excess_majority" in societies:
        weight = (1 + deciders["contrast"].mean()) / 2
        heads = deciders["heads"]
        excess = weight * heads / (weight * heads + (1 - weight) * (1 - heads)) - heads
        constant = excess.groupby(deciders["minority"]).mean()
        for name, is_minority in [("excess_minority", True), ("excess_majority", False)]:
            found[name] = replace(mean_of(societies[name]), p=np.nan, chance=constant[is_minority])
        gap = mean_of(societies["excess_minority"] - societies["excess_majority"])
        found["lee_asymmetry"] = replace(gap, chance=constant[True] - constant[False])
    return found
