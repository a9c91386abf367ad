"""Values, lists and ranges of parameters, and the conditions that crossing them gives."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, get_args

import numpy as np

from ..analysis.errors import InputError, unknown
from ..cognition import Declared
from .study import MAX_RUNS

Axes = dict[str, list[Any]]


def expand(name: str, given: Any, declared: type[Declared], prefix: str = "") -> list[Any]:
    """The values that `0.5`, `0,0.5,1`, `-2:2:41` or a Python sequence stands for."""
    if name not in declared.model_fields:
        raise unknown("option" if prefix else "parameter", prefix + name, (prefix + n for n in declared.model_fields))
    kinds = [inner for kind in declared.kinds(name) for inner in (kind, *get_args(kind))]
    if isinstance(given, str) and not declared.mark(name, "whole"):
        numeric = int in kinds or float in kinds
        parts = [part.strip() for part in given.split(",")]
        values = [value for part in parts for value in (_steps(name, part) if numeric and ":" in part else [part])]
    else:
        values = list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given]
    if not values or any(isinstance(value, str) and not value for value in values):
        raise InputError(f"{prefix}{name}={given} has an empty value")
    return values


def _steps(name: str, text: str) -> list[float]:
    try:
        first, last, count = text.split(":")
        low, high, steps = float(first), float(last), int(count)
    except ValueError:
        raise InputError(f"{name}={text}: write a range as FIRST:LAST:COUNT, such as -2:2:41") from None
    if not (2 <= steps <= MAX_RUNS and math.isfinite(high - low)):
        raise InputError(f"{name}={text}: a range has finite ends and 2 to {MAX_RUNS:,} values")
    return (np.linspace(low, high, steps).round(12) + 0.0).tolist()


def size(axes: Mapping[str, Sequence[Any]]) -> int:
    return math.prod(map(len, axes.values()))


def crossed(axes: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


class Grid:
    """Distinct, checked conditions, each held as the values of the parameters that the study names."""

    def __init__(self, blocks: list[Axes], declared: type[Declared]) -> None:
        self.declared = declared
        self.names = list(dict.fromkeys(name for block in blocks for name in block))
        self._cells: dict[tuple[Any, ...], tuple[bool, ...]] = {}
        for block in blocks:
            given = tuple(name in block for name in self.names)
            for values in crossed(block):
                parameters = declared.checked(values)
                self._cells.setdefault(tuple(getattr(parameters, name) for name in self.names), given)
        columns = zip(*self._cells, strict=True)
        self.axes: Axes = {name: list(dict.fromkeys(column)) for name, column in zip(self.names, columns, strict=True)}

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for cell, given in self._cells.items():
            yield {name: value for name, value, here in zip(self.names, cell, given, strict=True) if here}

    @property
    def varied(self) -> list[str]:
        return [name for name, values in self.axes.items() if len(values) > 1]
