"""Playing what a folder lacks of one plan, and keeping account of it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from ...analysis.errors import Stopped
from ...analysis.findings import counted
from ...cognition.language.exchange import Budget, Engines, Exchange
from ...cognition.language.journal import Journal
from ...cognition.language.watch import Hopeless
from ..planning.plan import Plan
from ..planning.rehearsal import estimate
from ..progress import Forecast, Progress
from ..store.folder import Folder
from ..store.manifest import Manifest
from .cluster import on_cluster
from .runner import on_cores, on_engines

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class Means:
    """What a plan is played with. None of it changes a result."""

    source: Engines | Folder
    """Where replies come from: engines, or a folder to replay."""
    progress: Progress
    budget: Budget = field(default_factory=Budget)
    workers: int | None = None
    cluster: "Client | None" = None
    keep_engines: bool = False
    """Whether they stay up for another plan."""


def carry_out(plan: Plan, folder: Folder, means: Means, unvouched: bool, stages: Sequence[int] = ()) -> int:
    """Play what an opened folder lacks. Returns how many runs it held already.

    `stages` are the numbers of replicates at which an audit means to judge it.
    """
    progress = means.progress
    for line in plan.outline:
        progress.say(line)
    study = plan.resolved()
    manifest = folder.manifest if folder.exists else Manifest(kind="study", identity=plan.identity, study=study)
    was_judged = manifest.status in ("complete", "failed") and manifest.runs and plan.total > manifest.runs["planned"]
    if was_judged and not (stages and manifest.stages == list(stages)):
        manifest.looks += 1
    manifest.stages = list(stages) or manifest.stages
    manifest.seed = plan.seed
    manifest.begin(study, unvouched)
    folder.save(manifest)

    done = folder.parts().finished()
    reused = sum(number < plan.total for number in done)
    with _accounted(plan, folder, means) as exchange:
        if isinstance(means.source, Folder):
            progress.notice(f"Replies come from the journal of {means.source.path}; no model is asked.")
        if reused or (exchange.requests and exchange.engines):
            progress.notice(_reuse(folder, reused, plan.total, exchange.requests))
        progress.start(plan.total, reused)
        if plan.models and exchange.engines and reused < plan.total and progress.is_watched:
            exchange.replied = Forecast(estimate(plan).calls * (1 - reused / plan.total), progress).note
        if means.cluster:
            ruled = on_cluster(plan, done, means.cluster)
        else:
            ruled = on_cores(plan.society, plan.ruled(done), means.workers)
        with closing(ruled), closing(on_engines(plan, done, exchange, means.keep_engines)) as asked:
            for part in chain(ruled, asked):
                folder.add(part)
                progress.advance(len(part.runs))
    return reused


def _reuse(folder: Folder, runs: int, total: int, replies: int) -> str:
    journal = f", with {counted(replies, 'reply', 'replies')} that will not be asked for again" if replies else ""
    return f"{runs:,} of {counted(total, 'run')} are already stored in {folder.path}{journal}."


@contextmanager
def _accounted(plan: Plan, folder: Folder, means: Means) -> Iterator[Exchange]:
    """An exchange on the folder's journal. However the work ends, the manifest then says what it cost."""
    manifest = folder.manifest
    source = means.source
    started = time.perf_counter()
    with closing(Journal(folder.journal if plan.models else None)) as journal:
        if isinstance(source, Folder) and source.journal.resolve() != folder.journal.resolve():
            journal.absorb(source.journal)
            manifest.replayed = True
            manifest.engines = source.manifest.engines if source.exists else {}
        exchange = Exchange(journal, source if isinstance(source, Engines) else None, means.budget)
        try:
            yield exchange
        except BaseException as error:
            manifest.status = "given up" if isinstance(error, Hopeless) else "stopped"
            raise
        finally:
            with suppress(Stopped):  # on a full disk, the first error is the one to show
                manifest.seconds = round(manifest.seconds + time.perf_counter() - started, 1)
                manifest.requests, manifest.tokens = journal.totals()
                for name, traits in exchange.found.items():
                    manifest.engines[name] = traits.after(manifest.engines.get(name))
                manifest.models |= journal.models()
                folder.save()
