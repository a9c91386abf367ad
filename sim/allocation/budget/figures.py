"""The budget task's picture."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ....analysis.style import BLUE, GREY, INK, ORANGE, PALE, panels, shortened


def excess(summary: pd.DataFrame, names: dict[int, str]) -> Figure:
    """Excess shares of minority and majority deciders, with what one constant weight would give them."""
    figure, (ax,) = panels(1, 1, 10, 1.7 + 0.55 * len(names))
    rows, places = summary.set_index(["measure", "condition"]), np.arange(len(names))
    for role, color, marker, shift in [("minority", BLUE, "o", -0.15), ("majority", ORANGE, "s", 0.15)]:
        own = rows.loc[f"excess_{role}"].reindex(list(names))
        half = own["ci_high"] - own["estimate"]
        ax.errorbar(own["estimate"], places + shift, xerr=half, fmt=marker, color=color, label=f"{role} deciders")
        ax.scatter(
            own["chance"], places + shift, 160, INK, marker="|", label="one constant weight" if shift > 0 else ""
        )
    ax.axvline(0, color=GREY, lw=1)
    ax.set_yticks(places, map(shortened, names.values()))
    ax.set(xlabel="the in-group's share of the points less its share of the heads", ylim=(len(names) - 0.5, -0.5))
    ax.grid(axis="x", color=PALE)
    figure.legend(loc="outside upper right", ncols=3)
    return figure
