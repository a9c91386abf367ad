"""`intergroup list`: the studies, the minds, and what can be set."""

import inspect
from typing import Any

from ..analysis.errors import InputError, unknown
from ..analysis.findings import shown
from ..cognition import Declared
from ..cognition.mind import LANGUAGE
from ..cognition.registry import MINDS
from ..scenarios.planning.study import load, shipped
from ..sim import SOCIETIES
from .terminal import out, plain, show_table


def _gist(kind: type) -> str:
    return inspect.cleandoc(kind.__doc__ or "").partition("\n")[0]


def show_all() -> None:
    bare = [(name, _gist(SOCIETIES.load(name))) for name in SOCIETIES.names()]
    show_table(["study", "what it is"], [*bare, *((name, study.title) for name, study in shipped().items())])
    show_table(["mind", "what decides"], [(name, _gist(MINDS.load(name))) for name in MINDS.names()])
    out.print("intergroup list NAME shows a study's parameters or a mind's options.")


def show_one(name: str) -> None:
    if name.lower() in MINDS.names():
        mind = MINDS.load(name)
        out.print(_gist(mind))
        version = ("mind.version", "none", "text", "vouches that stored answers with this version are this mind's")
        rows = _rows(mind.Options, {}, "mind.")
        is_fixed = MINDS.is_ours(mind) and LANGUAGE not in mind.abilities
        show_table(["option", "default", "takes", "meaning"], rows if is_fixed else [*rows, version])
        return
    study = load(name)
    out.print(plain(study.settings.description or study.settings.title))
    minds = plain(", ".join(study.settings.minds))
    out.print(f"Society: {study.society.name}. Minds: {minds}. Replicates: {study.replicates}.")
    values = dict(study.parameters)
    for key in {key for block in study.conditions for key in block}:
        values[key] = "by condition"
    rows = _rows(study.society.Parameters, values) + _rows(study.society.Analysis, values, "analysis.")
    show_table(["parameter", "default", "takes", "meaning"], rows)


def wording(study: str, name: str) -> str:
    """The text of one of the wordings of a study's society."""
    society = load(study).society
    if not society.Wording:
        raise InputError(f"{society.name} has no wording")
    files = {path.stem: path for path in sorted(society.Wording.shelf().glob("*.toml"))}
    if name.lower() not in files:
        raise unknown("wording", name, files)
    return files[name.lower()].read_text("utf-8")


def _rows(declared: type[Declared], values: dict[str, Any], prefix: str = "") -> list[tuple[str, ...]]:
    rows = []
    for name, field in declared.model_fields.items():
        value = values.get(prefix + name, field.default)
        text = ",".join(map(shown, value)) if isinstance(value, list) else shown(value)
        rows.append((prefix + name, text, declared.range(name), field.description or ""))
    return rows
