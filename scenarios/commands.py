"""`run` and `report`, for Python and for the command line alike."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from ..analysis.errors import InputError, Stopped
from ..cognition.language.exchange import Budget, Engines, Exchange
from ..cognition.language.journal import Journal
from ..sim import SOCIETIES
from .planning.plan import Plan
from .planning.study import flattened, load
from .progress import Progress
from .reporting.results import Results, derive, figure_formats
from .running.cluster import connected, on_cluster
from .running.runner import on_cores, on_engines
from .store.folder import Folder, default_path

MAX_WORKERS = 512


def run(
    study: Any,
    parameters: Mapping[str, Any] | None = None,
    /,
    *,
    mind: Any = None,
    replicates: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    keep: str | None = None,
    figures: str | Sequence[str] = (),
    base_url: str = "",
    max_tokens: int | None = None,
    replay: str | Path | None = None,
    progress: Progress | None = None,
    **more: Any,
) -> Results:
    """Run a study, or whatever of it the folder `out` still lacks, and report on it.

    `study` is a society's name or class, a shipped study's name, or a TOML file. Parameters come as keywords or, for
    dotted names such as `mind.rate`, in a mapping; each is a value, a list, or a range such as "-2:2:41". `mind` is a
    name as after --mind, a `Mind`, or a list of them to compare. The rest are as on the command line.

        run("opinion", b=[0, 0.6, 3], replicates=20).summary
    """
    stated = load(study).changed({**(parameters or {}), **more}, mind, replicates=replicates, seed=seed, keep=keep)
    plan, formats, progress = Plan(stated, base_url), figure_formats(figures), progress or Progress()
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers={workers}: should be from 1 to {MAX_WORKERS}")
    if cluster and (workers or all(entrant.speaks for entrant in plan.entrants)):
        raise InputError("--cluster takes the place of --workers, for rule minds; spread a model with MODEL@URL,URL")
    if not plan.models and (max_tokens is not None or replay or base_url):
        raise InputError("--base-url, --max-tokens and --replay need a language mind")
    if max_tokens is not None and max_tokens < 1:
        raise InputError(f"--max-tokens {max_tokens} allows nothing")
    if replay and not Folder(replay).journal.is_file():
        raise InputError(f"{replay} holds no journal.sqlite to replay")
    folder = Folder(out or default_path(plan.study.name + ("-replay" if replay else ""), plan.identity))
    if not (replay or folder.journal.exists()):
        for each in plan.models:
            each.ready()
    with (
        closing(Engines(progress.status, folder.path)) as engines,
        connected(cluster) if cluster else nullcontext() as client,
    ):
        source = Folder(replay).journal if replay else engines
        return carry_out(plan, folder, source, Budget(max_tokens), progress, client or workers, formats)


def carry_out(
    plan: Plan,
    folder: Folder,
    source: Engines | Path,
    budget: Budget,
    progress: Progress,
    workers: Any = None,
    formats: Sequence[str] = (),
    keep_engines: bool = False,
) -> Results:
    """Play what the folder lacks, with replies from engines or from a journal to replay, and report.

    `workers` is a number of processes, None for all cores, or a dask client.
    """
    with folder.opened(plan.identity):
        for line in plan.outline:
            progress.say(line)
        folder.note(identity=plan.identity, study=plan.resolved(), seed=plan.study.settings.seed, status="running")
        done = folder.parts().finished()
        progress.start(plan.total, sum(number < plan.total for number in done))
        with (
            _accounted(plan, folder, source, budget) as exchange,
            closing((on_cores if isinstance(workers, int | None) else on_cluster)(plan, done, workers)) as ruled,
            closing(on_engines(plan, done, exchange, keep_engines)) as asked,
        ):
            for part in chain(ruled, asked):
                folder.add(part)
                progress.advance(len(part.runs))
        done.clear()
        progress.status("writing the report")
        return derive(folder, plan.society, formats)


@contextmanager
def _accounted(plan: Plan, folder: Folder, source: Engines | Path, budget: Budget) -> Iterator[Exchange]:
    """An exchange on the folder's journal. However the work ends, the manifest then says what it cost."""
    started, status = time.perf_counter(), "stopped"
    with closing(Journal(folder.journal if plan.models else None)) as journal:
        if isinstance(source, Path) and source.resolve() != folder.journal.resolve():
            journal.absorb(source)
        try:
            yield Exchange(journal, None if isinstance(source, Path) else source, budget)
            status = "running"
        finally:
            with suppress(Stopped):  # on a full disk, the first error is the one to show
                seconds = round(folder.manifest.get("seconds", 0) + time.perf_counter() - started, 1)
                requests, tokens = journal.totals()
                folder.note(status=status, seconds=seconds, requests=requests, tokens=tokens, models=journal.models())


def report(
    folder: str | Path,
    options: Mapping[str, Any] | None = None,
    *,
    figures: str | Sequence[str] = (),
    society: Any = None,
) -> Any:
    """Rebuild a folder's tables, figures and report from what it stores, finished or not.

    `options` change the analysis, as in {"analysis.alignment": 0.3}. `society` is the class of one not registered.
    """
    from ..sim.society import Society

    formats, opened = figure_formats(figures), Folder(folder)
    with opened.opened():
        study = opened.manifest["study"]
        if "margins" in opened.manifest:
            from .audit import rebuild

            return rebuild(opened, flattened(options or {}), formats)
        society = society or (SOCIETIES.load(study["society"]) if study["society"] in SOCIETIES.names() else Society)
        given = {name.removeprefix("analysis."): value for name, value in flattened(options or {}).items()}
        study["analysis"] = society.Analysis.checked(study["analysis"] | given, "analysis.").changed()
        return derive(opened, society, formats)
