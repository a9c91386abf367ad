"""The forms that an answer can take. Each checks a value and draws one at random."""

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


@dataclass(frozen=True)
class Probability(Form):
    def check(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise Invalid("not a number from 0 to 1")
        return float(value)

    def draw(self, rng: np.random.Generator) -> float:
        return rng.random()


@dataclass(frozen=True)
class Fields(Form):
    """Several answers at once, as a dict."""

    forms: dict[str, Form]

    def check(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict) or not self.forms.keys() <= value.keys():
            raise Invalid(f"not an object with {', '.join(self.forms)}")
        return {name: form.check(value[name]) for name, form in self.forms.items()}

    def draw(self, rng: np.random.Generator) -> dict[str, Any]:
        return {name: form.draw(rng) for name, form in self.forms.items()}
