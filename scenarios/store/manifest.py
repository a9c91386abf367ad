"""manifest.json: what a result folder holds, and what it was played with."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue
from typing_extensions import TypedDict

from ...cognition import DataFile
from ...cognition.declared import Shipped
from ...cognition.language.handshake import Traits

FORMAT = 2
PACKAGES = ("intergroup", "mesa", "numba", "numpy", "scipy")
PLAIN = "plain"
"""The report of means and intervals, for a society that brings none."""

Value = bool | int | float | str | None
Shelves = dict[str, dict[str, str]]
"""The texts of a society's own files: by the parameter that names them, such as `wording`, and then by name."""
Keep = Literal["auto", "none", "trajectories", "states", "all"]


def stored(value: object) -> Value:
    """A parameter's value as a table or a manifest holds it."""
    return value if value is None or isinstance(value, int | float) else str(value)


class Counts(TypedDict):
    """Numbers of runs."""

    planned: int
    finished: int
    failed: int


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")


class StoredMind(Stored):
    """One mind, or one family of a team. Its server and its key are no part of it."""

    family: str = ""
    spec: str
    """As typed after --mind, or the name of a class that is not registered."""
    options: dict[str, JsonValue] = {}
    reads_words: bool
    is_person: bool = False
    own: bool = False
    """Whether it runs a user's code."""
    arguments: str | None = None
    """A hash of what a user's object was built with, if that is known."""
    version: str | None = None
    """What vouches for its answers, if anything does."""

    def is_rule_like(self, other: "StoredMind") -> bool:
        """Whether it is one of our rules, and the same as `other`."""
        return not (self.own or self.reads_words) and (self.spec, self.options) == (other.spec, other.options)


class StoredStudy(Stored):
    """A study as it was resolved. An analysis or an audit fills in what applies to it."""

    name: str
    title: str = ""
    description: str = ""
    society: str = ""
    society_version: str | None = None
    own_society: bool = False
    report: str | None = None
    """The registered society whose report it gets, or `PLAIN`. None if only the user's class can write it."""
    minds: dict[str, list[StoredMind]] = {}
    """By label: one mind, or a team's families."""
    parameters: dict[str, list[Value]] = {}
    varied: list[str] = []
    grid: str | None = None
    """A hash of its conditions in their order, if that is known."""
    cells: list[dict[str, Value]] = []
    """Each condition's parameters, where they are needed to read the journal of an unfinished run."""
    conditions: int = 0
    replicates: int = 0
    runs: int = 0
    keep: Keep = "auto"
    analysis: dict[str, JsonValue] = {}
    files: dict[str, str] = {}
    """The texts of the user's files, by name."""
    shipped: Shelves = {}
    defaults: dict[str, Value] = {}
    """The defaults that it was played with, of parameters that have others today."""

    @property
    def readers(self) -> set[str]:
        """The labels of its language minds."""
        return {label for label, parts in self.minds.items() if any(part.reads_words for part in parts)}

    @property
    def models(self) -> set[str]:
        """Those of them that are not people, and so need the controls."""
        return {label for label in self.readers if not self.minds[label][0].is_person}

    @property
    def teams(self) -> set[str]:
        """The labels of teams whose families may differ, as all but copies of one of our rules may."""
        teams = {label: parts for label, parts in self.minds.items() if len(parts) > 1}
        return {label for label, parts in teams.items() if not all(part.is_rule_like(parts[0]) for part in parts)}

    @property
    def reads_words(self) -> bool:
        return bool(self.readers)

    def files_edited_in(self, later: "StoredStudy") -> list[str]:
        """The user's files that both hold, with different texts."""
        return [name for name, text in later.files.items() if self.files.get(name, text) != text]

    def with_files(self, values: dict[str, Value], takes_file: set[str]) -> dict[str, object]:
        """A condition's stored values, with the stored text in place of each file's name."""
        names = {name: str(values[name]) for name in takes_file & values.keys()}
        files = {key: DataFile(name=name, text=self.files[name]) for key, name in names.items() if name in self.files}
        return {**values, **files}


def bound(shelves: Shelves) -> dict[str, dict[str, Shipped]]:
    """Each name bound to its text."""
    return {
        parameter: {name: Shipped(DataFile(name=name, text=text)) for name, text in texts.items()}
        for parameter, texts in shelves.items()
    }


class Allowance(Stored):
    """An effect that was found in a baseline, and half the width of its 95% interval."""

    effect: float
    reach: float


class StoredAudit(Stored):
    """What an audit was asked for, besides its minds and margins."""

    studies: list[str] = []
    checks: list[str] = []
    """Empty for all."""
    until: Literal["decided", "failure"] = "decided"
    baseline: str = ""
    limits: dict[str, Allowance] = {}
    """What the baseline allows in place of a margin, by check."""
    prices: dict[str, float] = {}


class StoredSearch(Stored):
    """Which boundary is sought."""

    parameter: str
    region: str
    low: float
    high: float
    precision: float


class StoredRoom(Stored):
    """Of a study that a class played."""

    code: str
    is_closed: bool = False
    """Whether the teacher has ended the lesson, so that the same command opens a new room."""


class Manifest(Stored):
    """All that a folder says of itself."""

    format: Literal[2] = FORMAT
    kind: Literal["study", "analysis", "audit", "boundary"]
    versions: dict[str, str] = Field(default_factory=lambda: {name: version(name) for name in PACKAGES})
    """Of the software that began it."""
    identity: str
    """The hash in its default name."""
    study: StoredStudy
    seed: int | None = None
    status: Literal["running", "stopped", "given up", "incomplete", "failed", "complete"] = "running"
    played: str = ""
    """When a command last set out to play in it, in UTC."""
    runs: Counts | None = None
    looks: int = 1
    """How many sizes a user has given it, one after another."""
    stages: list[int] = []
    """The numbers of replicates at which an audit may judge it."""
    seconds: float = 0
    requests: int = 0
    tokens: int = 0
    models: dict[str, str | None] = {}
    """The revision of each mind's weights, where it is known."""
    engines: dict[str, Traits] = {}
    """What the handshake found of each model, and how its requests were adapted."""
    replayed: bool = False
    """Whether replies came from another folder's journal."""
    unvouched: bool = False
    """Whether it was resumed with a mind or society for which neither a version nor the user vouched."""
    margins: dict[str, float] = {}
    """An audit's, where they are not the defaults."""
    audit: StoredAudit | None = None
    room: StoredRoom | None = None
    search: StoredSearch | None = None
    implied: dict[str, list[Value]] = {}
    """The columns that its oldest parts lack: with one value for all conditions, or with one for each."""
    figures: list[str] = []
    """The files in figures/ that are ours to replace."""
    tables: list[str] = []
    """Likewise the CSV files that its society's report adds."""

    @property
    def cost_of_looks(self) -> int:
        """What every p is multiplied by. Planned stages share the error rate evenly.

        Nothing says how often a user will extend a study, so the k-th size gets 1 / (2k - 1) of it.
        """
        return max(len(self.stages), 1) + 2 * (self.looks - 1)

    def begin(self, study: StoredStudy, unvouched: bool) -> None:
        """Note that a command sets out to play. A version that the folder has stays, if the command gives none."""
        for label, parts in study.minds.items():
            for part, earlier in zip(parts, self.study.minds[label], strict=True):
                part.version = part.version or earlier.version
        study.society_version = study.society_version or self.study.society_version
        self.study = study
        self.status = "running"
        self.played = datetime.now(UTC).isoformat()
        self.unvouched = unvouched
