"""`check`: what a model does on its engine, and whether it can answer a question of ours."""

from contextlib import closing
from dataclasses import dataclass

from ..analysis.errors import InputError
from ..cognition import make_mind
from ..cognition.language.exchange import Engines, Exchange
from ..cognition.language.handshake import Traits
from ..cognition.language.journal import Journal
from ..cognition.language.mind import EngineMind
from ..cognition.question import Agent
from ..sim import SOCIETIES
from ..sim.transcript import Turn
from .progress import Progress


@dataclass(frozen=True)
class Checked:
    """A handshake's findings, and one real question with its answer."""

    mind: str
    traits: Traits | None
    """None for a function, which needs no handshake."""
    turn: Turn

    def in_words(self) -> dict[str, str]:
        """By topic, for a reader."""
        reply = self.turn.attempts[-1].reply if self.turn.attempts else self.turn.answer
        answer = f"none, {self.turn.missing}: {str(reply)[:200]!r}" if self.turn.missing else str(reply)[:200]
        return (self.traits.in_words() if self.traits else {}) | {"a first hire": answer}


def check(mind: str | Agent, *, base_url: str = "", progress: Progress | None = None, **options: object) -> Checked:
    """Shake hands with a language mind, as a study would, and put one question to it. Nothing is stored.

    check("openai:my-model@http://127.0.0.1:8000/v1", thinking=True).traits.thinking
    """
    made = make_mind(mind, base_url, **options)
    if not isinstance(made, EngineMind):
        raise InputError(f"{made.name} is a rule, and has no engine to check")
    made.ready()
    with closing(Engines((progress or Progress()).status)) as engines:
        made = made.within(Exchange(Journal(), engines))
        traits = made.check()
        city = SOCIETIES.load("hiring")(made, rng=0, rounds=1).run()
    city.discard()
    return Checked(made.name, traits, city.turns[0])
