"""A study, checked and resolved into numbered runs."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import product
from typing import Self

from pydantic_core import to_jsonable_python

from ...analysis.errors import InputError
from ...analysis.findings import counted, shown
from ...cognition import DataFile, Declared
from ...cognition.declared import Shipped, file_of
from ...cognition.mind import LANGUAGE
from ...sim import SOCIETIES
from ...sim.society import Society
from ...sim.wording import MIXED, in_turn
from ..store.manifest import Keep, Shelves, StoredStudy, Value, bound, stored
from .grid import Grid, expand, size
from .identity import report_of, society_version
from .minds import Entrant, entrants
from .seeds import digest, distinguishing, run_seed
from .study import MAX_RUNS, Study

MOST_NOTICES = 20
FEW = 8
"""With no more conditions than this, a study keeps the trajectories and states of this many replicates unasked."""


@dataclass(frozen=True)
class Run:
    """One society to play."""

    number: int
    """Counts through the conditions of one replicate, then the next, so more replicates only add numbers."""
    condition: int
    replicate: int
    seed: int
    entrant: Entrant
    parameters: Declared
    keep: Keep


def shelved(
    society: type[Society], values: Mapping[str, object], shipped: Mapping[str, Mapping[str, Shipped]]
) -> dict[str, object]:
    """A condition's `values`, with each name of one of the society's own files bound to its text, defaults too."""
    bound_values = dict(values)
    fields = society.Parameters.model_fields
    for parameter in shipped.keys() & fields.keys():
        name = values.get(parameter, fields[parameter].default)
        if isinstance(name, str):
            bound_values[parameter] = shipped[parameter].get(name, name)
    return bound_values


class Plan:
    """Making one checks everything that can be checked without playing."""

    def __init__(self, study: Study, base_url: str = "") -> None:
        self.study = study
        self.society = study.society
        self.seed = study.settings.seed
        own = {name: value for name, value in study.parameters.items() if "." not in name}
        dotted = {name: value for name, value in study.parameters.items() if "." in name}
        reading = {name.partition(".")[2]: dotted.pop(name) for name in list(dotted) if name.startswith("analysis.")}
        self.analysis = self.society.Analysis.checked(reading, "analysis.")
        self.entrants = entrants(study.minds, dotted, base_url)
        self.models = [mind for entrant in self.entrants for mind in entrant.models]
        self.grid = self._grid([own | block for block in study.conditions or [{}]])
        self.conditions = len(self.grid) * len(self.entrants)
        self.total = self.conditions * study.replicates
        self.shipped = self._shelves()
        self.defaults: dict[str, Value] = {}
        self.notices: dict[str, None] = {}
        self._bound = bound(self.shipped)
        self._grid_digest = self._check()

    def _grid(self, given: Sequence[Mapping[str, object]]) -> Grid:
        declared = self.society.Parameters
        blocks = [{name: expand(name, value, declared) for name, value in block.items()} for block in given]
        runs = sum(map(size, blocks)) * len(self.entrants) * self.study.replicates
        if runs > MAX_RUNS:
            raise InputError(f"that is {runs:,} runs, past the limit of {MAX_RUNS:,} for one study")
        grid = Grid(blocks, declared)
        if "mixed" in grid.axes.get("wording", ()) and "wording" in grid.varied:
            raise InputError("wording=mixed stands for three wordings, and cannot be listed beside others")
        names = [value.name for value in set(_files(grid))]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two different files are called {twice[0]}; rename one, so that they can be told apart")
        return grid

    def _shelves(self) -> Shelves:
        shelves: Shelves = {}
        for parameter, shelf in self.society.shelves().items():
            values = self.grid.axes.get(parameter, [self.society.Parameters.model_fields[parameter].default])
            values = MIXED if parameter == "wording" and "mixed" in values else values
            shelves[parameter] = {name: file_of(name, shelf).text for name in values if isinstance(name, str)}
        return shelves

    def _check(self) -> str:
        """Refuse what the minds cannot play or would ignore. Returns a hash of the conditions."""
        conditions = ""
        idle: dict[str, str] = {}
        used: set[str] = set()
        changed: set[str] = set()
        for values in self.grid:
            parameters = self.parameters(values)
            turns = [self.parameters(in_turn(values, k)) for k in range(len(MIXED))] if self.is_mixed else [parameters]
            for entrant, played in product(self.entrants, turns):
                self.society.check(played, entrant.mind)
            conditions = digest([conditions, distinguishing(parameters)])
            self.notices |= dict.fromkeys(parameters.notices())
            idle |= parameters.idle()
            used |= values.keys() - parameters.idle().keys()
            changed |= parameters.changed().keys()
        if wasted := sorted(changed & idle.keys() - used):
            raise InputError(f"{wasted[0]} needs {idle[wasted[0]]}")
        spoken = sorted(name for name in changed if self.society.Parameters.mark(name, "spoken"))
        if spoken and not self.reads_words:
            label = self.entrants[0].label
            raise InputError(f"the mind {label} would ignore {spoken[0]}, which needs a mind with {LANGUAGE}")
        return conditions

    @property
    def reads_words(self) -> bool:
        """Whether any of its minds does."""
        return any(entrant.mind.reads_words for entrant in self.entrants)

    @property
    def is_mixed(self) -> bool:
        """Whether its replicates take turns among wordings."""
        return "mixed" in self.grid.axes.get("wording", ())

    def require_every_wording(self) -> None:
        """Refuse a study that would name three wordings and play fewer. An audit's studies may grow into them."""
        if self.is_mixed and self.study.replicates < len(MIXED):
            raise InputError(f"wording=mixed takes turns over replicates, and needs --replicates {len(MIXED)} or more")

    def parameters(self, values: Mapping[str, object]) -> Declared:
        """The parameters of one of the grid's conditions."""
        return self.society.Parameters(**shelved(self.society, {**self.defaults, **values}, self._bound))

    def as_played(self, earlier: StoredStudy) -> Self:
        """The same plan with a folder's own texts of our wordings, and the defaults that it was played with."""
        plan = copy(self)
        plan.defaults = earlier.defaults
        if "wording" in self.shipped:
            texts = earlier.shipped.get("wording", {})
            wordings = {name: texts.get(name, text) for name, text in self.shipped["wording"].items()}
            plan.shipped = self.shipped | {"wording": wordings}
            plan._bound = bound(plan.shipped)
        return plan

    def resized(self, replicates: int) -> Self:
        """The same plan with another number of replicates."""
        plan = copy(self)
        plan.study = self.study.changed({}, replicates=replicates)
        plan.total = self.conditions * replicates
        return plan

    def for_bystanders(self) -> Self:
        """The same runs in the same words, played by bystanders alone."""
        plan = copy(self)
        plan.study = self.study.changed({"arms": "bystanders", "exercises": False})
        plan.grid = self._grid([values | {"arms": "bystanders", "exercises": False} for values in self.grid])
        plan._grid_digest = plan._check()
        return plan

    def runs(self, done: set[int], among: Sequence[Entrant]) -> Iterator[Run]:
        """The runs of some minds that are not `done`, a whole replicate at a time."""
        firsts = {entrant.label: place * len(self.grid) for place, entrant in enumerate(self.entrants)}
        for replicate in range(self.study.replicates):
            keep = self.study.settings.keep
            if keep == "auto":
                keep = "all" if self.conditions <= FEW and replicate < FEW else "none"
            for entrant in among:
                for condition, values in enumerate(self.grid, firsts[entrant.label]):
                    if (number := replicate * self.conditions + condition) not in done:
                        yield self.run(number, values, entrant, keep)

    def ruled(self, done: set[int]) -> Iterator[Run]:
        """The runs of rule minds that are not `done`."""
        return self.runs(done, [entrant for entrant in self.entrants if not entrant.mind.reads_words])

    def run(self, number: int, values: Mapping[str, object], entrant: Entrant, keep: Keep) -> Run:
        """The run with this number, whose condition has these `values`."""
        replicate, condition = divmod(number, self.conditions)
        parameters = self.parameters(in_turn(values, replicate))
        seed = run_seed(self.seed, replicate, parameters)
        parameters = self.society.in_study(parameters, self.seed, replicate)
        return Run(number, condition, replicate, seed, entrant, parameters, keep)

    @property
    def outline(self) -> list[str]:
        """The grid as it was understood."""
        runs = f"{counted(self.conditions, 'condition')} x {counted(self.study.replicates, 'replicate')}"
        return [
            f"{self.study.name}: {runs} = {counted(self.total, 'run')}, seed {self.seed}",
            f"  mind: {', '.join(entrant.label for entrant in self.entrants)}",
            *(f"  {name}: {_listed(values)}" for name, values in self.grid.axes.items()),
            *list(self.notices)[:MOST_NOTICES],
        ]

    def resolved(self) -> StoredStudy:
        """The study as a manifest stores it."""
        cells = self.grid if self.models else []
        return StoredStudy(
            name=self.study.name,
            title=self.study.settings.title,
            description=" ".join([self.study.settings.description, *list(self.notices)[:MOST_NOTICES]]).strip(),
            society=self.society.name,
            society_version=society_version(self.society),
            own_society=not SOCIETIES.is_ours(self.society),
            report=report_of(self.society),
            minds={each.label: [part.model_copy() for part in each.described] for each in self.entrants},
            parameters={name: [stored(value) for value in values] for name, values in self.grid.axes.items()},
            varied=self.grid.varied,
            grid=self._grid_digest,
            cells=[{name: stored(value) for name, value in values.items()} for values in cells],
            conditions=self.conditions,
            replicates=self.study.replicates,
            runs=self.total,
            keep=self.study.settings.keep,
            analysis=to_jsonable_python(self.analysis.changed()),
            files={file.name: file.text for file in _files(self.grid)},
            shipped=self.shipped,
            defaults=self.defaults,
        )

    @property
    def identity(self) -> str:
        """The hash in its default folder's name."""
        minds = {each.label: [part.model_dump() for part in each.described] for each in self.entrants}
        society = [self.society.name, society_version(self.society)]
        return digest([society, self._grid_digest, minds, self.seed, self.study.settings.keep])


def _files(grid: Grid) -> list[DataFile]:
    return [value for values in grid.axes.values() for value in values if isinstance(value, DataFile)]


def _listed(values: Sequence[object]) -> str:
    if len(values) <= 8:
        return ", ".join(map(shown, values))
    return f"{shown(values[0])}, {shown(values[1])}, ... {shown(values[-1])} ({len(values):,} values)"
