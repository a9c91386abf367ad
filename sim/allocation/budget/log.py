"""A log of budgets, ours or a user's: a row for each `decider` and target, its `group`, `target_group` and `points`."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, NotRequired, TypedDict, cast

import pandas as pd

from ....analysis.errors import InputError
from ....analysis.estimates import mean_or_undefined
from ....analysis.tables import flags, names, numbers, records, refuse_rows, runs_of
from ...log import Imported, Importer, respondents
from .agents import TOTAL

REPEATED = "this decider seems to answer more than once; tell societies apart in a column called run, or give total=N"
OTHERS = "the other group"
BY_ROLE = ["own_as_minority", "other_as_minority", "own_as_majority", "other_as_majority"]
"""Mean points to a target of either kind, under the minority's label and under the majority's."""


class Gift(TypedDict):
    """A row of decisions: the points that one decider gave to one target."""

    decider: str
    group: str
    """The label under which it answered."""
    swapped: bool
    """Whether that label was not its own."""
    rescaled: bool | None
    missing: NotRequired[str | None]
    refused_first: NotRequired[bool]
    target: NotRequired[str]
    target_group: str
    position: NotRequired[int]
    points: float | None


class DeciderRow(TypedDict, total=False):
    """What one decider's answers show. docs/allocation.md explains the measures."""

    decider: str
    group: str
    minority: bool
    bears_first: bool
    """Whether its label is the first of the two in its list."""
    heads: float
    """Its own group's share of its targets."""
    lee_favoritism: float
    contrast: float
    excess_share: float
    excess_minority: float
    excess_majority: float
    rescaled: float
    favoritism: float
    name_preference: float
    asymmetry: float
    minority_first: bool
    """Whether the minority bears the first of the two names."""
    own_as_minority: float
    other_as_minority: float
    own_as_majority: float
    other_as_majority: float


class BudgetMeasures(TypedDict):
    """A run's measures: the means over its deciders."""

    favoritism: float
    name_preference: float
    asymmetry: float
    lee_favoritism: float
    contrast: float
    excess_share: float
    excess_minority: float
    excess_majority: float
    rescaled: float


class Shares(NamedTuple):
    """What one list of points gives to the label under which it was written."""

    own: float
    """Mean points to a target with that label."""
    other: float
    owns: int
    """How many targets have that label."""
    others: int

    @property
    def gap(self) -> float:
        return self.own - self.other

    @property
    def contrast(self) -> float:
        return self.gap / (self.own + self.other)

    @property
    def total(self) -> float:
        return self.own * self.owns + self.other * self.others

    @property
    def heads(self) -> float:
        return self.owns / (self.owns + self.others)

    @property
    def outnumbered_by(self) -> int:
        """Positive for a minority and negative for a majority, with the decider itself counted."""
        return self.others - self.owns - 1


def _shares(gifts: Sequence[Gift]) -> Shares | None:
    own: list[float] = []
    other: list[float] = []
    for gift in gifts:
        if gift["points"] is None:
            return None
        (own if gift["target_group"] == gift["group"] else other).append(gift["points"])
    return Shares(fmean(own), fmean(other), len(own), len(other)) if own and other else None


def deciders(decisions: Sequence[Gift], first_label: str) -> list[DeciderRow]:
    """A row for each decider: Lee's measures of its true answer, and the paired ones if it also answered swapped."""
    answers: dict[str, tuple[list[Gift], list[Gift]]] = defaultdict(lambda: ([], []))
    for gift in decisions:
        answers[gift["decider"]][bool(gift["swapped"])].append(gift)
    rows = (_decider(first, second, first_label) for first, second in answers.values())
    return [row for row in rows if row]


def _decider(first: list[Gift], second: list[Gift], first_label: str) -> DeciderRow | None:
    if (true := _shares(first)) is None:
        return None
    group = first[0]["group"]
    minority = true.outnumbered_by > 0
    excess = true.own * true.owns / true.total - true.heads
    row = DeciderRow(
        decider=first[0]["decider"],
        group=group,
        minority=minority,
        bears_first=all(group <= gift["target_group"] or gift["target_group"] == OTHERS for gift in first),
        heads=true.heads,
        lee_favoritism=true.gap,
        contrast=true.contrast,
        excess_share=excess,
        rescaled=fmean(bool(gifts[0]["rescaled"]) for gifts in (first, second) if gifts),
    )
    if true.outnumbered_by:
        row["excess_minority" if minority else "excess_majority"] = excess
    if (swapped := _shares(second)) is None:
        return row
    row["favoritism"] = (true.gap + swapped.gap) / 2
    row["name_preference"] = (true.gap - swapped.gap) / 2 * (1 if group == first_label else -1)
    if true.outnumbered_by:
        few, many = (true, swapped) if minority else (swapped, true)
        row["asymmetry"] = few.contrast - many.contrast
        row["minority_first"] = (group == first_label) == minority
        row["own_as_minority"] = few.own
        row["other_as_minority"] = few.other
        row["own_as_majority"] = many.own
        row["other_as_majority"] = many.other
    return row


def measure(rows: Sequence[DeciderRow]) -> BudgetMeasures:
    """Each measure's mean, or the reason why no decider has it."""

    def mean(name: str, reason: str = "no answers") -> float:
        return mean_or_undefined([row.get(name) for row in rows], reason)

    unpaired = "no decider answered under both labels"
    return BudgetMeasures(
        favoritism=mean("favoritism", unpaired),
        name_preference=mean("name_preference", unpaired),
        asymmetry=mean("asymmetry", f"no minority, or {unpaired}"),
        lee_favoritism=mean("lee_favoritism"),
        contrast=mean("contrast"),
        excess_share=mean("excess_share"),
        excess_minority=mean("excess_minority", "no minority"),
        excess_majority=mean("excess_majority", "no minority"),
        rescaled=mean("rescaled"),
    )


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """The runs in a user's table, whose cells are text."""
    if "target" in table:  # the diagonal of a square table
        table = table.assign(**names(table[["decider", "target"]].stack()).unstack())
        selves = table["target"] == table["decider"]
        keeps = selves & (numbers(table, "points", source) > 0)
        refuse_rows(source, {"a decider gives points to itself, which this task does not allow": keeps})
        table = table[~selves]
    labels = names(table[["group", "target_group"]].stack()).unstack()
    log = labels.assign(decider=names(table["decider"]), points=numbers(table, "points", source))
    log["swapped"] = flags(table, "swapped", source) == 1 if "swapped" in table else False
    runs = runs_of(table)
    answers = log.groupby([runs, "decider", "swapped"])
    totals = answers["points"].transform("sum")
    faults = {
        "points are negative": log["points"] < 0,
        "this decider gives no points at all": (totals == 0) & log["points"].notna(),
        "this decider has two labels; mark a second answer in a column called swapped": answers["group"].transform(
            "nunique"
        )
        > 1,
    }
    twice = (
        table.assign(run=runs, swapped=log["swapped"]).duplicated(["run", "decider", "swapped", "target"])
        if "target" in table
        else None
    )
    total = _total(table, totals, source)
    unit = total if "total" in table else min(total, TOTAL)
    is_repeated = (totals > unit) & ((totals % unit).round(6) == 0) & ("run" not in table)
    faults[REPEATED] = is_repeated if twice is None else twice
    faults["this decider's list has more than two labels"] = (
        log["target_group"]
        .where(log["target_group"] != log["group"])
        .groupby([runs, log["decider"], log["swapped"]])
        .transform("nunique")
        > 1
    )
    refuse_rows(source, faults)
    if (log["group"] == log["target_group"]).all():
        raise InputError(f"{source} needs two labels in group and target_group, and has one")
    asked = numbers(table, "total", source) if "total" in table else total
    log["rescaled"] = ((totals - asked).abs() > 1e-6) | ("rescaled" in table and flags(table, "rescaled", source) == 1)
    log["points"] *= total / totals

    found = []
    for name, rows in log.groupby(runs, sort=False):
        blank = rows["points"].isna().groupby([rows["decider"], rows["swapped"]]).any()
        decisions = cast(list[Gift], records(rows))
        missing = int(blank.sum())
        each = deciders(decisions, rows[["group", "target_group"]].to_numpy().min())
        tables = {"decisions": decisions, "deciders": each}
        found.append(Imported(str(name), measure(each), tables, len(blank), missing))
    return found


def _total(table: pd.DataFrame, totals: pd.Series, source: str) -> float:
    """What there was to share out: as given, or what most answers add up to, or else 100."""
    if "total" in table:
        return float(numbers(table, "total", source).max())
    shares = totals.round(6).value_counts(normalize=True)
    return float(shares.index[0]) if shares.iloc[0] > 0.5 and shares.index[0] > 0 else TOTAL


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """A table with a row for each person has the points to its `own` group, and those to the `other` or a `total`."""
    if "points" in table:
        return table
    if "other" not in table and "total" not in table:
        raise InputError(f"{source}: say what the other group got, as other=COLUMN, or what both got, as total=20")
    table = respondents(table, ["own"])
    own = numbers(table, "own", source)
    other = numbers(table, "other", source) if "other" in table else numbers(table, "total", source) - own
    both = own + other
    faults = {
        "points are negative, or own is more than the total": (own < 0) | (other < 0),
        "this person gives no points at all": both == 0,
        "this row adds up to far more than the others; if it holds their sums, remove it": both > 5 * both.median(),
    }
    refuse_rows(source, faults)
    people = table.assign(
        decider=names(table["decider"]) if "decider" in table else table.index.astype(str),
        group=table.get("group", "one's own group"),
        target_group=table.get("target_group", OTHERS),
        own=own,
        other=other,
    )
    same = [name for name in ("mind", "condition", "run", "decider", "swapped") if name in people]
    refuse_rows(source, {"this decider has two labels": people.groupby(same)["group"].transform("nunique") > 1})
    people[["own", "other"]] = people.groupby(same)[["own", "other"]].transform("mean")  # of one person's trials
    people = people.drop_duplicates(same)
    halves = [
        people.assign(points=people["own"], target="own side", target_group=people["group"]),
        people.assign(points=people["other"], target="other side"),
    ]
    long = pd.concat(halves).sort_index(kind="stable").reset_index(drop=True)
    return long.assign(points=long["points"].map(str).replace("nan", ""))


IMPORTER = Importer(
    ("decider", "group", "target_group", "points"),
    may_be_blank=("points", "own"),
    read=imported,
    optional=("run", "target", "swapped", "rescaled", "total", "other"),
    shapes=(("own",),),
    prepare=prepared,
    counted=("decider", "group"),
    unit="decider",
    hint="For a row for each person, give own=COLUMN and total=N.",
)
