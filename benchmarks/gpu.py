"""The CUDA kernel beside the processor's on one core: `python benchmarks/gpu.py`.

Both advance the paper's society in float64, and both times include packing the state and moving it.
"""

from functools import partial
from statistics import median

from kernel import nanoseconds
from threadpoolctl import threadpool_limits

from intergroup.cognition import kernel

TURNS, AT_ONCE = 3, 512


def main() -> None:
    on_gpu = partial(kernel.advance, gpu=True)
    print(kernel.cuda.library().cuda.runtime.getDeviceProperties(0)["name"].decode())
    print(f"{'agenda':22}{'one core, ns':>14}{'GPU, ns':>10}{'ratio':>8}")
    for name, issues, on_core in [("simple", 5, kernel.LANES), ("middling", 15, 2), ("complex", 100, 2)]:
        for advance in (kernel.advance, on_gpu):
            nanoseconds(advance, issues, 1, 1)  # compile
        turns = [
            (nanoseconds(kernel.advance, issues, on_core, 500), nanoseconds(on_gpu, issues, AT_ONCE, 500))
            for _ in range(TURNS)
        ]
        slow, fast = map(median, zip(*turns, strict=True))
        print(f"{f'{name}, {issues} issues':22}{slow:14.1f}{fast:10.2f}{slow / fast:8,.0f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
