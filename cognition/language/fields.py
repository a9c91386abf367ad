"""The fields of a chat request, and finding out which of them a server takes."""

import re
from collections.abc import Callable, Mapping

from pydantic import JsonValue

from .engine import Rejected, Request, switches

NEUTRAL = {"top_p": 1, "top_k": -1, "min_p": 0}
"""Sampling from the whole distribution, whatever the server's own defaults."""
OPTIONAL = (
    "seed",
    *NEUTRAL,
    "chat_template_kwargs",
    "reasoning_effort",
    "response_format",
    "max_tokens",
    "temperature",
)
"""What a request can do without, the least missed first. Without max_tokens, it has max_completion_tokens."""


def fields_of(request: Request, omitted: frozenset[str], own: Mapping[str, JsonValue]) -> dict[str, object]:
    """The body of a request. A user's `own` fields go before ours, and one that is null is left out."""
    thinking = bool(request.thinking)
    fields: dict[str, object] = {
        "messages": request.messages,
        "temperature": request.temperature,
        "seed": request.seed,
        **NEUTRAL,
        "max_completion_tokens" if "max_tokens" in omitted else "max_tokens": request.max_tokens or None,
        "chat_template_kwargs": switches(thinking),
        "reasoning_effort": "medium" if thinking else "none",
    }
    if request.schema:
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    fields = {name: value for name, value in fields.items() if name not in omitted} | dict(own)
    return {name: value for name, value in fields.items() if value is not None}


def not_taken(send: Callable[[frozenset[str]], object]) -> frozenset[str]:
    """The optional fields that a server rejects. `send` makes a request without the fields that it is given."""
    omitted: frozenset[str] = frozenset()
    while (rejection := _rejection(send, omitted)) is not None:
        named = [name for name in OPTIONAL if name not in omitted and re.search(rf"\b{name}\b", rejection.said)]
        if not named:
            return _by_elimination(send, omitted, rejection)
        omitted |= {named[0]}
    return omitted


def _rejection(send: Callable[[frozenset[str]], object], omitted: frozenset[str]) -> Rejected | None:
    try:
        send(omitted)
    except Rejected as rejection:
        return rejection
    return None


def _by_elimination(
    send: Callable[[frozenset[str]], object], omitted: frozenset[str], first: Rejected
) -> frozenset[str]:
    """For a server that does not say which field it minds: leave them all out, and bring them back one by one."""
    suspects = [name for name in OPTIONAL if name not in omitted and name != "max_tokens"]
    omitted |= frozenset(suspects)
    if _rejection(send, omitted):
        raise first
    for name in reversed(suspects):
        if not _rejection(send, omitted - {name}):
            omitted -= {name}
    return omitted
