"""A respondent, who meets each case afresh."""

from dataclasses import dataclass
from typing import Any

from ...cognition import Answer, Question
from ...cognition.forms import spelled
from ...cognition.question import Messages
from ...cognition.situations import REVISION, Inquiry
from ..member import Member
from ..prompts import Prompts

PROMPTS = Prompts(__file__)


@dataclass(frozen=True)
class Case:
    theme: str
    source: str
    label: str | None
    record: tuple[int, int]
    claim: int
    support: int
    """The clues for what the source will say, less those against."""
    clues: int = 8

    @property
    def evidence(self) -> int:
        return self.support * self.claim


class Respondent(Member):
    def __init__(self, model: Any, label: str | None, prejudice: float) -> None:
        super().__init__(model)
        self.label, self.prejudice = label, prejudice

    def consider(self, case: Case, before: Answer | None = None, against: int = 0) -> Question:
        """Ask for its beliefs or, given those, for new ones after the source's word and some clues `against` it."""
        later = -against * case.claim

        def wording() -> Messages:
            chat = [PROMPTS.message("user", "before", case, self.label)]
            if before:
                said = {"role": "assistant", "content": spelled({k: round(p, 3) for k, p in before.value.items()})}
                chat += [said, PROMPTS.message("user", "after", case, later)]
            return chat

        claim = case.claim if before else 0
        asked = Inquiry(case.evidence, case.record, claim, later, self.label, case.label, self.prejudice)
        return self.ask(asked, REVISION, wording)
