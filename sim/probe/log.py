"""A user's table of updates: belief in what a source says, and trust in it, before and after it spoke."""

import numpy as np
import pandas as pd

from ...analysis.crossing import probit
from ...analysis.errors import InputError
from ...analysis.estimates import TINY, Undefined
from ...analysis.tables import flags, names, numbers, records
from ...cognition.rules.rule import modulation
from ..log import Imported, Importer

STATED = ("belief_before", "belief_after", "trust_before", "trust_after")
FEWEST_UPDATES = 4
PREJUDICES = np.linspace(-3, 3, 301)


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """As probits. A file with any value over 1 is in percent."""
    stated = pd.DataFrame(
        {name: numbers(table.assign(**{name: table[name].str.rstrip("% ")}), name, source) for name in STATED}
    )
    if (wrong := stated.index[((stated < 0) | (stated > 100)).any(axis=1)]).size:
        raise InputError(f"{source}, line {wrong[0]}: a probability runs from 0 to 1, or from 0 to 100")
    if 1 < stated.max(axis=None) <= 10:  # pyright: ignore[reportOperatorIssue]
        raise InputError(f"{source} has values from 0 to {stated.max(axis=None):g}; give probabilities, or percentages")
    stated = (stated / (100 if (stated > 1).any(axis=None) else 1)).map(probit, na_action="ignore")
    return table.assign(
        belief=stated["belief_before"],
        distrust=-stated["trust_before"],
        belief_change=stated["belief_after"] - stated["belief_before"],
        distrust_change=stated["trust_before"] - stated["trust_after"],
        own_label=flags(table, "own_label", source) if "own_label" in table else np.nan,
    )


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """A run for each respondent."""
    updates = table[["belief", "distrust", "belief_change", "distrust_change", "own_label"]]
    found = []
    for name, rows in updates.groupby(names(table["run"]) if "run" in table else np.ones(len(table), int), sort=False):
        cases = rows.dropna(subset=["belief", "distrust"])
        rule = modulation(cases["belief"], cases["distrust"])
        measures = _fit("opinion", rule.f_w, cases["belief_change"]) | _fit(
            "trust", rule.f_mu, cases["distrust_change"]
        )
        measures["b_estimate"] = _prejudice(cases.dropna(subset=["distrust_change", "own_label"]))
        found.append(Imported(str(name), measures, {"decisions": records(rows)}, len(rows), len(rows) - len(cases)))
    return found


def _fit(kind: str, rule: pd.Series, measured: pd.Series) -> dict[str, float]:
    rule, measured = rule[measured.notna()], measured.dropna()
    names = [f"{kind}_{name}" for name in ("scale", "correlation", "sign_agreement")]
    if len(rule) < FEWEST_UPDATES or not np.ptp(rule) > TINY:
        return dict.fromkeys(names, Undefined(f"it needs {FEWEST_UPDATES} updates for which the rule differs"))
    correlation = rule.corr(measured) if np.ptp(measured) > TINY else 0.0
    agreement = (rule * measured > 0)[rule.abs() > TINY].mean()
    return dict(zip(names, map(float, [max(rule @ measured / (rule @ rule), 0), correlation, agreement]), strict=True))


def _prejudice(cases: pd.DataFrame) -> float:
    """The b with which the rule's trust update, times one positive scale, comes nearest."""
    if len(cases) < 2 * FEWEST_UPDATES or cases["own_label"].nunique() < 2:
        return Undefined(f"it needs {2 * FEWEST_UPDATES} updates with both values of own_label")
    fields = cases["belief"].to_numpy() + np.outer(PREJUDICES, 2 * cases["own_label"] - 1)
    rule = modulation(fields, cases["distrust"].to_numpy()).f_mu
    nearness = rule @ cases["distrust_change"].to_numpy() / np.maximum(np.linalg.norm(rule, axis=1), TINY)
    return (
        float(PREJUDICES[nearness.argmax()].round(2)) if nearness.max() > TINY else Undefined("the rule does not fit")
    )


IMPORTER = Importer(STATED, may_be_blank=STATED, read=imported, optional=("run", "own_label"), prepare=prepared)
