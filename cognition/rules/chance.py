"""The null mind."""

from typing import Any

from ..mind import Mind
from ..question import Question


class Random(Mind):
    """Uniform over valid answers: the null in every society."""

    def decide(self, question: Question) -> Any:
        return question.form.draw(question.rng())
