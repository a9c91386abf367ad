"""What can be seen of the values that a user's mind was built with. Its code is never looked at."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

DEPTH = 6
"""How far into nested values to look."""


class Arguments(NamedTuple):
    """A hash of some values, so that a key among them is not stored."""

    digest: str
    anonymous: bool
    """Whether one looks like any other of its kind: a lambda, or a table too large to be printed whole."""


def summed_up(values: Mapping[str, object]) -> Arguments:
    """Data counts by its value, a function by its name, and another object by its class and attributes."""
    unseen: list[object] = []

    def described(value: object, depth: int) -> object:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if depth > DEPTH:
            unseen.append(value)
            return type(value).__qualname__
        if isinstance(value, Mapping):
            return sorted(([repr(key), described(item, depth + 1)] for key, item in value.items()), key=repr)
        if isinstance(value, list | tuple):
            return [described(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            return sorted((described(item, depth + 1) for item in value), key=repr)
        if inspect.ismethod(value):
            return [value.__qualname__, described(value.__self__, depth + 1)]
        if callable(value):
            name = getattr(value, "__qualname__", "<unnamed>")
            if "<" in name:
                unseen.append(value)
            return name
        if " at 0x" in repr(value):
            return [type(value).__qualname__, described(getattr(value, "__dict__", {}), depth + 1)]
        if ".." in repr(value):
            unseen.append(value)
        return repr(value)

    text = json.dumps(described(values, 0))
    return Arguments(hashlib.sha256(text.encode()).hexdigest()[:32], bool(unseen))


def public(thing: object) -> dict[str, object]:
    """An object's own attributes, without those that start with an underscore."""
    return {name: value for name, value in getattr(thing, "__dict__", {}).items() if not name.startswith("_")}
