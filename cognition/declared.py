"""Parameters and options, each declared once with its type, range, default and help."""

import hashlib
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator

from ..analysis.errors import InputError, unknown


def declare(default: Any, help: str, **marks: Any) -> Any:
    """A parameter with limits (`gt`, `ge`, `le`, `min_length`) and any of these marks:

    seeded=False    it stays out of a run's seed
    needs=ABILITY   it is refused with a mind that lacks the ability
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

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        from ..analysis.tables import read_text

        return {"name": Path(value).name, "text": read_text(Path(value))} if isinstance(value, str | Path) else value

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.name


class Declared(BaseModel):
    """A frozen set of declared values."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: dict[str, Any], prefix: str = "") -> Self:
        """An instance, or an InputError of one line."""
        for name in values.keys() - cls.model_fields.keys():
            raise unknown("option" if prefix else "parameter", prefix + name, (prefix + n for n in cls.model_fields))
        try:
            return cls(**values)
        except ValidationError as errors:
            error = min(errors.errors(), key=lambda error: error["type"] != "value_error")
            if error["type"] == "value_error":
                raise InputError(str(error.get("ctx", {})["error"])) from None
            name, expected = str(error["loc"][0]), error["msg"].split(", unable")[0].removeprefix("Input ")
            limits = f" ({name} takes {cls.range(name)})" if error["type"].startswith(("greater", "less")) else ""
            raise InputError(f"{prefix}{name}={str(error['input'])[:80]}: {expected}{limits}") from None

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return value.item() if hasattr(value, "item") else value
        name, word = info.field_name or "", value.strip().lower()
        if word == "none" and type(None) in cls.kinds(name):
            return None
        return word if word in cls.choices(name) else value

    @classmethod
    def kinds(cls, name: str) -> tuple[Any, ...]:
        annotation = cls.model_fields[name].annotation
        return (annotation,) if get_origin(annotation) in (None, Literal) else get_args(annotation)

    @classmethod
    def choices(cls, name: str) -> list[Any]:
        return [choice for kind in cls.kinds(name) if get_origin(kind) is Literal for choice in get_args(kind)]

    @classmethod
    def bounds(cls, name: str) -> dict[str, Any]:
        metadata = cls.model_fields[name].metadata
        return {key: getattr(limit, key) for key in ("gt", "ge", "le") for limit in metadata if hasattr(limit, key)}

    @classmethod
    def mark(cls, name: str, key: str, default: Any = None) -> Any:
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
        return "true, false" if bool in kinds else "a file" if DataFile in kinds else "text" if str in kinds else "any"

    def idle(self) -> dict[str, str]:
        """The parameters that do nothing beside the other values, each with what it needs."""
        return {}

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        fields = type(self).model_fields
        return {name: value for name, value in vars(self).items() if value != fields[name].default}

    def recorded(self) -> dict[str, Any]:
        """The changed values that can affect a result."""
        return {name: value for name, value in self.changed().items() if not self.mark(name, "transport")}
