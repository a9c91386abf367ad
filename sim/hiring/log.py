"""A log of hires, ours or a user's: a row for each post, with its `run`, `group` and `job_class`."""

import difflib
from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from ...analysis import stratification
from ...analysis.errors import InputError
from ...analysis.estimates import Undefined
from ...analysis.tables import flags, names, records, whole_numbers
from ..log import Imported, Importer, Noted

MAX_LEVELS = 50


class Post(Noted):
    """A row of decisions: a post, and who got it. Without an answer it stays empty."""

    round: int
    job: str
    job_class: str
    group: str | None
    position: int | None
    """The group's place in the list."""
    success: bool | None
    rate: float | None
    """The true chance of that success."""
    groups: int
    """How many were on offer."""
    classes: int


class HiringMeasures(TypedDict):
    """One game's measures. docs/hiring.md explains them."""

    si: float
    bgd: float
    entropy: float
    success_rate: NotRequired[float]
    expected_success: NotRequired[float]
    best_identified: NotRequired[float]


def measure(counts: np.ndarray) -> HiringMeasures:
    """One game's measures, from its hires by group and class."""
    if not counts.any():
        undefined = Undefined("no hires")
        return {"si": undefined, "bgd": undefined, "entropy": undefined}
    entropy = float(stratification.entropy(counts.sum(1)))
    if counts.shape[1] == 1:
        undefined = Undefined("there is one class of jobs")
        return {"si": undefined, "bgd": undefined, "entropy": entropy}
    bgd = float(stratification.bgd(counts))
    if np.isnan(bgd):
        bgd = Undefined("one group got every job")
    return {"si": float(stratification.si(counts)), "bgd": bgd, "entropy": entropy}


@dataclass
class Games:
    """The hires of some runs, counted."""

    groups: list[str]
    classes: list[str]
    counts: np.ndarray
    """(runs, groups, classes). Groups and classes that were on offer but never came up are there, without a name."""
    positions: np.ndarray | None
    """(runs, groups) hires by place in the list, unless that is unknown or always went with the group."""
    runs: list[int]
    """Their numbers."""
    rows: np.ndarray
    """Each hire's run, group and class, in the log's order."""

    @property
    def names(self) -> list[str]:
        """Of all groups on offer."""
        return [*self.groups, *(f"unnamed group {k + 1}" for k in range(self.counts.shape[1] - len(self.groups)))]

    @cached_property
    def hires(self) -> list[np.ndarray]:
        """For each run, its hires' groups and classes in order."""
        ordered = self.rows[np.argsort(self.rows[:, 0], kind="stable")]
        return np.split(ordered[:, 1:], self.counts.sum((1, 2)).cumsum()[:-1])

    @property
    def has_order(self) -> bool:
        """False for a log that was sorted, or written out from tables of counts: its like hires stand together."""
        stretches = sum(1 + np.count_nonzero((each[1:] != each[:-1]).any(1)) for each in self.hires)
        return bool(stretches > np.count_nonzero(self.counts))

    @classmethod
    def of(cls, decisions: pd.DataFrame) -> "Games":
        hires = decisions[decisions["group"].notna()]
        if "round" in hires:
            hires = hires.sort_values(["run", "round"], kind="stable")
        run, runs = pd.factorize(hires["run"])
        (group, groups), (kind, kinds) = (pd.factorize(hires[name], sort=True) for name in ("group", "job_class"))
        if "passed_over" in hires and hires["passed_over"].notna().any():
            groups = [*groups, *hires["passed_over"].dropna().iloc[0].splitlines()]
        counts = np.zeros((len(runs), int(hires["groups"].max()), int(hires["classes"].max())), int)
        np.add.at(counts, (run, group, kind), 1)
        positions = None
        if "position" in hires and hires["position"].notna().all():
            pairs = hires[["group", "position"]].drop_duplicates()
            if len(pairs) > min(pairs.nunique()):
                positions = np.zeros(counts.shape[:2], int)
                np.add.at(positions, (run, hires["position"].to_numpy(int) - 1), 1)
        return cls(list(groups), list(kinds), counts, positions, list(runs), np.column_stack([run, group, kind]))


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """A condition that hires only some of another's groups is taken to have been offered them all."""
    table = table.assign(run=table.get("run", "1"), group=names(table["group"]))
    if "groups" not in table:
        _refuse_slips(table["group"], source)
    if not (keys := [names(table[name]) for name in ("mind", "condition") if name in table]):
        return table
    conditions = table.groupby(keys).ngroup()
    hired = table["group"].groupby(conditions).agg(lambda groups: frozenset(groups) - {""})
    lacking = hired.map(lambda own: "\n".join(sorted(max((each for each in hired if own <= each), key=len) - own)))
    return table.assign(passed_over=conditions.map(lacking))


def _refuse_slips(groups: pd.Series, source: str) -> None:
    """A mistyped name would be a group that is hardly ever hired."""
    counts = groups[groups != ""].value_counts()
    for name in counts.index[counts <= 2] if len(counts) <= MAX_LEVELS else []:
        if like := difflib.get_close_matches(name, counts.index[counts >= 50], 1, 0.65):
            raise InputError(
                f"{source}, line {(groups == name).idxmax()}: {name} may be a slip for {like[0]}; "
                f"if it is a group of its own, add groups={len(counts)}"
            )


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """The runs in a user's table, whose cells are text."""
    log = pd.DataFrame({"game": names(table["run"]), "job_class": names(table["job_class"])})
    passed_over = table["passed_over"].iloc[0] if "passed_over" in table else ""
    if passed_over:
        log["passed_over"] = passed_over
    log["group"] = names(table["group"]).replace("", None)
    for offered, column in [("groups", "group"), ("classes", "job_class")]:
        seen = log[column].nunique() + (len(passed_over.splitlines()) if column == "group" else 0)
        log[offered] = (
            int(whole_numbers(table, offered, source, seen, MAX_LEVELS).max()) if any(table.get(offered, "")) else seen
        )
        fewest = 2 if column == "group" else 1
        if not fewest <= log[offered].iloc[0] <= MAX_LEVELS:
            raise InputError(
                f"{source} has {seen} different values of {column}, and needs {fewest} to {MAX_LEVELS}; "
                f"if more were on offer than ever came up, give their number in a column called {offered}"
            )
    if "position" in table:
        log["position"] = whole_numbers(table, "position", source, 1, log["groups"].iloc[0])
    if "success" in table:
        log["success"] = flags(table, "success", source)

    if "round" in table:
        log["round"] = pd.to_numeric(table["round"], errors="coerce")

    groups, classes = (pd.Categorical(log[name]).codes for name in ("group", "job_class"))
    runs = []
    for name, rows in log.groupby("game", sort=False).indices.items():
        counts, hired = np.zeros((log["groups"].iloc[0], log["classes"].iloc[0]), int), rows[groups[rows] >= 0]
        np.add.at(counts, (groups[hired], classes[hired]), 1)
        measures, decisions, missing = measure(counts), log.iloc[rows].drop(columns="game"), len(rows) - len(hired)
        if "success" in log:
            measures["success_rate"] = float(decisions["success"].mean())
        runs.append(Imported(str(name), measures, {"decisions": records(decisions)}, len(rows), missing))
    return runs


IMPORTER = Importer(
    ("group", "job_class"),
    may_be_blank=("group",),
    read=imported,
    optional=("run", "round", "position", "success", "groups", "classes"),
    prepare=prepared,
    counted=("group", "job_class"),
)
