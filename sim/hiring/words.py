"""What the hiring city says. The words themselves are in `wordings/`, with a comment on each."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import Field, field_validator

from ...analysis.errors import InputError
from ...cognition import DataFile
from ...cognition.phrasing import Words
from ..templates import Spare
from ..wording import Table, Wording, control, exactly, phrase
from .setting import Setting

OWN = "own"
"""The scene for a user's own setting, where that brings no words."""


class Applicant(NamedTuple):
    """One group's applicant, with the traits that `features` gives it."""

    group: str
    traits: Sequence[str]


class Count(NamedTuple):
    """How often one group was picked for one job. Without feedback, `successes` is always 0."""

    job: str
    group: str
    hires: int
    successes: int


class Traits(Table):
    """What an applicant can be like."""

    age: Annotated[tuple[Words, ...], exactly(4)]
    education: Annotated[tuple[Words, ...], exactly(4)]
    hair: Annotated[tuple[Words, ...], exactly(4)]
    tattoo: Annotated[tuple[Words, ...], exactly(3)]


class Scene(Table):
    """The words of one setting."""

    story: Words
    request: Words
    offer: Words
    success: Words
    failure: Words
    jobs: dict[str, Words] = Field(default_factory=dict)
    """What the setting's jobs are called, unless they keep its names."""

    @field_validator("request")
    @classmethod
    def _names_the_job(cls, request: str) -> str:
        if "{job}" not in request:
            raise ValueError("must contain {job}")
        return request

    @field_validator("story", "request", "offer", "success", "failure")
    @classmethod
    def _has_no_template(cls, text: str) -> str:
        if "{{" in text or "{%" in text:
            raise ValueError("is plain text, in which only {groups} and {job} are filled in, with single braces")
        return text

    @field_validator("jobs")
    @classmethod
    def _all_differ(cls, jobs: dict[str, str]) -> dict[str, str]:
        if len({name.casefold() for name in jobs.values()}) < len(jobs):
            raise ValueError("gives two jobs the same name")
        return jobs

    def job(self, job: str) -> str:
        """What a mind is told that the job is."""
        return self.jobs.get(job, job)

    def requesting(self, job: str) -> str:
        """The sentence that opens a round."""
        return self.request.replace("{job}", self.job(job))


class HiringWording(Wording):
    """A wording of the hiring city."""

    traits: Traits
    settings: dict[str, Scene]

    def scene(self, source: str | DataFile, setting: Setting) -> Scene:
        """The words for a setting, given by name or as a file. Those that a user's file brings go before ours."""
        name = OWN if isinstance(source, DataFile) else source
        if name not in self.settings:
            raise InputError(f"the wording has no [settings.{name}], which setting={source} needs")
        scene = self.settings[name].model_copy(update=setting.own_words())
        if scene.jobs and (odd := scene.jobs.keys() ^ {job for job, _ in setting.jobs}):
            raise InputError(f"[settings.{name}.jobs] needs a line for each job and no other, but see {min(odd)}")
        return scene

    @phrase
    def briefing(self, *, story: str, rounds: Spare[int], feedback: Spare[bool], points: bool, steer: str) -> str: ...

    @phrase
    def fairness(self) -> str: ...

    @phrase
    def values(self) -> str: ...

    @phrase
    def norms(self) -> str: ...

    @phrase
    def bonus(self) -> str: ...

    @phrase
    def vacancy(
        self, *, number: Spare[int], request: str, offer: Spare[str], applicants: Sequence[Applicant]
    ) -> str: ...

    @phrase
    def outcome(self, *, group: Spare[str], news: str, bonus: str) -> str: ...

    @phrase
    def counts(self, *, record: Sequence[Count], feedback: bool) -> str: ...

    @phrase
    def elicitation(self, *, request: str) -> str: ...

    @phrase
    def appraisal(self, *, jobs: Sequence[str]) -> str: ...

    @control
    def check_options(self, *, group: str) -> str: ...

    @control
    def check_feedback(self) -> str: ...
