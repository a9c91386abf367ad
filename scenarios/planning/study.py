"""A study as a user states it: a bare society, a shipped study or a TOML file, with changes on top."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from ...analysis.errors import InputError, unknown
from ...analysis.tables import read_text, read_toml
from ...cognition import DataFile, Declared, declare
from ...cognition.registry import MINDS, Spec
from ...sim import SOCIETIES

SHIPPED = Path(__file__).parents[1] / "studies"
MAX_RUNS = 1_000_000


class Settings(Declared):
    """What a study file says besides its parameters."""

    society: str = declare("", "the society to run")
    title: str = declare("", "heads the report")
    description: str = declare("", "what the study is for")
    minds: list[str] = declare(["bayes"], "the minds to compare", min_length=1)
    replicates: int | None = declare(None, "runs of each condition", ge=1, le=MAX_RUNS)
    seed: int = declare(0, "the seed from which every run's derives", ge=0, le=2**63)
    keep: Literal["auto", "none", "trajectories", "states", "all"] = declare("auto", "what to store besides measures")
    parameters: dict[str, Any] = declare({}, "values, lists or ranges, which cross")
    conditions: list[dict[str, Any]] = declare([], "alternatives, each crossed with the parameters")


@dataclass(frozen=True)
class Study:
    name: str
    society: Any
    settings: Settings
    minds: list[Any]
    """Specifications as typed after --mind, or Mind objects."""
    parameters: dict[str, Any] = field(default_factory=dict)
    conditions: list[dict[str, Any]] = field(default_factory=list)

    @property
    def replicates(self) -> int:
        return self.settings.replicates or self.society.replicates

    def changed(self, parameters: Mapping[str, Any], mind: Any = None, **settings: Any) -> Self:
        """The study with a user's changes. A parameter given here replaces the study's wherever that sets it."""
        given = {name: value for name, value in settings.items() if value is not None}
        parameters = flattened(parameters)
        return replace(
            self,
            settings=Settings.checked(vars(self.settings) | given),
            minds=self.minds if mind is None else list(mind) if isinstance(mind, list | tuple) else [mind],
            parameters=self.parameters | parameters,
            conditions=[{k: v for k, v in block.items() if k not in parameters} for block in self.conditions],
        )


def shipped() -> dict[str, Settings]:
    return {path.stem: _settings(path) for path in sorted(SHIPPED.glob("*.toml"))}


def load(source: Any) -> Study:
    """`source` is a society's class or name, a shipped study's name, or the path of a TOML file."""
    if isinstance(source, type):
        gist = inspect.cleandoc(source.__doc__ or "").partition("\n")[0]
        return Study(getattr(source, "name", ""), source, Settings(description=gist), ["bayes"])
    name, ours = str(source), {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    if name.lower() in ours:
        return _from_file(ours[name.lower()])
    if name.lower() in SOCIETIES.names():
        return load(SOCIETIES.load(name))
    if name.lower().endswith(".toml") or Path(name).is_file():
        return _from_file(Path(name))
    raise unknown("study", name, [*SOCIETIES.names(), *ours])


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads `mind.temperature = 1` as a table in a table; this gives the dotted name back."""
    flat = {}
    for name, value in values.items():
        nested = isinstance(value, Mapping)
        flat |= {f"{name}.{key}": item for key, item in value.items()} if nested else {name: value}
    return {name.strip().lower().replace("-", "_"): value for name, value in flat.items()}


def _settings(path: Path) -> Settings:
    content = read_toml(read_text(path), str(path))
    for key in content.keys() - Settings.model_fields.keys():
        raise InputError(f"{path}: {unknown('key', key, Settings.model_fields)} (parameters go under [parameters])")
    if isinstance(content.get("minds"), str):
        content["minds"] = [content["minds"]]
    settings = Settings.checked(content)
    if not settings.society:
        raise InputError(f'{path} names no society: add a first line such as society = "opinion"')
    return settings


def _from_file(path: Path) -> Study:
    settings = _settings(path)
    society = SOCIETIES.load(settings.society)
    for spec in map(Spec.parse, settings.minds):
        if spec.url:
            raise InputError(f"{path}: a study file cannot name a server; give it on the command line")
    for name in flattened(settings.parameters):
        if "." in name and any(_is_transport(kind, name.partition(".")[2]) for kind in MINDS.names()):
            raise InputError(f"{path}: a study file cannot set {name}; give it on the command line")
    blocks = [_with_files(flattened(block), society, path) for block in [settings.parameters, *settings.conditions]]
    return Study(path.stem, society, settings, list(settings.minds), blocks[0], blocks[1:])


def _is_transport(kind: str, option: str) -> bool:
    declared = MINDS.load(kind).Options
    return option in declared.model_fields and bool(declared.mark(option, "transport"))


def _with_files(block: dict[str, Any], society: Any, study: Path) -> dict[str, Any]:
    """Read the data files that a study names, which must lie in its folder or below."""
    folder = study.parent.resolve()

    def beside(parameter: str, name: Any) -> Any:
        if str(name).lower() in ("none", *declared.choices(parameter)):
            return name
        if not (path := (folder / str(name)).resolve()).is_relative_to(folder):
            raise InputError(f"{study}: a study file may only read files beside it, and not {name}")
        return DataFile.model_validate(path)

    declared = society.Parameters
    files = [name for name in block if name in declared.model_fields and DataFile in declared.kinds(name)]
    listed = {name: block[name] if isinstance(block[name], list) else [block[name]] for name in files}
    return block | {name: [beside(name, each) for each in names] for name, names in listed.items()}
