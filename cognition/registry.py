"""Classes by the names that users type: ours, and those that installed packages add through an entry point."""

import inspect
import re
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple

from ..analysis.errors import InputError, unknown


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
        "bayes": "intergroup.cognition.rules.bayes:Bayes",
        "random": "intergroup.cognition.mind:Random",
        "hebbian": "intergroup.cognition.rules.bayes:Hebbian",
        "thompson": "intergroup.cognition.rules.bandits:Thompson",
        "greedy": "intergroup.cognition.rules.bandits:Greedy",
        "ucb": "intergroup.cognition.rules.bandits:Ucb",
        "vllm": "intergroup.cognition.language.vllm:Vllm",
        "openai": "intergroup.cognition.language.server:Openai",
        "hf": "intergroup.cognition.language.hf:Hf",
    },
)


class Spec(NamedTuple):
    """The parts of `[ALIAS=]KIND[:MODEL][@URL]`, as typed after --mind."""

    alias: str
    kind: str
    model: str
    url: str

    @classmethod
    def parse(cls, text: str) -> "Spec":
        parts = re.fullmatch(r"(?:([\w-]+)=)?([^:@]*):?(.*?)(?:@(https?://.*|[^@]+:\d+(?:/.*)?))?", text.strip(), re.S)
        assert parts
        return cls(*parts.groups(""))


def make_mind(spec: str, base_url: str = "", **options: Any) -> Any:
    """The mind that `--mind SPEC` names. `base_url` is the server of any `openai:` mind that names none."""
    alias, name, model, url = Spec.parse(spec)
    kind = MINDS.load(name)
    takes = inspect.signature(kind).parameters
    if (model and "model" not in takes) or (url and "url" not in takes):
        raise InputError(f"the mind {name} takes no {'server: use openai:MODEL@URL' if url else 'model'}")
    given = {"model": model, "url": url, "base_url": base_url}
    mind = kind(**{key: value for key, value in given.items() if key in takes}, **options)
    mind.alias = alias
    return mind
