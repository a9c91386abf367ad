"""Everything that is derived from a folder's parts: its tables, its findings and its report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.errors import unknown
from ...analysis.estimates import LARGE
from ...analysis.findings import Findings, Record, Section, counted
from ..store.folder import Folder
from ..store.parts import MEASURE
from ..store.stored import give_back_memory
from .exports import write_csv, write_parquet
from .page import tally, write_report

FORMATS = ("png", "pdf", "svg")
NOTES = ["questions", "missing", "missing_reasons", "tokens", "undefined", "error"]


@dataclass(repr=False)
class Results:
    folder: Path
    _runs: pd.DataFrame
    _summary: pd.DataFrame
    finding: str
    headline: pd.DataFrame
    """The small table at the head of the report."""
    counts: dict[str, int]
    """Runs planned, finished and failed."""
    record: Record = field(compare=False)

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
        return self.folder / "report.html"

    @property
    def decisions(self) -> pd.DataFrame:
        return self.record.table("decisions")

    @property
    def trajectories(self) -> pd.DataFrame:
        return self.record.table("trajectories")

    def state(self, run: int) -> dict[str, np.ndarray]:
        """The arrays that a run kept, if it kept any."""
        return self.record.state(run)

    def __repr__(self) -> str:
        return f"{self.finding}\n{tally(self.counts)} Report: {self.report}"


def figure_formats(figures: str | Sequence[str]) -> list[str]:
    given = figures if isinstance(figures, str) else ",".join(figures)
    formats = [name.strip(" .").lower() for name in given.split(",") if name]
    for name in set(formats) - set(FORMATS):
        raise unknown("figure format", name, FORMATS)
    return formats


def derive(folder: Folder, society: Any, formats: Sequence[str]) -> Results:
    """Write the tables, figures and report of an opened folder."""
    study, parts = folder.manifest["study"], folder.parts()
    runs = parts.runs()
    runs = runs.rename(columns={MEASURE + name: f"{MEASURE}{name}_measured" for name in runs})  # a name used twice
    measures = [name.removeprefix(MEASURE) for name in runs if name.startswith(MEASURE)]
    runs = _arranged(runs)
    failed = runs[runs["error"].notna()] if "error" in runs else runs[:0]
    planned = study["runs"]
    counts = {"planned": planned + int((runs["run"] >= planned).sum()), "finished": len(runs) - len(failed)}
    counts["failed"] = len(failed)

    options = society.Analysis.checked(study["analysis"], "analysis.")
    finished = runs.drop(failed.index) if len(failed) else runs
    record = Record(finished, study["varied"], measures, parts.table, parts.state, options)
    empty = pd.DataFrame(columns=pd.Index(["condition", "measure", "estimate", "ci_low", "ci_high", "p", "n"]))
    findings = society.findings(record) if len(finished) else Findings(["No run finished."], empty, pd.DataFrame())
    _add_caveats(findings, record, failed, parts.damaged)
    runs = pd.concat([finished, failed]).sort_values("run", ignore_index=True) if len(failed) else finished
    summary = _keyed(findings.summary, record) if len(finished) else findings.summary
    write_csv(runs, folder.path / "runs.csv")
    write_csv(summary, folder.path / "summary.csv")
    write_parquet(parts, "decisions", folder.path / "decisions.parquet")
    status = "incomplete" if counts["finished"] < counts["planned"] else "complete"
    folder.note(status="failed" if len(failed) else status, runs=counts)
    give_back_memory()
    write_report(folder, findings, counts, formats)
    return Results(folder.path, runs, summary, "\n".join(findings.sentences), findings.table, counts, record)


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


def _arranged(runs: pd.DataFrame) -> pd.DataFrame:
    """Settings, then measures, then notes; a column with no value at all becomes numeric."""
    measures, notes = [name for name in runs if name.startswith(MEASURE)], [name for name in NOTES if name in runs]
    runs = runs[[*(name for name in runs if name not in measures and name not in notes), *measures, *notes]]
    blank = [name for name in runs if runs[name].dtype == object and runs[name].isna().all()]
    return runs.astype(dict.fromkeys(blank, float)).rename(columns=lambda name: name.removeprefix(MEASURE))


def _add_caveats(findings: Findings, record: Record, failed: pd.DataFrame, damaged: list[str]) -> None:
    runs = record.runs
    if len(runs) and (missing := int(runs["missing"].sum())):
        findings.sentences.append(f"{missing:,} of {counted(int(runs['questions'].sum()), 'answer')} are missing.")
        reasons: Counter[tuple[str, str]] = Counter()
        for mind, listed in runs[["mind", "missing_reasons"]].dropna().itertuples(index=False):
            for reason, _, count in (entry.rpartition(": ") for entry in listed.split("; ")):
                reasons[mind, reason] += int(count)
        table = pd.DataFrame([{"mind": mind, "reason": why, "answers": n} for (mind, why), n in reasons.items()])
        text = "A missing answer is left out, never replaced. A run that lacks over a quarter has no measures."
        findings.sections.append(Section("Missing answers", text, table=table))
    if len(runs) and "f_b" in runs and runs["b"].any():
        findings.sentences.append(
            "The prejudice b is planted in a rule mind, so this says nothing about language models."
        )
    if len(failed):
        findings.sentences.append(f"{counted(len(failed), 'run')} failed, the first with {failed['error'].iloc[0]}")
        table = failed.groupby(["mind", "error"]).size().head(20).reset_index(name="runs")
        findings.sections.append(Section("Failed runs", "The same command tries them again.", table=table))
    if damaged:
        findings.sentences.append(
            f"Left out as damaged: parts/{damaged[0]}{f' and {len(damaged) - 1} more' if damaged[1:] else ''}. "
            "The study's command plays again any run that is lacking."
        )
