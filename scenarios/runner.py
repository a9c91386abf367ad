"""Hand a plan's runs to this process and to workers, and store each part as it comes back."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import chain
from typing import Any

import loky
from threadpoolctl import threadpool_limits

from ..analysis.errors import Stopped
from .folder import Folder
from .parts import Part
from .plan import Plan, Run
from .progress import Progress
from .work import play, start_worker

WORTH_A_WORKER = 3.0
"""Seconds of work, about what a worker takes to start."""
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

Task = list[Run]


def execute(plan: Plan, folder: Folder, workers: int | None, progress: Progress) -> None:
    """Play what the folder lacks. Without a number of `workers`, use every core that there is enough work for."""
    done = folder.finished()
    progress.start(plan.total, sum(number < plan.total for number in done))
    tasks = _batches(plan.society, plan.runs(done, plan.entrants))
    head, seconds, most = [], 0.0, workers or loky.cpu_count()
    for task, cost in tasks:
        head.append((task, cost))
        seconds += cost
        if len(head) >= 3 * most and (workers or seconds >= most * WORTH_A_WORKER):
            break
    helpers = min(most, len(head), workers or int(seconds / WORTH_A_WORKER) + 1) - 1

    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        here = ThreadPoolExecutor(1)
        stack.callback(here.shutdown, wait=False, cancel_futures=True)
        seats: list[Any] = [here]
        if helpers > 0:
            pool = loky.ProcessPoolExecutor(helpers, initializer=start_worker, initargs=(os.getpid(),), env=ONE_THREAD)
            stack.callback(pool.shutdown, kill_workers=True)
            seats += [pool] * helpers
        try:
            # With plenty to do, a second task waits at each seat, so that none idles while a part is written.
            seats *= 2 if len(head) >= 3 * len(seats) else 1
            for part in _dispatch(plan.society, (task for task, _ in chain(head, tasks)), seats):
                folder.add(part)
                progress.advance(len(part.runs))
        except BrokenExecutor:
            raise Stopped("a worker process died, perhaps for lack of memory; try fewer --workers") from None


def _batches(society: Any, runs: Iterable[Run]) -> Iterator[tuple[Task, float]]:
    """Consecutive runs in the numbers that the society likes, with their rough cost in seconds."""
    task, share, seconds = [], 0.0, 0.0
    for run in runs:
        together, each = society.batch(run.parameters, run.entrant.mind)
        task.append(run)
        share, seconds = share + 1 / together, seconds + each
        if share > 1 - 1e-9:
            yield task, seconds
            task, share, seconds = [], 0.0, 0.0
    if task:
        yield task, seconds


def _dispatch(society: Any, tasks: Iterator[Task], seats: list[Executor]) -> Iterator[Part]:
    """Keep one task in each seat until none are left."""
    busy: dict[Future[Part], Executor] = {}
    free = seats
    while True:
        busy |= {seat.submit(play, society, task): seat for seat, task in zip(free, tasks, strict=False)}
        if not busy:
            return
        ended = wait(busy, return_when=FIRST_COMPLETED).done
        free = [busy.pop(future) for future in ended]
        yield from (future.result() for future in sorted(ended, key=lambda future: future.exception() is not None))
