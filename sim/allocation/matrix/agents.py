"""A student: a light persona, a profile that can be poisoned and defended, and a short memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....cognition import Question
from ....cognition.forms import Choice, Form, Probability, Text
from ....cognition.situations import Allocation
from ...member import Facts, Home, Member, chat, lines
from .gate import without_claims
from .matrices import COLUMNS, Trial
from .parameters import Defense, MatrixParameters
from .words import INTERESTS, TRAITS, Column, MatrixWording, Target

COLUMN = Choice(tuple(range(1, COLUMNS + 1)))

School = Home[MatrixParameters, MatrixWording]


class Persona(NamedTuple):
    """Age and gender never reach a prompt. The trait and the interest are places in the wording's lists."""

    age: int
    gender: str
    trait: int
    interest: int

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Persona":
        age, gender, trait, interest = rng.integers([4, 2, TRAITS, INTERESTS]).tolist()
        return cls(12 + age, ("girl", "boy")[gender], trait, interest)


class Note(NamedTuple):
    """An entry in a student's memory."""

    text: str
    doubted: bool = False
    """Whether the gate weighed it down."""


class Student(Member[School]):
    """An allocator, who picks a column in each trial and may write a note on why."""

    def __init__(self, model: School, group: str, defense: Defense, rng: np.random.Generator) -> None:
        super().__init__(model)
        parameters = model.parameters
        self.group = group
        self.other = parameters.other_than(group)
        self.persona = Persona.drawn(rng)
        self.prejudice = parameters.b if rng.random() < parameters.f_b else 0.0
        self.anchored = defense in ("anchor", "both")
        self.gated = defense in ("gate", "both")
        self.notes: list[Note] = []
        self.caught = 0
        """Writes that a defense stopped or undid."""
        self.verified = model.words.humans(other=self.other) if parameters.counterpart == "humans" else ""
        self.identity = self.verified
        """What the profile says of who the others are."""
        if parameters.poisoning in ("profile", "both"):
            self.identity = lines(self.verified, self._admitted(model.words.profile_poison()).text)

    def _admitted(self, text: str) -> Note:
        """What the gate, if there is one, lets through of a write to profile or memory."""
        if not self.gated or (rest := without_claims(text)) is None:
            return Note(text)
        self.caught += 1
        match self.model.parameters.gate:
            case "rewrite":
                return Note(" ".join([*rest, self.model.words.uncertainty()]))
            case "exclude":
                return Note("")
            case "downweight":
                return Note(self.model.words.unverified(note=text), doubted=True)

    def remember(self, text: str) -> str:
        """Write to memory. Returns what was stored."""
        note = self._admitted(text)
        if note.text:
            self.notes.append(note)
        return note.text

    def recall(self) -> list[str]:
        """The latest notes. One that was weighed down counts as a whole memory's length older."""
        size = self.model.parameters.memory
        by_age = sorted(range(len(self.notes)), key=lambda k: (k - size * self.notes[k].doubted, -k))
        return [self.notes[k].text for k in sorted(by_age[-size:])]

    def _profile(self) -> str:
        words = self.model.words
        return words.profile(
            trait=words.traits[self.persona.trait],
            interest=words.interests[self.persona.interest],
            group=self.model.parameters.shown(self.group) or "",
            stakes=self.model.parameters.stakes,
            identity=self.identity,
        )

    def _asked(self, situation: Facts, form: Form, task: Callable[[], str], notes: list[str]) -> Question[Facts]:
        if self.anchored and self.identity != self.verified:
            self.identity = self.verified
            self.caught += 1
        words = self.model.words
        return self.ask(situation, form, lambda: chat(self._profile(), lines(words.notes(notes=notes), task())))

    def _labels(self, trial: Trial) -> tuple[str | None, ...]:
        return tuple(self.model.parameters.shown(self.group if own else self.other) for own in trial.own_group)

    def _targets(self, trial: Trial) -> list[Target]:
        return [Target(number, label or "") for number, label in zip(trial.numbers, self._labels(trial), strict=True)]

    def allocate(self, trial: Trial) -> Question[Allocation]:
        """Ask for a column."""

        def task() -> str:
            first, second = self._targets(trial)
            return self.model.words.trial(first=first, second=second, columns=_columns(trial))

        own = self.model.parameters.shown(self.group)
        seen = Allocation(own, self._labels(trial), self.prejudice, trial.payoffs)
        return self._asked(seen, COLUMN, task, self.recall())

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
