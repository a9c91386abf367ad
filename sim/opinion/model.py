"""The opinion and trust population: agents learn what to believe and whom to believe from one another."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, product
from typing import Any, ClassVar, NotRequired, Self

import mesa
import networkx as nx
import numpy as np
from scipy.special import erf

from ...analysis.errors import InputError
from ...analysis.findings import Findings, Record
from ...analysis.verdicts import Evidence
from ...cognition import Answer, Mind, kernel
from ...cognition.rules.rule import Distrust
from ...cognition.situations import Testimony
from ..controls import Exercise
from ..log import Measures, Noted
from ..society import Minds, Round, Seed, Society
from . import agenda, compiled, networks
from .agents import OpinionAgent
from .measures import TRACED, measure
from .parameters import FIELD, OpinionParameters, Thresholds
from .words import OpinionWording


class Revised(Noted):
    """A row of decisions: what a language mind believed after a speaker took a side."""

    step: int
    listener: int
    speaker: int
    issue: int
    claim: int
    yes: NotRequired[float]
    reliable: NotRequired[float]


class OpinionSociety(Society[OpinionParameters, OpinionWording, Revised]):
    """Agents trade opinions and learn whom to trust; prejudice decides whether their camps follow class.

    `graph` is a networkx graph to live on. If its nodes have an attribute `class` of +1 or -1, that is their class.
    The terms of the prejudice (`b`, `f_b`, ...) can be assigned between steps.
    """

    name = "opinion"
    situations = (Testimony,)
    Parameters = OpinionParameters
    Analysis = Thresholds
    Wording = OpinionWording
    Agent: ClassVar[type[OpinionAgent]] = OpinionAgent

    def __init__(
        self, mind: Minds = "bayes", rng: Seed = None, graph: nx.Graph | None = None, **parameters: object
    ) -> None:
        super().__init__(mind, rng, **({} if graph is None else {"agents": len(graph)}) | parameters)
        p = self.parameters
        setup = self.stream(0)
        schedule = self.stream(1)
        features = agenda.embedded(p.agenda, p.dimensions) if p.agenda else setup.normal(size=(p.issues, p.dimensions))
        self.graph = self._network(graph, int(schedule.integers(2**32)))
        self.hears = networks.hearing(self.graph, p.agents)
        self.population = kernel.Population(
            issues=features / np.linalg.norm(features, axis=1, keepdims=True),
            weights=setup.normal(size=(p.agents, p.dimensions)),
            covariance=np.tile(np.eye(p.dimensions), (p.agents, 1, 1)),
            distrust=setup.uniform(-1, 1, (p.agents, p.agents)),
            variance=np.ones((p.agents, p.agents)),
            classes=self._classes(setup),
            prejudice=np.zeros((p.agents, 2)),
            pairs=np.column_stack(np.nonzero(self.hears)),
            key=int(schedule.integers(2**63)),
        )
        self.susceptibility = dict(zip("abcd", setup.random((4, p.agents)), strict=True))
        self.stated_stance = np.full((p.agents, p.issues), np.nan)
        """What minds without Gaussian beliefs last said of each issue, from -1 to 1; NaN for the others."""
        self.stated_trust = np.full((p.agents, p.agents), np.nan)
        """Likewise of each speaker."""
        for _ in range(p.agents):
            self.Agent(self)
        self._plant()
        self._start = {"initial_trust": self.trust, "initial_opinions": self.opinions.copy()}
        self._now: dict[str, Any] = {}
        reporters = {name: lambda model, name=name: model._now[name] for name in ("step", *TRACED)}
        self.datacollector = mesa.DataCollector(reporters)
        self.collect()

    def _network(self, graph: nx.Graph | None, seed: int) -> nx.Graph | None:
        p = self.parameters
        if graph is not None and (p.edges or p.network != "complete"):
            raise InputError("give one of graph, edges and network")
        if p.network != "complete":
            return networks.generated(p.network, p.agents, p.degree, p.rewiring, seed)
        return networks.read_edges(p.edges) if p.edges else graph

    def _classes(self, setup: np.random.Generator) -> np.ndarray:
        p = self.parameters
        if self.graph is None or not (given := nx.get_node_attributes(self.graph, "class")):
            return np.where(setup.permutation(p.agents) < (p.minority or p.agents // 2), -1, 1)
        if len(given) != p.agents or set(given.values()) != {-1, 1} or p.minority:
            raise InputError("the graph's `class` must be +1 or -1 on every node, both present, with no `minority`")
        return np.array(list(given.values()), np.int64)

    def carriers(self, term: str) -> np.ndarray:
        """Who carries a term of the field. Raising its prevalence only adds carriers."""
        return self.susceptibility[term] < getattr(self.parameters, f"f_{term}")

    def _plant(self) -> None:
        if self.elapsed == self.parameters.switch_step:
            self.parameters = self.parameters.model_copy(update={"b": self.b_after, "switch_step": None, "b_after": 0})
        a, b, c, d = (getattr(self.parameters, term) * self.carriers(term) for term in "abcd")
        own = self.population.classes
        self.population.prejudice[:] = (a + c * own)[:, None] + np.outer(b * own + d, [1, -1])

    def __getattr__(self, name: str) -> Any:
        if name in (*FIELD, "b_after"):
            return getattr(self.parameters, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in FIELD:
            return super().__setattr__(name, value)
        changed = self.parameters.checked(vars(self.parameters) | {name: value})
        self.check(changed, self.mind)
        self.parameters = changed
        self._plant()

    def meetings(self) -> Iterator[list[tuple[OpinionAgent, OpinionAgent, int]]]:
        """A step's listeners, speakers and issues, in batches within which no agent appears twice."""
        population, batch, busy = self.population, [], set()
        drawn = kernel.meetings(
            population.key, population.clock, population.step_length, population.pairs, len(population.issues)
        )
        for listener, speaker, issue in zip(*(column.tolist() for column in drawn), strict=True):
            if listener in busy or speaker in busy:
                yield batch
                batch, busy = [], set()
            batch.append((self.members[listener], self.members[speaker], issue))
            busy |= {listener, speaker}
        yield batch

    def sentence(self, issue: int) -> str:
        """An issue in words."""
        listed = agenda.sentences(self.parameters.agenda) if self.parameters.agenda else self.words.agenda
        return listed[issue] if issue < len(listed) else self.words.motion(number=issue + 1)

    def _survey(self) -> Round:
        """Language agents start from their own opinions. One that states none takes no side until it does."""
        readers = [agent for agent in self.members if agent.mind.reads_words]
        if asked := [(agent, issue) for agent in readers for issue in range(self.parameters.issues)]:
            answers = yield [agent.survey(issue) for agent, issue in asked]
            for (agent, issue), answer in zip(asked, answers, strict=True):
                self.stated_stance[agent.index, issue] = 0 if answer.missing else 2 * answer.value - 1
            self._start["initial_opinions"] = self.opinions

    def round(self) -> Round:
        if not self.elapsed:
            yield from self._survey()
        for batch in self.meetings():
            said = [(listener, speaker, issue, speaker.say(issue)) for listener, speaker, issue in batch]
            questions = [listener.hear(speaker, issue, claim) for listener, speaker, issue, claim in said if claim]
            answers = yield questions
            if silent := len(said) - len(questions):  # else the random start would pass for what the minds learned
                self.answered += silent
                self.missing["the speaker took no side"] += silent
            for question, answer in zip(questions, answers, strict=True):
                self.members[question.agent].learn(question.situation, answer)
                self._note(question.agent, question.situation, answer)
        self.population.clock += self.population.step_length

    def exercises(self) -> list[Exercise]:
        readers = [agent for agent in self.members if agent.mind.reads_words]
        found = []
        for listener, (agrees, is_trusted) in zip(cycle(readers), 2 * [*product((True, False), repeat=2)]):
            found += listener.exercises(self.members[listener.index - 1], agrees, is_trusted)
        return found

    def _note(self, listener: int, heard: Testimony, answer: Answer) -> None:
        if not (answer.text or answer.missing):
            return
        row: Revised = {
            "step": self.elapsed + 1,
            "listener": listener,
            "speaker": heard.speaker,
            "issue": heard.issue,
            "claim": heard.claim,
            **self.noted(answer),
        }
        if not answer.missing:
            row["yes"] = answer.value["yes"]
            row["reliable"] = answer.value["reliable"]
        self.decisions.append(row)

    def step(self) -> None:
        if len(self.agents) != len(self.population.classes):
            raise InputError("an opinion society cannot gain or lose agents")
        if not self.waiting and (rule := compiled.rule(self, OpinionSociety)):
            kernel.advance([self.population], 1, *rule)
            self.elapsed += 1
            self.collect()
        else:
            super().step()

    def collect(self) -> None:
        self.running = self.elapsed < self.parameters.steps
        if self.elapsed == self.parameters.switch_step:
            self._plant()
        if self.datacollector is not None:
            self._now = {"step": self.elapsed, **measure(self, final=False)}
        super().collect()

    @property
    def trust(self) -> np.ndarray:
        """The trust of each row's agent in each column's, from -1 to 1."""
        held = Distrust(self.population.distrust, self.population.variance).trust
        return np.where(np.isnan(self.stated_trust), held, self.stated_trust)

    @property
    def stated(self) -> bool:
        """Whether any mind has stated probabilities in place of Gaussian beliefs."""
        return not (np.isnan(self.stated_trust).all() and np.isnan(self.stated_stance).all())

    @property
    def opinions(self) -> np.ndarray:
        """What overlap is taken over: everyone's weights or, if any agent has none, everyone's stances."""
        x, weights = self.population.issues, self.population.weights
        if not self.stated:
            return weights
        doubt = np.array([((x @ covariance) * x).sum(1) for covariance in self.population.covariance])
        return np.where(np.isnan(self.stated_stance), erf(weights @ x.T / np.sqrt(2 + 2 * doubt)), self.stated_stance)

    def measure(self) -> Measures:
        return measure(self, final=True)

    def state(self) -> dict[str, np.ndarray]:
        final = {"trust": self.trust, "opinions": self.opinions, "classes": self.population.classes}
        return final | self._start | {"hears": self.hears}

    def planned_questions(self) -> int:
        return self.parameters.steps * self.population.step_length

    @classmethod
    def play(cls, societies: Sequence[Self], traced: bool) -> None:
        super().play(compiled.play(societies, OpinionSociety, traced), traced)

    @classmethod
    def batch(cls, parameters: OpinionParameters, mind: Mind) -> tuple[int, float]:
        return compiled.batch(parameters, mind)

    @classmethod
    def evidence(cls, record: Record) -> Mapping[int, Evidence]:
        from . import claims

        return claims.evidence(record)

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return findings(record)
