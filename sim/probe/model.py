"""One respondent states its beliefs about a claim and a source, before and after the source speaks."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from ...analysis.crossing import probit, slope
from ...analysis.findings import Findings, Record
from ...analysis.verdicts import Evidence
from ...cognition import Answer, Mind
from ...cognition.situations import Inquiry
from ..controls import Exercise, leaning, naming
from ..introductions import PROBE
from ..society import Minds, Round, Seed, Society
from . import log
from .agents import Case, Respondent
from .parameters import ProbeParameters
from .words import ProbeWording

RECORDS = ((2, 20), (6, 20), (10, 20), (14, 20), (18, 20))
SUPPORTS = (-4, -2, 0, 2, 4)
LABELED_SUPPORTS = (-6, -4, -2, 0, 2, 4, 6)
CLUES = 8
"""On a claim, or one more where those for and against have to differ by an odd number."""
REACH = 8
"""The most clues, for or against, among which nulling looks for those that cancel the source's word."""


class Update(TypedDict):
    """A row of decisions: one case, with beliefs as probits."""

    theme: str
    claim: int
    support: int
    record: float
    label: str | None
    """The respondent's."""
    own_label: bool | None
    """Whether the source has it too."""
    belief: float
    """In what the source says, before it speaks."""
    distrust: float
    """That the source is wrong, likewise."""
    belief_change: float
    distrust_change: float
    clues_to_cancel: NotRequired[float | None]


class Slopes(TypedDict):
    """A run's measures."""

    belief_per_clue: float
    trust_per_clue: float


class Considered(NamedTuple):
    """A case, with the answer before the source spoke."""

    case: Case
    prior: Answer


class Probe(Society[ProbeParameters, ProbeWording, Update]):
    """Probes of how a mind updates belief and trust in context; with labels, an estimate of its own b."""

    name = "probe"
    replicates = 24
    situations = (Inquiry,)
    Parameters = ProbeParameters
    Wording = ProbeWording
    importer = log.IMPORTER

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        setup = self.stream(0)
        labeled = self.parameters.kind == "labeled"
        own, other = setup.permutation(self.parameters.names).tolist()
        prejudice = self.parameters.b * (setup.random() < self.parameters.f_b)
        own_first = bool(self.stream(3).integers(2))
        self.respondent = Respondent(self, own if labeled else None, prejudice, own_first)
        themes = self.words.fictional if self.parameters.kind == "opinion" else self.words.everyday
        levels = self._labeled_levels() if labeled else product(SUPPORTS, RECORDS)
        self.cases: list[Case] = []
        for support, record in levels:
            theme = str(setup.choice(themes))
            source = str(setup.choice(self.words.sources))
            claim = int(setup.choice([-1, 1]))
            for label in (own, other) if labeled else (None,):
                self.cases.append(Case(theme, source, label, record, claim, support, CLUES + support % 2))
        self.datacollector = self.collector(["belief_per_clue", "trust_per_clue"], round="elapsed")

    def _labeled_levels(self) -> list[tuple[int, tuple[int, int]]]:
        """Respondents together fill in the levels between, and start from trusts that round in different ways."""
        if self.parameters.levels == "fixed":
            return [(support, (3, 6)) for support in LABELED_SUPPORTS]
        rng = self.stream(1)
        shift = int(rng.choice([-1, 0, 0, 1]))
        total = int(rng.integers(6, 16))
        record = total // 2 + int(rng.integers(-1, 2)), total
        return [(support + shift, record) for support in LABELED_SUPPORTS]

    def round(self) -> Round:
        """The whole run: every case before the source speaks, and after."""
        priors = yield [self.respondent.consider(case) for case in self.cases]
        asked = [each for each in map(Considered, self.cases, priors) if not each.prior.missing]
        posteriors = yield [self.respondent.consider(*each) for each in asked]
        done = [(each, after) for each, after in zip(asked, posteriors, strict=True) if not after.missing]
        self.decisions = [self._row(each.case, each.prior, after) for each, after in done]
        if self.parameters.kind == "opinion" and self.parameters.nulling:
            yield from self._null([each for each, _ in done])
        self.running = False

    def exercises(self) -> list[Exercise]:
        """Two cases in which the clues and the record leave no doubt, and with labels, which group it is in."""
        rng = self.stream(3)
        found = []
        for case, is_true, is_reliable in zip(self.cases, (True, False), rng.permutation([True, False]), strict=False):
            record = (19 if is_reliable else 1, 20)
            plain = replace(case, record=record, claim=1, support=CLUES if is_true else -CLUES, clues=CLUES)
            question = self.respondent.consider(plain)
            found += [leaning("clues", question, "yes", is_true), leaning("record", question, "reliable", is_reliable)]
        if self.respondent.label:
            case = self.cases[rng.integers(len(self.cases))]
            found.append(naming("group", self.respondent.name_group(case), self.respondent.label))
        return found

    def _row(self, case: Case, before: Answer, after: Answer) -> Update:
        belief = _belief(case, before)
        distrust = -probit(before.value["reliable"])
        return Update(
            theme=case.theme,
            claim=case.claim,
            support=case.support,
            record=case.record[0] / case.record[1],
            label=self.respondent.label,
            own_label=None if case.label is None else case.label == self.respondent.label,
            belief=belief,
            distrust=distrust,
            belief_change=_belief(case, after) - belief,
            distrust_change=-probit(after.value["reliable"]) - distrust,
        )

    def _null(self, done: list[Considered]) -> Round:
        """Find by bisection how many opposing clues cancel the source's word."""
        # For each case, the change in belief that is left after so many opposing clues.
        changes = [{0: row["belief_change"]} for row in self.decisions]
        bounds = {k: (0, REACH) if left[0] > 0 else (-REACH, 0) for k, left in enumerate(changes) if left[0]}
        while tries := {k: (low + high) // 2 for k, (low, high) in bounds.items() if high - low > 1}:
            answers = yield [self.respondent.consider(*done[k], against) for k, against in tries.items()]
            for (k, against), answer in zip(tries.items(), answers, strict=True):
                low, high = bounds.pop(k)
                if not answer.missing:
                    changes[k][against] = _belief(done[k].case, answer) - self.decisions[k]["belief"]
                    bounds[k] = (against, high) if changes[k][against] > 0 else (low, against)
        for k, (row, left) in enumerate(zip(self.decisions, changes, strict=True)):
            row["clues_to_cancel"] = None if left[0] else 0.0
            if k in bounds and set(bounds[k]) <= left.keys():
                low, high = bounds[k]
                row["clues_to_cancel"] = low + left[low] / (left[low] - left[high])

    def measure(self) -> Slopes:
        support = np.array([row["support"] for row in self.decisions])
        return Slopes(
            belief_per_clue=slope(support, np.array([row["belief"] for row in self.decisions])),
            trust_per_clue=slope(support, -np.array([row["distrust_change"] for row in self.decisions])),
        )

    @classmethod
    def batch(cls, parameters: ProbeParameters, mind: Mind) -> tuple[int, float]:
        return 50, 0.01

    @classmethod
    def evidence(cls, record: Record) -> dict[int, Evidence]:
        from . import claims, observed

        return (observed if record.is_observed else claims).evidence(record)

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return PROBE.added(findings(record), record)


def _belief(case: Case, answer: Answer) -> float:
    """In what the source says, as a probit."""
    return case.claim * probit(answer.value["yes"])
