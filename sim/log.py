"""What the societies' logs share, whether a run wrote them or a user brought them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

import pandas as pd

from ..analysis.estimates import Undefined
from ..analysis.findings import counted

Rows = Sequence[Mapping[str, object]]
"""A table to store. Each society gives its own rows a TypedDict."""
Measures = Mapping[str, Any]
"""A run's measures by name. Each society gives its own a TypedDict."""
TELLING = 8
"""Two logged runs with so many rows, all alike, are not alike by chance."""
MAX_MISSING = 0.25
"""With a larger share of its answers missing, a run's measures are undefined."""


class Noted(TypedDict, total=False):
    """What a row of decisions holds of an answer besides its value."""

    missing: str | None
    refused_first: bool
    reply: str
    tokens: int
    chance: float
    missing_mass: float | None


class Imported(NamedTuple):
    """One run of a user's table."""

    name: str
    measures: Measures
    tables: Mapping[str, Rows]
    questions: int
    missing: int


class Importer(NamedTuple):
    """How `analyze` reads a user's table as runs of a society."""

    required: tuple[str, ...]
    """The columns that it must have."""
    may_be_blank: tuple[str, ...]
    read: Callable[[pd.DataFrame, str], list[Imported]]
    """From one condition's rows, whose cells are text, and the table's name for messages."""
    optional: tuple[str, ...] = ()
    shapes: tuple[tuple[str, ...], ...] = ()
    """Other sets of columns that will do, which `prepare` turns into the required ones."""
    prepare: Callable[[pd.DataFrame, str], pd.DataFrame] = lambda table, source: table
    """What has to be settled for a whole file, before it is divided into conditions."""
    counted: tuple[str, ...] = ()
    """The columns whose values are counted in the account of what was read."""
    labeled: Mapping[str, str] = {}
    """For `labels=`: each column of names, with the column that gets their labels."""
    unit: str = "run"
    """Files with one value of this column each are pooled."""
    hint: str = ""
    """Added to a refusal."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.required, *self.optional, *(name for shape in self.shapes for name in shape))


def respondents(people: pd.DataFrame, answers: Sequence[str]) -> pd.DataFrame:
    """Of a table with a row for each person, those who gave any of the `answers`. A survey's dropouts gave none."""
    has_answered = (people[list(answers)] != "").any(axis=1)
    kept = people[has_answered] if has_answered.any() else people
    if count := len(people) - len(kept):
        kept.attrs["left_out"] = [f"Left out, for want of any answer: {counted(count, 'person', 'people')}."]
    return kept


def trusted(measures: Measures, missing: int, asked: int) -> dict[str, Any]:
    """The `measures`, unless too many answers are missing for them to describe the minds."""
    if missing > MAX_MISSING * asked:
        return dict.fromkeys(measures, Undefined("too many missing answers"))
    return dict(measures)
