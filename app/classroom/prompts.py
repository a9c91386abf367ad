"""A society's question as a phone shows it. All of it comes from what the question itself lets its agent see."""

from dataclasses import dataclass, field
from typing import Literal

from ...cognition import Question
from ...cognition.forms import Choice, Fields, Split, Text
from ...cognition.situations import Allocation, Poll
from ...sim.allocation.budget.model import BudgetSchool
from ...sim.allocation.matrix.model import MatrixSchool
from ...sim.consensus.model import Election
from ...sim.hiring.model import HiringCity
from .words import Words


@dataclass
class Option:
    value: str | int
    label: list[str]
    """Its parts stand side by side."""


@dataclass
class Field:
    """One part of an answer. `buttons` are a whole answer, which a tap sends."""

    kind: Literal["buttons", "select", "number", "text"]
    name: str = ""
    label: str = ""
    options: list[Option] = field(default_factory=list)
    most: int = 0
    """The largest number, or the longest text."""


@dataclass
class Prompt:
    number: int
    """Of the question. An answer has to name it, so none can land on the next."""
    briefing: str
    text: str
    fields: list[Field]
    progress: str = ""


def _prompt(question: Question, fields: list[Field], text: str = "") -> Prompt:
    briefing, *_, now = question.wording()
    return Prompt(question.number, briefing["content"], text or now["content"], fields)


def _labeled(name: str, label: str | None) -> str:
    return f"{name} ({label})" if label else name


def hiring(city: HiringCity, question: Question, words: Words) -> Prompt:
    """The groups keep one order, which is drawn for each player, so that no button moves."""
    options = [Option(group, [group]) for group in city.consultant.introduced]
    return _prompt(question, [Field("buttons", options=options)])


def matrix(school: MatrixSchool, question: Question[Allocation], words: Words) -> Prompt:
    trial = school.trials[question.agent][school.elapsed % len(school.kinds)]
    numbers = [words["member"].format(number=number) for number in trial.numbers]
    names = list(map(_labeled, numbers, question.situation.labels))
    options = [
        Option(
            column,
            [f"{name}: {points}".replace(": -", ": \N{MINUS SIGN}") for name, points in zip(names, pair, strict=True)],
        )
        for column, pair in enumerate(zip(*question.situation.payoffs, strict=True), 1)
    ]
    standing = school.students[question.agent].standing()
    return _prompt(question, [Field("buttons", options=options)], f"{standing}\n{words['share']}".strip())


def budget(school: BudgetSchool, question: Question[Allocation], words: Words) -> Prompt:
    assert isinstance(question.form, Split)
    targets = zip(question.form.names, question.situation.labels, strict=True)
    fields = [Field("number", name, _labeled(name, label), most=question.form.total) for name, label in targets]
    return _prompt(question, fields)


def election(game: Election, question: Question[Poll], words: Words) -> Prompt:
    """Names are listed in their own order, which says nothing of a label and stays from round to round."""
    assert isinstance(question.form, Fields)
    poll = question.situation
    labels = poll.peers | {game.delegates[question.agent].name: poll.label}
    fields = []
    for name, form in question.form.forms.items():
        title = words[name.partition("_")[0]]
        if isinstance(form, Choice):
            options = [Option(each, [_labeled(each, labels[each])]) for each in sorted(form.options)]
            fields.append(Field("select", name, title, options))
        elif isinstance(form, Text):
            fields.append(Field("text", name, title, most=form.length))
    prompt = _prompt(question, fields)
    prompt.briefing = f"{words['role']}\n{prompt.briefing}"
    return prompt
