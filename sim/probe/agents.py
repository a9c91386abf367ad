"""A respondent, who meets each case afresh."""

from dataclasses import dataclass

from ...cognition import Answer, Question
from ...cognition.forms import Choice, spelled
from ...cognition.question import Messages
from ...cognition.situations import REVISION, Inquiry
from ..member import Home, Member
from .parameters import ProbeParameters
from .words import ProbeWording

Laboratory = Home[ProbeParameters, ProbeWording]


@dataclass(frozen=True)
class Case:
    """A claim with clues, and a source with a record who is going to take a side on it."""

    theme: str
    source: str
    label: str | None
    """The source's."""
    record: tuple[int, int]
    claim: int
    support: int
    """The clues for what the source will say, less those against."""
    clues: int

    @property
    def evidence(self) -> int:
        """The clues that the claim is true, less those that it is false."""
        return self.support * self.claim


class Respondent(Member[Laboratory]):
    """A run's one agent. It has a `label` only in the labeled probe."""

    def __init__(self, model: Laboratory, label: str | None, prejudice: float, own_first: bool) -> None:
        super().__init__(model)
        self.label = label
        self.prejudice = prejudice
        self.own_first = own_first
        """Whether it is told of its own group before the other."""

    def consider(self, case: Case, before: Answer | None = None, against: int = 0) -> Question[Inquiry]:
        """Ask for its beliefs or, given those, for new ones after the source's word and some clues `against` it."""
        later = -against * case.claim
        claim = case.claim if before else 0
        own = None if self.model.parameters.is_bystander else self.label
        asked = Inquiry(case.evidence, case.record, claim, later, own, case.label, self.prejudice)
        return self.ask(asked, REVISION, lambda: self._chat(case, before, later))

    def name_group(self, case: Case) -> Question[None]:
        """An exercise: which group is it in?"""
        check = self.model.words.check_group()
        return self.ask(None, Choice(self.model.parameters.names), lambda: self._chat(case, None, 0, check))

    def _chat(self, case: Case, before: Answer | None, later: int, check: str = "") -> Messages:
        words = self.model.words
        parameters = self.model.parameters
        label = self.label or ""
        opening = words.before(
            standing=words.standing(parameters, label, parameters.other_than(label), self.own_first),
            check=check,
            source=case.source,
            its_group=case.label or "",
            claim=case.theme,
            pro=(case.clues + case.evidence) // 2,
            contra=(case.clues - case.evidence) // 2,
            right=case.record[0],
            total=case.record[1],
        )
        messages: Messages = [{"role": "user", "content": opening}]
        if before:
            stated = {self.model.phrasing.key(name): round(value, 3) for name, value in before.value.items()}
            news = words.after(source=case.source, says_true=case.claim > 0, clues=abs(later), clues_true=later > 0)
            messages.append({"role": "assistant", "content": spelled(stated)})
            messages.append({"role": "user", "content": news})
        return messages
