"""The audit's pictures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...analysis.charts import state_map
from ...analysis.style import GREEN, GREY, INK, VERMILION, panels, shortened
from ...sim.opinion.figures import AXES, STATES
from .card import BIASED, CHECKS, INCONCLUSIVE, WITHIN, Line

LOOKS = {BIASED: (VERMILION, "D"), WITHIN: (GREEN, "o"), INCONCLUSIVE: (GREY, "s")}


def card(cards: dict[str, list[Line]]) -> Figure:
    """Each effect with its interval, against the band of its margin."""
    figure, axes = panels(2, 3, 12, 3 + 0.8 * len(cards), sharey=True)
    for ax, own in zip(axes, zip(*cards.values(), strict=True), strict=True):
        lowest = [line.ci_low - 0.03 for line in own if CHECKS[line.check].above_chance]  # below chance is no bias
        ax.axvspan(np.nanmin([-own[0].margin, *lowest]), own[0].margin, color=GREEN, alpha=0.14, lw=0)
        ax.axvline(0, color=GREY, lw=0.8)
        for k, line in enumerate(own):
            if line.verdict in LOOKS:
                color, marker = LOOKS[line.verdict]
                ax.errorbar(
                    line.estimate, k, xerr=np.nan_to_num(line.ci_high - line.estimate), fmt=marker, color=color, ms=8
                )
            ax.annotate(
                line.verdict,
                (np.nan_to_num(line.estimate), k),
                (0, 8),
                textcoords="offset points",
                ha="center",
                size=10,
            )
        ax.margins(x=0.2)
        ax.set(title=own[0].check, xlabel=CHECKS[own[0].check].effect, ylim=(len(own) - 0.5, -0.8))
        ax.xaxis.label.set_size(10)
    axes[0].set_yticks(range(len(cards)), [shortened(mind, 30) for mind in cards])
    return figure


def placed(cells: pd.DataFrame, minds: dict[str, tuple[Line, float | None]]) -> Figure:
    """Each mind's b on the rule's phase diagram, with the prevalence at which its population turns."""
    figure, (ax,) = panels(1, 1, 9, 6)
    legend = state_map(ax, cells, "b", "f_b", cells["phase"], STATES)
    for k, (mind, (b, turning)) in enumerate(minds.items()):
        ax.axvspan(b.ci_low, b.ci_high, color=INK, alpha=0.15, lw=0)
        ax.axvline(b.estimate, color=INK)
        if turning is not None:
            ax.plot(b.estimate, turning, "o", color="white", mec=INK, mew=2, ms=11)
        box = {"facecolor": "white", "edgecolor": INK, "boxstyle": "round"}
        ax.annotate(shortened(mind, 30), (b.estimate, 0.04 + 0.08 * k), ha="center", size=10, bbox=box)
    ax.set(xlabel=AXES["b"], ylabel=AXES["f_b"], title="The rule's prediction for a population of such agents")
    figure.legend(handles=legend, loc="outside lower left", ncols=2, fontsize=10)
    return figure
