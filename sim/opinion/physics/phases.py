"""A map with replicates: the probability of each phase, and the boundaries with their intervals."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import ndtri

from ....analysis import charts
from ....analysis.estimates import ALPHA, wilson
from ....analysis.findings import Record, Section
from ....analysis.style import INK, VERMILION, panels
from ....analysis.transition import crossings
from ..figures import AXES, STATES
from .shared import Part, columns, titled

FEWEST = 6
"""Replicates with which a cell can be clearly on one side of a boundary."""
MOST_PANELS = 6
METHOD = (
    "A phase's probability is its share of a cell's runs, with Wilson's interval in phases.csv. A boundary is where "
    "that share passes one half. Its interval in boundaries.csv reaches to the nearest cell on each side in which an "
    "exact test puts the share above or below one half, so it is never narrower than a cell."
)


def part(record: Record) -> Part | None:
    axes = charts.plane_axes(record)
    if not axes or len(record.runs) == len(record.conditions):
        return None
    counts = pd.crosstab(record.runs["condition"], record.runs["phase"])
    counts = counts[[state for state in STATES if state in counts]]
    runs = counts.sum(axis=1)
    shown = [
        state for state in counts if state in counts.sum().nlargest(MOST_PANELS) and (counts[state] > runs / 4).any()
    ]
    has_intervals = runs.median() >= FEWEST
    text = "The solid line is where a phase is as likely as not. " + (
        "Between the dotted lines that cannot be ruled out, at 95%."
        if has_intervals
        else f"Its interval needs {FEWEST} replicates or more."
    )
    found = Part(method=[METHOD], tables={"phases": _probabilities(record, counts)})
    planes = charts.slices(record, axes)
    for k, (label, cells) in enumerate(planes[: charts.MAX_PLANES] if shown else [], 1):
        shares = cells[axes].join(counts[shown].div(runs, axis=0))
        figure = partial(_figure, shares, runs.median() if has_intervals else None)
        found.sections.append(Section(titled("How likely each phase is", label), text, figure, name=f"phases-{k}"))
    if boundaries := [row for _, cells in planes for row in _boundaries(record, cells, axes, counts)]:
        found.tables["boundaries"] = pd.DataFrame(boundaries)
    return found


def _probabilities(record: Record, counts: pd.DataFrame) -> pd.DataFrame:
    table = counts.melt(value_name="count", ignore_index=False).sort_index(kind="stable")
    runs = counts.sum(axis=1).reindex(table.index)
    shares = table.pop("count") / runs
    low, high = wilson(shares, runs)
    table = table.assign(probability=shares, probability_low=low, probability_high=high, runs=runs)
    return record.conditions[record.keys].join(table).reset_index()


def _boundaries(record: Record, cells: pd.DataFrame, axes: list[str], counts: pd.DataFrame) -> Iterator[dict]:
    """Along every row and every column of a plane."""
    for along, across in (axes, axes[::-1]):
        for _, line in cells[record.keys].sort_values(along).groupby(across):
            own = counts.loc[line.index]
            place = line.iloc[0].to_dict() | {along: np.nan}
            for state in own:
                for found in crossings(line[along].to_numpy(float), own[state].to_numpy(), own.to_numpy().sum(1)):
                    yield {"phase": state, "along": along, **place, **columns(found, "boundary")}


def _figure(shares: pd.DataFrame, runs: float | None) -> Figure:
    x, y, *states = shares.columns
    across = len(states) if len(states) < 4 else -(-len(states) // 2)
    down = -(-len(states) // across)
    figure, axes = panels(down, across, min(12, 1 + 5 * across), 0.6 + 3.3 * down, sharex=True, sharey=True)
    for ax, state in zip(axes, states, strict=False):
        mesh = charts.value_map(ax, shares, x, y, shares[state])
        mesh.set_clim(0, 1)
        grid = shares.groupby([y, x])[state].mean().unstack()
        plane = grid.columns, grid.index, grid
        ax.contour(*plane, [0.5], colors=VERMILION, linewidths=2)
        if runs:
            reach = ndtri(1 - ALPHA / 2) / 2 / np.sqrt(runs)
            ax.contour(*plane, [0.5 - reach, 0.5 + reach], colors=INK, linewidths=1, linestyles=":")
        ax.set(xlabel=AXES.get(x, x), ylabel=y)
        ax.set_title(f"{state}: {STATES[state][0]}", size=10)
        ax.label_outer()
    for ax in axes[len(states) :]:
        ax.set_axis_off()
    figure.colorbar(axes[0].images[0], ax=axes, label="probability", aspect=30)
    lines = [
        Line2D([], [], color=VERMILION, label="boundary"),
        Line2D([], [], color=INK, lw=1, ls=":", label="95% limits"),
    ]
    figure.legend(handles=lines[: 2 if runs else 1], loc="outside lower center", ncols=2)
    return figure
