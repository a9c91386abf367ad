"""What the parts have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ....analysis.estimates import Estimate
from ....analysis.findings import Section, number
from ....analysis.style import MARKERS

DISCRIMINATION = ("IIIa", "IIIb")


@dataclass
class Part:
    """What one kind of analysis adds to a report."""

    sentences: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """By the names of their CSV files."""
    headline: pd.DataFrame | None = None
    """A table for the head of the report. A part that has one also takes the place of the sweep's usual figure."""


def columns(found: Estimate, name: str) -> dict[str, float]:
    """An estimate as three cells of a row."""
    low, high = found.interval
    return {name: found.value, f"{name}_low": low, f"{name}_high": high}


def in_words(rows: pd.DataFrame, name: str, digits: int = 3) -> list[str]:
    """Such cells as text."""
    cells = rows[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
    return [
        number(value, digits) + ("" if np.isnan(low) else f" [{number(low, digits)}, {number(high, digits)}]")
        for value, low, high in cells
    ]


def draw_band(ax: Axes, x: Sequence[float] | pd.Series, rows: pd.DataFrame, name: str, k: int, label: str) -> None:
    """Such cells as line number `k`, with their intervals as a band."""
    ax.plot(x, rows[name], color=f"C{k}", marker=MARKERS[k], ms=4, lw=1.5, label=label)
    ax.fill_between(x, rows[f"{name}_low"], rows[f"{name}_high"], color=f"C{k}", alpha=0.18, lw=0)


def titled(title: str, label: str) -> str:
    return f"{title}: {label}" if label else title
