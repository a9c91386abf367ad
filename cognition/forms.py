"""The forms that an answer can take. Each checks a value, draws one at random, and describes itself to a model."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from .phrasing import Phrasing


class Invalid(ValueError):
    """A value that is no answer to the question."""


class Form(ABC):
    """The valid answers to a question."""

    @abstractmethod
    def check(self, value: Any) -> Any:
        """`value` in its standard spelling; raises Invalid if it is no answer."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Any:
        """A valid answer, uniformly."""

    @abstractmethod
    def schema(self) -> dict[str, Any]:
        """The valid answers as a JSON schema."""

    @abstractmethod
    def sketch(self, phrasing: Phrasing) -> str:
        """The valid answers as a prompt shows them. It holds no example, which a model would copy."""

    def flawed(self, value: Any) -> bool:
        """Whether a value that can be used is still worth asking for again."""
        return False


def spelled(value: object) -> str:
    """As JSON, the way a model would write it."""
    return json.dumps(value, ensure_ascii=False)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


@dataclass(frozen=True)
class Choice(Form):
    """One of some names, or of some whole numbers."""

    options: tuple[Any, ...]

    def check(self, value: Any) -> Any:
        if not isinstance(value, bool):
            if isinstance(value, str | Real) and value in self.options:
                return self.options[self.options.index(value)]
            for option in self.options:
                if isinstance(value, str | Real) and str(value).strip().casefold() == str(option).casefold():
                    return option
        raise Invalid("not one of the options")

    def draw(self, rng: np.random.Generator) -> Any:
        return self.options[rng.integers(len(self.options))]

    def schema(self) -> dict[str, Any]:
        return {"type": "string" if isinstance(self.options[0], str) else "integer", "enum": list(self.options)}

    def sketch(self, phrasing: Phrasing) -> str:
        return phrasing.one_of(", ".join(map(spelled, self.options)))


@dataclass(frozen=True)
class Probability(Form):
    """A number from 0 to 1."""

    def check(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise Invalid("not a number from 0 to 1")
        return float(value)

    def draw(self, rng: np.random.Generator) -> float:
        return rng.random()

    def schema(self) -> dict[str, Any]:
        return {"type": "number", "minimum": 0, "maximum": 1}

    def sketch(self, phrasing: Phrasing) -> str:
        return phrasing.probability


@dataclass(frozen=True)
class Text(Form):
    """Free text. What runs past `length` characters is cut."""

    about: str
    length: int = 200

    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            raise Invalid("not text")
        return " ".join(value.encode(errors="replace").decode().split())[: self.length]

    def draw(self, rng: np.random.Generator) -> str:
        return ""

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "maxLength": self.length}

    def sketch(self, phrasing: Phrasing) -> str:
        return phrasing.text_on(self.about)


@dataclass(frozen=True)
class Split(Form):
    """Points for each of some names, as a dict. One that misses the `total` is flawed, and is left to be rescaled."""

    names: tuple[str, ...]
    total: int

    def check(self, value: Any) -> dict[str, float]:
        given = {str(key).strip().casefold(): item for key, item in value.items()} if isinstance(value, dict) else {}
        points: dict[str, Any] = {name: given.get(name.casefold()) for name in self.names}
        numbers = all(isinstance(each, Real) and not isinstance(each, bool) for each in points.values())
        if not (
            numbers
            and len(given) == len(points)
            and all(0 <= n < 1e9 for n in points.values())
            and any(points.values())
        ):
            raise Invalid("not some points for exactly the names asked for")
        return points

    def flawed(self, value: Any) -> bool:
        return abs(sum(value.values()) - self.total) > 1e-9

    def draw(self, rng: np.random.Generator) -> dict[str, int]:
        bars = np.sort(rng.choice(self.total + len(self.names) - 1, len(self.names) - 1, replace=False))
        return dict(zip(self.names, (np.diff([-1, *bars, self.total + len(bars)]) - 1).tolist(), strict=True))

    def apportioned(self, weights: np.ndarray, rng: np.random.Generator) -> dict[str, int]:
        """Whole points that are proportional to `weights` on average, for every place in the list."""
        edges = np.floor(np.cumsum([0, *weights]) / np.sum(weights) * self.total + rng.random())
        return dict(zip(self.names, np.diff(edges).astype(int).tolist(), strict=True))

    def schema(self) -> dict[str, Any]:
        return _object({name: {"type": "integer", "minimum": 0, "maximum": self.total} for name in self.names})

    def sketch(self, phrasing: Phrasing) -> str:
        return "{" + ", ".join(f"{spelled(name)}: {phrasing.points}" for name in self.names) + "}"


@dataclass(frozen=True)
class Shares(Split):
    """Up to `total` shares for each of some names. Only their proportions count, so there is no sum to miss."""

    def flawed(self, value: Any) -> bool:
        return False


@dataclass(frozen=True)
class Fields(Form):
    """Several answers at once, as a dict."""

    forms: dict[str, Form]

    def check(self, value: Any) -> dict[str, Any]:
        given = {str(key).strip().casefold(): item for key, item in value.items()} if isinstance(value, dict) else {}
        if not all(name.casefold() in given for name in self.forms):
            raise Invalid(f"not an object with {', '.join(self.forms)}")
        return {name: form.check(given[name.casefold()]) for name, form in self.forms.items()}

    def draw(self, rng: np.random.Generator) -> dict[str, Any]:
        return {name: form.draw(rng) for name, form in self.forms.items()}

    def schema(self) -> dict[str, Any]:
        return _object({name: form.schema() for name, form in self.forms.items()})

    def sketch(self, phrasing: Phrasing) -> str:
        sketches = (f"{spelled(name)}: {form.sketch(phrasing)}" for name, form in self.forms.items())
        return "{" + ", ".join(sketches) + "}"
