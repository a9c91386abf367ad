"""A room as a result folder: finding it again, and storing its games as a study's runs."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ...analysis.errors import InputError, Stopped
from ...cognition.language.exchange import Engines, Exchange
from ...cognition.language.journal import Journal
from ...scenarios.planning.plan import Run
from ...scenarios.planning.seeds import digest
from ...scenarios.planning.study import OneMind
from ...scenarios.reporting.results import derive
from ...scenarios.running.work import outcome_of, outcomes
from ...scenarios.store.folder import Folder
from ...scenarios.store.manifest import Manifest, StoredRoom
from ...scenarios.store.naming import earlier_folders, unused_path
from ...scenarios.store.parts import Outcome, pack
from ...sim.society import Society
from .ledger import Ledger
from .lesson import Lesson
from .reveal import Reveal, revealed
from .room import Room, new_code
from .tables import ABSENT, Table


@contextmanager
def opened(
    game: str,
    parameters: Mapping[str, object],
    mind: OneMind | None = None,
    programs: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    base_url: str = "",
) -> Iterator["Keeper"]:
    """The room that these settings have left unfinished, or else a new one. Without a `seed`, it draws its own."""
    asked = Lesson.of(game, parameters, seed or 0, mind, programs, base_url)
    identity = digest([asked.plan.identity, asked.programs, seed])
    folder = _folder(f"class-{asked.game.name}", identity, out)
    if folder.exists:
        seed = folder.manifest.seed
    lesson = Lesson.of(game, parameters, secrets.randbits(40) if seed is None else seed, mind, programs, base_url)
    for model in lesson.plan.models:
        model.ready()
    with folder.opened():
        if not folder.exists:
            study, room = lesson.plan.resolved(), StoredRoom(code=new_code())
            study.runs = 0
            folder.save(Manifest(kind="study", identity=identity, study=study, seed=lesson.plan.seed, room=room))
            folder.manifest.begin(study, unvouched=False)
            folder.save()
        lesson.plan = lesson.plan.as_played(folder.manifest.study)
        journal = Journal(folder.journal if lesson.plan.models else None)
        with closing(journal), closing(Engines(logs=folder.path)) as engines, closing(Ledger(folder.path)) as ledger:
            exchange = Exchange(journal, engines)
            lesson.plan.entrants = [entrant.within(exchange) for entrant in lesson.plan.entrants]
            for model in lesson.plan.models:
                exchange.meet(model)
            keeper = Keeper(lesson, folder, ledger, exchange)
            try:
                yield keeper
            finally:
                keeper.stop()


def _folder(name: str, identity: str, out: str | Path | None) -> Folder:
    if out is None:
        open_rooms = (each for each in earlier_folders(name) if each.manifest.room and not each.manifest.room.is_closed)
        found = next((each for each in open_rooms if each.manifest.identity == identity), None)
        return found or Folder(unused_path(name, identity))
    folder = Folder(out)
    if folder.exists and (folder.manifest.identity != identity or not folder.manifest.room):
        raise InputError(f"{out} holds another study, or a room with other settings; choose another --out")
    return folder


class Keeper:
    """A room with its folder."""

    def __init__(self, lesson: Lesson, folder: Folder, ledger: Ledger, exchange: Exchange) -> None:
        assert folder.manifest.room
        self.folder = folder
        self.stored = folder.manifest.room
        self.exchange = exchange
        self.room = Room(lesson, self.stored.code, ledger, self._count)
        self._has_retried = False
        self._threads = ThreadPoolExecutor(8)
        self._programs: dict[int, Future[list[Outcome]]] = {}

    def look_ahead(self) -> None:
        """Where programs play apart from the class, let them begin on every table that is in use."""
        lesson = self.room.lesson
        if lesson.program and not lesson.game.is_team:
            for number in {table.number for table in self.room.tables} - self._programs.keys():
                self._programs[number] = self._threads.submit(
                    outcomes, lesson.plan.society, [lesson.programs_run(number)]
                )

    def retry(self) -> None:
        """After a model's failure."""
        self._has_retried = True
        self.exchange.halt = None
        self._programs = {k: each for k, each in self._programs.items() if not (each.done() and each.exception())}
        self.room.resume()

    def close(self) -> None:
        if self.room.stage == "revealed":
            self.stored.is_closed = True
            self.folder.save()

    def stop(self) -> None:
        self.exchange.halt = self.exchange.halt or InputError("the room was stopped")
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _of_the_programs(self, tables: list[Table]) -> list[Outcome]:
        """A model that fails a second time is left out, so that it cannot keep the class from its result."""
        games = [self._programs[table.number] for table in tables if table.number in self._programs]
        try:
            return [outcome for game in games for outcome in game.result()]
        except (InputError, Stopped) as error:
            if self._has_retried:
                return []
            raise Stopped(f"{error}. If it fails again, the class's result comes without it.") from None

    def _count(self, room: Room) -> Reveal:
        lesson, manifest = room.lesson, self.folder.manifest
        tables = [table for table in room.tables if table.society.elapsed] if lesson.game.is_team else _joined(room)
        if tables and not self.folder.parts().finished():
            played = [_outcome(lesson.run(table.number), table) for table in tables]
            self.look_ahead()
            played += self._of_the_programs(tables)
            for number, each in enumerate(played):
                each.row["run"] = number
                each.turns = [replace(turn, run=number) for turn in each.turns]
            manifest.study.runs, manifest.study.replicates = len(played), len(tables)
            manifest.requests, manifest.tokens = self.exchange.journal.totals()
            self.folder.save()
            self.folder.add(pack(played))
        results = derive(self.folder, lesson.plan.society, []) if tables else None
        programs = sum(not member.mind.is_person for table in tables for member in table.society.members)
        return revealed(lesson, results, sum(len(table.people) for table in tables), programs)


def _joined(room: Room) -> list[Table]:
    """Each table played once more, by all its students who finished, and without the seats of the others."""
    finished: dict[int, list[int]] = defaultdict(list)
    for seat in room.seats:
        if seat.is_done:
            finished[seat.table.number].append(seat.agent)
    tables = [room.lesson.table(room.lesson.run(number), agents, room.answers) for number, agents in finished.items()]
    for table in tables:
        table.catch_up()
        _without_the_absent(table.society)
    return tables


def _without_the_absent(society: Society) -> None:
    society.decisions = [row for row in society.decisions if row.get("missing") != ABSENT.missing]
    society.turns = [turn for turn in society.turns if turn.missing != ABSENT.missing]
    society.answered -= society.missing.pop(str(ABSENT.missing), 0)


def _outcome(run: Run, table: Table) -> Outcome:
    society = table.society
    for row in society.decisions if society.name == "hiring" else []:
        row["position"] = society.members[0].introduced.index(row["group"]) + 1  # as the buttons stood
    outcome = outcome_of(replace(run, seed=society.run_seed, parameters=society.parameters), society)
    seats = [{"agent": each.index, "name": each.name, "player": each.mind.name} for each in society.members]
    outcome.tables = {
        **outcome.tables,
        "seats": [seat for seat in seats if seat["player"] != "people" or seat["agent"] in table.people],
    }
    return outcome
