"""Everything that is derived from a folder's parts: its tables, its findings and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...analysis.errors import InputError
from ...analysis.estimates import LARGE
from ...analysis.findings import Findings, Record
from ...sim import SOCIETIES
from ...sim.society import Society
from ...sim.transcript import FirstAttempts, Turn, first_attempts
from ..store.folder import Folder
from ..store.manifest import PLAIN, Counts
from ..store.parts import MEASURE, NOTES, column_of
from ..store.stored import give_back_memory
from ..transcripts import Transcript
from . import caveats
from .excerpt import excerpt
from .exports import write_csv, write_parquet
from .page import tally, write_report
from .wordings import add_wordings

SUMMARY = ["condition", "measure", "estimate", "ci_low", "ci_high", "p", "n"]


@dataclass(repr=False)
class Results:
    """What a study found, and the way to all that it stored."""

    folder: Path
    _runs: pd.DataFrame
    _summary: pd.DataFrame
    finding: str
    headline: pd.DataFrame
    """The small table at the head of the report."""
    wordings: pd.DataFrame
    """With several wordings, the main measures pooled over them, as in wordings.csv."""
    counts: Counts
    reused: int
    """How many of the runs were found in the folder, and not played now."""
    record: Record = field(compare=False)
    _transcript: Transcript = field(compare=False)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run, as in runs.csv."""
        return self._runs.copy()  # a large table's constant columns are read-only until then

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each condition and measure, as in summary.csv."""
        return self._summary.copy()

    @property
    def report(self) -> Path:
        """The page to open in a browser."""
        return self.folder / "report.html"

    @property
    def decisions(self) -> pd.DataFrame:
        """A row for each decision, as in decisions.parquet."""
        return self.record.table("decisions")

    @cached_property
    def turns(self) -> list[Turn]:
        """Every question to a language mind, with its messages, every reply and the answer."""
        return list(self._transcript)

    @property
    def trajectories(self) -> pd.DataFrame:
        """A row for each step of the runs that kept theirs."""
        return self.record.table("trajectories")

    def state(self, run: int) -> dict[str, np.ndarray]:
        """The arrays that a run kept, if it kept any."""
        return self.record.state(run)

    def __repr__(self) -> str:
        return f"{self.finding}\n{tally(self.counts, self.reused)} Report: {self.report}"


def reporter(folder: Folder) -> type[Society]:
    """The class that writes a folder's report. Plain means never take the place of a user's own verdicts."""
    study = folder.manifest.study
    if study.report is None:
        raise InputError(
            f"{folder.path} needs the class of your society {study.society} for its report: call "
            "report(FOLDER, society=CLASS) from Python, or give --society NAME for the report of a registered one"
        )
    return Society if study.report == PLAIN else SOCIETIES.load(study.report)


def derive(folder: Folder, society: type[Society], formats: Sequence[str], reused: int = 0) -> Results:
    """Write the tables, figures and report of an opened folder."""
    manifest = folder.manifest
    study = manifest.study
    parts = folder.parts()
    transcript = Transcript(folder, society if society.name == study.society else None)
    runs, measures = _arranged(_with_first_attempts(folder.runs(), transcript))
    failed = runs[runs["error"].notna()] if "error" in runs else runs[:0]
    finished = runs.drop(failed.index) if len(failed) else runs
    planned = study.runs + int((runs["run"] >= study.runs).sum())
    counts = Counts(planned=planned, finished=len(finished), failed=len(failed))

    options = society.Analysis.checked(study.analysis, "analysis.")
    record = Record(finished, [column_of(name) for name in study.varied], measures, parts.table, parts.state, options)
    findings = Findings(["No run finished."], pd.DataFrame(columns=pd.Index(SUMMARY)), pd.DataFrame())
    wordings = pd.DataFrame()
    if len(finished):
        findings = society.findings(record)
        wordings = add_wordings(findings, record, study.readers)
        caveats.add_refusals(findings, record)
        caveats.add_missing(findings, finished)
        caveats.add_planted(findings, finished)
        findings.summary = _keyed(findings.summary, record)
    caveats.add_failures(findings, failed, parts.damaged)
    if manifest.unvouched:
        findings.sentences.append(caveats.UNVOUCHED)

    runs = pd.concat([finished, failed]).sort_values("run", ignore_index=True) if len(failed) else finished
    write_csv(runs, folder.path / "runs.csv")
    write_csv(findings.summary, folder.path / "summary.csv")
    if len(wordings):
        write_csv(wordings, folder.path / "wordings.csv")
    write_parquet(parts, "decisions", folder.path / "decisions.parquet")
    manifest.runs = counts
    manifest.status = "failed" if len(failed) else "incomplete" if len(finished) < planned else "complete"
    folder.save()
    give_back_memory()
    write_report(folder, findings, formats, reused, excerpt(transcript, record) if study.reads_words else None)
    finding = "\n".join(findings.sentences)
    return Results(
        folder.path, runs, findings.summary, finding, findings.table, wordings, counts, reused, record, transcript
    )


def _with_first_attempts(runs: pd.DataFrame, transcript: Transcript) -> pd.DataFrame:
    """Runs of format 1 did not count them, but their journal has every attempt."""
    uncounted = runs.index[runs["run"].isin(set(transcript.runs) - transcript.stored)]
    for row in uncounted:
        runs.loc[row, list(FirstAttempts._fields)] = list(first_attempts(transcript.of(runs.at[row, "run"])))
    return runs


def _keyed(summary: pd.DataFrame, record: Record) -> pd.DataFrame:
    """`summary` with each condition's varied parameters and mind."""
    give_back_memory()
    if not summary["condition"].is_monotonic_increasing:
        summary = summary.sort_values("condition", kind="stable", ignore_index=True)
    keys = record.conditions[[*record.varied, "mind"]]
    keys = keys.astype({"mind": "category"}) if len(summary) > LARGE else keys
    rows = np.diff(summary["condition"].searchsorted(keys.index), append=len(summary))
    for k, name in enumerate(keys, 1):
        summary.insert(k, name, pd.Series(keys[name].array.repeat(rows), summary.index, copy=False))
    return summary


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
