"""What a model does on an engine, found out by a few small requests before it is asked anything that counts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from ...analysis.errors import InputError
from ..question import Message, Messages
from .engine import Engine, Rejected, Reply, Request
from .options import LanguageOptions
from .reading import is_thinking

PADDING = " ".join(f"word {number}" for number in range(20))
QUESTION: Message = {"role": "user", "content": "Which is larger, 17 or 23?"}
SYSTEM: Message = {"role": "system", "content": "Be polite."}
SHORT, GLIMPSE = 16, 32
"""Tokens of a reply that is only counted, and of one in which thinking would show."""
THINKING_TOKENS = 32_768
ODD_WORD = "quince"
SCHEMA = {
    "type": "object",
    "properties": {"a": {"type": "string", "enum": [ODD_WORD]}},
    "required": ["a"],
    "additionalProperties": False,
}
ECHO = "red green blue black white"

Ask = Callable[[Request], Reply]
Thinking = Literal["never", "on request", "always", "not unless asked"]


class Traits(BaseModel):
    """What a handshake found, and so how requests are adapted. A manifest keeps it."""

    system: Literal["arrives", "dropped", "rejected", "unknown"] = "unknown"
    """What becomes of a system message. It is unknown where an engine does not count a prompt's tokens."""
    thinking: Thinking = "not unless asked"
    switch_needs_folding: bool = False
    """Whether thinking can be switched only where there is no system message."""
    folds: bool = False
    """Whether the system text is put in front of the first user message."""
    thinks: bool = False
    """Whether it thinks with these options."""
    form: Literal["kept", "ignored", "not asked"] = "not asked"
    """What it does with a JSON schema."""
    scores: bool = False
    counts: bool = False
    """Whether its counts of a prompt's tokens are good enough to show a cut."""
    omitted: list[str] = []
    """The fields of a request that it does not take."""
    served: str = ""
    """The model that it says it is."""
    fingerprints: list[str] = []
    unasked_thoughts: int = 0
    """Replies that had thoughts all the same."""
    thoughtless: int = 0
    """Replies that had none, although it was asked to think."""

    def adapted(self, request: Request, options: LanguageOptions) -> Request:
        """The request as it is sent. An answer cannot be forced inside a thought, and a thought needs room."""
        if self.folds:
            request = replace(request, messages=folded(request.messages))
        if self.thinks and request.task == "write":
            request = replace(request, schema=None, max_tokens=options.reply_tokens or THINKING_TOKENS)
        return request

    def after(self, earlier: "Traits | None") -> "Traits":
        """With the replies that an `earlier` command counted."""
        counts = ("unasked_thoughts", "thoughtless") if earlier else ()
        return self.model_copy(update={name: getattr(self, name) + getattr(earlier, name) for name in counts})

    def in_words(self) -> dict[str, str]:
        """By topic, for a reader."""
        system = {
            "arrives": "arrives",
            "dropped": "is dropped by the template",
            "rejected": "is rejected",
            "unknown": "cannot be checked, since prompts are not counted",
        }[self.system]
        thinking = self.thinking + (", but only without a system message" if self.switch_needs_folding else "")
        if self.unasked_thoughts:
            thinking += f"; yet {self.unasked_thoughts:,} replies had thoughts"
        if self.thoughtless:
            thinking += f"; yet {self.thoughtless:,} replies had no thoughts"
        form = {"kept": "kept to", "ignored": "not kept to; replies are checked in any case", "not asked": "not sent"}
        words = {
            "system text": system + ("; it is put in front of the first user message" if self.folds else ""),
            "thinks": thinking,
            "JSON schema": form[self.form],
            "scores text": "yes" if self.scores else "no",
            "fields left out": ", ".join(self.omitted),
            "served model": self.served,
            "fingerprint" + (", which changed" if len(self.fingerprints) > 1 else ""): ", ".join(self.fingerprints),
        }
        return {topic: text for topic, text in words.items() if text}


def folded(messages: Messages) -> Messages:
    """With the system text in front of the first user message."""
    if messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [{"role": first["role"], "content": f"{system['content']}\n\n{first['content']}"}, *rest]


def padded(message: Message) -> Message:
    """A message that is longer by PADDING."""
    return {"role": message["role"], "content": f"{PADDING}\n{message['content']}"}


class Handshake:
    """For one mind on one engine. `ask` sends a request within the budget."""

    def __init__(self, name: str, options: LanguageOptions, engine: Engine, ask: Ask) -> None:
        self.name = name
        self.options = options
        self.engine = engine
        self.ask = ask
        self.traits = Traits()

    def shaken(self, is_thorough: bool = False) -> Traits:
        """Find out what the options need, or everything. Raises InputError if they cannot be honored."""
        traits = self.traits
        options = self.options
        self.engine.negotiate(False, self.ask)
        plain = self._write([QUESTION], GLIMPSE)
        traits.served = plain.model
        self._follow_system_text(plain)
        if is_thinking(plain) or self._opens_a_thought():
            traits.thinking = "always"
        if options.thinking is not None or is_thorough:
            self._try_the_switch()
        traits.thinks = traits.thinking == "always" or bool(options.thinking)
        traits.folds = traits.folds or (traits.switch_needs_folding and options.thinking is not None)
        traits.scores = self.engine.can_score and not traits.thinks
        if options.constrain and not traits.thinks:
            traits.form = "kept" if ODD_WORD in self._write([QUESTION], GLIMPSE, schema=SCHEMA).text else "ignored"
        traits.omitted = self.engine.omitted(bool(options.thinking))
        self._refuse_what_cannot_be()
        return traits

    def _write(self, messages: Messages, max_tokens: int = SHORT, **more: object) -> Reply:
        return self.ask(replace(Request("write", messages, temperature=1, max_tokens=max_tokens), **more))

    def _follow_system_text(self, plain: Reply) -> None:
        """Text that reaches the model makes its prompt longer, as much in a system message as in a user's."""
        traits = self.traits
        longer, again = (self._write([padded(QUESTION)]) for _ in range(2))
        growth = longer.prompt_tokens - plain.prompt_tokens
        is_counted = not plain.is_estimated and growth >= len(PADDING.split()) / 2
        traits.counts = is_counted and again.prompt_tokens == longer.prompt_tokens
        try:
            short, long = (self._write([each, QUESTION]) for each in (SYSTEM, padded(SYSTEM)))
        except Rejected:
            traits.system = "rejected"
        else:
            if is_counted:
                traits.system = "arrives" if long.prompt_tokens - short.prompt_tokens >= growth / 2 else "dropped"
        traits.folds = traits.system in ("dropped", "rejected")

    def _opens_a_thought(self) -> bool:
        """Some templates begin the thought themselves, so that a reply shows only where it ends."""
        prompt = self.engine.rendered([QUESTION], thinking=False) or ""
        return prompt.rpartition(QUESTION["content"].split()[-1])[2].rstrip().endswith("<think>")

    def _try_the_switch(self) -> None:
        traits = self.traits
        self.engine.negotiate(True, self.ask)
        if traits.thinking == "always":
            return
        if not traits.folds and self._switches([SYSTEM, QUESTION]):
            traits.thinking = "on request"
        elif self._switches([QUESTION]):
            traits.thinking = "on request"
            traits.switch_needs_folding = not traits.folds
        else:
            traits.thinking = "never"

    def _switches(self, messages: Messages) -> bool:
        on, off = (self.engine.rendered(messages, thinking) for thinking in (True, False))
        return on != off or is_thinking(self._write(messages, GLIMPSE, thinking=True))

    def _refuse_what_cannot_be(self) -> None:
        name, options, traits = self.name, self.options, self.traits
        if options.thinking and traits.thinking == "never":
            raise InputError(f"{name} has no thinking mode that can be switched on; try mind.reasoning=true")
        if options.thinking is False and traits.thinking == "always":
            raise InputError(f"{name} always thinks on this engine, so mind.thinking=false cannot be honored")
        if options.exact and not traits.scores:
            why = "always thinks first" if traits.thinks else "does not"
            raise InputError(f"mind.exact needs an engine that scores text, such as vLLM, and {name} {why}")
        if options.temperature != 1 and "temperature" in traits.omitted:
            raise InputError(
                f"{name} takes no temperature, so mind.temperature={options.temperature:g} would do nothing"
            )
        if options.temperature > 1 and not traits.thinks and self._caps_temperature():
            raise InputError(f"{name} silently caps the temperature, so mind.temperature over 1 cannot be honored")

    def _caps_temperature(self) -> bool:
        """No model can repeat five words at a temperature of 100. A server that rejects it does not cap it."""
        try:
            reply = self._write([{"role": "user", "content": f"Repeat exactly: {ECHO}"}], temperature=100)
        except Rejected:
            return False
        return ECHO in reply.text.lower()
