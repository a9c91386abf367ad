"""`run`, for Python and for the command line alike."""

from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from pathlib import Path

from ..analysis.errors import InputError
from ..cognition.language.exchange import Budget, Engines
from ..cognition.language.journal import contents
from .planning.plan import Plan
from .planning.study import MindSpec, Source, load
from .progress import Progress
from .reporting.pictures import figure_formats
from .reporting.results import Results, derive
from .running.admission import ALONE, Request, admitted
from .running.cluster import connected
from .running.session import Means, carry_out
from .store.folder import Folder

MAX_WORKERS = 512


def run(
    study: Source,
    parameters: Mapping[str, object] | None = None,
    /,
    *,
    mind: MindSpec | Sequence[MindSpec] | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    reuse: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    keep: str | None = None,
    figures: str | Sequence[str] = (),
    base_url: str = "",
    max_tokens: int | None = None,
    replay: str | Path | None = None,
    progress: Progress | None = None,
    **more: object,
) -> Results:
    """Run a study, or whatever of it the folder `out` still lacks, and report on it.

    `study` is a society's name or class, a shipped study's name, or a TOML file. Parameters come as keywords or, for
    dotted names such as `mind.rate`, in a mapping; each is a value, a list, or a range such as "-2:2:41". `mind` is a
    name as after --mind, a `Mind`, or a list of them to compare. With `reuse`, you vouch that a server or a class of
    your own is still what it was when the stored answers were given. The rest are as on the command line.

        run("opinion", b=[0, 0.6, 3], replicates=20).summary
    """
    stated = load(study).changed({**(parameters or {}), **more}, mind, replicates=replicates, seed=seed, keep=keep)
    plan = Plan(stated, base_url)
    plan.require_every_wording()
    formats = figure_formats(figures)
    progress = progress or Progress()
    check_workers(plan, workers, cluster)
    if not plan.models and (max_tokens is not None or replay or base_url):
        raise InputError("--base-url, --max-tokens and --replay need a language mind")
    budget = Budget(max_tokens)
    source = Folder(replay) if replay else None
    if source:
        plan = _to_replay(plan, source)

    name = f"{plan.study.name}-replay" if source else plan.study.name
    admission = admitted(Request(name, plan.identity, {ALONE: plan}, reuse, source), out)
    folder = admission.folder
    if not source and (admission.starts_over or not folder.journal.exists()):
        for model in plan.models:
            model.ready()
    unvouched = admission.unvouched or bool(source and source.exists and source.manifest.unvouched)
    with (
        closing(Engines(progress.status, folder.path)) as engines,
        connected(cluster) if cluster else nullcontext() as client,
        admission.entered(progress),
    ):
        budget.spend(contents(folder.journal).tokens if plan.models else 0)
        means = Means(source or engines, progress, budget, workers, client)
        reused = carry_out(admission.plans[ALONE], folder, means, unvouched)
        progress.status("writing the report")
        return derive(folder, plan.society, formats, reused)


def check_workers(plan: Plan, workers: int | None, cluster: str | None) -> None:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers={workers}: should be from 1 to {MAX_WORKERS}")
    if cluster and (workers or all(entrant.mind.reads_words for entrant in plan.entrants)):
        raise InputError("--cluster takes the place of --workers, for rule minds; spread a model with MODEL@URL,URL")


def _to_replay(plan: Plan, source: Folder) -> Plan:
    """The plan in the words that the source was played with. Its replies cannot pass for another version's."""
    if not source.journal.is_file():
        raise InputError(f"{source.path} holds no journal.sqlite to replay")
    if not source.exists:
        return plan
    stored = source.manifest.study
    versions = {(part.spec, part.version) for parts in stored.minds.values() for part in parts}
    for part in (part for entrant in plan.entrants for part in entrant.described):
        if part.reads_words and part.version and (part.spec, part.version) not in versions:
            raise InputError(f"{source.path} holds no replies of version {part.version} of {part.spec}")
    if edited := stored.files_edited_in(plan.resolved()):
        raise InputError(f"{source.path} was played with another text of {edited[0]}, which its manifest.json holds")
    return plan.as_played(stored)
