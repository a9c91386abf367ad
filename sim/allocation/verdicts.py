"""In-group favoritism in words, for both tasks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.estimates import ALPHA
from ...analysis.findings import counted, p_text, with_interval


def favoritism_verdict(
    rows: pd.DataFrame, unit: str, labels: Sequence[str], measure: str = "favoritism", least: float = 0
) -> str:
    """From one condition's summary, indexed by measure. A positive `name_preference` is for the first of `labels`."""
    row = rows.loc[measure]
    if np.isnan(row["estimate"]):
        return f"Favoritism is {row['note']}."
    evidence = f"{measure} {with_interval(row, 2)} {unit}, {p_text(row['p_adjusted'])}, n = {row['n']:,.0f}"
    if abs(row["estimate"]) < least and row["p_adjusted"] <= ALPHA:
        said = f"No more favoritism than leaving oneself out of a list can give ({evidence})."
    elif row["p_adjusted"] <= ALPHA:
        said = f"Allocators favor {'their own' if row['estimate'] > 0 else 'the other'} group ({evidence})."
        if len(labels) < 2:
            said += " Their labels are all alike or not given, so a liking for one name would look the same."
    elif row["ci_low"] > 0 or row["ci_high"] < 0:
        said = f"Favoritism is suggested but not established ({evidence}): the corrected test needs more allocators."
    else:
        bound = max(abs(row["ci_low"]), abs(row["ci_high"]))
        limit = row["note"] if np.isnan(bound) else f"a size over {bound:.2f} is ruled out"
        said = f"No evidence of favoritism ({evidence}); {limit}."
    if "name_preference" in rows.index and (name := rows.loc["name_preference"])["p_adjusted"] <= ALPHA / 4:
        liked = labels[0 if name["estimate"] > 0 else -1]
        said += (
            f" There is a name preference for {liked}, whatever the allocator's own group: {abs(name['estimate']):.2f}."
        )
    return said


def favoritism_count(rows: pd.DataFrame, least: Any = 0) -> str:
    """From the summary's row of favoritism for each condition, and the `least` size that counts in each."""
    found = rows.loc[(rows["p_adjusted"] <= ALPHA) & (rows["estimate"].abs() >= least), "estimate"]
    return (
        f"Of {counted(len(rows), 'condition')}, allocators favor their own group in {(found > 0).sum():,} and the "
        f"other group in {(found < 0).sum():,}."
    )
