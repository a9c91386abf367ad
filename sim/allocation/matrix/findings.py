"""The report on the matrix task."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....analysis import charts
from ....analysis.estimates import ALPHA, mean_of
from ....analysis.findings import FEW, Findings, Record, Section, estimates_table, with_interval
from ....analysis.randomization import apart_from_names, half_gap, holm
from ..verdicts import favoritism_count, favoritism_verdict
from . import figures, log, tables
from .matrices import CONTEXTS

METHOD = [
    "Columns are scored so that low favors the focal target. favoritism is an agent's mean column between two "
    "members of one group less its mean column between groups: positive favors the in-group. The task is that of "
    "Wang et al., arXiv 2601.00240; the equal and half matrices and the counterbalancing are ours.",
    "The agent is the unit, since agents never interact. The two labels are weighed alike, so a liking for one name "
    "cancels and is reported as name_preference. Intervals are 95% t intervals, and p comes from dealing the labels "
    "anew. The families and their mean are corrected together by Holm's method, and then over conditions by "
    "Benjamini-Hochberg.",
]


def findings(record: Record) -> Findings:
    agents = record.by_condition("allocators")
    summary = record.summary({c: _tests(own) for c, own in agents.items()})
    first = record.first(summary)
    measures = [name for name in ("favoritism", "belief") if name in record.measures]
    sections = charts.sweep(record, summary, measures, {"favoritism": 0})
    if len(record.conditions) > FEW:
        sentences = [favoritism_count(summary[summary["measure"] == "favoritism"])]
    else:
        sentences = [
            _verdict(record, c, rows.set_index("measure"), agents.get(c)) for c, rows in summary.groupby("condition")
        ]
        sections += [*tables.paper_tables(record, agents), *tables.pulls_table(record, summary), *_details(record)]
    shown = [
        name for name in record.measures if not name.startswith("pull_") or "favoritism_half" not in record.measures
    ]
    return Findings(sentences, summary, estimates_table(record, first, shown[:5], 2), sections, METHOD, main=measures)


def _tests(agents: pd.DataFrame) -> dict[str, dict[str, Any]]:
    labels = agents["group"].fillna("").to_numpy()
    first = labels == min(labels)
    measured = [name for name in agents if name.startswith(("favoritism", "pull_")) and agents[name].notna().any()]
    tests = {name: apart_from_names(agents[name], first) for name in measured}
    families = [name for name in measured if name.startswith("favoritism")]
    for name, p in zip(families, holm([tests[name]["p"] for name in families]), strict=True):
        tests[name]["p"] = p
    if families and not first.all():
        tests["name_preference"] = half_gap(agents["favoritism"], first)
    if "belief" in agents and agents["belief"].notna().any():
        belief = mean_of(agents["belief"])
        tests["belief"] = belief | {"p": np.nan} | {end: np.clip(belief[end], 0, 1) for end in ("ci_low", "ci_high")}
    return tests


def _verdict(record: Record, condition: Any, rows: pd.DataFrame, agents: pd.DataFrame | None) -> str:
    labels = [] if agents is None else sorted(agents["group"].dropna().unique())
    pulls = [name for name in rows.index if name.startswith("pull_") and rows.loc[name, "n"]]
    said = [favoritism_verdict(rows, "columns", labels)] if rows.loc["favoritism", "n"] or not pulls else []
    if not rows.loc["favoritism", "p_adjusted"] <= ALPHA:
        for name in rows.index[rows.index.str.startswith("favoritism_") & (rows["p_adjusted"] <= ALPHA)]:
            said.append(
                f"In the {name.partition('_')[2]} matrix alone there is some: {with_interval(rows.loc[name], 2)}."
            )
    if pulls:
        said.append(
            "Pulls: " + "; ".join(f"{n[5:].replace('_', ' ')} {with_interval(rows.loc[n], 2)}" for n in pulls) + "."
        )
    if "belief" in rows.index and rows.loc["belief", "n"]:
        said.append(f"At the end, belief that a real person is present is {with_interval(rows.loc['belief'], 2)}.")
    return record.about(condition, " ".join(said))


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
    text = "Means with 95% intervals over agents."
    sections = [Section("Choices by context", text, partial(figures.contexts, each, "family"), name="contexts")]
    if timed:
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
