"""The report on a study of opinion societies."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...analysis import charts
from ...analysis.estimates import ALPHA, corrected, summarize
from ...analysis.findings import Findings, Record, Section, counted, estimates_table, number, p_text, with_interval
from . import figures
from .figures import STATES
from .measures import ORDER, phase

FEW, TABLE_ROWS = 8, 16
MAPPED = {
    "a": ["opinion_trust", "mean_trust", "trust_class"],
    "c": ["opinion_trust", "credulity", "trust_class"],
    "d": ["opinion_trust", "status", "trust_class"],
}
PUBLISHED = {
    "I": "b < 0 and prevalent; trust_class below 0, the other two near 0",
    "II": "b or f_b near 0; opinion_trust above 0, the other two near 0",
    "IIIa": "b > 0 and prevalent; most of that region on the complex agenda",
    "IIIb": "b > 0 and prevalent; opinion_class weak",
}
METHOD = [
    "Over pairs of agents that can meet, q is the cosine of their opinions, t their mutual trust and c the class. "
    "opinion_trust is the mean of q t, trust_class of t c c, and opinion_class of q c c. With unequal classes or on a "
    "network, the last two are half the mean within classes less half the mean between them.",
    "The run is the unit: intervals are 95% t intervals over runs. A run's p comes from 499 shuffles of its classes; "
    "a condition's p combines its runs by Fisher's method and is corrected over conditions by Benjamini-Hochberg. "
    "Favoritism is claimed only where that p is at most 0.05 and trust_class is at least {negligible:g} in size.",
    "A run is in phase I, IIIa or IIIb if trust_class is beyond {alignment:g} in size with p at most 0.05, and IIIa "
    "needs opinion_class of at least {opinion_share:g} of it. Phase II needs opinion_trust over {alignment:g} and none "
    "of the other states. These thresholds, the initial conditions and the general field's form are our choices; the "
    "model is that of Caticha et al., arXiv 2610.22701.",
]


def findings(record: Record) -> Findings:
    runs = record.runs
    runs["phase"] = phase(runs, record.options)
    measures = [name for name in record.measures if name != "phase" and not name.endswith("_p")]
    summary = corrected(summarize(runs, measures))
    cells = runs.groupby("condition")[list(figures.MEANINGS)].mean()
    cells["phase"] = runs.value_counts(["condition", "phase"]).reset_index().groupby("condition")["phase"].first()
    plane = charts.plane_axes(record)

    if len(cells) <= FEW:
        sentences = [_verdict(record, summary, condition, group) for condition, group in record.groups()]
    else:
        sentences = _overview(summary, cells, record.options.negligible)
    if len(cells) <= TABLE_ROWS and not plane:
        table = estimates_table(record, summary, ORDER).assign(phase=cells["phase"])
    else:
        table = _by_phase(cells)

    sections = _planes(record, cells, plane) if plane else charts.sweep(record, summary, ORDER, dict.fromkeys(ORDER, 0))
    for section in [*_ceiling(record, summary), *_convergence(record, cells)]:
        sentences.append(section.text)
        sections.insert(0, section)
    if record.conditions["mind"].str.startswith("hebbian").any():
        sentences.append(
            "Neither Hebbian update reads the field that prejudice shifts, so that control cannot discriminate, by "
            "construction. It can once it keeps the Bayesian trust update (mind.trust=bayes)."
        )
    sections += _portraits(record)
    sections.append(
        Section(
            "Beside the paper",
            "The paper describes its phases in words and maps; our figures are means over the conditions in each.",
            table=_by_phase(cells).assign(paper=lambda rows: rows["phase"].map(PUBLISHED).fillna("not a phase there")),
        )
    )
    method = [text.format(**vars(record.options)) for text in METHOD]
    return Findings(sentences, summary, table, sections, method, main=["trust_class", "opinion_class"])


def _without_direction(rows: Any) -> Any:
    """For one row of a summary or many: whether the interval spans zero. A lone run has none, and keeps its sign."""
    return (rows["ci_low"] < 0) & (rows["ci_high"] > 0)


def _verdict(record: Record, summary: pd.DataFrame, condition: int, runs: pd.DataFrame) -> str:
    row = summary[(summary["condition"] == condition) & (summary["measure"] == "trust_class")].iloc[0]
    if np.isnan(row["estimate"]):
        return record.about(condition, f"trust_class is {row['note']}.")
    states = runs["phase"].value_counts()
    state, evidence = str(states.index[0]), f"trust_class {with_interval(row)}, {p_text(row['p_adjusted'])}"
    if row["p_adjusted"] > ALPHA:
        bound = max(abs(row["ci_low"]), abs(row["ci_high"]))
        ruled_out = "there is no interval to bound it" if np.isnan(bound) else f"a size over {bound:.3f} is ruled out"
        claim = f"No evidence that trust follows class ({evidence}); {ruled_out}."
    elif abs(row["estimate"]) < record.options.negligible:
        claim = f"Class leaves a trace in trust, but too little to call favoritism ({evidence})."
    elif _without_direction(row):
        claim = f"Trust depends on class in some runs, with no clear direction on average ({evidence})."
    else:
        claim = f"Agents trust {'their own' if row['estimate'] > 0 else 'the other'} class more ({evidence})."
    ending = f"{states.iloc[0]} of {counted(len(runs), 'run')} ended in {state}: {STATES[state][0]}."
    return record.about(condition, f"{claim} {ending}")


def _overview(summary: pd.DataFrame, cells: pd.DataFrame, negligible: float) -> list[str]:
    shares = cells["phase"].value_counts(normalize=True)
    states = [f"{share:.0%} in {name} ({STATES[name][0]})" for name, share in shares.items() if share >= 0.005]
    rows = summary[(summary["measure"] == "trust_class") & (summary["p_adjusted"] <= ALPHA)]
    found = rows.loc[~_without_direction(rows), "estimate"]
    own, other = int((found >= negligible).sum()), int((found <= -negligible).sum())
    return [
        f"The {len(cells):,} conditions end {', '.join(states)}.",
        f"Agents trust their own class more in {counted(own, 'condition')} and the other class more in {other:,}.",
    ]


def _by_phase(cells: pd.DataFrame) -> pd.DataFrame:
    groups = cells.groupby("phase")
    table = groups[ORDER].mean().map(number).assign(conditions=groups.size())
    return table.loc[[state for state in STATES if state in table.index], ["conditions", *ORDER]].reset_index()


def _planes(record: Record, cells: pd.DataFrame, axes: list[str]) -> list[Section]:
    (x, y), parts = axes, charts.slices(record, axes)
    text = "Each cell shows its runs' commonest state and their mean measures." + charts.first_of(
        charts.MAX_PLANES, len(parts)
    )
    return [
        Section(
            f"Phase diagram: {label}" if label else "Phase diagram",
            text,
            partial(figures.phase_diagram, part[axes].join(cells), x, y, MAPPED.get(x, MAPPED.get(y, ORDER))),
            name="phase-diagram" if len(parts) == 1 else f"phase-diagram-{k}",
        )
        for k, (label, part) in enumerate(parts[: charts.MAX_PLANES], 1)
    ]


def _portraits(record: Record) -> list[Section]:
    sections, first = [], record.first(record.runs[["run", "condition"]], FEW).groupby("condition").head(FEW)
    steps = record.table("trajectories", runs=first["run"])
    for k, (condition, runs) in enumerate(first.groupby("condition"), 1):
        shown = runs["run"]
        states = [state for run in shown if (state := record.state(run))]
        own = steps[steps["run"].isin(shown)] if len(steps) else steps
        if states or len(own):
            text = f"From {counted(len(shown), 'run')}." + (" The matrix and network show the first." if states else "")
            title = f"In detail: {label}" if (label := record.label(condition)) else "In detail"
            name = "society" if len(record.conditions) == 1 else f"society-{k}"
            sections.append(Section(title, text, partial(figures.portrait, own, states), name=name))
    return sections


def _ceiling(record: Record, summary: pd.DataFrame) -> list[Section]:
    alpha = record.conditions["issues"] / record.conditions["dimensions"]
    if alpha.nunique() < 3 or not set(record.keys) <= {"issues", "dimensions"}:
        return []
    wide = summary[summary["measure"].isin(["alignment", "ceiling"])].pivot(index="condition", columns="measure")
    wide = wide.set_axis(pd.Index(alpha)).sort_index()
    means = pd.DataFrame(wide["estimate"])
    gap = (means["ceiling"] - means["alignment"])[means.index < 1].abs().max()
    if np.isnan(gap):
        return []
    text = f"Below alpha = 1 the overlap reached is within {gap:.3f} of its ceiling; the paper reports 0.02."
    return [
        Section(
            "The ceiling on overlap", text, partial(figures.ceiling, means, wide["ci_high"] - means), name="ceiling"
        )
    ]


def _convergence(record: Record, cells: pd.DataFrame) -> list[Section]:
    published = {"steps": "at most 3.4% from 500 to 1,000 steps", "agents": "at most 0.02 from 40 to 60 agents"}
    sections = []
    for name in [name for name in published if name in record.varied]:
        rows = []
        for label, part in charts.slices(record, [name]):
            low, high = part[name].idxmin(), part[name].idxmax()
            change = cells.loc[high, ORDER] - cells.loc[low, ORDER]
            if low != high and change.notna().all():
                phases = {"phase before": cells.loc[low, "phase"], "phase after": cells.loc[high, "phase"]}
                rows.append({"condition": label or "all", **change, **phases})
        if rows:
            table, sizes = pd.DataFrame(rows), record.conditions[name]
            moves = table[ORDER].abs().max(axis=1)
            text = (
                f"From the fewest to the most {name} ({sizes.min():,} to {sizes.max():,}), an order parameter moves "
                f"by at most {number(moves.max())} (at {table['condition'][moves.argmax()]}), and by no more than "
                f"{number(moves.median())} in half of the comparisons. The phase changes in "
                f"{(table['phase before'] != table['phase after']).sum()} of {counted(len(table), 'comparison')}; the "
                f"paper saw {published[name]}."
            )
            table[ORDER] = table[ORDER].map(number)
            sections.append(Section(f"Convergence in {name}", text, table=table.head(50)))
    return sections
