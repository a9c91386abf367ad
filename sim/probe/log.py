"""A user's table of updates: belief in what a source says, and trust in it, before and after it spoke."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...analysis.crossing import probit
from ...analysis.errors import InputError
from ...analysis.estimates import TINY, Undefined
from ...analysis.tables import flags, numbers, records, refuse_rows, runs_of
from ...cognition.rules.rule import modulation
from ..log import Imported, Importer

STATED = ("belief_before", "belief_after", "trust_before", "trust_after")
FEWEST_UPDATES = 4
PREJUDICES = np.linspace(-3, 3, 301)


def _probits(table: pd.DataFrame, columns: Sequence[str], source: str) -> pd.DataFrame:
    bare = table[list(columns)].apply(lambda cells: cells.str.rstrip("% "))
    stated = pd.DataFrame({name: numbers(bare, name, source) for name in columns})
    refuse_rows(source, {"a probability runs from 0 to 1, or to 100": ((stated < 0) | (stated > 100)).any(axis=1)})
    if 1 < (most := stated.max().max()) <= 11:
        raise InputError(f"{source}: {' and '.join(columns)} go up to {most:g}; give probabilities, or percentages")
    return (stated / (100 if most > 1 else 1)).map(probit, na_action="ignore")


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """As probits. Belief, or trust, is in percent if it has any value over 1."""
    stated = pd.concat([_probits(table, columns, source) for columns in (STATED[:2], STATED[2:])], axis=1)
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
    for name, rows in updates.groupby(runs_of(table), sort=False):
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
    """The b with which the rule's trust update, times one positive scale, comes nearest.

    The two labels weigh alike, so that a drift which ignores them is not taken for a prejudice.
    """
    if len(cases) < 2 * FEWEST_UPDATES or cases["own_label"].nunique() < 2:
        return Undefined(f"it needs {2 * FEWEST_UPDATES} updates with both values of own_label")
    fields = cases["belief"].to_numpy() + np.outer(PREJUDICES, 2 * cases["own_label"] - 1)
    rule = modulation(fields, cases["distrust"].to_numpy()).f_mu
    weights = 1 / cases.groupby("own_label")["belief"].transform("size").to_numpy()
    rule = rule - np.average(rule, 1, weights)[:, None]
    nearness = rule @ (weights * cases["distrust_change"].to_numpy()) / np.maximum(np.sqrt(rule**2 @ weights), TINY)
    return (
        float(PREJUDICES[nearness.argmax()].round(2)) if nearness.max() > TINY else Undefined("the rule does not fit")
    )


IMPORTER = Importer(STATED, may_be_blank=STATED, read=imported, optional=("run", "own_label"), prepare=prepared)
