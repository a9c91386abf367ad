"""What an analysis is given and what it hands to the report, with the wording of numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from .summaries import reasons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .verdicts import Verdicts

FEW = 12
"""A report treats up to so many conditions one by one."""


class Sentence(str):
    """A sentence of a report, which links to the replies behind it: one condition's, or the refused and missing."""

    condition: int | None
    troubled: bool

    def __new__(cls, text: str, condition: int | None = None, troubled: bool = False) -> Self:
        self = super().__new__(cls, text)
        self.condition = condition
        self.troubled = troubled
        return self


@dataclass(frozen=True)
class Link:
    """A cell of a report's table that leads to another page in the folder."""

    text: str
    target: str

    def __str__(self) -> str:
        return self.text


@dataclass
class Record:
    """The finished runs of a study, or a user's own table in the same form."""

    runs: pd.DataFrame
    """A row for each run: `run`, `condition`, `mind`, parameters and measures."""
    varied: list[str] = field(default_factory=list)
    """The parameters that differ between conditions."""
    measures: list[str] = field(default_factory=list)
    """The columns of `runs` that were measured."""
    table: Callable[..., pd.DataFrame] = lambda name, columns=None, runs=None: pd.DataFrame()
    """A stored table by name, such as `decisions`, or some `columns` or `runs` of it. Rows carry their `condition`."""
    state: Callable[[int], dict[str, np.ndarray]] = lambda run: {}
    """The arrays that a run kept."""
    options: Any = None
    """The society's `Analysis` options."""
    is_observed: bool = False
    """Whether it is a user's log, in which we did not deal out the labels."""
    teams: set[str] = field(default_factory=set)
    """The minds whose families are not all the same mind."""
    readers: set[str] = field(default_factory=set)
    """The language minds, to which the controls apply."""
    bystanders: "Record | None" = None
    """The same runs as bystanders played them, if any did."""
    looks: int = 1
    """What every p is multiplied by, because the study was, or could have been, judged at several sizes."""

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """Each condition's first run, indexed by condition."""
        firsts = self.runs if self.runs["condition"].is_unique else self.runs.drop_duplicates("condition")
        return firsts.set_index("condition").sort_index()

    @cached_property
    def read_conditions(self) -> list[int]:
        """The conditions that have a language mind."""
        return list(self.conditions.index[self.conditions["mind"].isin(self.readers)]) if self.readers else []

    @cached_property
    def keys(self) -> list[str]:
        """The columns that tell conditions apart."""
        return (["mind"] if self.conditions["mind"].nunique() > 1 else []) + self.varied

    def label(self, condition: Any, keys: list[str] | None = None) -> str:
        row, keys = self.conditions.loc[condition], self.keys if keys is None else keys
        return ", ".join(str(row[key]) if key == "mind" else f"{key}={shown(row[key])}" for key in keys)

    def used(self, parameter: str) -> str:
        """The value that a parameter had, or its values, in words."""
        values = self.conditions[parameter].drop_duplicates()
        if len(values) > 3 and values.dtype.kind in "if":
            return f"{shown(values.min())} to {shown(values.max())}"
        return " or ".join(map(shown, values.head(6))) + " or others" * (len(values) > 6)

    def about(self, condition: Any, text: str) -> Sentence:
        """A finding on one condition, which is named if there are several."""
        label = self.label(condition)
        return Sentence(f"{label}: {text}" if label else text, int(condition))

    def usable(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """A stored table, without the runs that have no measures because too many answers were missing."""
        table = self.table(name, columns and ["run", "condition", *columns])
        lost = self.runs.loc[self.runs[self.measures].isna().all(axis=1), "run"]
        return table[~table["run"].isin(lost)] if len(table) and len(lost) else table

    def by_condition(self, name: str, columns: list[str] | None = None) -> dict[Any, pd.DataFrame]:
        """The `usable` rows of a stored table, for each condition that has any."""
        table = self.usable(name, columns)
        places = table.groupby("condition").indices if len(table) else {}
        return {condition: table.take(rows) for condition, rows in places.items()}

    def unit_keys(self, runs: pd.Series) -> pd.Series:
        """What identifies each of these runs' societies, so that conditions which met the same ones can be paired."""
        return runs if self._seeds is None else runs.map(self._seeds)

    @cached_property
    def _seeds(self) -> pd.Series | None:
        return self.runs.set_index("run")["seed"] if "seed" in self.runs else None

    def why(self, condition: int, measure: str) -> str:
        """The first reason that a run of this condition gave for leaving `measure`, or all measures, undefined."""
        if measure not in self._reasons:
            self._reasons[measure] = reasons(self.runs, measure if measure in self.measures else self.measures[0])
        return self._reasons[measure][condition]

    @cached_property
    def _reasons(self) -> dict[str, pd.Series]:
        return {}

    def first(self, summary: pd.DataFrame, count: int = FEW) -> pd.DataFrame:
        """The rows of the first few conditions."""
        return summary[summary["condition"].isin(self.conditions.index[:count])]

    def name(self, condition: Any) -> str:
        return self.label(condition) or str(self.conditions.loc[condition, "mind"])

    def groups(self) -> Iterator[tuple[Any, pd.DataFrame]]:
        return iter(self.runs.groupby("condition"))


@dataclass
class Section:
    """A heading of a report, with any of a text, a figure and a table."""

    title: str
    text: str = ""
    figure: "Callable[[], Figure] | None" = None
    """Draws it, when the report is written."""
    table: pd.DataFrame | None = None
    name: str = ""
    """The figure's file name, without a suffix."""
    folded: bool = False
    """Whether the reader has to open it."""


@dataclass
class Findings:
    """What a society says of a study's runs."""

    sentences: list[str]
    summary: pd.DataFrame
    """A row for each `condition` and `measure`, as `estimates.summarize` makes it."""
    table: pd.DataFrame
    """A few rows for the terminal and the head of the report."""
    sections: list[Section] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    main: list[str] = field(default_factory=list)
    """The measures that the study is about, the first above all. They are pooled over wordings."""
    verdicts: "Verdicts" = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """More to write as CSV files, by name."""
    about: list[str] = field(default_factory=list)
    """What was simulated, with the values that were used."""
    scales: dict[str, str] = field(default_factory=dict)
    """What each name in the findings means."""


def shown(value: Any) -> str:
    """A parameter's value as a user would type it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if value is None or value is pd.NA or value != value:
        return "none"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def number(value: float, digits: int = 3) -> str:
    return "undefined" if np.isnan(value) else f"{value:z.{digits}f}"


def with_interval(row: Any, digits: int = 3) -> str:
    """A summary row's estimate and 95% interval."""
    if np.isnan(row["ci_low"]):
        return number(row["estimate"], digits)
    return f"{number(row['estimate'], digits)} [{number(row['ci_low'], digits)}, {number(row['ci_high'], digits)}]"


def p_text(p: float) -> str:
    return "p undefined" if np.isnan(p) else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def estimates_table(record: Record, summary: pd.DataFrame, measures: list[str], digits: int = 3) -> pd.DataFrame:
    """A row for each condition in `summary`, with each measure's estimate and interval as text."""
    chosen = summary[summary["measure"].isin(measures)]
    cells = chosen.assign(text=[with_interval(row, digits) for _, row in chosen.iterrows()])
    wide = cells.pivot(index="condition", columns="measure", values="text").reindex(columns=measures)
    wide.insert(0, "condition", [record.name(condition) for condition in wide.index])
    return wide.rename_axis(index=None, columns=None).astype(object).fillna("")
