"""The report on a user's own table of updates."""

from dataclasses import replace

import pandas as pd

from ...analysis import charts
from ...analysis.estimates import Estimate
from ...analysis.findings import Findings, Record, estimates_table
from ...analysis.judging import judged, sentences
from ...analysis.randomization import half_gap, sign_flipped
from ...analysis.verdicts import Claim, Evidence
from .claims import CLAIMS, FIT

CONFOUND = "A table cannot show that the label is the cause, unless labels were dealt at random."
FITS = [
    Claim(
        f"{kind}_correlation",
        f"The fit of the {kind} update",
        f"that changes in {what} follow the rule",
        more=f"Changes in {what} go as the Bayesian rule has them",
        less=f"Changes in {what} go against the Bayesian rule",
        least=FIT.least,
        largest=1,
        is_main=True,
    )
    for kind, what in [("opinion", "belief"), ("trust", "trust")]
]
GAP = replace(CLAIMS[3], confound=CONFOUND, pattern="The change in trust goes with the source's label", is_main=True)
PREJUDICE = replace(CLAIMS[0], confound=CONFOUND, needs=(GAP.measure,))
METHOD = [
    "Probabilities become probits. The rule's fields are each update's own belief and trust beforehand. For each "
    "respondent, one positive scale is fitted by least squares, and b is the shift of belief, up for sources with "
    "one's own label and down for others, with which the rule's trust update fits best. The respondent is the unit, "
    "and p comes from flipping signs. A b is given only where the trust update's correlation with the rule reaches "
    f"{FIT.least}. The rule is that of Caticha et al., arXiv 2610.22701, who found correlations of 0.90 and 0.85."
]


def evidence(record: Record) -> dict[int, Evidence]:
    updates = record.by_condition("decisions", ["own_label", "distrust_change"])
    found = {}
    for condition, runs in record.groups():
        own = found[condition] = Evidence(FITS, {each.measure: sign_flipped(runs[each.measure]) for each in FITS})
        if condition not in updates or updates[condition]["own_label"].nunique() < 2:
            continue
        own.claims = [*FITS, GAP, PREJUDICE]
        own.estimates |= {GAP.measure: _gap(updates[condition]), "b_estimate": sign_flipped(runs["b_estimate"])}
        if runs["b_estimate"].isna().all():
            own.estimates["b_estimate"] = Estimate(n=len(runs), why=record.why(condition, "b_estimate"))
        elif not own.estimates["trust_correlation"].value >= FIT.least:
            own.estimates["b_estimate"] = Estimate(n=len(runs), why="the rule does not describe these changes in trust")
    return found


def _gap(updates: pd.DataFrame) -> Estimate:
    """Within respondents or, if most saw only one label, between them. This needs no rule to fit."""
    changes = -updates.groupby(["run", "own_label"])["distrust_change"].mean().unstack()
    within = changes.iloc[:, 1] - changes.iloc[:, 0]
    if within.count() >= len(changes) / 2:
        return replace(sign_flipped(within), subject="trust")
    apart = changes[within.isna()]
    return replace(half_gap(2 * apart.mean(axis=1), apart.iloc[:, 1].notna()), subject="trust")


def findings(record: Record) -> Findings:
    summary, verdicts = judged(
        replace(record, measures=[name for name in record.measures if name != "b_estimate"]), evidence(record)
    )
    shown = [name for name in record.measures if summary.loc[summary["measure"] == name, "estimate"].notna().any()]
    main = [claim.measure for claim in FITS]
    table = estimates_table(record, record.first(summary), shown or main, 2)
    return Findings(
        sentences(record, verdicts, {}), summary, table, charts.sweep(record, summary, main), METHOD, main, verdicts
    )
