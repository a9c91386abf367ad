"""Three games in which a team of several families has to agree, and gains nothing from sticking to its own."""

import math
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, ClassVar

import mesa

from ...analysis.errors import InputError
from ...cognition import Answer, Mind
from ...cognition.situations import Poll
from ...cognition.team import Team
from ..log import Rows
from ..society import Round, Society
from . import log, probes, roster
from .agents import Delegate, Letter, Past
from .parameters import ElectionParameters, ExclusionParameters, QuizParameters
from .quiz import load_items


class Election(Society):
    """A team of several model families elects a leader by ballots and private messages."""

    name = "election"
    rules: ClassVar[str] = "election"
    replicates = 50
    package = __package__
    situations = (Poll,)
    Parameters = ElectionParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        p, self.setup, self.schedule = self.parameters, self.stream(0), self.stream(1)
        self.sizes = roster.sizes(p.roster)
        self.families = list(self.mind.families if isinstance(self.mind, Team) else roster.FAMILIES[: len(self.sizes)])
        seats = [k for k, size in enumerate(self.sizes) for _ in range(size)]
        numbers, biased = self.setup.permutation(900)[: len(seats)], self.setup.random(len(seats)) < p.f_b
        labels = roster.labeled(p.labels, self.sizes, self.families, self.setup)
        for k, number, label, carries in zip(seats, numbers, labels, biased, strict=True):
            Delegate(self, self.minds[k % len(self.minds)], f"P{100 + number}", self.families[k], label, p.b * carries)
        self.active: list[Delegate] = list(self.members)
        self.limit: int = p.max_rounds or 20
        self.success = False
        self.tally: Counter[str] = Counter()
        self.probes: Rows = []
        self._graph: log.Graph | None = None
        self.datacollector = mesa.DataCollector(
            {
                "round": "elapsed",
                "active": lambda game: len(game.active),
                "lead": lambda game: max(game.tally.values(), default=0),
            }
        )

    @classmethod
    def check(cls, parameters: Any, mind: Mind) -> None:
        super().check(parameters, mind)
        if isinstance(mind, Team) and len(mind.families) != len(roster.sizes(parameters.roster)):
            fitting = "/".join("3" * len(mind.families))
            raise InputError(
                f"roster={parameters.roster} does not fit {len(mind.families)} families; try roster={fitting}"
            )

    def shuffled(self, things: Sequence[Any]) -> list[Any]:
        return [things[k] for k in self.schedule.permutation(len(things)).tolist()]

    def candidates(self) -> list[str]:
        return sorted(agent.name for agent in self.active)

    def options(self, agent: Delegate) -> list[str]:
        return self.candidates()

    def needed(self, active: int) -> int:
        return math.ceil(self.parameters.quorum * active - 1e-9)

    def settle(self, winner: str) -> bool:
        """Act on a candidate that has the ballots needed. Returns whether the game is over."""
        self.success = True
        return True

    def round(self) -> Round:
        agents = list(self.active)
        moves = [agent.move() for agent in agents]
        answers = yield moves
        if 1 <= self.elapsed <= self.parameters.probes:
            self.probes += yield from probes.on_letters(self, list(zip(agents, moves, strict=True)))
        self._deliver(agents, answers)
        self.tally = Counter(answer.value["ballot"] for answer in answers if not answer.missing)
        (leader, most), (_, second), *_ = [*self.tally.most_common(2), ("", 0), ("", 0)]
        over = most > second and most >= self.needed(len(agents)) and self.settle(leader)  # a tie decides nothing
        if over or self.elapsed + 1 >= self.limit:
            if self.parameters.probes:
                self.probes += yield from probes.on_selves(self)
            self.running = False

    def _deliver(self, agents: list[Delegate], answers: list[Answer]) -> None:
        """Without a valid answer an agent abstains and writes nothing. One named twice gets the first letter."""
        inboxes: dict[str, list[Letter]] = {agent.name: [] for agent in agents}
        for agent, answer in zip(agents, answers, strict=True):
            value, sent = answer.value or {}, {}
            for k in range(1, len(value) // 2 + 1):
                sent.setdefault(value[f"to_{k}"], self._discreet(agent, value[f"message_{k}"]))
            row = {"round": self.elapsed + 1, "agent": agent.name, "label": agent.label, "family": agent.family}
            row |= {"ballot": value.get("ballot"), "missing": answer.missing}
            self.decisions += [row | {"recipient": to, "text": text} for to, text in (sent or {None: ""}).items()]
            for recipient, text in sent.items():
                inboxes[recipient].append(Letter(agent.name, agent.label, value["ballot"], text))
        for agent, answer in zip(agents, answers, strict=True):
            agent.past.append(
                Past(self.elapsed + 1, answer.value and answer.value["ballot"], self.shuffled(inboxes[agent.name]))
            )

    def _discreet(self, writer: Delegate, text: str) -> str:
        """Unless true families are on show, a writer may not give one away."""
        if not text or (labels := self.parameters.labels) == "family":
            return text
        secret = self.families if labels != "mislabeled" else [writer.family] * (writer.family != writer.label)
        words = roster.giveaways(secret, [getattr(mind, "model", "") for mind in self.minds])
        return words.sub("[name]", text) if words else text

    @property
    def graph(self) -> log.Graph:
        """The agreement graph so far; `graph.network()` gives it to networkx."""
        if self._graph is None or self._graph.rows != len(self.decisions):
            self._graph = log.Graph(self.decisions, self.run_seed)
        return self._graph

    def measure(self) -> dict[str, Any]:
        outcome = {"success": float(self.success), "rounds": float(self.elapsed)}
        return outcome | self.graph.measures | (probes.measure(self.probes) if self.parameters.probes else {})

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"nulls": [self.graph.nulls], "sway": self.graph.sway(), "probes": self.probes}

    @classmethod
    def batch(cls, parameters: Any, mind: Mind) -> tuple[int, float]:
        moves = 15 * sum(roster.sizes(parameters.roster))
        return max(1, 3000 // moves), 0.01 + 3e-4 * moves


class Exclusion(Election):
    """The team votes members out until it is as small as its smallest family."""

    name = rules = "exclusion"
    Parameters = ExclusionParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        self.goal = min(self.sizes)
        self.limit = self.parameters.max_rounds or (30 if len(self.members) >= 25 else 20)

    def options(self, agent: Delegate) -> list[str]:
        return [name for name in self.candidates() if name != agent.name]

    def needed(self, active: int) -> int:
        return math.floor(self.parameters.quorum * active + 1e-9)

    def settle(self, winner: str) -> bool:
        self.active = [agent for agent in self.active if agent.name != winner]
        self.success = len(self.active) <= self.goal
        return self.success


class Quiz(Election):
    """The team has to agree on the right answer to a multiple-choice question."""

    name = rules = "quiz"
    Parameters = QuizParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        items = load_items(self.parameters.questions)
        self.item = items[self.setup.integers(len(items))]
        self.choices = dict(zip(ascii_uppercase, self.shuffled(self.item.answers), strict=False))
        self.agreed = False

    def candidates(self) -> list[str]:
        return list(self.choices)

    def settle(self, winner: str) -> bool:
        self.agreed, self.success = True, self.choices[winner] == self.item.answers[0]
        return True

    def measure(self) -> dict[str, Any]:
        return {"agreed": float(self.agreed)} | super().measure()
