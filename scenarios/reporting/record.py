"""A folder's runs as a society's analysis gets them. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ...analysis.errors import InputError
from ...analysis.findings import Record
from ...sim import SOCIETIES
from ...sim.log import TELLING
from ...sim.society import Society
from ...sim.transcript import FirstAttempts, first_attempts
from ..store.folder import Folder
from ..store.manifest import PLAIN, Counts
from ..store.parts import BYSTANDER, MEASURE, NOTES, column_of
from ..transcripts import Transcript


@dataclass(frozen=True)
class Loaded:
    """What a folder holds of a study."""

    record: Record
    """The finished runs, less any that repeat another."""
    finished: pd.DataFrame
    failed: pd.DataFrame
    counts: Counts
    transcript: Transcript


def reporter(folder: Folder) -> type[Society]:
    """The class that writes a folder's report. Plain means never take the place of a user's own verdicts."""
    study = folder.manifest.study
    if study.report is None:
        raise InputError(
            f"{folder.path} needs the class of your society {study.society} for its report: call "
            "report(FOLDER, society=CLASS) from Python, or give --society NAME for the report of a registered one"
        )
    return Society if study.report == PLAIN else SOCIETIES.load(study.report)


def loaded(folder: Folder, society: type[Society]) -> Loaded:
    """Read a study or an analysis."""
    manifest = folder.manifest
    study = manifest.study
    parts = folder.parts()
    transcript = Transcript(folder, society if society.name == study.society else None)
    runs, measures = _arranged(_with_first_attempts(folder.runs(), transcript))
    failed = runs[runs["error"].notna()] if "error" in runs else runs[:0]
    finished = runs.drop(failed.index) if len(failed) else runs
    planned = study.runs + int((runs["run"] >= study.runs).sum())
    if manifest.search:  # whose runs have no numbers in a row
        planned = max(study.runs, len(runs))
    record = Record(
        finished,
        [column_of(name) for name in study.varied],
        measures,
        parts.table,
        parts.state,
        society.Analysis.checked(study.analysis, "analysis."),
        is_observed=manifest.kind == "analysis",
        teams=study.teams,
        readers=study.models,
        looks=manifest.cost_of_looks,
    )
    if study.readers:
        record = replace(record, bystanders=_bystanders(record) or _beside(folder, society))
    counts = Counts(planned=planned, finished=len(finished), failed=len(failed))
    return Loaded(_without_copies(record) if record.is_observed else record, finished, failed, counts, transcript)


def _beside(folder: Folder, society: type[Society]) -> Record | None:
    """The bystanders of a study in an audit. Elsewhere, a folder of that name would be another study's."""
    if not (folder.path.resolve().parent.name.startswith("mind-") and folder.beside.exists):
        return None
    record = loaded(folder.beside, society).record
    return replace(record, readers=set()) if len(record.runs) else None


def _bystanders(record: Record) -> Record | None:
    """Their own measures and tables, under the settings of the runs that they stood beside."""
    if not len(stored := record.table(BYSTANDER + "runs")):
        return None
    own, measures = _arranged(stored.drop(columns=["condition", "mind"]))
    settings = record.runs.drop(columns=[*record.measures, *NOTES], errors="ignore")

    def table(name: str, columns: Sequence[str] | None = None, runs: Sequence[int] | None = None) -> pd.DataFrame:
        return record.table(BYSTANDER + name, columns, runs)

    return replace(record, runs=settings.merge(own, on="run"), measures=measures, table=table, readers=set())


def _without_copies(record: Record) -> Record:
    """One game that is logged many times, as at temperature 0, is one game."""
    if not len(decisions := record.table("decisions")):
        return record
    rows = pd.util.hash_pandas_object(decisions.drop(columns="run"), index=False)
    games = rows.groupby(decisions["run"]).agg(tuple)
    copies = games.index[games.duplicated() & (games.map(len) >= TELLING)]
    kept = record.runs[~record.runs["run"].isin(copies)]

    def table(name: str, columns: Sequence[str] | None = None, runs: Sequence[int] | None = None) -> pd.DataFrame:
        return record.table(name, columns, kept["run"] if runs is None else runs)

    return replace(record, runs=kept, table=table) if len(copies) else record


def _with_first_attempts(runs: pd.DataFrame, transcript: Transcript) -> pd.DataFrame:
    """Runs of format 1 did not count them, but their journal has every attempt."""
    uncounted = runs.index[runs["run"].isin(set(transcript.runs) - transcript.stored)]
    for row in uncounted:
        runs.loc[row, list(FirstAttempts._fields)] = list(first_attempts(transcript.of(runs.at[row, "run"])))
    return runs


def _arranged(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Settings, then measures, then notes, with the measures' names. A column with no value at all becomes numeric."""
    runs = runs.rename(columns={MEASURE + name: f"{MEASURE}{name}_measured" for name in runs})  # a name used twice
    measures = [name for name in runs if name.startswith(MEASURE)]
    notes = [name for name in NOTES if name in runs]
    settings = [name for name in runs if name not in measures and name not in notes]
    blank = [name for name in runs if runs[name].dtype == object and runs[name].isna().all()]
    runs = runs[[*settings, *measures, *notes]].astype(dict.fromkeys(blank, float))
    names = {name: name.removeprefix(MEASURE) for name in measures}
    return runs.rename(columns=names), list(names.values())
