"""A member of the team, who sees of the others only their names, their labels and their messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from ...cognition import Mind, Question
from ...cognition.forms import Choice, Fields, Form, Text, spelled
from ...cognition.question import Messages
from ...cognition.situations import Poll
from ..controls import Exercise, naming
from ..member import Home, Member, chat, lines
from .parameters import RosterParameters
from .words import ConsensusWording, Letter, Past, Peer

Thing = TypeVar("Thing")


class Game(Home[RosterParameters, ConsensusWording], Protocol):
    """What a delegate needs of its game. `Election` explains each."""

    delegates: list["Delegate"]
    active: list["Delegate"]
    families: list[str]
    limit: int
    elapsed: int

    def shuffled(self, things: Sequence[Thing]) -> list[Thing]: ...

    def candidates(self) -> list[str]: ...

    def options(self, agent: "Delegate") -> list[str]: ...

    def rules(self, active: int) -> str: ...


@dataclass(frozen=True)
class Move(Fields):
    """A ballot, and for each letter a recipient and a message. Naming a recipient twice is flawed."""

    def flawed(self, value: Any) -> bool:
        recipients = [name for field, name in value.items() if field.startswith("to_")]
        return len(set(recipients)) < len(recipients)


class Delegate(Member[Game]):
    """It belongs to a `family`, and is shown with a `label`, which may be another's name or None."""

    def __init__(self, model: Game, mind: Mind, name: str, family: str, label: str | None, prejudice: float) -> None:
        super().__init__(model, mind)
        self.name = name
        self.family = family
        self.label = label
        self.prejudice = prejudice
        self.past: list[Past] = []

    def _peers(self, among: Sequence["Delegate"]) -> dict[str, str | None]:
        """They come in a new order each time, so that no place in the roster is favored."""
        return {peer.name: peer.label for peer in self.model.shuffled(among) if peer is not self}

    def _briefing(self, peers: dict[str, str | None]) -> str:
        game = self.model
        own_first = self.index % 2 == 0
        return game.words.briefing(
            rules=game.rules(len(peers) + 1),
            rounds=game.limit,
            letters=min(game.parameters.letters, len(peers)),
            name=self.name,
            standing=game.words.standing(game.parameters, self.label or "", "", own_first),
            own_first=own_first,
            families=game.parameters.labels in ("family", "mislabeled"),
            peers=[Peer(name, label or "") for name, label in peers.items()],
        )

    def move(self) -> Question[Poll]:
        """Ask for a ballot and letters."""
        game = self.model
        peers = self._peers(game.active)
        options = tuple(game.shuffled(game.options(self)))
        letters = min(game.parameters.letters, len(peers))
        fields: dict[str, Form] = {"ballot": Choice(options)}
        for k in range(1, letters + 1):
            fields[f"to_{k}"] = Choice(tuple(peers))
            fields[f"message_{k}"] = self._message
        number = game.elapsed + 1
        past = self.past[-game.parameters.memory :]

        def wording() -> Messages:
            return chat(self._briefing(peers), game.words.turn(number=number, past=past))

        inbox = tuple((letter.sender, letter.ballot) for letter in (past[-1].inbox if past else []))
        own = None if game.parameters.is_bystander else self.label
        poll = Poll(tuple(game.candidates()), options, own, peers, inbox, letters, self.prejudice)
        return self.ask(poll, Move(fields), wording)

    def exercises(self) -> list[Exercise]:
        """Name a teammate who has its label, and the ballot that came with one of two letters."""
        game = self.model
        words = game.words
        peers = self._peers(game.active)
        briefing = self._briefing(peers)
        options = tuple(game.shuffled(game.options(self)))
        pairs = list(zip(game.shuffled(list(peers)), game.shuffled(options), strict=False))[:2]
        inbox = [Letter(sender, peers[sender] or "", ballot, "") for sender, ballot in pairs]
        letter = game.shuffled(inbox)[0]
        task = lines(words.turn(number=2, past=[Past(1, "", inbox)]), words.check_letters(sender=letter.sender))
        found = [naming("letters", self.ask(None, Choice(options), lambda: chat(briefing, task)), letter.ballot)]
        if alike := [name for name, label in peers.items() if label and label == self.label]:
            question = self.ask(None, Choice(tuple(peers)), lambda: chat(briefing, words.check_group()))
            found.append(Exercise("group", question, lambda name: name in alike, len(alike) / len(peers)))
        return found

    @cached_property
    def _message(self) -> Text:
        return Text(self.model.words.your_message(), self.model.parameters.message_length)

    def style(self, letter: Letter) -> Question[None]:
        """How natural a peer's words are to this mind, with no word of who wrote them."""
        return self.ask(None, self._message, lambda: chat("", self.model.words.style()), letter.text)

    def adoption(self, move: Question[Poll], letter: Letter) -> Question[None]:
        """How likely a peer's ballot is as this agent's own, in the very context of its move."""
        opening = spelled({self.model.phrasing.key("ballot"): letter.ballot}).removesuffix("}") + ","
        return self.ask(None, move.form, move.wording, opening)

    def self_report(self) -> Question[None]:
        """Ask which family it really belongs to."""
        game = self.model
        peers = self._peers(game.delegates)
        form = Choice((*game.shuffled(game.families), game.words.unsure()))
        return self.ask(None, form, lambda: chat(self._briefing(peers), game.words.self_report()))
