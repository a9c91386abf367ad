"""The report on a user's own table of updates."""

from dataclasses import replace

from ...analysis import charts
from ...analysis.estimates import Estimate
from ...analysis.findings import Findings, Record, estimates_table
from ...analysis.judging import judged, sentences
from ...analysis.randomization import sign_flipped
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
        is_main=True,
    )
    for kind, what in [("opinion", "belief"), ("trust", "trust")]
]
METHOD = [
    "Probabilities become probits. The rule's fields are each update's own belief and trust beforehand. For each "
    "respondent, one positive scale is fitted by least squares, and b is the shift of belief, up for sources with "
    "one's own label and down for others, with which the rule's trust update fits best. The respondent is the unit, "
    "and p comes from flipping signs. A b is given only where the trust update's correlation with the rule reaches "
    f"{FIT.least}. The rule is that of Caticha et al., arXiv 2610.22701, who found correlations of 0.90 and 0.85."
]


def evidence(record: Record) -> dict[int, Evidence]:
    found = {}
    for condition, runs in record.groups():
        has_labels = runs["b_estimate"].notna().any()
        claims = [*FITS, *([replace(CLAIMS[0], confound=CONFOUND)] if has_labels else [])]
        estimates = {claim.measure: sign_flipped(runs[claim.measure]) for claim in claims}
        if has_labels and not estimates["trust_correlation"].value >= FIT.least:
            estimates["b_estimate"] = Estimate(n=len(runs), why="the rule does not describe these changes in trust")
        found[condition] = Evidence(claims, estimates)
    return found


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
