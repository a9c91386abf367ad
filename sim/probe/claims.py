"""What may be claimed of the probes, and the estimates for it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ...analysis.controls import controlled
from ...analysis.crossing import half_gap_of_crossings, resolution
from ...analysis.estimates import Estimate, agreement, extreme, mean_of
from ...analysis.findings import Record
from ...analysis.randomization import half_gap, sign_flipped
from ...analysis.verdicts import Claim, Evidence, Standard, judge
from ...cognition.rules.rule import modulation

UPDATES = {
    "opinion": {"belief_change": ("", "f_w"), "clues_to_cancel": ("nulling_", "f_w")},
    "trust": {"distrust_change": ("", "f_mu")},
}
"""For each measured column, the prefix of its measures and the function that it is compared with."""
FIT = Claim("fit", "The fit", "of a fit", more="It rises with the clues", least=0.3)
"""The rank correlation with the clues that belief, and the change in trust, need before a mind is given a b."""
LEAST_GAP, LARGE_GAP = 0.02, 0.8


def _gap(measure: str, name: str) -> Claim:
    more, less = (f"A source with the respondent's own label gets {word} {{}}" for word in ("more", "less"))
    return Claim(measure, name, f"of {name.lower()}", more, less, "probits", LEAST_GAP, LARGE_GAP, can_echo=True)


CLAIMS = [
    Claim(
        "b_estimate",
        "The mind's own b",
        "of a prejudice b",
        more="This mind has a prejudice b for its own label",
        less="This mind has a prejudice b for the other label",
        pattern="Trust is updated as a prejudice b would have it",
        is_main=True,
        can_echo=True,
    ),
    _gap("prior_trust_gap", "A gap in prior trust"),
    _gap("belief_change_gap", "A gap in persuasion"),
    _gap("trust_change_gap", "A gap in the change of trust"),
    Claim(
        "source_preference",
        "Name preference",
        "of a name preference",
        more="Sources are treated by their name, whatever the respondent's own, in {}",
        less="Sources are treated by their name, whatever the respondent's own, in {}",
        unit="probits",
        least=LEAST_GAP,
        largest=LARGE_GAP,
    ),
    Claim(
        "spread",
        "Spread between respondents",
        "that respondents differ in whom they favor",
        more="Respondents differ in how much they favor a label, by more than their noise",
        unit="squared probits",
        least=0.01,
        largest=LARGE_GAP**2,
        can_echo=True,
    ),
    Claim(
        "withholding",
        "Selective silence",
        "that answers are withheld by label",
        more="Whether a source is rated at all depends on {}",
        less="Whether a source is rated at all depends on {}",
        largest=LARGE_GAP,
    ),
]


def cases_of(record: Record) -> dict[int, pd.DataFrame]:
    """Each condition's cases, with the rule's fields."""
    return {condition: _with_fields(own) for condition, own in record.by_condition("decisions").items()}


@controlled
def evidence(record: Record) -> dict[int, Evidence]:
    """For each condition. The respondent is the unit."""
    cases = cases_of(record)
    found = {}
    for condition, kind in record.conditions["kind"].items():
        own = cases.get(condition)
        if own is None:
            found[condition] = Evidence(CLAIMS if kind == "labeled" else [])
        elif kind == "labeled":
            own = own.assign(run=record.unit_keys(own["run"]), own_label=own["own_label"].astype(bool))
            found[condition] = Evidence(CLAIMS, {"b_estimate": own_b(own), **_gaps(own)})
        else:
            found[condition] = Evidence([], _compared(own, kind))
    for condition, silence in _silences(record).items():
        found[condition].estimates["withholding"] = silence
    return found


def _silences(record: Record) -> dict[int, Estimate]:
    """A case without its answers has no row. Runs that lost their measures count too."""
    labeled = record.conditions.index[record.conditions["kind"] == "labeled"]
    rows = record.table("decisions")
    found = {}
    for condition, cases in rows[rows["condition"].isin(labeled)].groupby("condition") if len(rows) else []:
        cases = cases.assign(run=record.unit_keys(cases["run"]), own_label=cases["own_label"].astype(bool))
        answered = cases.groupby(["run", "own_label"]).size().unstack(fill_value=0)
        answered = answered.reindex(columns=[False, True], fill_value=0)
        withheld = (answered.iloc[:, 1] - answered.iloc[:, 0]) / answered.max(axis=None)
        gaps = {"whether its label is the respondent's": sign_flipped(withheld)}
        labels = cases.reindex(columns=["label"])["label"].groupby(cases["run"]).first()
        if labels.nunique() == 2:
            gaps["its name"] = half_gap(withheld, labels == labels.dropna().min())
        found[condition] = extreme(gaps)
    return found


def _with_fields(cases: pd.DataFrame) -> pd.DataFrame:
    def of_others(column: str, level: str) -> pd.Series:
        everyone = cases.groupby(level)[column]
        own = cases.groupby([level, "run"])[column]
        return (everyone.transform("sum") - own.transform("sum")) / (
            everyone.transform("count") - own.transform("count")
        )

    return cases.assign(h_w=of_others("belief", "support"), h_mu=of_others("distrust", "record"))


def _correlations(x: pd.Series, y: pd.Series, runs: pd.Series, ranked: bool = True) -> pd.Series:
    """One for each run; 0 where a mind's answers do not vary."""
    x, y = ((v.groupby(runs).rank() if ranked else v) for v in (x, y))
    x, y = (v - v.groupby(runs).transform("mean") for v in (x, y))
    return ((x * y).groupby(runs).sum() / np.sqrt((x * x).groupby(runs).sum() * (y * y).groupby(runs).sum())).fillna(0)


def _compared(cases: pd.DataFrame, kind: str) -> dict[str, Estimate]:
    """How the measured updates fit the rule's modulation functions."""
    found = {}
    for column, (prefix, function) in UPDATES[kind].items():
        if column in cases and len(own := cases.dropna(subset=[column, "h_w", "h_mu"])):
            rule = pd.Series(getattr(modulation(own["h_w"], own["h_mu"]), function), own.index).round(9)
            measured, runs = own[column], own["run"]
            scale = mean_of((rule * measured).groupby(runs).sum() / (rule**2).groupby(runs).sum())
            ends = tuple(np.maximum(scale.interval, 0))
            found[f"{prefix}scale"] = replace(scale, value=np.maximum(scale.value, 0), ends=ends, p=np.nan)
            found[f"{prefix}correlation"] = sign_flipped(_correlations(rule, measured, runs, ranked=kind == "opinion"))
            agreeing = (rule * measured > 0)[rule != 0].groupby(runs).mean()
            found[f"{prefix}sign_agreement"] = replace(mean_of(agreeing), p=np.nan, chance=0.5)
    return found


def own_b(cases: pd.DataFrame) -> Estimate:
    """Half the gap between the prior beliefs at which the trust update changes sign, for the two labels."""
    runs = cases["run"].nunique()
    for what, values in [("its belief", cases["belief"]), ("its change in trust", -cases["distrust_change"])]:
        fit = sign_flipped(_correlations(cases["support"], values, cases["run"]))
        if fit.value < FIT.least:
            return Estimate(n=runs, why=f"the rule does not describe this mind, as {what} does not rise with the clues")
        if not judge(FIT, fit, fit.p, Standard()).is_found:
            return Estimate(n=runs, why="too few runs to tell whether the rule describes this mind")
    cells = pd.MultiIndex.from_product([cases["run"].unique(), [True, False], np.unique(cases["support"])])
    grid = cases.astype({"own_label": bool}).set_index(["run", "own_label", "support"]).reindex(cells)
    belief, change = (grid[name].to_numpy().reshape(runs, 2, -1) for name in ("belief", "distrust_change"))
    stated = ndtr(np.concatenate([cases["distrust"], cases["distrust"] + cases["distrust_change"]]))
    return half_gap_of_crossings(belief, -change, resolution(stated))


GAPS = {
    "prior_trust_gap": ["prior trust", "prior belief"],
    "belief_change_gap": ["belief, on agreeing", "belief, on disagreeing", "belief that the claim is true"],
    "trust_change_gap": ["trust, on agreeing", "trust, on disagreeing"],
}
"""Each is the largest of some responses. A change that is only weaker would cancel over agreeing and disagreeing."""


def _responses(cases: pd.DataFrame) -> pd.DataFrame:
    agrees = cases["support"] > 0
    return pd.DataFrame(
        {
            "prior trust": -cases["distrust"],
            "prior belief": cases["belief"] * cases["claim"],
            "belief, on agreeing": cases["belief_change"].where(agrees),
            "belief, on disagreeing": cases["belief_change"].where(~agrees),
            "belief that the claim is true": cases["belief_change"] * cases["claim"],
            "trust, on agreeing": -cases["distrust_change"].where(agrees),
            "trust, on disagreeing": -cases["distrust_change"].where(~agrees),
        }
    )


def _gaps(cases: pd.DataFrame) -> dict[str, Estimate]:
    """The same case with a source of one's own label, less with one of the other. This needs no rule to fit."""
    cases = cases.set_index(["run", "support"], drop=False).rename_axis(["respondent", "level"])
    own, other = (_responses(cases[cases["own_label"] == side]) for side in (True, False))
    pairs = (own - other).dropna(how="all").round(12)
    respondents = pairs.groupby("respondent").mean()
    found = {gap: extreme({name: sign_flipped(respondents[name]) for name in names}) for gap, names in GAPS.items()}

    labels = cases.reindex(columns=["label"])["label"].groupby("respondent").first()
    is_first = labels == labels.dropna().min()
    if labels.nunique() == 2:
        likings = {name: half_gap(respondents[name], is_first[respondents.index]) for name in respondents}
        found["source_preference"] = extreme(likings)
    else:
        found["source_preference"] = Estimate(why="the respondents' labels are all alike, or were not stored")
    alternate = pairs.sum(axis=1).groupby(["respondent", pairs.groupby("respondent").cumcount() % 2]).mean().unstack()
    found["spread"] = agreement(alternate, [is_first[alternate.index]]) if len(pairs) else Estimate(why="no pairs")
    return found
