"""As much of a transcript as a report can hold, in the form that its viewer reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from ...analysis.findings import Record, counted
from ...cognition.forms import spelled
from ...cognition.question import Messages
from ...sim.transcript import Turn
from ..transcripts import Transcript

ROOM = 4_000_000
"""Roughly the characters of JSON in a report."""
TURN, MESSAGE = 130, 22
"""What each takes besides its texts."""
CONDITIONS = 200


@dataclass(frozen=True)
class Excerpt:
    """Turns for the viewer, and a sentence on what is left out."""

    content: dict[str, object]
    conditions: set[int]
    note: str


class _Packer:
    """A dialogue repeats its past in every prompt, so each message is held once and points to the one before it."""

    def __init__(self) -> None:
        self.texts: dict[str, int] = {}
        self.messages: dict[tuple[int, str, int], int] = {}
        self.turns: dict[tuple[int, int], dict[str, object]] = {}
        """By run, and place in the run."""
        self.size = 0

    def _text(self, text: str) -> int:
        if text not in self.texts:
            self.texts[text] = len(self.texts)
            self.size += len(text)
        return self.texts[text]

    def _last(self, messages: Messages) -> int:
        last = -1
        for message in messages:
            key = last, message["role"], self._text(message["content"])
            if key not in self.messages:
                self.messages[key] = len(self.messages)
                self.size += MESSAGE
            last = self.messages[key]
        return last

    def fill(self, turns: Iterable[tuple[int, Turn]], up_to: float) -> None:
        """Take turns, each with its place in its run, until the size has reached `up_to`."""
        for place, turn in turns:
            if self.size >= up_to:
                return
            if (turn.run, place) not in self.turns:
                self.size += TURN
                self.turns[turn.run, place] = self._packed(turn)

    def _packed(self, turn: Turn) -> dict[str, object]:
        packed = {
            "run": turn.run,
            "condition": turn.condition,
            "agent": turn.agent,
            "name": turn.name,
            "round": turn.round,
            "last": self._last(turn.messages),
            "attempts": [[self._text(each.reply), self._text(each.thoughts), each.fault] for each in turn.attempts],
            "answer": self._text(spelled(turn.answer)),
        }
        chances = ", ".join(f"{option}: {chance:.3f}" for option, chance in (turn.chances or {}).items())
        rare = {"missing": turn.missing, "scored": turn.scored, "arm": turn.arm, "chances": chances}
        return {**packed, **{name: self._text(text) for name, text in rare.items() if text}}


def excerpt(transcript: Transcript, record: Record) -> Excerpt | None:
    """Conditions share the room evenly. Up to half of each one's goes first to refused and missing answers."""
    runs = record.runs[record.runs["run"].isin(transcript.runs)]
    if not len(runs):
        return None
    troubled_runs = set(runs.loc[_is_troubled(runs), "run"])
    by_condition: dict[int, list[int]] = defaultdict(list)
    for run, condition in zip(runs["run"], runs["condition"], strict=True):
        by_condition[condition].append(run)
    shown = sorted(by_condition)[:CONDITIONS]

    def turns(numbers: Iterable[int]) -> Iterator[tuple[int, Turn]]:
        return chain.from_iterable(enumerate(transcript.of(number)) for number in numbers)

    packer = _Packer()
    is_whole = len(shown) == len(by_condition)
    for left, condition in zip(range(len(shown), 0, -1), shown, strict=True):
        share = (ROOM - packer.size) / left
        end = packer.size + share
        troubled = turns(run for run in by_condition[condition] if run in troubled_runs)
        packer.fill(((place, turn) for place, turn in troubled if turn.refused or turn.missing), end - share / 2)
        packer.fill(turns(by_condition[condition]), end)
        is_whole = is_whole and packer.size < end
    content = {
        "texts": list(packer.texts),
        "messages": list(packer.messages),
        "turns": [packer.turns[key] for key in sorted(packer.turns)],
        "conditions": [[int(condition), record.name(condition)] for condition in shown],
    }
    note = f"All {counted(len(packer.turns), 'question')} of the finished runs, as they were sent and answered."
    if not is_whole:
        note = _left_out(packer, len(runs), len(shown), len(by_condition))
    return Excerpt(content, set(shown), f"{note} {transcript.gap}".strip())


def _is_troubled(runs: pd.DataFrame) -> pd.Series:
    return (runs["missing"] > 0) | (runs.get("first_refusals", 0) > 0)


def _left_out(packer: _Packer, runs: int, shown: int, conditions: int) -> str:
    which = "each condition" if shown == conditions else f"each of the first {shown} of {conditions:,} conditions"
    held = len({run for run, _ in packer.turns})
    return (
        f"This study is too large to embed whole. Here are {counted(len(packer.turns), 'question')} from {held:,} of "
        f"its {counted(runs, 'run')}: for {which}, the first refused and missing answers, then its first runs from "
        "their start. Refusals are therefore more common here than in the study. The command intergroup transcript "
        "gives them all."
    )
