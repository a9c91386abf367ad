"""`intergroup transcript`: turns for a reader, or as JSON Lines for a program."""

import json
import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from ..cognition.forms import spelled
from ..cognition.question import Messages
from ..sim.transcript import Turn
from .terminal import plain


def write_json_lines(turns: Iterable[Turn]) -> int:
    """Print an object for each turn, and return their number. Escapes keep a line safe in any console or encoding."""
    count = 0
    for turn in turns:
        sys.stdout.write(json.dumps(asdict(turn)) + "\n")
        count += 1
    return count


def write_text(turns: Iterable[Turn], full: bool) -> int:
    """Print the turns, and return their number. Unless `full`, what an agent was just shown is not repeated."""
    shown: dict[tuple[int, int], Messages] = {}
    count = 0
    for turn in turns:
        earlier = [] if full else shown.get((turn.run, turn.agent), [])
        sys.stdout.write(plain("\n".join(_lines(turn, earlier))) + "\n\n")
        shown[turn.run, turn.agent] = turn.messages
        count += 1
    return count


def _lines(turn: Turn, earlier: Messages) -> Iterator[str]:
    agent = f"agent {turn.agent} ({turn.name})" if turn.name else f"agent {turn.agent}"
    yield f"=== run {turn.run}, {agent}, round {turn.round}{f', {turn.arm}' if turn.arm else ''}: {turn.mind}"
    repeated = _shared(earlier, turn.messages[:-1])
    if repeated:
        yield f"[{'the first message' if repeated == 1 else f'the first {repeated} messages'} as before]"
    for message in turn.messages[repeated:]:
        yield _block(message["role"], message["content"])
    for number, attempt in enumerate(turn.attempts, 1):
        label = f"reply {number}" if len(turn.attempts) > 1 else "reply"
        if attempt.thoughts:
            yield _block("thoughts", attempt.thoughts)
        yield _block(f"{label}: {attempt.fault}" if attempt.fault else label, attempt.reply)
    if turn.chances:
        yield _block("probabilities", ", ".join(f"{option}: {chance:.3f}" for option, chance in turn.chances.items()))
    if turn.scored:
        yield _block("scored text", turn.scored)
    if turn.missing:
        yield f"[no answer] {turn.missing}"
    else:
        yield f"[{'log-probability' if turn.scored else 'answer'}] {spelled(turn.answer)}"


def _shared(one: Messages, other: Messages) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (first, second) in pairs if first != second), min(len(one), len(other)))


def _block(label: str, text: str) -> str:
    """Indented, so that a model's text cannot pass for a heading."""
    return f"[{label}]\n{textwrap.indent(text, '    ')}"
