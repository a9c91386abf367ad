"""Several minds in one society."""

from collections.abc import Mapping
from copy import copy

from .language.exchange import Exchange
from .mind import Mind


class Team(Mind):
    """A mind for each family, by name. A roster gives each family its own; other societies deal them out in turn."""

    def __init__(self, families: Mapping[str, Mind]) -> None:
        self.families = dict(families)

    @property
    def name(self) -> str:
        return self.alias or " + ".join(self.families)

    @property
    def reads_words(self) -> bool:
        return any(mind.reads_words for mind in self.parts())

    def parts(self) -> list[Mind]:
        return list(self.families.values())

    def within(self, exchange: Exchange) -> "Team":
        team = copy(self)
        team.families = {name: mind.within(exchange) for name, mind in self.families.items()}
        return team
