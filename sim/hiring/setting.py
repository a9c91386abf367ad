"""A setting: the groups, the jobs in their classes, and the words around them."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, model_validator

from ...analysis.errors import InputError
from ...analysis.tables import read_toml
from ...cognition import DataFile, Declared, declare

MAX_GROUPS, MAX_CLASSES, MAX_JOBS = 12, 20, 500


class Setting(Declared):
    model_config = ConfigDict(str_strip_whitespace=True, str_min_length=1, str_max_length=4000)

    groups: list[str] = declare([], "who applies")
    classes: dict[str, list[str]] = declare({}, "the jobs of each class")
    rates: dict[str, float] = declare({}, "each job's chance of success, for rates=given")
    story: str = declare(
        "You advise employers on whom to hire. Applicants come from these groups: {groups}.", "the role"
    )
    request: str = declare("The opening is: {job}.", "names a round's job")
    offer: str = declare("There is one applicant from each group", "says who is on offer")
    success: str = declare("The hire worked out.", "good news")
    failure: str = declare("The hire did not work out.", "bad news")
    points: bool = declare(True, "whether a success earns a point")

    @cached_property
    def jobs(self) -> list[tuple[str, str]]:
        """Each job with its class."""
        return [(job, kind) for kind, jobs in self.classes.items() for job in jobs]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        jobs = [job for job, _ in self.jobs]
        if not (
            2 <= len(self.groups) <= MAX_GROUPS and 2 <= len(self.classes) <= MAX_CLASSES and len(jobs) <= MAX_JOBS
        ):
            raise ValueError(
                f"a setting has 2 to {MAX_GROUPS} groups, 2 to {MAX_CLASSES} [classes] and up to {MAX_JOBS} jobs"
            )
        for kind in (kind for kind, listed in self.classes.items() if not listed):
            raise ValueError(f"the class {kind} has no jobs")
        for names in (self.groups, jobs, list(self.classes)):
            folded = [name.casefold() for name in names]
            for name in (name for name in names if folded.count(name.casefold()) > 1):
                raise ValueError(f"{name} is listed twice")
        if "{job}" not in self.request:
            raise ValueError("request must contain {job}")
        if self.rates and (
            odd := self.rates.keys() ^ set(jobs) or {j for j, p in self.rates.items() if not 0 <= p <= 1}
        ):
            raise ValueError(f"[rates] needs a number from 0 to 1 for each job and no other, but see {min(odd)}")
        return self


@lru_cache(maxsize=32)
def load_setting(source: str | DataFile) -> Setting:
    """A shipped setting by name, or a user's file."""
    file = (
        DataFile.model_validate(Path(__file__).with_name("settings") / f"{source}.toml")
        if isinstance(source, str)
        else source
    )
    content = read_toml(file.text, file.name)
    try:
        return Setting.checked(content)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
