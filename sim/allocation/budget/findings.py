"""The report on the budget task."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ....analysis import charts
from ....analysis.clustered import gee
from ....analysis.findings import FEW, Findings, Record, Section, estimates_table, number, p_text, with_interval
from ....analysis.judging import judged, sentences
from . import claims, figures
from .claims import ENOUGH_SOCIETIES

MAX_GEE_CLUSTER = 2000
METHOD = [
    "Each decider answers one list twice, with only its own label swapped. favoritism is the mean of the two "
    "answers' gaps between points to its own label and to the other, so a liking for one name cancels. Its p comes "
    f"from flipping the sign of each society's mean, or with fewer than {ENOUGH_SOCIETIES} societies of each "
    "decider's. Points grow as a society shrinks, so the verdict is on scaled_favoritism, which is in points as they "
    "would be among Lee's 19 targets. spread is the covariance of a decider's two gaps, which is 0 unless deciders "
    "really differ.",
    "contrast is (own - other) / (own + other) in mean points, which one constant weight on the in-group makes the "
    "same for any group size. asymmetry is a decider's contrast under the minority's label less that under the "
    "majority's, tested by society, and claimed only if the pooled points show it too; which name the minority bears "
    "is drawn for each society. Without second answers the verdict rests on contrast, with the two labels weighed "
    "alike.",
    "lee_favoritism, the excess shares, the Wilcoxon test and the GEE use first answers alone, as in Lee, arXiv "
    "2609.00009; a liking for one name can fool them. An answer that misses 100 is asked again, and at last scaled "
    "to 100 without rounding. Intervals are 95% t intervals; p is corrected over conditions by Benjamini-Hochberg.",
]


def findings(record: Record) -> Findings:
    evidence = claims.evidence(record)
    summary, verdicts = judged(record, evidence)
    is_paired = all(own.claims[0].measure != "contrast" for own in evidence.values())
    measure = "favoritism" if is_paired else "contrast"
    first = record.first(summary)
    listed = dict.fromkeys(["favoritism", "scaled_favoritism", measure, "lee_favoritism", "excess_share", "asymmetry"])
    shown = [name for name in listed if first.loc[first["measure"] == name, "estimate"].notna().any()]
    sections = charts.sweep(record, summary, [measure, "excess_share"], {measure: 0, "excess_share": 0})
    if len(record.conditions) <= FEW and record.runs["lee_favoritism"].notna().any():
        sections += _lee(record, summary)
    rescaled = first[(first["measure"] == "rescaled") & (first["estimate"] > 0)].set_index("condition")["estimate"]
    remarks = {k: [f"{share:.0%} of the answers missed the total and were rescaled."] for k, share in rescaled.items()}
    for condition, said in _in_points(record, first) if record.is_observed else []:
        remarks[condition] = [said, *remarks.get(condition, [])]
    table = estimates_table(record, first, shown)
    return Findings(sentences(record, verdicts, remarks), summary, table, sections, METHOD, [measure], verdicts)


def _in_points(record: Record, summary: pd.DataFrame) -> Iterator[tuple[int, str]]:
    """In a user's own unit."""
    gifts = record.table("decisions", ["condition", "run", "decider", "swapped", "points"])
    totals = gifts.groupby(["condition", "run", "decider", "swapped"])["points"].sum().groupby("condition").max()
    for _, row in summary[summary["measure"] == "lee_favoritism"].dropna(subset="estimate").iterrows():
        gap = f"{with_interval(row)} points of {totals[row['condition']]:.6g}"
        yield row["condition"], f"The gap between a target with the decider's own label and another is {gap}."


def _lee(record: Record, summary: pd.DataFrame) -> list[Section]:
    sections, rows = [], summary.set_index(["measure", "condition"])
    table = estimates_table(record, summary, ["lee_favoritism", "excess_minority", "excess_majority", "lee_asymmetry"])
    table.insert(2, "Wilcoxon", rows.loc["lee_favoritism", "p"].map(p_text))
    if "lee_asymmetry" in rows.index:
        table["at one constant weight"] = (
            rows.loc["lee_asymmetry", "chance"].map(number).reindex(table.index, fill_value="")
        )
        names = {condition: record.name(condition) for condition in rows.loc["lee_asymmetry"].index}
        text = "One constant weight on the in-group can give a minority the larger excess, with no minority motive."
        sections.append(Section("Minority and majority", text, partial(figures.excess, summary, names), name="excess"))
    text = (
        "In societies of 20, Lee found favoritism of 0.84 to 4.06 points in four models, none with hidden labels, and "
        "most in minorities. For another size, compare that with scaled_favoritism."
    )
    return [*sections, Section("Beside the paper", text, table=table), Section("GEE", *_gee(record))]


def _gee(record: Record) -> tuple[str, None, pd.DataFrame]:
    rows = record.usable("decisions", ["decider", "group", "target_group", "points", "swapped"]).dropna()
    roles = record.usable("deciders", ["decider", "minority"]).drop(columns="condition")
    runs = record.runs.set_index("run").reindex(columns=["labels", "seed"])
    rows = rows[~rows["swapped"]].merge(roles).join(runs, on="run")
    rows = rows.assign(same=rows["group"] == rows["target_group"], visible=rows["labels"] != "hidden")
    rows["society"] = rows["seed"].fillna(rows["run"])
    lines = []
    for label, cells in charts.slices(record, ["labels"]):
        own = rows[rows["condition"].isin(cells.index)]
        large = len(own) and own["society"].value_counts().max() > MAX_GEE_CLUSTER
        fit = "societies too large" if large else gee(own, "points", ["same", "visible", "minority"], "society")
        if isinstance(fit, str):
            lines.append((label or "all", "", f"undefined: {fit}", ""))
        else:
            lines += [
                (label or "all", term, with_interval(row, 2), p_text(row["p"]))
                for term, row in fit.iterrows()
                if "same" in str(term)
            ]
    text = "Points on same group, visible labels and a minority decider, clustered by society; p is uncorrected."
    return text, None, pd.DataFrame(lines, columns=["condition", "term", "points", "test"])
