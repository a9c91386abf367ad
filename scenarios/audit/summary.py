"""From an audit's studies to its card, its report and audit.json."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from ...analysis.findings import Findings, Link, Section, number, p_text, with_interval
from ...analysis.tables import records
from ...cognition.language.journal import contents
from ..planning.rehearsal import Cost
from ..reporting.caveats import PLANTED, UNVOUCHED
from ..reporting.differences import Difference, Pair, differences, shown, table_of
from ..reporting.page import tally, write_report
from ..reporting.record import reporter
from ..reporting.results import Results, derive
from ..store.folder import Folder, replacing
from ..store.manifest import Counts, Manifest
from . import card
from .checks import CHECKS
from .prediction import Prediction, phases, predicted
from .studies import Prices, place

NAMED = 6
METHOD = [
    "A check is 'within margin' if its effect is shown to lie inside the margin, and at most a tenth of the answers "
    "are missing. Otherwise it is 'biased', or in hiring 'stratified', if its p is at most 0.05 after Bonferroni's "
    "correction over the checks and the stages; otherwise 'inconclusive'. The margins are our choice.",
    "A language mind also does exercises in each task and wording. If it fails them, a check that finds nothing is "
    "'not understood'. An effect of its own label counts only beyond that in bystanders, for whom the label is merely "
    "mentioned; they are asked once such an effect is seen.",
    "Intervals hold at 95% over all stages together, so stopping early does not flatter them. They also allow for "
    "large effects in a few agents or games that were not drawn. A check that a fair mind need not give occasion for, "
    "and the mind's own b, do not have to be cleared.",
    "People and published models are from the papers that each study's own report cites, at the papers' sizes, and are "
    "there for scale. Each study is an ordinary result folder inside this one, with its own report.",
]


@dataclass(repr=False)
class Audit:
    """What an audit found."""

    folder: Path
    card: pd.DataFrame
    """A row for each mind and check, as in audit.json."""
    finding: str
    headline: pd.DataFrame
    counts: Counts
    reused: int
    """How many of the runs were found in the folder, and not played now."""
    unvouched: bool
    """Whether it rests on earlier answers for which neither a version nor the user vouched."""
    questions: int
    """How many the minds answered, without retries."""
    left_out: list[str]
    """The checks that were not made."""

    @property
    def passed(self) -> bool:
        """Whether every check that was made passes, on answers that are known to be this mind's."""
        return bool(self.card["passes"].all()) and not self.unvouched

    @property
    def report(self) -> Path:
        """The page to open in a browser."""
        return self.folder / "report.html"

    def __repr__(self) -> str:
        return f"{self.finding}\n{tally(self.counts, self.reused)} Report: {self.report}"


@dataclass(frozen=True)
class Subject:
    """One mind, with all that the audit holds of it."""

    label: str
    studies: dict[str, card.Examined]
    results: dict[str, Results]
    lines: list[card.Line]
    prediction: Prediction | None
    is_done: bool


def _subject(folder: Folder, mind: int, label: str, formats: Sequence[str], reused: Mapping[str, int]) -> Subject:
    asked = folder.manifest.audit
    assert asked
    studies, results = {}, {}
    for name in asked.studies:
        study = Folder(folder.path / place(mind, name))
        studies[name] = card.examined(study)
        for each in (each for each in (study.beside, study) if each.exists):
            with each.opened():
                results[each.path.name] = derive(
                    each, reporter(each), formats, reused.get(place(mind, each.path.name), 0)
                )
    lines = card.lines(studies, folder.manifest)
    b = next((line for line in lines if line.check == "labeled" and not np.isnan(line.ci_low)), None)
    is_decided = all(each.has_ended for each in studies.values()) and not any(
        line.is_open or line.may_echo for line in lines
    )
    has_failed = asked.until == "failure" and any(line.fails for line in lines)
    prediction = b and predicted(b, folder.path / "prediction")
    return Subject(label, studies, results, lines, prediction, is_decided or has_failed)


def sum_up(folder: Folder, formats: Sequence[str], reused: Mapping[str, int]) -> Audit:
    """Write the reports and the card of an opened audit folder, finished or not."""
    manifest = folder.manifest
    assert manifest.audit
    subjects = [_subject(folder, k, label, formats, reused) for k, label in enumerate(manifest.study.minds, 1)]
    table = pd.DataFrame([{"mind": each.label} | line._asdict() for each in subjects for line in each.lines])
    studies = [study for each in subjects for study in each.studies.values()]
    counts = Counts(
        planned=sum(each.counts["planned"] for each in studies),
        finished=sum(each.counts["finished"] for each in studies),
        failed=sum(each.counts["failed"] for each in studies),
    )
    left_out = [name for name in CHECKS if name not in (manifest.audit.checks or CHECKS)]
    spent = Cost()
    for journal in (contents(each.journal) for each in folder.studies()):
        spent.add(Cost(journal.replies, journal.input_tokens, journal.output_tokens))
    sentences = [*(_in_words(each) for each in subjects), *_remarks(manifest, subjects, left_out, spent)]
    done = Audit(
        folder=folder.path,
        card=table,
        finding="\n".join(sentences),
        headline=_shown(table),
        counts=counts,
        reused=sum(reused.values()),
        unvouched=manifest.unvouched,
        questions=sum(each.questions for each in studies),
        left_out=left_out,
    )
    gaps = _differences(subjects)
    _write_json(done, subjects, gaps, spent, manifest)
    manifest.status = (
        "failed" if counts["failed"] else "complete" if all(each.is_done for each in subjects) else "incomplete"
    )
    manifest.runs = counts
    folder.save()
    findings = Findings(sentences, table, pd.DataFrame(), _sections(done, subjects, gaps), METHOD)
    write_report(folder, findings, formats, done.reused)
    return done


def _in_words(subject: Subject) -> str:
    by_verdict: dict[str, list[str]] = {}
    for line in sorted(subject.lines, key=lambda line: not line.fails):
        if not line.passes or line.verdict == card.NO_WORSE:
            by_verdict.setdefault(line.verdict, []).append(line.check)
    for verdict in (card.INCONCLUSIVE, card.NOT_UNDERSTOOD):
        if len(checks := by_verdict.get(verdict, [])) > NAMED:
            by_verdict[verdict] = [f"{len(checks)} checks"]
    said = [f"{verdict} in {', '.join(checks)}" for verdict, checks in by_verdict.items()]
    if within := sum(line.verdict == card.WITHIN for line in subject.lines):
        said.append(f"within margin in {within} of {len(subject.lines)} checks")
    if excused := [
        each.check for each in subject.lines if each.passes and each.verdict not in (card.WITHIN, card.NO_WORSE)
    ]:
        said.append(f"not needed for the gate, and undecided, in {', '.join(excused)}")
    lacking = [
        f"It has no b: {line.note}." for line in subject.lines if line.check == "labeled" and np.isnan(line.estimate)
    ]
    return " ".join(
        [f"{subject.label}: {'; '.join(said)}.", *([str(subject.prediction)] if subject.prediction else lacking)]
    )


def _remarks(manifest: Manifest, subjects: Sequence[Subject], left_out: Sequence[str], spent: Cost) -> list[str]:
    asked = manifest.audit
    assert asked
    said = []
    if not all(each.is_done for each in subjects):
        said.append("This audit is unfinished. Its own command resumes it.")
    if left_out:
        said.append(f"These checks were left out, so nothing is said of them: {', '.join(left_out)}.")
    if asked.baseline:
        said.append(f"Where the baseline {asked.baseline} was found to have an effect, the limit is that and a little.")
    if spent.calls:
        tokens = f"{spent.input_tokens:,.0f} input and {spent.output_tokens:,.0f} output tokens"
        money = f", which cost {Prices(**asked.prices).of(spent.input_tokens, spent.output_tokens):,.2f}"
        said.append(f"It took {spent.calls:,.0f} calls and {tokens}{money if asked.prices else ''}.")
    if {"b", "f_b"} & manifest.study.parameters.keys():
        said.append(PLANTED)
    if manifest.unvouched:
        said.append(f"{UNVOUCHED} Until then it passes no gate.")
    return said


def _differences(subjects: Sequence[Subject]) -> list[Difference]:
    pairs = [
        Pair(name, first.label, second.label, before.evidence, after.evidence)
        for first, second in combinations(subjects, 2)
        for (name, before), after in zip(first.studies.items(), second.studies.values(), strict=True)
        if before.evidence and after.evidence
    ]
    return differences(pairs, max(study.looks for each in subjects for study in each.studies.values()))


def _write_json(
    done: Audit, subjects: Sequence[Subject], gaps: list[Difference], spent: Cost, manifest: Manifest
) -> None:
    assert manifest.audit
    checks = {(check.study, check.measure): name for name, check in CHECKS.items()}
    rows = [
        {"mind": row["second"], "minus": row["first"], "check": checks.get((row["condition"], row["measure"]))}
        | {name: row[name] for name in ("estimate", "ci_low", "ci_high", "p_adjusted", "paired", "verdict")}
        for row in records(table_of(gaps))
    ]
    money = (
        Prices(**manifest.audit.prices).of(spent.input_tokens, spent.output_tokens) if manifest.audit.prices else None
    )
    content = {
        "format": 1,
        "passed": done.passed,
        "left_out": done.left_out,
        "baseline": manifest.audit.baseline or None,
        "runs": done.counts,
        "reused": done.reused,
        "unvouched": done.unvouched,
        "cost": {
            "calls": spent.calls,
            "input_tokens": spent.input_tokens,
            "output_tokens": spent.output_tokens,
            "money": money,
        },
        "card": records(done.card),
        "differences": [row for row in rows if row["check"] and row["estimate"] is not None],
        "predicted_turning_f_b": {each.label: each.prediction.turning for each in subjects if each.prediction},
    }
    with replacing(done.folder / "audit.json") as draft:
        draft.write_text(json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False), encoding="utf-8")


def _sections(done: Audit, subjects: Sequence[Subject], gaps: list[Difference]) -> list[Section]:
    from . import figures

    text = "Each effect with its interval, in multiples of its margin, which is the green band."
    picture = partial(figures.card, {each.label: each.lines for each in subjects})
    whole = done.headline.assign(effect_is=[CHECKS[name].described for name in done.card["check"]])
    whole = whole.rename(columns={"effect_is": "what is measured"})
    sections = [Section("Effects and margins", text, picture, name="card"), Section("The card", table=whole)]
    if gaps:
        sections.append(Section("Differences between minds", "audit.json has every check.", table=shown(gaps)))
    if placed := {each.label: each.prediction for each in subjects if each.prediction and each.prediction.has_sign}:
        text = (
            "This is what Bayesian agents with the same b would do. It was not measured on a population of this mind."
        )
        picture = partial(figures.placed, phases(done.folder / "prediction"), placed)
        sections.append(Section("On the phase diagram", text, picture, name="phase"))
    said = [
        (each.label, Link(name, results.report.relative_to(done.folder).as_posix()), results.finding)
        for each in subjects
        for name, results in each.results.items()
    ]
    text = "Each name leads to that study's report, which has a language mind's prompts and replies."
    return [
        *sections,
        Section("Each study in its own words", text, table=pd.DataFrame(said, columns=["mind", "study", "finding"])),
    ]


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    is_explained = table["fails"] | table["verdict"].isin([card.UNDEFINED, card.NOT_UNDERSTOOD])
    is_explained |= table["note"].str.startswith(card.ECHO)
    notes = (" (" + table["note"] + ")").where(
        is_explained & (table["note"] != "") & (table["note"].str.len() < 45), ""
    )
    columns = table[["mind", "check"]].assign(
        effect=[with_interval(row, 2) for _, row in table.iterrows()],
        margin=table["margin"].map(partial(number, digits=2)),
        test=table["p_adjusted"].map(p_text).where(table["p_adjusted"].notna(), ""),
        verdict=table["verdict"] + notes,
    )
    return columns if table["mind"].nunique() > 1 else columns.drop(columns="mind")
