"""Estimates with their intervals, and the value that stands for "undefined"."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

ALPHA = 0.05
TINY = 1e-12
"""A difference as small as this comes from rounding."""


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


class Why(StrEnum):
    """Common reasons why an estimate has no value, or no interval."""

    FEW_UNITS = "too few units"
    NO_VARIANCE = "no variance"
    ONE_SIDED = "the noise of one side is not known"
    NO_DIVISOR = "nothing to divide by"


@dataclass(frozen=True, eq=False)
class Estimate:
    """A number measured over independent units, such as games, with all that a verdict needs to know of it."""

    value: float = np.nan
    error: float = np.nan
    """The standard error of its `effect`."""
    degrees: float = np.nan
    p: float = np.nan
    n: int = 0
    tests: int = 1
    """How many tests its p is already corrected for."""
    least_p: float = 0
    """The smallest p that its test could have given, since few units can be shuffled in only a few ways."""
    chance: float = np.nan
    """What it would be by chance, unless that is 0."""
    why: Why | str = ""
    """Why it has no value or no interval."""
    ends: tuple[float, float] | None = None
    """Its 95% interval, if that is not the t interval of its `error`."""
    slack: float = 0
    """How far off it may be for reasons that more units do not mend."""
    agents: int = 0
    """In how many agents or games a large effect would have been seen, if that is more than its units."""
    units: pd.Series | None = None
    """The effect in each unit, indexed so that conditions which met the same societies line up."""
    parts: Mapping[str, "Estimate"] = field(default_factory=dict)
    """Those of which it is the most extreme, such as one for each name."""
    subject: str = ""
    """The name that it is about."""
    arms: tuple["Estimate", "Estimate"] | None = None
    """If it is what membership adds to an echo: the estimates for members and for bystanders."""

    @property
    def is_defined(self) -> bool:
        return not math.isnan(self.value)

    @property
    def effect(self) -> float:
        """How far it lies from chance."""
        return self.value if math.isnan(self.chance) else self.value - self.chance

    def reach(self, tail: float = ALPHA / 2) -> float:
        """How far to each side its t interval goes, which leaves out `tail` on each."""
        if not (self.error > TINY and self.degrees > 0):
            return np.nan
        return self.error * float(stdtrit(self.degrees, 1 - tail)) + self.slack

    @property
    def interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return self.ends or (self.value - self.reach(), self.value + self.reach())

    def student_p(self, beyond: float = 0) -> float:
        """The two-sided p that its effect is no further than `beyond` from 0. Without variance, the sign test's."""
        excess = abs(self.effect) - beyond - self.slack
        if self.error > TINY:
            return min(max(2 * float(stdtr(self.degrees, -excess / self.error)), 1e-300), 1)
        if self.error <= TINY:
            return 2.0 ** (1 - min(self.n, 1000)) if excess > 1e-9 else 1.0
        return np.nan

    def tested_as(self, other: "Estimate") -> Self:
        """With the test of an `other` estimate in place of its own."""
        return replace(self, p=other.p, least_p=other.least_p)

    def cells(self) -> dict[str, Any]:
        """As a row of summary.csv."""
        low, high = self.interval
        lack = "undefined" if not self.is_defined else "no interval" if np.isnan(low) else "no test"
        cells = {"estimate": self.value, "ci_low": low, "ci_high": high, "p": self.p, "n": self.n}
        cells["note"] = f"{lack}: {self.why}" if self.why else ""
        if not np.isnan(self.chance):
            cells["chance"] = self.chance
        if self.subject:
            cells["label"] = self.subject
        return cells


def mean_or_undefined(values: Iterable[float | None], reason: str) -> float:
    known = [value for value in values if value is not None and value == value]
    return math.fsum(known) / len(known) if known else Undefined(reason)


def margin(error: Any, degrees: Any) -> Any:
    """Half the width of the 95% t interval for a standard `error`; NaN without degrees of freedom or variance."""
    return np.where(error > 1e-14, error, np.nan) * stdtrit(np.where(degrees > 0, degrees, np.nan), 1 - ALPHA / 2)


def jackknife_error(left_out: np.ndarray) -> float:
    """The standard error, from the estimates that leaving out each unit in turn gives."""
    return float(np.sqrt((len(left_out) - 1) * left_out.var())) if len(left_out) > 1 else np.nan


def estimate(value: float, error: float, degrees: float, n: int) -> Estimate:
    """An estimate without a test, which says why if it lacks a value or an interval."""
    why = ""
    if np.isnan(value) or not (error > TINY and degrees > 0):
        why = Why.NO_VARIANCE if error <= TINY and n >= 4 else Why.FEW_UNITS
    return Estimate(float(value), float(error), float(degrees), n=n, why=why)


def t_test(value: float, error: float, degrees: float, n: int) -> Estimate:
    """An estimate with its two-sided p against 0."""
    found = estimate(value, error, degrees, n)
    return found if found.why else replace(found, p=found.student_p())


def _moments(values: ArrayLike) -> tuple[float, float, int]:
    """The mean of the values that are defined, its squared standard error, and their number."""
    values = np.asarray(values, float)
    n = len(values := values[~np.isnan(values)])
    return values.mean() if n else np.nan, values.var(ddof=1) / n if n > 1 else np.nan, n


def mean_of(values: ArrayLike) -> Estimate:
    """The mean of independent `values`, tested against 0. A Series is kept as its units."""
    mean, square, n = _moments(values)
    units = pd.Series(values).dropna() if isinstance(values, pd.Series) else None
    return replace(t_test(mean, np.sqrt(square), n - 1, n), units=units)


def against(values: pd.Series, chances: ArrayLike) -> Estimate:
    """The mean of `values`, tested against what chance gives in each unit."""
    excess = mean_of(values - chances)
    plain = mean_of(values)
    return replace(excess, value=plain.value, chance=plain.value - excess.value, ends=plain.interval, why=plain.why)


def wilson(share: Any, n: Any) -> tuple[Any, Any]:
    """The 95% interval of a `share` of `n` independent outcomes, for numbers or for columns."""
    z = ndtri(1 - ALPHA / 2)
    middle = (n * share + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    return np.maximum(middle - half, 0), np.minimum(middle + half, 1)


def proportion(outcomes: ArrayLike) -> Estimate:
    """The share of independent yes-or-no `outcomes` that are yes, with Wilson's interval."""
    share, _, n = _moments(outcomes)
    return replace(mean_of(outcomes), p=np.nan, ends=wilson(share, n), why="" if n else Why.FEW_UNITS)


def welch(value: float, one: Estimate, other: Estimate) -> Estimate:
    """A `value` that is the sum or the difference of two independent estimates, by Welch's method."""
    squares = np.square([one.error, other.error])
    if np.isnan(squares).any():
        return Estimate(value, n=one.n + other.n, why=Why.FEW_UNITS if np.isnan(value) else Why.ONE_SIDED)
    degrees = (
        squares.sum() ** 2 / np.nansum(squares**2 / [one.degrees, other.degrees]) if squares.max() > TINY**2 else 1
    )
    found = replace(estimate(value, np.sqrt(squares.sum()), degrees, one.n + other.n), slack=one.slack + other.slack)
    return found if found.why else replace(found, p=found.student_p())


def difference(one: ArrayLike, other: ArrayLike) -> Estimate:
    """The difference between the means of two independent samples."""
    first, second = mean_of(one), mean_of(other)
    return welch(first.value - second.value, first, second)


def extreme(parts: Mapping[str, Estimate], sign: int = 0) -> Estimate:
    """The part with the highest effect, with the lowest (`sign` -1), or with the largest either way (0).

    It was chosen for being extreme, so its interval and p are Bonferroni's, which hold for all parts at once.
    """
    parts = {name: part for name, part in parts.items() if part.is_defined}
    if not parts:
        return Estimate(why=Why.FEW_UNITS)
    name = max(parts, key=lambda name: sign * parts[name].effect if sign else abs(parts[name].effect))
    chosen = parts[name]
    reach = chosen.reach(ALPHA / 2 / len(parts))
    p = float(np.minimum(len(parts) * chosen.student_p(), 1))
    ends = (chosen.value - reach, chosen.value + reach)
    return replace(chosen, p=p, least_p=0, tests=len(parts), ends=ends, parts=parts, subject=name)


def agreement(scores: pd.DataFrame, cells: Sequence[pd.Series]) -> Estimate:
    """The variance between units in what their `scores` measure, with noise taken out.

    It is the mean covariance of the columns, which are separate measurements of each unit. They are first centered
    within `cells`, so that what a whole label or role shares does not count.
    """
    groups = scores.groupby(list(cells))
    centered = scores - groups.transform("mean")
    pairs = centered.count(axis=1) * (centered.count(axis=1) - 1)
    products = (centered.sum(axis=1) ** 2 - (centered**2).sum(axis=1)) / pairs.where(pairs > 0)
    sizes = groups[scores.columns[0]].transform("size")
    found = mean_of((products * sizes / (sizes - 1).where(sizes > 1)).round(9))
    tail = found.student_p() / 2
    return replace(found, p=tail if found.value > 0 else 1 - tail)


def ratio(above: Sequence[ArrayLike], below: Sequence[ArrayLike]) -> Estimate:
    """The product of the means of some columns over that of others, on the same units.

    Its interval is the jackknife's for the logarithm, so it needs every mean to stay positive without any one unit.
    """
    columns = np.array([*above, *below], float)
    columns = columns[:, ~np.isnan(columns).any(0)]
    powers = np.repeat([1, -1], [len(above), len(below)])
    sums = columns.sum(1)
    n = columns.shape[1]
    if not (sums[powers < 0] > 0).all():
        return Estimate(n=n, why=Why.NO_DIVISOR)
    value = float(np.prod(sums**powers))
    left_out = sums[:, None] - columns
    error = jackknife_error(powers @ np.log(left_out)) if (left_out > TINY).all() else np.nan
    logarithm = estimate(value, error, n - 1, n)
    factor = np.exp(logarithm.reach())
    return Estimate(value, n=n, why=logarithm.why, ends=(value / factor, value * factor))


def permutation_p(observed: float, null: np.ndarray) -> float:
    """The share of the null at or above the observed value, counting the observation itself, so never 0."""
    return float((1 + np.count_nonzero(null >= observed - 1e-12)) / (1 + len(null)))
