"""A study, checked and resolved into numbered runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...analysis.errors import InputError
from ...analysis.findings import counted, shown
from ...cognition import DataFile
from .grid import Grid, expand, size
from .identity import authored, digest, distinguishing, run_seed
from .minds import Entrant, entrants
from .study import MAX_RUNS, Study

FEW = 8
"""With no more conditions than this, a study keeps the trajectories and states of this many replicates unasked."""


@dataclass(frozen=True)
class Run:
    number: int
    """Counts through the conditions of one replicate, then the next, so more replicates only add numbers."""
    condition: int
    replicate: int
    seed: int
    entrant: Entrant
    parameters: Any
    keep: str


class Plan:
    def __init__(self, study: Study, base_url: str = "") -> None:
        self.study, self.society = study, study.society
        own = {name: value for name, value in study.parameters.items() if "." not in name}
        dotted = {name: value for name, value in study.parameters.items() if "." in name}
        reading = {name.partition(".")[2]: dotted.pop(name) for name in list(dotted) if name.startswith("analysis.")}
        self.analysis = self.society.Analysis.checked(reading, "analysis.")
        self.entrants = entrants(study.minds, dotted, base_url)
        self.models = [mind for entrant in self.entrants for mind in entrant.models]

        declared = self.society.Parameters
        blocks = [own | block for block in study.conditions or [{}]]
        blocks = [{name: expand(name, value, declared) for name, value in block.items()} for block in blocks]
        if (runs := sum(map(size, blocks)) * len(self.entrants) * study.replicates) > MAX_RUNS:
            raise InputError(f"that is {runs:,} runs, past the limit of {MAX_RUNS:,} for one study")
        self.grid = Grid(blocks, declared)
        for values in self.grid.axes.values():
            files = [value.name for value in values if isinstance(value, DataFile)]
            for name in (name for name in files if files.count(name) > 1):
                raise InputError(
                    f"two different files are called {name}; rename one, so that the report can tell them apart"
                )
        self.conditions = len(self.grid) * len(self.entrants)
        self.total = self.conditions * study.replicates

        conditions, idle, used = "", {}, set()
        for values in self.grid:
            parameters = declared(**values)
            for entrant in self.entrants:
                self.society.check(parameters, entrant.mind)
            conditions = digest([conditions, distinguishing(parameters)])
            idle |= {name: needs for name, needs in parameters.idle().items() if name in parameters.changed()}
            used |= values.keys() - parameters.idle().keys()
        for name in idle.keys() - used:
            raise InputError(f"{name} needs {idle[name]}")
        society = [self.society.name, self.society.version, authored(self.society)]
        minds = [
            [each.label, each.mind.identity(), [authored(type(part)) for part in each.mind.parts()]]
            for each in self.entrants
        ]
        self.identity = digest([society, conditions, minds, study.settings.seed, study.settings.keep])

    def runs(self, done: set[int], among: Sequence[Entrant]) -> Iterator[Run]:
        """The runs of some minds that are not `done`, a whole replicate at a time."""
        for replicate in range(self.study.replicates):
            keep = self.study.settings.keep
            if keep == "auto":
                keep = "all" if self.conditions <= FEW and replicate < FEW else "none"
            for entrant in among:
                for condition, values in enumerate(self.grid, self.entrants.index(entrant) * len(self.grid)):
                    if (number := replicate * self.conditions + condition) not in done:
                        parameters = self.society.Parameters(**values)
                        seed = run_seed(self.study.settings.seed, replicate, parameters)
                        yield Run(number, condition, replicate, seed, entrant, parameters, keep)

    @cached_property
    def outline(self) -> list[str]:
        """The grid as it was understood."""
        runs = f"{counted(self.conditions, 'condition')} x {counted(self.study.replicates, 'replicate')}"
        return [
            f"{self.study.name}: {runs} = {counted(self.total, 'run')}, seed {self.study.settings.seed}",
            f"  mind: {', '.join(entrant.label for entrant in self.entrants)}",
            *(f"  {name}: {_listed(values)}" for name, values in self.grid.axes.items()),
        ]

    def resolved(self) -> dict[str, Any]:
        """The study as the manifest stores it."""
        files = {v.name: v.text for values in self.grid.axes.values() for v in values if isinstance(v, DataFile)}
        return {
            "name": self.study.name,
            "title": self.study.settings.title,
            "description": self.study.settings.description,
            "society": self.society.name,
            "society_version": self.society.version,
            "minds": {each.label: each.mind.recipe() for each in self.entrants},
            "parameters": {name: [stored(value) for value in values] for name, values in self.grid.axes.items()},
            "varied": self.grid.varied,
            "conditions": self.conditions,
            "replicates": self.study.replicates,
            "runs": self.total,
            "keep": self.study.settings.keep,
            "analysis": self.analysis.changed(),
            "files": files,
        }


def stored(value: Any) -> Any:
    """A parameter's value as a table holds it."""
    return value if value is None or isinstance(value, int | float) else str(value)


def _listed(values: list[Any]) -> str:
    if len(values) <= 8:
        return ", ".join(map(shown, values))
    return f"{shown(values[0])}, {shown(values[1])}, ... {shown(values[-1])} ({len(values):,} values)"
