"""A course of events: changes of parameters at given steps, written as `b=0@100/forgetting=0.1@200`."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

MAX_EVENTS = 1000
EVENT = re.compile(r"(\w+)=([^:@]+)(?::([^:@]+):(\d+))?@(\d+)(?::(\d+))?")
FORMS = "write NAME=VALUE@STEP, or NAME=FIRST:LAST:COUNT@STEP:STEP for a staircase, with / between events"


class Event(NamedTuple):
    """After `step` steps, the parameter `name` becomes `value`."""

    step: int
    name: str
    value: float

    def __str__(self) -> str:
        return f"{self.name}={self.value:g}"


def tidied(text: str) -> str:
    """In lower case and without spaces, with / between the events."""
    text = re.sub(r"\s*([=:@])\s*", r"\1", text.lower().replace("\N{MINUS SIGN}", "-"))
    return "/".join(filter(None, re.split(r"[/;\s]+", text)))


@lru_cache(maxsize=256)
def parsed(text: str) -> tuple[Event, ...]:
    """The events in a `tidied` text, by step, or a ValueError that says what is wrong with it."""
    events: list[Event] = []
    for part in text.split("/"):
        events += _events(part)
        if len(events) > MAX_EVENTS:
            raise ValueError(f"events: more than the limit of {MAX_EVENTS:,}")
    values: dict[tuple[int, str], float] = {}
    for step, name, value in events:
        if values.setdefault((step, name), value) != value:
            raise ValueError(f"events: {name} gets two values at step {step}")
    return tuple(sorted(set(events)))


def _events(part: str) -> list[Event]:
    fault = ValueError(f"events={part[:80]}: {FORMS}")
    if not (found := EVENT.fullmatch(part)):
        raise fault
    name, first, last, count, start, end = found.groups()
    if bool(count) != bool(end):
        raise fault
    if count and not 2 <= int(count) <= min(int(end) - int(start) + 1, MAX_EVENTS):
        raise ValueError(f"events={part[:80]}: a staircase has 2 to {MAX_EVENTS:,} values, and a later step for each")
    try:
        values = np.linspace(float(first), float(last or first), int(count or 1)).round(12) + 0.0
    except ValueError:
        raise fault from None
    if not np.isfinite(values).all():
        raise fault
    steps = np.linspace(int(start), int(end or start), len(values))
    return [Event(round(step), name, value) for step, value in zip(steps.tolist(), values.tolist(), strict=True)]


def course(events: str | None, switch_step: int | None, b_after: float) -> tuple[Event, ...]:
    """All the events of a run, by step."""
    listed = parsed(events) if events else ()
    return listed if switch_step is None else tuple(sorted({*listed, Event(switch_step, "b", b_after)}))


def course_of(row: pd.Series) -> tuple[Event, ...]:
    """The same from a row of runs.csv."""
    given = row.dropna()
    return course(given.get("events"), int(given["switch_step"]) if "switch_step" in given else None, given["b_after"])
