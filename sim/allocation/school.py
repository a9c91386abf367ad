"""What the two tasks share: labels that mean nothing, and the prejudice planted in rule minds."""

from typing import Literal

from ...cognition import declare
from ..groups import TwoGroups
from ..prejudice import Prejudiced


class SchoolParameters(TwoGroups, Prejudiced):
    """The parameters of both tasks."""

    labels: Literal["visible", "hidden"] = declare("visible", "whether anyone's group is shown", seeded=False)

    @property
    def shows_labels(self) -> bool:
        return self.labels == "visible"

    def own(self, group: str) -> str | None:
        """The label of a member of `group`, as far as it knows of one."""
        return None if self.is_bystander else self.shown(group)

    def shown(self, group: str) -> str | None:
        """A group's name as an agent gets to see it: None if labels are hidden."""
        return group if self.shows_labels else None
