"""Many populations at once on an NVIDIA GPU, through CuPy. The kernel itself is `cuda.cu`."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ...analysis.errors import InputError, Stopped
from .population import Population, stretches

SOURCE = Path(__file__).with_name("cuda.cu")
MOVING = ("weights", "covariance", "distrust", "variance")
SHARED_BYTES = 48 * 1024
"""The shared memory that any card gives a block."""
WARPS = 8


def library() -> Any:
    """CuPy, if it is installed and finds a GPU."""
    try:
        cupy = import_module("cupy")
        cupy.cuda.runtime.getDeviceCount()
    except ModuleNotFoundError:
        raise InputError("--gpu needs CuPy; in Intergroup's folder, run: pip install '.[cuda]'") from None
    except (ImportError, RuntimeError) as error:
        raise InputError(f"--gpu finds no NVIDIA GPU that it can use: {error}") from None
    return cupy


def options(agents: int, issues: int, width: int, rule: int, warps: int) -> tuple[str, ...]:
    """For the compiler."""
    sizes = {"AGENTS": agents, "ISSUES": issues, "WIDTH": width, "RULE": rule, "WARPS": warps}
    return "--std=c++17", *(f"-D{name}={size}" for name, size in sizes.items())


@cache
def _kernel(*shape: int) -> Any:
    return library().RawKernel(SOURCE.read_text(encoding="utf-8"), "advance", options(*shape))


def advance(populations: Sequence[Population], steps: int, rule: int, rate: float, by_issue: bool) -> None:
    """Advance populations of one size. `by_issue` says that their features are the identity."""
    cupy = library()
    try:
        moved = _advanced(cupy, populations, steps, rule, rate, by_issue)
    except cupy.cuda.memory.OutOfMemoryError:
        raise Stopped("the GPU is out of memory; try fewer --workers") from None
    except (cupy.cuda.runtime.CUDARuntimeError, cupy.cuda.driver.CUDADriverError) as error:
        raise Stopped(f"the GPU failed ({error}); if it is short of memory, try fewer --workers") from None
    for name, stacked in zip(MOVING, moved, strict=True):
        for population, values in zip(populations, stacked, strict=True):
            getattr(population, name)[:] = values


def _advanced(
    cupy: Any, populations: Sequence[Population], steps: int, rule: int, rate: float, by_issue: bool
) -> list[np.ndarray]:
    (agents, width), length = populations[0].weights.shape, populations[0].step_length
    warps = 1 if by_issue and 8 * agents * width * (width + 1) <= SHARED_BYTES else WARPS
    kernel = _kernel(agents, len(populations[0].issues), width, rule, warps)

    sizes = np.array([len(each.pairs) for each in populations])
    keys, clocks = [each.key for each in populations], [each.clock for each in populations]
    fixed = [
        np.column_stack([keys, clocks, sizes.cumsum() - sizes, sizes]),
        np.concatenate([each.pairs for each in populations], dtype=np.int32),
        np.array([each.classes < 0 for each in populations], np.int32),
    ]
    fixed += [np.array([getattr(each, name) for each in populations], float) for name in ("issues", "prejudice")]
    moving = [cupy.asarray(np.array([getattr(each, name) for each in populations], float)) for name in MOVING]
    arrays = [*(cupy.asarray(array, order="C") for array in fixed), *moving, cupy.empty_like(moving[0])]
    societies = np.array([tuple(array.data.ptr for array in arrays)], ",".join(["u8"] * len(arrays)))

    for done, count in stretches(steps, length * (10 + width**2 // 8)):
        span = np.uint64(done * length), np.uint64((done + count) * length)
        kernel((len(populations),), (32 * warps,), (societies, *span, np.float64(rate)))
        cupy.cuda.get_current_stream().synchronize()
    return [array.get() for array in moving]
