"""Hand a plan's runs to workers or, for language minds, to threads, and store each part as it comes back."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice

import loky
from threadpoolctl import threadpool_limits

from ...analysis.errors import InputError, Stopped
from ...cognition.language.exchange import Exchange
from ...sim.society import Society
from ..planning.minds import Entrant
from ..planning.plan import Plan, Run
from ..store.parts import Part
from .work import play, start_worker

WORTH_A_WORKER = 3.0
"""Seconds of work, about what a worker takes to start."""
WINDOW = 1024
"""Runs that may change places."""
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

Task = Callable[[], Part]


def on_cores(society: type[Society], runs: Iterator[Run], workers: int | None) -> Generator[Part]:
    """The runs of rule minds. Without a number of `workers`, use every core that there is enough work for."""
    tasks = batches(society, runs)
    most = workers or loky.cpu_count()
    head: list[tuple[Task, float]] = []
    seconds = 0.0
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
        seats: list[Executor] = [here]
        if helpers > 0:
            pool = loky.ProcessPoolExecutor(helpers, initializer=start_worker, initargs=(os.getpid(),), env=ONE_THREAD)
            stack.callback(pool.shutdown, kill_workers=True)
            seats += [pool] * helpers
        # With plenty to do, a second task waits at each seat, so that none idles while a part is written.
        seats *= 2 if len(head) >= 3 * len(seats) else 1
        try:
            yield from dispatch((task for task, _ in chain(head, tasks)), seats)
        except BrokenExecutor:
            raise Stopped("a worker process died, perhaps for lack of memory; try fewer --workers") from None


def on_engines(plan: Plan, done: set[int], exchange: Exchange, keep_engines: bool) -> Generator[Part]:
    """The runs of language minds, many at once on each engine, and one engine after another."""
    by_engines: dict[frozenset[Hashable], list[Entrant]] = defaultdict(list)
    for entrant in plan.entrants:
        if entrant.mind.reads_words and next(plan.runs(done, [entrant]), None):
            by_engines[frozenset(mind.address for mind in entrant.models)].append(entrant.within(exchange))
    groups = [(entrants, [mind for each in entrants for mind in each.models]) for entrants in by_engines.values()]
    for mind in (mind for _, minds in groups for mind in minds if mind.is_remote):
        exchange.meet(mind)
    for entrants, minds in groups:
        for mind in minds:
            exchange.meet(mind)
        width = max((mind.options.concurrency for mind in minds), default=1)
        threads = ThreadPoolExecutor(width)
        tasks = (partial(play, plan.society, [run]) for run in plan.runs(done, entrants))
        try:
            yield from dispatch(tasks, [threads] * width)
        except BaseException as error:
            exchange.halt = exchange.halt or Stopped("interrupted")
            # Replies that are on their way still reach the journal, unless the user will not wait.
            threads.shutdown(wait=isinstance(error, Stopped | InputError))
            raise
        threads.shutdown()
        if exchange.engines and not keep_engines and not all(mind.is_remote for mind in minds):
            exchange.engines.close()


def batches(society: type[Society], runs: Iterator[Run]) -> Iterator[tuple[Task, float]]:
    """Runs of rule minds, in the numbers that the society likes, with their rough cost in seconds."""
    batch, share, seconds = [], 0.0, 0.0
    for run in _by_cohort(society, runs):
        together, each = society.batch(run.parameters, run.entrant.mind)
        batch.append(run)
        share, seconds = share + 1 / together, seconds + each
        if share > 1 - 1e-9:
            yield partial(play, society, batch), seconds
            batch, share, seconds = [], 0.0, 0.0
    if batch:
        yield partial(play, society, batch), seconds


def _by_cohort(society: type[Society], runs: Iterator[Run]) -> Iterator[Run]:
    """With those that are best played together brought side by side."""
    while window := list(islice(runs, WINDOW)):
        cohorts: dict[Hashable, list[Run]] = defaultdict(list)
        for run in window:
            cohorts[society.cohort(run.parameters)].append(run)
        yield from chain(*cohorts.values())


def dispatch(tasks: Iterator[Task], seats: Sequence[Executor]) -> Iterator[Part]:
    """Keep one task in each seat until none are left."""
    busy: dict[Future[Part], Executor] = {}
    free = seats
    while True:
        busy |= {seat.submit(task): seat for seat, task in zip(free, tasks, strict=False)}
        if not busy:
            return
        ended = wait(busy, return_when=FIRST_COMPLETED).done
        free = [busy.pop(future) for future in ended]
        yield from (future.result() for future in sorted(ended, key=lambda future: future.exception() is not None))
