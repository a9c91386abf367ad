"""The forms that an answer can take. Each checks a value, draws one at random, and describes itself to a model."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np


class Invalid(ValueError):
    """A value that is no answer to the question."""


class Form(ABC):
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
    def sketch(self) -> str:
        """The valid answers as a prompt shows them. It holds no example, which a model would copy."""


def spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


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

    def sketch(self) -> str:
        return f"<one of {', '.join(map(spelled, self.options))}>"


@dataclass(frozen=True)
class Probability(Form):
    def check(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise Invalid("not a number from 0 to 1")
        return float(value)

    def draw(self, rng: np.random.Generator) -> float:
        return rng.random()

    def schema(self) -> dict[str, Any]:
        return {"type": "number", "minimum": 0, "maximum": 1}

    def sketch(self) -> str:
        return "<a probability from 0 to 1>"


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

    def sketch(self) -> str:
        return f"<{self.about}, as a string>"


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
        properties = {name: form.schema() for name, form in self.forms.items()}
        return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}

    def sketch(self) -> str:
        return "{" + ", ".join(f"{spelled(name)}: {form.sketch()}" for name, form in self.forms.items()) + "}"
