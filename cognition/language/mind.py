"""A language mind behind an engine: words out, a validated answer back, whatever the engine."""

import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import field_validator
from typing_extensions import TypeVar

from ...analysis.errors import InputError
from ..arguments import Arguments
from ..declared import DataFile, Declared, declare
from ..forms import Choice, Fields, Form, Text, spelled
from ..mind import LANGUAGE, REWARD, Mind
from ..question import INVALID, Answer, Attempt, Messages, Question
from .engine import Engine, Reply, Request, Sighting
from .exchange import Engines, Exchange
from .journal import Journal, Key
from .reading import attempt_of, read, worded

REASONING_LENGTH = 600
CANNOT_SCORE = "the engine cannot score text"


class LanguageOptions(Declared):
    """What can be set for any language mind, as `mind.NAME`."""

    system: str | DataFile | None = declare(
        None, "your own system prompt, put in front of the society's: text, or @FILE", whole=True
    )
    temperature: float = declare(1.0, "sampling temperature", ge=0, le=5)
    reasoning: bool = declare(False, "ask for reasons before the answer")
    thinking: bool | None = declare(None, "the model's own thinking mode; none is off wherever it can be switched")
    reply_tokens: int | None = declare(None, "longest reply; none is 512, or 4,096 with thinking", ge=1, le=200_000)
    attempts: int = declare(3, "tries before an answer is recorded as missing", ge=1, le=10)
    constrain: bool = declare(True, "hold the model to valid answers; it is never held while it thinks")
    exact: bool = declare(False, "draw a choice from the exact probabilities of its options, and record them")
    concurrency: int = declare(32, "requests in flight at once", ge=1, le=1024, transport=True)

    @field_validator("system")
    @classmethod
    def _read_file(cls, value: str | DataFile | None) -> str | DataFile | None:
        if isinstance(value, str) and value.startswith("@"):
            value = DataFile.read(value[1:])
        if value is not None and not _text_of(value):
            raise ValueError(f"mind.system={value} is empty")
        return value


def _text_of(prompt: str | DataFile) -> str:
    return (prompt.text if isinstance(prompt, DataFile) else prompt).strip()


EngineOptions = TypeVar("EngineOptions", bound=LanguageOptions, default=LanguageOptions, covariant=True)


class EngineMind(Mind[EngineOptions]):
    """A language mind whose words go to an engine, through a journal. A subclass says how its engine starts.

    Outside a study, use it in a `with` block to stop the engine after.
    """

    abilities = frozenset({LANGUAGE, REWARD})
    Options = LanguageOptions
    kind = ""

    def __init__(self, model: str, **options: object) -> None:
        super().__init__(**options)
        if not model or model.startswith("-"):
            raise InputError(f"name a model, as in {self.kind}:HuggingFaceTB/SmolLM2-135M-Instruct")
        if self.options.exact and (self.options.reasoning or self.options.thinking):
            raise InputError("mind.exact needs a direct answer, without mind.reasoning or mind.thinking")
        self.model = model
        self.slots = threading.Semaphore(self.options.concurrency)
        self.exchange = Exchange(Journal(), Engines())

    def start(self, engines: Engines) -> Engine:
        """Start its engine, or connect to it."""
        raise NotImplementedError

    @property
    def address(self) -> Hashable:
        """Minds with the same address share an engine."""
        return self.kind, self.model

    @property
    def name(self) -> str:
        return self.alias or f"{self.kind}:{self.model}"

    @property
    def spec(self) -> str:
        """As typed after --mind, without a server."""
        return f"{self.alias}={self.kind}:{self.model}".lstrip("=")

    @property
    def signature(self) -> str:
        """Whose replies these are, in the journal."""
        return self.spec

    def recorded(self) -> dict[str, object]:
        """The options that can affect its answers."""
        return self.options.recorded()

    def built_with(self) -> Arguments:
        """Its attributes are left out, since they hold its journal and its engines."""
        return self._arguments

    @property
    def pinned(self) -> bool:
        """Whether its name stands for weights whose revision can be known, so that stored answers are its own."""
        return False

    def revision(self) -> str | None:
        """The revision that a `pinned` mind has on this machine, if that is known without starting it."""
        return None

    def look(self, before: set[Sighting]) -> set[Sighting]:
        """What can be seen now of whatever stands behind its name, to compare with what was seen `before`."""
        return set()

    def within(self, exchange: Exchange) -> Self:
        bound = copy(self)
        bound.exchange = exchange
        return bound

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
        if self.weighs(question.form) and not (drawn := self._drawn(question)).missing:
            return drawn
        return self._written(question)

    def weighs(self, form: Form) -> bool:
        """Whether an answer of this form is drawn from exact probabilities, and not written."""
        return self.options.exact and isinstance(form, Choice)

    def _written(self, question: Question) -> Answer:
        """Ask until the answer is good. A flawed answer is kept rather than a later reply that holds none."""
        messages = self.prompt(question)
        answer = Answer(missing=INVALID)
        attempts: list[Attempt] = []
        for number in range(self.options.attempts):
            reply = self._reply(question, self._request(question, messages, number), number)
            found = read(reply, question.form, question.phrasing)
            attempts.append(attempt_of(reply, found, question.form))
            if answer.missing or not found.missing:
                answer = found
            if not attempts[-1].fault:
                break
        tokens = sum(attempt.tokens for attempt in attempts)
        return replace(answer, tokens=tokens, messages=messages, attempts=tuple(attempts))

    def _expected(self, question: Question, direct: bool = False) -> Fields:
        """The object that the model is to reply with."""
        phrasing = question.phrasing
        expected = worded(question.form, phrasing)
        if direct or not self.options.reasoning:
            return expected
        return Fields({phrasing.key("reasoning"): Text(phrasing.reasons, REASONING_LENGTH)} | expected.forms)

    def _briefed(self, messages: Messages) -> Messages:
        """With the user's own system prompt in front. Many chat templates take only one system message."""
        if self.options.system is None:
            return messages
        system = _text_of(self.options.system)
        if messages[0]["role"] == "system":
            return [{"role": "system", "content": f"{system}\n\n{messages[0]['content']}"}, *messages[1:]]
        return [{"role": "system", "content": system}, *messages]

    def prompt(self, question: Question, direct: bool = False) -> Messages:
        """The messages to send: the question's own words, then the form of the answer."""
        *earlier, last = question.wording()
        instruction = question.phrasing.instructing(self._expected(question, direct).sketch(question.phrasing))
        return self._briefed([*earlier, {"role": last["role"], "content": f"{last['content']}\n{instruction}"}])

    def _request(self, question: Question, messages: Messages, attempt: int) -> Request:
        options = self.options
        return Request(
            "write",
            messages,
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
        messages = self.prompt(question)
        texts = tuple(_as_reply(question, option) for option in options)
        reply = self._reply(question, Request("weigh", messages, self.options.thinking, texts))
        if reply.ending == "unsupported":
            return Answer(missing=CANNOT_SCORE, messages=messages)
        chances = dict(zip(options, np.exp(reply.log_probabilities).tolist(), strict=True))
        return Answer(chances, tokens=reply.tokens, messages=messages)

    def score(self, question: Question, text: str) -> Answer:
        """The log-probability that the reply to the question begins with `text`."""
        if isinstance(question.form, Text):
            messages = self._briefed(question.wording())
        else:
            messages = self.prompt(question, direct=True)
        reply = self._reply(question, Request("score", messages, self.options.thinking, (text,)))
        if reply.ending == "unsupported":
            return Answer(missing=CANNOT_SCORE, messages=messages)
        return Answer(reply.log_probabilities[0], tokens=reply.tokens, messages=messages)

    def _drawn(self, question: Question) -> Answer:
        found = self.probabilities(question)
        if found.missing == CANNOT_SCORE:
            raise InputError(f"mind.exact needs an engine that scores text, such as vLLM, and {self.name} does not")
        options = list(found.value)
        raw = np.array(list(found.value.values()))
        if not raw.max() > 0:
            return Answer(missing=INVALID)
        tempered = (raw / raw.max()) ** (1 / max(self.options.temperature, 1e-9))
        chances = tempered / tempered.sum()
        value = options[question.rng().choice(len(options), p=chances)]
        return replace(
            found,
            value=value,
            text=_as_reply(question, value),
            chances=dict(zip(options, chances.tolist(), strict=True)),
            missing_mass=max(0.0, 1 - float(raw.sum())),
        )


def _as_reply(question: Question, option: object) -> str:
    return spelled({question.phrasing.key("answer"): option})
