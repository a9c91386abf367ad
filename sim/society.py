"""What every society shares: declared parameters, seeded streams, and rounds of questions put to minds."""

import operator
import secrets
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar, Self

import mesa
import numpy as np

from ..analysis.errors import InputError
from ..analysis.findings import Findings, Record
from ..cognition import Answer, Declared, Mind, Question, Team, make_mind
from ..cognition.forms import Invalid
from ..cognition.mind import LANGUAGE
from .log import Rows, trusted

Round = Generator[list[Question], list[Answer], None]
"""Yields batches of questions, and is sent the answers to each."""


class Society(mesa.Model):
    """A Mesa model whose agents decide through minds. A subclass creates its members and writes `round` and `measure`.

    `mind` is a mind, its name, or a `Team` or list that is dealt to the agents in turn. `rng` is the run's seed.
    """

    name: ClassVar[str] = ""
    version: ClassVar[int] = 1
    """Raise it when a seed would give another result."""
    replicates: ClassVar[int] = 8
    situations: ClassVar[tuple[type, ...]] = ()
    package: ClassVar[str | None] = None
    """The package whose `findings.py` writes its report. Without one, it gets means and intervals."""
    Parameters: ClassVar[type[Declared]] = Declared
    Analysis: ClassVar[type[Declared]] = Declared
    """Options that change the report and not the runs."""

    def __init__(self, mind: Mind | str | Sequence[Mind | str] = "bayes", rng: Any = None, **parameters: Any) -> None:
        self.parameters: Any = self.Parameters.checked(parameters)
        if not isinstance(mind, Mind | str):
            mind = Team({f"family {k}": make_mind(m) if isinstance(m, str) else m for k, m in enumerate(mind, 1)})
        self.mind: Mind = make_mind(mind) if isinstance(mind, str) else mind
        self.minds = self.mind.parts()
        self.check(self.parameters, self.mind)
        self.run_seed = _seed(rng)
        super().__init__(rng=self.run_seed)
        self.members: list[Any] = []
        self.elapsed = 0
        """Rounds played."""
        self.answered, self.tokens = 0, 0
        self.missing: Counter[str] = Counter()
        self.decisions: Rows = []
        self.datacollector: mesa.DataCollector | None = None
        self._round: Round | None = None
        self._pending: list[Question] = []

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name") or cls.__name__.lower()

    @classmethod
    def check(cls, parameters: Any, mind: Mind) -> None:
        """Refuse a mind that cannot live here, or that would ignore a parameter."""
        for part in mind.parts():
            if not all(issubclass(situation, part.situations) for situation in cls.situations):
                raise InputError(f"the mind {part.name} has no rule for {cls.name}")
        for name in parameters.changed():
            require(mind, cls.Parameters.mark(name, "needs"), name)

    def stream(self, purpose: int) -> np.random.Generator:
        """An independent stream of this run: 0 for set-up, 1 for the schedule. The minds have 2."""
        return np.random.default_rng([self.run_seed, purpose])

    def round(self) -> Round:
        """One step: `answers = yield questions` as often as needed, changing state only once answers are in."""
        raise NotImplementedError

    def measure(self) -> dict[str, Any]:
        """The run's measures as they stand."""
        raise NotImplementedError

    def questions(self) -> list[Question]:
        """The batch that waits for answers. It stays the same until `apply` takes them."""
        if self._round is None:
            self._round = self.round()
            self._resume(None)
        return self._pending

    @property
    def waiting(self) -> bool:
        """Whether a round has begun and not ended."""
        return self._round is not None

    def apply(self, answers: Sequence[Answer]) -> None:
        """Take an answer for each waiting question. One that does not fit its form is recorded as missing."""
        checked = [_checked(*pair) for pair in zip(self._pending, answers, strict=True)]
        for question, answer in zip(self._pending, checked, strict=True):
            if not question.scoring:
                self.answered, self.tokens = self.answered + 1, self.tokens + answer.tokens
                if answer.missing:
                    self.missing[answer.missing] += 1
            if answer.beliefs is not None:
                self.members[question.agent].beliefs = answer.beliefs
        self._resume(checked)

    def _resume(self, answers: Any) -> None:
        assert self._round is not None, "no questions are waiting"
        try:
            self._pending = self._round.send(answers)
        except StopIteration:
            self._round, self._pending = None, []
            self.elapsed += 1
            self.collect()

    def consult(self, questions: Sequence[Question]) -> list[Answer]:
        """Each mind's answers to its own agents' questions. Minds that wait on an engine are asked together."""
        places: dict[Mind, list[int]] = defaultdict(list)
        for place, question in enumerate(questions):
            places[self.members[question.agent].mind].append(place)

        def ask(mind: Mind) -> dict[int, Answer]:
            return dict(zip(places[mind], mind.answer([questions[place] for place in places[mind]]), strict=True))

        if sum(LANGUAGE in mind.abilities for mind in places) > 1:
            with ThreadPoolExecutor(len(places)) as threads:
                parts = list(threads.map(ask, places))
        else:
            parts = [ask(mind) for mind in places]
        answers = {place: answer for part in parts for place, answer in part.items()}
        return [answers[place] for place in range(len(questions))]

    def step(self) -> None:
        self.questions()
        while self.waiting:
            self.apply(self.consult(self._pending))

    @staticmethod
    def noted(answer: Answer) -> dict[str, Any]:
        """What a row of `decisions` holds of an answer besides its value."""
        if not (answer.text or answer.missing):
            return {}
        exact = {"chance": answer.chances[answer.value], "missing_mass": answer.missing_mass} if answer.chances else {}
        return {"missing": answer.missing, "reply": answer.text, "tokens": answer.tokens} | exact

    def collect(self) -> None:
        if self.datacollector is not None:
            self.datacollector.collect(self)

    def run(self) -> Self:
        """Step to the end."""
        self.run_model()
        return self

    def measures(self) -> dict[str, Any]:
        """`measure`, unless too many answers are missing for it to describe the minds."""
        return trusted(self.measure(), self.missing.total(), self.answered)

    def tables(self) -> dict[str, Rows]:
        """What a study stores of every run."""
        return {"decisions": self.decisions}

    def trajectory(self) -> Rows:
        """What a study stores when it keeps trajectories."""
        return [] if self.datacollector is None else self.datacollector.get_model_vars_dataframe().to_dict("records")

    def state(self) -> dict[str, np.ndarray]:
        """What a study stores when it keeps states."""
        return {}

    @classmethod
    def play(cls, societies: Sequence[Any], traced: bool) -> None:
        """Run a study's societies to the end. If they are not `traced`, no one will read their trajectories."""
        for society in societies:
            if not traced:
                society.datacollector = None
            society.run()

    @classmethod
    def batch(cls, parameters: Any, mind: Mind) -> tuple[int, float]:
        """How many runs a worker should take at once with a rule mind, and roughly the seconds that each will need."""
        return 8, 0.1

    def planned_questions(self) -> int | None:
        """How many questions the run will ask, if that is too many to find out by rehearsing it."""
        return None

    @classmethod
    def findings(cls, record: Record) -> Findings:
        """The report on a study's runs. Its module loads only now, since workers have no use for it."""
        return import_module(f"{cls.package}.findings" if cls.package else "intergroup.analysis.plain").findings(record)

    def discard(self) -> None:
        """Let go of a finished society, which Mesa 3.3 would otherwise hold for ever in a table of agent numbers."""
        getattr(mesa.Agent, "_ids", {}).pop(self, None)


def require(mind: Mind, ability: str | None, what: str) -> None:
    if ability and not any(ability in part.abilities for part in mind.parts()):
        raise InputError(f"the mind {mind.name} would ignore {what}, which needs a mind with {ability}")


def _seed(given: Any) -> int:
    if given is None:
        return secrets.randbits(53)
    try:
        seed = int(given) if isinstance(given, str) else operator.index(given)
    except (TypeError, ValueError):
        seed = -1
    if seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, and not {given!r}")
    return seed


def _checked(question: Question, answer: Answer) -> Answer:
    if answer.missing:
        return replace(answer, value=None)
    try:
        value = answer.value if question.scoring else question.form.check(answer.value)
        return answer if value is answer.value else replace(answer, value=value)
    except Invalid:
        return replace(answer, value=None, missing="invalid", beliefs=None)
