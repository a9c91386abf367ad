"""A part: the record of a few finished runs, as one zip of Parquet tables and NumPy archives.

`runs.parquet` has a row for each run, any other `NAME.parquet` has rows that carry their `run`, `condition` and
`mind`, `turns.parquet` is the transcript, and `states/RUN.npz` holds the arrays that a run kept.
"""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...analysis.estimates import Undefined
from ...sim.log import Rows
from ...sim.transcript import FirstAttempts, Turn
from .turns import table_of


@dataclass
class Outcome:
    """What is stored of one run."""

    row: dict[str, Any]
    measures: dict[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Rows] = field(default_factory=dict)
    state: dict[str, np.ndarray] = field(default_factory=dict)
    missing: Counter[str] = field(default_factory=Counter)
    turns: Sequence[Turn] = ()

    def flat(self) -> dict[str, Any]:
        """The run's row, with its measures and the reasons for whatever it lacks."""
        undefined = defaultdict(list)
        for name, value in self.measures.items():
            if isinstance(value, Undefined):
                undefined[value.reason].append(name)
        return self.row | {
            **{MEASURE + name: value for name, value in self.measures.items()},
            "missing": self.missing.total(),
            "missing_reasons": "; ".join(f"{why}: {count}" for why, count in sorted(self.missing.items())) or None,
            "undefined": "; ".join(f"{', '.join(names)}: {why}" for why, names in undefined.items()) or None,
        }


@dataclass(frozen=True)
class Part:
    """A zip, ready to be written, with the numbers of its runs."""

    content: bytes
    runs: list[int]

    def rows(self) -> pd.DataFrame:
        """A row for each of its runs."""
        with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            return pq.ParquetFile(pa.BufferReader(archive.read("runs.parquet"))).read().to_pandas()


MEASURE = "measure:"
"""Marks a column of `runs.parquet` as measured."""
PLACE = ("run", "condition", "mind", "replicate", "seed")
CONTROL_COSTS = ("control_questions", "control_tokens")
NOTES = (
    *("questions", *FirstAttempts._fields, "missing", "missing_reasons", "tokens"),
    *(*CONTROL_COSTS, "undefined", "error"),
)
BYSTANDER = "bystander_"
"""In front of the name of each table that a run's bystanders leave, `runs` included."""


def column_of(parameter: str) -> str:
    """The column that holds a parameter. The quiz's `questions`, for one, gives way to the number of questions."""
    return f"{parameter}_given" if parameter in PLACE + NOTES else parameter


def _table(rows: list[dict[str, Any]]) -> pa.Table:
    columns = dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names)
    return pa.table({name: pa.array([row.get(name) for row in rows], from_pandas=True) for name in columns})


def filled_rows(tables: Iterable[pa.Table]) -> list[dict[str, object]]:
    """Their rows without the blanks, which depend on what other runs share a table."""
    rows = (row for table in tables for row in table.to_pylist())
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def tables_of(outcomes: Sequence[Outcome]) -> dict[str, pa.Table]:
    """The tables that store these runs, by name."""
    gathered = defaultdict(list, runs=[outcome.flat() for outcome in outcomes])
    for outcome in outcomes:
        place = {key: outcome.row[key] for key in ("run", "condition", "mind")}
        for name, rows in outcome.tables.items():
            gathered[name] += [{**place, **row} for row in rows]
    tables = {name: _table(rows) for name, rows in gathered.items() if rows}
    if turns := [turn for outcome in outcomes for turn in outcome.turns]:
        tables["turns"] = table_of(turns)
    return tables


def pack(outcomes: Sequence[Outcome]) -> Part:
    """The part that stores these runs."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, table in tables_of(outcomes).items():
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                pq.write_table(table, member, compression="zstd")
        for outcome in outcomes:
            if outcome.state:
                arrays = io.BytesIO()
                np.savez_compressed(arrays, allow_pickle=False, **outcome.state)
                archive.writestr(f"states/{outcome.row['run']}.npz", arrays.getvalue())
    return Part(content.getvalue(), [outcome.row["run"] for outcome in outcomes])
