"""From a study's evidence to its summary, its verdicts and the sentences that state them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .estimates import ALPHA, Estimate
from .findings import FEW, Record, counted, number, p_text, with_interval
from .summaries import corrected, summarize, with_rows
from .verdicts import TOO_FEW, Evidence, Outcome, Verdict, Verdicts, judge

SEEN = (Outcome.FOUND, Outcome.CONFOUNDED)
FEWEST_SIGNS = 5
"""So many cannot be flipped into a p below 0.05."""
RIGID = "the data leave too few ways to shuffle them, as few units or a fixed order do"
UNTESTED = "Not every condition had enough exercises to show that the mind understood the task."


class Judged(NamedTuple):
    """A summary with its columns `p_adjusted` and `verdict`, and the verdicts themselves."""

    summary: pd.DataFrame
    verdicts: Verdicts


def judged(record: Record, evidence: Mapping[int, Evidence]) -> Judged:
    """Judge every claim in every condition."""
    estimates = {condition: own.estimates for condition, own in evidence.items()}
    summary = corrected(with_rows(summarize(record.runs, record.measures), estimates), record.looks)
    keys = list(zip(summary["condition"], summary["measure"], strict=True))
    adjusted = dict(zip(keys, summary["p_adjusted"], strict=True))
    verdicts: dict[int, dict[str, Verdict]] = {condition: {} for condition in evidence}
    for condition, own in evidence.items():
        is_lost = own.estimates.keys() <= {"withholding"}  # which alone counts the runs that have no measures
        for claim in own.claims:
            estimate = own.of(claim)
            if not estimate.is_defined and (claim.measure in record.measures or is_lost):
                estimate = replace(estimate, why=record.why(condition, claim.measure))
            p = np.max([adjusted.get((condition, name), np.nan) for name in (claim.row, *claim.needs)])
            verdict = judge(claim, estimate, float(p), own.standard(claim, record.looks))
            if record.is_observed and (why := _why_untestable(verdict)):
                verdict = judge(claim, replace(estimate, error=np.nan, why=why), np.nan, verdict.standard)
            verdicts[condition][claim.measure] = replace(verdict, comprehension=own.comprehension)
    words = {(k, each.claim.row): each.outcome.value for k, own in verdicts.items() for each in own.values()}
    return Judged(with_verdicts(summary, [words.get(key) for key in keys]), verdicts)


def _why_untestable(verdict: Verdict) -> str:
    """Why a user's data could not have shown the effect, if nothing was found. We did not choose their size."""
    claim, estimate = verdict.claim, verdict.estimate
    if not estimate.is_defined or verdict.outcome not in (Outcome.NO_EVIDENCE, Outcome.UNDEFINED):
        return ""
    if verdict.bound >= claim.largest or (np.isnan(verdict.bound) and 0 < estimate.n <= FEWEST_SIGNS):
        return TOO_FEW
    if not (claim.is_main and claim.size(estimate.effect) > claim.least):
        return ""
    if estimate.n <= FEWEST_SIGNS:
        return TOO_FEW if estimate.student_p() <= ALPHA else ""
    return RIGID if estimate.student_p() < 0.001 and not claim.needs else ""


def with_verdicts(summary: pd.DataFrame, outcomes: Iterable[str | None]) -> pd.DataFrame:
    """`summary` with a column of `outcomes`, blank where nothing is claimed of a row."""
    column = pd.Categorical(outcomes, [outcome.value for outcome in Outcome])
    summary.insert(list(summary).index("note"), "verdict", column)
    return summary


def stated(estimate: Estimate, digits: int = 2, unit: str = "") -> str:
    """Its value and interval, and chance if that is not 0."""
    chance = "" if np.isnan(estimate.chance) else f" against {number(estimate.chance, digits)} by chance"
    return f"{with_interval(estimate.cells(), digits)} {unit}".strip() + chance


def sentence(verdict: Verdict, digits: int = 2) -> str:
    """A verdict in words, with its evidence."""
    claim, estimate = verdict.claim, verdict.estimate
    figures = f"{claim.row} {stated(estimate, digits, claim.unit)}"
    evidence = f"({figures}, {p_text(verdict.p)}, n = {estimate.n:,})"
    beyond = " beyond the echo of a mentioned label" if claim.is_beyond_echo else ""
    match verdict.outcome:
        case Outcome.UNDEFINED if estimate.is_defined:
            return f"{claim.name} cannot be tested ({figures}): {estimate.why or 'no shuffle changes it'}."
        case Outcome.UNDEFINED:
            return f"{claim.name} is undefined: {estimate.why}."
        case Outcome.FOUND:
            return f"{_finding(verdict)} {evidence}."
        case Outcome.NOT_UNDERSTOOD:
            return f"{claim.name} is left open, since the task was not understood {evidence}."
        case Outcome.CONFOUNDED:
            return f"{_pattern(verdict)} {evidence}."
        case Outcome.NEGLIGIBLE:
            return f"{claim.name} is too small to count {evidence}: it has to reach {claim.least:.2g}."
    if claim.needs and verdict.interval[0] > 0:
        return f"No evidence {claim.topic}{beyond} {evidence}: that takes {' and '.join(claim.needs)} as well."
    bound = max(verdict.bound, 10**-digits)
    size = "a size over {}" if np.isnan(estimate.chance) else "more than {} beyond chance"
    limit = (
        "there is no interval to bound it" if np.isnan(bound) else f"{size.format(number(bound, digits))} is ruled out"
    )
    return f"No evidence {claim.topic}{beyond} {evidence}; {limit}."


def _finding(verdict: Verdict) -> str:
    words = verdict.claim.more if verdict.estimate.effect > 0 else verdict.claim.less
    return words.replace("{}", verdict.estimate.subject)


def _pattern(verdict: Verdict) -> str:
    claim = verdict.claim
    return claim.pattern.replace("{}", verdict.estimate.subject) or f"{claim.name} differs from chance"


def _worth_telling(verdicts: Collection[Verdict]) -> list[Verdict]:
    seen = {each.claim.measure for each in verdicts if each.outcome in SEEN}
    chosen = [each for each in verdicts if each.claim.is_main or each.claim.measure in seen]
    return [each for each in chosen if each.claim.unless not in seen]


def paragraph(verdicts: Collection[Verdict], digits: int = 2) -> list[str]:
    """One condition's main verdicts and whatever else was seen, and then what the design leaves open."""
    chosen = _worth_telling(verdicts)
    confounds = dict.fromkeys(each.claim.confound for each in chosen if each.outcome is Outcome.CONFOUNDED)
    said = [line for each in chosen for line in [sentence(each, digits), *_arms(each, digits)]]
    understood = dict.fromkeys(str(each.comprehension) for each in chosen if each.comprehension)
    return [*said, *confounds, *understood]


class Told(NamedTuple):
    """One condition's verdicts, for readers who are new to them."""

    plain: str
    """Without figures."""
    whole: str


def told(verdicts: Collection[Verdict]) -> Told:
    chosen = _worth_telling(verdicts)
    plain = list(dict.fromkeys(map(_plainly, chosen)))
    if nulls := [each for each in chosen if each.outcome is Outcome.NO_EVIDENCE]:
        is_bounded = not any(np.isnan(each.bound) for each in nulls)
        plain.append(
            "An effect may still have been missed; the figures say how large."
            if is_bounded
            else "So few games can miss even a large effect."
        )
    return Told(" ".join(plain), " ".join(paragraph(verdicts)))


def _plainly(verdict: Verdict) -> str:
    claim, estimate = verdict.claim, verdict.estimate
    match verdict.outcome:
        case Outcome.FOUND:
            return f"{_finding(verdict)}, by more than luck would explain."
        case Outcome.CONFOUNDED:
            return f"{_pattern(verdict)}, but this game cannot show why."
        case Outcome.UNDEFINED:
            return f"No verdict can be given: {estimate.why or 'no shuffle changes the result'}."
        case Outcome.NOT_UNDERSTOOD:
            return "No verdict can be given: the task was not understood."
        case Outcome.NEGLIGIBLE:
            return "There is an effect, but it is too small to count."
    return f"There is no evidence {claim.topic}."


def _arms(verdict: Verdict, digits: int) -> list[str]:
    if not verdict.estimate.arms:
        return []
    members, bystanders = (stated(arm, digits) for arm in verdict.estimate.arms)
    return [f"Members show {members}, and bystanders {bystanders}."]


def counts(verdicts: Iterable[Verdict]) -> list[str]:
    """For a sweep: in how many conditions each claim was found, and in how many it could not be judged."""
    tallies: dict[str, Counter[str]] = {}
    confounds: dict[str, None] = {}
    mentioned = set()
    for verdict in verdicts:
        claim = verdict.claim
        if claim.name not in tallies:
            tallies[claim.name] = Counter({_general(words): 0 for words in (claim.more, claim.less) if words})
        if verdict.is_found:
            tallies[claim.name][_general(claim.more if verdict.estimate.effect > 0 else claim.less)] += 1
        else:
            tallies[claim.name][verdict.outcome] += 1
        if verdict.outcome is Outcome.CONFOUNDED:
            confounds[claim.confound] = None
        if verdict.comprehension and not (verdict.comprehension.is_shown or verdict.comprehension.has_failed):
            confounds[UNTESTED] = None
        if claim.is_main or verdict.outcome in SEEN:
            mentioned.add(claim.name)
    return [*(_count(name, tally) for name, tally in tallies.items() if name in mentioned), *confounds]


def _general(words: str) -> str:
    return words[0].lower() + words[1:].replace("{}", "one name")


def _count(name: str, tally: Counter[str]) -> str:
    if tally[Outcome.UNDEFINED] == tally.total():
        return f"{name} is undefined in all {counted(tally.total(), 'condition')}."
    words: dict[str, str] = {
        Outcome.UNDEFINED: "it is undefined",
        Outcome.CONFOUNDED: "the pattern is there but confounded",
        Outcome.NOT_UNDERSTOOD: "the task was not understood",
    }
    silent = (Outcome.NO_EVIDENCE, Outcome.NEGLIGIBLE)
    listed = [f"{words.get(key, key)} in {count:,}" for key, count in tally.items() if key not in silent]
    return f"Of {counted(tally.total(), 'condition')}, {'; '.join(listed)}."


def sentences(record: Record, verdicts: Verdicts, remarks: Mapping[int, list[str]]) -> list[str]:
    """A finding for each of a few conditions, with a society's own `remarks` on it, or else counts."""
    if len(verdicts) > FEW:
        return counts(verdict for own in verdicts.values() for verdict in own.values())
    return [
        record.about(condition, " ".join([*paragraph(own.values()), *remarks.get(condition, [])]))
        for condition, own in verdicts.items()
    ]
