"""What a study would ask of its language minds, found by playing it with random answers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...cognition import Answer, Question
from ...cognition.language.mind import REASONING, LanguageMind
from ...cognition.question import Messages
from ..progress import Progress
from .plan import Plan
from .study import load

CONDITIONS, QUESTIONS = 24, 2000
"""At most so many conditions are rehearsed, and of a long run so many questions."""
CHARACTERS_PER_TOKEN, TOKENS_PER_MESSAGE = 3.6, 5
FILLER = "word " * 24
"""Stands for any free text."""


@dataclass
class Cost:
    calls: float = 0
    tokens: float = 0
    first_prompt: Messages | None = None

    def __str__(self) -> str:
        return f"about {self.calls:,.0f} calls and {float(f'{self.tokens:.2g}'):,.0f} tokens"


def estimate(plan: Plan) -> Cost:
    cost = Cost()
    for entrant in (each for each in plan.entrants if each.models):
        stride = -(-len(plan.grid) // CONDITIONS)
        sample = list(islice(plan.runs(set(), [entrant]), 0, len(plan.grid), stride))
        for run in sample:
            society, one = plan.society(mind=entrant.mind, rng=run.seed, **vars(run.parameters)), Cost()
            planned = society.planned_questions()
            while society.running and not (planned and society.answered >= QUESTIONS):
                answers = [_rehearsed(society.members[q.agent].mind, q, one) for q in society.questions()]
                if society.waiting:
                    society.apply(answers)
            weight = (
                len(plan.grid) / len(sample) * plan.study.replicates * (planned / society.answered if planned else 1)
            )
            cost = Cost(
                cost.calls + weight * one.calls,
                cost.tokens + weight * one.tokens,
                cost.first_prompt or one.first_prompt,
            )
            society.discard()
    return cost


def _filled(value: Any) -> Any:
    return (
        {key: _filled(item) for key, item in value.items()}
        if isinstance(value, dict)
        else FILLER
        if value == ""
        else value
    )


def _rehearsed(mind: Any, question: Question, cost: Cost) -> Answer:
    if not isinstance(mind, LanguageMind):
        return mind.answer([question])[0]
    value = -1.0 if question.scoring else _filled(question.form.draw(question.rng()))
    reasons = {"reasoning": "x" * (REASONING.length // 2)} if mind.options.reasoning else {}
    text, prompt = question.scoring or json.dumps(reasons | {"answer": value}), mind.prompt(question)
    characters = len(text) + sum(len(message["content"]) for message in prompt)
    cost.calls += 1
    cost.tokens += characters / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE * len(prompt)
    cost.first_prompt = cost.first_prompt or prompt
    return Answer(value, text=text)


def preview(study: Any, parameters: Mapping[str, Any], *, mind: Any, progress: Progress, **settings: Any) -> None:
    """Say what `run` would do, and do none of it."""
    plan = Plan(load(study).changed(parameters, mind, **settings))
    for line in plan.outline:
        progress.say(line)
    if (cost := estimate(plan)).first_prompt:
        progress.say("\nThe first prompt:")
        for message in cost.first_prompt:
            progress.say(f"\n[{message['role']}]\n{message['content']}")
        progress.say(f"\nThe study needs {cost}, without retries or thinking.")
