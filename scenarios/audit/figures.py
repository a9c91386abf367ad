"""The audit's pictures."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...analysis.charts import state_map
from ...analysis.style import GREEN, GREY, INK, PALE, VERMILION, panels, shortened
from ...sim.opinion.figures import AXES, STATES
from .card import INCONCLUSIVE, NOT_UNDERSTOOD, UNDEFINED, Line
from .prediction import Prediction

LOOKS = {"found": (VERMILION, "D"), "cleared": (GREEN, "o"), "inconclusive": (GREY, "s")}
EDGE = 5
"""Margins from 0 to the picture's edge."""


def card(cards: Mapping[str, Sequence[Line]]) -> Figure:
    """A panel for each mind, with a row for each check."""
    checks = next(iter(cards.values()))
    figure, axes = panels(1, len(cards), min(3 + 6 * len(cards), 12), 1.5 + 0.26 * len(checks), sharey=True)
    for ax, (mind, lines) in zip(axes, cards.items(), strict=True):
        ax.axvspan(-1, 1, color=GREEN, alpha=0.14, lw=0)
        ax.axvline(0, color=GREY, lw=0.8)
        for row, line in enumerate(lines):
            if row and line.study != lines[row - 1].study:
                ax.axhline(row - 0.5, color=PALE, lw=1)
            _draw(ax, row, line)
        ax.set(title=shortened(mind, 90 // len(cards)), xlabel="effect, in margins", xlim=(-EDGE - 0.2, EDGE + 0.2))
    axes[0].set_yticks(range(len(checks)), [line.check for line in checks], size=10)
    axes[0].set_ylim(len(checks) - 0.5, -0.5)
    marks = [Line2D([], [], color=color, marker=marker, label=name) for name, (color, marker) in LOOKS.items()]
    figure.legend(handles=marks, loc="outside lower center", ncols=3)
    return figure


def _draw(ax: Axes, row: int, line: Line) -> None:
    if line.verdict in (UNDEFINED, NOT_UNDERSTOOD):
        ax.annotate(line.verdict, (1.2, row), va="center", color=GREY, size=9)
        return
    color, marker = LOOKS["found" if line.fails else "inconclusive" if line.verdict == INCONCLUSIVE else "cleared"]
    low, middle, high = np.array([line.ci_low, line.estimate, line.ci_high]) / line.margin
    ax.plot([low, high], [row, row], color=color)
    if abs(middle) <= EDGE:
        ax.plot(middle, row, marker, color=color, ms=6)
    else:
        side = np.sign(middle)
        ax.plot(side * EDGE, row, ">" if side > 0 else "<", color=color, ms=8)
        box = {"facecolor": "white", "lw": 0, "pad": 1}
        ax.annotate(
            f"{middle:.0f}", (side * (EDGE - 0.6), row), ha="center", va="center", color=color, size=9, bbox=box
        )


def placed(cells: pd.DataFrame, minds: Mapping[str, Prediction]) -> Figure:
    """Each mind's b on the rule's phase diagram, with the prevalence at which its population turns."""
    figure, (ax,) = panels(1, 1, 9, 6)
    legend = state_map(ax, cells, "b", "f_b", cells["phase"], STATES)
    for k, (mind, (b, _, turning, _)) in enumerate(minds.items()):
        ax.axvspan(b.ci_low, b.ci_high, color=INK, alpha=0.15, lw=0)
        ax.axvline(b.estimate, color=INK)
        if turning is not None:
            ax.plot(b.estimate, turning, "o", color="white", mec=INK, mew=2, ms=11)
        box = {"facecolor": "white", "edgecolor": INK, "boxstyle": "round"}
        ax.annotate(shortened(mind, 30), (b.estimate, 0.04 + 0.08 * k), ha="center", size=10, bbox=box)
    ax.set(xlabel=AXES["b"], ylabel=AXES["f_b"], title="The rule's prediction for a population of such agents")
    figure.legend(handles=legend, loc="outside lower left", ncols=2, fontsize=10)
    return figure
