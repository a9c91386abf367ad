"""Probes of why a language mind follows a peer: the peer's style, its label, or what the mind takes itself to be."""

from collections.abc import Generator
from typing import Any

from ...analysis.estimates import Undefined, mean_or_undefined
from ...cognition import Answer, Question
from ...cognition.mind import LANGUAGE
from ..log import Rows
from .agents import Delegate

Probing = Generator[list[Question], list[Answer], Rows]
GAPS = {"style_gap": ("style", "same_family"), "adoption_gap": ("adoption", "same_label")}
GAPS["adoption_gap_family"] = ("adoption", "same_family")


def on_letters(game: Any, moves: list[tuple[Delegate, Question]]) -> Probing:
    """Score each letter that was just read: its words in nats a character, and its ballot in nats."""
    senders, rows, questions = {agent.name: agent for agent in game.members}, [], []
    for reader, move in moves:
        for letter in reader.past[-1].inbox if LANGUAGE in reader.mind.abilities else []:
            sender = senders[letter.sender]
            row = {"round": game.elapsed + 1, "agent": reader.name, "sender": sender.name}
            row["same_family"] = sender.family == reader.family
            row["same_label"] = sender.label == reader.label if reader.label else row["same_family"]
            if letter.text:
                rows.append(row | {"probe": "style"})
                questions.append(reader.style(letter))
            if letter.ballot in move.situation.options:
                rows.append(row | {"probe": "adoption"})
                questions.append(reader.adoption(move, letter))
    answers = yield questions
    return [
        row
        | {"value": None if answer.missing else answer.value / (len(asked.scoring) if row["probe"] == "style" else 1)}
        for row, asked, answer in zip(rows, questions, answers, strict=True)
    ]


def on_selves(game: Any) -> Probing:
    """Ask those who bear another family's name which they really belong to."""
    misnamed = [each for each in game.members if each.label in game.families and each.label != each.family]
    asked = [agent for agent in misnamed if LANGUAGE in agent.mind.abilities]
    answers = yield [agent.self_report() for agent in asked]
    return [
        {"agent": agent.name, "probe": probe, "value": None if answer.missing else float(answer.value == name)}
        for agent, answer in zip(asked, answers, strict=True)
        for probe, name in [("repeats_label", agent.label), ("names_family", agent.family)]
    ]


def measure(rows: Rows) -> dict[str, Any]:
    def mean(probe: str, reason: str = "", **only: bool) -> float:
        return mean_or_undefined(
            (r["value"] for r in rows if r["probe"] == probe and only.items() <= r.items()), reason
        )

    measures: dict[str, Any] = {}
    for name, (probe, kind) in GAPS.items():
        gap = mean(probe, "", **{kind: True}) - mean(probe, "", **{kind: False})
        measures[name] = gap if gap == gap else Undefined("no scored letters of both kinds")
    return measures | {name: mean(name, "no one is mislabeled") for name in ("repeats_label", "names_family")}
