"""A wording: one TOML file with every word that a society says to a language mind."""

import inspect
from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from pathlib import Path
from typing import Annotated, ClassVar, Concatenate, Literal, ParamSpec, Self, TypeVar, get_type_hints

from jinja2 import Template
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from ..analysis.errors import InputError, unknown
from ..analysis.tables import read_toml
from ..cognition.declared import OR_SHIPPED, DataFile, Declared, declare, file_of
from ..cognition.phrasing import Phrasing, Words
from . import templates

LONGEST = 200_000
"""Characters in a wording's file."""
MIXED = ("default", "paper", "brief")
"""The wordings that take turns with `wording=mixed`."""
Named = Literal["default", "paper", "brief", "german", "mixed"]

Facts = ParamSpec("Facts")
Value = TypeVar("Value")
AnyWording = TypeVar("AnyWording", bound="Wording")


class Worded(Declared):
    """The parameter of every society that has a wording."""

    wording: Annotated[Named | DataFile, OR_SHIPPED] = declare(
        "default",
        "what language minds are told; intergroup wording SOCIETY prints one; in mixed the first three take turns",
        seeded=False,
        spoken=True,
    )


def in_turn(values: Mapping[str, Value], replicate: int) -> Mapping[str, Value | str]:
    """A condition's values in one replicate, which has one of the mixed wordings."""
    return {**values, "wording": MIXED[replicate % len(MIXED)]} if values.get("wording") == "mixed" else values


def exactly(count: int) -> AfterValidator:
    """Marks a list that a run draws from. With another length, the same seed would give another society."""

    def check(items: tuple[object, ...]) -> tuple[object, ...]:
        if len(items) != count or len(set(items)) != count:
            raise ValueError(f"needs {count} different entries, so that every wording meets the same societies")
        return items

    return AfterValidator(check)


def phrase(declared: Callable[Concatenate[AnyWording, Facts], str]) -> Callable[Concatenate[AnyWording, Facts], str]:
    """Turn a method's signature into a phrase: its name is a key under `[phrases]`, and its keywords are the facts."""

    @wraps(declared)
    def say(self: AnyWording, /, *_: Facts.args, **facts: Facts.kwargs) -> str:
        return _template(type(self), declared.__name__, self.phrases[declared.__name__]).render(facts).strip()

    vars(say)["is_phrase"] = True
    return say


def control(declared: Callable[Concatenate[AnyWording, Facts], str]) -> Callable[Concatenate[AnyWording, Facts], str]:
    """A phrase that only the controls say. A wording has all of these or none."""
    say = phrase(declared)
    vars(say)["is_control"] = True
    return say


class Table(BaseModel):
    """A table in a wording's file. A key that is missing is an error, so nothing falls back to English."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Wording(Table):
    """What every society's wording has. A subclass adds its lists as fields, and its phrases as methods:

        @phrase
        def greeting(self, *, name: str) -> str: ...

    Its files lie in a folder `wordings` beside its module.
    """

    keys: ClassVar[tuple[str, ...]] = ("answer", "reasoning")
    """The keys of the JSON objects that its society asks for."""

    language: Words
    phrases: dict[str, Words]
    reply: Phrasing

    @classmethod
    def shelf(cls) -> Path:
        """The folder of the wordings that go by a name."""
        folders = (Path(inspect.getfile(kind)).with_name("wordings") for kind in cls.__mro__)
        return next(folder for folder in folders if folder.is_dir())

    @classmethod
    def load(cls, source: str | DataFile) -> Self:
        """The wording with this name or in this file, checked throughout."""
        if source == "mixed":
            raise InputError(f"wording=mixed is for a study's replicates; one society takes one of {', '.join(MIXED)}")
        return _loaded(cls, file_of(source, cls.shelf()))

    @property
    def has_controls(self) -> bool:
        return set(_phrases(type(self), "is_control")) <= self.phrases.keys()

    def spare_phrases(self) -> set[str]:
        """The phrases that this file may leave out."""
        controls = set(_phrases(type(self), "is_control"))
        return set() if controls & self.phrases.keys() else controls

    @property
    def in_english(self) -> bool:
        """By its `language`, a tag such as `en-GB`, or the name."""
        return self.language.casefold().partition("-")[0] in ("en", "english")

    @model_validator(mode="after")
    def _whole(self) -> Self:
        _require_keys("phrases", dict.fromkeys(self.spare_phrases(), "") | self.phrases, _phrases(type(self)))
        _require_keys("reply.keys", self.reply.keys, self.keys)
        for name, source in self.phrases.items():
            _template(type(self), name, source)
        return self


def _phrases(kind: type[Wording], mark: str = "is_phrase") -> tuple[str, ...]:
    members = (member for base in reversed(kind.__mro__) for member in vars(base).values())
    return tuple(each.__name__ for each in members if inspect.isfunction(each) and hasattr(each, mark))


def _require_keys(table: str, given: Mapping[str, str], needed: tuple[str, ...]) -> None:
    if extra := [name for name in given if name not in needed]:
        raise unknown(f"key under [{table}]", extra[0], needed)
    if lacking := [name for name in needed if name not in given]:
        raise ValueError(f"[{table}] lacks {', '.join(lacking)}")


@lru_cache(maxsize=1024)
def _template(kind: type[Wording], name: str, source: str) -> Template:
    facts = get_type_hints(getattr(kind, name), include_extras=True)
    del facts["return"]
    try:
        return templates.compiled(source, facts)
    except ValueError as error:
        raise ValueError(f"the phrase {name}: {error}") from None


@lru_cache(maxsize=64)
def _loaded(kind: type[AnyWording], file: DataFile) -> AnyWording:
    if len(file.text) > LONGEST:
        raise InputError(f"{file.name} is longer than the {LONGEST:,} characters that a wording may have")
    try:
        return kind.model_validate(read_toml(file.text, file.name))
    except ValidationError as errors:
        raise InputError(f"{file.name}: {_first_fault(errors)}") from None


def _first_fault(errors: ValidationError) -> str:
    error = errors.errors()[0]
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"{place} is missing; is this a wording for another society?"
    if error["type"] == "extra_forbidden":
        return f"{place} has no place in this society's wording"
    return f"{place} {error['msg'].removeprefix('Value error, ')}".strip()
