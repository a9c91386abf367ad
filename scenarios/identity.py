"""Seeds and identities: hashes of whatever affects a result, and of nothing else."""

import hashlib
import inspect
import json
import sys
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from ..cognition import DataFile, Declared


def _plain(value: Any) -> Any:
    if isinstance(value, DataFile):
        return value.digest
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, value.co_consts]
    if inspect.isfunction(value):
        return value.__code__
    return type(value).__qualname__ if " at 0x" in repr(value) else repr(value)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_plain).encode()).hexdigest()


def distinguishing(parameters: Declared) -> dict[str, Any]:
    """The parameters that differ from their defaults once numbers are rounded to 12 decimals."""
    defaults = type(parameters).model_fields
    rounded = {k: round(v, 12) + 0.0 if isinstance(v, float) else v for k, v in parameters.changed().items()}
    return {name: value for name, value in rounded.items() if value != defaults[name].default}


def run_seed(study_seed: int, replicate: int, parameters: Declared) -> int:
    """53 bits, so that a seed survives a spreadsheet or a JSON reader."""
    seeded = {k: v for k, v in distinguishing(parameters).items() if parameters.mark(k, "seeded", True)}
    return int(digest([study_seed, replicate, seeded])[:16], 16) >> 11


@cache
def authored(kind: type) -> list[Any]:
    """What a class's `version` does not vouch for: its prompt templates and, unless it is ours, its code."""
    parts: list[Any] = []
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0]
        if package == "intergroup":
            folder = Path(sys.modules[base.__module__].__file__ or "").parent
            parts += [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.jinja"))]
        elif package not in ("builtins", "mesa", "typing", "abc"):
            members = {name: getattr(member, "__func__", member) for name, member in vars(base).items()}
            kept = (int, float, str, tuple, type(_plain))
            parts.append({k: v for k, v in members.items() if isinstance(v, kept) and (k[:2] != "__" or callable(v))})
    return parts
