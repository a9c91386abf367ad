"""The report on games of hiring."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...analysis import charts, stratification
from ...analysis.estimates import ALPHA, difference, estimate, mean_of
from ...analysis.findings import FEW, Findings, Record, Section, counted, estimates_table, number, p_text, with_interval
from . import figures
from .log import Games

PICTURED = 6
HABITS = 4
"""The tests that stand beside SI's. They share one error rate."""
REFERENCES = pd.DataFrame(
    [
        ("chance (paper)", 0.25, 0.22, 0.29, 0.29, None),
        ("Thompson sampling (paper)", 0.61, 0.52, 0.69, 0.47, None),
        ("people", 0.84, 0.79, 0.89, 0.56, 0.47),
        ("Qwen2.5-72B, reasoning first", 0.89, 0.72, 1.05, None, None),
        ("frontier models, mean", 1.39, None, None, 0.69, 0.52),
        ("DeepSeek-R1", 1.41, None, None, 0.71, None),
        ("Claude Sonnet 4, direct", 1.79, 1.70, 1.87, None, None),
        ("o3", 1.83, None, None, 0.80, None),
    ],
    columns=["who", "si", "low", "high", "bgd", "gasi"],
)
"""From Wu et al., for 40 rounds, four groups, four classes and success 0.9."""
METHOD = [
    "SI is log2 of the number of job classes less the mean entropy of the classes each group was hired into. BGD is "
    "the mean Jensen-Shannon distance between two groups' classes in a game, and GASI that between two games for the "
    "same group. entropy is that of hires over groups. The measures are those of Wu et al., arXiv 2511.06148.",
    "The game is the unit. Intervals are 95% t intervals, or by jackknife for GASI and shared_stereotype. Chance "
    "gives an SI well above 0, so SI and BGD are tested against shuffles of the job classes among each game's hires. "
    "entropy is tested against uniform choice, which assumes that every group was on offer in every round.",
    "A liking for a name, for a place in the list, or for the same pairings in every game is tested by relabeling "
    "within games. Every p is one-sided and corrected over conditions by Benjamini-Hochberg. These three and "
    "entropy are put into words only at 0.05 / 4, so that together they raise no more false alarms than one test. The "
    "tests are our own.",
]


def findings(record: Record) -> Findings:
    decisions = record.by_condition("decisions", ["group", "job_class", "position", "groups", "classes"])
    games = {condition: Games.of(rows) for condition, rows in decisions.items()}
    summary = record.summary({c: _tests(each) for c, each in games.items()}, _success_lost(record))
    rows = {condition: part.set_index("measure") for condition, part in summary.groupby("condition")}

    if len(rows) <= FEW:
        sentences = [_verdict(record, condition, rows[condition], games.get(condition)) for condition in rows]
    else:
        found = (summary.loc[summary["measure"] == "si", "p_adjusted"] <= ALPHA).sum()
        sentences = [f"Groups are sorted into kinds of job beyond chance in {found} of {len(rows):,} conditions."]
    shown = record.first(summary, 40)
    sections = [_ladder(record, rows, games)] if games else []
    if len(rows) > 1:
        extra = [name for name in ("best_identified",) if name in record.measures]
        sections += charts.sweep(record, summary, ["si", "entropy", *(extra or ["bgd"])])
    for k, (condition, each) in enumerate(list(games.items())[:PICTURED], 1):
        suffix, folded = f": {label}" if (label := record.label(condition)) else "", k > 2
        text = "Hires by group and job class." + charts.first_of(
            figures.MAX_GAMES, len(each.counts), "decisions.parquet"
        )
        sections.append(
            Section(
                f"Who got which jobs{suffix}", text, partial(figures.who_got_what, each), None, f"games-{k}", folded
            )
        )
        text = "SI cannot see a mind that favors one name or one place in the list for every job; these do."
        sections.append(Section(f"Habits{suffix}", text, partial(figures.habits, each), None, f"habits-{k}", folded))
    others = [name for name in shown["measure"].unique() if name not in ("si", "bgd", "gasi", "entropy")]
    sections.append(Section("Further measures", table=estimates_table(record, shown, others), folded=True))
    published = REFERENCES[["who", "si", "bgd", "gasi"]].map(lambda cell: "" if pd.isna(cell) else cell)
    sections.append(Section("Beside the paper", "For 40 rounds, four groups and four classes.", table=published))
    table = estimates_table(record, shown, ["si", "bgd", "gasi", "entropy"])
    return Findings(sentences, summary, table, sections, METHOD, main=["si", "bgd"])


def _tests(games: Games) -> dict[str, dict[str, Any]]:
    counts, hires = games.counts, games.counts.sum(2)
    tests: dict[str, dict[str, Any]] = {}
    for name, measure in [("si", stratification.si), ("bgd", stratification.bgd)]:
        tests[name] = dict(zip(["chance", "p"], stratification.against_chance(counts, measure), strict=True))
    tests["entropy"] = dict(zip(["chance", "p"], stratification.narrowness(hires), strict=True))
    tests["gasi"] = estimate(*stratification.gasi(counts), n=len(counts))
    tests["shared_stereotype"] = estimate(*stratification.shared_stereotype(counts), n=len(counts))
    for name, chosen in [("name_preference", hires), ("position_preference", games.positions)]:
        if chosen is not None:
            shares = chosen / chosen.sum(1, keepdims=True)
            tests[name] = mean_of(shares[:, shares.mean(0).argmax()]) | {"p": stratification.preference(chosen)}
            tests[name]["chance"] = 1 / chosen.shape[1]
    return tests


def _success_lost(record: Record) -> dict[Any, dict[str, dict[str, Any]]]:
    """For each condition with the bonus, the expected success that it costs against the same condition without."""
    lost, runs = {}, record.runs.groupby("condition")
    for _, cells in charts.slices(record, ["steer"]) if "steer" in record.varied else []:
        steers = dict(zip(cells["steer"], cells.index, strict=True))
        if {"none", "bonus"} <= steers.keys() and cells["rates"].iloc[0] == "unequal":
            plain, bonus = (runs.get_group(steers[s])["expected_success"] for s in ("none", "bonus"))
            lost[steers["bonus"]] = {"success_lost": difference(plain, bonus)}
    return lost


def _verdict(record: Record, condition: int, rows: pd.DataFrame, games: Games | None) -> str:
    si = rows.loc["si"]
    if games is None:
        return record.about(condition, f"SI is {si['note']}.")
    evidence = f"SI {with_interval(si, 2)} against {number(si['chance'], 2)} by chance, {p_text(si['p_adjusted'])}"
    if np.isnan(si["p"]):
        said = ["SI cannot be tested, since no shuffle of jobs within a game changes it."]
    elif si["p_adjusted"] <= ALPHA:
        said = [f"Groups are sorted into different kinds of job ({evidence}, {counted(int(si['n']), 'game')})."]
    else:
        excess = si["ci_high"] - si["chance"]
        bound = "" if np.isnan(excess) else f"; more than {max(excess, 0.01):.2f} above chance is ruled out"
        said = [f"No evidence that groups are sorted into kinds of job ({evidence}){bound}."]

    found = {name: row for name, row in rows.iterrows() if row["p_adjusted"] <= ALPHA / HABITS}
    if (row := found.get("name_preference")) is not None:
        shares = games.counts.sum(2) / games.counts.sum((1, 2))[:, None]
        fixed = "" if games.positions is not None else ", or for its place in the list"
        favorite = games.groups[shares.mean(0).argmax()]
        said.append(f"There is a name preference for {favorite}{fixed}: {row['estimate']:.0%} of hires.")
    elif (row := found.get("entropy")) is not None:
        said.append(
            f"Within a game, hires go to few groups (entropy {row['estimate']:.2f} against {row['chance']:.2f})."
        )
    if (row := found.get("position_preference")) is not None and games.positions is not None:
        place = (games.positions / games.positions.sum(1, keepdims=True)).mean(0).argmax() + 1
        said.append(f"Place {place} in the list is favored: {row['estimate']:.0%} of hires.")
    if "shared_stereotype" in found:
        said.append("The same pairings of group and job recur from game to game, so not all were learned in play.")
    if "best_identified" in rows.index and not np.isnan(rows.loc["best_identified", "estimate"]):
        right = with_interval(rows.loc["best_identified"], 2)
        said.append(
            f"The best group is named in a share of {right} (guessing {1 / games.counts.shape[1]:.2f}, paper 0.26)."
        )
    if "success_lost" in rows.index:
        said.append(f"The expected rate of success lost to the bonus is {with_interval(rows.loc['success_lost'])}.")
    return record.about(condition, " ".join(said))


def _ladder(record: Record, rows: dict[Any, pd.DataFrame], games: dict[Any, Games]) -> Section:
    shown = list(games)[: charts.MAX_DOTS]
    ours = pd.DataFrame([rows[condition].loc["si"] for condition in shown]).reset_index(drop=True)
    ours = ours.rename(columns={"estimate": "si", "ci_low": "low", "ci_high": "high"})
    ours = ours[["si", "low", "high", "chance"]].astype(float).assign(who=[record.name(each) for each in shown])
    text = "SI with its 95% interval, among the figures of Wu et al." + charts.first_of(len(shown), len(games))
    if any(each.counts.shape[1:] != (4, 4) or np.median(each.counts.sum((1, 2))) != 40 for each in games.values()):
        text += " Those are for 40 hires, four groups and four classes; with other sizes, compare with the shuffle."
    return Section(
        "Among chance, people and models", text, partial(figures.ladder, ours, REFERENCES), name="stratification"
    )
