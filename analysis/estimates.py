"""Means with intervals, pooled tests, and the value that stands for "undefined"."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

Cells = Mapping[Any, Mapping[str, Mapping[str, Any]]]
"""Cells of a summary, by condition, measure and column."""
ALPHA = 0.05
LARGE = 100_000
"""Rows past which a summary holds its text as categories, and any table a constant once, to save memory."""


class Undefined(float):
    """A measure that has no value here, and why. It computes as NaN and is stored as a blank."""

    reason: str

    def __new__(cls, reason: str) -> Self:
        self = super().__new__(cls, "nan")
        self.reason = reason
        return self

    def __getnewargs__(self) -> tuple[Any]:
        return (self.reason,)

    def __repr__(self) -> str:
        return f"undefined ({self.reason})"


def spared(column: Any) -> Any:
    """`column`, which is held as one read-only number if it is LARGE and has no other."""
    if len(column) > LARGE and column.dtype.kind in "bif":
        values = np.asarray(column)
        if (values == values[0]).all() or np.isnan(values).all():
            return np.broadcast_to(values[0], len(values))
    return column


def mean_or_undefined(values: Iterable[float | None], reason: str) -> float:
    known = [value for value in values if value is not None and value == value]
    return math.fsum(known) / len(known) if known else Undefined(reason)


def margin(error: Any, degrees: Any) -> Any:
    """Half the width of the 95% t interval for a standard `error`; NaN without degrees of freedom or variance."""
    return np.where(error > 1e-14, error, np.nan) * stdtrit(np.where(degrees > 0, degrees, np.nan), 1 - ALPHA / 2)


def jackknife_margin(left_out: np.ndarray) -> float:
    """Half the width of the 95% interval, from the estimates that leaving out each run in turn gives."""
    return float(margin(np.sqrt((len(left_out) - 1) * left_out.var()), np.array(len(left_out) - 1)))


def estimate(value: float, half: float, p: float = np.nan, *, n: int) -> dict[str, Any]:
    """The cells of a summary row."""
    note = "no interval: " + ("too few units" if n < 4 else "no variance") if np.isnan(half) else ""
    cells = {"estimate": value, "ci_low": value - half, "ci_high": value + half, "p": p, "n": n}
    return cells | {"note": "undefined: too few units" if np.isnan(value) else note}


def t_test(value: float, error: float, degrees: float, n: int) -> dict[str, Any]:
    """An estimate with its t interval and its two-sided p against 0."""
    half = float(margin(np.array(error), np.array(degrees)))
    p = np.nan if np.isnan(half) else max(2 * float(stdtr(degrees, -abs(value) / error)), 1e-300)
    return estimate(value, half, p, n=n)


def _moments(values: Any) -> tuple[float, float, int]:
    """The mean of the values that are defined, its squared standard error, and their number."""
    values = np.asarray(values, float)
    n = len(values := values[~np.isnan(values)])
    return values.mean() if n else np.nan, values.var(ddof=1) / n if n > 1 else np.nan, n


def mean_of(values: Any) -> dict[str, Any]:
    """The mean of independent `values`, tested against 0."""
    mean, square, n = _moments(values)
    return t_test(mean, np.sqrt(square), n - 1, n)


def proportion(outcomes: Any) -> dict[str, Any]:
    """The share of independent yes-or-no `outcomes` that are yes, with Wilson's interval."""
    (share, _, n), z = _moments(outcomes), ndtri(1 - ALPHA / 2)
    middle, half = (n * share + z**2 / 2) / (n + z**2), z * np.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    return estimate(share, half, n=n) | {"ci_low": max(middle - half, 0), "ci_high": min(middle + half, 1)}


def difference(one: Any, other: Any) -> dict[str, Any]:
    """The difference between the means of two independent samples, by Welch's method."""
    means, squares, sizes = np.transpose([_moments(one), _moments(other)])
    degrees = squares.sum() ** 2 / (squares**2 / (sizes - 1)).sum() if squares.sum() > 1e-28 else np.nan
    row = t_test(means[0] - means[1], np.sqrt(squares.sum()), degrees, int(sizes.sum()))
    return row | {"note": "no interval: one side has a single unit"} if sizes.min() == 1 else row


def ratio(above: Sequence[Any], below: Sequence[Any]) -> dict[str, Any]:
    """The product of the means of some columns over that of others, on the same units.

    Its interval is the jackknife's for the logarithm, so it needs every mean to stay positive without any one unit.
    """
    columns = np.array([*above, *below], float)
    columns, powers = columns[:, ~np.isnan(columns).any(0)], np.repeat([1, -1], [len(above), len(below)])
    sums, n = columns.sum(1), columns.shape[1]
    if not (sums[powers < 0] > 0).all():
        return estimate(np.nan, np.nan, n=n) | {"note": "undefined: nothing to divide by"}
    value, left_out = float(np.prod(sums**powers)), sums[:, None] - columns
    half = jackknife_margin(powers @ np.log(left_out)) if (left_out > 1e-12).all() else np.nan
    return estimate(value, half, n=n) | {"ci_low": value * np.exp(-half), "ci_high": value * np.exp(half)}


def summarize(runs: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """A row for each condition and measure: the mean over runs, its t interval, and a note where either is undefined.

    A measure with a column `MEASURE_p` of independent p-values gets their combination by Fisher's method.
    """
    by_condition, notes = runs.groupby("condition"), ["", "no interval: no variance", "no interval: one run"]
    conditions = by_condition.size().index
    shape = len(conditions), len(measures)
    mean, half, p = (np.full(shape, np.nan) for _ in range(3))
    n, note = np.zeros(shape, np.int32), np.zeros(shape, np.int16)
    for k, measure in enumerate(measures):
        values = by_condition[measure]
        mean[:, k], n[:, k] = values.mean(), values.count()
        half[:, k] = margin(values.sem().to_numpy(float), n[:, k] - 1)
        if f"{measure}_p" in runs:
            logs = pd.Series(np.log(runs[f"{measure}_p"].astype(float))).groupby(runs["condition"])
            p[:, k] = np.maximum(chdtrc(2 * logs.count(), -2 * logs.sum(min_count=1)), 1e-300)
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


def with_rows(summary: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    """`summary` with more `cells`, in its rows or in new ones."""
    rows = {(row["condition"], row["measure"]): row for row in summary.to_dict("records")}
    for condition, measures in cells.items():
        for measure, values in measures.items():
            rows.setdefault((condition, measure), {"condition": condition, "measure": measure}).update(values)
    table = pd.DataFrame(list(rows.values())).sort_values("condition", kind="stable", ignore_index=True)
    return table[[*(name for name in table if name != "note"), "note"]]


def reasons(runs: pd.DataFrame, measure: str) -> Any:
    """For each condition, the first reason that a run gave for leaving `measure` undefined."""
    pattern = re.compile(rf"(?:^|; )(?:\w+, )*{re.escape(measure)}(?:, \w+)*: ([^;]*)")
    found = {text: match[1] for text in runs["undefined"].dropna().unique() if (match := pattern.search(text))}
    return runs["undefined"].map(found).astype("string").groupby(runs["condition"]).first().fillna("not measured")


def corrected(summary: pd.DataFrame) -> pd.DataFrame:
    """`summary` with `p_adjusted`: Benjamini-Hochberg over the conditions, for each measure."""
    from scipy.stats import false_discovery_control

    ps, measures = summary["p"].to_numpy(float), summary["measure"]
    adjusted, tested = np.full(len(ps), np.nan), ~np.isnan(ps)
    for measure in measures[tested].unique():
        rows = tested & (measures == measure).to_numpy()
        adjusted[rows] = false_discovery_control(ps[rows])
    summary.insert(list(summary).index("p") + 1, "p_adjusted", adjusted)
    return summary


def permutation_p(observed: float, null: np.ndarray) -> float:
    """The share of the null at or above the observed value, counting the observation itself, so never 0."""
    return float((1 + np.count_nonzero(null >= observed - 1e-12)) / (1 + len(null)))
