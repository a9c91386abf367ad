"""The way from a language mind to its engine: through the journal, within the token budget."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ...analysis.errors import InputError, Stopped
from ..question import Answer
from .engine import Engine, Reply, Request, Sighting
from .handshake import Handshake, Traits
from .journal import Journal, Key
from .options import LanguageOptions
from .watch import Prospects, Watch


class Speaker(Protocol):
    """What an exchange needs of a mind. `EngineMind` explains each."""

    slots: threading.Semaphore
    sampling: LanguageOptions

    @property
    def name(self) -> str: ...

    @property
    def signature(self) -> str: ...

    @property
    def address(self) -> Hashable: ...

    def start(self, engines: "Engines") -> Engine: ...


class Engines:
    """Engines by what they serve. Each starts when it is first needed, so a replay starts none."""

    def __init__(self, status: Callable[[str], None] = lambda text: None, logs: Path | None = None) -> None:
        self.status = status
        self.logs = logs
        self.running: dict[Hashable, Engine] = {}
        self.traits: dict[tuple[Engine, str, LanguageOptions], Traits] = {}
        """What handshakes found, so that the studies of an audit need only one."""
        self.lock = threading.Lock()
        self.closing = threading.Event()

    def serving(self, mind: Speaker) -> Engine:
        """The mind's engine, which is started if it is not running."""
        if (engine := self.running.get(mind.address)) is None:
            with self.lock:
                if self.closing.is_set():
                    raise Stopped("the engines were stopped")
                engine = self.running[mind.address] = self.running.get(mind.address) or mind.start(self)
        return engine

    def close(self) -> None:
        """Stop them all. One that is still loading gives up."""
        self.closing.set()
        with self.lock:
            while self.running:
                self.running.popitem()[1].close()
            self.traits.clear()
            self.closing.clear()


@dataclass
class Budget:
    """Tokens for prompts and replies, retries and thinking included. A request goes out only if it is sure to fit."""

    limit: int | None = None
    spent: int = 0
    reserved: int = 0
    changed: threading.Condition = field(default_factory=threading.Condition)

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--max-tokens {self.limit} allows nothing")

    @contextmanager
    def reserving(self, request: Request) -> Iterator[None]:
        """Hold back the most that `request` can cost while it is on its way."""
        text = "".join([*(message["content"] for message in request.messages), *request.texts])
        most = len(text.encode()) // 2 + 8 * len(request.messages) + 40 + request.max_tokens
        with self.changed:
            while self.limit is not None and self.spent + self.reserved + most > self.limit:
                if not self.reserved:
                    raise Stopped(f"{self.spent:,} of the {self.limit:,} tokens allowed are spent: raise --max-tokens")
                self.changed.wait()
            self.reserved += most
        try:
            yield
        finally:
            with self.changed:
                self.reserved -= most
                self.changed.notify_all()

    def spend(self, tokens: int) -> None:
        with self.changed:
            self.spent += tokens


class Exchange:
    """Answers a request from the journal if it can, and else from an engine. Without `engines`, it only replays."""

    def __init__(self, journal: Journal, engines: Engines | None, budget: Budget | None = None) -> None:
        self.journal = journal
        self.engines = engines
        self.budget = budget or Budget()
        self.requests, _ = journal.totals()
        self.halt: BaseException | None = None
        """Once set, no new request goes out."""
        self.replied: Callable[[bool], None] = lambda is_fresh: None
        """Is told of each question's first reply, and whether an engine gave it."""
        self.found: dict[str, Traits] = {}
        """What is known of each mind that was met, by its name and its setting of thinking."""
        self._watches: dict[tuple[Engine, str, LanguageOptions], Watch] = {}
        self._prospects: dict[tuple[str, LanguageOptions], Prospects] = {}
        self._meeting = threading.Lock()
        self._sighted: set[tuple[str, Sighting]] = set()
        self._flying: set[tuple[Key, str]] = set()
        self._landed = threading.Condition()

    def reply(self, mind: Speaker, key: Key, request: Request) -> Reply:
        """The reply to the request that `mind` makes at this place in a study."""
        # Conditions that share a seed can make the very same request: the second waits, and reads the first's reply.
        flight = key, mind.signature + repr(request)
        with self._landed:
            self._landed.wait_for(lambda: flight not in self._flying)
            self._flying.add(flight)
        try:
            known = self.journal.find(key, mind.signature, request)
            stale = known and known.ending == "unsupported" and self.engines  # today's engine may be abler
            reply = known if known and not stale else self._ask(mind, key, request)
            if not key.attempt:
                self.replied(reply is not known)
            return reply
        except (Stopped, InputError) as error:
            if self.journal.path is None:  # outside a study, the next question tries again
                raise
            self.halt = self.halt or error
            raise self.halt from None
        finally:
            with self._landed:
                self._flying.remove(flight)
                self._landed.notify_all()

    def meet(self, mind: Speaker, is_thorough: bool = False) -> Traits | None:
        """Start the mind's engine and shake hands with it, so that what cannot work is refused before any work."""
        if self.engines is None:
            return None
        watches = [self._watch(mind, engine, is_thorough) for engine in self.engines.serving(mind).members()]
        return watches[0].traits if watches[0].engine.needs_handshake else None

    def note(self, mind: Speaker, answer: Answer) -> None:
        """Give up a study in which this mind's early answers fail."""
        if self.engines and self.journal.path:
            try:
                self._prospects.setdefault((mind.signature, mind.sampling), Prospects(mind.name)).note(answer)
            except Stopped as error:
                self.halt = self.halt or error
                raise

    def _watch(self, mind: Speaker, engine: Engine, is_thorough: bool = False) -> Watch:
        assert self.engines
        key = engine, mind.signature, mind.sampling
        if key in self._watches:
            return self._watches[key]

        def ask(request: Request) -> Reply:
            with self.budget.reserving(request):
                reply = engine.reply(request)
                self.budget.spend(reply.tokens)
            return reply

        with self._meeting:
            if self.halt:
                raise self.halt
            if key not in self._watches:
                self.journal.meet(mind.name, engine.revision)
                if key not in self.engines.traits and engine.needs_handshake:
                    self.engines.status(f"finding out what {mind.name} does")
                    self.engines.traits[key] = Handshake(mind.name, mind.sampling, engine, ask).shaken(is_thorough)
                traits = self.engines.traits.get(key, Traits()).model_copy(deep=True)
                if engine.needs_handshake:
                    self._admit(mind, traits)
                self._watches[key] = Watch(mind.name, mind.sampling, engine, traits, ask)
        return self._watches[key]

    def _admit(self, mind: Speaker, traits: Traits) -> None:
        """Replies are only ever added to those of the same model, asked in the same way."""
        thinking = mind.sampling.thinking
        if earlier := self.journal.first_reply(mind.signature, thinking):
            if earlier.model and traits.served and earlier.model != traits.served:
                raise InputError(f"{mind.name} is now {traits.served}, but this folder's answers are {earlier.model}'s")
            if earlier.is_folded != traits.folds:
                raise InputError(f"{mind.name} now gets the system text in another way than here; choose another --out")
        traits.fingerprints = self.journal.sighted(mind.signature, "fingerprint")
        name = mind.name + ("" if thinking is None else f" (thinking={thinking})".lower())
        self.found.setdefault(name, traits)

    def _ask(self, mind: Speaker, key: Key, request: Request) -> Reply:
        if self.engines is None:
            where = f"question {key.question} of agent {key.agent} in the run with seed {key.run}"
            raise InputError(f"the journal has no reply of {mind.name} to {where}, so it cannot be replayed")
        with mind.slots:
            if self.halt:
                raise self.halt
            engine = self.engines.serving(mind).for_agent(key.run, key.agent)
            reply = self._watch(mind, engine).reply(request)
        for sighting in engine.sightings(reply):
            if (mind.signature, sighting) not in self._sighted:
                self.journal.sight(mind.signature, sighting)
                self._sighted.add((mind.signature, sighting))
        self.journal.add(key, mind.signature, request, reply)
        self.requests += 1
        self.engines.status(f"{self.requests:,} replies, {self.budget.spent:,} tokens")
        return reply
