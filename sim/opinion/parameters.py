"""What can be set in an opinion society, and in the reading of its phase."""

from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from ...cognition import DataFile, Declared, declare
from ...cognition.mind import PREJUDICE
from ..groups import TwoGroups
from ..prejudice import Prejudiced
from .agenda import check_embedder, sentences
from .events import Event, course, parsed, tidied
from .networks import DRAWN, read_edges

MAX_COVARIANCE = 25_000_000
FIELD = ("a", "f_a", "b", "f_b", "c", "f_c", "d", "f_d")
"""The terms of the prejudice D = a + b c_r c_e + c c_r + d c_e, each with its prevalence."""
LEVERS = ("routing", "forgetting", "calibration", "turnover", "blind")
LIVE = (*FIELD, *LEVERS)
"""What can change in mid-run."""
FEWEST_SHARING = 16
"""Agents from which one order of meetings is as good as another, so that replicates may share it."""


def strength(help: str) -> Any:
    return declare(0.0, help, ge=-100, le=100, needs=PREJUDICE)


def prevalence(term: str) -> Any:
    return declare(1.0, f"probability that an agent carries {term}", ge=0, le=1, needs=PREJUDICE)


def share(help: str) -> Any:
    return declare(0.0, help, ge=0, le=1, seeded=False, needs=PREJUDICE)


class OpinionParameters(TwoGroups, Prejudiced):
    """The parameters of `opinion`."""

    groups: str = declare("Doru/Zalu", "what language minds call classes +1 and -1", seeded=False, spoken=True)
    agents: int = declare(40, "size of the population, N", ge=2, le=1000)
    minority: int | None = declare(None, "agents in class -1; none means half", ge=1, le=999)
    issues: int = declare(5, "issues on the agenda, P; the paper's complex agenda has 100", ge=1, le=10_000)
    agenda: DataFile | None = declare(None, "your own issues: a text file with a sentence on each line")
    dimensions: int = declare(30, "dimensions of an issue, K, for minds that read its features", ge=1, le=1024)
    steps: int = declare(500, "length of a run, in steps of N (N - 1) interactions", ge=1, le=1_000_000, seeded=False)
    network: Literal["complete", "ring", "small-world", "random", "scale-free"] = declare("complete", "who can meet")
    degree: int = declare(6, "mean number of neighbors in a network; even, except in a random one", ge=1, le=999)
    rewiring: float = declare(0.1, "share of a small world's ties that are moved at random", ge=0, le=1)
    edges: DataFile | None = declare(None, "your own network: a table with the columns source and target")
    weights: bool = declare(True, "whether the weights and signs of a network's edges count", seeded=False)
    switch_step: int | None = declare(
        None, "after this step, b becomes b_after", ge=0, le=1_000_000, seeded=False, needs=PREJUDICE
    )
    b_after: float = declare(0.0, "b after switch_step", ge=-100, le=100, seeded=False, needs=PREJUDICE)
    a: float = strength("general field: shift in perceived agreement with everyone")
    f_a: float = prevalence("a")
    c: float = strength("general field: shift by the listener's class")
    f_c: float = prevalence("c")
    d: float = strength("general field: shift by the speaker's class")
    f_d: float = prevalence("d")
    events: str | None = declare(None, "changes in mid-run, such as b=0@100/forgetting=0.1@200", seeded=False)
    routing: float = declare(
        1.0, "how often two agents of different classes meet, against two of one class", ge=0, le=1000, seeded=False
    )
    forgetting: float = share("share of the way back to its start that trust goes in each step")
    calibration: float = share("share of interactions in which the listener is told the true answer")
    turnover: float = share("probability that a newcomer replaces an agent in a step")
    blind: float = share("probability that an agent cannot see class, so that b, c and d miss it")
    camps: bool = declare(True, "find Louvain camps, which takes several times as long as a default run", seeded=False)
    triangles: Literal["directed", "mutual"] = declare(
        "directed", "which trust trust_balance multiplies round a triangle", seeded=False
    )
    precision: Literal["single", "double"] = declare("single", "the kernel's floats", seeded=False)
    schedule: Literal["shared", "own"] = declare(
        "shared", "whether a study's runs meet in a common order, which is several times faster", seeded=False
    )
    schedule_seed: int | None = declare(
        None, "seed of that order and of a drawn network; a study fills it in", ge=0, le=2**53, seeded=False
    )

    @field_validator("events")
    @classmethod
    def _known_events(cls, text: str | None) -> str | None:
        return None if text is None else _checked_events(text)

    @model_validator(mode="before")
    @classmethod
    def _count_from_files(cls, values: dict[str, Any]) -> dict[str, Any]:
        for name, counted, read in [("edges", "agents", read_edges), ("agenda", "issues", sentences)]:
            if str(values.get(name)).lower() != "none":
                file = DataFile.model_validate(values[name])
                values = {counted: len(read(file))} | values | {name: file}
        return values

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.agents * self.dimensions**2 > MAX_COVARIANCE:
            raise ValueError(f"agents x dimensions^2 is past the limit of {MAX_COVARIANCE:,}")
        if self.minority is not None and self.minority >= self.agents:
            raise ValueError(f"minority={self.minority} leaves none of the {self.agents} agents for the other class")
        if self.agenda:
            check_embedder()
            if len(sentences(self.agenda)) != self.issues:
                raise ValueError(f"{self.agenda} has {len(sentences(self.agenda))} issues: leave out issues")
        if self.b_after and self.switch_step is None:
            raise ValueError("b_after needs switch_step, the step after which it applies")
        if self.switch_step is not None and self.switch_step > self.steps:
            raise ValueError(f"switch_step={self.switch_step} comes after the run's {self.steps} steps")
        if self.events:
            self._check_course()
        if self.edges and self.weights:
            read_edges(self.edges, is_weighted=True)
        if self.edges and (self.network != "complete" or len(read_edges(self.edges)) != self.agents):
            raise ValueError(
                f"{self.edges} is a network of {len(read_edges(self.edges))}: leave out network and agents"
            )
        if self.network != "complete" and self.degree >= self.agents:
            raise ValueError(f"degree={self.degree} needs more than {self.agents} agents")
        if self.network not in ("complete", "random") and self.degree % 2:
            raise ValueError(f"a {self.network} network needs an even degree")
        return self

    def _check_course(self) -> None:
        if (last := self.course[-1]).step > self.steps:
            raise ValueError(f"the event {last}@{last.step} comes after the run's {self.steps} steps")
        if sum(event[:2] == (self.switch_step, "b") for event in self.course) > 1:
            raise ValueError(f"events and switch_step give b two values at step {self.switch_step}")

    @property
    def course(self) -> tuple[Event, ...]:
        """Every change in mid-run, by step."""
        return course(self.events, self.switch_step, self.b_after)

    def ever(self, name: str) -> bool:
        """Whether a parameter is other than its default at any time."""
        default = self.defaults()[name]
        return getattr(self, name) != default or any(
            name == each.name and each.value != default for each in self.course
        )

    @property
    def replicates_can_share(self) -> bool:
        """A drawn network is real variance, and so is the place of the classes on any network that is routed."""
        has_network = self.network != "complete" or self.edges is not None
        is_real = self.network in DRAWN or (has_network and self.ever("routing"))
        return self.agents >= FEWEST_SHARING and not is_real

    def idle(self) -> dict[str, str]:
        degree = {"degree": "a network, such as network=ring"} if self.network == "complete" else {}
        return degree | ({} if self.network == "small-world" else {"rewiring": "network=small-world"})


@lru_cache(maxsize=256)
def _checked_events(text: str) -> str:
    text = tidied(text)
    for event in parsed(text):
        if event.name not in LIVE:
            raise ValueError(f"events: {event.name[:40]} cannot change in mid-run; these can: {', '.join(LIVE)}")
        limits = OpinionParameters.bounds(event.name)
        if not limits["ge"] <= event.value <= limits["le"]:
            raise ValueError(
                f"events: {event} is out of range ({event.name} takes {OpinionParameters.range(event.name)})"
            )
    return text


class Thresholds(Declared):
    """How the report reads a phase from the measures, as `analysis.NAME`."""

    alignment: float = declare(0.2, "size from which an order parameter counts as present", gt=0, le=1)
    opinion_share: float = declare(0.3, "opinion_class over trust_class from which phase IIIb is IIIa", gt=0, le=1)
    unanimity: float = declare(0.8, "size of mean_trust from which there are no camps to speak of", gt=0, le=1)
    negligible: float = declare(0.05, "size of trust_class below which no favoritism is claimed", ge=0, le=1)
