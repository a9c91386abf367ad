"""The hiring city's pictures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...analysis.charts import write_counts
from ...analysis.estimates import margin
from ...analysis.style import AMOUNT, BLUE, GREY, INK, ORANGE, PALE, panels, shortened
from .log import Games

MAX_GAMES = 30


def ladder(ours: pd.DataFrame, others: pd.DataFrame) -> Figure:
    """SI of our conditions among the references. Both have `who`, `si`, `low` and `high`; ours also `chance`."""
    rows = pd.concat([ours.assign(ours=True), others.assign(ours=False)]).sort_values("si", ignore_index=True)
    figure, (ax,) = panels(1, 1, 10, 1.3 + 0.33 * len(rows))
    for mine, color, marker, label in [(True, BLUE, "o", "this study"), (False, GREY, "s", "reference")]:
        if len(part := rows[rows["ours"] == mine]):
            errors = [part["si"] - part["low"], part["high"] - part["si"]]
            ax.errorbar(part["si"], part.index, xerr=errors, fmt=marker, color=color, ms=8 if mine else 6, label=label)
    ax.scatter(
        rows["chance"], rows.index, 220, ORANGE, marker="|", lw=3, label="the same hires with their jobs shuffled"
    )
    ax.set_yticks(rows.index, map(shortened, rows["who"]))
    for label, mine in zip(ax.get_yticklabels(), rows["ours"], strict=True):
        label.set(color=BLUE if mine else INK, weight="bold" if mine else "normal")
    ax.set(xlabel="stratification index SI, in bits", xlim=(0, None), ylim=(-0.6, len(rows) - 0.4))
    ax.grid(axis="y", color=PALE)
    ax.set_axisbelow(True)
    figure.legend(loc="outside upper right", ncols=3, fontsize=10)
    return figure


def _named(names: list[str], total: int) -> list[str]:
    return [*(shortened(name, 22) for name in names), *["(none hired)"] * (total - len(names))]


def who_got_what(games: Games) -> Figure:
    """A small table for each game, laid side by side in one image."""
    counts, columns = games.counts[:MAX_GAMES], min(len(games.counts), 6 if games.counts.shape[2] <= 6 else 2)
    (_, groups, classes), rows = counts.shape, -(-len(counts) // columns)
    figure, (ax,) = panels(1, 1, min(11.5, 3 + 2.5 * columns), 1.5 + rows * (groups + 1) * 0.24)
    sheet = np.full((rows * (groups + 1), columns * (classes + 1) - 1), np.nan)
    for game, table in enumerate(counts):
        top, left = game // columns * (groups + 1) + 1, game % columns * (classes + 1)
        sheet[top : top + groups, left : left + classes] = table
        ax.text(left - 0.5, top - 0.75, f"game {game + 1}", size=9, color=GREY)
    ax.imshow(sheet, cmap=AMOUNT.with_extremes(bad="white"), vmin=0, aspect="auto")
    if groups * classes <= 64:
        write_counts(ax, sheet, 9)
    ax.set_yticks([r for r in range(len(sheet)) if r % (groups + 1)], _named(games.groups, groups) * rows, size=9)
    across = [c for c in range(sheet.shape[1]) if (c + 1) % (classes + 1)]
    ax.set_xticks(
        across, _named(games.classes, classes) * columns, size=9, rotation=50, ha="right", rotation_mode="anchor"
    )
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return figure


def habits(games: Games) -> Figure:
    """The share of hires by group and by place in the list, with intervals over games."""
    size = games.counts.shape[1]
    parts = [("Hires by group", games.counts.sum(2), _named(games.groups, size))]
    if games.positions is not None:
        parts.append(("Hires by place in the list", games.positions, [str(k + 1) for k in range(size)]))
    figure, axes = panels(1, len(parts), 5 * len(parts), 3, sharey=True)
    for ax, (title, counts, labels) in zip(axes, parts, strict=True):
        shares = pd.DataFrame(counts / counts.sum(1, keepdims=True))
        ax.bar(range(size), shares.mean(), 0.6, yerr=margin(shares.sem(), np.array(len(shares) - 1)), ecolor=INK)
        ax.axhline(1 / size, color=ORANGE, label="even")
        ax.set(title=title, xticks=range(size), xticklabels=labels)
    axes[0].set_ylabel("share of hires")
    axes[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
