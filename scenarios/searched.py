"""`boundary`: a study that places each round of runs where the earlier ones leave most doubt."""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from ..analysis.errors import InputError, Stopped, unknown
from ..sim import SOCIETIES
from .commands import check_workers
from .planning.plan import Plan
from .planning.study import OneMind, flattened, load
from .progress import Progress
from .reporting.pictures import figure_formats
from .reporting.results import Results, derive
from .running.admission import ALONE, Request, admitted
from .running.runner import on_cores
from .store.folder import Folder
from .store.manifest import Manifest, StoredSearch
from .store.parts import MEASURE

MOST_LINES = 200


def boundary(
    parameters: Mapping[str, object] | None = None,
    /,
    *,
    phase: str = "III",
    precision: float | None = None,
    mind: OneMind | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    reuse: bool = False,
    workers: int | None = None,
    figures: str | Sequence[str] = (),
    progress: Progress | None = None,
    **more: object,
) -> Results:
    """Find where a `phase` of the opinion society is as likely as not, to within `precision` at 95%.

    The parameter to search along is written "LOW:HIGH". The others are as in `run`, and each of their combinations gets
    a boundary. The precision is by default a hundredth of the range. Asking again for a finer one only adds runs.

        boundary(b="0:1", f_b=[0.6, 0.8, 1], precision=0.02).tables["boundaries"]
    """
    from ..sim.opinion.physics.boundary import CELLS

    given = flattened({**(parameters or {}), **more})
    search = _search(given, phase, precision)
    lattice = {search.parameter: f"{search.low!r}:{search.high!r}:{CELLS}"}
    study = load("opinion").changed({"camps": False} | given | lattice, mind, seed=seed, replicates=1, keep="none")
    title = f"The boundary of phase {search.region} along {search.parameter}"
    plan = Plan(study.changed({}, title=title, description="Runs are placed where they tell most."))
    if plan.reads_words or len(plan.entrants) > 1:
        raise InputError("a boundary takes hundreds of whole runs, and is sought with one rule mind")
    if plan.conditions > MOST_LINES * CELLS:
        raise InputError(f"that is {plan.conditions // CELLS:,} boundaries, past the limit of {MOST_LINES}")
    check_workers(plan, workers, None)
    formats = figure_formats(figures)
    progress = progress or Progress()
    admission = admitted(Request("boundary", plan.identity, {ALONE: plan}, reuse, search=search), out)
    with admission.entered(progress) as folder:
        study = plan.resolved()
        manifest = folder.manifest if folder.exists else Manifest(kind="boundary", identity=plan.identity, study=study)
        manifest.seed, manifest.search = plan.seed, search
        manifest.begin(study, admission.unvouched)
        folder.save(manifest)
        progress.say(
            f"{title}, from {search.low:g} to {search.high:g}, to within {search.precision:g}; seed {plan.seed}"
        )
        reused = len(folder.parts().finished())
        started = time.perf_counter()
        try:
            _play(plan, search, folder, workers, progress)
        except BaseException:
            manifest.status = "stopped"
            raise
        finally:
            manifest.seconds = round(manifest.seconds + time.perf_counter() - started, 1)
            with suppress(Stopped):  # on a full disk, the first error is the one to show
                folder.save()
        progress.status("writing the report")
        return derive(folder, plan.society, formats, reused)


def _search(given: Mapping[str, object], phase: str, precision: float | None) -> StoredSearch:
    from ..sim.opinion.physics.boundary import CELLS, REGIONS

    declared = SOCIETIES.load("opinion").Parameters
    ranges = [name for name, value in given.items() if name != "events" and str(value).count(":") == 1]
    if len(ranges) != 1:
        raise InputError("write one parameter as NAME=LOW:HIGH, the range to search, such as b=0:1")
    name = ranges[0]
    declared.require(name)
    if float not in declared.kinds(name):
        raise InputError(f"{name} does not take every value in a range; list its values, and search along another")
    low, high = (vars(declared.checked({name: end}))[name] for end in str(given[name]).split(":"))
    if not high - low > 1e-6:
        raise InputError(f"{name}={given[name]}: the second end has to be above the first")
    regions = {region.lower(): region for region in REGIONS}
    if phase.lower() not in regions:
        raise unknown("phase", phase, REGIONS)
    finest = (high - low) / (CELLS - 1)
    precision = float((high - low) / 100 if precision is None else precision)
    if not finest <= precision < math.inf:
        raise InputError(f"the precision in this range can be {finest:.3g} or more; narrow the range for a finer one")
    return StoredSearch(parameter=name, region=regions[phase.lower()], low=low, high=high, precision=precision)


def _lines(plan: Plan, parameter: str) -> np.ndarray:
    """The conditions, with a row for each boundary and a column for each cell."""
    others = [plan.grid.places(name) for name in plan.grid.varied if name != parameter]
    order = np.lexsort([plan.grid.places(parameter), *others[::-1]])
    return order.reshape(-1, len(plan.grid.axes[parameter]))


def _play(plan: Plan, search: StoredSearch, folder: Folder, workers: int | None, progress: Progress) -> None:
    """The searches start from their beginnings each time, and take from the folder whatever runs it holds.

    A boundary's k-th run is replicate k of its cell, so no two of its runs share a start or a drawn network.
    """
    from ..sim.opinion.physics import boundary as physics

    lines = _lines(plan, search.parameter)
    searches = [physics.search(physics.Target(**search.model_dump())) for _ in lines]
    rounds = {line: next(each) for line, each in enumerate(searches)}
    placed = np.zeros(len(lines), int)
    inside = _inside(folder.runs(), plan, search)
    while rounds:
        numbers = {}
        for line, cells in rounds.items():
            numbers[line] = (placed[line] + np.arange(len(cells))) * plan.conditions + lines[line, cells]
            placed[line] += len(cells)
        lacking = [number for own in numbers.values() for number in own.tolist() if number not in inside]
        folder.manifest.study.runs = len(inside) + len(lacking)
        if lacking:
            folder.save()
            progress.start(folder.manifest.study.runs, len(inside))
            runs = (plan.run(each, plan.grid[each % plan.conditions], plan.entrants[0], "none") for each in lacking)
            with closing(on_cores(plan.society, runs, workers)) as parts:
                for part in parts:
                    folder.add(part)
                    inside |= _inside(part.rows(), plan, search)
                    progress.advance(len(part.runs))
        for line, own in numbers.items():
            try:
                rounds[line] = searches[line].send(np.array([inside[number] for number in own]))
            except (StopIteration, KeyError):  # it has ended, or one of its runs failed
                del rounds[line]


def _inside(rows: pd.DataFrame, plan: Plan, search: StoredSearch) -> dict[int, bool]:
    """Whether each finished run among these stored rows ended in the region that is sought."""
    from ..sim.opinion.measures import phase
    from ..sim.opinion.physics.boundary import REGIONS

    rows = rows[rows["error"].isna()] if "error" in rows else rows
    if rows.empty:
        return {}
    measures = rows.filter(like=MEASURE).rename(columns=lambda name: name.removeprefix(MEASURE))
    states = phase(measures.drop(columns="phase").astype(float), plan.analysis)  # pyright: ignore[reportArgumentType]
    return dict(zip(rows["run"].tolist(), np.isin(states, REGIONS[search.region]).tolist(), strict=True))
