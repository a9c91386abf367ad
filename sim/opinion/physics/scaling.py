"""Finite-size scaling: how a transition in trust_class sharpens as the population grows."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ....analysis import charts
from ....analysis.estimates import ALPHA, Estimate, mean_of
from ....analysis.findings import Record, Section
from ....analysis.fluctuations import binder, susceptibility
from ....analysis.judging import stated
from ....analysis.style import MARKERS, PALE, panels
from ....analysis.transition import Transition, majority
from ..figures import AXES
from .shared import DISCRIMINATION, Part, columns, draw_band, in_words

FEWEST_RUNS, FEWEST_VALUES, RESAMPLES = 20, 5, 1000
TITLES = {"mean": "Order: mean trust_class", "susceptibility": "Susceptibility", "binder": "Binder cumulant"}
METHOD = (
    "With m the trust_class of a run and N its agents, the susceptibility is N times the variance of m over runs, and "
    "the Binder cumulant is 1 - <m^4> / (3 <m^2>^2). Their intervals are the jackknife's. A size's boundary is where a "
    "fitted logistic curve gives phase III even odds. The growth of the peak is a straight line in logarithms, with an "
    "interval from resampling whole replicates."
)


def part(record: Record) -> Part | None:
    along = [name for name in charts.numeric_axes(record, FEWEST_VALUES) if name != "agents"]
    if not (along and set(record.keys) == {"agents", along[0]}):
        return None
    x, runs = along[0], record.runs.dropna(subset="trust_class")
    order = runs.pivot(index="replicate", columns=["agents", x], values="trust_class").dropna().sort_index(axis=1)
    if len(order) < FEWEST_RUNS or runs["agents"].nunique() not in range(2, len(MARKERS) + 1):
        return None
    table = pd.DataFrame(
        {"agents": size, x: value, **_cell(order[size, value].to_numpy(), size)} for size, value in order
    )
    peaks = table.loc[table.fillna({"susceptibility": 0}).groupby("agents")["susceptibility"].idxmax()]
    boundaries = pd.DataFrame(columns(_boundary(own, x), "boundary") for _, own in runs.groupby("agents"))
    headline = pd.DataFrame(
        {
            "agents": peaks["agents"].to_numpy(),
            f"boundary of phase III in {x}": in_words(boundaries, "boundary"),
            "peak of the susceptibility": in_words(peaks, "susceptibility", 2),
            f"at {x}": peaks[x].to_numpy(),
        }
    )
    edges = table.groupby("agents")[x].agg(["min", "max"]).to_numpy()
    if (peaks[[x]].to_numpy() == edges).any():
        said = f"The susceptibility is highest at an end of the range of {x}; widen it to find the peak."
    else:
        said = (
            f"The peak of the susceptibility grows with the number of agents to the power {stated(_growth(order), 2)}."
        )
    figure = partial(_figure, table, x)
    section = Section("Finite-size scaling", "Bands are 95% intervals over runs.", figure, name="scaling")
    return Part([said], [section], [METHOD], {"scaling": table}, headline)


def _cell(order: np.ndarray, size: int) -> dict[str, float]:
    found = {"mean": mean_of(order), "susceptibility": susceptibility(order, size), "binder": binder(order)}
    return {name: value for measure, each in found.items() for name, value in columns(each, measure).items()}


def _boundary(runs: pd.DataFrame, x: str) -> Estimate:
    discriminates = runs["phase"].isin(DISCRIMINATION)
    cells = discriminates.groupby(runs[x])
    first, last = majority(cells.sum(), cells.size())[[0, -1]]
    if first * last >= 0:
        return Estimate()
    transition = Transition(runs[x].min(), runs[x].max(), is_rising=last > 0)
    transition.add(runs[x], discriminates)
    return transition.place


def _growth(order: pd.DataFrame) -> Estimate:
    """`order` has a row for each replicate, and a column for each size and value."""
    values, sizes = order.to_numpy(), order.columns.get_level_values(0).to_numpy()
    distinct, starts = np.unique(sizes, return_index=True)

    def slope(rows: np.ndarray) -> float:
        peaks = np.maximum.reduceat(sizes * values[rows].var(0), starts)
        return float(np.polyfit(np.log(distinct), np.log(np.maximum(peaks, 1e-300)), 1)[0])

    slopes = [slope(rows) for rows in np.random.default_rng(0).integers(len(order), size=(RESAMPLES, len(order)))]
    low, high = np.quantile(slopes, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    return Estimate(slope(np.arange(len(order))), n=len(order), ends=(low, high))


def _figure(table: pd.DataFrame, x: str) -> Figure:
    figure, axes = panels(1, 3, 12, 4.1)
    for ax, (name, title) in zip(axes, TITLES.items(), strict=True):
        for k, (size, rows) in enumerate(table.groupby("agents")):
            draw_band(ax, rows[x], rows, name, k, f"{size} agents")
        ax.set(title=title, xlabel=AXES.get(x, x))
        ax.grid(axis="y", color=PALE)
    axes[0].set_ylim(min(axes[0].get_ylim()[0], -0.05), 1.05)
    axes[1].set_ylim(bottom=0)
    axes[2].set_ylim(np.clip(axes[2].get_ylim()[0], -2, 0), 0.75)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(MARKERS))
    return figure
