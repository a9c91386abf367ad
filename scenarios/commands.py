"""`run` and `report`, for Python and for the command line alike."""

import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..analysis.errors import InputError, unknown
from ..sim import SOCIETIES
from .folder import Folder
from .plan import Plan
from .progress import Progress
from .results import Results, derive
from .runner import execute
from .study import flattened, load

FORMATS = ("png", "pdf", "svg")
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
    keep: str | None = None,
    figures: str | Sequence[str] = (),
    progress: Progress | None = None,
    **more: Any,
) -> Results:
    """Run a study, or whatever of it the folder `out` still lacks, and report on it.

    `study` is a society's name or class, a shipped study's name, or a TOML file. Parameters come as keywords or, for
    dotted names such as `mind.rate`, in a mapping; each is a value, a list, or a range such as "-2:2:41". `mind` is a
    name as after --mind, a `Mind`, or a list of them to compare.

        run("opinion", b=[0, 0.6, 3], replicates=20).summary
    """
    plan = Plan(load(study).changed({**(parameters or {}), **more}, mind, replicates=replicates, seed=seed, keep=keep))
    formats, progress = _formats(figures), progress or Progress()
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers={workers}: should be from 1 to {MAX_WORKERS}")
    folder = Folder(out or Path("results", re.sub(r"[^\w-]+", "-", f"{plan.study.name}-{plan.identity[:8]}")))
    with folder.opened(plan.identity):
        for line in plan.outline:
            progress.say(line)
        folder.note(identity=plan.identity, study=plan.resolved(), seed=plan.study.settings.seed, status="running")
        started = time.perf_counter()
        execute(plan, folder, workers, progress)
        folder.note(seconds=round(folder.manifest.get("seconds", 0) + time.perf_counter() - started, 1))
        progress.status("writing the report")
        return derive(folder, plan.society, formats)


def preview(study: Any, parameters: Mapping[str, Any], *, mind: Any, progress: Progress, **settings: Any) -> None:
    """Say what `run` would do, and do none of it."""
    for line in Plan(load(study).changed(parameters, mind, **settings)).outline:
        progress.say(line)


def report(
    folder: str | Path,
    options: Mapping[str, Any] | None = None,
    *,
    figures: str | Sequence[str] = (),
    society: Any = None,
) -> Results:
    """Rebuild a folder's tables, figures and report from what it stores, finished or not.

    `options` change the analysis, as in {"analysis.alignment": 0.3}. `society` is the class of one not registered.
    """
    from ..sim.society import Society

    formats, opened = _formats(figures), Folder(folder)
    with opened.opened():
        study = opened.manifest["study"]
        society = society or (SOCIETIES.load(study["society"]) if study["society"] in SOCIETIES.names() else Society)
        given = {name.removeprefix("analysis."): value for name, value in flattened(options or {}).items()}
        study["analysis"] = society.Analysis.checked(study["analysis"] | given, "analysis.").changed()
        return derive(opened, society, formats)


def _formats(figures: str | Sequence[str]) -> list[str]:
    given = figures if isinstance(figures, str) else ",".join(figures)
    formats = [name.strip(" .").lower() for name in given.split(",") if name]
    for name in set(formats) - set(FORMATS):
        raise unknown("figure format", name, FORMATS)
    return formats
