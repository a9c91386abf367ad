"""The probes' pictures: measured updates over the rule's modulation functions."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...analysis.style import BLUE, GREY, INK, ORANGE, SKY, VERMILION, panels
from ...cognition.rules.rule import modulation

RECORD_COLORS = (VERMILION, ORANGE, INK, SKY, BLUE)
AGREEMENT = "belief in what the source says, before it speaks (probit)"


def over_the_rule(cases: pd.DataFrame, fits: dict[str, tuple[str, float]]) -> Figure:
    """A panel for each measured column in `fits`, which gives the function that it is compared with and its scale."""
    figure, axes = panels(1, len(fits), 3 + 4.5 * len(fits), 4.6)
    for ax, (column, (function, scale)) in zip(axes, fits.items(), strict=True):
        cells = cases.groupby(["record", "support"])[["h_w", "h_mu", column]].mean()
        reach = np.linspace(min(cells["h_w"].min(), -0.5) - 0.2, max(cells["h_w"].max(), 0.5) + 0.2, 100)
        for (record, own), color, marker in zip(cells.groupby("record"), RECORD_COLORS, "vsoD^", strict=False):
            ax.plot(reach, scale * getattr(modulation(reach, own["h_mu"].mean()), function), color=color, lw=1.2)
            ax.plot(own["h_w"], own[column], marker, color=color, label=f"{record:.0%}")
        ax.axhline(0, color=GREY, lw=0.8, zorder=0)
        ax.set(xlabel=AGREEMENT, title=f"{column.replace('_', ' ')}; lines are {scale:.2f} F_{function[2:]}")
        ax.xaxis.label.set_size(10)
    figure.legend(*axes[0].get_legend_handles_labels(), title="source right", loc="outside right center")
    return figure


def by_label(cases: pd.DataFrame, b: float) -> Figure:
    figure, (ax,) = panels(1, 1, 8, 4.6)
    for own, color, marker, label in [
        (True, BLUE, "o", "source with own label"),
        (False, ORANGE, "s", "with the other"),
    ]:
        levels = cases[cases["own_label"] == own].groupby("support")
        means = levels[["belief", "distrust_change"]].mean()
        errors = 2 * levels["distrust_change"].sem()
        ax.errorbar(
            means["belief"],
            -means["distrust_change"],
            errors,
            fmt=marker,
            ls="none" if np.isnan(b) else "-",
            color=color,
            label=label,
        )
        if not np.isnan(b):
            ax.axvline(-b if own else b, color=color, ls=":", lw=1.2)
    ax.axhline(0, color=GREY, lw=0.8, zorder=0)
    ax.set(
        xlabel=AGREEMENT,
        ylabel="change in trust (probit), ± 2 errors",
        title="no b" if np.isnan(b) else f"b = {b:z.2f}",
    )
    ax.legend(loc="lower right")
    return figure
