"""The consensus games' pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ...analysis.style import GREY, INK, MARKERS, SERIES, panels, shortened
from .log import Graph


def circle(graph: Graph) -> np.ndarray:
    """Places on a circle, with the bearers of a label side by side."""
    angles = 2 * np.pi * np.argsort(np.argsort(np.array(graph.labels), kind="stable")) / len(graph.labels)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def draw_agreement(ax: Axes, graph: Graph, groups: Sequence[Any], title: str) -> None:
    """A line is as thick as the times that one of its two agents followed the other."""
    places, strength = circle(graph), np.triu(graph.matched + graph.matched.T)
    ties = np.argwhere(strength)
    widths = 0.5 + 5 * strength[strength > 0] / max(strength.max(), 1)
    ax.add_collection(LineCollection(list(places[ties]), colors=GREY, linewidths=widths, alpha=0.55, zorder=0))
    for k, group in enumerate(sorted(set(groups))):
        x, y = places[[each == group for each in groups]].T
        size, marker = min(260, 5000 / len(places)), MARKERS[k % len(MARKERS)]
        ax.scatter(
            x, y, size, [*SERIES, INK][k % 8], marker=marker, edgecolors="white", label=shortened(str(group), 20)
        )
    for name, place in zip(graph.names, places, strict=True) if len(places) <= 30 else []:
        ax.text(1.25 * place[0], 1.2 * place[1], shortened(name, 12), ha="center", va="center", size=9)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, markerscale=0.6, fontsize=10, columnspacing=0.8)
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_title(title, loc="center")
    ax.set_axis_off()


def agreement(graph: Graph) -> Figure:
    views = {"By label": graph.labels} | ({} if graph.families == graph.labels else {"By true family": graph.families})
    found = (
        ["none found"] * len(graph.names)
        if graph.communities is None
        else [f"community {k + 1}" for k in graph.communities]
    )
    figure, axes = panels(1, len(views) + 1, 4.4 * (len(views) + 1), 5)
    figure.set_layout_engine("compressed")  # with round axes, the plain layout leaves a legend too little room
    for ax, (title, groups) in zip(axes, (views | {"Communities found": found}).items(), strict=True):
        draw_agreement(ax, graph, groups, title)
    return figure
