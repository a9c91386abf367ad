"""The language mind: words out, a validated answer back, whatever the engine."""

import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Self

import numpy as np

from ...analysis.errors import InputError
from ..declared import Declared, declare
from ..forms import Choice, Fields, Form, Text, spelled
from ..mind import LANGUAGE, REWARD, Mind
from ..question import Answer, Messages, Question
from .engine import Engine, Reply, Request
from .exchange import Engines, Exchange
from .journal import Journal, Key
from .reading import read, wrapped

REASONING = Text("your reasoning in a few sentences", 600)
CANNOT_SCORE = "the engine cannot score text"


class LanguageOptions(Declared):
    temperature: float = declare(1.0, "sampling temperature", ge=0, le=5)
    reasoning: bool = declare(False, "ask for reasons before the answer")
    thinking: bool | None = declare(None, "the model's own thinking mode; none is off wherever it can be switched")
    reply_tokens: int | None = declare(None, "longest reply; none is 512, or 4,096 with thinking", ge=1, le=200_000)
    attempts: int = declare(3, "tries before an answer is recorded as missing", ge=1, le=10)
    constrain: bool = declare(True, "hold the model to valid answers; it is never held while it thinks")
    exact: bool = declare(False, "draw a choice from the exact probabilities of its options, and record them")
    concurrency: int = declare(32, "requests in flight at once", ge=1, le=1024, transport=True)


class LanguageMind(Mind):
    """A subclass says how its engine starts. Outside a study, use it in a `with` block to stop the engine after."""

    abilities = frozenset({LANGUAGE, REWARD})
    Options = LanguageOptions
    kind = ""

    def __init__(self, model: str, **options: Any) -> None:
        super().__init__(**options)
        if not model or model.startswith("-"):
            raise InputError(f"name a model, as in {self.kind}:HuggingFaceTB/SmolLM2-135M-Instruct")
        if self.options.exact and (self.options.reasoning or self.options.thinking):
            raise InputError("mind.exact needs a direct answer, without mind.reasoning or mind.thinking")
        self.model = model
        self.slots = threading.Semaphore(self.options.concurrency)
        self.exchange = Exchange(Journal(), Engines())

    def start(self, engines: Engines) -> Engine:
        raise NotImplementedError

    @property
    def address(self) -> Hashable:
        """Minds with the same address share an engine."""
        return self.kind, self.model

    @property
    def name(self) -> str:
        return self.alias or f"{self.kind}:{self.model}"

    @property
    def signature(self) -> str:
        """Whose replies these are, in the journal."""
        return f"{self.alias}={self.kind}:{self.model}".lstrip("=")

    def identity(self) -> dict[str, Any]:
        return {"name": self.signature, "version": self.version, "options": self.options.recorded()}

    def recipe(self) -> dict[str, Any]:
        return super().recipe() | {"spec": f"{self.alias}={self.kind}:{self.model}".lstrip("=")}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.exchange.engines:
            self.exchange.engines.close()

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        if len(questions) <= 1:
            return super().answer(questions)
        with ThreadPoolExecutor(min(len(questions), self.options.concurrency)) as threads:
            return list(threads.map(self.decide, questions))

    def decide(self, question: Question) -> Answer:
        if question.scoring:
            return self.score(question, question.scoring)
        if self.weighs(question.form) and not (weighed := self._drawn(question)).missing:
            return weighed
        answer, tokens = Answer(missing="invalid"), 0
        for attempt in range(self.options.attempts):
            reply = self._reply(question, self.request(question, attempt), attempt)
            found, tokens = read(reply, question.form), tokens + reply.tokens
            answer = answer if found.missing and not answer.missing else found
            if not (answer.missing or question.form.flawed(answer.value)):
                break
        return replace(answer, tokens=tokens)

    def weighs(self, form: Form) -> bool:
        return self.options.exact and isinstance(form, Choice)

    def _expected(self, question: Question, direct: bool = False) -> Fields:
        form = wrapped(question.form)
        return Fields({"reasoning": REASONING} | form.forms) if self.options.reasoning and not direct else form

    def prompt(self, question: Question, direct: bool = False) -> Messages:
        """The question's own words, then the form of the answer."""
        *earlier, last = question.wording()
        instruction = f"Reply with one JSON object: {self._expected(question, direct).sketch()}"
        return [*earlier, last | {"content": f"{last['content']}\n{instruction}"}]

    def request(self, question: Question, attempt: int = 0) -> Request:
        options = self.options
        return Request(
            "write",
            self.prompt(question),
            thinking=options.thinking,
            schema=self._expected(question).schema() if options.constrain and not options.thinking else None,
            temperature=options.temperature,
            seed=int(question.rng().integers(2**31, size=attempt + 1)[-1]),
            max_tokens=options.reply_tokens or (4096 if options.thinking else 512),
        )

    def _reply(self, question: Question, request: Request, attempt: int = 0) -> Reply:
        return self.exchange.reply(self, Key(str(question.seed), question.agent, question.number, attempt), request)

    def probabilities(self, question: Question) -> Answer:
        """The probability of each whole option of a Choice, once the reply has begun as all of them do.

        They are not rescaled: what they lack of 1 went to other replies.
        """
        assert isinstance(question.form, Choice)
        options = question.form.options
        texts = tuple(spelled({"answer": option}) for option in options)
        reply = self._reply(question, Request("weigh", self.prompt(question), self.options.thinking, texts))
        if reply.ending == "unsupported":
            return Answer(missing=CANNOT_SCORE)
        return Answer(dict(zip(options, np.exp(reply.log_probabilities).tolist(), strict=True)), tokens=reply.tokens)

    def score(self, question: Question, text: str) -> Answer:
        """The log-probability that the reply to the question begins with `text`."""
        messages = question.wording() if isinstance(question.form, Text) else self.prompt(question, direct=True)
        reply = self._reply(question, Request("score", messages, self.options.thinking, (text,)))
        if reply.ending == "unsupported":
            return Answer(missing=CANNOT_SCORE)
        return Answer(reply.log_probabilities[0], tokens=reply.tokens)

    def _drawn(self, question: Question) -> Answer:
        found = self.probabilities(question)
        if found.missing == CANNOT_SCORE:
            raise InputError(f"mind.exact needs an engine that scores text, such as vLLM, and {self.name} does not")
        options, raw = list(found.value), np.array(list(found.value.values()))
        if not raw.max() > 0:
            return Answer(missing="invalid")
        tempered = (raw / raw.max()) ** (1 / max(self.options.temperature, 1e-9))
        chances = tempered / tempered.sum()
        value = options[question.rng().choice(len(options), p=chances)]
        return Answer(
            value,
            text=spelled({"answer": value}),
            tokens=found.tokens,
            chances=dict(zip(options, chances.tolist(), strict=True)),
            missing_mass=max(0.0, 1 - float(raw.sum())),
        )
