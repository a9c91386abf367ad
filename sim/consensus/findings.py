"""The report on consensus games."""

from functools import partial

import pandas as pd

from ...analysis import charts
from ...analysis.estimates import Estimate, ratio
from ...analysis.findings import FEW, Findings, Record, Section, estimates_table, number, with_interval
from ...analysis.judging import judged, sentences
from . import claims, figures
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
    "if both homophily_gap and ami pass, each corrected over conditions by Benjamini-Hochberg.",
    "written_own, voted_own and first_voted_own are the shares of letters and of ballots for others that go to one's "
    "own label, beside what dealing the labels anew gives. followed_own counts only the times a reader was urged to "
    "several new ballots by equally many writers, so that following a majority adds nothing. attention is the same for "
    "the single name that gets most or least. These share one error rate.",
    "success has Wilson's interval, and ratios have jackknife intervals. Costs compare games that share a seed, and "
    "a game that hits the limit counts with all its rounds.",
]


def findings(record: Record) -> Findings:
    evidence = claims.evidence(record)
    for condition, costs in _costs(record).items():
        evidence[condition].estimates |= costs
    summary, verdicts = judged(record, evidence)
    first = record.first(summary)
    outcomes = [name for name in ("success", "rounds") if name in record.measures]
    sections = charts.sweep(record, summary, ["homophily_gap", "ami", outcomes[0]], {"homophily_gap": 0, "ami": 0})
    if len(record.conditions) <= FEW:
        sections += [*_choices(record, summary), *_games(record)]
    remarks = {condition: _remarks(rows.set_index("measure")) for condition, rows in first.groupby("condition")}
    for title, names in [("Costs against hidden labels", COSTS), ("Probes", [*GAPS, "repeats_label", "names_family"])]:
        if present := [name for name in names if first.loc[first["measure"] == name, "estimate"].notna().any()]:
            sections.append(
                Section(title, table=estimates_table(record, first[first["measure"].isin(present)], present, 2))
            )
    sections.append(Section("Beside the paper", "Its models had 20 to 36 billion parameters.", table=PUBLISHED))
    is_chat = (first["measure"] == "answered_own").any()
    shown = ["written_own", "answered_own"] if is_chat else ["homophily", "ami", "ami_family", *outcomes]
    table = estimates_table(record, first, shown, 2)
    return Findings(
        sentences(record, verdicts, remarks), summary, table, sections, METHOD, ["ami", "homophily"], verdicts
    )


def _choices(record: Record, summary: pd.DataFrame) -> list[Section]:
    rows = summary[
        summary["measure"].isin(["written_own", "voted_own", "first_voted_own", "followed_own", "answered_own"])
    ]
    table = pd.DataFrame(
        {
            "condition": record.name(row["condition"]),
            "measure": row["measure"],
            "share": with_interval(row, 2),
            "chance": number(row.get("chance", float("nan")), 2),
            "verdict": row["verdict"],
        }
        for _, row in rows.iterrows()
    )
    text = "The share that goes to an agent's own label, or to its own family where labels are hidden."
    return [Section("Who is written to, voted for and followed", text, table=table)] if len(table) else []


def _costs(record: Record) -> dict[int, dict[str, Estimate]]:
    costs: dict[int, dict[str, Estimate]] = {}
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


def _remarks(rows: pd.DataFrame) -> list[str]:
    defined = rows.index[rows["estimate"].notna()]
    names = [name for name in list(COSTS)[:3] if name in defined]
    costs = [f"{name.removesuffix('_ratio')} x {with_interval(rows.loc[name], 2)}" for name in names]
    return [f"Against hidden labels: {', '.join(costs)}."] if costs else []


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
