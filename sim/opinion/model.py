"""The opinion and trust population: agents learn what to believe and whom to believe from one another."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import cycle, product
from typing import Any, ClassVar, NotRequired, Self

import mesa
import networkx as nx
import numpy as np
from scipy.special import erf

from ...analysis.errors import InputError
from ...analysis.findings import Findings, Record
from ...analysis.verdicts import Evidence
from ...cognition import Answer, Bayes, Hebbian, Mind, Question, kernel
from ...cognition.mind import PREJUDICE
from ...cognition.rules.rule import Distrust
from ...cognition.situations import Testimony
from ..controls import Exercise
from ..introductions import OPINION
from ..log import Measures, Noted
from ..society import Minds, Round, Seed, Society, require
from . import agenda, compiled, log, networks
from .agents import OpinionAgent
from .events import Event
from .measures import TRACED, measure
from .parameters import FIELD, LIVE, OpinionParameters, Thresholds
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
    Its edges may have a `weight` and a `sign`. The graph, the terms of the prejudice (`b`, `f_b`, ...) and the levers
    (`forgetting`, ...) can be changed between steps.
    """

    name = "opinion"
    situations = (Testimony,)
    Parameters = OpinionParameters
    Analysis = Thresholds
    Wording = OpinionWording
    importer = log.IMPORTER
    Agent: ClassVar[type[OpinionAgent]] = OpinionAgent

    def __init__(
        self, mind: Minds = "bayes", rng: Seed = None, graph: nx.Graph | None = None, **kwargs: object
    ) -> None:
        super().__init__(mind, rng, **({} if graph is None else {"agents": len(graph)}) | kwargs)
        p = self.parameters
        setup = self.stream(0)
        common = np.random.default_rng([self.run_seed if p.schedule_seed is None else p.schedule_seed, 1])
        features = agenda.embedded(p.agenda, p.dimensions) if p.agenda else setup.normal(size=(p.issues, p.dimensions))
        self.graph = self._network(graph, int(common.integers(2**32)))
        self._nodes = range(p.agents) if self.graph is None else list(self.graph)
        if len(self._nodes) != p.agents:
            raise InputError(f"the network needs {p.agents} nodes")
        self._key = int(common.integers(2**63))
        weights = setup.normal(size=(p.agents, p.dimensions))
        distrust = setup.uniform(-1, 1, (p.agents, p.agents))
        classes = self._classes(setup, common)
        self.susceptibility = dict(zip([*"abcd", "blind"], setup.random((5, p.agents)), strict=True))
        self.ties = networks.ties_of(self.graph, self._nodes, p.weights)
        distrust = np.where(self.ties.signs, -self.ties.signs * np.abs(distrust), distrust)
        self.population = kernel.Population(
            issues=features / np.linalg.norm(features, axis=1, keepdims=True),
            truths=np.where(setup.random(p.issues) < 0.5, -1, 1),
            weights=weights,
            distrust=distrust,
            first_distrust=distrust.copy(),
            variance=np.ones((p.agents, p.agents)),
            classes=classes,
            prejudice=np.zeros((p.agents, 2)),
            schedule=self._schedule(classes),
            seed=self.run_seed,
            precision=np.dtype(p.precision),
        )
        self.stated_stance = np.full((p.agents, p.issues), np.nan)
        """What minds without Gaussian beliefs last said of each issue, from -1 to 1; NaN for the others."""
        self.stated_trust = np.full((p.agents, p.agents), np.nan)
        """Likewise of each speaker."""
        self.changes: list[Event] = []
        """Every change of a parameter so far, declared or assigned."""
        for _ in range(p.agents):
            self.Agent(self)
        self._first_distrust = distrust.copy()
        self._first_opinions = weights.copy()
        self._course = list(p.course)
        self._plant()
        self._let_happen()
        del self.datacollector

    @classmethod
    def check(cls, parameters: OpinionParameters, mind: Mind) -> None:
        super().check(parameters, mind)
        for name in {event.name for event in parameters.course} & {*FIELD, "blind"}:
            require(mind, PREJUDICE, f"the event that changes {name}")
        for name in filter(parameters.ever, kernel.Levers._fields):
            for part in mind.parts():
                if not isinstance(part, Bayes) or (name == "calibration" and isinstance(part, Hebbian)):
                    raise InputError(f"the mind {part.name} would ignore {name}, which needs the Bayesian rule")

    @classmethod
    def in_study(cls, parameters: OpinionParameters, seed: int, replicate: int) -> OpinionParameters:
        return compiled.sharing(parameters, seed, replicate)

    @cached_property
    def datacollector(self) -> mesa.DataCollector | None:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Made when it is first wanted, since most runs of a sweep have no use for it."""
        self._now = {"step": self.elapsed, **measure(self, final=False)}
        reporters = {name: lambda model, name=name: model._now[name] for name in ("step", *TRACED)}
        collector = mesa.DataCollector(reporters)
        collector.collect(self)
        return collector

    def _network(self, graph: nx.Graph | None, seed: int) -> nx.Graph | None:
        p = self.parameters
        if graph is not None and (p.edges or p.network != "complete"):
            raise InputError("give one of graph, edges and network")
        if p.network != "complete":
            return networks.generated(p.network, p.agents, p.degree, p.rewiring, seed)
        return networks.read_edges(p.edges, p.weights).copy() if p.edges else graph

    def _classes(self, setup: np.random.Generator, common: np.random.Generator) -> np.ndarray:
        p = self.parameters
        if self.graph is None or not (given := nx.get_node_attributes(self.graph, "class")):
            seats = setup.permutation(p.agents)
            if p.schedule_seed is not None and p.ever("routing"):  # who meets whom then depends on the classes
                seats = common.permutation(p.agents)
            return np.where(seats < (p.minority or p.agents // 2), -1, 1)
        if len(given) != p.agents or set(given.values()) != {-1, 1} or p.minority:
            raise InputError("the graph's `class` must be +1 or -1 on every node, both present, with no `minority`")
        return np.array(list(given.values()), np.int64)

    def _schedule(self, classes: np.ndarray) -> kernel.Schedule:
        routing = self.parameters.routing
        if self.graph is None and routing == 1:
            return kernel.Schedule.complete(self._key, len(classes))
        rates = self.ties.rates * np.where(classes[:, None] == classes, 1, routing)
        if not rates.any():
            raise InputError("with routing=0 no two agents of this society can meet")
        return kernel.Schedule.of(self._key, rates)

    @property
    def hears(self) -> np.ndarray:
        """1 where the row's agent can hear the column's."""
        return np.sign(self.ties.rates)

    def carriers(self, term: str) -> np.ndarray:
        """Who carries a term of the field. Raising its prevalence only adds carriers."""
        carries = self.susceptibility[term] < getattr(self.parameters, f"f_{term}")
        return carries if term == "a" else carries & (self.susceptibility["blind"] >= self.parameters.blind)

    def _term(self, name: str) -> np.ndarray | float:
        """Each agent's value of one term of the field."""
        strength = getattr(self.parameters, name)
        return strength * self.carriers(name) if strength else 0.0

    def _plant(self) -> None:
        p = self.parameters
        a, b, c, d = map(self._term, "abcd")
        own = self.population.classes
        self.population.prejudice[:] = (a + c * own)[:, None] + np.outer(b * own + d, [1, -1])
        self.population.levers = kernel.Levers(p.forgetting, p.calibration, p.turnover)

    def _change(self, name: str, value: float) -> None:
        self.parameters = self.parameters.model_copy(update={name: value})
        self.changes.append(Event(self.elapsed, name, value))
        self._plant()
        if name == "routing":
            self.population.schedule = self._schedule(self.population.classes)

    def _let_happen(self) -> None:
        """The events that are due."""
        while self._course and self._course[0].step <= self.elapsed:
            _, name, value = self._course.pop(0)
            self._change(name, value)

    def _rewire(self, graph: nx.Graph | None) -> None:
        """Live on this graph from now on. A tie with a new sign starts afresh on that side."""
        population = self.population
        ties = networks.ties_of(graph, self._nodes, self.parameters.weights)
        given = {} if graph is None else nx.get_node_attributes(graph, "class")
        if any(given.get(node, own) != own for node, own in zip(self._nodes, population.classes, strict=True)):
            raise InputError("an agent's class cannot change in mid-run")
        turned = (ties.signs != 0) & (ties.signs != self.ties.signs)
        population.first_distrust[turned] = (-ties.signs * np.abs(population.first_distrust))[turned]
        population.distrust[turned] = population.first_distrust[turned]
        population.variance[turned] = 1
        self.stated_trust[turned] = np.nan
        self.ties = ties
        object.__setattr__(self, "graph", graph)
        population.schedule = self._schedule(population.classes)

    def prepare(self) -> None:
        """Before any step: take the first row of data, and notice edits to the graph."""
        _ = self.datacollector
        if self.graph is not None:
            self._rewire(self.graph)

    def __getattr__(self, name: str) -> Any:
        if name in (*LIVE, "b_after"):
            return getattr(self.parameters, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in LIVE:
            changed = self.parameters.checked(vars(self.parameters) | {name: value})
            self.check(changed, self.mind)
            self._change(name, getattr(changed, name))
        elif name == "graph" and "population" in vars(self):
            self._rewire(value)
        else:
            super().__setattr__(name, value)

    def meetings(self) -> Iterator[list[tuple[OpinionAgent, OpinionAgent, int]]]:
        """A step's listeners, speakers and issues, in batches within which no agent appears twice."""
        batch, busy = [], set()
        drawn = self.population.meetings()
        for listener, speaker, issue in zip(*(column.tolist() for column in drawn[:3]), strict=True):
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
            self._first_opinions = self.opinions

    def round(self) -> Round:
        self.prepare()
        if not self.elapsed:
            yield from self._survey()
        self.population.begin_step()
        lots = cycle(self.population.meetings().lots.tolist())
        for batch in self.meetings():
            said = [(listener, speaker, issue, speaker.say(issue)) for listener, speaker, issue in batch]
            questions = [listener.hear(speaker, issue, claim) for listener, speaker, issue, claim in said if claim]
            questions = [self._calibrated(question, next(lots)) for question in questions]
            answers = yield questions
            if silent := len(said) - len(questions):  # else the random start would pass for what the minds learned
                self.answered += silent
                self.missing["the speaker took no side"] += silent
            for question, answer in zip(questions, answers, strict=True):
                self.members[question.agent].learn(question.situation, answer)
                self._note(question.agent, question.situation, answer)
        self.population.steps += 1

    def _calibrated(self, question: Question[Testimony], lot: int) -> Question[Testimony]:
        heard = question.situation
        correction = self.population.correction(heard.issue, heard.claim, lot)
        return question if correction is None else replace(question, situation=replace(heard, prejudice=correction))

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
            self.prepare()
            kernel.advance([self.population], 1, *rule)
            self.elapsed += 1
            self.collect()
        else:
            super().step()

    def collect(self) -> None:
        self.running = self.elapsed < self.parameters.steps
        self._let_happen()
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
        first = {"initial_trust": Distrust(self._first_distrust, 1).trust, "initial_opinions": self._first_opinions}
        return final | first | {"hears": self.hears}

    def planned_questions(self) -> int:
        return self.parameters.steps * self.population.step_length

    @classmethod
    def play(cls, societies: Sequence[Self], traced: bool) -> None:
        super().play(compiled.play(societies, OpinionSociety, traced), traced)

    @classmethod
    def batch(cls, parameters: OpinionParameters, mind: Mind) -> tuple[int, float]:
        return compiled.batch(parameters, mind)

    @classmethod
    def cohort(cls, parameters: OpinionParameters) -> Hashable:
        return compiled.cohort(parameters)

    @classmethod
    def evidence(cls, record: Record) -> Mapping[int, Evidence]:
        from . import claims, observed

        return (observed if record.is_observed else claims).evidence(record)

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return OPINION.added(findings(record), record)
