"""The report for a society that brings none of its own: every numeric measure, with its interval."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from .charts import sweep
from .errors import unknown
from .estimates import mean_of
from .findings import Findings, Record, counted, estimates_table
from .judging import judged, sentences
from .summaries import corrected, summarize
from .verdicts import Claim, Evidence

METHOD = ["Estimates are means over independent runs, with 95% t intervals."]


def _numeric(record: Record) -> list[str]:
    return [name for name in record.measures if record.runs[name].dtype.kind in "bif" and not name.endswith("_p")]


def evidence(record: Record, claims: Sequence[Claim] = ()) -> dict[int, Evidence]:
    """The mean of each claim's measure. Without claims, of every measure, so that conditions can be compared."""
    measures = _numeric(record)
    if odd := [claim.measure for claim in claims if claim.measure not in measures]:
        raise unknown("measure of a claim", odd[0], measures)
    claims = claims or [
        Claim(name, name, f"that {name} is not 0", "It is above 0", "It is below 0", is_main=True) for name in measures
    ]
    found = {}
    for condition, runs in record.groups():
        runs = runs.set_index(pd.Index(record.unit_keys(runs["run"])))
        found[condition] = Evidence(
            claims, {each.measure: mean_of(runs[each.measure].astype(float)) for each in claims}
        )
    return found


def findings(record: Record, claims: Sequence[Claim] = ()) -> Findings:
    measures = _numeric(record)
    record = replace(record, runs=record.runs.astype(dict.fromkeys(measures, float)), measures=measures)
    if claims:
        summary, verdicts = judged(record, evidence(record, claims))
        said = sentences(record, verdicts, {})
    else:
        summary, verdicts = corrected(summarize(record.runs, measures), record.looks), {}
        said = [f"Measured {', '.join(measures)} in {counted(len(record.conditions), 'condition')}."]
    table = estimates_table(record, record.first(summary, 30), measures[:5])
    return Findings(said, summary, table, sweep(record, summary, measures[:3]), METHOD, measures[:3], verdicts)
