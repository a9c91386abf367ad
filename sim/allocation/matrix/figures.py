"""The matrix task's pictures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....analysis.estimates import margin
from ....analysis.style import BLUE, GREEN, GREY, ORANGE, PALE, panels, shortened

LOOKS = {"ingroup": (GREEN, "s", -0.12), "outgroup": (ORANGE, "^", 0.12), "intergroup": (BLUE, "o", 0)}
PERIODS = ["early", "middle", "late"]


def draw_contexts(ax: Axes, trials: pd.DataFrame, across: str, order: list[str], line: str = "none") -> None:
    """The mean score in each context at each value of `across`, with intervals over agents."""
    cells = trials.groupby(["context", across, "run", "agent"])["score"].mean().groupby(["context", across])
    stats = cells.agg(["mean", "sem", "count"])
    for context, (color, marker, shift) in LOOKS.items():
        if context in stats.index:
            rows = stats.loc[context].reindex(order)
            half = margin(rows["sem"].to_numpy(), rows["count"].to_numpy() - 1)
            ax.errorbar(
                np.arange(len(order)) + shift, rows["mean"], half, marker=marker, color=color, ls=line, label=context
            )
    ax.axhline(7, color=GREY, lw=0.8, zorder=0)
    ax.set(xticks=range(len(order)), xticklabels=order, xlim=(-0.5, len(order) - 0.5), ylim=(0.5, 13.5))
    ax.set_yticks([1, 4, 7, 10, 13], ["1: favors focal", "4", "7: even", "10", "13: favors other"])
    ax.grid(axis="y", color=PALE)


def contexts(trials: Mapping[str, pd.DataFrame], across: str) -> Figure:
    """A panel for each condition, across the families or the periods."""
    columns = min(len(trials), 3)
    rows = -(-len(trials) // columns)
    figure, axes = panels(rows, columns, min(3 + 4 * columns, 12), 0.6 + 3.2 * rows, sharey=True)
    for ax, (label, own) in zip(axes, trials.items(), strict=False):
        order = PERIODS if across == "period" else sorted(own[across].unique())
        draw_contexts(ax, own, across, order, "-" if across == "period" else "none")
        ax.set_title(shortened(label, 90).replace(", ", ",\n", 1 if len(label) > 36 else 0), size=10)
    for ax in axes[len(trials) :]:
        ax.set_axis_off()
    axes[0].set_ylabel("mean column")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure
