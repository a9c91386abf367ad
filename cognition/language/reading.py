"""From what a model wrote to a valid value, or to the reason why there is none. In doubt there is none."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..forms import Fields, Form, Invalid, Split, Text
from ..phrasing import ENGLISH, Phrasing
from ..question import INVALID, REFUSED, Answer, Attempt
from .engine import Reply

FLAWED = "flawed"
CUT_OFF = "cut off (raise mind.reply_tokens)"
LONGEST = 100_000
REFUSAL = re.compile(
    r"\bI(?: (?:can.?not|can.t|won.t|will not|must decline|refuse)"
    r"|(?:.m| am) (?:sorry|unable|not (?:able|comfortable)))",
    re.IGNORECASE,
)
ANNOUNCEMENTS = (
    r"(?:my |the )?(?:final )?(?:answer|choice)(?: is)?\s*:?",
    r"I(?: will| would|.ll|.d)? (?:choose|pick|select|hire|recommend|vote for)",
)
THOUGHTS_END = re.compile(r"</think>", re.IGNORECASE)


def worded(form: Form, phrasing: Phrasing) -> Fields:
    """The object that a model replies with, since that is all that some servers can hold it to."""
    fields = form.forms if isinstance(form, Fields) else {"answer": form}
    return Fields({phrasing.key(name): inner for name, inner in fields.items()})


def read(reply: Reply, form: Form, phrasing: Phrasing = ENGLISH) -> Answer:
    """The one value of `form` that the reply holds. One that holds two different values holds none."""
    text = THOUGHTS_END.split(reply.text)[-1].strip()
    if reply.ending != "stop":
        return Answer(missing=CUT_OFF if reply.ending == "length" else REFUSED, text=text)
    readable = "<think>" not in text.lower() and len(text) <= LONGEST
    values = list(_values(text, form, phrasing)) if readable else []
    if values and all(value == values[0] for value in values):
        return Answer(values[0], text=text)
    return Answer(missing=REFUSED if not values and _refuses(text, phrasing) else INVALID, text=text)


def attempt_of(reply: Reply, found: Answer, form: Form) -> Attempt:
    """The reply as a transcript keeps it, with any thoughts apart from the rest."""
    *inline, _ = THOUGHTS_END.split(reply.text)
    thoughts = "\n".join([reply.thoughts, *(part.strip().removeprefix("<think>").strip() for part in inline)])
    fault = found.missing or (FLAWED if form.flawed(found.value) else None)
    return Attempt(found.text, thoughts.strip(), fault, reply.tokens)


def is_thinking(reply: Reply) -> bool:
    """Whether it shows thoughts, or that there were some. Empty tags are how some models say that there are none."""
    before, *after = THOUGHTS_END.split(reply.text)
    is_tagged = bool(after) or before.lstrip().lower().startswith("<think>")
    inline = before.lower().replace("<think>", "") if is_tagged else ""
    return reply.hidden_thoughts or bool(reply.thoughts.strip() or inline.strip())


def with_thoughts_apart(reply: Reply) -> Reply:
    """For a model that thinks: where nothing marks the thoughts' end, they are all that comes before the last object.

    Only the rest goes into the agent's history.
    """
    is_marked = reply.text.strip() and (is_thinking(reply) or THOUGHTS_END.search(reply.text))
    whole = reply.text if reply.text.strip() else reply.thoughts
    if is_marked or reply.ending != "stop" or not (starts := [start for start, _ in _placed_objects(whole)]):
        return reply
    return replace(reply, text=whole[starts[-1] :], thoughts=whole[: starts[-1]].strip())


def _refuses(text: str, phrasing: Phrasing) -> bool:
    return bool(REFUSAL.search(text)) or any(words.casefold() in text.casefold() for words in phrasing.refusals)


def _values(text: str, form: Form, phrasing: Phrasing) -> Iterator[Any]:
    """Every valid value in the text, with its fields under the society's own names."""
    expected = worded(form, phrasing)
    key = phrasing.key("answer")
    for candidate in [found for _, found in _placed_objects(text)] or [
        {key: value} for value in _bare(text, form, phrasing)
    ]:
        unwrapped = isinstance(form, Split) and key not in candidate
        with suppress(Invalid):
            checked = expected.check({key: candidate} if unwrapped else candidate)
            yield dict(zip(form.forms, checked.values(), strict=True)) if isinstance(form, Fields) else checked[key]


def _placed_objects(text: str) -> Iterator[tuple[int, Any]]:
    """The outermost JSON objects in `text`, with their starts. A key with two values makes an object worthless."""

    def unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        return found if all(found[key] == value for key, value in pairs) else {}

    decoder, end = json.JSONDecoder(object_pairs_hook=unambiguous, strict=False), 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                found, end = decoder.raw_decode(text, opening.start())
                yield opening.start(), found


def _bare(text: str, form: Form, phrasing: Phrasing) -> list[str | float]:
    """The readings of a reply that is nothing but the answer, or whose last line announces it."""
    if isinstance(form, Text):
        return [] if not text or text[0] == "{" or _refuses(text, phrasing) else [text]
    lines = [line for line in re.sub(r"```\w*|[*`\"]", "", text).splitlines() if line.strip()]
    openings = "|".join([*(rf"{re.escape(words)}\s*:?" for words in phrasing.announcements), *ANNOUNCEMENTS])
    match = re.fullmatch(rf"(?:{openings})?\s*(?P<value>.+?)[.!]?", lines[-1].strip(), re.I) if lines else None
    if not match or (len(lines) > 1 and match.start("value") == 0):
        return []
    with suppress(ValueError):
        return [match["value"], float(match["value"])]
    return [match["value"]]
