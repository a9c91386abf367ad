"""What can be seen of the values that a user's mind was built with. Its code is never looked at."""

import hashlib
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
    """Whether one is a function without a name of its own, such as a lambda, which looks like any other."""


def summed_up(values: Mapping[str, object]) -> Arguments:
    """Data counts by its value, a function by its name, and another object by its class and public attributes."""
    functions: list[str] = []

    def described(value: object, depth: int) -> object:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if depth > DEPTH:
            return type(value).__qualname__
        if isinstance(value, Mapping):
            return sorted(([repr(key), described(item, depth + 1)] for key, item in value.items()), key=repr)
        if isinstance(value, list | tuple):
            return [described(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            return sorted((described(item, depth + 1) for item in value), key=repr)
        if callable(value):
            functions.append(getattr(value, "__qualname__", "<unnamed>"))
            return functions[-1]
        if " at 0x" not in repr(value):
            return repr(value)
        return [type(value).__qualname__, described(public(value), depth + 1)]

    text = json.dumps(described(values, 0))
    return Arguments(hashlib.sha256(text.encode()).hexdigest()[:32], any("<" in name for name in functions))


def public(thing: object) -> dict[str, object]:
    """An object's own attributes, without those that start with an underscore."""
    return {name: value for name, value in getattr(thing, "__dict__", {}).items() if not name.startswith("_")}
