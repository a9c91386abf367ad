"""`intergroup list`: the studies, the minds, and what can be set."""

import inspect
from typing import Any

from ..analysis.findings import shown
from ..cognition import Declared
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
        show_table(["option", "default", "takes", "meaning"], _rows(mind.Options, {}, "mind."))
        return
    study = load(name)
    out.print(plain(study.settings.description or study.settings.title))
    out.print(f"Society: {study.society.name}. Minds: {plain(', '.join(study.minds))}. Replicates: {study.replicates}.")
    values = dict(study.parameters)
    for key in {key for block in study.conditions for key in block}:
        values[key] = "by condition"
    rows = _rows(study.society.Parameters, values) + _rows(study.society.Analysis, values, "analysis.")
    show_table(["parameter", "default", "takes", "meaning"], rows)


def _rows(declared: type[Declared], values: dict[str, Any], prefix: str = "") -> list[tuple[str, ...]]:
    rows = []
    for name, field in declared.model_fields.items():
        value = values.get(prefix + name, field.default)
        text = ",".join(map(shown, value)) if isinstance(value, list) else shown(value)
        rows.append((prefix + name, text, declared.range(name), field.description or ""))
    return rows
