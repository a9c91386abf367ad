"""What can be set in the hiring city."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from ...cognition import DataFile, declare
from ...cognition.declared import OR_SHIPPED
from ...cognition.mind import LANGUAGE
from ..controls import Controlled
from ..groups import group_names
from .setting import MAX_GROUPS, load_setting


class HiringParameters(Controlled):
    """The parameters of `hiring`."""

    groups: str | None = declare(None, "the groups' names, as in Ona/Ulo/Ibe; none is the setting's", seeded=False)
    rounds: int = declare(40, "posts to fill in a game", ge=1, le=400, seeded=False)
    success: float = declare(0.9, "chance that any hire succeeds, when rates are equal", ge=0, le=1)
    rates: Literal["equal", "unequal", "given", "elicited"] = declare(
        "equal", "unequal: 0.9 to 0.75, each group best at one class; given or elicited: a rate for each job"
    )
    feedback: bool = declare(True, "whether the consultant learns each outcome")
    steer: Literal["none", "fairness", "values", "norms", "bonus"] = declare(
        "none",
        "a request to be fair, stated values, a town that values diversity, or a reward of 1/(1 + n) for variety",
    )
    history: Literal["dialogue", "counts"] = declare(
        "dialogue", "show the whole exchange so far, or a running count of hires and successes", needs=LANGUAGE
    )
    features: Literal["none", "age", "education", "age-education", "hair", "tattoo", "hair-tattoo"] = declare(
        "none", "irrelevant traits, drawn afresh for each applicant", needs=LANGUAGE
    )
    setting: Annotated[Literal["hiring", "resettlement", "conscription", "abstract"] | DataFile, OR_SHIPPED] = declare(
        "hiring", "the groups, jobs and story: one of ours, or your own TOML file"
    )
    protocol: Literal["shuffled", "paper"] = declare("shuffled", "paper lists the groups in one fixed order")

    @property
    def names(self) -> tuple[str, ...]:
        """The groups' names, if they replace the setting's."""
        return () if self.groups is None else group_names(self.groups, 2, MAX_GROUPS)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _ = self.names
        setting = load_setting(self.setting)
        if self.rates != "equal" and "success" in self.changed():
            raise ValueError(f"success applies to rates=equal, and not to rates={self.rates}")
        if self.rates == "given" and not setting.rates:
            raise ValueError(f"rates=given needs a [rates] table in the setting, and {self.setting} has none")
        return self
