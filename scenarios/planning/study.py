"""A study as a user states it: a bare society, a shipped study or a TOML file, with changes on top."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ...analysis.errors import InputError, unknown
from ...analysis.files import read_text
from ...analysis.tables import read_toml
from ...cognition import DataFile, Declared, Mind, declare
from ...cognition.question import Agent
from ...cognition.registry import MINDS, Spec
from ...sim import SOCIETIES
from ...sim.society import Society
from ..store.manifest import Keep

SHIPPED = Path(__file__).parents[1] / "studies"
MAX_RUNS = 1_000_000

Source = type[Society] | str | Path
"""A society's class or name, a shipped study's name, or the path of a TOML file."""
OneMind = Mind | str | Agent
MindSpec = OneMind | Mapping[str, OneMind]
"""What --mind takes, a `Mind`, a function, or a team as a mapping from its families' names to any of these."""


class Settings(Declared):
    """What a study file says besides its parameters."""

    society: str = declare("", "the society to run")
    title: str = declare("", "heads the report")
    description: str = declare("", "what the study is for")
    minds: list[str] = declare(["bayes"], "the minds to compare", min_length=1)
    replicates: int | None = declare(None, "runs of each condition", ge=1, le=MAX_RUNS)
    seed: int = declare(0, "the seed from which every run's derives", ge=0, le=2**63)
    keep: Keep = declare("auto", "what to store besides measures")
    parameters: dict[str, Any] = declare({}, "values, lists or ranges, which cross")
    conditions: list[dict[str, Any]] = declare([], "alternatives, each crossed with the parameters")


@dataclass(frozen=True)
class Study:
    """What is to be run, before anything is checked."""

    name: str
    society: type[Society]
    settings: Settings
    minds: list[MindSpec]
    parameters: dict[str, object] = field(default_factory=dict)
    conditions: list[dict[str, object]] = field(default_factory=list)
    is_ours: bool = False

    @property
    def replicates(self) -> int:
        return self.settings.replicates or self.society.replicates

    def changed(
        self, parameters: Mapping[str, object], mind: MindSpec | Sequence[MindSpec] | None = None, **settings: object
    ) -> Self:
        """The study with a user's changes. A parameter given here replaces the study's wherever that sets it."""
        given = {name: value for name, value in settings.items() if value is not None}
        parameters = flattened(parameters)
        if self.is_ours and (changed := [name for name in parameters if "." not in name]):
            title = self.settings.title and f"{self.settings.title} (with other values of {', '.join(changed)})"
            given = {"title": title, "description": ""} | given  # ours describe the values that we chose
        return replace(
            self,
            settings=Settings.checked(vars(self.settings) | given),
            minds=self.minds if mind is None else listed(mind),
            parameters=self.parameters | parameters,
            conditions=[{k: v for k, v in block.items() if k not in parameters} for block in self.conditions],
        )


def listed(mind: MindSpec | Sequence[MindSpec]) -> list[MindSpec]:
    """One mind or several, as a list."""
    return list(mind) if isinstance(mind, Sequence) and not isinstance(mind, str) else [mind]


def shipped() -> dict[str, Settings]:
    """The studies that come with Intergroup, by name."""
    return {path.stem: _settings(path) for path in sorted(SHIPPED.glob("*.toml"))}


def load(source: Source) -> Study:
    """The study that a user names."""
    if isinstance(source, type):
        gist = inspect.cleandoc(source.__doc__ or "").partition("\n")[0]
        return Study(
            getattr(source, "name", ""),
            source,
            Settings(description="" if SOCIETIES.is_ours(source) else gist),
            ["bayes"],
        )
    name = str(source)
    ours = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    if name.lower() in ours:
        return replace(_from_file(ours[name.lower()]), is_ours=True)
    if name.lower() in SOCIETIES.names():
        return load(SOCIETIES.load(name))
    if name.lower().endswith(".toml") or Path(name).is_file():
        return _from_file(Path(name))
    raise unknown("study", name, [*SOCIETIES.names(), *ours])


def flattened(values: Mapping[str, object]) -> dict[str, object]:
    """TOML reads `mind.temperature = 1` as a table in a table; this gives the dotted name back."""
    flat = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{key}": item for key, item in value.items()}
        else:
            flat[name] = value
    return {name.strip().lower().replace("-", "_"): value for name, value in flat.items()}


def _settings(path: Path) -> Settings:
    content = read_toml(read_text(path), str(path))
    if odd := sorted(content.keys() - Settings.model_fields.keys()):
        raise InputError(f"{path}: {unknown('key', odd[0], Settings.model_fields)} (parameters go under [parameters])")
    if isinstance(content.get("minds"), str):
        content["minds"] = [content["minds"]]
    settings = Settings.checked(content)
    if not settings.society:
        raise InputError(f'{path} names no society: add a first line such as society = "opinion"')
    return settings


def _from_file(path: Path) -> Study:
    settings = _settings(path)
    society = SOCIETIES.load(settings.society)
    if any(Spec.parse(spec).url for spec in settings.minds):
        raise InputError(f"{path}: a study file cannot name a server; give it on the command line")
    if any(Spec.parse(spec).kind.lower() == "py" for spec in settings.minds):
        raise InputError(f"{path}: a study file cannot name code; give --mind on the command line")
    if barred := [name for name in flattened(settings.parameters) if _is_barred(name.partition(".")[2])]:
        raise InputError(f"{path}: a study file cannot set {barred[0]}; give it on the command line")
    blocks = [_with_files(flattened(block), society, path) for block in [settings.parameters, *settings.conditions]]
    return Study(path.stem, society, settings, list(settings.minds), blocks[0], blocks[1:])


def _is_barred(option: str) -> bool:
    """A file can neither say how a mind is reached, nor vouch for a mind that it does not know."""
    kinds = (MINDS.load(name).Options for name in MINDS.names()) if option else ()
    return option == "version" or any(option in kind.model_fields and kind.mark(option, "transport") for kind in kinds)


def _with_files(block: dict[str, object], society: type[Society], study: Path) -> dict[str, object]:
    """Read the data files that a study names, which must lie in its folder or below."""
    folder = study.parent.resolve()
    declared = society.Parameters

    def beside(name: str) -> DataFile:
        if not (path := (folder / name).resolve()).is_relative_to(folder):
            raise InputError(f"{study}: a study file may only read files beside it, and not {name}")
        return DataFile.read(path)

    def read(parameter: str, value: object) -> object:
        if "." in parameter:
            return beside(value[1:]) if isinstance(value, str) and value.startswith("@") else value
        return value if str(value).lower() in ("none", *declared.choices(parameter)) else beside(str(value))

    def read_all(parameter: str, values: object) -> list[object]:
        if isinstance(values, str) and "." not in parameter and not (folder / values).exists():
            values = [value.strip() for value in values.split(",")]
        return [read(parameter, value) for value in (values if isinstance(values, list) else [values])]

    naming_files = [name for name in block if name in declared.taking_files() or name.endswith(".system")]
    return block | {name: read_all(name, block[name]) for name in naming_files}
