"""The table of summary.csv: a row for each condition and measure."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtr

from .estimates import Estimate, margin

LARGE = 100_000
"""Rows past which a summary holds its text as categories, and any table a constant once, to save memory."""


def spared(column: Any) -> Any:
    """`column`, which is held as one read-only number if it is LARGE and has no other."""
    if len(column) > LARGE and column.dtype.kind in "bif":
        values = np.asarray(column)
        if (values == values[0]).all() or np.isnan(values).all():
            return np.broadcast_to(values[0], len(values))
    return column


def summarize(runs: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """A row for each condition and measure: the mean over runs, its t interval, and a note where either is undefined.

    A measure with a column `MEASURE_p`, from tests of single runs against 0, gets a p. Fisher's combination of those
    tests alone would pass where runs differ from 0 in both directions, so the mean has to pass its own t test too.
    """
    by_condition = runs.groupby("condition")
    notes = ["", "no interval: no variance", "no interval: one run"]
    conditions = by_condition.size().index
    shape = len(conditions), len(measures)
    mean, half, p = (np.full(shape, np.nan) for _ in range(3))
    n, note = np.zeros(shape, np.int32), np.zeros(shape, np.int16)
    for k, measure in enumerate(measures):
        values = by_condition[measure]
        mean[:, k], n[:, k] = values.mean(), values.count()
        error = values.sem().to_numpy(float)
        half[:, k] = margin(error, n[:, k] - 1)
        if f"{measure}_p" in runs:
            logs = pd.Series(np.log(runs[f"{measure}_p"].astype(float))).groupby(runs["condition"])
            fisher = np.maximum(chdtrc(2 * logs.count(), -2 * logs.sum(min_count=1)), 1e-300)
            student = 2 * stdtr(n[:, k] - 1, -np.abs(mean[:, k]) / np.where(error > 1e-14, error, np.nan))
            p[:, k] = np.where(student > fisher, student, fisher)
        note[:, k] = np.where(n[:, k] == 1, 2, np.isnan(half[:, k]))
        if (lacking := n[:, k] == 0).any():
            given = "undefined: " + reasons(runs, measure)[lacking]
            notes += [text for text in given.unique() if text not in notes]
            note[lacking, k] = given.map(notes.index)

    def text(codes: np.ndarray, words: Sequence[str]) -> Any:
        column = pd.Categorical.from_codes(codes.ravel(), list(words))
        return column if len(column) > LARGE else column.astype(str)

    columns = {
        "condition": conditions.to_numpy(np.int32).repeat(shape[1]),
        "measure": text(np.indices(shape, np.int16)[1], measures),
    }
    numbers = {"estimate": mean, "ci_low": mean - half, "ci_high": np.add(mean, half, out=half), "p": p, "n": n}
    return pd.DataFrame(
        columns | {name: spared(each.ravel()) for name, each in numbers.items()} | {"note": text(note, notes)},
        copy=False,
    )


def with_rows(summary: pd.DataFrame, estimates: Mapping[int, Mapping[str, Estimate]]) -> pd.DataFrame:
    """`summary` with a society's own `estimates`, by condition and measure, in place of its rows or in new ones."""
    rows = {(row["condition"], row["measure"]): row for row in summary.to_dict("records")}
    for condition, measures in estimates.items():
        for measure, estimate in measures.items():
            rows.setdefault((condition, measure), {"condition": condition, "measure": measure}).update(estimate.cells())
    table = pd.DataFrame(list(rows.values())).sort_values("condition", kind="stable", ignore_index=True)
    return table[[*(name for name in table if name != "note"), "note"]]


def reasons(runs: pd.DataFrame, measure: str) -> Any:
    """For each condition, the first reason that a run gave for leaving `measure` undefined."""
    pattern = re.compile(rf"(?:^|; )(?:\w+, )*{re.escape(measure)}(?:, \w+)*: ([^;]*)")
    found = {text: match[1] for text in runs["undefined"].dropna().unique() if (match := pattern.search(text))}
    return runs["undefined"].map(found).astype("string").groupby(runs["condition"]).first().fillna("not measured")


def _step_up(ps: np.ndarray) -> np.ndarray:
    """As SciPy's `false_discovery_control`, whose import would be a fifth of a small command's time."""
    order, adjusted = np.argsort(ps)[::-1], np.empty(len(ps))
    adjusted[order] = np.minimum.accumulate(ps[order] * (len(ps) / np.arange(len(ps), 0, -1))).clip(max=1)
    return adjusted


def corrected(summary: pd.DataFrame, looks: int = 1) -> pd.DataFrame:
    """`summary` with `p_adjusted`: Benjamini-Hochberg over the conditions, for each measure, times the `looks`."""
    ps, measures = summary["p"].to_numpy(float), summary["measure"]
    adjusted, tested = np.full(len(ps), np.nan), ~np.isnan(ps)
    for measure in measures[tested].unique():
        rows = tested & (measures == measure).to_numpy()
        adjusted[rows] = np.minimum(looks * _step_up(ps[rows]), 1)
    summary.insert(list(summary).index("p") + 1, "p_adjusted", adjusted)
    return summary
