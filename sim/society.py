"""What every society shares: declared parameters, seeded streams, and rounds of questions put to minds."""

import operator
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, SupportsIndex, cast

import mesa
import numpy as np
from typing_extensions import TypeVar

from ..analysis.errors import InputError
from ..analysis.findings import Findings, Record
from ..analysis.verdicts import Claim, Evidence
from ..cognition import Answer, Declared, Mind, Question, Team, make_mind
from ..cognition.forms import Invalid
from ..cognition.phrasing import ENGLISH, Phrasing
from ..cognition.question import INVALID, Agent, is_refused_first
from . import wording
from .controls import Exercise
from .log import Importer, Measures, Noted, Rows, trusted
from .transcript import Turn, turn_of

Round = Generator[Sequence[Question], list[Answer], None]
"""Yields batches of questions, and is sent the answers to each."""
Minds = Mind | str | Agent | Sequence[Mind | str | Agent]
"""A mind, its name, a function from chat messages to text, or a `Team` or list that is dealt to the agents in turn."""
Seed = SupportsIndex | str | None
"""A whole number, 0 or more. None takes a fresh one."""

OwnParameters = TypeVar("OwnParameters", bound=Declared, default=Any)
OwnWording = TypeVar("OwnWording", bound=wording.Wording, default=Any)
Decision = TypeVar("Decision", bound=Mapping[str, object], default=dict[str, Any])


class Society(mesa.Model, Generic[OwnParameters, OwnWording, Decision]):
    """A Mesa model whose agents decide through minds. A subclass creates its members and writes `round` and `measure`.

        city = HiringCity("thompson", rng=1, rounds=20).run()
        city.measures(), city.decisions, city.turns

    A subclass may give the types of its parameters, its wording and a row of its decisions, as in
    `Society[CanteenParameters]`, and a type checker then finds every misspelt one.
    """

    name: ClassVar[str] = ""
    version: ClassVar[int | str] = 1
    """Raise it when a seed would give another result. A finished study is reused only if the class itself gives one."""
    replicates: ClassVar[int] = 8
    """Runs of each condition, unless a study asks for another number."""
    situations: ClassVar[tuple[type, ...]] = ()
    """What a rule mind has to be able to decide here."""
    Parameters: ClassVar[type[Declared]] = Declared
    Analysis: ClassVar[type[Declared]] = Declared
    """Options that change the report and not the runs."""
    Wording: ClassVar[type[wording.Wording] | None] = None
    """What its wordings hold, if its words are data. Its `Parameters` then derive from `Worded`."""
    claims: ClassVar[Sequence[Claim]] = ()
    """What its report gives a verdict on, if it has no `findings` of its own. Each measure has to be 0 by chance."""
    importer: ClassVar[Importer | None] = None
    """How `analyze` reads a user's own table of such decisions."""

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        """`kwargs` are its parameters; SolaraViz insists on that name. As in Mesa, `seed` may stand for `rng`."""
        if "seed" in kwargs and "seed" not in self.Parameters.defaults():
            rng = cast(Seed, kwargs.pop("seed")) if rng is None else rng
        self.parameters: OwnParameters = cast(OwnParameters, self.Parameters.checked(kwargs))
        self.mind = _one_mind(mind)
        self.minds = self.mind.parts()
        self.check(self.parameters, self.mind)
        self.run_seed = _seed(rng)
        super().__init__(rng=self.run_seed)
        self.members: list[Any] = []
        """Every `Member`, in the order of creation."""
        self.elapsed = 0
        """Rounds played."""
        self.answered = 0
        self.tokens = 0
        self.missing: Counter[str] = Counter()
        """Answers that are missing, by reason."""
        self.decisions: list[Decision] = []
        self.turns: list[Turn] = []
        """Every question to a language mind so far, with all that came back."""
        self.datacollector: mesa.DataCollector | None = None
        self._round: Round | None = None
        self._pending: Sequence[Question] = []

    def __init_subclass__(cls, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        cls.name = vars(cls).get("name") or cls.__name__.lower()

    @classmethod
    def check(cls, parameters: OwnParameters, mind: Mind) -> None:
        """Refuse a mind that cannot live here or would ignore a parameter, and a wording that cannot be used."""
        for part in mind.parts():
            if not all(issubclass(situation, part.situations) for situation in cls.situations):
                raise InputError(f"the mind {part.name} has no rule for {cls.name}")
        changed = parameters.changed()
        for name in changed:
            require(mind, cls.Parameters.mark(name, "needs"), name)
        if cls.Wording and (mind.reads_words or "wording" in changed):
            words = cls.worded(parameters)
            is_controlled = vars(parameters).get("exercises") or vars(parameters).get("arms", "members") != "members"
            if mind.reads_words and is_controlled and not words.has_controls:
                raise InputError(
                    f"{vars(parameters)['wording']} lacks the phrases of the controls; copy them from ours"
                )

    @classmethod
    def worded(cls, parameters: OwnParameters) -> OwnWording:
        """The wording that the parameters name."""
        assert cls.Wording and isinstance(parameters, wording.Worded), f"{cls.name} has no wording"
        return cast(OwnWording, cls.Wording.load(parameters.wording))

    @classmethod
    def shelves(cls) -> dict[str, Path]:
        """The parameters that can name one of the society's own files, each with the folder of those files."""
        return {"wording": cls.Wording.shelf()} if cls.Wording else {}

    @classmethod
    def has_our_wordings(cls) -> bool:
        """Whether its wordings are shipped with Intergroup, and not with a user's own class."""
        return not cls.Wording or cls.Wording.shelf().is_relative_to(Path(__file__).parent)

    @cached_property
    def words(self) -> OwnWording:
        """Its wording."""
        return self.worded(self.parameters)

    @cached_property
    def phrasing(self) -> Phrasing:
        """How language minds are told to reply."""
        return self.words.reply if self.Wording else ENGLISH

    def stream(self, purpose: int) -> np.random.Generator:
        """An independent stream of this run: 0 for set-up, 1 for the schedule, 3 for the controls. Minds have 2."""
        return np.random.default_rng([self.run_seed, purpose])

    def round(self) -> Round:
        """One step: `answers = yield questions` as often as needed, changing state only once answers are in."""
        raise NotImplementedError

    def measure(self) -> Measures:
        """The run's measures as they stand."""
        raise NotImplementedError

    def exercises(self) -> list[Exercise]:
        """Questions that show whether a language mind can do the task. They are asked of a copy that is not played."""
        return []

    def questions(self) -> Sequence[Question]:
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
            self._take(question, answer)
        self._resume(checked)

    def transcribe(self, question: Question, answer: Answer) -> None:
        """Add to `turns`, if a language mind was asked."""
        member = self.members[question.agent]
        if member.mind.reads_words:
            turn = turn_of(question, answer, mind=member.mind.name, name=str(member.name), round=self.elapsed + 1)
            self.turns.append(turn)

    def _take(self, question: Question, answer: Answer) -> None:
        self.transcribe(question, answer)
        member = self.members[question.agent]
        if answer.beliefs is not None:
            member.beliefs = answer.beliefs
        if not question.scoring:
            self.answered += 1
            self.tokens += answer.tokens
            if answer.missing:
                self.missing[answer.missing] += 1

    def _resume(self, answers: Any) -> None:
        assert self._round is not None, "no questions are waiting"
        try:
            self._pending = self._round.send(answers)
        except StopIteration:
            self._round = None
            self._pending = []
            self.elapsed += 1
            self.collect()

    def consult(self, questions: Sequence[Question]) -> list[Answer]:
        """Each mind's answers to its own agents' questions. Minds that wait on an engine are asked together."""
        places: dict[Mind, list[int]] = defaultdict(list)
        for place, question in enumerate(questions):
            places[self.members[question.agent].mind].append(place)

        def ask(mind: Mind) -> dict[int, Answer]:
            return dict(zip(places[mind], mind.answer([questions[place] for place in places[mind]]), strict=True))

        if len(places) > 1 and sum(mind.reads_words for mind in places) > 1:
            with ThreadPoolExecutor(len(places)) as threads:
                parts = list(threads.map(ask, places))
        else:
            parts = [ask(mind) for mind in places]
        answers = {place: answer for part in parts for place, answer in part.items()}
        return [answers[place] for place in range(len(questions))]

    def step(self) -> None:
        """Play one round."""
        self.questions()
        while self.waiting:
            self.apply(self.consult(self._pending))

    @staticmethod
    def noted(answer: Answer) -> Noted:
        """What a row of `decisions` holds of an answer besides its value."""
        if not (answer.text or answer.missing):
            return {}
        noted = Noted(missing=answer.missing, reply=answer.text, tokens=answer.tokens)
        if is_refused_first(answer.attempts):
            noted["refused_first"] = True
        if answer.chances:
            noted["chance"] = answer.chances[answer.value]
            noted["missing_mass"] = answer.missing_mass
        return noted

    def collector(self, measures: Sequence[str], **others: str | Callable[[Self], object]) -> mesa.DataCollector:
        """A data collector of some of its `measures`, after any `others` in Mesa's own form."""
        taken: dict[int, Measures] = {}

        def reporter(name: str) -> Callable[[Self], object]:
            def report(society: Self) -> object:
                if society.elapsed not in taken:
                    taken.clear()
                    taken[society.elapsed] = society.measures()
                return float(taken[society.elapsed].get(name, "nan"))

            return report

        return mesa.DataCollector(others | {name: reporter(name) for name in measures})

    def collect(self) -> None:
        """Let Mesa's data collector take its row for the round that has ended."""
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
    def play(cls, societies: Sequence[Self], traced: bool) -> None:
        """Run a study's societies to the end. If they are not `traced`, no one will read their trajectories."""
        for society in societies:
            if not traced:
                society.datacollector = None
            society.run()

    @classmethod
    def in_study(cls, parameters: OwnParameters, seed: int, replicate: int) -> OwnParameters:
        """The parameters of a run, with any that follow from the study's seed and the run's replicate."""
        return parameters

    @classmethod
    def cohort(cls, parameters: OwnParameters) -> Hashable:
        """Runs with the same cohort are best played in one batch."""
        return None

    @classmethod
    def batch(cls, parameters: OwnParameters, mind: Mind) -> tuple[int, float]:
        """How many runs a worker should take at once with a rule mind, and roughly the seconds that each will need."""
        return 8, 0.1

    def planned_questions(self) -> int | None:
        """How many questions the run will ask, if that is too many to find out by rehearsing it."""
        return None

    @classmethod
    def findings(cls, record: Record) -> Findings:
        """The report on a study's runs. This one gives means, intervals, and a verdict on each of the `claims`.

        A report's module is imported only here, since workers have no use for its plotting libraries.
        """
        from ..analysis.plain import findings

        return findings(record, cls.claims)

    @classmethod
    def evidence(cls, record: Record) -> Mapping[int, Evidence]:
        """Each condition's claims and their estimates, for whatever judges or compares them. Here, plain means."""
        from ..analysis.plain import evidence

        return evidence(record, cls.claims)

    def discard(self) -> None:
        """Let go of a finished society, which Mesa 3.3 would otherwise hold for ever in a table of agent numbers."""
        getattr(mesa.Agent, "_ids", {}).pop(self, None)


def require(mind: Mind, ability: str | None, what: str) -> None:
    """Refuse `what`, such as a parameter, unless some part of the mind has the `ability` that it needs."""
    if ability and not any(ability in part.abilities for part in mind.parts()):
        raise InputError(f"the mind {mind.name} would ignore {what}, which needs a mind with {ability}")


def _one_mind(given: Minds) -> Mind:
    if isinstance(given, Mind):
        return given
    if isinstance(given, str) or callable(given):
        return make_mind(given)
    return Team({f"family {number}": _one_mind(each) for number, each in enumerate(given, 1)})


def _seed(given: Seed) -> int:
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
        return replace(answer, value=None, missing=INVALID, beliefs=None)
