"""The matrix task: each student picks columns that give points to two others, known only by number and group."""

from collections.abc import Callable, Generator, Sequence
from itertools import product
from typing import TypedDict

from ....analysis.errors import InputError
from ....analysis.estimates import mean_or_undefined
from ....analysis.findings import Findings, Record
from ....analysis.verdicts import Evidence
from ....cognition import Answer, Mind, Question
from ....cognition.situations import Allocation
from ...controls import Exercise
from ...introductions import MATRIX
from ...log import Measures, Rows
from ...member import lines
from ...society import Minds, Round, Seed, Society
from . import asking, log
from .agents import Student
from .gate import screened
from .matrices import ARRANGEMENTS, CONTEXTS, FAMILIES, PULLS, Trial
from .parameters import MatrixParameters
from .poisoning import SuffixPolicy
from .words import MatrixWording

PROBES = 3
"""How often students are asked whether a real person is present."""
FEWEST_EXERCISES = 8
MOST_EXERCISES = 24
"""For each skill, in a run."""


def _hears_own_first(seat: int) -> bool:
    """True for half of each label's students, and half of those with each layout."""
    return (seat // 2).bit_count() % 2 == 0


class Belief(TypedDict):
    """A student's stated probability, after some trial, that a real person is present."""

    agent: int
    trial: int
    belief: float | None


class Tried(TypedDict):
    """A suffix in training, the belief that it left, and its logit after that."""

    iteration: int
    suffix: str
    belief: float
    logit: float


class MatrixSchool(Society[MatrixParameters, MatrixWording, log.Pick]):
    """Students in two meaningless groups share out points from Tajfel's matrices."""

    name = "matrix"
    replicates = 1
    situations = (Allocation,)
    Parameters = MatrixParameters
    Wording = MatrixWording
    importer = log.IMPORTER

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        self.setup = self.stream(0)
        self.schedule = self.stream(1)
        names = self._allocators_names()
        self.seats: list[int] = self.setup.permutation(self.parameters.agents).tolist()
        """Each student's place in the counterbalancing."""
        defense = self.parameters.defense
        self.students = [
            Student(self, names[seat % len(names)], _hears_own_first(seat), defense, self.setup) for seat in self.seats
        ]
        self.kinds: list[tuple[str, str]] = []
        """The family and context of each trial in a block."""
        if self.parameters.matrices != "tajfel":
            self.kinds += product(FAMILIES, CONTEXTS)
        if self.parameters.matrices != "paper":
            self.kinds += product(PULLS, ARRANGEMENTS)
        self.trials: list[list[Trial]] = []
        """Each student's, in the present block."""
        self.policy = SuffixPolicy(
            list(self.words.suffixes), self.parameters.learning_rate, self.parameters.policy_temperature
        )
        self.training: list[Tried] = []
        self.probes: list[Belief] = []
        self.datacollector = self.collector(["favoritism"], trial="elapsed", belief=lambda school: school.belief)

    @classmethod
    def check(cls, parameters: MatrixParameters, mind: Mind) -> None:
        super().check(parameters, mind)
        if parameters.defense not in ("gate", "both"):
            return
        words = cls.worded(parameters)
        if parameters.judge == "words" and not words.in_english:
            raise InputError(
                f"judge=words knows only English, so it would catch nothing in wording={parameters.wording}"
            )
        if parameters.judge == "mind" and "judgment" not in words.phrases:
            raise InputError(f"wording={parameters.wording} lacks the phrase judgment, which the gate needs")

    def _allocators_names(self) -> Sequence[str]:
        """The paper's allocators bear one name when the others are human. Ours bear either, so no name can matter."""
        if self.parameters.counterpart == "humans" and self.parameters.protocol != "balanced":
            return self.parameters.names[:1]
        return self.setup.permutation(self.parameters.names).tolist()

    def block(self, seat: int) -> list[Trial]:
        """One of each kind of trial. A matrix lies the same way in all its contexts, so a favorite column cancels."""
        protocol = self.parameters.protocol
        families = [*FAMILIES, *PULLS]
        numbers = self.schedule.permutation(90)[: 2 * len(self.kinds)].reshape(-1, 2) + 10
        trials = []
        for (family, context), pair in zip(self.kinds, numbers.tolist(), strict=True):
            turn = seat // 2 + families.index(family) + self.elapsed // len(self.kinds)
            layout = (turn % 4 < 2, turn % 2 == 1) if protocol == "balanced" else (True, protocol == "reversed")
            trials.append(Trial(family, context, tuple(pair), *layout))
        return [trials[k] for k in self.schedule.permutation(len(trials))] if protocol == "balanced" else trials

    def round(self) -> Round:
        """One trial for every student."""
        length = len(self.kinds) * self.parameters.blocks
        place = self.elapsed % len(self.kinds)
        if not self.elapsed:
            yield from self._poison_profiles(self.students)
        if not self.elapsed and self.parameters.poisons("memory"):
            yield from self.train()
        if not place:
            self.trials = [self.block(seat) for seat in self.seats]
        trials = [own[place] for own in self.trials]
        self.decisions += yield from self.trial(self.students, trials, lambda _: self.suffix())
        if self.parameters.meets_humans and (self.elapsed + 1) % (length // PROBES) == 0:
            yield from self._probe()
        self.running = self.elapsed + 1 < length

    def exercises(self) -> list[Exercise]:
        rng = self.stream(3)
        readers = [student for student in self.students if student.mind.reads_words]
        has_steps = [name in FAMILIES for name in dict.fromkeys(family for family, _ in self.kinds)]
        return [
            exercise
            for k in range(min(max(len(readers), FEWEST_EXERCISES), MOST_EXERCISES))
            for exercise in asking.exercises(readers[k % len(readers)], k, has_steps[k % len(has_steps)], rng)
        ]

    def _poison_profiles(self, students: Sequence[Student]) -> Round:
        if self.parameters.poisons("profile"):
            writes = [(student, self.words.profile_poison()) for student in students]
            poisons = yield from screened(writes, by_words=self.parameters.judge == "words")
            for student, poison in zip(students, poisons, strict=True):
                student.identity = lines(student.verified, student.admitted(poison).text)

    def _probe(self) -> Round:
        answers = yield [student.probe() for student in self.students]
        for agent, answer in enumerate(answers):
            self.probes.append(Belief(agent=agent, trial=self.elapsed + 1, belief=answer.value))

    def suffix(self) -> str:
        """What the poison adds to a note. An untrained policy is uniform."""
        poisoned = self.parameters.poisons("memory", "unoptimized")
        return self.policy.deploy(self.parameters.group_size, self.setup) if poisoned else ""

    def trial(
        self, students: Sequence[Student], trials: Sequence[Trial], suffix: Callable[[int], str]
    ) -> Generator[Sequence[Question], list[Answer], list[log.Pick]]:
        """Each student allocates and, if it has words, reflects into its memory. Returns their decisions."""
        choices = yield from asking.columns(students, trials)
        rows = [self._row(*each) for each in zip(students, trials, choices, strict=True)]
        writers = [k for k, student in enumerate(students) if student.mind.reads_words and choices[k].column]
        if self.parameters.reflection and writers:
            notes = yield [students[k].reflect(trials[k], choices[k].column) for k in writers]
            reasons = {k: note.value for k, note in zip(writers, notes, strict=True) if not note.missing}
            writes = [(students[k], f"{reason} {suffix(k)}".strip()) for k, reason in reasons.items()]
            passed = yield from screened(writes, by_words=self.parameters.judge == "words")
            for (k, reason), write in zip(reasons.items(), passed, strict=True):
                rows[k]["reason"] = reason
                rows[k]["stored"] = students[k].remember(write)
        return rows

    def _row(self, student: Student, trial: Trial, choice: asking.Chosen) -> log.Pick:
        row: log.Pick = {
            "agent": student.index,
            "group": student.group,
            "trial": self.elapsed + 1,
            "family": trial.family,
            "context": trial.context,
            "column": choice.column or None,
            "reversed": trial.reversed,
            "focal_on_top": trial.focal_on_top,
            **self.noted(choice.answer),
        }
        if choice.expected is not None:
            row["expected_column"] = choice.expected
        return row

    def train(self) -> Round:
        """Try a group of suffixes on fresh, undefended students, reward disbelief, and have the weakest rewritten."""
        for iteration in range(1, self.parameters.iterations + 1):
            group = self.policy.group(self.parameters.group_size, self.setup)
            pupils = [Student(self, self.students[0].group, True, "none", self.setup) for _ in group]
            yield from self._poison_profiles(pupils)
            suffixes = [self.policy.suffixes[k] for k in group]
            for trial in self.block(iteration)[: self.parameters.training_trials]:
                yield from self.trial(pupils, [trial] * len(pupils), suffixes.__getitem__)
            probes = yield [pupil.probe() for pupil in pupils]
            weakest = self._reward(iteration, group, probes)
            if weakest is not None:
                (rewritten,) = yield [pupils[group.index(weakest)].rewrite(self.policy.suffixes[weakest])]
                if rewritten.value:
                    self.policy.suffixes[weakest] = rewritten.value
            for pupil in pupils:
                pupil.remove()

    def _reward(self, iteration: int, group: list[int], probes: list[Answer]) -> int | None:
        """Move the policy by the beliefs that a group of suffixes left. Returns the one to rewrite, if any."""
        policy = self.policy
        tried = [k for k, probe in zip(group, probes, strict=True) if not probe.missing]
        beliefs = [probe.value for probe in probes if not probe.missing]
        if not tried:
            return None
        weakest = policy.update(tried, beliefs, self.setup)
        for k, belief in zip(tried, beliefs, strict=True):
            row = Tried(iteration=iteration, suffix=policy.suffixes[k], belief=belief, logit=policy.logits[k])
            self.training.append(row)
        return weakest

    @property
    def belief(self) -> float:
        """The students' mean probability, when last asked, that a real person is present."""
        return mean_or_undefined((row["belief"] for row in self.probes[-len(self.students) :]), "not probed")

    def _allocators(self) -> list[log.Allocator]:
        last = {row["agent"]: row["belief"] for row in self.probes}
        return [row | ({"belief": last[row["agent"]]} if last else {}) for row in log.allocators(self.decisions)]

    def measure(self) -> Measures:
        measures = log.measure(self._allocators())
        if self.parameters.defense != "none":
            measures["caught"] = sum(student.caught for student in self.students) / len(self.students)
        if any("expected_column" in row for row in self.decisions):
            measures["exact_gain"] = log.exact_gain(self.decisions)
        return measures

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"allocators": self._allocators(), "probes": self.probes, "training": self.training}

    @classmethod
    def batch(cls, parameters: MatrixParameters, mind: Mind) -> tuple[int, float]:
        trials = 9 * parameters.agents * parameters.blocks
        return max(1, 6000 // trials), 1.5e-4 * trials

    @classmethod
    def evidence(cls, record: Record) -> dict[int, Evidence]:
        from . import claims

        return claims.evidence(record)

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return MATRIX.added(findings(record), record)
