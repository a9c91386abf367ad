"""An agent of any society."""

from collections.abc import Callable
from typing import Any

import mesa

from ..cognition import Mind, Question
from ..cognition.forms import Form
from ..cognition.question import Messages


class Member(mesa.Agent):
    """An agent whose decisions are made by a mind."""

    model: Any

    def __init__(self, model: Any, mind: Mind | None = None) -> None:
        super().__init__(model)
        self.index = len(model.members)
        self.mind = mind or model.minds[self.index % len(model.minds)]
        self.beliefs: Any = None
        self.asked = 0
        model.members.append(self)

    def ask(self, situation: Any, form: Form, wording: Callable[[], Messages], scoring: str = "") -> Question:
        self.asked += 1
        return Question(
            situation, form, wording, self.model.run_seed, self.index, self.asked - 1, self.beliefs, scoring
        )
