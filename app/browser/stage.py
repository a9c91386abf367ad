"""The model that SolaraViz drives: a society, built from the controls alone, that never makes the page wait."""

import threading
import time
from typing import Any

import mesa

from ...analysis.errors import InputError, Stopped
from ...cognition import Mind
from ...scenarios import reopen
from ...sim import SOCIETIES

GUESTS: dict[str, Mind] = {}
"""The minds given to `intergroup app`. A page can choose among them, and cannot name a model or a server itself."""
PACE = 0.04
"""The opinion society changes fast at first, so each frame adds this share of the steps so far."""


class Stage(mesa.Model):
    """`society` is a society's name or, with `run`, a result folder. What cannot be built leaves a `problem`."""

    def __init__(
        self, society: str = "opinion", mind: str = "bayes", run_seed: Any = 0, run: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(rng=0)
        self.society: Any = None
        self.problem, self.frame = "", 0
        self.memo: dict[str, Any] = {}
        """For a view to carry things from frame to frame."""
        self.lock, self.busy, self.abandoned = threading.RLock(), False, False
        try:
            if run is None:
                self.society = SOCIETIES.load(society)(mind=GUESTS.get(mind, mind), rng=run_seed, **kwargs)
            else:
                self.society = reopen(society, int(run))
            self.society.discard()
        except InputError as error:
            self.problem, self.running = str(error), False

    def abandon(self) -> None:
        """Ask no model anything more, since no page shows this stage."""
        self.abandoned = True

    def advance(self) -> None:
        """Go on by one frame."""
        society = self.society
        if self.busy:
            time.sleep(0.15)
        elif self.running and society.mind.reads_words:
            self.busy = True
            (waiting := threading.Thread(target=self._ask, daemon=True)).start()
            waiting.join(0.1)
        elif self.running:
            fast = society.name == "opinion" and not society.answered
            with self.lock:
                for _ in range(1 + int(PACE * society.elapsed * fast)):
                    if society.running:
                        society.step()
            self._stepped()

    def _ask(self) -> None:
        """One round, with the lock held only while the society changes and not while a model thinks."""
        society = self.society
        try:
            with self.lock:
                society.questions()
            while society.waiting and not self.abandoned:
                answers = society.consult(society.questions())
                with self.lock:
                    society.apply(answers)
        except (InputError, Stopped) as error:
            self.problem = str(error)
        finally:
            self._stepped()

    def _stepped(self) -> None:
        self.running = self.society.running and not self.problem
        self.steps = self.time = self.society.elapsed  # SolaraViz shows the first, and from Mesa 3.5 on the second
        self.frame, self.busy = self.frame + 1, False
