"""Seeds and identities: hashes of whatever affects a result, and of nothing else."""

import hashlib
import inspect
import json
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from ...cognition import DataFile, Declared

CONSTANTS = (int, float, str, tuple, frozenset)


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


def _is_users(thing: Any) -> bool:
    """Whether a class or function comes from neither this package, nor the standard library, nor an installed one."""
    package = (getattr(thing, "__module__", None) or "builtins").partition(".")[0]
    installed = "site-packages" in (getattr(sys.modules.get(package), "__file__", None) or "")
    return package not in ("intergroup", *sys.stdlib_module_names) and not installed


def _source(thing: Any, seen: set[int]) -> Any:
    """A user's class or function, with the constants, classes and functions that it refers to."""
    thing = thing.fget if isinstance(thing, property) else getattr(thing, "__func__", thing)
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):
        return thing if isinstance(thing, CONSTANTS) else None
    if id(thing) in seen or (seen and not _is_users(thing)):
        return thing.__name__
    seen.add(id(thing))
    if inspect.isfunction(thing):
        around = inspect.getclosurevars(thing)
        used = {**around.globals, **around.nonlocals}
        return [
            thing.__code__,
            thing.__defaults__,
            thing.__kwdefaults__,
            {k: _source(v, seen) for k, v in used.items()},
        ]
    members = {name: each for name, each in vars(thing).items() if name[0] != "_" or inspect.isfunction(each)}
    own = {name: each if isinstance(each, list | dict | set) else _source(each, seen) for name, each in members.items()}
    defaults = (
        {name: field.default for name, field in thing.model_fields.items()} if issubclass(thing, Declared) else {}
    )
    return [own, defaults, [_source(base, seen) for base in thing.__bases__]]


def authored(kind: type) -> list[Any]:
    """What a class's `version` does not vouch for: its prompt templates and, unless it is ours, its code."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("intergroup.")]
    folders = [Path(sys.modules[base.__module__].__file__ or "").parent for base in ours]
    templates = [path.read_text(encoding="utf-8") for folder in folders for path in sorted(folder.glob("*.jinja"))]
    return templates if kind in ours else [*templates, _source(kind, set())]
