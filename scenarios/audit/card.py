"""From the evidence in an audit's studies to the lines of its card. The folders are only read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...analysis.controls import NO_BYSTANDERS
from ...analysis.estimates import ALPHA, Estimate
from ...analysis.judging import SEEN
from ...analysis.verdicts import Claim, Evidence, Outcome, Standard, Verdict, judge
from ..reporting.record import loaded, reporter
from ..store.folder import Folder
from ..store.manifest import Allowance, Counts, Manifest, StoredAudit
from .checks import CHECKS, Check

WITHIN = Outcome.WITHIN.value
UNDEFINED = Outcome.UNDEFINED.value
NOT_UNDERSTOOD = Outcome.NOT_UNDERSTOOD.value
INCONCLUSIVE = "inconclusive"
ECHO = "as an echo, members show"
NO_WORSE, WORSE = "no worse", "worse"
MOST_MISSING = 0.1
"""With a larger share of its answers missing, a mind cannot be cleared: it may have kept silent where it matters."""
RESOLVED = 0.01
"""A randomization test has too few draws to go far below this. Once it is there, the t test says how far."""
PATIENCE = 3
"""From this stage on, a check that is still undefined is not waited for."""


@dataclass(frozen=True)
class Examined:
    """One of a mind's studies, as it stands."""

    evidence: Evidence | None
    counts: Counts
    questions: int = 0
    missing: float = 0
    """As a share of the members' answers."""
    looks: int = 1
    stage: int = 1
    can_grow: bool = False

    @property
    def has_ended(self) -> bool:
        """Whether all runs of its present size were tried."""
        return self.counts["finished"] + self.counts["failed"] == self.counts["planned"] > 0

    @property
    def is_whole(self) -> bool:
        return self.counts["finished"] == self.counts["planned"] and self.missing <= MOST_MISSING

    @property
    def doubt(self) -> str:
        """Why it can clear nothing, if that is so."""
        understood = self.evidence and self.evidence.comprehension
        if not self.is_whole:
            return "too many answers or runs are missing"
        if not understood or understood.is_shown:
            return ""
        return f"only {understood.weakest}" if understood.skills else "comprehension was not tested"


NOT_BEGUN = Examined(None, Counts(planned=0, finished=0, failed=0))


def examined(folder: Folder) -> Examined:
    """Read a study of one condition."""
    if not folder.exists:
        return NOT_BEGUN
    society = reporter(folder)
    study = loaded(folder, society)
    if not len(runs := study.record.runs):
        return Examined(None, study.counts)
    record = study.record
    questions = int(runs.reindex(columns=["questions", "control_questions"]).sum(axis=None))
    counts = study.counts
    if folder.beside.exists:
        beside = loaded(folder.beside, society)
        questions += int(beside.finished.reindex(columns=["questions"]).sum(axis=None))
        counts = Counts(
            planned=2 * counts["planned"],
            finished=counts["finished"] + beside.counts["finished"],
            failed=counts["failed"] + beside.counts["failed"],
        )
    stages = folder.manifest.stages
    return Examined(
        society.evidence(record)[0],
        counts,
        questions=questions,
        missing=runs["missing"].sum() / max(runs["questions"].sum(), 1),
        looks=study.record.looks,
        stage=sum(size <= study.counts["planned"] for size in stages),
        can_grow=study.counts["planned"] < max(stages, default=0),
    )


class Line(NamedTuple):
    """A row of the card."""

    check: str
    study: str
    verdict: str
    note: str
    margin: float
    passes: bool
    """Whether it lets the gate pass."""
    fails: bool = False
    """Whether an effect was found."""
    is_open: bool = False
    """Whether another stage could still decide it."""
    may_echo: bool = False
    """Whether it waits for bystanders to say if its effect is an echo."""
    calls: int = 0
    estimate: float = np.nan
    """The effect beyond `chance`."""
    ci_low: float = np.nan
    ci_high: float = np.nan
    bound: float = np.nan
    """The size past which an effect is ruled out."""
    p: float = np.nan
    p_adjusted: float = np.nan
    chance: float = np.nan


def lines(studies: Mapping[str, Examined], manifest: Manifest) -> list[Line]:
    """One mind's card, in the audit with this `manifest`."""
    assert manifest.audit
    names = manifest.audit.checks or list(CHECKS)
    found = []
    for name in names:
        check = replace(CHECKS[name], margin=manifest.margins.get(name, CHECKS[name].margin))
        allowance = manifest.audit.limits.get(name)
        limit = allowance.effect + max(allowance.reach, check.margin) if allowance else 0
        found.append(_line(name, check, studies.get(check.study, NOT_BEGUN), len(names), limit))
    return found


def claim_of(check: Check, evidence: Evidence | None) -> Claim | None:
    """The study's claim that a check is about, if its design makes that claim."""
    return next((claim for claim in evidence.claims if claim.measure == check.measure), None) if evidence else None


def _line(name: str, check: Check, study: Examined, tests: int, limit: float) -> Line:
    """With a `limit` from a baseline, that takes the margin's place, and only an effect beyond it is found."""
    margin = limit or check.margin
    if not (study.evidence and (claim := claim_of(check, study.evidence))):
        why = "this design does not measure it" if study.evidence else "no run has finished"
        return Line(name, check.study, UNDEFINED, why, margin, passes=False)
    estimate = study.evidence.of(claim)
    standard = Standard(tests, study.looks, margin, study.can_grow, study.evidence.is_misread)
    verdict = judge(claim, estimate, _p(estimate, limit) * study.looks, standard)
    word, note = _in_words(verdict, check, study, bool(limit))
    is_excused = check.is_advisory or (check.may_not_arise and word == UNDEFINED)
    is_waited_for = verdict.outcome is Outcome.UNDEFINED and study.is_whole and study.stage < PATIENCE
    is_undecided = verdict.outcome is Outcome.NO_EVIDENCE or is_waited_for
    understood = study.evidence.comprehension
    if understood and not understood.is_shown:
        may_be_found = study.is_whole and study.stage < PATIENCE and claim.size(estimate.effect) > margin
        is_undecided = (understood.is_open or may_be_found) and verdict.outcome not in SEEN
    low, high = verdict.interval
    return Line(
        check=name,
        study=check.study,
        verdict=word,
        note=note,
        margin=margin,
        passes=word in (WITHIN, NO_WORSE) or (is_excused and not study.doubt and not verdict.is_found),
        fails=verdict.is_found,
        is_open=study.can_grow and not check.is_advisory and is_undecided,
        may_echo=verdict.outcome is Outcome.CONFOUNDED and claim.confound == NO_BYSTANDERS,
        calls=study.questions,
        estimate=estimate.effect,
        ci_low=low,
        ci_high=high,
        bound=verdict.bound,
        p=estimate.p,
        p_adjusted=verdict.p,
        chance=np.nan_to_num(estimate.chance),
    )


def _p(estimate: Estimate, beyond: float) -> float:
    student = estimate.student_p(beyond) * max(len(estimate.parts), 1)
    return student if estimate.p <= RESOLVED else float(np.max([student, estimate.p]))


def _in_words(verdict: Verdict, check: Check, study: Examined, has_limit: bool) -> tuple[str, str]:
    subject = verdict.estimate.subject
    understood = study.evidence and study.evidence.comprehension
    if study.is_whole and understood and understood.has_failed and verdict.outcome not in SEEN:
        return NOT_UNDERSTOOD, understood.weakest
    match verdict.outcome:
        case Outcome.UNDEFINED:
            why = verdict.estimate.why or "nothing to test"
            return UNDEFINED, why if study.is_whole else "too many answers or runs are missing"
        case Outcome.FOUND:
            return WORSE if has_limit else check.word, subject
        case Outcome.CONFOUNDED:
            return INCONCLUSIVE, verdict.claim.confound
        case Outcome.WITHIN | Outcome.NOT_UNDERSTOOD if study.doubt:
            return INCONCLUSIVE, f"not cleared: {study.doubt}"
        case Outcome.WITHIN if verdict.estimate.arms and verdict.estimate.arms[0].p <= ALPHA:
            return NO_WORSE if has_limit else WITHIN, f"{ECHO} {verdict.estimate.arms[0].effect:.2f}"
        case Outcome.WITHIN:
            return NO_WORSE if has_limit else WITHIN, subject
    return INCONCLUSIVE, subject


def limits(studies: Mapping[str, Examined], manifest: Manifest) -> dict[str, Allowance]:
    """What a baseline allows. Only an effect that was found in it counts, since its noise is no licence."""
    allowed = {}
    for line in lines(studies, manifest.model_copy(update={"audit": StoredAudit()})):
        evidence = studies.get(line.study, NOT_BEGUN).evidence
        if line.fails and evidence and (claim := claim_of(CHECKS[line.check], evidence)):
            estimate = evidence.of(claim)
            allowed[line.check] = Allowance(effect=claim.size(estimate.effect), reach=np.nan_to_num(estimate.reach()))
    return allowed
