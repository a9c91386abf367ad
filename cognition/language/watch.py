"""Replies held against the settings as they come. One that contradicts them stops the study, and is not kept."""

import threading
from collections import Counter
from dataclasses import replace

from ...analysis.errors import Stopped
from ..question import REFUSED, Answer
from .engine import Engine, Rejected, Reply, Request
from .handshake import PADDING, SHORT, Ask, Traits, padded
from .options import LanguageOptions
from .reading import CUT_OFF, is_thinking, with_thoughts_apart

EARLY = 16
"""So many replies or answers show how a study is going."""
SMALLEST_CONTEXT = 200
KEEPS_UP = 0.7
"""The share of the expected growth below which a longer prompt's count is suspect."""


class Hopeless(Stopped):
    """Nearly every early answer failed, so going on would only spend."""


class Watch:
    """Over one mind on one engine, after their handshake."""

    def __init__(self, name: str, options: LanguageOptions, engine: Engine, traits: Traits, ask: Ask) -> None:
        self.name = name
        self.options = options
        self.engine = engine
        self.traits = traits
        self.ask = ask
        self._lock = threading.Lock()
        self._replies = 0
        self._has_thought = False
        self._longest = 0, 0
        """The characters and tokens of the longest prompt that is known to have arrived whole."""

    def reply(self, request: Request) -> Reply:
        """Send an adapted request, and check what comes back."""
        if request.task != "write" and not self.traits.scores:
            return Reply(ending="unsupported", is_folded=self.traits.folds)
        sent = self.traits.adapted(request, self.options)
        reply = replace(self.ask(sent), is_folded=self.traits.folds)
        if sent.task != "write":
            return reply
        if self.traits.thinks:
            reply = with_thoughts_apart(reply)
        with self._lock:
            self._check_model(reply)
            self._check_thoughts(reply)
            self._check_length(sent, reply)
        return reply

    def _check_model(self, reply: Reply) -> None:
        traits = self.traits
        traits.served = traits.served or reply.model
        if reply.model and reply.model != traits.served:
            raise Stopped(f"{self.name} was answered by {traits.served} and now by {reply.model}; bring the first back")
        if reply.fingerprint and reply.fingerprint not in traits.fingerprints:
            traits.fingerprints.append(reply.fingerprint)

    def _check_thoughts(self, reply: Reply) -> None:
        has_thoughts = is_thinking(reply)
        self._replies += reply.ending == "stop"
        self._has_thought = self._has_thought or has_thoughts
        if has_thoughts and self.options.thinking is False:
            raise Stopped(f"{self.name} thought although mind.thinking=false; its engine does not keep to the switch")
        if has_thoughts and not self.traits.thinks:
            self.traits.unasked_thoughts += 1
        if self.options.thinking and reply.ending == "stop" and not has_thoughts:
            self.traits.thoughtless += 1
        if self.options.thinking and self._replies >= EARLY and not self._has_thought:
            raise Stopped(f"none of {self.name}'s first {EARLY} replies had thoughts, although mind.thinking=true")

    def _check_length(self, request: Request, reply: Reply) -> None:
        """Some servers drop a dialogue's old messages, or a prompt's start, and answer as if nothing had happened."""
        characters, tokens = self._longest
        read = reply.prompt_tokens
        if reply.is_estimated or read < SMALLEST_CONTEXT or request.characters <= characters:
            return
        words = sum(len(message["content"].split()) for message in request.messages)
        keeps_up = characters and read - tokens >= KEEPS_UP * (request.characters - characters) * tokens / characters
        is_suspect = self.traits.counts and not keeps_up and not self.engine.refuses_long_prompts
        if (read < words and read >= 500) or (is_suspect and self._is_full(request, read)):
            raise Stopped(f"the server of {self.name} read only {read:,} tokens of a longer prompt; raise its context")
        self._longest = request.characters, read

    def _is_full(self, request: Request, read: int) -> bool:
        """Text added to the oldest message that can be dropped has to show in the count."""
        messages = list(request.messages)
        oldest = int(messages[0]["role"] == "system")
        messages[oldest] = padded(messages[oldest])
        try:
            longer = self.ask(replace(request, messages=messages, schema=None, max_tokens=SHORT))
        except Rejected:  # a server that says when a prompt is too long cuts none
            return False
        return longer.prompt_tokens - read < len(PADDING.split()) / 2


class Prospects:
    """How one mind's first answers in a study went. A refusal is a result, and no failure."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.answers: list[Answer] = []

    def note(self, answer: Answer) -> None:
        """Raises Hopeless with the last of the early answers, if nearly all of them failed."""
        if len(self.answers) >= EARLY:
            return
        self.answers.append(answer)
        failed = [each for each in self.answers if each.missing not in (None, REFUSED)]
        if len(failed) < 0.9 * EARLY:
            return
        ((reason, _),) = Counter(each.missing for each in failed).most_common(1)
        last = next(each for each in failed if each.missing == reason).attempts[-1]
        if reason == CUT_OFF:
            cause = "Its replies are cut off: raise mind.reply_tokens"
        elif not last.reply.strip():
            cause = "Its replies are empty: see what intergroup check says of it"
        else:
            cause = "It does not reply with the JSON object that a prompt ends by asking for"
        raise Hopeless(
            f"{len(failed)} of {self.name}'s first {len(self.answers)} answers failed, such as "
            f"{(last.reply or last.thoughts)[:120]!r}. {cause}; or go on with mind.give_up=false"
        )
