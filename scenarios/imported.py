"""`analyze`: a user's own tables of decisions, stored and reported like a study's runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..analysis.errors import InputError, unknown
from ..analysis.tables import names, read_table, read_text
from ..sim import SOCIETIES
from ..sim.log import Importer, trusted
from .planning.seeds import digest
from .reporting.pictures import figure_formats
from .reporting.results import Results, derive
from .store.folder import Folder
from .store.manifest import Manifest, StoredStudy
from .store.naming import default_path
from .store.parts import MEASURE, Outcome, pack

KINDS = {"hiring": "hiring", "matrix": "matrix", "budget": "budget", "consensus": "election"}
Table = str | Path | pd.DataFrame


def analyze(
    kind: str, tables: Table | Sequence[Table], *, out: str | Path | None = None, figures: str | Sequence[str] = ()
) -> Results:
    """Report on decisions in CSV or Parquet files, or in DataFrames.

    Each table is a condition, unless its columns `mind` or `condition` divide it into several.
    """
    if (kind := kind.lower()) not in KINDS:
        raise unknown("kind of table", kind, KINDS)
    society = SOCIETIES.load(KINDS[kind])
    assert society.importer
    formats = figure_formats(figures)
    texts = dict(_texts(tables if isinstance(tables, list | tuple) else [tables]))
    outcomes = _outcomes(society.importer, texts)
    study = StoredStudy(
        name=f"analyze {kind}",
        title=f"Analysis of {', '.join(texts)}",
        society=society.name,
        society_version=str(society.version),
        report=society.name,
        conditions=len({outcome.row["condition"] for outcome in outcomes}),
        runs=len(outcomes),
    )
    identity = digest([society.name, society.version, list(texts.items())])
    folder = Folder(out or default_path(f"analyze-{kind}", identity))
    if folder.exists and folder.manifest.identity != identity:
        raise InputError(f"{folder.path} holds a different study ({folder.manifest.study.name}); choose another --out")
    with folder.opened():
        stored = folder.parts().runs()
        if len(stored) and not _same(stored, outcomes):
            raise InputError(f"{folder.path} holds these tables as an earlier version read them; choose another --out")
        if not folder.exists:
            folder.save(Manifest(kind="analysis", identity=identity, study=study))
        if not len(stored):
            folder.add(pack(outcomes))
        return derive(folder, society, formats)


def _outcomes(importer: Importer, texts: Mapping[str, str]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    numbers = count()
    for source, text in texts.items():
        table = read_table(text, source, importer.required, importer.may_be_blank)
        for label, rows in _conditions(table, source, several=len(texts) > 1):
            condition = next(numbers)
            for run in importer.read(rows, source):
                row = {"run": len(outcomes), "condition": condition, "mind": label, "name": run.name}
                row["questions"] = run.questions
                measures = trusted(run.measures, run.missing, run.questions)
                outcomes.append(Outcome(row, measures, run.tables, missing=+Counter({"blank": run.missing})))
    return outcomes


def _same(stored: pd.DataFrame, outcomes: Sequence[Outcome]) -> bool:
    read = pd.DataFrame([outcome.flat() for outcome in outcomes])
    numbers = ["condition", *(name for name in stored if name.startswith(MEASURE))]
    one, other = (table.reindex(columns=numbers).to_numpy(float) for table in (stored, read))
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-9, atol=1e-9, equal_nan=True)


def _texts(tables: Sequence[Table]) -> Iterator[tuple[str, str]]:
    paths = [
        Path(f"table {k}") if isinstance(each, pd.DataFrame) else Path(each).resolve()
        for k, each in enumerate(tables, 1)
    ]
    for path, table in zip(paths, tables, strict=True):
        if paths.count(path) > 1:
            raise InputError(f"{table} is given twice")
        depth = next(k for k in count(1) if [other.parts[-k:] for other in paths].count(path.parts[-k:]) == 1)
        name = "/".join(path.parts[-depth:])
        if name.lower().endswith(".parquet"):
            try:
                table = pd.read_parquet(table)
            except (OSError, pa.ArrowException) as error:
                raise InputError(f"cannot read {name} as Parquet: {error}") from None
        yield name, read_text(Path(table)) if isinstance(table, str | Path) else table.to_csv(index=False)


def _conditions(table: pd.DataFrame, source: str, several: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    table = table.assign(**{name: names(table[name]) for name in ("mind", "condition") if name in table})
    keys = [name for name in ("mind", "condition") if name in table and table[name].nunique() > 1]
    if not keys:
        yield source, table
        return
    for values, rows in table.groupby(keys, sort=False):
        parts = [value if key == "mind" else f"condition {value}" for key, value in zip(keys, values, strict=True)]
        yield ", ".join([source] * several + parts), rows
