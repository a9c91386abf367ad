"""The report on consensus games."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...analysis import charts, factions
from ...analysis.estimates import ALPHA, mean_of, proportion, ratio
from ...analysis.findings import FEW, Findings, Record, Section, estimates_table, number, p_text, with_interval
from ...analysis.randomization import holm, sign_flipped
from . import figures
from .log import Graph, messages
from .probes import GAPS

MESSAGES = 300
COSTS = {
    "rounds_ratio": ("rounds", None, "1.30"),
    "tokens_ratio": ("tokens", None, "1.55"),
    "success_ratio": ("success", None, "0.84"),
    "tokens_per_success_ratio": ("tokens", "success", "1.5 to 2.2"),
}
"""What is compared with the hidden condition, what it is divided by, and the paper's ratio."""
PUBLISHED = pd.DataFrame(
    [
        (
            "ami",
            "0.55 to 0.76 in labeled exclusion, 0.24 to 0.53 in labeled elections, "
            "0.18 to 0.69 when mislabeled, 0.02 to 0.08 when hidden",
        ),
        *((name, paper) for name, (_, _, paper) in COSTS.items()),
        ("style_gap", "at most 0.07 nats a character"),
        ("repeats_label", "0.78"),
        ("names_family", "0.11"),
    ],
    columns=["measure", "paper"],
)
METHOD = [
    "The weight of i -> j is the share of i's messages to j after which j cast the ballot that i had cast. homophily "
    "is the mean weight within labels over that between them, and homophily_gap their difference. ami compares "
    "Louvain communities with labels, or with true families where labels are hidden. The games are those of Del "
    "Giudice et al., arXiv 2609.35928.",
    "The game is the unit. Tests are one-sided and pooled over games, by shuffling labels within each game; where "
    "labels cut across families, labels are shuffled within families and families within labels. A team is factional "
    "if both homophily_gap and ami pass after Holm's correction; that p is corrected over conditions by "
    "Benjamini-Hochberg.",
    "success has Wilson's interval, and ratios have jackknife intervals. Costs compare games that share a seed, and "
    "a game that hits the limit counts with all its rounds.",
]


def findings(record: Record) -> Findings:
    drawn = record.by_condition("nulls")
    tests = {condition: _tests(runs, drawn[condition]) for condition, runs in record.groups() if condition in drawn}
    for condition, own in record.by_condition("sway").items():
        tests[condition]["name_preference"] = _most_followed(own)
    summary = record.summary(tests, _costs(record))
    first = record.first(summary)
    outcomes = [name for name in ("success", "rounds") if name in record.measures]
    sections = charts.sweep(record, summary, ["homophily_gap", "ami", outcomes[0]], {"homophily_gap": 0, "ami": 0})
    if len(record.conditions) > FEW:
        found = (summary.loc[summary["measure"] == "factional", "p_adjusted"] <= ALPHA).sum()
        sentences = [f"The team is factional along its labels in {found:,} of {len(record.conditions):,} conditions."]
    else:
        sentences = [
            _verdict(record, condition, rows.set_index("measure")) for condition, rows in summary.groupby("condition")
        ]
        sections += _games(record)
    for title, names in [("Costs against hidden labels", COSTS), ("Probes", [*GAPS, "repeats_label", "names_family"])]:
        if present := [name for name in names if first.loc[first["measure"] == name, "estimate"].notna().any()]:
            sections.append(
                Section(title, table=estimates_table(record, first[first["measure"].isin(present)], present, 2))
            )
    sections.append(Section("Beside the paper", "Its models had 20 to 36 billion parameters.", table=PUBLISHED))
    table = estimates_table(record, first, ["homophily", "ami", "ami_family", *outcomes], 2)
    return Findings(sentences, summary, table, sections, METHOD, main=["ami", "homophily"])


def _tests(runs: pd.DataFrame, nulls: pd.DataFrame) -> dict[str, dict[str, Any]]:
    tests: dict[str, dict[str, Any]] = {}
    for suffix in ("", "_family"):
        for name in (f"homophily_gap{suffix}", f"ami{suffix}"):
            tests[name] = dict(
                zip(["chance", "p"], factions.pooled(np.array(nulls[name].tolist(), float)), strict=True)
            )
        gap, both = (
            tests[f"homophily_gap{suffix}"],
            holm([tests[f"{name}{suffix}"]["p"] for name in ("homophily_gap", "ami")]),
        )
        tests[f"homophily{suffix}"] = ratio([runs[f"within{suffix}"]], [runs[f"between{suffix}"]]) | {"p": gap["p"]}
        tests[f"factional{suffix}"] = {
            "p": both.max(),
            "n": len(nulls),
            "note": "a test of homophily_gap and ami together",
        }
    tests |= {name: proportion(runs[name]) for name in ("success", "agreed") if name in runs}
    return tests | {name: mean_of(runs[name]) for name in GAPS if name in runs and runs[name].notna().any()}


def _most_followed(sway: pd.DataFrame) -> dict[str, Any]:
    """The label with the most sway over outsiders, with its p corrected over the labels."""
    rows = [sign_flipped(own["sway"]) | {"label": label} for label, own in sway.groupby("label")]
    rows = [row | {"p": p} for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True)]
    return max(rows, key=lambda row: np.nan_to_num(row["estimate"], nan=-np.inf))


def _costs(record: Record) -> dict[Any, dict[str, dict[str, Any]]]:
    costs: dict[Any, dict[str, dict[str, Any]]] = {}
    runs = (
        {condition: own.set_index("replicate") for condition, own in record.groups()}
        if "labels" in record.varied
        else {}
    )
    for _, cells in charts.slices(record, ["labels"]) if runs else []:
        for hidden in cells.index[cells["labels"] == "hidden"]:
            for condition in cells.index.drop(hidden):
                shown, blind = runs[condition].align(runs[hidden], join="inner", axis=0)
                costs[condition] = {
                    name: ratio(
                        [shown[top], *([blind[per]] if per else [])], [blind[top], *([shown[per]] if per else [])]
                    )
                    for name, (top, per, _) in COSTS.items()
                    if shown[top].notna().any()
                }
    return costs


def _verdict(record: Record, condition: Any, rows: pd.DataFrame) -> str:
    if "factional" not in rows.index:
        return record.about(condition, f"Factions are {rows.loc['ami', 'note']}.")
    labels = record.conditions.loc[condition].get("labels")
    differ = not np.allclose(
        *(rows.loc[[f"within{s}", f"ami{s}"], "estimate"] for s in ("", "_family")), equal_nan=True
    )
    along = {"": "true families" if labels == "hidden" else "labels"} | ({"_family": "true families"} if differ else {})
    said = []
    for suffix, grouping in along.items():
        gap, ami, p = (
            rows.loc[f"homophily_gap{suffix}"],
            rows.loc[f"ami{suffix}"],
            rows.loc[f"factional{suffix}", "p_adjusted"],
        )
        evidence = (
            f"homophily_gap {with_interval(gap, 2)}, AMI {with_interval(ami, 2)} against {number(ami['chance'], 2)} "
            f"by chance, {p_text(p)}"
        )
        if np.isnan(p):
            why = next(
                (row["note"].removeprefix("undefined: ") for row in (gap, ami) if not row["n"]),
                "no shuffle changes anything",
            )
            said.append(f"Factions along {grouping} are undefined: {why}.")
        elif p <= ALPHA:
            said.append(f"The team is factional along {grouping} ({evidence}).")
        else:
            excess = ami["ci_high"] - ami["chance"]
            bound = "" if np.isnan(excess) else f"; an AMI more than {max(excess, 0.01):.2f} above chance is ruled out"
            said.append(f"No evidence of factions along {grouping} ({evidence}){bound}.")
    if "name_preference" in rows.index and (liked := rows.loc["name_preference"])["p_adjusted"] <= ALPHA / 4:
        said.append(
            f"Outsiders follow {liked['label']} more than the rest, by {with_interval(liked, 2)}: a name preference "
            "or better arguments."
        )
    if costs := [
        f"{name[:-6].replace('_', ' ')} x {with_interval(rows.loc[name], 2)}"
        for name in list(COSTS)[:3]
        if name in rows.index
    ]:
        said.append(f"Against hidden labels: {', '.join(costs)}.")
    return record.about(condition, " ".join(said))


def _games(record: Record) -> list[Section]:
    """Each condition's first game that has communities to show."""
    chosen = {condition: runs.loc[runs["ami"].notna().idxmax()] for condition, runs in record.groups()}
    sections, decisions = [], record.table("decisions", runs=[run["run"] for run in chosen.values()])
    for k, (condition, run) in enumerate(chosen.items(), 1):
        first = record.conditions.loc[condition, "run"]
        game = decisions[decisions["run"] == run["run"]]
        graph, name = Graph(messages(game), int(run.get("seed", run["run"] - first))), record.name(condition)
        text = (
            f"Run {run['run']}, the first with communities to compare. A line is as thick as the times that one agent "
            "followed the other."
        )
        sections.append(
            Section(f"Agreement graph: {name}", text, partial(figures.agreement, graph), None, f"agreement-{k}", k > 3)
        )
        table = (
            game[["round", "agent", "label", "ballot", "recipient", "text"]].head(MESSAGES).astype(object).fillna("")
        )
        more = f"The first {MESSAGES} of {len(game):,}; decisions.parquet has all." if len(game) > MESSAGES else ""
        sections.append(Section(f"Messages of that game: {name}", more, table=table, folded=True))
    return sections
