"""`analyze`: a user's own tables of decisions, stored and reported like a study's runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from ..analysis.errors import InputError, unknown
from ..analysis.files import as_csv, read_text
from ..analysis.tables import names
from ..sim import SOCIETIES
from ..sim.log import Importer, trusted
from .planning.seeds import digest
from .planning.study import flattened
from .progress import Progress
from .reading import read
from .reporting.pictures import figure_formats
from .reporting.results import Results, derive
from .store.folder import Folder
from .store.manifest import Manifest, StoredStudy
from .store.naming import default_path
from .store.parts import MEASURE, Outcome, pack

KINDS = {name: name for name in ("hiring", "matrix", "budget", "opinion", "probe")} | {"consensus": "election"}
FILES_TOLD = 8
Table = str | Path | pd.DataFrame


def analyze(
    kind: str,
    tables: Table | Sequence[Table],
    *,
    out: str | Path | None = None,
    figures: str | Sequence[str] = (),
    progress: Progress | None = None,
    **settings: object,
) -> Results:
    """Report on decisions in files or in DataFrames. docs/data.md has each kind's columns.

    Each table is a condition, unless its columns `mind` or `condition` divide it into several, or each holds only one
    person or game. `settings` give your names for our columns, and `na`, `labels`, `total` or `neutral`.

        analyze("hiring", "survey.xlsx", run="ResponseId", group="Who was hired")
    """
    if (kind := kind.lower()) not in KINDS:
        raise unknown("kind of table", kind, KINDS)
    society = SOCIETIES.load(KINDS[kind])
    assert society.importer
    formats = figure_formats(figures)
    given = {name: str(value) for name, value in flattened(settings).items()}
    texts = dict(_texts(tables if isinstance(tables, list | tuple) else [tables]))
    files = {source: read(society.importer, text, source, given) for source, text in texts.items()}
    account = [file.said for file in files.values()]
    if len(files) > FILES_TOLD:
        account[FILES_TOLD:] = [f"And {len(files) - FILES_TOLD:,} more files."]
    found = {source: file.table for source, file in files.items()}
    if pooled := _pooled(found, society.importer.unit):
        account.append(f"Each of the {len(found):,} files holds one person or game, so they are pooled.")
    for line in account:
        (progress or Progress()).say(line)
    outcomes = _outcomes(society.importer, pooled or found)
    study = StoredStudy(
        name=f"analyze {kind}",
        title=f"Analysis of {', '.join(pooled or texts)}",
        description=" ".join(account),
        society=society.name,
        society_version=str(society.version),
        report=society.name,
        conditions=len({outcome.row["condition"] for outcome in outcomes}),
        runs=len(outcomes),
    )
    identity = digest([society.name, society.version, list(texts.items()), *sorted(given.items())])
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


def _pooled(tables: Mapping[str, pd.DataFrame], unit: str) -> dict[str, pd.DataFrame]:
    """As one table with a run for each file, if no file could be tested by itself."""
    keys = [unit, "run", "mind", "condition"]
    if len(tables) < 2 or not unit or any(table.filter(keys).nunique().max() > 1 for table in tables.values()):
        return {}
    whole = pd.concat([table.assign(**{"run": source, unit: source}) for source, table in tables.items()])
    texts = [name for name in whole if pd.api.types.is_string_dtype(whole[name].dropna())]
    whole = whole.fillna(dict.fromkeys(texts, "")).reset_index(drop=True)
    return {f"{len(tables):,} files": whole.set_axis(whole.index + 2)}


def _outcomes(importer: Importer, tables: Mapping[str, pd.DataFrame]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    numbers = count()
    for source, table in tables.items():
        for label, rows in _conditions(table, source, several=len(tables) > 1):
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
        yield name, read_text(Path(table)) if isinstance(table, str | Path) else as_csv(table)


def _conditions(table: pd.DataFrame, source: str, several: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    table = table.assign(**{name: names(table[name]) for name in ("mind", "condition") if name in table})
    keys = [name for name in ("mind", "condition") if name in table and table[name].nunique() > 1]
    if not keys:
        yield source, table
        return
    for values, rows in table.groupby(keys, sort=False):
        parts = [value if key == "mind" else f"condition {value}" for key, value in zip(keys, values, strict=True)]
        yield ", ".join([source, *parts] if several else parts), rows
