"""Minds, and the questions and answers that pass between them and a society."""

from typing import Any

from .declared import DataFile, Declared, declare
from .mind import Mind
from .question import Answer, Question
from .registry import MINDS, make_mind
from .team import Team

__all__ = ["Answer", "DataFile", "Declared", "Mind", "Question", "Team", "declare", "make_mind"]


def __getattr__(name: str) -> Any:
    return MINDS.exported(name)
