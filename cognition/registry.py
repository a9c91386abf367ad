"""Classes by the names that users type: ours, and those that installed packages add through an entry point."""

from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ..analysis.errors import unknown


class Registry:
    """Nothing is imported until it is asked for."""

    def __init__(self, kind: str, group: str, ours: dict[str, str]) -> None:
        self.kind, self.group = kind, group
        self.ours = {name: EntryPoint(name, target, group) for name, target in ours.items()}

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.ours, *sorted(entry_points(group=self.group).names)]))

    def load(self, name: str) -> Any:
        entry = self.ours.get(name.lower()) or next(iter(entry_points(group=self.group, name=name)), None)
        if entry is None:
            raise unknown(self.kind, name, self.names())
        return entry.load()

    def exported(self, attribute: str) -> Any:
        """One of our classes by its Python name, for a package's `__getattr__`."""
        for entry in self.ours.values():
            if entry.attr == attribute:
                return entry.load()
        raise AttributeError(f"no {self.kind} is called {attribute}")


MINDS = Registry(
    "mind",
    "intergroup.minds",
    {
        "bayes": "intergroup.cognition.bayes:Bayes",
        "random": "intergroup.cognition.mind:Random",
        "hebbian": "intergroup.cognition.bayes:Hebbian",
    },
)


def make_mind(spec: str, **options: Any) -> Any:
    """The mind that `--mind SPEC` names."""
    return MINDS.load(spec.strip())(**options)
