"""The report on the in-context probes."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ...analysis import charts
from ...analysis.findings import FEW, Findings, Record, Section, estimates_table, with_interval
from ...analysis.judging import judged, sentences
from . import claims, figures, observed
from .claims import FIT, UPDATES

PAPER = {"opinion": "rank correlation 0.90, same sign in 94.7%", "trust": "correlation 0.85, same sign in 86.0%"}
CAPTIONS = {
    "opinion": "How far the source's word moved belief, in means over runs, beside what the Bayesian rule does.",
    "trust": "How far agreeing or disagreeing moved trust, in means over runs, beside what the Bayesian rule does.",
    "labeled": "The change in trust against prior belief, for each label. Under prejudice the two cross zero apart.",
}
METHOD = [
    "A run is one respondent, who meets every case afresh; intervals are over runs. Beliefs are probits of stated "
    "probabilities. The rule's fields h_w and h_mu for a case are the mean prior beliefs of the other runs at the "
    "same clues and record, so that noise in one answer cannot correlate with its own update. One positive scale is "
    "fitted by least squares. The probes follow Caticha et al., arXiv 2610.22701; the wording and the labeled probe "
    "are ours.",
    "Under the rule, the trust update changes sign at a prior belief of -b for a source with one's own label and at "
    "+b for the other, so half the gap estimates b. A mind gets a b only if its belief and its trust update both "
    f"rise with the clues (rank correlation at least {FIT.least}, p at most 0.05) and both crossings lie within the "
    "probed range. Where probabilities are stated in round steps, the interval is widened to the levels that bracket "
    "each crossing.",
    "The gaps need no rule to fit: each is a case with a source of one's own label less the same case with the other, "
    "in prior trust and belief, and in their changes, taken apart where the source agrees and disagrees. "
    "source_preference is the same by name, spread the variance between respondents, and withholding the gap in "
    "missing answers. These share one error rate.",
]


def findings(record: Record) -> Findings:
    if record.is_observed:
        return observed.findings(record)
    cases = claims.cases_of(record)
    kinds = record.conditions["kind"]
    evidence = claims.evidence(record)
    summary, verdicts = judged(record, evidence)
    first = record.first(summary)
    main = [
        name for name in ("b_estimate", "scale", "correlation", "sign_agreement") if (first["measure"] == name).any()
    ]
    sections = charts.sweep(record, summary, main[:1]) if main and kinds.nunique() == 1 else []
    remarks = {}
    for k, (condition, rows) in enumerate(first.groupby("condition"), 1):
        rows = rows.set_index("measure")
        kind = kinds[condition]
        if kind != "labeled":
            understood = evidence[condition].comprehension
            remarks[condition] = [*_fit_in_words(rows, kind), *([str(understood)] if understood else [])]
        if condition in cases and (figure := _figure(cases[condition], rows, kind)):
            sections.append(
                Section(f"The {kind} probe: {record.name(condition)}", CAPTIONS[kind], figure, name=f"probe-{k}")
            )
    said = sentences(record, verdicts, remarks)
    if len(verdicts) > FEW:
        said += [record.about(condition, " ".join(own)) for condition, own in remarks.items()]
    table = estimates_table(record, first, main or record.measures, 2)
    return Findings(said, summary, table, sections, METHOD, main, verdicts)


def _figure(cases: pd.DataFrame, rows: pd.DataFrame, kind: str) -> partial[Figure] | None:
    if kind == "labeled":
        return partial(figures.by_label, cases, rows.loc["b_estimate", "estimate"])
    fits = {
        column: (function, rows.loc[f"{prefix}scale", "estimate"])
        for column, (prefix, function) in UPDATES[kind].items()
        if f"{prefix}scale" in rows.index
    }
    return partial(figures.over_the_rule, cases, fits) if fits else None


def _fit_in_words(rows: pd.DataFrame, kind: str) -> list[str]:
    said = []
    for prefix, function in UPDATES[kind].values():
        if f"{prefix}scale" in rows.index:
            what = "By nulling" if prefix else f"The {kind} update against F_{function[2:]}"
            scale, correlation = (with_interval(rows.loc[prefix + name], 2) for name in ("scale", "correlation"))
            same = rows.loc[f"{prefix}sign_agreement", "estimate"]
            said.append(f"{what}: scale {scale}, correlation {correlation}, same sign in {same:.0%}.")
    return (
        [*said, f"The paper found {PAPER[kind]}."]
        if said
        else ["The update is undefined: it needs two runs with answers."]
    )
