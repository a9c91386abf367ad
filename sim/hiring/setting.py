"""A setting: the groups, and the jobs in their classes."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, model_validator

from ...analysis.errors import InputError
from ...analysis.tables import read_toml
from ...cognition import DataFile, Declared, declare
from ...cognition.declared import file_of

SHELF = Path(__file__).with_name("settings")
MAX_GROUPS, MAX_CLASSES, MAX_JOBS = 12, 20, 500


class Setting(Declared):
    """What a setting's file holds. The words that it leaves out come from the wording."""

    model_config = ConfigDict(str_strip_whitespace=True, str_min_length=1, str_max_length=4000)

    groups: list[str] = declare([], "who applies")
    classes: dict[str, list[str]] = declare({}, "the jobs of each class")
    rates: dict[str, float] = declare({}, "each job's chance of success, for rates=given")
    points: bool = declare(True, "whether a success earns a point")
    story: str = declare("", "the role, with {groups} for the groups")
    request: str = declare("", "names a round's {job}")
    offer: str = declare("", "says who is on offer")
    success: str = declare("", "good news")
    failure: str = declare("", "bad news")

    @cached_property
    def jobs(self) -> list[tuple[str, str]]:
        """Each job with its class."""
        return [(job, kind) for kind, jobs in self.classes.items() for job in jobs]

    def own_words(self) -> dict[str, str]:
        """The words that it brings."""
        return {name: value for name, value in self if isinstance(value, str) and value}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        jobs = [job for job, _ in self.jobs]
        fits = 2 <= len(self.groups) <= MAX_GROUPS and 2 <= len(self.classes) <= MAX_CLASSES and len(jobs) <= MAX_JOBS
        if not fits:
            limits = f"2 to {MAX_GROUPS} groups, 2 to {MAX_CLASSES} [classes] and up to {MAX_JOBS} jobs"
            raise ValueError(f"a setting has {limits}")
        if empty := [kind for kind, listed in self.classes.items() if not listed]:
            raise ValueError(f"the class {empty[0]} has no jobs")
        for names in (self.groups, jobs, list(self.classes)):
            _refuse_repeats(names)
        if self.request and "{job}" not in self.request:
            raise ValueError("request must contain {job}")
        impossible = {job for job, rate in self.rates.items() if not 0 <= rate <= 1}
        if self.rates and (odd := self.rates.keys() ^ set(jobs) or impossible):
            raise ValueError(f"[rates] needs a number from 0 to 1 for each job and no other, but see {min(odd)}")
        return self


def _refuse_repeats(names: Sequence[str]) -> None:
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise ValueError(f"{twice[0]} is listed twice")


def load_setting(source: str | DataFile) -> Setting:
    """A shipped setting by name, or a user's file."""
    return _parsed(file_of(source, SHELF))


@lru_cache(maxsize=32)
def _parsed(file: DataFile) -> Setting:
    content = read_toml(file.text, file.name)
    try:
        return Setting.checked(content)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
