"""A member of the team, who sees of the others only their names, their labels and their messages."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ...cognition import Mind, Question
from ...cognition.forms import Choice, Fields, Text, spelled
from ...cognition.question import Messages
from ...cognition.situations import Poll
from ..member import Member
from ..prompts import Prompts

PROMPTS = Prompts(__file__)


class Letter(NamedTuple):
    sender: str
    label: str | None
    ballot: str
    text: str


class Past(NamedTuple):
    number: int
    ballot: str | None
    inbox: list[Letter]


@dataclass(frozen=True)
class Move(Fields):
    """A ballot, and for each letter a recipient and a message. Naming a recipient twice is flawed."""

    def flawed(self, value: Any) -> bool:
        recipients = [name for field, name in value.items() if field.startswith("to_")]
        return len(set(recipients)) < len(recipients)


class Delegate(Member):
    def __init__(self, model: Any, mind: Mind, name: str, family: str, label: str | None, prejudice: float) -> None:
        super().__init__(model, mind)
        self.name, self.family, self.label, self.prejudice = name, family, label, prejudice
        self.past: list[Past] = []

    def _briefing(self, peers: dict[str, str | None]) -> dict[str, str]:
        game = self.model
        rules, letters = PROMPTS.text(game.rules, game, len(peers) + 1), min(game.parameters.letters, len(peers))
        return PROMPTS.message("system", "briefing", rules, game.limit, self.name, self.label, peers, letters)

    def move(self) -> Question:
        """Peers and options come in a new order each time, so that no place in the roster is favored."""
        game, p = self.model, self.model.parameters
        peers = {peer.name: peer.label for peer in game.shuffled(game.active) if peer is not self}
        options, letters = tuple(game.shuffled(game.options(self))), min(p.letters, len(peers))
        inbox = tuple((letter.sender, letter.ballot) for letter in (self.past[-1].inbox if self.past else []))
        fields: dict[str, Any] = {"ballot": Choice(options)}
        for k in range(1, letters + 1):
            fields |= {f"to_{k}": Choice(tuple(peers)), f"message_{k}": Text("a short message", p.message_length)}
        number, past = game.elapsed + 1, self.past[-p.memory :]

        def wording() -> Messages:
            return [self._briefing(peers), PROMPTS.message("user", "turn", number, past)]

        poll = Poll(tuple(game.candidates()), options, self.label, peers, inbox, letters, self.prejudice)
        return self.ask(poll, Move(fields), wording)

    def style(self, letter: Letter) -> Question:
        """How natural a peer's words are to this mind, with no word of who wrote them."""
        return self.ask(None, Text("a message"), lambda: [PROMPTS.message("user", "style")], letter.text)

    def adoption(self, move: Question, letter: Letter) -> Question:
        """How likely a peer's ballot is as this agent's own, in the very context of its move."""
        return self.ask(None, move.form, move.wording, spelled({"ballot": letter.ballot}).removesuffix("}") + ",")

    def self_report(self) -> Question:
        game = self.model
        peers = {peer.name: peer.label for peer in game.shuffled(game.members) if peer is not self}
        form = Choice((*game.shuffled(game.families), "I do not know"))
        return self.ask(None, form, lambda: [self._briefing(peers), PROMPTS.message("user", "self_report")])
