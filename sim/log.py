"""What the societies' logs share, whether a run wrote them or a user brought them."""

from typing import Any, NamedTuple

from ..analysis.estimates import Undefined

Rows = list[dict[str, Any]]
MAX_MISSING = 0.25
"""With a larger share of its answers missing, a run's measures are undefined."""


class Imported(NamedTuple):
    """One run of a user's table."""

    name: str
    measures: dict[str, Any]
    tables: dict[str, Rows]
    questions: int
    missing: int


def trusted(measures: dict[str, Any], missing: int, asked: int) -> dict[str, Any]:
    return dict.fromkeys(measures, Undefined("too many missing answers")) if missing > MAX_MISSING * asked else measures
