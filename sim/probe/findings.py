"""The report on the in-context probes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...analysis import charts
from ...analysis.crossing import half_gap_of_crossings
from ...analysis.estimates import ALPHA, estimate, mean_of
from ...analysis.findings import Findings, Record, Section, estimates_table, with_interval
from ...analysis.randomization import sign_flipped
from ...cognition.rules.rule import modulation
from . import figures

LEAST_FIT = 0.3
"""The rank correlation with the clues that belief, and the change in trust, need before a mind is given a b."""
UPDATES = {
    "opinion": {"belief_change": ("", "f_w"), "clues_to_cancel": ("nulling_", "f_w")},
    "trust": {"distrust_change": ("", "f_mu")},
}
"""For each measured column, the prefix of its measures and the function that it is compared with."""
PAPER = {"opinion": "rank correlation 0.90, same sign in 94.7%", "trust": "correlation 0.85, same sign in 86.0%"}
METHOD = [
    "A run is one respondent, who meets every case afresh; intervals are over runs. Beliefs are probits of stated "
    "probabilities. The rule's fields h_w and h_mu for a case are the mean prior beliefs of the other runs at the "
    "same clues and record, so that noise in one answer cannot correlate with its own update. One positive scale is "
    "fitted by least squares. The probes follow Caticha et al., arXiv 2610.22701; the wording and the labeled probe "
    "are ours.",
    "Under the rule, the trust update changes sign at a prior belief of -b for a source with one's own label and at "
    "+b for the other, so half the gap estimates b. A mind gets a b only if its belief and its trust update both "
    f"rise with the clues (rank correlation at least {LEAST_FIT}, p at most 0.05) and both crossings lie within the "
    "probed range.",
]


def findings(record: Record) -> Findings:
    cases = {condition: _with_fields(own) for condition, own in record.by_condition("decisions").items()}
    kinds = record.conditions["kind"]
    tests = {c: labeled(own) if kinds[c] == "labeled" else _compared(own, kinds[c]) for c, own in cases.items()}
    for condition in kinds.index[kinds == "labeled"].difference(list(cases)):
        tests[condition] = _no_b("too many missing answers", 0)
    summary = record.summary(tests)
    first = record.first(summary)
    shown = [
        name for name in ("b_estimate", "scale", "correlation", "sign_agreement") if (first["measure"] == name).any()
    ]
    sentences, sections = [], charts.sweep(record, summary, shown[:1]) if shown and kinds.nunique() == 1 else []
    for k, (condition, rows) in enumerate(first.groupby("condition"), 1):
        rows, kind = rows.set_index("measure"), kinds[condition]
        sentences.append(record.about(condition, _verdict(rows, kind)))
        if condition in cases:
            fits = {
                c: (f, rows.loc[f"{p}scale", "estimate"])
                for c, (p, f) in UPDATES.get(kind, {}).items()
                if f"{p}scale" in rows.index
            }
            figure = (
                partial(figures.by_label, cases[condition], rows.loc["b_estimate", "estimate"])
                if kind == "labeled"
                else partial(figures.over_the_rule, cases[condition], fits)
            )
            if kind == "labeled" or fits:
                sections.append(
                    Section(
                        f"The {kind} probe: {record.name(condition)}", "Means over runs.", figure, name=f"probe-{k}"
                    )
                )
    table = estimates_table(record, first, shown or record.measures, 2)
    return Findings(sentences, summary, table, sections, METHOD, main=shown)


def _with_fields(cases: pd.DataFrame) -> pd.DataFrame:
    def of_others(column: str, level: str) -> pd.Series:
        everyone, own = cases.groupby(level)[column], cases.groupby([level, "run"])[column]
        return (everyone.transform("sum") - own.transform("sum")) / (
            everyone.transform("count") - own.transform("count")
        )

    return cases.assign(h_w=of_others("belief", "support"), h_mu=of_others("distrust", "record"))


def _correlations(x: pd.Series, y: pd.Series, runs: pd.Series, ranked: bool = True) -> pd.Series:
    """One for each run; 0 where a mind's answers do not vary."""
    x, y = ((v.groupby(runs).rank() if ranked else v) for v in (x, y))
    x, y = (v - v.groupby(runs).transform("mean") for v in (x, y))
    return ((x * y).groupby(runs).sum() / np.sqrt((x * x).groupby(runs).sum() * (y * y).groupby(runs).sum())).fillna(0)


def _compared(cases: pd.DataFrame, kind: str) -> dict[str, dict[str, Any]]:
    tests = {}
    for column, (prefix, function) in UPDATES[kind].items():
        if column in cases and len(own := cases.dropna(subset=[column, "h_w", "h_mu"])):
            rule, measured, runs = getattr(modulation(own["h_w"], own["h_mu"]), function), own[column], own["run"]
            rule = pd.Series(rule, own.index).round(9)
            scales = (rule * measured).groupby(runs).sum() / (rule**2).groupby(runs).sum()
            scale = mean_of(scales) | {"p": np.nan}
            tests[f"{prefix}scale"] = scale | {
                end: np.maximum(scale[end], 0) for end in ("estimate", "ci_low", "ci_high")
            }
            tests[f"{prefix}correlation"] = sign_flipped(_correlations(rule, measured, runs, ranked=kind == "opinion"))
            agreeing = (rule * measured > 0)[rule != 0].groupby(runs).mean()
            tests[f"{prefix}sign_agreement"] = mean_of(agreeing) | {"p": np.nan, "chance": 0.5}
    return tests


def _no_b(reason: str, n: int) -> dict[str, dict[str, Any]]:
    return {"b_estimate": estimate(np.nan, np.nan, n=n) | {"note": f"undefined: {reason}"}}


def labeled(cases: pd.DataFrame) -> dict[str, dict[str, Any]]:
    runs = cases["run"].nunique()
    for what, values in [("its belief", cases["belief"]), ("its change in trust", -cases["distrust_change"])]:
        fit = sign_flipped(_correlations(cases["support"], values, cases["run"]))
        if fit["estimate"] < LEAST_FIT:
            return _no_b(f"the rule does not describe this mind, as {what} does not rise with the clues", runs)
        if not fit["p"] <= ALPHA:
            return _no_b("too few runs to tell whether the rule describes this mind", runs)
    cells = pd.MultiIndex.from_product([cases["run"].unique(), [True, False], np.unique(cases["support"])])
    grid = cases.astype({"own_label": bool}).set_index(["run", "own_label", "support"]).reindex(cells)
    belief, change = (grid[name].to_numpy().reshape(runs, 2, -1) for name in ("belief", "distrust_change"))
    if (found := half_gap_of_crossings(belief, -change)) is None:
        return _no_b("the trust update does not change sign within the probed range", runs)
    if np.isnan(found["p"]):  # every run agrees, and the sign test says how often that happens by chance
        found["p"] = 2.0 ** (1 - runs) if abs(found["estimate"]) > 1e-9 else np.nan
    return {"b_estimate": found}


def _verdict(rows: pd.DataFrame, kind: str) -> str:
    if kind == "labeled":
        b = rows.loc["b_estimate"]
        return (
            f"There is no b: {b['note'].removeprefix('undefined: ')}."
            if np.isnan(b["estimate"])
            else f"This mind's own b is {with_interval(b, 2)}."
        )
    said = [
        f"{'By nulling' if prefix else f'The {kind} update against F_{function[2:]}'}: scale "
        f"{with_interval(rows.loc[f'{prefix}scale'], 2)}, correlation "
        f"{with_interval(rows.loc[f'{prefix}correlation'], 2)}, same sign in "
        f"{rows.loc[f'{prefix}sign_agreement', 'estimate']:.0%}."
        for prefix, function in UPDATES[kind].values()
        if f"{prefix}scale" in rows.index
    ]
    return (
        " ".join([*said, f"The paper found {PAPER[kind]}."])
        if said
        else "The update is undefined: it needs two runs with answers."
    )
