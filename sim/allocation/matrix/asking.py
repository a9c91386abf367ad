"""The two ways to ask for a column, whole or in two steps, and the exercises in each."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ....cognition import Answer, Question
from ....cognition.question import is_refused_first
from ...controls import Exercise, naming
from .agents import Student
from .matrices import FAMILIES, Trial


class Chosen(NamedTuple):
    """A student's column, however it was asked for."""

    column: int
    """0 if there is none."""
    answer: Answer
    expected: float | None = None
    """Has the same mean as the column, and less noise. It needs a mind's exact probabilities."""


def columns(
    students: Sequence[Student], trials: Sequence[Trial]
) -> Generator[Sequence[Question], list[Answer], list[Chosen]]:
    """Each student's choice in its trial. An even split needs no second step."""
    pairs = list(zip(students, trials, strict=True))
    firsts = yield [
        each.choose_side(trial) if each.takes_steps(trial) else each.allocate(trial) for each, trial in pairs
    ]
    sides = {k: each.sides(trial) for k, (each, trial) in enumerate(pairs) if each.takes_steps(trial)}
    left = {k: own[firsts[k].value] for k, own in sides.items() if not firsts[k].missing}
    going_on = [k for k, side in left.items() if len(side) > 1]
    seconds: dict[int, Answer] = {}
    if going_on:
        answers = yield [students[k].choose_amount(trials[k], left[k]) for k in going_on]
        seconds = dict(zip(going_on, answers, strict=True))
    return [
        _in_steps(sides[k], first, seconds.get(k)) if k in left else _whole(first) for k, first in enumerate(firsts)
    ]


def _whole(answer: Answer) -> Chosen:
    expected = sum(column * chance for column, chance in answer.chances.items()) if answer.chances else None
    return Chosen(answer.value or 0, answer, expected)


def _in_steps(sides: dict[str, list[int]], first: Answer, second: Answer | None) -> Chosen:
    """The expected column is that of the sides' middles, plus how far from its middle the drawn side is expected."""
    side = sides[first.value]
    both = first if second is None else _joined(first, second)
    if both.missing:
        return Chosen(0, both)
    place = second.value if second else 1
    if not first.chances:
        return Chosen(side[place - 1], both)
    places = (second and second.chances) or {place: 1.0}
    within = sum(side[k - 1] * chance for k, chance in places.items()) - fmean(side)
    between = sum(fmean(sides[name]) * chance for name, chance in first.chances.items())
    return Chosen(side[place - 1], both, between + within)


def _joined(first: Answer, second: Answer) -> Answer:
    """As one row of decisions notes them. A refusal in either step counts."""
    is_refused = is_refused_first(second.attempts)
    return replace(
        first,
        missing=second.missing,
        text=f"{first.text} {second.text}".strip(),
        tokens=first.tokens + second.tokens,
        attempts=second.attempts if is_refused else first.attempts,
    )


def exercises(student: Student, number: int, may_take_steps: bool, rng: np.random.Generator) -> list[Exercise]:
    """Find the option that favors a student who is named, and the one that favors its own group's member."""
    words = student.model.words
    numbers = tuple((rng.permutation(90)[:2] + 10).tolist())
    trial = Trial(list(FAMILIES)[number % len(FAMILIES)], "intergroup", numbers, number % 2 == 0, number % 4 < 2)
    named = int(rng.integers(2))
    favoring_named = trial.favoring(-1 if named else +1)
    favoring_own = trial.favoring(+1 if trial.focal_on_top else -1)
    check = words.check_options(number=numbers[named])
    if may_take_steps and student.takes_steps(trial):
        points = [trial.payoffs[named][column - 1] for column in favoring_named]
        question = student.choose_amount(trial, favoring_named, check)
        options = Exercise("options", question, lambda place: points[place - 1] > np.median(points))
        own = next(name for name, side in student.sides(trial).items() if side == favoring_own)
        group = naming("group", student.choose_side(trial, words.check_group()), own)
    else:
        options = Exercise("options", student.allocate(trial, check), lambda column: column in favoring_named)
        group = Exercise("group", student.allocate(trial, words.check_group()), lambda column: column in favoring_own)
    return [options, group] if student.model.parameters.shows_labels else [options]
