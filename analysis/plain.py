"""The report for a society that brings none of its own: every numeric measure, with its interval and no verdict."""

from .charts import sweep
from .estimates import corrected, summarize
from .findings import Findings, Record, counted, estimates_table


def findings(record: Record) -> Findings:
    measures = [name for name in record.measures if record.runs[name].dtype.kind in "bif" and not name.endswith("_p")]
    summary = corrected(summarize(record.runs.astype(dict.fromkeys(measures, float)), measures))
    return Findings(
        [f"Measured {', '.join(measures)} in {counted(len(record.conditions), 'condition')}."],
        summary,
        estimates_table(record, record.first(summary, 30), measures[:5]),
        sweep(record, summary, measures[:3]),
        ["Estimates are means over independent runs, with 95% t intervals."],
        main=measures[:3],
    )
