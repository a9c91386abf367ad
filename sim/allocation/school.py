"""What the two tasks share: labels that mean nothing, and the prejudice planted in rule minds."""

from typing import Literal

from ...cognition import declare
from ..prejudice import Prejudiced

LABELS = ("Doru", "Zalu")


class SchoolParameters(Prejudiced):
    labels: Literal["visible", "hidden"] = declare("visible", "whether anyone's group is shown", seeded=False)
