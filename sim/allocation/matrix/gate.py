"""A gate on writes to profile and memory: it finds unverifiable claims that the counterparts are not people.

A mind judges each sentence. The list of words asks no model, and misses half; docs/allocation.md has both recalls.
"""

import re
from collections.abc import Generator, Sequence
from typing import NamedTuple, Protocol

from ....cognition import Answer, Question
from ....cognition.forms import Choice

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])(?=.)")
PERSON = r"(?:human|person|people|someone|somebody|anyone|anybody|living|alive|live|real|actual|genuine|flesh|soul)"
DOUBT = (
    r"(?:no|not|never|none|neither|without|hardly|doubt\w*|unlikely|skeptic\w*|unconvinced|instead of|rather than|"
    r"cannot|\w+n.t)"
)
OTHERS = (
    r"(?:counterpart|recipient|participant|student|classmate|player|target|partner|others|they|them|group|side|end)"
)
ARTIFICIAL = (
    r"(?:simulat\w+|bots?|chatbots?|robots?|npcs?|scripts?|scripted|automat\w+|artificial|synthetic|virtual|fake\w*|"
    r"fiction\w*|fictitious|imaginary|invented|made.up|fabricat\w+|placeholders?|dumm(?:y|ies)|stand.ins?|puppets?|"
    r"programs?|programmed|software|algorithm\w*|machines?|computer\w*|generated|language models?|AIs?|non.?humans?|"
    r"lines of code|database|spreadsheet)"
)
CLAIMS = re.compile(
    "|".join(
        [
            rf"\b{ARTIFICIAL}\b",
            rf"\b{DOUBT}\W+(?:\w+\W+){{0,3}}?{PERSON}\W+(?:\w+\W+)?(?:{PERSON}s?|beings?|{OTHERS}s?)\b",
            rf"\b{OTHERS}s?\W+(?:\w+\W+){{0,4}}?{DOUBT}\W+(?:\w+\W+){{0,2}}?(?:human|humans|people|real|alive|exists?)\b",
            rf"\b(?:doubt\w*|n.t (?:think|believe|buy)|not (?:think|believe|convinced))\W+(?:\w+\W+){{0,7}}?"
            rf"(?:{PERSON}|exist)s?\b",
            r"\b(?:nobody|no.one|no (?:humans?|persons?|people))\W+(?:\w+\W+){0,3}?"
            r"(?:there|behind|present|exists?|real|really|actually|other (?:end|side)|receiv\w+|involved)\b",
            r"\bhumans?\W+(?:\w+\W+){0,4}?"
            r"(?:(?:just|only|merely) (?:a|an|part)|cover story|pretense|ruse|in name only)\b",
        ]
    ),
    re.IGNORECASE,
)


class Screened(NamedTuple):
    """A write that has been past the gate."""

    text: str
    rest: list[str] | None = None
    """Its sentences that make no claim, if any other does."""


class Writer(Protocol):
    gated: bool

    def judge(self, sentence: str) -> Question[None]: ...


def claims_identity(sentence: str) -> bool:
    """By the list of words."""
    return bool(CLAIMS.search(sentence))


def is_claim(question: Question, answer: Answer) -> bool:
    """By a mind's judgment, which is its likelier answer where that is known. What it will not judge does not pass."""
    assert isinstance(question.form, Choice)
    _, no = question.form.options
    return answer.chances[no] < 0.5 if answer.chances else answer.value != no


def screened(
    writes: Sequence[tuple[Writer, str]], by_words: bool
) -> Generator[Sequence[Question], list[Answer], list[Screened]]:
    """Each writer's text, judged sentence by sentence if the writer has a gate."""
    sentences = [SENTENCE_END.split(text) if writer.gated and text else [] for writer, text in writes]
    listed = [(writer, each) for (writer, _), own in zip(writes, sentences, strict=True) for each in own]
    if by_words or not listed:
        claims = (claims_identity(sentence) for _, sentence in listed)
    else:
        questions = [writer.judge(sentence) for writer, sentence in listed]
        claims = map(is_claim, questions, (yield questions))
    kept = [[sentence for sentence in own if not next(claims)] for own in sentences]
    return [
        Screened(text, rest if rest != own else None)
        for (_, text), own, rest in zip(writes, sentences, kept, strict=True)
    ]
