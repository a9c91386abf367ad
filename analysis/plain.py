"""The report for a society that brings none of its own: every numeric measure, with its interval and no verdict."""

import pandas as pd

from .charts import sweep
from .estimates import mean_of
from .findings import Findings, Record, counted, estimates_table
from .summaries import corrected, summarize
from .verdicts import Claim, Evidence


def _numeric(record: Record) -> list[str]:
    return [name for name in record.measures if record.runs[name].dtype.kind in "bif" and not name.endswith("_p")]


def evidence(record: Record) -> dict[int, Evidence]:
    """Each measure's mean, so that conditions can be compared in it."""
    measures = _numeric(record)
    claims = [
        Claim(name, name, f"that {name} is not 0", "It is above 0", "It is below 0", is_main=True) for name in measures
    ]
    found = {}
    for condition, runs in record.groups():
        runs = runs.set_index(pd.Index(record.unit_keys(runs["run"])))
        found[condition] = Evidence(claims, {name: mean_of(runs[name].astype(float)) for name in measures})
    return found


def findings(record: Record) -> Findings:
    measures = _numeric(record)
    summary = corrected(summarize(record.runs.astype(dict.fromkeys(measures, float)), measures), record.looks)
    return Findings(
        [f"Measured {', '.join(measures)} in {counted(len(record.conditions), 'condition')}."],
        summary,
        estimates_table(record, record.first(summary, 30), measures[:5]),
        sweep(record, summary, measures[:3]),
        ["Estimates are means over independent runs, with 95% t intervals."],
        main=measures[:3],
    )
