"""A room: who has joined, what they have answered, and how far the lesson is. It lives on one event loop."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable, Coroutine
from typing import Literal, NamedTuple

from pydantic import JsonValue

from ...analysis.errors import InputError, Stopped
from ...cognition import Answer, Question
from ...cognition.forms import Invalid, Split, spelled
from .ledger import Entry, Ledger
from .lesson import Lesson
from .reveal import Reveal
from .tables import PASSED, Table

MAX_SEATS = 1000
LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""Without those that look alike."""
Stage = Literal["lobby", "playing", "counting", "revealed"]


def new_code() -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(6))


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Seat(NamedTuple):
    table: Table
    agent: int

    @property
    def question(self) -> Question | None:
        return self.table.question_for(self.agent)

    @property
    def is_done(self) -> bool:
        return not (self.table.is_busy or self.table.society.running)


class Room:
    """Every change is an `Entry`, which is written and then takes effect. On a restart, the old ones take effect again.

    `count` stores and judges the finished room, in another thread. A room of one has none, and no teacher.
    """

    def __init__(
        self, lesson: Lesson, code: str, ledger: Ledger, count: Callable[["Room"], Reveal] | None = None
    ) -> None:
        self.lesson = lesson
        self.words = lesson.words
        self.code = code
        self.ledger = ledger
        self.count = count
        self.stage: Stage = "lobby"
        self.step = 0
        """Of the reveal."""
        self.problem = ""
        self.reveal: Reveal | None = None
        self.students: dict[str, int] = {}
        """Each one's number, by the hash of its secret."""
        self.seats: list[Seat] = []
        """By that number. Whoever comes after the teams have begun has none."""
        self.answers: dict[tuple[int, int, int], Answer] = {}
        self.changed = asyncio.Event()
        """Is set and replaced when there may be news for a student who waits."""
        self._size = lesson.table_size
        self._teachers: set[str] = set()
        self._tasks: set[asyncio.Task] = set()
        for entry in ledger.earlier:
            self._take(entry)

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(seat.table for seat in self.seats))

    def _take(self, entry: Entry) -> None:
        match entry.kind:
            case "teacher":
                self._teachers.add(entry.key)
            case "join":
                self.students[entry.key] = len(self.students)
                if not self.lesson.game.is_team:
                    table, agent = divmod(len(self.seats), self._size)
                    self.seats.append(Seat(self.lesson.table(self.lesson.run(table), [agent], self.answers), agent))
            case "start":
                self.stage = "playing"
                teams = self.lesson.teams(len(self.students), self.answers) if self.lesson.game.is_team else []
                self.seats += [Seat(team, agent) for team in teams for agent in team.people]
            case "answer":
                self.answers[entry.table, entry.agent, entry.number] = Answer(entry.value, text=spelled(entry.value))
            case "pass":
                self.answers[entry.table, entry.agent, entry.number] = PASSED
            case "finish":
                self.stage = "counting"
            case "reveal":
                self.step = entry.number

    def _record(self, entry: Entry) -> None:
        self.ledger.write(entry)
        self._take(entry)

    def _announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def _in_background(self, work: Coroutine) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def resume(self) -> None:
        """Move on whatever can, after a restart or a model's failure."""
        self.problem = ""
        for table in self.tables:
            self._move_on(table)
        if self.stage == "counting":
            self._in_background(self._counted())

    def _move_on(self, table: Table) -> None:
        if table.is_busy or table.open_questions():
            return
        if table.waits_for_a_model:
            table.is_busy = True
            self._in_background(self._with_a_model(table))
            return
        table.catch_up()
        if self.lesson.game.is_team:
            self._announce()

    async def _with_a_model(self, table: Table) -> None:
        try:
            await asyncio.to_thread(table.catch_up)
        except (InputError, Stopped) as error:
            self.problem = str(error)
        finally:
            table.is_busy = False
            self._announce()

    async def _counted(self) -> None:
        while any(table.is_busy for table in self.tables):
            await self.changed.wait()
        try:
            self.reveal = await asyncio.to_thread(self.count, self) if self.count else None
            self.stage = "revealed"
        except (InputError, Stopped) as error:
            self.problem = str(error)
        self._announce()

    def new_teacher(self) -> str:
        """A secret for the teacher's page. Those of earlier starts stay good."""
        secret = secrets.token_urlsafe(24)
        self._record(Entry(kind="teacher", key=_hashed(secret)))
        return secret

    def is_teacher(self, secret: str) -> bool:
        return _hashed(secret) in self._teachers

    def student(self, secret: str) -> int | None:
        return self.students.get(_hashed(secret))

    def seat_of(self, student: int) -> Seat | None:
        return self.seats[student] if student < len(self.seats) else None

    @property
    def is_open(self) -> bool:
        """Whether anyone else can join."""
        may_come = self.stage == "lobby" or (self.stage == "playing" and not self.lesson.game.is_team)
        return may_come and len(self.students) < (MAX_SEATS if self.count else 1)

    def join(self) -> str:
        """Seat a new student, and return the secret by which it is known."""
        secret = secrets.token_urlsafe(24)
        self._record(Entry(kind="join", key=_hashed(secret)))
        if not self.count:
            self.start()
        return secret

    def answer(self, student: int, number: int, value: JsonValue) -> None:
        """Take an answer to the student's open question. One to any other has come before, or too late."""
        seat = self.seat_of(student)
        question = seat.question if seat and self.stage == "playing" else None
        if not (seat and question and question.number == number):
            return
        checked = question.form.check(value)
        is_too_much = isinstance(question.form, Split) and max(checked.values()) > question.form.total
        if is_too_much or question.form.flawed(checked):
            raise Invalid("not as the page asks for it")
        self._record(Entry(kind="answer", table=seat.table.number, agent=seat.agent, number=number, value=checked))
        self._move_on(seat.table)
        if not self.count and seat.is_done:
            self.finish()

    def start(self) -> None:
        if self.stage == "lobby" and self.students:
            self._record(Entry(kind="start"))
            self._announce()

    def go_on(self) -> None:
        """In each team in which anyone has answered, end the round without the others."""
        for table in self.tables if self.stage == "playing" and self.lesson.game.is_team else []:
            late = table.open_questions()
            for question in late if len(late) < len(table.people) else []:
                self._record(Entry(kind="pass", table=table.number, agent=question.agent, number=question.number))
            self._move_on(table)

    def finish(self) -> None:
        if self.stage == "playing":
            self._record(Entry(kind="finish"))
            self._in_background(self._counted())
            self._announce()

    def show(self, step: int) -> None:
        if self.reveal:
            self._record(Entry(kind="reveal", number=min(max(step, 0), len(self.reveal.steps) - 1)))
