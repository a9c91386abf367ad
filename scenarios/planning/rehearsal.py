"""What a study would ask of its language minds, found by playing it with random answers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...cognition import Answer, Mind, Question
from ...cognition.language.engine import CHARACTERS_PER_TOKEN
from ...cognition.language.mind import REASONING_LENGTH, EngineMind
from ...cognition.question import Messages
from ...sim.companions import Companions
from ...sim.society import Society
from ..progress import Printed, Progress
from .plan import Plan, Run
from .study import MindSpec, Source, load

CONDITIONS, QUESTIONS = 24, 2000
"""At most so many conditions are rehearsed, and of a long run so many questions."""
TOKENS_PER_MESSAGE = 5
FILLER = "word " * 24
"""Stands for any free text."""


@dataclass
class Cost:
    """Requests to models, and their tokens."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    first_prompt: Messages | None = None

    def add(self, other: "Cost", times: float = 1) -> None:
        self.calls += times * other.calls
        self.input_tokens += times * other.input_tokens
        self.output_tokens += times * other.output_tokens
        self.first_prompt = self.first_prompt or other.first_prompt

    def __str__(self) -> str:
        tokens = f"{_rough(self.input_tokens)} input and {_rough(self.output_tokens)} output tokens"
        return f"about {self.calls:,.0f} calls and {tokens}"


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def estimate(plan: Plan) -> Cost:
    """What the whole plan will cost, without retries or thinking."""
    cost = Cost()
    stride = -(-len(plan.grid) // CONDITIONS)
    for entrant in (each for each in plan.entrants if each.models):
        sample = list(islice(plan.runs(set(), [entrant]), 0, len(plan.grid), stride))
        for run in sample:
            cost.add(_rehearse(plan, run), len(plan.grid) / len(sample) * plan.study.replicates)
    return cost


def _rehearse(plan: Plan, run: Run) -> Cost:
    society = plan.society(mind=run.entrant.mind, rng=run.seed, **vars(run.parameters))
    whole = Cost()
    for each in [society, *Companions.of(society).arms().values()]:
        whole.add(_played(each))
    return whole


def _played(society: Society) -> Cost:
    planned = society.planned_questions()
    seen = Cost()
    while society.running and not (planned and society.answered >= QUESTIONS):
        answers = [_rehearsed(society.members[each.agent].mind, each, seen) for each in society.questions()]
        if society.waiting:
            society.apply(answers)
    society.discard()
    whole = Cost()
    whole.add(seen, planned / society.answered if planned else 1)
    return whole


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item) for key, item in value.items()}
    return FILLER if value == "" else value


def _rehearsed(mind: Mind, question: Question, cost: Cost) -> Answer:
    if not isinstance(mind, EngineMind):
        return mind.answer([question])[0]
    value = -1.0 if question.scoring else _filled(question.form.draw(question.rng()))
    reasons = {"reasoning": "x" * (REASONING_LENGTH // 2)} if mind.options.reasoning else {}
    text = question.scoring or json.dumps(reasons | {"answer": value})
    prompt = mind.prompt(question)
    read = sum(len(message["content"]) / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE for message in prompt)
    cost.add(Cost(1, read, len(text) / CHARACTERS_PER_TOKEN, prompt))
    return Answer(value, text=text, messages=prompt)


def preview(
    study: Source,
    parameters: Mapping[str, object] | None = None,
    *,
    mind: MindSpec | Sequence[MindSpec] | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> None:
    """Say what `run` would do, and do none of it."""
    progress = progress or Printed()
    plan = Plan(load(study).changed(parameters or {}, mind, **settings))
    plan.require_every_wording()
    for line in plan.outline:
        progress.say(line)
    if (cost := estimate(plan)).first_prompt:
        progress.say("\nThe first prompt:")
        for message in cost.first_prompt:
            progress.say(f"\n[{message['role']}]\n{message['content']}")
        progress.say(f"\nThe study needs {cost}, without retries or thinking.")
