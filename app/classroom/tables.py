"""A table: one society in play, which goes on as far as its people have answered."""

from collections.abc import Collection, Mapping

from ...cognition import Answer, Question
from ...sim.society import Society

ABSENT = Answer(missing="no one is in this seat")
PASSED = Answer(missing="the class went on")

Answers = Mapping[tuple[int, int, int], Answer]
"""By table, agent, and the number of that agent's question."""


class Table:
    """`people` are the agents that it waits for. Programs are asked, and any other agent is absent.

    Where players never hear of each other, each has a copy of the table to itself, and goes at its own pace.
    """

    def __init__(self, number: int, society: Society, people: Collection[int], answers: Answers) -> None:
        self.number = number
        self.society = society
        self.people = people
        self.answers = answers
        self.is_busy = False
        """Whether another thread is moving it on."""
        society.discard()

    @property
    def waits_for_a_model(self) -> bool:
        return any(each.mind.reads_words and not each.mind.is_person for each in self.society.members)

    def open_questions(self) -> list[Question]:
        """Those that its people have yet to answer."""
        if self.is_busy or not self.society.running:
            return []
        asked = (question for question in self.society.questions() if question.agent in self.people)
        return [question for question in asked if (self.number, question.agent, question.number) not in self.answers]

    def question_for(self, agent: int) -> Question | None:
        return next((question for question in self.open_questions() if question.agent == agent), None)

    def catch_up(self) -> None:
        society = self.society
        while society.running:
            questions = society.questions()
            given = {k: self._given(question) for k, question in enumerate(questions) if self._is_person(question)}
            if None in given.values():
                return
            consulted = iter(society.consult([question for k, question in enumerate(questions) if k not in given]))
            society.apply([given.get(k) or next(consulted) for k in range(len(questions))])

    def _is_person(self, question: Question) -> bool:
        return self.society.members[question.agent].mind.is_person

    def _given(self, question: Question) -> Answer | None:
        return (
            self.answers.get((self.number, question.agent, question.number))
            if question.agent in self.people
            else ABSENT
        )
