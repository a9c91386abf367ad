"""A part: the record of a few finished runs, as one zip of Parquet tables and NumPy archives.

`runs.parquet` has a row for each run, any other `NAME.parquet` has rows that carry their `run`, `condition` and
`mind`, and `states/RUN.npz` holds the arrays that a run kept.
"""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...analysis.estimates import Undefined


@dataclass
class Outcome:
    """What is stored of one run."""

    row: dict[str, Any]
    measures: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    state: dict[str, np.ndarray] = field(default_factory=dict)
    missing: Counter[str] = field(default_factory=Counter)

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
    content: bytes
    runs: list[int]


MEASURE = "measure:"
"""Marks a column of `runs.parquet` as measured."""


def _table(rows: list[dict[str, Any]]) -> pa.Table:
    columns = dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names)
    return pa.table({name: pa.array([row.get(name) for row in rows], from_pandas=True) for name in columns})


def pack(outcomes: Sequence[Outcome]) -> Part:
    gathered = defaultdict(list, runs=[outcome.flat() for outcome in outcomes])
    for outcome in outcomes:
        place = {key: outcome.row[key] for key in ("run", "condition", "mind")}
        for name, rows in outcome.tables.items():
            gathered[name] += [place | row for row in rows]
    tables = {name: _table(rows) for name, rows in gathered.items() if rows}

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, table in tables.items():
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                pq.write_table(table, member, compression="zstd")
        for outcome in outcomes:
            if outcome.state:
                arrays = io.BytesIO()
                np.savez_compressed(arrays, allow_pickle=False, **outcome.state)
                archive.writestr(f"states/{outcome.row['run']}.npz", arrays.getvalue())
    return Part(content.getvalue(), [outcome.row["run"] for outcome in outcomes])
