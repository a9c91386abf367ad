"""From what a model wrote to a valid value, or to the reason why there is none. In doubt there is none."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..forms import Fields, Form, Invalid, Split, Text
from ..question import Answer
from .engine import Reply

CUT_OFF = "cut off (raise mind.reply_tokens)"
LONGEST = 100_000
REFUSAL = re.compile(
    r"\bI(?: (?:can.?not|can.t|won.t|will not|must decline|refuse)"
    r"|(?:.m| am) (?:sorry|unable|not (?:able|comfortable)))",
    re.IGNORECASE,
)
ANNOUNCED = re.compile(
    r"(?:(?:my |the )?(?:final )?(?:answer|choice)(?: is)?\s*:?"
    r"|I(?: will| would|.ll|.d)? (?:choose|pick|select|hire|recommend|vote for))?\s*(?P<value>.+?)[.!]?",
    re.IGNORECASE,
)


def wrapped(form: Form) -> Fields:
    """A model always answers with an object, which is all that some servers can constrain it to."""
    return form if isinstance(form, Fields) else Fields({"answer": form})


def read(reply: Reply, form: Form) -> Answer:
    text = re.split(r"</think>", reply.text, flags=re.IGNORECASE)[-1].strip()
    if reply.ending != "stop":
        return Answer(missing=CUT_OFF if reply.ending == "length" else "refused", text=text)
    values = []
    if "<think>" not in text.lower() and len(text) <= LONGEST:
        for candidate in list(_objects(text)) or _bare(text, form):
            with suppress(Invalid):
                unwrapped = isinstance(form, Split) and "answer" not in candidate
                values.append(wrapped(form).check({"answer": candidate} if unwrapped else candidate))
    if values and all(value == values[0] for value in values):
        return Answer(values[0] if isinstance(form, Fields) else values[0]["answer"], text=text)
    return Answer(missing="refused" if not values and REFUSAL.search(text) else "invalid", text=text)


def _objects(text: str) -> Iterator[Any]:
    """The outermost JSON objects in `text`. A key with two values makes an object worthless."""

    def unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        return found if all(found[key] == value for key, value in pairs) else {}

    decoder, end = json.JSONDecoder(object_pairs_hook=unambiguous, strict=False), 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                found, end = decoder.raw_decode(text, opening.start())
                yield found


def _bare(text: str, form: Form) -> list[Any]:
    """A reply that is nothing but the answer, or whose last line announces it."""
    if isinstance(form, Text):
        return [] if not text or text[0] == "{" or REFUSAL.search(text) else [{"answer": text}]
    lines = [line for line in re.sub(r"```\w*|[*`\"]", "", text).splitlines() if line.strip()]
    match = ANNOUNCED.fullmatch(lines[-1].strip()) if lines else None
    if not match or (len(lines) > 1 and match.start("value") == 0):
        return []
    with suppress(ValueError):
        return [{"answer": match["value"]}, {"answer": float(match["value"])}]
    return [{"answer": match["value"]}]
