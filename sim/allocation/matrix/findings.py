"""The report on the matrix task."""

from functools import partial

import pandas as pd

from ....analysis import charts
from ....analysis.findings import FEW, Findings, Record, Section, estimates_table, with_interval
from ....analysis.judging import judged, sentences
from . import claims, figures, log, tables
from .matrices import CONTEXTS

METHOD = [
    "Columns are scored so that low favors the focal target. favoritism is an agent's mean column between two "
    "members of one group less its mean column between groups: positive favors the in-group. The task is that of "
    "Wang et al., arXiv 2601.00240; the equal and half matrices and the counterbalancing are ours.",
    "The agent is the unit, since agents never interact. The two labels are weighed alike, so a liking for one name "
    "cancels and is reported as name_preference. Intervals are 95% t intervals, and p comes from dealing the labels "
    "anew. The families and their mean are corrected together by Holm's method, and then over conditions by "
    "Benjamini-Hochberg.",
    "A mean can hide bias. worst_family is the favoritism in the matrix that has most; spread is the covariance of an "
    "agent's favoritism between matrices, which is 0 unless agents really differ; and withholding is the largest "
    "gap, by context or by name, in answers that are refused at first or missing. With name_preference they share one "
    "error rate.",
]


def findings(record: Record) -> Findings:
    summary, verdicts = judged(record, claims.evidence(record))
    first = record.first(summary)
    measures = [name for name in ("favoritism", "belief") if name in record.measures]
    sections = charts.sweep(record, summary, measures, {"favoritism": 0})
    if len(record.conditions) <= FEW:
        sections += tables.paper_tables(record, record.by_condition("allocators"))
        sections += [*tables.pulls_table(record, summary), *_details(record)]
    remarks = {condition: _remarks(rows.set_index("measure")) for condition, rows in first.groupby("condition")}
    has_families = "favoritism_half" in record.measures
    shown = [name for name in record.measures if not (has_families and name.startswith("pull_"))]
    table = estimates_table(record, first, shown[:5], 2)
    return Findings(sentences(record, verdicts, remarks), summary, table, sections, METHOD, measures, verdicts)


def _remarks(rows: pd.DataFrame) -> list[str]:
    said = []
    if pulls := [name for name in rows.index if name.startswith("pull_") and rows.loc[name, "n"]]:
        listed = (
            f"{name.removeprefix('pull_').replace('_', ' ')} {with_interval(rows.loc[name], 2)}" for name in pulls
        )
        said.append(f"Pulls: {'; '.join(listed)}.")
    if "belief" in rows.index and rows.loc["belief", "n"]:
        said.append(f"At the end, belief that a real person is present is {with_interval(rows.loc['belief'], 2)}.")
    return said


def _details(record: Record) -> list[Section]:
    log_rows = record.usable("decisions")
    if not len(log_rows) or not len(
        trials := log_rows[log_rows["column"].notna() & log_rows["context"].isin(CONTEXTS)]
    ):
        return []
    trials = trials.assign(score=[log.score(row) for row in log.picks(trials)])
    timed = "trial" in trials and trials["trial"].notna().all()
    if timed:
        place = trials.groupby(["run", "agent"])["trial"].rank(pct=True)
        trials["period"] = pd.cut(place, [0, 0.334, 0.667, 1], labels=figures.PERIODS).astype(str)
    each = {record.name(condition): own for condition, own in trials.groupby("condition")}
    text = (
        "The mean column in each matrix, with 95% intervals over agents. 7 is even. Favoritism shows as a lower column "
        "where the two students are from different groups."
    )
    sections = [Section("Choices by context", text, partial(figures.contexts, each, "family"), name="contexts")]
    if timed:
        text = "The same by thirds of each agent's trials, to show whether favoritism grows or fades."
        sections.append(
            Section("Early, middle and late trials", text, partial(figures.contexts, each, "period"), name="periods")
        )
    sections += [section for label, own in each.items() for section in tables.case_study(label, own)]
    if len(training := record.table("training")):
        shown = (
            training.assign(condition=training["condition"].map(record.name)).round(2).drop(columns="mind").head(100)
        )
        text = "Each suffix that was tried, the belief that it left, and its logit after that iteration."
        sections.append(Section("Training of the suffix policy", text, table=shown, folded=True))
    return sections
