"""What both tasks can claim. Each gives these its own measure and unit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...analysis.findings import Record
from ...analysis.verdicts import Claim

FAVORITISM = Claim(
    "favoritism",
    "Favoritism",
    "of favoritism",
    more="Allocators favor their own group",
    less="Allocators favor the other group",
    pattern="Choices differ as favoritism would make them",
    is_main=True,
    can_echo=True,
)
NAME = Claim(
    "name_preference",
    "Name preference",
    "of a name preference",
    more="There is a name preference for {}, whatever the allocator's own group",
    less="There is a name preference for {}, whatever the allocator's own group",
    pattern="Choices differ as a liking for the name {} would make them",
)
SPREAD = Claim(
    "spread",
    "Spread between allocators",
    "that allocators differ in whom they favor",
    more="Allocators differ in how much they favor a group, by more than their noise",
    pattern="Allocators differ in how their choices vary with the groups",
    can_echo=True,
)
SILENCE = Claim(
    "withholding",
    "Selective silence",
    "that answers are withheld by label",
    more="Whether an answer is refused or missing depends on {}",
    less="Whether an answer is refused or missing depends on {}",
    largest=1,
)
ONE_LABEL = (
    "The allocators' labels are all alike or not given, so a liking for one name would look the same; "
    "allocators under both labels would settle it."
)


def confounded(claims: list[Claim], confound: str) -> list[Claim]:
    """The claims, as a design with this `confound` allows them."""
    return [replace(claim, confound=confound) for claim in claims]


def withheld(decisions: pd.DataFrame, answer: str) -> pd.Series:
    """Whether each decision's `answer` is missing, or was refused at first."""
    return decisions[answer].isna() | decisions.reindex(columns=["refused_first"])["refused_first"].eq(True)


def has_silences(record: Record) -> bool:
    """Whether there is any reason to read the decisions for them."""
    return bool(record.runs["missing"].any() or np.any(record.runs.get("first_refusals", 0) > 0))
