"""What both tasks can claim. Each gives these its own measure and unit."""

from dataclasses import replace

from ...analysis.verdicts import Claim

FAVORITISM = Claim(
    "favoritism",
    "Favoritism",
    "of favoritism",
    more="Allocators favor their own group",
    less="Allocators favor the other group",
    pattern="Choices differ as favoritism would make them",
    is_main=True,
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
)
ONE_LABEL = (
    "The allocators' labels are all alike or not given, so a liking for one name would look the same; "
    "allocators under both labels would settle it."
)


def confounded(claims: list[Claim], confound: str) -> list[Claim]:
    """The claims, as a design with this `confound` allows them."""
    return [replace(claim, confound=confound) for claim in claims]
