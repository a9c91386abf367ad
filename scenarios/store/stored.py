"""Reading a folder's parts: each run once, however often it was tried, and a table no larger than was asked for."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...analysis.summaries import spared

DAMAGE = (zipfile.BadZipFile, OSError, KeyError, ValueError, NotImplementedError, EOFError, RuntimeError)


class Parts:
    """What the parts in a `folder` hold, as of now."""

    def __init__(self, folder: Path) -> None:
        finished: set[int] = set()
        self.failed: set[int] = set()
        self.answered = False
        """Whether any run finished, other than with all of its answers missing."""
        self.damaged: list[str] = []
        """Parts that cannot be read. Their runs count as not done."""
        self._holders: dict[str, list[tuple[Path, np.ndarray]]] = defaultdict(list)
        """For each member of a zip, the parts that have it, with the runs that each was the first to finish."""
        for path in sorted(folder.glob("[0-9]*.zip")):
            try:
                with zipfile.ZipFile(path) as archive:
                    if archive.testzip():
                        raise zipfile.BadZipFile
                    members = archive.namelist()
                rows = _read(path, "runs", ["run", "error", "questions", "missing"]).to_pylist()
            except DAMAGE:
                self.damaged.append(path.name)
                continue
            new = [row["run"] for row in rows if not row.get("error") and row["run"] not in finished]
            finished.update(new)
            self.failed.update(row["run"] for row in rows if row.get("error"))
            self.answered = self.answered or any(map(_has_answers, rows))
            holder = path, np.array(new, np.int64)
            for member in members:
                self._holders[member].append(holder)
        self.failed -= finished

    def finished(self, table: str = "runs") -> set[int]:
        """The numbers of the finished runs, or of those whose parts have another `table`."""
        return {run for _, own in self._holders[f"{table}.parquet"] for run in own.tolist()}

    def runs(self) -> pd.DataFrame:
        """A row for each stored run. A run that failed and later finished appears as finished."""
        if not (paths := [path for path, _ in self._holders["runs.parquet"]]):
            return pd.DataFrame({"run": []})
        stored = _joined(_read(path, "runs") for path in paths)
        numbers = stored["run"].to_numpy()
        failed = stored["error"].is_valid().to_numpy() if "error" in stored else np.zeros(len(numbers))
        order = np.lexsort((failed, numbers))
        chosen = order[np.unique(numbers[order], return_index=True)[1]]
        if not failed[chosen].any():
            stored.pop("error", None)
        return _frame(stored, chosen, spared)

    def pieces(
        self, name: str, columns: Sequence[str] | None = None, runs: Sequence[int] | None = None
    ) -> Iterator[pa.Table]:
        """A stored table, part by part."""
        for path, own in self._holders[f"{name}.parquet"]:
            if len(wanted := own if runs is None else np.intersect1d(own, runs)):
                yield _read(path, name, columns).filter(pc.field("run").isin(wanted))

    def table(self, name: str, columns: Sequence[str] | None = None, runs: Sequence[int] | None = None) -> pd.DataFrame:
        stored = _joined(self.pieces(name, columns, runs))
        return _frame(stored, np.argsort(stored["run"], kind="stable")) if stored else pd.DataFrame()

    def state(self, run: int) -> dict[str, np.ndarray]:
        for path, _ in self._holders.get(member := f"states/{run}.npz", []):
            with zipfile.ZipFile(path) as archive:
                return dict(np.load(io.BytesIO(archive.read(member)), allow_pickle=False))
        return {}


def _has_answers(row: dict[str, Any]) -> bool:
    return not row.get("error") and row["missing"] != row.get("questions")


def _read(path: Path, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    """Columns that the part lacks are left out."""
    with zipfile.ZipFile(path) as archive:
        return pq.ParquetFile(pa.BufferReader(archive.read(f"{name}.parquet"))).read(columns, use_threads=False)


def _joined(tables: Iterable[pa.Table]) -> dict[str, Any]:
    """Their columns. They are merged as they come, since many small tables take far more room than a few large ones."""
    tables, merged = iter(tables), []
    while some := list(islice(tables, 64)):
        merged.append(pa.concat_tables(some, promote_options="permissive").combine_chunks())
    whole = pa.concat_tables(merged, promote_options="permissive") if merged else pa.table({})
    return dict(zip(whole.column_names, whole.columns, strict=True))


def _frame(
    columns: dict[str, Any], rows: np.ndarray, held: Callable[[Any], Any] = lambda column: column
) -> pd.DataFrame:
    """Some rows of the columns, each of which is given up in turn, since a large sweep has no room for two copies."""
    taken = {}
    for name in list(columns):
        taken[name] = held(columns.pop(name).take(rows).to_pandas().copy())
        give_back_memory()
    return pd.DataFrame(taken, copy=False)


def give_back_memory() -> None:
    """Allocators keep what was freed, which after a large table is as much again."""
    pa.default_memory_pool().release_unused()
