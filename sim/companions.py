"""The controls that are played beside a run with a language mind. They leave the run itself as it would be alone."""

from typing import NamedTuple, TypedDict

from .controls import Controlled, Labeled
from .society import Round, Society
from .transcript import Arm


class Marked(TypedDict):
    """A row of the table `exercises`."""

    wording: str
    player: str
    """The name of the mind, which in a team is one of several."""
    skill: str
    agent: int
    right: float
    guess: float


class Examination(Society):
    """Puts a society's exercises to its language minds. The society has to be fresh, and is not played."""

    def __init__(self, society: Society) -> None:
        super().__init__(society.mind, society.run_seed)
        self.wording = str(society.parameters.wording)
        self.members = society.members
        self.asked_for = [each for each in society.exercises() if self.members[each.question.agent].mind.reads_words]
        self.marks: list[Marked] = []
        society.discard()

    def round(self) -> Round:
        questions = {id(each.question): each.question for each in self.asked_for}
        answers = dict(zip(questions, (yield list(questions.values())), strict=True))
        for each in self.asked_for:
            right = each.score(answers[id(each.question)])
            agent = self.members[each.question.agent]
            player = agent.mind.name
            self.marks.append(
                Marked(
                    wording=self.wording,
                    player=player,
                    skill=each.skill,
                    agent=agent.index,
                    right=right,
                    guess=each.guess,
                )
            )
        self.running = False


class Companions(NamedTuple):
    """Each is None where it does not apply."""

    examination: Examination | None = None
    bystanders: Society | None = None

    @classmethod
    def of(cls, society: Society) -> "Companions":
        """For a society that has not begun."""
        parameters = society.parameters
        if not (society.mind.reads_words and isinstance(parameters, Controlled)):
            return cls()

        def again(**changes: object) -> Society:
            return type(society)(mind=society.mind, rng=society.run_seed, **vars(parameters) | changes)

        has_labels = isinstance(parameters, Labeled) and parameters.shows_labels
        has_both = has_labels and vars(parameters)["arms"] == "both"
        members = {"arms": "members"} if has_labels else {}
        examination = Examination(again(**members)) if parameters.exercises else None
        return cls(examination, again(arms="bystanders") if has_both else None)

    def arms(self) -> dict[Arm, Society]:
        """Those that apply, by their names in a transcript."""
        both: dict[Arm, Society | None] = {"exercise": self.examination, "bystander": self.bystanders}
        return {arm: society for arm, society in both.items() if society is not None}
