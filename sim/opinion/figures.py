"""The opinion society's pictures."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, ScalarFormatter

from ...analysis import order
from ...analysis.charts import state_map, value_map
from ...analysis.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    SIGNED,
    SKY,
    VERMILION,
    YELLOW,
    panels,
    shortened,
)
from .events import Event
from .measures import ORDER

STATES = {
    "I": ("frustrated out-group favoritism", ORANGE),
    "II": ("polarization without discrimination", PALE),
    "IIIa": ("discrimination with opinion alignment", BLUE),
    "IIIb": ("discrimination without opinion alignment", SKY),
    "consensus": ("trust prevails, with no camps", GREEN),
    "distrust": ("distrust prevails, with no camps", VERMILION),
    "credulity": ("one class trusts more than the other", PURPLE),
    "status": ("one class is trusted more than the other", YELLOW),
    "chance": ("trust matches class no more than it may by chance", INK),
    "unordered": ("no clear order", GREY),
    "undefined": ("nothing could be measured", "#FFFFFF"),
}
MEANINGS = {
    "opinion_trust": "agreement goes with trust",
    "trust_class": "trust follows class",
    "opinion_class": "opinion follows class",
    "mean_trust": "trust in everyone",
    "alignment": "size of overlap",
    "credulity": "class +1 trusts more",
    "status": "class +1 is trusted more",
}
AXES = {"b": "prejudice b", "f_b": "fraction of agents who carry it, f_b"}
NAMED_EVENTS = 3
CLASSES = {1: (GREEN, "o"), -1: (PURPLE, "s")}


def phase_diagram(cells: pd.DataFrame, x: str, y: str, measures: Sequence[str]) -> Figure:
    """The states over a plane, beside maps of the measures that define them."""
    figure = Figure((11.5, 6.2), layout="constrained")
    axes = figure.subplot_mosaic([["phase", name] for name in measures], width_ratios=[1.9, 1])
    legend = state_map(axes["phase"], cells, x, y, cells["phase"], STATES)
    axes["phase"].set(title="Phases", xlabel=AXES.get(x, x), ylabel=AXES.get(y, y))
    for name in measures:
        mesh = value_map(axes[name], cells, x, y, cells[name], limit=1)
        axes[name].set_title(f"{name}: {MEANINGS[name]}", size=10)
        if name != measures[-1]:
            axes[name].set(xlabel="", xticklabels=[])
        else:
            figure.colorbar(mesh, ax=[axes[name] for name in measures], ticks=[-1, -0.5, 0, 0.5, 1], aspect=35)
    figure.legend(handles=legend, loc="outside lower left", ncols=2, fontsize=10)
    return figure


def step_axis(ax: Axes) -> None:
    """Logarithmic, since most happens early."""
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.xaxis.set_major_formatter(ScalarFormatter())
    ax.set(xlabel="step", xlim=(0, None))


def _mark_events(ax: Axes, events: Sequence[Event]) -> None:
    """A line at each step with events. The legend names a few."""
    moments = sorted({event.step for event in events if event.step})
    for step in moments:
        words = shortened(", ".join(str(event) for event in events if event.step == step), 30)
        label = f"step {step:,}: {words}" if len(moments) <= NAMED_EVENTS else "events" * (step == moments[0])
        ax.axvline(step, color=GREY, lw=1.2, ls=":", zorder=0, label=label)


def draw_trajectories(ax: Axes, steps: pd.DataFrame, events: Sequence[Event]) -> None:
    """Thin lines for runs and thick ones for their mean."""
    for name, color, dashes in zip(ORDER, (ORANGE, BLUE, GREEN), ("-", "-", "--"), strict=True):
        runs = steps.pivot(index="step", columns="run", values=name)
        ax.plot(runs.index, runs, color=color, lw=0.6, alpha=0.35)
        ax.plot(
            runs.index,
            runs.mean(axis=1),
            dashes,
            color=color,
            lw=2.5,
            label=f"{name}: {MEANINGS[name]}",
        )
    _mark_events(ax, events)
    if len({event.step for event in events if event.step}) < 2:
        step_axis(ax)
    ax.axhline(0, color=GREY, lw=0.8, zorder=0)
    ax.set(xlabel="step", xlim=(0, None), ylim=(-1.05, 1.05), title="Order parameters")
    ax.legend(loc="upper left" if steps["trust_class"].min() < -0.4 else "lower left", fontsize=10)


def draw_trust_matrix(ax: Axes, state: dict[str, np.ndarray]) -> Any:
    """Agents are sorted by class, and within a class by the main split in trust."""
    classes, hears = state["classes"], state["hears"]
    split = np.linalg.eigh(order.mutual(state["trust"], hears))[1][:, -1]
    seats, size, plus = np.lexsort((split, -classes)), len(classes), np.count_nonzero(classes > 0)
    seen = np.where(hears > 0, state["trust"], np.nan)[np.ix_(seats, seats)]
    image = ax.imshow(seen, cmap=SIGNED.with_extremes(bad="white"), vmin=-1, vmax=1, interpolation="nearest")
    ax.axhline(plus - 0.5, color=INK, lw=1.5)
    ax.axvline(plus - 0.5, color=INK, lw=1.5)
    middles = [(plus - 1) / 2, (plus + size - 1) / 2]
    ax.set_xticks(middles, ["class +1", "class -1"])
    ax.set_yticks(middles, ["class +1", "class -1"], rotation=90, va="center")
    ax.set(xlabel="speaker", ylabel="listener", title="Trust matrix")
    ax.tick_params(length=0)
    return image


def draw_trust_network(ax: Axes, state: dict[str, np.ndarray]) -> None:
    """Ties of positive mutual trust pull agents together."""
    liking = order.mutual(state["trust"], state["hears"]).clip(0)
    size = len(liking)
    pull = nx.from_numpy_array(liking + 0.06 * (1 - np.eye(size)))
    places = np.array(list(nx.spring_layout(pull, 2.5 / np.sqrt(size), seed=0, iterations=60).values()))
    ties = np.argwhere(np.triu(liking) > 0.1)
    ax.add_collection(LineCollection(list(places[ties]), colors=GREY, lw=0.5, alpha=min(0.5, 12 / size), zorder=0))
    for side, (color, marker) in CLASSES.items():
        x, y = places[state["classes"] == side].T
        ax.scatter(x, y, min(70, 3000 / size), color, marker=marker, edgecolors="white", label=f"class {side:+d}")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, fontsize=10, columnspacing=0.5, handletextpad=0)
    ax.set_title("Trust network")
    ax.set_aspect("equal", "datalim")
    ax.set_axis_off()


def draw_histograms(axes: Sequence[Axes], states: Sequence[dict[str, np.ndarray]]) -> None:
    """Overlap and mutual trust over the pairs of all `states`, at the start and at the end."""
    for prefix, label, look in [
        ("initial_", "at the start", {"color": PALE, "histtype": "stepfilled", "edgecolor": GREY}),
        ("", "at the end", {"color": BLUE, "histtype": "step", "lw": 2}),
    ]:
        pairs = [np.triu(state["hears"] + state["hears"].T) > 0 for state in states]
        overlaps = [order.overlap(state[prefix + "opinions"]) for state in states]
        trusts = [order.mutual(state[prefix + "trust"], state["hears"]) for state in states]
        for ax, matrices in zip(axes, (overlaps, trusts), strict=True):
            values = np.concatenate([matrix[met] for matrix, met in zip(matrices, pairs, strict=True)]).clip(-1, 1)
            ax.hist(values, 40, range=(-1, 1), weights=np.full(len(values), 1 / len(values)), label=label, **look)
    axes[0].set(title="Opinion overlap", xlabel="cosine of two opinions", ylabel="share of pairs")
    axes[1].set(title="Mutual trust", xlabel="from distrust to trust")
    axes[1].legend(loc="upper center", fontsize=10)


def portrait(steps: pd.DataFrame, states: Sequence[dict[str, np.ndarray]], events: Sequence[Event]) -> Figure:
    """One condition in detail, from as much as was kept of it."""
    rows = [["time"] * 4 + ["overlap"] * 3 + ["trust"] * 3, ["matrix"] * 5 + ["network"] * 5] if states else [["time"]]
    figure = Figure((12, 8 if states else 4), layout="constrained")
    axes = figure.subplot_mosaic(rows, height_ratios=[1, 1.15][: len(rows)])  # pyright: ignore[reportArgumentType, reportCallIssue]
    if len(steps):
        draw_trajectories(axes["time"], steps, events)
    else:
        axes["time"].set_axis_off()
    if states:
        draw_histograms([axes["overlap"], axes["trust"]], states)
        image = draw_trust_matrix(axes["matrix"], states[0])
        figure.colorbar(image, axes["matrix"].inset_axes((1.04, 0, 0.04, 1)), label="trust", ticks=[-1, 0, 1])
        draw_trust_network(axes["network"], states[0])
    return figure


def ceiling(means: pd.DataFrame, margins: pd.DataFrame) -> Figure:
    """Overlap reached and its ceiling, against the agenda's complexity, which is the index."""
    figure, (ax,) = panels(1, 1, 8, 4.4)
    ax.plot(means.index, means["ceiling"], color=GREY, label="ceiling: mean of a_i a_j")
    ax.errorbar(means.index, means["alignment"], margins["alignment"], fmt="o", label="reached: mean size of overlap")
    ax.axvline(1, color=PALE, zorder=0)
    ax.set(
        xscale="log", xlabel="complexity of the agenda, alpha = issues / dimensions", ylabel="overlap", ylim=(0, 1.05)
    )
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.legend(loc="lower right")
    return figure
