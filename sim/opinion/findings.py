"""The report on a study of opinion societies."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ...analysis import charts
from ...analysis.contrasts import contrast
from ...analysis.estimates import Estimate, extreme, mean_of
from ...analysis.findings import Findings, Record, Section, counted, estimates_table, number
from ...analysis.judging import Judged, counts, judged, paragraph, stated, with_verdicts
from ...analysis.summaries import corrected, summarize
from ...analysis.verdicts import Claim, Standard, Verdict, judge
from . import claims, figures, observed
from .events import course_of
from .figures import STATES
from .measures import ORDER, commonest, phase
from .physics import foretelling, hysteresis, interventions, phases, scaling
from .thresholds import needed

FEW, TABLE_ROWS, COMPARED = 8, 16, 50
MOVES = Claim("move", "The move", "of a move", more="It rises", less="It falls")
DETAIL = (
    " The histograms have all pairs of agents, before and after. The matrix shows how far each agent of the first run "
    "trusts each other, and in the network those who trust each other stand together."
)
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
COUNTED = (
    "Favoritism is counted from a trust_class of {negligible:g}, and a phase needs {alignment:g}; "
    "the table has both counts."
)
METHOD = [
    "Over pairs of agents that can meet, q is the cosine of their opinions, t their mutual trust and c the class. "
    "opinion_trust is the mean of q t, trust_class of t c c, and opinion_class of q c c. With unequal classes or on a "
    "network, the last two are half the mean within classes less half the mean between them.",
    "The run is the unit: intervals are 95% t intervals over runs. A run's p comes from 499 shuffles of its classes; "
    "a condition's p is the larger of their combination by Fisher's method and the t test of its mean, and is "
    "corrected over conditions by Benjamini-Hochberg. "
    "Favoritism is claimed only where that p is at most 0.05 and trust_class is at least {negligible:g} in size.",
    "A run is in phase I, IIIa or IIIb if trust_class is beyond {alignment:g} in size with p at most 0.05, and IIIa "
    "needs opinion_class of at least {opinion_share:g} of it. Phase II needs opinion_trust over {alignment:g} and none "
    "of the other states. These thresholds, the interventions and the general field's form are our choices; the "
    "model is that of Caticha et al., arXiv 2610.22701.",
]


def findings(record: Record) -> Findings:
    if record.is_observed:
        return observed.findings(record)
    runs = record.runs
    runs["phase"] = phase(runs, record.options)
    measures = [name for name in record.measures if name != "phase" and not name.endswith("_p")]
    record = replace(record, measures=measures)
    is_small = len(record.conditions) <= FEW
    is_bulk = not (is_small or record.readers)
    summary, verdicts = _judged_in_bulk(record) if is_bulk else judged(record, claims.evidence(record))
    cells = runs.groupby("condition")[list(figures.MEANINGS)].mean()
    cells["phase"] = commonest(runs)
    plane = charts.plane_axes(record)

    if is_small:
        sentences: list[str] = [
            record.about(condition, " ".join([*paragraph(verdicts[condition].values(), 3), *_ending(own)]))
            for condition, own in record.groups()
        ]
    else:
        judgments = _verdicts(record, summary) if is_bulk else (own["trust_class"] for own in verdicts.values())
        sentences = [*needed(record, cells), _overview(cells), *counts(judgments)]
    if len(cells) <= TABLE_ROWS and not plane:
        table = estimates_table(record, summary, ORDER).assign(phase=cells["phase"])
    else:
        table = _by_phase(cells.join(_favoring(summary)))
        sentences.append(COUNTED.format(**vars(record.options)))

    parts = [part for kind in (interventions, scaling, hysteresis, foretelling) if (part := kind.part(record))]
    if headlines := [part.headline for part in parts if part.headline is not None]:
        table, sections = headlines[0], []
    elif plane:
        sections = _planes(record, cells, plane)
        parts += filter(None, [phases.part(record)])
    else:
        sections = charts.sweep(record, summary, ORDER, dict.fromkeys(ORDER, 0))
    sentences += [sentence for part in parts for sentence in part.sentences]
    sections += [section for part in parts for section in part.sections]
    for section in [*_ceiling(record, summary), *([] if headlines else _convergence(record, cells))]:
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
    method = [text.format(**vars(record.options)) for text in METHOD] + [text for part in parts for text in part.method]
    tables = {name: rows for part in parts for name, rows in part.tables.items()}
    return Findings(sentences, summary, table, sections, method, ["trust_class", "opinion_class"], verdicts, tables)


def _verdicts(record: Record, summary: pd.DataFrame) -> Iterator[Verdict]:
    rows = summary[summary["measure"] == "trust_class"]
    claim = claims.favoritism(record)
    standard = Standard(looks=record.looks)
    return (judge(claim, each, p, standard) for each, p in zip(claims.of_rows(rows), rows["p_adjusted"], strict=True))


def _judged_in_bulk(record: Record) -> Judged:
    """A sweep keeps its verdicts in its summary alone."""
    summary = corrected(summarize(record.runs, record.measures), record.looks)
    outcomes = np.full(len(summary), None, object)
    outcomes[summary["measure"] == "trust_class"] = [verdict.outcome.value for verdict in _verdicts(record, summary)]
    return Judged(with_verdicts(summary, outcomes), {})


def _ending(runs: pd.DataFrame) -> list[str]:
    states = runs["phase"].value_counts()
    state = str(states.index[0])
    said = f"{states.iloc[0]} of {counted(len(runs), 'run')} ended in {state}: {STATES[state][0]}."
    return [] if state == "undefined" else [said]


def _overview(cells: pd.DataFrame) -> str:
    counts = cells["phase"].value_counts()
    states = [f"{counts[name]:,} in {name} ({STATES[name][0]})" for name in STATES if name in counts]
    return f"Of the {len(cells):,} conditions, the runs mostly ended: {'; '.join(states)}."


def _favoring(summary: pd.DataFrame) -> pd.DataFrame:
    """Whether each condition was found to favor its own class, or the other."""
    rows = summary[summary["measure"] == "trust_class"].set_index("condition")
    is_found = rows["verdict"] == "found"
    return pd.DataFrame(
        {"favor own": is_found & (rows["estimate"] > 0), "favor other": is_found & (rows["estimate"] < 0)}
    )


def _by_phase(cells: pd.DataFrame) -> pd.DataFrame:
    groups = cells.groupby("phase")
    found = groups[[name for name in cells if name.startswith("favor ")]].sum()
    table = pd.concat([groups.size().rename("conditions"), found, groups[ORDER].mean().map(number)], axis=1)
    return table.loc[[state for state in STATES if state in table.index]].reset_index()


def _planes(record: Record, cells: pd.DataFrame, axes: list[str]) -> list[Section]:
    (x, y), parts = axes, charts.slices(record, axes)
    text = (
        "On the left, the state in which most of a cell's runs ended. On the right, their mean measures."
        + charts.first_of(charts.MAX_PLANES, len(parts))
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
            text = (
                f"How the order grew in {counted(len(shown), 'run')} of {record.name(condition)}, with their mean as a "
                f"thick line.{DETAIL if states and not sections else ''}"
            )
            title = f"In detail: {label}" if (label := record.label(condition)) else "In detail"
            name = "society" if len(record.conditions) == 1 else f"society-{k}"
            figure = partial(figures.portrait, own, states, course_of(record.conditions.loc[condition]))
            sections.append(Section(title, text, figure, name=name))
    return sections


def _ceiling(record: Record, summary: pd.DataFrame) -> list[Section]:
    alpha = record.conditions["issues"] / record.conditions["dimensions"]
    if alpha.nunique() < 3 or not set(record.keys) <= {"issues", "dimensions"}:
        return []
    wide = summary[summary["measure"].isin(["alignment", "ceiling"])].pivot(index="condition", columns="measure")
    wide = wide.set_axis(pd.Index(alpha)).sort_index()
    means = pd.DataFrame(wide["estimate"])
    gaps = {
        f"{alpha[condition]:.2g}": mean_of(runs["ceiling"] - runs["alignment"])
        for condition, runs in record.groups()
        if alpha[condition] < 1
    }
    if not (gap := extreme(gaps)).is_defined:
        return []
    text = (
        f"Below alpha = 1 the overlap reached is at most {stated(gap, 3)} short of its ceiling, at alpha = "
        f"{gap.subject}; the paper reports 0.02."
    )
    return [
        Section(
            "The ceiling on overlap", text, partial(figures.ceiling, means, wide["ci_high"] - means), name="ceiling"
        )
    ]


def _convergence(record: Record, cells: pd.DataFrame) -> list[Section]:
    published = {"steps": "at most 3.4% from 500 to 1,000 steps", "agents": "at most 0.02 from 40 to 60 agents"}
    sections = []
    for name in [name for name in published if name in record.varied]:
        moves: dict[str, Estimate] = {}
        rows = []
        for label, part in charts.slices(record, [name])[:COMPARED]:
            low, high = part[name].idxmin(), part[name].idxmax()
            if low != high:
                own = {measure: contrast(*(_mean(record, k, measure) for k in (low, high))) for measure in ORDER}
                moves |= {f"{measure} at {label}" if label else measure: move for measure, move in own.items()}
                phases = {"phase before": cells.loc[low, "phase"], "phase after": cells.loc[high, "phase"]}
                rows.append({"condition": label or "all", **{k: stated(move, 3) for k, move in own.items()}, **phases})
        if (largest := extreme(moves)).is_defined:
            table = pd.DataFrame(rows)
            sizes = record.conditions[name]
            changes = (table["phase before"] != table["phase after"]).sum()
            text = (
                f"From the fewest to the most {name} ({sizes.min():,} to {sizes.max():,}), {_moves(largest)} The phase "
                f"changes in {changes} of {counted(len(table), 'comparison')}. The paper saw {published[name]}."
            )
            sections.append(Section(f"Convergence in {name}", text, table=table))
    return sections


def _mean(record: Record, condition: int, measure: str) -> Estimate:
    return mean_of(record.runs[record.runs["condition"] == condition].set_index("seed")[measure])


def _moves(largest: Estimate) -> str:
    """The largest of many noisy differences is large by chance, so it is judged before it is set beside the paper's."""
    figures = f"{stated(largest, 3)}, in {largest.subject}"
    if judge(MOVES, largest, largest.p, Standard()).is_found:
        return f"an order parameter moves beyond sampling error, at most by {figures}."
    if np.isnan(largest.interval[0]):
        return f"the largest move is {figures}; there are too few runs to tell that from sampling error."
    return f"no move is beyond sampling error; the largest is {figures}, with an interval that holds for all of them."
