"""A stored run, as a Mesa model at its start. Language minds answer from the journal; the folder is only read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..analysis.errors import InputError
from ..analysis.tables import records
from ..cognition import Mind, Team, make_mind
from ..cognition.registry import MINDS, Spec
from ..sim import SOCIETIES
from ..sim.society import Society
from ..sim.wording import in_turn
from .planning.plan import shelved
from .planning.seeds import run_seed
from .store.folder import Folder
from .store.manifest import StoredMind, Value, bound
from .store.parts import column_of


class Place(NamedTuple):
    """What a run is built from."""

    run: int
    condition: int
    replicate: int
    mind: str
    seed: int
    values: dict[str, Value]


class Reopener:
    """Builds a folder's runs again, with the files and wordings that it stores."""

    def __init__(self, folder: Folder, society: type[Society] | None = None, mind: Mind | None = None) -> None:
        self.folder = folder
        self.study = folder.manifest.study
        if folder.manifest.kind not in ("study", "boundary"):
            raise InputError(f"{folder.path} holds an {folder.manifest.kind}, and no runs to play again")
        self.society = society or self._registered_society()
        self.mind = mind
        self.shipped = bound(self.study.shipped)

    def _registered_society(self) -> type[Society]:
        name = self.study.society
        if self.study.own_society and (name in SOCIETIES.ours or name not in SOCIETIES.names()):
            raise InputError(f"{self.folder.path} was played by your own society {name}; give its class as society=")
        society = SOCIETIES.load(name)
        if self.study.society_version not in (None, str(society.version)):
            raise InputError(f"{self.folder.path} was played by another version of {name}")
        return society

    def stored_places(self, numbers: Sequence[int]) -> list[Place]:
        """Those of these runs that have ended."""
        runs = self.folder.runs()
        places = []
        for row in records(runs[runs["run"].isin(numbers)]):
            values = {name: row[column_of(name)] for name in self.study.parameters}
            places.append(Place(row["run"], row["condition"], row["replicate"], row["mind"], row["seed"], values))
        return places

    def planned_places(self) -> Iterator[Place]:
        """Every run, begun or not, if the manifest lists the conditions."""
        conditions = [(label, values) for label in self.study.minds for values in self.study.cells]
        for replicate in range(self.study.replicates):
            for condition, (label, cell) in enumerate(conditions):
                values = dict(in_turn(cell, replicate))
                parameters = self.society.Parameters(**self._values(values))
                seed = run_seed(self.folder.manifest.seed or 0, replicate, parameters)
                yield Place(replicate * len(conditions) + condition, condition, replicate, label, seed, values)

    def _values(self, values: dict[str, Value]) -> dict[str, object]:
        with_files = self.study.with_files(self.study.defaults | values, self.society.Parameters.taking_files())
        return shelved(self.society, with_files, self.shipped)

    def built(self, place: Place) -> Society:
        """The run at its start."""
        mind = self.mind or self._registered_mind(self.study.minds[place.mind])
        if mind.reads_words:
            mind = mind.within(self.folder.replaying(place.seed))
        values = self._values(place.values)
        given = self.society.Parameters.checked(values)
        played = self.society.in_study(given, self.folder.manifest.seed or 0, place.replicate)
        filled = {name: value for name, value in vars(played).items() if value != getattr(given, name)}
        return self.society(mind=mind, rng=place.seed, **values | filled)

    def _registered_mind(self, parts: Sequence[StoredMind]) -> Mind:
        families = {part.family: self._registered_part(part) for part in parts}
        return families.get("") or Team(families)

    def _registered_part(self, part: StoredMind) -> Mind:
        kind = Spec.parse(part.spec).kind
        if not part.own or (kind in MINDS.names() and kind not in MINDS.ours):
            mind = make_mind(part.spec, "", **part.options)
            if not part.own or part.arguments in (None, mind.built_with().digest):
                return mind
        raise InputError(f"{self.folder.path} was played by your own mind {part.spec}; give that object as mind=")


def reopen(
    folder: str | Path, run: int = 0, *, society: type[Society] | None = None, mind: Mind | None = None
) -> Society:
    """One run of a stored study, before its first step. Stepping it repeats the run, with no engine.

    Give `society` and `mind` where those were a class or an object of your own.

        reopen("results/hiring-1a2b3c4d", run=3).run().decisions
    """
    reopener = Reopener(Folder(folder), society, mind)
    places = reopener.stored_places([run])
    if not places:
        raise InputError(f"{folder} holds no run number {run} that can be played again")
    return reopener.built(places[0])
