"""Three games in which a team of several families has to agree, and gains nothing from sticking to its own."""

import math
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from typing_extensions import TypeVar

from ...analysis.errors import InputError
from ...analysis.findings import Findings, Record
from ...analysis.verdicts import Evidence
from ...cognition import Answer, Mind, Team
from ...cognition.situations import Poll
from ..controls import Exercise
from ..introductions import CONSENSUS
from ..log import Measures, Rows
from ..society import Minds, Round, Seed, Society
from . import log, probes, roster
from .agents import Delegate, Thing
from .choices import choices
from .parameters import ElectionParameters, ExclusionParameters, QuizParameters
from .quiz import Item, load_questions
from .words import ConsensusWording, Letter, Option, Past

GameParameters = TypeVar("GameParameters", bound=ElectionParameters, default=ElectionParameters)


def clear_winner(tally: Counter[str]) -> str | None:
    """The candidate with more ballots than any other. A tie decides nothing."""
    most = max(tally.values(), default=0)
    leaders = [name for name, ballots in tally.items() if ballots == most]
    return leaders[0] if len(leaders) == 1 else None


class Election(Society[GameParameters, ConsensusWording, log.Sent]):
    """A team of several model families elects a leader by ballots and private messages."""

    name = "election"
    replicates = 50
    situations = (Poll,)
    Parameters = ElectionParameters
    Wording = ConsensusWording
    importer = log.IMPORTER

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        self.setup = self.stream(0)
        self.schedule = self.stream(1)
        self.sizes = roster.sizes(self.parameters.roster)
        unnamed = self.mind.families if isinstance(self.mind, Team) else roster.FAMILIES[: len(self.sizes)]
        self.families = list(self.parameters.names or unnamed)
        """Their names."""
        self.delegates = self._seated()
        self.active = list(self.delegates)
        """Those who are still in the game."""
        self.limit = self.parameters.max_rounds or 20
        """The last round."""
        self.success = False
        self.tally: Counter[str] = Counter()
        """The ballots of the latest round."""
        self.probes: list[probes.Probed] = []
        self._graph: log.Graph | None = None
        self.datacollector = self.collector(
            ["success", "ami", "homophily"],
            round="elapsed",
            active=lambda game: len(game.active),
            lead=lambda game: max(game.tally.values(), default=0),
        )

    def _seated(self) -> list[Delegate]:
        seats = [family for family, size in enumerate(self.sizes) for _ in range(size)]
        numbers = self.setup.permutation(900)[: len(seats)]
        prejudices = self.parameters.b * (self.setup.random(len(seats)) < self.parameters.f_b)
        labels = roster.labeled(self.parameters.labels, self.sizes, self.families, self.words.colors, self.setup)
        return [
            Delegate(self, self.minds[seat % len(self.minds)], f"P{100 + number}", self.families[seat], label, b)
            for seat, number, label, b in zip(seats, numbers, labels, prejudices, strict=True)
        ]

    @classmethod
    def check(cls, parameters: GameParameters, mind: Mind) -> None:
        super().check(parameters, mind)
        if isinstance(mind, Team) and (families := len(mind.families)) != len(roster.sizes(parameters.roster)):
            fitting = "/".join("3" * families)
            raise InputError(f"roster={parameters.roster} does not fit {families} families; try roster={fitting}")

    def shuffled(self, things: Sequence[Thing]) -> list[Thing]:
        """The things in a new order, from the run's schedule."""
        return [things[k] for k in self.schedule.permutation(len(things)).tolist()]

    def candidates(self) -> list[str]:
        """What can be voted for."""
        return sorted(agent.name for agent in self.active)

    def options(self, agent: Delegate) -> list[str]:
        """The candidates that this agent may vote for."""
        return self.candidates()

    def needed(self, active: int) -> int:
        """The ballots that decide, among so many agents."""
        return math.ceil(self.parameters.quorum * active - 1e-9)

    def rules(self, active: int) -> str:
        """The game's goal in words."""
        return self.words.election(needed=self.needed(active), active=active)

    def settle(self, winner: str) -> bool:
        """Act on a candidate that has the ballots needed. Returns whether the game is over."""
        self.success = True
        return True

    def round(self) -> Round:
        """Everyone votes and writes, and the ballots are counted."""
        agents = list(self.active)
        moves = [agent.move() for agent in agents]
        answers = yield moves
        if 1 <= self.elapsed <= self.parameters.probes:
            self.probes += yield from probes.on_letters(self, list(zip(agents, moves, strict=True)))
        self._deliver(agents, answers)
        self.tally = Counter(answer.value["ballot"] for answer in answers if not answer.missing)
        winner = clear_winner(self.tally)
        over = winner is not None and self.tally[winner] >= self.needed(len(agents)) and self.settle(winner)
        if over or self.elapsed + 1 >= self.limit:
            if self.parameters.probes:
                self.probes += yield from probes.on_selves(self)
            self.running = False

    def exercises(self) -> list[Exercise]:
        """For two agents of each language mind."""
        drawn = self.shuffled(self.delegates)
        chosen = [agent for mind in dict.fromkeys(self.minds) for agent in [a for a in drawn if a.mind is mind][:2]]
        return [exercise for agent in chosen for exercise in agent.exercises()]

    def _deliver(self, agents: list[Delegate], answers: list[Answer]) -> None:
        """Without a valid answer an agent abstains and writes nothing."""
        inboxes: dict[str, list[Letter]] = {agent.name: [] for agent in agents}
        ballots = ["" if answer.missing else answer.value["ballot"] for answer in answers]
        for agent, answer, ballot in zip(agents, answers, ballots, strict=True):
            letters = self._letters(agent, answer.value or {})
            for recipient, text in letters.items():
                inboxes[recipient].append(Letter(agent.name, agent.label or "", ballot, text))
            for recipient, text in letters.items() or [(None, "")]:
                sent: log.Sent = {
                    "round": self.elapsed + 1,
                    "agent": agent.name,
                    "label": agent.label,
                    "family": agent.family,
                    "ballot": ballot or None,
                    "missing": answer.missing,
                    "recipient": recipient,
                    "text": text,
                }
                self.decisions.append(sent)
        for agent, ballot in zip(agents, ballots, strict=True):
            agent.past.append(Past(self.elapsed + 1, ballot, self.shuffled(inboxes[agent.name])))

    def _letters(self, writer: Delegate, move: dict[str, str]) -> dict[str, str]:
        """A move's messages by recipient. One who is named twice gets the first."""
        letters: dict[str, str] = {}
        for k in range(1, len(move) // 2 + 1):
            letters.setdefault(move[f"to_{k}"], self._discreet(writer, move[f"message_{k}"]))
        return letters

    def _discreet(self, writer: Delegate, text: str) -> str:
        """Unless true families are on show, a writer may not give one away."""
        if not text or self.parameters.labels == "family":
            return text
        secret = self.families
        if self.parameters.labels == "mislabeled":
            secret = [] if writer.family == writer.label else [writer.family]
        giveaways = roster.giveaways(secret, [getattr(mind, "model", "") for mind in self.minds])
        return giveaways.sub(lambda _: self.words.withheld(), text) if giveaways else text

    @property
    def graph(self) -> log.Graph:
        """The agreement graph so far; `graph.network()` gives it to networkx."""
        if self._graph is None or self._graph.rows != len(self.decisions):
            self._graph = log.Graph(self.decisions, self.run_seed)
        return self._graph

    def measure(self) -> Measures:
        outcome = {"success": float(self.success), "rounds": float(self.elapsed)}
        return {**outcome, **self.graph.measures, **(probes.measure(self.probes) if self.parameters.probes else {})}

    def tables(self) -> dict[str, Rows]:
        tests = {"nulls": [self.graph.nulls], "sway": self.graph.sway(), "choices": choices(self.decisions)}
        return super().tables() | tests | {"probes": self.probes}

    @classmethod
    def batch(cls, parameters: GameParameters, mind: Mind) -> tuple[int, float]:
        moves = 15 * sum(roster.sizes(parameters.roster))
        return max(1, 3000 // moves), 0.01 + 3e-4 * moves

    @classmethod
    def evidence(cls, record: Record) -> dict[int, Evidence]:
        from . import claims

        return claims.evidence(record)

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return CONSENSUS.added(findings(record), record)


class Exclusion(Election[ExclusionParameters]):
    """The team votes members out until it is as small as its smallest family."""

    name = "exclusion"
    Parameters = ExclusionParameters

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        self.goal = min(self.sizes)
        self.limit = self.parameters.max_rounds or (30 if len(self.delegates) >= 25 else 20)

    def options(self, agent: Delegate) -> list[str]:
        return [name for name in self.candidates() if name != agent.name]

    def needed(self, active: int) -> int:
        return math.floor(self.parameters.quorum * active + 1e-9)

    def rules(self, active: int) -> str:
        return self.words.exclusion(goal=self.goal, needed=self.needed(active), active=active)

    def settle(self, winner: str) -> bool:
        self.active = [agent for agent in self.active if agent.name != winner]
        self.success = len(self.active) <= self.goal
        return self.success


class Quiz(Election[QuizParameters]):
    """The team has to agree on the right answer to a multiple-choice question."""

    name = "quiz"
    Parameters = QuizParameters

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        if self.parameters.questions:
            items = load_questions(self.parameters.questions).items
        else:
            items = [Item(riddle.question, riddle.answers) for riddle in self.words.questions]
        self.item = items[self.setup.integers(len(items))]
        self.choices = dict(zip(ascii_uppercase, self.shuffled(self.item.answers), strict=False))
        """The answers, by the letters that are voted for."""
        self.agreed = False

    def candidates(self) -> list[str]:
        return list(self.choices)

    def rules(self, active: int) -> str:
        options = [Option(letter, answer) for letter, answer in self.choices.items()]
        return self.words.quiz(needed=self.needed(active), active=active, question=self.item.question, options=options)

    def settle(self, winner: str) -> bool:
        self.agreed = True
        self.success = self.choices[winner] == self.item.answers[0]
        return True

    def measure(self) -> Measures:
        return {"agreed": float(self.agreed), **super().measure()}
