"""What follows from a sweep over b and f_b: how strong, and how common, a prejudice has to be."""

import numpy as np
import pandas as pd

from ...analysis import charts
from ...analysis.findings import Record
from .physics.shared import DISCRIMINATION

FEWEST_VALUES, MOST_SLICES, TOP = 4, 3, 0.95


def needed(record: Record, cells: pd.DataFrame) -> list[str]:
    """For each of a few slices of the sweep. `cells` has each condition's phase."""
    axes = [name for name in ("b", "f_b") if name in charts.numeric_axes(record, FEWEST_VALUES)]
    parts = charts.slices(record, axes) if axes else []
    said = []
    for label, part in parts if len(parts) <= MOST_SLICES else []:
        part = part[["b", "f_b"]].assign(discriminates=cells["phase"].isin(DISCRIMINATION))[part["b"] >= 0]
        clauses = [clause for along in axes if (clause := _clause(part, along))]
        if clauses:
            said.append(f"{label}{': ' * bool(label)}Discrimination sets in {', and '.join(clauses)}.")
    return said


def _clause(cells: pd.DataFrame, along: str) -> str:
    """Along the rows in which the other parameter is largest."""
    other = "f_b" if along == "b" else "b"
    top = cells[cells[other] >= TOP * cells[other].max()]
    shares = top.groupby(along)["discriminates"].mean()
    wrong_below = shares.cumsum()
    wrong_above = (1 - shares).sum() - (1 - shares).cumsum()
    last = int((wrong_below + wrong_above).round(9).argmin()) if len(shares) else 0
    if last + 1 >= len(shares) or shares.iloc[: last + 1].mean() >= 0.5:
        return ""
    low, high = shares.index[last : last + 2]
    onset = (
        f"at about {along} = {np.mean([low, high]):.2f}"
        if high - low < 0.05
        else f"between {along} = {low:.2g} and {high:.2g}"
    )
    most = top[other].max()
    return (
        f"{onset} if {most:.0%} of the agents have the prejudice"
        if along == "b"
        else f"{onset} if its strength is b = {most:.2g}"
    )
