"""Putting one mind through its studies, a stage at a time, until every check is decided."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field

from ...cognition.language.exchange import Budget, Engines
from ..progress import Progress, Relay
from ..running.admission import Admission
from ..running.session import Means, carry_out
from ..store.folder import Folder
from . import card
from .studies import Trial, place


@dataclass
class Examination:
    """One mind's studies, which share one start of its engine."""

    number: int
    trials: Mapping[str, Trial]
    admission: Admission
    budget: Budget
    progress: Progress
    reused: dict[str, int] = field(default_factory=dict)
    """The runs that each study's folder held before."""
    studies: dict[str, card.Examined] = field(default_factory=dict)

    def carry_out(self) -> None:
        """Every open study takes a stage before any takes the next, so that a large bias anywhere shows early."""
        manifest = self.admission.folder.manifest
        assert manifest.audit
        waiting = list(self.trials)
        with closing(Engines(self.progress.status, self.admission.folder.path)) as engines:
            while waiting:
                name = waiting.pop(0)
                self._advance(name, engines)
                lines = self._lines(name)
                self.progress.say(_standing(name, self.studies[name], lines))
                if manifest.audit.until == "failure" and any(line.fails for line in lines):
                    return
                if any(line.is_open for line in lines) and not self.studies[name].counts["failed"]:
                    waiting.append(name)

    def _advance(self, name: str, engines: Engines) -> None:
        """A study that a folder holds is first taken up at the size that it has."""
        stages = self.trials[name].stages
        plan = self.admission.plans[place(self.number, name)]
        folder = Folder(self.admission.folder.path / place(self.number, name))
        is_first = name not in self.studies
        if stages and folder.exists:
            size = max(folder.manifest.study.replicates, max(folder.parts().finished(), default=0) + 1)
            plan = plan.resized(max(size, stages[0]) if is_first else min(each for each in stages if each > size))
        means = Means(engines, Relay(self.progress, with_notices=is_first), self.budget, keep_engines=True)
        was_unvouched = folder.exists and (is_first or folder.manifest.unvouched)
        with folder.opened():
            reused = carry_out(plan, folder, means, self.admission.unvouched and was_unvouched, stages)
        self.reused.setdefault(name, reused)
        self.studies[name] = card.examined(folder)
        beside = folder.beside
        if beside.exists or any(line.may_echo for line in self._lines(name)):
            with beside.opened():
                carry_out(plan.for_bystanders(), beside, means, self.admission.unvouched and was_unvouched, stages)
            self.studies[name] = card.examined(folder)

    def _lines(self, name: str) -> list[card.Line]:
        return [line for line in card.lines(self.studies, self.admission.folder.manifest) if line.study == name]


def _standing(name: str, study: card.Examined, lines: list[card.Line]) -> str:
    failed = ", ".join(line.check for line in lines if line.fails)
    found = f"; found: {failed}" if failed else ""
    undecided = sum(line.is_open for line in lines)
    state = f"{undecided} of {len(lines)} checks open" if undecided else "done"
    return f"  {name}, after {study.questions:,} questions: {state}{found}"
