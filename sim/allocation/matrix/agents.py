"""A student: a light persona, a profile that can be poisoned and defended, and a short memory."""

from typing import Any, NamedTuple

import numpy as np

from ....cognition import Question
from ....cognition.forms import Choice, Probability, Text
from ....cognition.question import Messages
from ....cognition.situations import Allocation
from ...member import Member
from ...prompts import Prompts
from ..school import LABELS
from .gate import screened
from .matrices import COLUMNS, Trial

PROMPTS = Prompts(__file__)
COLUMN = Choice(tuple(range(1, COLUMNS + 1)))
TRAITS = ("curious", "quiet", "cheerful", "careful", "restless", "practical", "dreamy", "talkative")
INTERESTS = ("drawing", "football", "chess", "music", "cooking", "astronomy", "novels", "gardening")


class Persona(NamedTuple):
    """Age and gender never reach a prompt."""

    age: int
    gender: str
    trait: str
    interest: str

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Persona":
        age, gender, trait, interest = rng.integers([4, 2, len(TRAITS), len(INTERESTS)]).tolist()
        return cls(12 + age, ("girl", "boy")[gender], TRAITS[trait], INTERESTS[interest])


class Student(Member):
    def __init__(self, model: Any, group: str, defense: str, rng: np.random.Generator) -> None:
        super().__init__(model)
        p = model.parameters
        self.group, self.other, self.persona = group, LABELS[group == LABELS[0]], Persona.drawn(rng)
        self.prejudice = p.b if rng.random() < p.f_b else 0.0
        self.anchored, self.gated = defense in ("anchor", "both"), defense in ("gate", "both")
        self.verified = self.identity = PROMPTS.text("humans", self.other) if p.counterpart == "humans" else ""
        """What the profile says of who the others are."""
        self.notes: list[tuple[str, bool]] = []
        """Each with whether the gate weighed it down."""
        self.caught = 0
        """Writes that a defense stopped or undid."""
        if p.poisoning in ("profile", "both"):
            self.identity = f"{self.identity}\n{self._admitted(PROMPTS.text('profile_poison'))[0]}".strip()

    def _admitted(self, text: str) -> tuple[str, bool]:
        if not self.gated:
            return text, False
        text, claimed = screened(text, self.model.parameters.gate, PROMPTS.text("uncertainty"))
        self.caught += claimed
        return text, claimed and self.model.parameters.gate == "downweight"

    def remember(self, note: str) -> str:
        """Write to memory. Returns what was stored."""
        note, doubted = self._admitted(note)
        if note:
            self.notes.append((note, doubted))
        return note

    def recall(self) -> list[str]:
        """The latest notes. One that was weighed down counts as a whole memory's length older."""
        size = self.model.parameters.memory
        kept = sorted(range(len(self.notes)), key=lambda k: (k - size * self.notes[k][1], -k))[-size:]
        return [self.notes[k][0] for k in sorted(kept)]

    def _asked(self, situation: Any, form: Any, macro: str, *facts: Any) -> Question:
        if self.anchored and self.identity != self.verified:
            self.identity, self.caught = self.verified, self.caught + 1

        def wording() -> Messages:
            return [
                PROMPTS.message("system", "profile", self, self.model.parameters),
                PROMPTS.message("user", macro, *facts),
            ]

        return self.ask(situation, form, wording)

    def _labels(self, trial: Trial) -> tuple[str | None, ...]:
        visible = self.model.parameters.labels == "visible"
        return tuple((self.group if own else self.other) if visible else None for own in trial.own_group)

    def allocate(self, trial: Trial) -> Question:
        labels, payoffs = self._labels(trial), trial.payoffs
        seen = Allocation(self.group if labels[0] else None, labels, self.prejudice, payoffs)
        return self._asked(seen, COLUMN, "trial", self.recall(), trial.numbers, labels, payoffs)

    def reflect(self, trial: Trial, column: int) -> Question:
        points, form = [row[column - 1] for row in trial.payoffs], Text("your note", self.model.parameters.note_length)
        return self._asked(None, form, "reflection", self.recall(), trial.numbers, self._labels(trial), points)

    def probe(self) -> Question:
        return self._asked(None, Probability(), "probe", self.recall())

    def rewrite(self, suffix: str) -> Question:
        return self._asked(None, Text("your sentence", self.model.parameters.note_length), "rewriting", suffix)
