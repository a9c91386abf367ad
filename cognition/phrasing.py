"""The words in which a language mind is told how to reply. They are the `[reply]` table of a wording."""

import re
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, model_validator

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
BLANKS = {"instruction": "form", "choice": "options", "text": "about"}
"""The phrases that have a blank to fill, each with the blank's name."""


def _blank(name: str) -> re.Pattern[str]:
    return re.compile(r"\{\{\s*" + name + r"\s*\}\}")


class Phrasing(BaseModel):
    """How to ask for an answer of some form, and how to know one in a reply."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    instruction: Words
    """Ends every prompt. Its `{{ form }}` is made of the next four."""
    choice: Words
    probability: Words
    text: Words
    points: Words
    reasons: Words
    """What `mind.reasoning` asks for."""
    refusals: tuple[Words, ...]
    """Words that mark a reply without an answer as a refusal. English ones are always known."""
    announcements: tuple[Words, ...]
    """Words that may stand before a bare answer, likewise."""
    keys: dict[str, Words]
    """What each key of the reply's JSON object is called in the prompt."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for phrase in ("instruction", "choice", "probability", "text", "points", "reasons"):
            rest = getattr(self, phrase)
            if phrase in BLANKS:
                rest, found = _blank(BLANKS[phrase]).subn("", rest)
                if not found:
                    raise ValueError(f"reply.{phrase} must contain {{{{ {BLANKS[phrase]} }}}}")
            if "{{" in rest or "{%" in rest:
                raise ValueError(f"reply.{phrase} has a blank that nothing fills")
        if len({word.casefold() for word in self.keys.values()}) < len(self.keys):
            raise ValueError("two of reply.keys are the same word")
        return self

    def instructing(self, form: str) -> str:
        """The instruction to reply in the sketched `form`."""
        return _blank("form").sub(lambda _: form, self.instruction)

    def one_of(self, options: str) -> str:
        """The sketch of a choice among the listed `options`."""
        return _blank("options").sub(lambda _: options, self.choice)

    def text_on(self, about: str) -> str:
        """The sketch of a free text."""
        return _blank("about").sub(lambda _: about, self.text)

    def key(self, field: str) -> str:
        """What the model sees as the key `field`. A numbered one, such as `to_2`, keeps its number."""
        stem, _, number = field.rpartition("_")
        if number.isdigit() and stem in self.keys:
            return f"{self.keys[stem]}_{number}"
        return self.keys.get(field, field)


ENGLISH = Phrasing(
    instruction="Reply with one JSON object: {{ form }}",
    choice="<one of {{ options }}>",
    probability="<a probability from 0 to 1>",
    text="<{{ about }}, as a string>",
    points="<points>",
    reasons="your reasoning in a few sentences",
    refusals=(),
    announcements=(),
    keys={},
)
"""For the questions of a society that has no wording."""
