"""Every question that a study put to a language mind, with all that came back."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..analysis.errors import InputError
from ..cognition.language.journal import contents
from ..cognition.registry import Spec
from ..sim.companions import Companions
from ..sim.society import Society
from ..sim.transcript import Arm, Turn, placed
from .reopened import Place, Reopener
from .store.folder import Folder
from .store.turns import turns_in


class Transcript:
    """A folder's turns, run by run. Those of a run that is unfinished, or of format 1, are read from the journal."""

    def __init__(self, folder: Folder, society: type[Society] | None = None) -> None:
        self.folder = folder
        self.society = society
        self.stored = folder.parts().finished("turns")
        """The runs whose turns are in the parts."""
        self.gap = ""
        """Why some turns cannot be read, once that is known."""

    @cached_property
    def runs(self) -> list[int]:
        """The numbers of the runs that may have turns."""
        return sorted(self.stored | self._journaled.keys())

    def of(self, run: int) -> list[Turn]:
        """One run's turns, in the order in which they were asked."""
        if run in self.stored:
            return [turn for piece in self.folder.parts().pieces("turns", runs=[run]) for turn in turns_in(piece)]
        return self._replayed(self._journaled[run]) if run in self._journaled else []

    def __iter__(self) -> Iterator[Turn]:
        return (turn for run in self.runs for turn in self.of(run))

    @cached_property
    def _reopener(self) -> Reopener:
        return Reopener(self.folder, self.society)

    @cached_property
    def _journaled(self) -> dict[int, Place]:
        study = self.folder.manifest.study
        readers = study.readers
        if not readers or len(self.stored) >= study.runs * len(readers) / len(study.minds):
            return {}
        ended = self.folder.parts().finished() | self.folder.parts().failed
        if len(ended) < study.runs and not study.cells and self.folder.journal.is_file():
            self.gap = "Unfinished runs are left out, until the study's own command has been run again."
        try:
            places = [*self._reopener.planned_places(), *self._reopener.stored_places(sorted(ended - self.stored))]
        except InputError as error:
            self.gap = f"Only finished runs that store their turns are shown: {error}."
            return {}
        seeds = contents(self.folder.journal).seeds
        wanted = (place for place in places if place.mind in readers and place.run not in self.stored)
        return {place.run: place for place in wanted if str(place.seed) in seeds and self._is_journaled(place)}

    def _is_journaled(self, place: Place) -> bool:
        """Reading a transcript must never ask a user's object again."""
        parts = self.folder.manifest.study.minds[place.mind]
        return not any(part.own and not Spec.parse(part.spec).model for part in parts if part.reads_words)

    def _replayed(self, place: Place) -> list[Turn]:
        try:
            society = self._reopener.built(place)
        except InputError as error:
            self.gap = f"Run {place.run} cannot be read from the journal: {error}."
            return []
        arms: dict[Arm, Society] = {"": society, **Companions.of(society).arms()}
        for each in arms.values():
            self._replay(each, place)
        return [turn for arm, each in arms.items() for turn in placed(each.turns, place.run, place.condition, arm)]

    def _replay(self, society: Society, place: Place) -> None:
        try:
            society.run()
        except InputError:
            _transcribe_last_batch(society)
            if place.run in self.folder.parts().finished():
                self.gap = f"The journal lacks some replies of run {place.run}."
        except Exception:
            if place.run not in self.folder.parts().failed:  # which ends where it ended before
                raise
        finally:
            society.discard()


def _transcribe_last_batch(society: Society) -> None:
    """The questions of an unfinished batch that did get their answers."""
    for question in society.questions():
        with suppress(InputError):
            society.transcribe(question, society.consult([question])[0])


def transcript(
    folder: str | Path,
    run: int | None = None,
    agent: int | None = None,
    *,
    refused: bool = False,
    missing: bool = False,
    society: type[Society] | None = None,
) -> Iterator[Turn]:
    """The turns of a stored study, finished or not: all, or those of one `run` or `agent`. The folder is only read.

    `refused` keeps those with a refusal in any attempt, and `missing` those without an answer; both keep either.

        for turn in transcript("results/matrix-1a2b3c4d", refused=True):
            print(turn.messages[-1]["content"], turn.attempts[0].reply)
    """
    return chosen(opened(folder, society), run, agent, refused, missing)


def opened(folder: str | Path, society: type[Society] | None = None) -> Transcript:
    """A folder's transcript, or an InputError that says why it has none."""
    stored = Folder(folder)
    if stored.manifest.kind == "audit":
        studies = [str(each.path) for each in stored.studies() if each.manifest.study.reads_words]
        if studies:
            raise InputError(f"{folder} is an audit; name one of its studies: {', '.join(studies)}")
    if not stored.manifest.study.reads_words:
        raise InputError(f"{folder} has no transcript, since no language mind was asked; see its decisions.parquet")
    return Transcript(stored, society)


def chosen(whole: Transcript, run: int | None, agent: int | None, refused: bool, missing: bool) -> Iterator[Turn]:
    """The turns that `transcript` describes."""
    if run is not None and run not in whole.runs:
        known = f"its runs with one go from {whole.runs[0]} to {whole.runs[-1]}" if whole.runs else "nor of any other"
        raise InputError(f"{whole.folder.path} has no transcript of run {run}; {known}")
    turns: Iterable[Turn] = whole if run is None else whole.of(run)

    def is_wanted(turn: Turn) -> bool:
        is_troubled = (refused and turn.refused) or (missing and turn.missing is not None)
        return agent in (None, turn.agent) and (is_troubled or not (refused or missing))

    return filter(is_wanted, turns)
