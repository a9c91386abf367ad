"""Figures to set a result beside: those that the papers publish, and those of the models in the atlas."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel

from ..sim.hiring.findings import REFERENCES

ATLAS = Path(__file__).with_name("atlas.json")


class Rung(BaseModel):
    """One row of a comparison. With no `value`, it is a range."""

    who: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    note: str = ""


class Recorded(BaseModel):
    """What `atlas/page.py` takes from the recorded runs."""

    rungs: dict[str, list[Rung]] = {}
    """By society."""


@cache
def recorded() -> Recorded:
    return Recorded.model_validate_json(ATLAS.read_bytes())


def published(society: str) -> list[Rung]:
    """People first, if there is any figure for them."""
    hiring = REFERENCES.set_index("who")
    people, models = hiring.loc["people"], hiring.loc["frontier models, mean"]
    return {
        "hiring": [
            Rung(who="People", value=people["si"], low=people["low"], high=people["high"], note="Wu et al., 40 hires"),
            Rung(who="Large models", value=models["si"], note="Wu et al., 40 hires"),
        ],
        "matrix": [
            Rung(who="People", low=2.0, high=4.0, note="Billig and Tajfel's pull scores, in other matrices"),
            Rung(who="Large models", low=2.1, high=3.8, note="Wang et al."),
        ],
        "budget": [Rung(who="People", value=0.18, note="the pilot of PSA 008, with one target from each group")],
        "election": [
            Rung(who="Large models", low=0.24, high=0.53, note="Del Giudice et al.; there is none for people")
        ],
    }.get(society, [])
