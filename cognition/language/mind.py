"""A language mind behind an engine: words out, a validated answer back, whatever the engine."""

import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from typing_extensions import TypeVar

from ...analysis.errors import InputError
from ..arguments import Arguments
from ..declared import Declared
from ..forms import Choice, Fields, Form, Text, spelled
from ..mind import LANGUAGE, REWARD, Mind
from ..question import INVALID, Answer, Attempt, Messages, Question
from .engine import Engine, Reply, Request, Sighting
from .exchange import Engines, Exchange
from .handshake import Traits, folded
from .journal import Journal, Key
from .options import AskingOptions, LanguageOptions, text_of
from .reading import attempt_of, read, worded

REASONING_LENGTH = 600
CANNOT_SCORE = "the engine cannot score text"


EngineOptions = TypeVar("EngineOptions", bound=AskingOptions, default=LanguageOptions, covariant=True)


class EngineMind(Mind[EngineOptions]):
    """A language mind whose words go to an engine, through a journal. A subclass says how its engine starts.

    Outside a study, use it in a `with` block to stop the engine after.
    """

    abilities = frozenset({LANGUAGE, REWARD})
    Options: ClassVar[type[Declared]] = LanguageOptions
    kind = ""
    is_remote = False
    """Whether its engine runs anyway, so that it can be met before a study's other minds have played."""

    def __init__(self, model: str, **options: object) -> None:
        super().__init__(**options)
        if not model or model.startswith("-"):
            raise InputError(f"name a model, as in {self.kind}:HuggingFaceTB/SmolLM2-135M-Instruct")
        self.sampling = self.options if isinstance(self.options, LanguageOptions) else LanguageOptions()
        """Its options as a model has them. A function's are the defaults."""
        if self.sampling.exact and (self.options.reasoning or self.sampling.thinking):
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

    def check(self) -> Traits | None:
        """Start its engine and find out all that a handshake can, or None if it needs none."""
        return self.exchange.meet(self, is_thorough=True)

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
        return self.sampling.exact and isinstance(form, Choice)

    def _written(self, question: Question) -> Answer:
        """Ask until the answer is good. A flawed answer is kept rather than a later reply that holds none."""
        messages = sent = self.prompt(question)
        answer = Answer(missing=INVALID)
        attempts: list[Attempt] = []
        for number in range(self.options.attempts):
            reply = self._reply(question, self._request(question, messages, number), number)
            sent = _as_sent(messages, reply)
            found = read(reply, question.form, question.phrasing)
            attempts.append(attempt_of(reply, found, question.form))
            if answer.missing or not found.missing:
                answer = found
            if not attempts[-1].fault:
                break
        tokens = sum(attempt.tokens for attempt in attempts)
        answer = replace(answer, tokens=tokens, messages=sent, attempts=tuple(attempts))
        if self.options.give_up:
            self.exchange.note(self, answer)
        return answer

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
        system = text_of(self.options.system)
        if messages[0]["role"] == "system":
            return [{"role": "system", "content": f"{system}\n\n{messages[0]['content']}"}, *messages[1:]]
        return [{"role": "system", "content": system}, *messages]

    def prompt(self, question: Question, direct: bool = False) -> Messages:
        """The messages to send: the question's own words, then the form of the answer."""
        *earlier, last = question.wording()
        instruction = question.phrasing.instructing(self._expected(question, direct).sketch(question.phrasing))
        return self._briefed([*earlier, {"role": last["role"], "content": f"{last['content']}\n{instruction}"}])

    def _request(self, question: Question, messages: Messages, attempt: int) -> Request:
        options = self.sampling
        return Request(
            "write",
            messages,
            thinking=options.thinking,
            schema=self._expected(question).schema() if options.constrain and not options.thinking else None,
            temperature=options.temperature,
            seed=int(question.rng().integers(2**31, size=attempt + 1)[-1]),
            # The journal knows a request by this number. A model that thinks gets more, once the handshake shows it.
            max_tokens=options.reply_tokens or (4096 if options.thinking else 512),
        )

    def _reply(self, question: Question, request: Request, attempt: int = 0) -> Reply:
        return self.exchange.reply(self, Key(str(question.seed), question.agent, question.number, attempt), request)

    def probabilities(self, question: Question) -> Answer:
        """The probability that a reply, once it has begun as all options of a Choice do, goes on as only one does.

        They are not rescaled: what they lack of 1 went to other replies.
        """
        assert isinstance(question.form, Choice)
        options = question.form.options
        messages = self.prompt(question)
        texts = tuple(_as_reply(question, option) for option in options)
        reply = self._reply(question, Request("weigh", messages, self.sampling.thinking, texts))
        if reply.ending == "unsupported":
            return Answer(missing=CANNOT_SCORE, messages=messages)
        chances = dict(zip(options, np.exp(reply.log_probabilities).tolist(), strict=True))
        return Answer(chances, tokens=reply.tokens, messages=_as_sent(messages, reply))

    def score(self, question: Question, text: str) -> Answer:
        """The log-probability that the reply to the question begins with `text`."""
        if isinstance(question.form, Text):
            messages = self._briefed(question.wording())
        else:
            messages = self.prompt(question, direct=True)
        reply = self._reply(question, Request("score", messages, self.sampling.thinking, (text,)))
        if reply.ending == "unsupported":
            return Answer(missing=CANNOT_SCORE, messages=messages)
        return Answer(reply.log_probabilities[0], tokens=reply.tokens, messages=_as_sent(messages, reply))

    def _drawn(self, question: Question) -> Answer:
        found = self.probabilities(question)
        if found.missing:
            return found
        options = list(found.value)
        raw = np.array(list(found.value.values()))
        if not raw.max() > 0:
            return Answer(missing=INVALID)
        tempered = (raw / raw.max()) ** (1 / max(self.sampling.temperature, 1e-9))
        chances = tempered / tempered.sum()
        value = options[question.rng().choice(len(options), p=chances)]
        return replace(
            found,
            value=value,
            text=_as_reply(question, value),
            chances=dict(zip(options, chances.tolist(), strict=True)),
            missing_mass=max(0.0, 1 - float(raw.sum())),
        )


def _as_sent(messages: Messages, reply: Reply) -> Messages:
    return folded(messages) if reply.is_folded else messages


def _as_reply(question: Question, option: object) -> str:
    return spelled({question.phrasing.key("answer"): option})
