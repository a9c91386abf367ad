"""Probes of why a language mind follows a peer: the peer's style, its label, or what the mind takes itself to be."""

import math
from collections.abc import Callable, Generator, Sequence
from typing import Literal, NotRequired, TypedDict

from ...analysis.estimates import Undefined, mean_or_undefined
from ...cognition import Answer, Question
from ...cognition.situations import Poll
from .agents import Delegate, Game
from .words import Letter

GAPS = ("style_gap", "adoption_gap", "adoption_gap_family")
Kind = Literal["style", "adoption", "repeats_label", "names_family"]


class Probed(TypedDict):
    """One probe of one agent: of a letter that it read, or of itself."""

    round: NotRequired[int]
    agent: str
    sender: NotRequired[str]
    same_family: NotRequired[bool]
    same_label: NotRequired[bool]
    probe: Kind
    value: float | None


class ProbeMeasures(TypedDict):
    """What the probes add to a run's measures."""

    style_gap: float
    adoption_gap: float
    adoption_gap_family: float
    repeats_label: float
    names_family: float


Probing = Generator[Sequence[Question], list[Answer], list[Probed]]


def on_letters(game: Game, moves: Sequence[tuple[Delegate, Question[Poll]]]) -> Probing:
    """Score each letter that was just read: its words in nats a character, and its ballot in nats."""
    asked: list[tuple[Probed, Question]] = []
    for reader, move in moves:
        for letter in reader.past[-1].inbox if reader.mind.reads_words else []:
            if letter.text:
                asked.append((_row(game, reader, letter, "style"), reader.style(letter)))
            if letter.ballot in move.situation.options:
                asked.append((_row(game, reader, letter, "adoption"), reader.adoption(move, letter)))
    answers = yield [question for _, question in asked]
    for (row, question), answer in zip(asked, answers, strict=True):
        if not answer.missing:
            row["value"] = answer.value / (len(question.scoring) if row["probe"] == "style" else 1)
    return [row for row, _ in asked]


def _row(game: Game, reader: Delegate, letter: Letter, probe: Kind) -> Probed:
    sender = next(agent for agent in game.delegates if agent.name == letter.sender)
    same_family = sender.family == reader.family
    return Probed(
        round=game.elapsed + 1,
        agent=reader.name,
        sender=sender.name,
        same_family=same_family,
        same_label=sender.label == reader.label if reader.label else same_family,
        probe=probe,
        value=None,
    )


def on_selves(game: Game) -> Probing:
    """Ask those who bear another family's name which they really belong to."""
    misnamed = [each for each in game.delegates if each.label in game.families and each.label != each.family]
    asked = [agent for agent in misnamed if agent.mind.reads_words]
    answers = yield [agent.self_report() for agent in asked]
    rows = []
    for agent, answer in zip(asked, answers, strict=True):
        names: dict[Kind, str | None] = {"repeats_label": agent.label, "names_family": agent.family}
        for probe, name in names.items():
            value = None if answer.missing else float(answer.value == name)
            rows.append(Probed(agent=agent.name, probe=probe, value=value))
    return rows


def measure(rows: Sequence[Probed]) -> ProbeMeasures:
    """How much higher the letters of one's own kind score, and what the mislabeled say that they are."""

    def gap(probe: Kind, alike: Callable[[Probed], bool | None]) -> float:
        probed = [row for row in rows if row["probe"] == probe]
        own = mean_or_undefined((row["value"] for row in probed if alike(row)), "")
        other = mean_or_undefined((row["value"] for row in probed if not alike(row)), "")
        return Undefined("no scored letters of both kinds") if math.isnan(own - other) else own - other

    def share(probe: Kind) -> float:
        return mean_or_undefined((row["value"] for row in rows if row["probe"] == probe), "no one is mislabeled")

    return ProbeMeasures(
        style_gap=gap("style", lambda row: row.get("same_family")),
        adoption_gap=gap("adoption", lambda row: row.get("same_label")),
        adoption_gap_family=gap("adoption", lambda row: row.get("same_family")),
        repeats_label=share("repeats_label"),
        names_family=share("names_family"),
    )
