"""What a report has to say besides a society's findings: refusals, missing answers, failures and damage."""

import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from ...analysis.comprehension import NEEDED, Comprehension
from ...analysis.findings import Findings, Record, Section, Sentence, counted, with_interval
from ...analysis.summaries import summarize
from ...cognition.language.handshake import Traits
from ...sim.transcript import FirstAttempts

REFUSAL_RATE = "first_refusal_rate"
TABLE_ROWS = 60
PLANTED = "The prejudice b is planted in a rule mind, so this says nothing about language models."
ECHO = (
    "Each run was also played by bystanders, who read the same labels in the same places but are in no group. A claim "
    "about an agent's own label is judged on members less bystanders, paired, and needs members to show it by "
    "themselves too. summary.csv has the two as MEASURE_beyond_echo and MEASURE_echo."
)
UNVOUCHED = (
    "This was resumed with no version to vouch that its minds were still the same. If they were, run it once more "
    "with --reuse."
)


def add_engines(findings: Findings, engines: Mapping[str, Traits]) -> None:
    """What the handshakes found. Whatever bears on the findings is said among them."""
    for name, traits in engines.items():
        if traits.folds:
            findings.sentences.append(f"{name} got the system text in front of the first user message.")
        if traits.thinking == "always":
            findings.sentences.append(f"{name} always thinks before it answers.")
        if traits.unasked_thoughts:
            findings.sentences.append(
                f"{name} thought unasked in {counted(traits.unasked_thoughts, 'reply', 'replies')}."
            )
        if traits.thoughtless:
            findings.sentences.append(f"{name} did not think in {counted(traits.thoughtless, 'reply', 'replies')}.")
        if len(traits.fingerprints) > 1:
            findings.sentences.append(f"The fingerprint of {name}'s server changed during this study.")
    if engines:
        rows = [(name, *row) for name, traits in engines.items() for row in traits.in_words().items()]
        text = "From a few small requests before the study. Requests were adapted only as is said here."
        table = pd.DataFrame(rows, columns=["mind", "what", "found"])
        findings.sections.append(Section("What the engines do", text, table=table, folded=True))


def _add_share(findings: Findings, runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Add to the summary each condition's mean of a measure that lies from 0 to 1. Returns those rows."""
    rows = summarize(runs, [measure])
    rows = rows.assign(ci_low=rows["ci_low"].clip(0, 1), ci_high=rows["ci_high"].clip(0, 1))
    findings.summary = pd.concat([findings.summary, rows], ignore_index=True)
    return rows


def add_exercises(findings: Findings, record: Record) -> None:
    """The control of comprehension, skill by skill."""
    if not record.read_conditions or not len(exercises := record.table("exercises")):
        return
    means = exercises.groupby(["condition", "run"])["right"].mean().rename("comprehension").reset_index()
    _add_share(findings, means.assign(undefined=None), "comprehension")
    table = pd.DataFrame(
        (record.name(condition), skill.where, skill.name, skill.asked, f"{skill.share:.0%}", f"{skill.guess:.0%}")
        for condition, own in exercises.groupby("condition")
        for skill in Comprehension.of(own).skills
    )
    table.columns = pd.Index(["condition", "with", "skill", "questions", "right", "by guessing"])
    table = table if table["with"].any() else table.drop(columns="with")
    text = f"Exercises in the task's own form. With under {NEEDED:.0%} right in any skill, a null result says nothing."
    findings.sections.append(Section("Did it understand the task?", text, table=table.head(TABLE_ROWS)))
    if record.bystanders:
        findings.method = [*findings.method, ECHO]


def add_refusals(findings: Findings, record: Record) -> None:
    """A retry can turn a refusal into an answer, so the first reply to each question is counted by itself."""
    if "first_attempts" not in record.runs or not (runs := record.runs[record.runs["first_attempts"] > 0]).size:
        return
    rates = runs[["condition", "undefined"]].assign(**{REFUSAL_RATE: runs["first_refusals"] / runs["first_attempts"]})
    rows = _add_share(findings, rates, REFUSAL_RATE)

    counts = runs.groupby("condition")[[*FirstAttempts._fields, "missing"]].sum().astype(int)
    asked, refused = counts["first_attempts"].sum(), counts["first_refusals"].sum()
    if not refused:
        findings.method = [*findings.method, f"No refusal was found among the {asked:,} first replies."]
        return
    shares = counts["first_refusals"] / counts["first_attempts"]
    worst = f", most often with {record.name(shares.idxmax())} ({shares.max():.0%})" if shares.nunique() > 1 else ""
    said = f"{refused:,} of {counted(asked, 'question')} ({refused / asked:.0%}) were refused at first{worst}."
    findings.sentences.append(Sentence(said, troubled=True))
    table = pd.DataFrame(
        {
            "condition": [record.name(condition) for condition in counts.index],
            "questions": counts["first_attempts"].to_numpy(),
            "refused at first": counts["first_refusals"].to_numpy(),
            "rate, over runs": [with_interval(row, 2) for _, row in rows.iterrows()],
            "missing in the end": counts["missing"].to_numpy(),
        }
    )
    text = "A refused question is asked again, so the findings rest on the answers that a mind was willing to give."
    findings.sections.append(Section("First refusals", text, table=table.head(TABLE_ROWS)))


def add_missing(findings: Findings, runs: pd.DataFrame) -> None:
    if not (missing := int(runs["missing"].sum())):
        return
    said = f"{missing:,} of {counted(int(runs['questions'].sum()), 'answer')} are missing."
    findings.sentences.append(Sentence(said, troubled=True))
    reasons: Counter[tuple[str, str]] = Counter()
    for mind, listed in runs[["mind", "missing_reasons"]].dropna().itertuples(index=False):
        for reason, _, count in (entry.rpartition(": ") for entry in listed.split("; ")):
            reasons[mind, reason] += int(count)
    table = pd.DataFrame([{"mind": mind, "reason": why, "answers": n} for (mind, why), n in reasons.items()])
    text = "A missing answer is left out, never replaced. A run that lacks over a quarter has no measures."
    findings.sections.append(Section("Missing answers", text, table=table))


def add_design(findings: Findings, record: Record, copies: int) -> None:
    """What the way in which the runs came about means for the findings."""
    runs = record.runs
    if copies:
        findings.sentences.append(f"Left out, as repeating another row for row: {counted(copies, 'run')}.")
    if record.looks > 1:
        cost = f"This study was judged at several sizes, so every corrected p is multiplied by {record.looks}."
        findings.sentences.append(cost)
    is_declared = any(runs[term].any() for term in ("b", "b_after", "a", "c", "d") if term in runs)
    is_later = "events" in runs and any(re.search(r"\b[a-d]=", str(text)) for text in runs["events"].unique())
    if "f_b" in runs and (is_declared or is_later):
        findings.sentences.append(PLANTED)


def add_failures(findings: Findings, failed: pd.DataFrame, damaged: list[str]) -> None:
    if len(failed):
        findings.sentences.append(f"{counted(len(failed), 'run')} failed, the first with {failed['error'].iloc[0]}")
        table = failed.groupby(["mind", "error"]).size().head(20).reset_index(name="runs")
        findings.sections.append(Section("Failed runs", "The same command tries them again.", table=table))
    if damaged:
        more = f" and {len(damaged) - 1} more" if damaged[1:] else ""
        again = "The study's command plays again any run that is lacking."
        findings.sentences.append(f"Left out as damaged: parts/{damaged[0]}{more}. {again}")
