"""Classes by the names that users type: ours, and those that installed packages add through an entry point."""

import inspect
import re
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, NamedTuple, TypeVar

from ..analysis.errors import InputError, unknown
from .mind import Mind
from .question import Agent

Kind = TypeVar("Kind")


class Registry(Generic[Kind]):
    """The minds, or the societies. Nothing is imported until it is asked for."""

    def __init__(self, kind: str, group: str, ours: dict[str, str]) -> None:
        self.kind = kind
        self.group = group
        self.ours = {name: EntryPoint(name, target, group) for name, target in ours.items()}

    def names(self) -> list[str]:
        """Ours first."""
        return list(dict.fromkeys([*self.ours, *sorted(entry_points(group=self.group).names)]))

    def load(self, name: str) -> type[Kind]:
        """The class that a user means by `name`."""
        entry = self.ours.get(name.lower()) or next(iter(entry_points(group=self.group, name=name)), None)
        if entry is None:
            raise unknown(self.kind, name, self.names())
        return entry.load()

    def name_of(self, kind: type) -> str | None:
        """The name that leads to this very class, if any does."""
        for entry in self.ours.values() if self.is_ours(kind) else entry_points(group=self.group):
            if entry.attr == kind.__name__ and entry.load() is kind:
                return entry.name
        return None

    def is_ours(self, kind: type) -> bool:
        """Whether the class is shipped with Intergroup, and is not a user's, however it is called."""
        return any((entry.module, entry.attr) == (kind.__module__, kind.__qualname__) for entry in self.ours.values())

    def exported(self, attribute: str) -> type[Kind]:
        """One of our classes by its Python name, for a package's `__getattr__`."""
        for entry in self.ours.values():
            if entry.attr == attribute:
                return entry.load()
        raise AttributeError(f"no {self.kind} is called {attribute}")


MINDS = Registry[Mind](
    "mind",
    "intergroup.minds",
    {
        "bayes": "intergroup.cognition.rules.bayes:Bayes",
        "random": "intergroup.cognition.rules.chance:Random",
        "hebbian": "intergroup.cognition.rules.bayes:Hebbian",
        "thompson": "intergroup.cognition.rules.bandits:Thompson",
        "greedy": "intergroup.cognition.rules.bandits:Greedy",
        "ucb": "intergroup.cognition.rules.bandits:Ucb",
        "vllm": "intergroup.cognition.language.vllm:Vllm",
        "openai": "intergroup.cognition.language.server:Openai",
        "hf": "intergroup.cognition.language.hf:Hf",
        "py": "intergroup.cognition.language.function:Function",
    },
)


class Spec(NamedTuple):
    """The parts of `[ALIAS=]KIND[:MODEL][@URL]`, as typed after --mind."""

    alias: str
    kind: str
    model: str
    url: str

    @classmethod
    def parse(cls, text: str | Agent) -> "Spec":
        """A function counts as if it had been named."""
        if not isinstance(text, str):
            named = text if hasattr(text, "__qualname__") else type(text)
            return cls("", "py", f"{named.__module__}:{named.__qualname__}", "")
        parts = re.fullmatch(r"(?:([\w-]+)=)?([^:@]*):?(.*?)(?:@(https?://.*|[^@]+:\d+(?:/.*)?))?", text.strip(), re.S)
        assert parts
        return cls(*parts.groups(""))


def make_mind(spec: str | Agent, base_url: str = "", **options: object) -> Mind:
    """The mind that `--mind SPEC` names, or that a function is, with any `mind.NAME` as keywords.

    `base_url` is the server of an `openai:` mind that names none.

        make_mind("vllm:Qwen/Qwen3-8B", temperature=0.7)
    """
    alias, name, model, url = Spec.parse(spec)
    kind = MINDS.load(name)
    takes = inspect.signature(kind).parameters
    if (model and "model" not in takes) or (url and "url" not in takes):
        raise InputError(f"the mind {name} takes no {'server: use openai:MODEL@URL' if url else 'model'}")
    version = None if "version" in kind.Options.model_fields else options.pop("version", None)
    given = {"model": model, "url": url, "base_url": base_url, "function": None if isinstance(spec, str) else spec}
    mind = kind(**{key: value for key, value in given.items() if key in takes}, **options)
    mind.alias = alias
    if version is not None:
        mind.version = str(version)
    return mind
