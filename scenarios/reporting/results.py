"""Everything that is derived from a folder's parts: its tables, its findings and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...analysis.findings import Findings, Record
from ...analysis.summaries import LARGE
from ...analysis.verdicts import Verdicts
from ...sim.society import Society
from ...sim.transcript import Turn
from ..store.folder import Folder
from ..store.manifest import Counts, StoredSearch
from ..store.stored import give_back_memory
from ..transcripts import Transcript
from . import caveats
from .differences import add_differences
from .excerpt import excerpt
from .exports import write_csv, write_parquet
from .page import tally, write_report
from .record import loaded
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
    verdicts: Verdicts = field(compare=False)
    """Every judged claim, by condition and measure. A sweep of opinion societies has them in `summary` alone."""
    differences: pd.DataFrame
    """Between several minds or wordings, as in differences.csv."""
    wordings: pd.DataFrame
    """With several wordings, the main measures pooled over them, as in wordings.csv."""
    tables: dict[str, pd.DataFrame]
    """The other CSV files of the report, such as `boundaries`."""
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
    def is_unanswered(self) -> bool:
        """Whether so many answers are missing that no run has any measure."""
        runs = self.record.runs
        return bool(len(runs) and runs["missing"].any() and runs[self.record.measures].isna().all(axis=None))

    @property
    def report(self) -> Path:
        """The page to open in a browser."""
        return self.folder / "report.html"

    @cached_property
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


def derive(folder: Folder, society: type[Society], formats: Sequence[str], reused: int = 0) -> Results:
    """Write the tables, figures and report of an opened folder."""
    manifest = folder.manifest
    study = loaded(folder, society)
    record, failed, counts = study.record, study.failed, study.counts
    nothing = "This room is still open; its games are stored when the teacher finishes." if manifest.room else ""
    findings = Findings([nothing or "No run finished."], pd.DataFrame(columns=pd.Index(SUMMARY)), pd.DataFrame())
    wordings = differences = pd.DataFrame()
    if counts["finished"]:
        findings = _of_search(record, manifest.search) if manifest.search else society.findings(record)
        wordings = add_wordings(findings, record)
        differences = add_differences(findings, record, society)
        caveats.add_exercises(findings, record)
        caveats.add_engines(findings, manifest.engines)
        caveats.add_refusals(findings, record)
        caveats.add_missing(findings, study.finished)
        caveats.add_design(findings, record, copies=counts["finished"] - len(record.runs))
        findings.summary = _keyed(findings.summary, record)
    caveats.add_failures(findings, failed, folder.parts().damaged)
    if manifest.unvouched:
        findings.sentences.append(caveats.UNVOUCHED)

    runs = pd.concat([study.finished, failed]).sort_values("run", ignore_index=True) if len(failed) else study.finished
    write_csv(runs, folder.path / "runs.csv")
    write_csv(findings.summary, folder.path / "summary.csv")
    for name, table in [("wordings.csv", wordings), ("differences.csv", differences)]:
        if len(table):
            write_csv(table, folder.path / name)
    for name in manifest.tables:
        (folder.path / Path(name).name).unlink(missing_ok=True)
    manifest.tables = [f"{name}.csv" for name in findings.tables]
    for name, table in findings.tables.items():
        write_csv(table, folder.path / f"{name}.csv")
    write_parquet(folder.parts(), "decisions", folder.path / "decisions.parquet")
    manifest.runs = counts
    if manifest.status != "given up":
        is_whole = counts["finished"] == counts["planned"]
        manifest.status = "failed" if len(failed) else "complete" if is_whole else "incomplete"
    folder.save()
    give_back_memory()
    turns = excerpt(study.transcript, record) if manifest.study.reads_words else None
    write_report(folder, findings, formats, reused, turns)
    return Results(
        folder=folder.path,
        _runs=runs,
        _summary=findings.summary,
        finding="\n".join(findings.sentences),
        headline=findings.table,
        verdicts=findings.verdicts,
        wordings=wordings,
        differences=differences,
        tables=findings.tables,
        counts=counts,
        reused=reused,
        record=record,
        _transcript=study.transcript,
    )


def _of_search(record: Record, search: StoredSearch) -> Findings:
    from ...sim.opinion.physics import boundary

    return boundary.findings(record, boundary.Target(**search.model_dump()))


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
