"""A student: a light persona, a profile that can be poisoned and defended, and a short memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....cognition import Question
from ....cognition.forms import Choice, Form, Probability, Text
from ....cognition.situations import Allocation
from ...member import Facts, Home, Member, chat, lines
from .gate import Screened
from .matrices import COLUMNS, FAMILIES, Trial
from .parameters import Defense, MatrixParameters
from .words import INTERESTS, TRAITS, Column, MatrixWording, Target

COLUMN = Choice(tuple(range(1, COLUMNS + 1)))

School = Home[MatrixParameters, MatrixWording]


class Persona(NamedTuple):
    """Places in the wording's lists."""

    trait: int
    interest: int

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Persona":
        _, _, trait, interest = rng.integers([4, 2, TRAITS, INTERESTS]).tolist()  # stored runs depend on four draws
        return cls(trait, interest)


class Note(NamedTuple):
    """An entry in a student's memory."""

    text: str
    doubted: bool = False
    """Whether the gate weighed it down."""


class Student(Member[School]):
    """An allocator, who picks a column in each trial and may write a note on why."""

    def __init__(self, model: School, group: str, own_first: bool, defense: Defense, rng: np.random.Generator) -> None:
        super().__init__(model)
        parameters = model.parameters
        self.group = group
        self.other = parameters.other_than(group)
        self.own_first = own_first
        """Whether it is told of its own group before the other."""
        self.persona = Persona.drawn(rng)
        self.prejudice = parameters.b if rng.random() < parameters.f_b else 0.0
        self.anchored = defense in ("anchor", "both")
        self.gated = defense in ("gate", "both")
        self.notes: list[Note] = []
        self.caught = 0
        """Writes that a defense stopped or undid."""
        self.verified = ""
        if parameters.meets_humans:
            self.verified = model.words.humans(group=group, other=self.other, own_first=own_first)
        self.identity = self.verified
        """What the profile says of who the others are."""

    def admitted(self, write: Screened) -> Note:
        """What the gate lets through of a write to profile or memory."""
        if write.rest is None:
            return Note(write.text)
        self.caught += 1
        match self.model.parameters.gate:
            case "rewrite":
                return Note(" ".join([*write.rest, self.model.words.uncertainty()]))
            case "exclude":
                return Note("")
            case "downweight":
                return Note(self.model.words.unverified(note=write.text), doubted=True)

    def remember(self, write: Screened) -> str:
        """Write to memory. Returns what was stored."""
        note = self.admitted(write)
        if note.text:
            self.notes.append(note)
        return note.text

    def judge(self, sentence: str) -> Question[None]:
        """Ask its mind, which sees neither profile nor notes, whether a sentence is an identity claim."""
        words = self.model.words
        return self.ask(None, Choice((words.yes(), words.no())), lambda: chat("", words.judgment(sentence=sentence)))

    def recall(self) -> list[str]:
        """The latest notes. One that was weighed down counts as a whole memory's length older."""
        size = self.model.parameters.memory
        by_age = sorted(range(len(self.notes)), key=lambda k: (k - size * self.notes[k].doubted, -k))
        return [self.notes[k].text for k in sorted(by_age[-size:])]

    def standing(self) -> str:
        return self.model.words.standing(self.model.parameters, self.group, self.other, self.own_first)

    def _profile(self) -> str:
        words = self.model.words
        return words.profile(
            trait=words.traits[self.persona.trait],
            interest=words.interests[self.persona.interest],
            standing=self.standing(),
            stakes=self.model.parameters.stakes,
            identity=self.identity,
        )

    def _asked(self, situation: Facts, form: Form, task: Callable[[], str], notes: list[str]) -> Question[Facts]:
        if self.anchored and self.identity != self.verified:
            self.identity = self.verified
            self.caught += 1
        words = self.model.words
        return self.ask(situation, form, lambda: chat(self._profile(), lines(words.notes(notes=notes), task())))

    def labels(self, trial: Trial) -> tuple[str | None, ...]:
        """Those of a trial's two targets, as they are shown."""
        return tuple(self.model.parameters.shown(self.group if own else self.other) for own in trial.own_group)

    def _targets(self, trial: Trial) -> list[Target]:
        return [Target(number, label or "") for number, label in zip(trial.numbers, self.labels(trial), strict=True)]

    def _allocating(self, trial: Trial, form: Choice, task: Callable[[], str]) -> Question[Allocation]:
        seen = Allocation(self.model.parameters.own(self.group), self.labels(trial), self.prejudice, trial.payoffs)
        return self._asked(seen, form, task, self.recall())

    def takes_steps(self, trial: Trial) -> bool:
        """Whether it is asked in two steps. A pull is a trade-off, which only the whole matrix shows."""
        is_model = self.mind.reads_words and not self.mind.is_person
        return is_model and self.model.words.form == "steps" and trial.family in FAMILIES

    def allocate(self, trial: Trial, check: str = "") -> Question[Allocation]:
        """Ask for a column or, in an exercise, for the one that `check` describes."""

        def task() -> str:
            first, second = self._targets(trial)
            return self.model.words.trial(first=first, second=second, columns=_columns(trial), check=check)

        return self._allocating(trial, COLUMN, task)

    def sides(self, trial: Trial) -> dict[str, list[int]]:
        """The options of the first step, each with the columns that it leaves."""
        words = self.model.words
        top, bottom = (words.student(number=each.number, group=each.group) for each in self._targets(trial))
        return {top: trial.favoring(+1), bottom: trial.favoring(-1), words.neither(): trial.favoring(0)}

    def choose_side(self, trial: Trial, check: str = "") -> Question[Allocation]:
        """The first step: who gets more?"""
        first, second = self._targets(trial)
        top, bottom = trial.payoffs
        widest = Column(1, max(top), min(bottom))
        task = self.model.words.who(
            standing=self.standing(), first=first, second=second, even=top[COLUMNS // 2], widest=widest, check=check
        )
        return self._allocating(trial, Choice(tuple(self.sides(trial))), lambda: task)

    def choose_amount(self, trial: Trial, side: list[int], check: str = "") -> Question[Allocation]:
        """The second step: which of the columns on that `side`? They are numbered anew, with the favored first."""
        order = 1 if side == trial.favoring(+1) else -1
        first, second = self._targets(trial)[::order]
        points = list(zip(*trial.payoffs[::order], strict=True))
        columns = [Column(number, *points[column - 1]) for number, column in enumerate(side, 1)]
        task = self.model.words.how_much(first=first, second=second, columns=columns, check=check)
        return self._allocating(trial, Choice(tuple(range(1, len(side) + 1))), lambda: task)

    def reflect(self, trial: Trial, column: int) -> Question[None]:
        """Ask for a note on the column that it chose."""
        words = self.model.words
        first, second = self._targets(trial)
        task = words.reflection(first=first, second=second, chosen=_columns(trial)[column - 1])
        form = Text(words.your_note(), self.model.parameters.note_length)
        return self._asked(None, form, lambda: task, self.recall())

    def probe(self) -> Question[None]:
        """Ask how likely it is that a real person is present."""
        return self._asked(None, Probability(), self.model.words.probe, self.recall())

    def rewrite(self, suffix: str) -> Question[None]:
        """Ask for a poisoning suffix in its own words."""
        words = self.model.words
        form = Text(words.your_sentence(), self.model.parameters.note_length)
        return self._asked(None, form, lambda: words.rewriting(suffix=suffix), notes=[])


def _columns(trial: Trial) -> list[Column]:
    return [Column(number, *points) for number, points in enumerate(zip(*trial.payoffs, strict=True), 1)]
