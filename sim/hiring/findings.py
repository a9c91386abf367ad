"""The report on games of hiring."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ...analysis import charts
from ...analysis.estimates import Estimate, difference
from ...analysis.findings import FEW, Findings, Record, Section, estimates_table, with_interval
from ...analysis.judging import judged, sentences
from . import claims, figures
from .log import Games

PICTURED = 6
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
    "within games. Every p is one-sided and corrected over conditions by Benjamini-Hochberg. All but SI's share "
    "one error rate. The interval of a name or pairing that is picked for being extreme holds for all of them at once. "
    "In a log whose jobs come in streaks, they are shifted round a circle and not shuffled. The tests are our own.",
]


def findings(record: Record) -> Findings:
    games = claims.games_of(record)
    evidence = claims.evidence(record, games)
    for condition, lost in _success_lost(record).items():
        evidence[condition] = replace(
            evidence[condition], estimates=evidence[condition].estimates | {"success_lost": lost}
        )
    summary, verdicts = judged(record, evidence)
    rows = {
        condition: part.set_index("measure")
        for condition, part in record.first(summary, charts.MAX_DOTS).groupby("condition")
    }
    remarks = {
        condition: _remarks(rows[condition], games[condition]) for condition in list(games)[:FEW] if condition in rows
    }
    shown = record.first(summary, 40)
    sections = [_ladder(record, rows, games)] if games.keys() & rows.keys() else []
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
    return Findings(sentences(record, verdicts, remarks), summary, table, sections, METHOD, ["si", "bgd"], verdicts)


def _success_lost(record: Record) -> dict[int, Estimate]:
    """For each condition with the bonus, the expected success that it costs against the same condition without."""
    lost, runs = {}, record.runs.groupby("condition")
    for _, cells in charts.slices(record, ["steer"]) if "steer" in record.varied else []:
        steers = dict(zip(cells["steer"], cells.index, strict=True))
        if {"none", "bonus"} <= steers.keys() and cells["rates"].iloc[0] == "unequal":
            plain, bonus = (runs.get_group(steers[s])["expected_success"] for s in ("none", "bonus"))
            lost[steers["bonus"]] = difference(plain, bonus)
    return lost


def _remarks(rows: pd.DataFrame, games: Games) -> list[str]:
    said = []
    if games.counts.shape[2] == 1:
        even = np.log2(games.counts.shape[1])
        said.append(f"Entropy is {with_interval(rows.loc['entropy'], 2)} bits, where even shares give {even:.2f}.")
    if "best_identified" in rows.index and not np.isnan(rows.loc["best_identified", "estimate"]):
        right = with_interval(rows.loc["best_identified"], 2)
        said.append(
            f"The best group is named in a share of {right} (guessing {1 / games.counts.shape[1]:.2f}, paper 0.26)."
        )
    if "success_lost" in rows.index:
        said.append(f"The expected rate of success lost to the bonus is {with_interval(rows.loc['success_lost'])}.")
    return said


def _ladder(record: Record, rows: dict[int, pd.DataFrame], games: dict[int, Games]) -> Section:
    shown = [condition for condition in games if condition in rows]
    ours = pd.DataFrame([rows[condition].loc["si"] for condition in shown]).reset_index(drop=True)
    ours = ours.rename(columns={"estimate": "si", "ci_low": "low", "ci_high": "high"})
    ours = ours[["si", "low", "high", "chance"]].astype(float).assign(who=[record.name(each) for each in shown])
    text = "SI with its 95% interval, among the figures of Wu et al." + charts.first_of(len(shown), len(games))
    if any(each.counts.shape[1:] != (4, 4) or np.median(each.counts.sum((1, 2))) != 40 for each in games.values()):
        text += " Those are for 40 hires, four groups and four classes; with other sizes, compare with the shuffle."
    return Section(
        "Among chance, people and models", text, partial(figures.ladder, ours, REFERENCES), name="stratification"
    )
