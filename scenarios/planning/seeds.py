"""A run's seed: a hash of whatever makes its society another one, and of nothing else."""

import hashlib
import json

import numpy as np

from ...cognition import DataFile, Declared


def _plain(value: object) -> object:
    if isinstance(value, DataFile):
        return value.digest
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    return getattr(value, "__qualname__", type(value).__qualname__) if " at 0x" in repr(value) else repr(value)


def digest(value: object) -> str:
    """A hash that is the same in every process. A file counts by its text."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_plain).encode()).hexdigest()


def distinguishing(parameters: Declared) -> dict[str, object]:
    """The parameters that differ from their defaults once numbers are rounded to 12 decimals."""
    defaults = parameters.defaults()
    rounded = {k: round(v, 12) + 0.0 if isinstance(v, float) else v for k, v in parameters.changed().items()}
    return {name: value for name, value in rounded.items() if value != defaults[name]}


def run_seed(study_seed: int, replicate: int, parameters: Declared) -> int:
    """53 bits, so that a seed survives a spreadsheet or a JSON reader."""
    seeded = {k: v for k, v in distinguishing(parameters).items() if parameters.mark(k, "seeded", True)}
    return int(digest([study_seed, replicate, seeded])[:16], 16) >> 11
