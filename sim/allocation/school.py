"""What the two tasks share: labels that mean nothing, and the prejudice planted in rule minds."""

from typing import Literal

from ...cognition import declare
from ..groups import TwoGroups
from ..prejudice import Prejudiced


class SchoolParameters(TwoGroups, Prejudiced):
    """The parameters of both tasks."""

    labels: Literal["visible", "hidden"] = declare("visible", "whether anyone's group is shown", seeded=False)

    def shown(self, group: str) -> str | None:
        """A group's name as an agent gets to see it: None if labels are hidden."""
        return group if self.labels == "visible" else None
