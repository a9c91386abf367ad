"""Values, lists and ranges of parameters, and the conditions that crossing them gives."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, get_args

import numpy as np

from ...analysis.errors import InputError
from ...cognition import Declared
from .study import MAX_RUNS

Axes = dict[str, list[Any]]


def expand(name: str, given: object, declared: type[Declared], prefix: str = "") -> list[Any]:
    """The values that `0.5`, `0,0.5,1`, `-2:2:41` or a Python sequence stands for."""
    declared.require(name, prefix)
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
    """Distinct, checked conditions, each held as the places of its values on the `axes`."""

    def __init__(self, blocks: list[Axes], declared: type[Declared]) -> None:
        names = list(dict.fromkeys(name for block in blocks for name in block))
        places: list[dict[Any, int]] = [{} for _ in names]
        cells: dict[tuple[int, ...], int] = {}
        for k, block in enumerate(blocks):
            for values in crossed(block):
                checked = vars(declared.checked(values))
                cell = (axis.setdefault(checked[name], len(axis)) for name, axis in zip(names, places, strict=True))
                cells.setdefault(tuple(cell), k)
        self.axes: Axes = {name: list(axis) for name, axis in zip(names, places, strict=True)}
        self._cells = np.array(list(cells), np.int32)
        self._given = [blocks[k] for k in cells.values()]

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, condition: int) -> dict[str, Any]:
        """The values that a condition's block names."""
        axes = zip(self.axes.items(), self._cells[condition].tolist(), strict=True)
        return {name: values[place] for (name, values), place in axes if name in self._given[condition]}

    def places(self, name: str) -> np.ndarray:
        """Where each condition lies on one axis."""
        return self._cells[:, list(self.axes).index(name)]

    @property
    def varied(self) -> list[str]:
        return [name for name, values in self.axes.items() if len(values) > 1]
