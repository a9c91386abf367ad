"""One society as a page plays it: step by step, never making the page wait, and with the command that repeats it."""

import shlex
import threading
from collections import deque
from copy import copy
from pathlib import Path
from typing import Any, Self

from ...analysis.errors import InputError, Stopped
from ...analysis.findings import shown
from ...cognition import Answer, Declared, Mind, Question, make_mind
from ...cognition.language.exchange import Exchange
from ...cognition.language.journal import Journal
from ...cognition.language.mind import EngineMind
from ...scenarios import reopen
from ...scenarios.planning.plan import Plan
from ...scenarios.planning.study import load
from ...scenarios.store.folder import Folder
from ...sim import SOCIETIES
from .lessons import BY_GAME, Settings

GUESTS: dict[str, str] = {}
"""The minds given to `intergroup app`, as typed, by name. A page can choose among them, and can name no other."""
STARTED: dict[str, Mind] = {}
"""The same, with the engines that all pages share."""
PACE = 0.04
"""The opinion society changes fast at first, so each frame adds this share of the steps since anything was changed."""
OWN = ("game", "mind", "seed")
"""The settings that are no parameters."""


def mind_called(name: str) -> Mind:
    """A guest gets a journal and slots of its own, so that no hung request or old refusal outlasts Reset."""
    if name not in STARTED:
        if not name.isalpha():
            raise InputError(f"{name[:40]} is not among the minds that were given to intergroup app")
        return make_mind(name)
    mind = copy(STARTED[name])
    if isinstance(mind, EngineMind):
        mind.exchange = Exchange(Journal(), mind.exchange.engines)
        mind.slots = threading.Semaphore(mind.options.concurrency)
    return mind


def idle(settings: Settings) -> list[str]:
    """The settings that this game lacks, or that this mind would ignore."""
    declared = SOCIETIES.load(str(settings["game"])).Parameters
    mind = mind_called(str(settings["mind"]))
    needs = {name: declared.mark(name, "needs") for name in declared.defaults()}
    return [name for name in settings if name not in OWN and needs.get(name, "lacking") not in (None, *mind.abilities)]


class Play:
    def __init__(self, society: Any, options: Declared | None = None) -> None:
        society.discard()
        self.society = society
        self.options = options or society.Analysis()
        self.given: Settings = {}
        """The parameters that it began with."""
        self.words: list[str] = []
        """The rest of its command."""
        self.source = ""
        """How to get it, if it comes from a folder."""
        self.problem = ""
        self.is_busy = False
        self.exchange: tuple[Question, Answer] | None = None
        """The single exchange that is on show."""
        self.lock = threading.RLock()
        """Held while the society changes or is drawn, and not while a model thinks."""
        self._unseen: deque[tuple[Question, Answer]] = deque()
        self._answers: list[Answer] = []
        self._is_abandoned = False

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """The first run of the study that these settings describe."""
        game, name = str(settings["game"]), str(settings["mind"])
        if game not in SOCIETIES.ours:
            raise InputError(f"there is no game called {game[:40]}")
        left_out = {*OWN, *idle(settings)}
        given = BY_GAME.get(game, {}) | {key: value for key, value in settings.items() if key not in left_out}
        plan = Plan(load(game).changed(given, mind_called(name), seed=settings["seed"], replicates=1))
        run = next(plan.runs(set(), plan.entrants))
        play = cls(plan.society(mind=run.entrant.mind, rng=run.seed, **vars(run.parameters)))
        play.given = {key: value for key, value in run.parameters.changed().items() if key in given}
        play.words = [*(["--mind", GUESTS.get(name, name)] if name != "bayes" else []), "--seed", str(plan.seed)]
        return play

    @classmethod
    def stored(cls, folder: Path, run: int) -> Self:
        society = reopen(folder, run)
        play = cls(society, society.Analysis.checked(Folder(folder).manifest.study.analysis))
        play.source = f"intergroup.scenarios.reopen({str(folder)!r}, run={run})"
        return play

    @property
    def command(self) -> str:
        """With every change so far as an event."""
        if self.source:
            return self.source
        given = dict(self.given)
        if changes := {event[:2]: event for event in getattr(self.society, "changes", [])}:
            given["events"] = "/".join(f"{event}@{event.step}" for event in changes.values())
            given |= {key: value for key, value in self.society.parameters.changed().items() if key == "steps"}
        assignments = [f"{name}={shown(value)}" for name, value in given.items()]
        return shlex.join(["intergroup", "run", self.society.name, *assignments, *self.words, "--replicates", "1"])

    @property
    def running(self) -> bool:
        return self.society.running and not self.problem

    def abandon(self) -> None:
        """Ask no model anything more, since no page shows this play."""
        self._is_abandoned = True
        if isinstance(mind := self.society.mind, EngineMind):
            mind.exchange.halt = Stopped("the page has gone on")

    def change(self, name: str, value: float) -> None:
        """In the opinion society, from the end of the present step. One that is near its end gets more time."""
        society = self.society
        if self.is_busy or (society.waiting and society.mind.reads_words):
            raise InputError("Wait for the end of this step, or press Reset.")
        if society.waiting:
            self._step()
        setattr(society, name, value)
        steps = max(society.parameters.steps, society.elapsed + society.Parameters.defaults()["steps"] // 2)
        society.parameters = society.parameters.model_copy(update={"steps": steps})
        society.running = True

    def advance(self, is_slow: bool = False, is_single: bool = False) -> None:
        """Go on by a frame. In the opinion society that is several steps, or one if `is_slow`, or one exchange."""
        if self.is_busy or not self.running:
            return
        society = self.society
        if society.name == "opinion" and (is_single or society.mind.reads_words):
            self._in_time(self._exchange)
        elif society.name == "opinion" and not is_slow and society.mind.name != "random":
            since = society.elapsed - max((event.step for event in society.changes), default=0)
            for _ in range(1 + int(PACE * since)):
                self._step()
        else:
            self._in_time(self._step)

    def _in_time(self, work: Any) -> None:
        """A model is given a moment, and is then left to it in another thread."""
        if not self.society.mind.reads_words:
            return work()

        def guarded() -> None:
            try:
                work()
            except (InputError, Stopped) as error:
                self.problem = str(error)
            finally:
                self.is_busy = False

        self.is_busy = True
        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        thread.join(0.1)

    def _step(self) -> None:
        society = self.society
        self.exchange = None
        self._unseen.clear()
        if not society.mind.reads_words:
            return society.step() if society.running else None
        with self.lock:
            society.questions()
        while society.waiting and not self._is_abandoned:
            answers = society.consult(society.questions())
            with self.lock:
                society.apply(answers)

    def _exchange(self) -> None:
        """A batch is answered whole, shown one exchange at a time, and applied with its last."""
        society = self.society
        if not self._unseen:
            with self.lock:
                questions = society.questions()
            self._answers = society.consult(questions)
            self._unseen.extend(pair for pair in zip(questions, self._answers, strict=True) if pair[0].situation)
        with self.lock:
            self.exchange = self._unseen.popleft() if self._unseen else None
            if not self._unseen:
                society.apply(self._answers)
