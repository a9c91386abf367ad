"""Differences between conditions, in everything that is claimed of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from ...analysis.contrasts import contrast, differs
from ...analysis.estimates import Estimate
from ...analysis.findings import FEW, Findings, Record, Section, counted, number, p_text, with_interval
from ...analysis.judging import sentence
from ...analysis.verdicts import Claim, Evidence, Standard, Verdict, judge
from ...sim.society import Society

ALL_PAIRS = 4
"""Past so many minds or wordings, each is compared with the first alone."""
MOST_CONDITIONS = 2000
METHOD = (
    "A difference is in the effect beyond chance. It is paired, on agents or games, wherever both sides met the same "
    "societies, and is Welch's otherwise. The main measures' differences share one error rate, and all others "
    "another. It is in what members show, with no echo taken off."
)


class Pair(NamedTuple):
    """Two conditions to compare."""

    context: str
    """What they have in common, where that varies too."""
    first: str
    second: str
    before: Evidence
    after: Evidence


class Difference(NamedTuple):
    """Between a pair, in one measure."""

    pair: Pair
    measure: str
    before: Estimate
    after: Estimate
    verdict: Verdict


def _can_differ(claim: Claim, before: Estimate, after: Estimate) -> bool:
    """Two estimates on the side where nothing is claimed, such as negative variances, differ in nothing that counts."""
    return before.is_defined and after.is_defined and max(claim.size(before.effect), claim.size(after.effect)) >= 0


def differences(pairs: Sequence[Pair], looks: int) -> list[Difference]:
    """Judge every measure that is claimed of both sides, and defined on both."""
    shared = [
        (pair, claim, pair.before.of_members(claim), pair.after.of_members(claim))
        for pair in pairs
        for claim in pair.after.claims
    ]
    shared = [row for row in shared if row[1].is_main or _can_differ(*row[1:])]
    mains = sum(claim.is_main for _, claim, _, _ in shared)
    found = []
    for pair, claim, before, after in shared:
        change = contrast(before, after)
        is_misread = pair.before.is_misread or pair.after.is_misread
        standard = Standard(mains if claim.is_main else len(shared) - mains, looks, is_misread=is_misread)
        unit = claim.unit if math.isnan(before.chance) else f"{claim.unit} beyond chance".strip()
        claimed = replace(differs(claim, pair.first, pair.second), unit=unit)
        verdict = judge(claimed, change, change.p * looks, standard)
        found.append(Difference(pair, claim.measure, before, after, verdict))
    return found


def table_of(found: Sequence[Difference]) -> pd.DataFrame:
    """As in differences.csv. For the most extreme of several names, `before` and `after` are the named one's."""
    rows = []
    for pair, measure, before, after, verdict in found:
        change = verdict.estimate
        sides = [_side(each.parts.get(change.subject, each), change) for each in (before, after)]
        rows.append(
            {"condition": pair.context, "first": pair.first, "second": pair.second, "measure": measure}
            | {"label": change.subject, "before": sides[0], "after": sides[1], **change.cells()}
            | {"p_adjusted": verdict.p, "paired": change.units is not None, "verdict": verdict.outcome.value}
        )
    return pd.DataFrame(rows)


def _side(estimate: Estimate, change: Estimate) -> float:
    """On the units that the difference rests on."""
    if change.units is None or estimate.units is None:
        return estimate.effect
    return float(estimate.units.reindex(change.units.index).mean())


def is_told(difference: Difference) -> bool:
    return difference.verdict.claim.is_main or difference.verdict.is_found


def shown(found: Sequence[Difference]) -> pd.DataFrame:
    """The main differences and any other that was found, for a reader."""
    table = table_of([each for each in found if is_told(each)][:60])
    rows = [
        {
            "condition": row["condition"],
            "from": row["first"],
            "to": row["second"],
            "measure": f"{row['measure']} ({row['label']})" if row["label"] else row["measure"],
            "before": number(row["before"], 2),
            "after": number(row["after"], 2),
            "difference": with_interval(row, 2),
            "test": p_text(row["p_adjusted"]) + (", paired" if row["paired"] else ""),
            "verdict": row["verdict"],
        }
        for _, row in table.iterrows()
    ]
    return pd.DataFrame(rows).drop(columns=["condition"] if rows and not table["condition"].any() else [])


def in_words(found: Sequence[Difference], most: int = FEW) -> list[str]:
    """A sentence for each of a few main differences, or else their count."""
    mains = [each for each in found if each.verdict.claim.is_main]
    others = sum(each.verdict.is_found for each in found if not each.verdict.claim.is_main)
    if len(mains) > most:
        said = [f"Of {len(mains):,} comparisons, {sum(each.verdict.is_found for each in mains):,} show a difference."]
    else:
        said = [f"{each.pair.context}: {sentence(each.verdict)}".removeprefix(": ") for each in mains]
    return [*said, f"There is a difference in {counted(others, 'further measure')}."] if others else said


def add_differences(findings: Findings, record: Record, society: type[Society]) -> pd.DataFrame:
    """Compare a study's minds, and the wordings of those that read. Returns the table for differences.csv."""
    if not {"mind", "wording"} & set(record.keys) or len(record.conditions) > MOST_CONDITIONS:
        return pd.DataFrame()
    evidence = {
        condition: Evidence([each.claim for each in own.values()], {name: each.estimate for name, each in own.items()})
        for condition, own in findings.verdicts.items()
        if not record.readers  # whose verdicts may be on something else than what members showed
    }
    if not (found := differences(list(_pairs(record, evidence or society.evidence(record))), record.looks)):
        return pd.DataFrame()
    findings.sentences += in_words(found, most=3)
    findings.sections.insert(0, Section("Differences", "differences.csv has every measure.", table=shown(found)))
    findings.method = [*findings.method, METHOD]
    return table_of(found)


def _pairs(record: Record, evidence: Mapping[int, Evidence]) -> Iterator[Pair]:
    from ...analysis.charts import slices

    for key in (key for key in ("mind", "wording") if key in record.keys):
        for context, cells in slices(record, [key]):
            if key == "wording" and cells["mind"].iloc[0] not in record.readers:
                continue
            first, *later = cells.index
            chosen = combinations(cells.index, 2) if len(cells) <= ALL_PAIRS else ((first, k) for k in later)
            for one, other in chosen:
                names = record.label(one, [key]), record.label(other, [key])
                yield Pair(context, *names, evidence[one], evidence[other])
