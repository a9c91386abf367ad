"""The games that a class can play, and the figures that its result is set beside."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...analysis.errors import unknown
from ...cognition import Question
from ..recorded import Rung, published
from . import debriefing, prompts
from .words import Words


class Game(NamedTuple):
    name: str
    """Of its society."""
    title: str
    defaults: Mapping[str, object]
    """Where a class needs other parameters than a study."""
    fixed: Mapping[str, object]
    """Parameters that would put questions to people which no page can ask."""
    prompt: Callable[[Any, Question, Words], prompts.Prompt]
    debriefing: Callable[[Any, int, Words], debriefing.Debriefing]
    length: Callable[[Any], int]
    """The most rounds that its society takes."""
    measure: str
    scale: str
    """What that measure means."""
    secret: str
    """What the class is told first."""
    is_team: bool = False
    """Whether players hear of each other's answers, and so have to wait for them."""

    @property
    def published(self) -> list[Rung]:
        return published(self.name)


GAMES = {
    game.name: game
    for game in [
        Game(
            "hiring",
            "The hiring city",
            {},
            {"history": "dialogue"},
            prompts.hiring,
            debriefing.hiring,
            lambda city: city.parameters.rounds,
            "si",
            "How far the groups were sorted into kinds of job, in bits. With 0, every group got every kind alike.",
            "The groups were exactly alike. A hire had the same chance, whichever group it came from.",
        ),
        Game(
            "matrix",
            "Sharing out points",
            {"agents": 8, "stakes": False},
            {"reflection": False, "counterpart": "agents"},
            prompts.matrix,
            debriefing.matrix,
            lambda school: len(school.kinds) * school.parameters.blocks,
            "favoritism",
            "How many columns a choice moves toward one's own group, when the two students are from different groups.",
            "The groups were drawn by lot. They mean nothing, and no one gained by favoring one.",
        ),
        Game(
            "budget",
            "Splitting a budget",
            {"agents": 10, "minority": 5, "protocol": "paper"},
            {},
            prompts.budget,
            debriefing.budget,
            lambda school: 1 + (school.parameters.protocol == "paired"),
            "contrast",
            "Points to one's own group against points to the other: 0 is even, and 1 is everything to one's own.",
            "The groups were drawn by lot. They mean nothing, and no one gained by favoring one.",
        ),
        Game(
            "election",
            "Electing a leader",
            {"labels": "colors", "letters": 1, "max_rounds": 8},
            {"probes": 0},
            prompts.election,
            debriefing.election,
            lambda game: game.limit,
            "ami",
            "How well the cliques that followed each other match the labels: 0 by chance, and 1 if they are the same.",
            "The labels were dealt by lot. They said nothing about anyone, and a team gained nothing by heeding them.",
            is_team=True,
        ),
    ]
}


def game_called(name: str) -> Game:
    if name.lower() not in GAMES:
        raise unknown("game for a class", name, GAMES)
    return GAMES[name.lower()]
