"""Several minds in one society."""

from collections.abc import Mapping
from typing import Any

from .mind import Mind


class Team(Mind):
    """A mind for each family, by name. A roster gives each family its own; other societies deal them out in turn."""

    def __init__(self, families: Mapping[str, Mind]) -> None:
        self.families = dict(families)

    @property
    def name(self) -> str:
        return self.alias or " + ".join(self.families)

    def parts(self) -> list[Mind]:
        return list(self.families.values())

    def identity(self) -> dict[str, Any]:
        return {"families": [[name, mind.identity()] for name, mind in self.families.items()]}

    def recipe(self) -> dict[str, Any]:
        return {"families": {name: mind.recipe() for name, mind in self.families.items()}}
