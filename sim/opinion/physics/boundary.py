"""The search for a phase's boundary along one parameter, and the report on it."""

from collections.abc import Generator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ....analysis import charts
from ....analysis.estimates import Estimate
from ....analysis.findings import Findings, Record, Section, counted, shown
from ....analysis.judging import stated
from ....analysis.style import BLUE, GREY, ORANGE, PALE, panels, shortened
from ....analysis.summaries import summarize
from ....analysis.transition import Transition, majority
from ..figures import AXES, STATES
from ..measures import phase
from .shared import DISCRIMINATION, columns, in_words

REGIONS = {"III": DISCRIMINATION} | {state: (state,) for state in STATES if state != "undefined"}
CELLS = 257
"""Values of the parameter, evenly spaced, at which a run can be placed."""
ROUND = 16
MOST_RUNS = 20_000
"""For one boundary."""
FEW = 8
METHOD = (
    f"{ROUND} runs at each end show that the phase is more likely than not at one end only. Later runs go where the "
    "posterior of a logistic curve puts even odds, a little to either side, until its central 95% interval is within "
    "the precision. Every run has its own start and, on a drawn network, its own network. The search takes the phase "
    "to begin or end only once in the range."
)


class Target(NamedTuple):
    """What is sought."""

    parameter: str
    region: str
    low: float
    high: float
    precision: float


def search(target: Target) -> Generator[np.ndarray, np.ndarray, None]:
    """Yields the cells of each round's runs, and is sent whether each ended in the region."""
    values = np.linspace(target.low, target.high, CELLS)
    cells = np.repeat([0, CELLS - 1], ROUND)
    transition = _begun(target, values[cells], (yield cells))
    while transition and transition.precision > target.precision and transition.runs < MOST_RUNS:
        places = transition.next_places(ROUND * max(1, transition.runs // (8 * ROUND)))
        cells = np.interp(places, values, np.arange(CELLS)).round().astype(int)
        transition.add(values[cells], (yield cells))


def _ends(target: Target, x: np.ndarray, inside: np.ndarray) -> list[np.ndarray]:
    """The outcomes of the first runs at the two ends."""
    return [inside[np.isclose(x, end, 0, 1e-9)][:ROUND] for end in (target.low, target.high)]


def _begun(target: Target, x: np.ndarray, inside: np.ndarray) -> Transition | None:
    """What these runs tell, or None unless the two ends are clearly on different sides."""
    ends = _ends(target, x, inside)
    first, last = majority([end.sum() for end in ends], [len(end) for end in ends])
    if first * last >= 0:
        return None
    transition = Transition(target.low, target.high, is_rising=last > 0)
    transition.add(x, inside)
    return transition


class Line(NamedTuple):
    """One boundary's runs."""

    label: str
    values: dict[str, object]
    """Of the other parameters that vary."""
    x: np.ndarray
    inside: np.ndarray
    transition: Transition | None


def findings(record: Record, target: Target) -> Findings:
    runs = record.runs
    runs["phase"] = phase(runs, record.options)
    inside = runs["phase"].isin(REGIONS[target.region])
    others = [key for key in record.keys if key != target.parameter]
    lines = []
    for label, cells in charts.slices(record, [target.parameter]):
        own = runs["condition"].isin(cells.index)
        x, outcomes = runs.loc[own, target.parameter].to_numpy(float), inside[own].to_numpy()
        lines.append(Line(label, cells[others].iloc[0].to_dict(), x, outcomes, _begun(target, x, outcomes)))
    table = pd.DataFrame(
        line.values
        | columns(line.transition.place if line.transition else Estimate(), "boundary")
        | {"runs": len(line.x)}
        for line in lines
    )
    headline = (
        table[others]
        .map(shown)
        .assign(**{target.parameter: in_words(table, "boundary", _digits(target))}, runs=table["runs"])
    )
    said = [line for line in lines if len(lines) == 1 or not _is_reached(line, target)]
    sentences = [(f"{line.label}: " if line.label else "") + _said(line, target) for line in said[:FEW]]
    if len(lines) > 1:
        found = f"{len(lines) - len(said)} of {counted(len(lines), 'boundary', 'boundaries')} of phase {target.region}"
        sentences.insert(0, f"{found} were found to within {target.precision:g} in {target.parameter}.")
    text = "Each dot holds the runs at one value, and is larger for more. The curve is the fit."
    sections = [
        Section(
            "Where the runs went",
            text + charts.first_of(FEW, len(lines), "runs.csv"),
            partial(_runs, lines[:FEW], target),
            name="search",
        )
    ]
    if len(others) == 1 and table[others[0]].dtype.kind in "if" and table["boundary"].count() > 1:
        sections.insert(
            0,
            Section("The boundary", "With 95% intervals.", partial(_curve, table, others[0], target), name="boundary"),
        )
    summary = summarize(runs[["condition", "undefined"]].assign(in_phase=inside.astype(float)), ["in_phase"])
    summary[["ci_low", "ci_high"]] = summary[["ci_low", "ci_high"]].clip(0, 1)
    return Findings(sentences, summary, headline, sections, [METHOD], tables={"boundaries": table})


def _digits(target: Target) -> int:
    return max(2, 1 - int(np.floor(np.log10(target.precision))))


def _is_reached(line: Line, target: Target) -> bool:
    return line.transition is not None and line.transition.precision <= target.precision


def _said(line: Line, target: Target) -> str:
    name = target.parameter
    if line.transition is None:
        first, last = (f"{end.sum()} of {len(end)}" for end in _ends(target, line.x, line.inside))
        return (
            f"No boundary was sought: {first} runs end in phase {target.region} at {name}={target.low:g}, and {last} "
            f"at {name}={target.high:g}. One end has to be clearly inside and the other outside; try another range."
        )
    verb = "begins" if line.transition.is_rising else "ends"
    place = f"Phase {target.region} {verb} at {name} = {stated(line.transition.place, _digits(target))}"
    short = "" if _is_reached(line, target) else f" That is not yet within {target.precision:g}."
    return f"{place}, from {counted(len(line.x), 'run')}.{short}"


def _runs(lines: list[Line], target: Target) -> Figure:
    across = min(len(lines), 4)
    down = -(-len(lines) // across)
    figure, axes = panels(down, across, min(12, 4.5 + 3 * across), 1 + 2.8 * down, sharex=True, sharey=True)
    for ax, line in zip(axes, lines, strict=False):
        cells = pd.Series(line.inside).groupby(line.x).agg(["mean", "size"])
        ax.scatter(cells.index, cells["mean"], 6 * np.sqrt(cells["size"]) + 4, BLUE, alpha=0.6, lw=0, clip_on=False)
        if line.transition:
            x = np.linspace(target.low, target.high, 4 * CELLS)
            ax.plot(x, line.transition.chance(x), color=GREY, lw=1.2)
            ax.axvspan(*line.transition.place.interval, color=ORANGE, alpha=0.5, lw=0)
        ax.set(title=shortened(line.label, 30), xlabel=AXES.get(target.parameter, target.parameter))
        ax.set(ylabel=f"share in phase {target.region}", ylim=(-0.04, 1.04))
        ax.label_outer()
    for ax in axes[len(lines) :]:
        ax.set_axis_off()
    return figure


def _curve(table: pd.DataFrame, y: str, target: Target) -> Figure:
    figure, (ax,) = panels(1, 1, 7.5, 4.6)
    table = table.sort_values(y)
    ax.plot(table["boundary"], table[y], "o-", color=BLUE, ms=4, lw=1.2)
    ax.hlines(table[y], table["boundary_low"], table["boundary_high"], color=BLUE)
    ax.set(xlim=(target.low, target.high), title=f"The boundary of phase {target.region}")
    ax.set(xlabel=AXES.get(target.parameter, target.parameter), ylabel=AXES.get(y, y))
    ax.grid(color=PALE)
    return figure
