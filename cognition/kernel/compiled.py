"""Compile a kernel once for each machine and keep it on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from numba import njit

from .simd import inlined

SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()
kernel: Any = None


def _entry(*arguments: Any) -> None:
    kernel(*arguments)


def compiled(function: Callable[..., Any], *variant: object) -> Any:
    """`function` as machine code, cached under the name of its `variant`.

    numba notices a change only in the file that defines a function. The name carries a digest of this whole folder,
    so that a change in an inlined piece can never leave stale arithmetic in use. And numba never finds a closure over
    compiled pieces in its cache again, so what is cached is a copy of `_entry` that has `function` as a global.
    """
    entry = FunctionType(_entry.__code__, globals() | {"kernel": inlined(function)})
    entry.__qualname__ = "_".join([function.__name__, *map(str, variant), SOURCES[:12]])
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
    dispatcher: Any = njit(nogil=True, error_model="numpy", **options)(entry)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles for itself
        dispatcher.enable_caching()
    return dispatcher
