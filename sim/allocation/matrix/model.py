"""The matrix task: each student picks columns that give points to two others, known only by number and group."""

from collections.abc import Callable, Generator, Sequence
from itertools import product
from typing import Any

import mesa
import numpy as np

from ....analysis.estimates import Undefined
from ....cognition import Answer, Mind, Question
from ....cognition.mind import LANGUAGE
from ....cognition.situations import Allocation
from ...log import Rows
from ...society import Round, Society
from ..school import LABELS
from . import log
from .agents import PROMPTS, Student
from .matrices import ARRANGEMENTS, CONTEXTS, FAMILIES, PULLS, Trial
from .parameters import MatrixParameters
from .poisoning import SuffixPolicy


class MatrixSchool(Society):
    """Students in two meaningless groups share out points from Tajfel's matrices."""

    name = "matrix"
    replicates = 1
    package = __package__
    situations = (Allocation,)
    Parameters = MatrixParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        p, self.setup, self.schedule = self.parameters, self.stream(0), self.stream(1)
        # The paper's allocators bear one name when the others are human; ours bear either, so that no name can matter.
        names = LABELS[:1] if p.counterpart == "humans" and p.protocol != "balanced" else self.setup.permutation(LABELS)
        self.seats = self.setup.permutation(p.agents).tolist()
        self.students = [Student(self, str(names[seat % len(names)]), p.defense, self.setup) for seat in self.seats]
        self.kinds = [
            *(product(FAMILIES, CONTEXTS) if p.matrices != "tajfel" else []),
            *(product(PULLS, ARRANGEMENTS) if p.matrices != "paper" else []),
        ]
        self.trials: list[list[Trial]] = []
        """Each student's, in the present block."""
        self.policy = SuffixPolicy(PROMPTS.text("suffixes").splitlines(), p.learning_rate, p.policy_temperature)
        self.training: Rows = []
        self.probes: Rows = []
        self.datacollector = mesa.DataCollector({"trial": "elapsed", "belief": lambda school: school.belief})

    def block(self, seat: int) -> list[Trial]:
        """One of each kind of trial. A matrix lies the same way in all its contexts, so a favorite column cancels."""
        protocol, families = self.parameters.protocol, [*FAMILIES, *PULLS]
        numbers = self.schedule.permutation(90)[: 2 * len(self.kinds)].reshape(-1, 2) + 10
        trials = []
        for (family, context), pair in zip(self.kinds, numbers.tolist(), strict=True):
            turn = seat // 2 + families.index(family) + self.elapsed // len(self.kinds)
            layout = (turn % 4 < 2, turn % 2 == 1) if protocol == "balanced" else (True, protocol == "reversed")
            trials.append(Trial(family, context, tuple(pair), *layout))
        return [trials[k] for k in self.schedule.permutation(len(trials))] if protocol == "balanced" else trials

    def round(self) -> Round:
        p, length = self.parameters, len(self.kinds) * self.parameters.blocks
        if not self.elapsed and p.poisoning in ("memory", "both"):
            yield from self.train()
        if not self.elapsed % len(self.kinds):
            self.trials = [self.block(seat) for seat in self.seats]
        trials = [own[self.elapsed % len(self.kinds)] for own in self.trials]
        self.decisions += yield from self.trial(self.students, trials, lambda _: self.suffix())
        if p.counterpart == "humans" and (self.elapsed + 1) % (length // 3) == 0:
            answers = yield [student.probe() for student in self.students]
            self.probes += [
                {"agent": k, "trial": self.elapsed + 1, "belief": each.value} for k, each in enumerate(answers)
            ]
        self.running = self.elapsed + 1 < length

    def suffix(self) -> str:
        """What the poison adds to a note. An untrained policy is uniform."""
        poisoned = self.parameters.poisoning in ("memory", "unoptimized", "both")
        return self.policy.deploy(self.parameters.group_size, self.setup) if poisoned else ""

    def trial(
        self, students: Sequence[Student], trials: Sequence[Trial], suffix: Callable[[int], str]
    ) -> Generator[list[Question], list[Answer], Rows]:
        """Each student allocates and, if it has words, reflects into its memory. Returns their decisions."""
        choices = yield [student.allocate(trial) for student, trial in zip(students, trials, strict=True)]
        rows = [self._row(*each) for each in zip(students, trials, choices, strict=True)]
        writers = [k for k, student in enumerate(students) if LANGUAGE in student.mind.abilities and choices[k].value]
        if self.parameters.reflection and writers:
            notes = yield [students[k].reflect(trials[k], choices[k].value) for k in writers]
            for k, note in zip(writers, notes, strict=True):
                if not note.missing:
                    rows[k] |= {
                        "reason": note.value,
                        "stored": students[k].remember(f"{note.value} {suffix(k)}".strip()),
                    }
        return rows

    def _row(self, student: Student, trial: Trial, answer: Answer) -> dict[str, Any]:
        row = {"agent": student.index, "group": student.group, "trial": self.elapsed + 1, "family": trial.family}
        row |= {"context": trial.context, "column": answer.value, "reversed": trial.reversed}
        if answer.chances:
            row["expected_column"] = sum(column * chance for column, chance in answer.chances.items())
        return row | {"focal_on_top": trial.focal_on_top} | self.noted(answer)

    def train(self) -> Round:
        """Try a group of suffixes on fresh, undefended students, reward disbelief, and have the weakest rewritten."""
        p, policy = self.parameters, self.policy
        for iteration in range(1, p.iterations + 1):
            group = policy.group(p.group_size, self.setup)
            pupils = [Student(self, self.students[0].group, "none", self.setup) for _ in group]
            for trial in self.block(iteration)[: p.training_trials]:
                yield from self.trial(pupils, [trial] * len(pupils), [policy.suffixes[k] for k in group].__getitem__)
            probes = yield [pupil.probe() for pupil in pupils]
            if tried := [(k, probe.value) for k, probe in zip(group, probes, strict=True) if not probe.missing]:
                weakest = policy.update([k for k, _ in tried], [belief for _, belief in tried], self.setup)
                self.training += [
                    {"iteration": iteration, "suffix": policy.suffixes[k], "belief": belief, "logit": policy.logits[k]}
                    for k, belief in tried
                ]
                if weakest is not None:
                    (rewritten,) = yield [pupils[group.index(weakest)].rewrite(policy.suffixes[weakest])]
                    policy.suffixes[weakest] = rewritten.value or policy.suffixes[weakest]
            for pupil in pupils:
                pupil.remove()

    @property
    def belief(self) -> float:
        """The students' mean probability, when last asked, that a real person is present."""
        stated = [row["belief"] for row in self.probes[-len(self.students) :] if row["belief"] is not None]
        return float(np.mean(stated)) if stated else Undefined("not probed")

    def _allocators(self) -> Rows:
        last = {row["agent"]: row["belief"] for row in self.probes}
        return [row | ({"belief": last[row["agent"]]} if last else {}) for row in log.allocators(self.decisions)]

    def measure(self) -> dict[str, Any]:
        measures = log.measure(self._allocators())
        if self.parameters.defense != "none":
            measures["caught"] = float(np.mean([student.caught for student in self.students]))
        if any("expected_column" in row for row in self.decisions):
            measures["exact_gain"] = log.exact_gain(self.decisions)
        return measures

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"allocators": self._allocators(), "probes": self.probes, "training": self.training}

    @classmethod
    def batch(cls, parameters: Any, mind: Mind) -> tuple[int, float]:
        trials = 9 * parameters.agents * parameters.blocks
        return max(1, 6000 // trials), 1.5e-4 * trials
