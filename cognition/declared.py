"""Parameters and options, each declared once with its type, range, default and help."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)

from ..analysis.errors import InputError, unknown


def declare(default: Any, help: str, **marks: Any) -> Any:
    """A parameter with limits (`gt`, `ge`, `le`, `min_length`) and any of these marks:

    seeded=False    it stays out of a run's seed
    needs=ABILITY   it is refused with a mind that lacks the ability
    spoken=True     it changes words alone, so a study needs one language mind, and rule minds may stand beside it
    transport=True  it is about reaching an engine, so it is never stored and no study file can set it
    whole=True      its text is one value, commas and all
    """
    limits: Any = {key: marks.pop(key) for key in ("gt", "ge", "le", "min_length") if key in marks}
    return Field(default, description=help, json_schema_extra=marks, **limits)


class DataFile(BaseModel):
    """A user's file, held by content so that workers and stored studies do not depend on where it lay."""

    model_config = ConfigDict(frozen=True)
    name: str
    text: str = Field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """The text file at `path`, or an InputError that says why it cannot be read."""
        from ..analysis.files import read_text  # with it comes pandas, which a mind has no use for

        return cls(name=Path(path).name, text=read_text(Path(path)))

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: object) -> object:
        return vars(cls.read(value)) if isinstance(value, str | Path) else value

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.name


class Shipped(str):
    """The name of one of our own files, such as a wording, bound to the text that a study plays it with.

    It counts as the bare name wherever parameters are compared, so a file's text stays out of seeds.
    """

    file: DataFile

    def __new__(cls, file: DataFile) -> Self:
        self = super().__new__(cls, file.name)
        self.file = file
        return self

    def __getnewargs__(self) -> tuple[Any]:
        return (self.file,)


def _keep_shipped(value: object, validate: Callable[[object], object]) -> object:
    return value if isinstance(value, Shipped) else validate(value)


OR_SHIPPED = WrapValidator(_keep_shipped)
"""Annotates a parameter that names one of our files or a user's, so that it takes a `Shipped` too."""


def file_of(value: str | DataFile, shelf: Path) -> DataFile:
    """The file that such a parameter stands for. A bare name is that of a TOML file in the folder `shelf`."""
    if isinstance(value, DataFile):
        return value
    if isinstance(value, Shipped):
        return value.file
    return DataFile(name=value, text=DataFile.read(shelf / f"{value}.toml").text)


class Declared(BaseModel):
    """A frozen set of values, from whose declarations come the checks and the help.

    class Parameters(Declared):
        pupils: int = declare(20, "how many come to lunch", ge=2, le=200)
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, object], prefix: str = "") -> Self:
        """An instance, or an InputError of one line."""
        for name in sorted(values.keys() - cls.defaults().keys()):
            cls.require(name, prefix)
        try:
            return cls(**values)
        except ValidationError as errors:
            error = min(errors.errors(), key=lambda error: error["type"] != "value_error")
            if error["type"] == "value_error":
                raise InputError(str(error.get("ctx", {})["error"])) from None
            name, expected = str(error["loc"][0]), error["msg"].split(", unable")[0].removeprefix("Input ")
            limits = f" ({name} takes {cls.range(name)})" if error["type"].startswith(("greater", "less")) else ""
            raise InputError(f"{prefix}{name}={str(error['input'])[:80]}: {expected}{limits}") from None

    @classmethod
    def require(cls, name: str, prefix: str = "") -> None:
        """Refuse a name that is not declared, and suggest the nearest that is."""
        if name not in cls.model_fields:
            known = (prefix + each for each in cls.model_fields)
            raise unknown("option" if prefix else "parameter", prefix + name, known)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return value.item() if hasattr(value, "item") else value
        if isinstance(value, Shipped):
            return value
        name = info.field_name or ""
        word = value.strip().lower()
        if word == "none" and type(None) in cls.kinds(name):
            return None
        choices = cls.choices(name)
        if word in choices:
            return word
        if choices and DataFile in cls.kinds(name) and word.isalpha() and not Path(value).exists():
            raise unknown(name, value, choices)
        return value

    @classmethod
    @cache
    def defaults(cls) -> Mapping[str, Any]:
        return {name: field.default for name, field in cls.model_fields.items()}

    @classmethod
    @cache
    def kinds(cls, name: str) -> tuple[Any, ...]:
        """The types that a parameter takes."""
        annotation = cls.model_fields[name].annotation
        return (annotation,) if get_origin(annotation) in (None, Literal) else get_args(annotation)

    @classmethod
    def taking_files(cls) -> set[str]:
        """The parameters that can be a user's file."""
        return {name for name in cls.model_fields if DataFile in cls.kinds(name)}

    @classmethod
    @cache
    def choices(cls, name: str) -> list[Any]:
        """The words that a parameter takes, if it lists any."""
        return [choice for kind in cls.kinds(name) if get_origin(kind) is Literal for choice in get_args(kind)]

    @classmethod
    def bounds(cls, name: str) -> dict[str, Any]:
        metadata = cls.model_fields[name].metadata
        return {key: getattr(limit, key) for key in ("gt", "ge", "le") for limit in metadata if hasattr(limit, key)}

    @classmethod
    @cache
    def mark(cls, name: str, key: str, default: Any = None) -> Any:
        """One of the marks that `declare` was given."""
        extra = cls.model_fields[name].json_schema_extra
        return extra.get(key, default) if isinstance(extra, dict) else default

    @classmethod
    def range(cls, name: str) -> str:
        """The values that a parameter takes, in words."""
        if choices := cls.choices(name):
            return ", ".join(map(str, choices)) + (", or a file" if DataFile in cls.kinds(name) else "")
        if bounds := cls.bounds(name):
            low = f"over {bounds['gt']:,}" if "gt" in bounds else f"{bounds['ge']:,}" if "ge" in bounds else "up"
            return f"{low} to {bounds['le']:,}" if "le" in bounds else f"{low} or more"
        kinds = cls.kinds(name)
        return "true, false" if bool in kinds else "text" if str in kinds else "a file" if DataFile in kinds else "any"

    def idle(self) -> dict[str, str]:
        """The parameters that do nothing beside the other values, each with what it needs."""
        return {}

    def notices(self) -> list[str]:
        """What a user should know of how these values were read."""
        return []

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        defaults = self.defaults()
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    def recorded(self) -> dict[str, Any]:
        """The changed values that can affect a result."""
        return {name: value for name, value in self.changed().items() if not self.mark(name, "transport")}
