"""What can be set in the probes."""

from typing import Literal

from ...cognition import declare
from ..groups import TwoGroups
from ..prejudice import Prejudiced


class ProbeParameters(TwoGroups, Prejudiced):
    """The parameters of `probe`."""

    kind: Literal["opinion", "trust", "labeled"] = declare(
        "labeled", "how a source's word moves belief; how agreement moves trust; or that with labels, which gives b"
    )
    nulling: bool = declare(
        True, "in the opinion probe, also find how many clues cancel the source's word", seeded=False
    )
    levels: Literal["varied", "fixed"] = declare(
        "varied", "in the labeled probe, whether clues and the source's record differ between respondents", seeded=False
    )

    @property
    def shows_labels(self) -> bool:
        return self.kind == "labeled"

    def idle(self) -> dict[str, str]:
        unlabeled = {} if self.kind == "labeled" else dict.fromkeys(["b", "f_b", "groups", "levels"], "kind=labeled")
        return unlabeled | ({} if self.kind == "opinion" else {"nulling": "kind=opinion"})
