"""`py:MODULE:FUNCTION`: a user's own agent, as a function from chat messages to text."""

import asyncio
import inspect
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import CancelledError
from copy import deepcopy
from importlib import import_module
from operator import attrgetter
from pathlib import Path

from ...analysis.errors import InputError, Stopped
from ..question import Agent
from .engine import CHARACTERS_PER_TOKEN, Engine, Reply, Request, Sighting
from .exchange import Engines
from .mind import EngineMind
from .options import AskingOptions


class Caller(Engine):
    """Calls a plain function in the threads that ask, and an async one on a single event loop."""

    needs_handshake = False

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self.name = name
        self.function = function
        self.seen = frozenset({Sighting("function", name)})
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def reply(self, request: Request) -> Reply:
        try:
            text = self.function(deepcopy(request.messages))
            if inspect.isawaitable(text):
                text = asyncio.run_coroutine_threadsafe(_awaited(text), self.loop).result()
        except (Exception, SystemExit, CancelledError) as error:
            raise Stopped(f"{self.name} raised {_described(error)}") from error
        if not isinstance(text, str):
            raise Stopped(f"{self.name} returned {type(text).__name__}, and has to return text")
        return Reply(
            text.encode(errors="replace").decode(),
            prompt_tokens=round(request.characters / CHARACTERS_PER_TOKEN),
            reply_tokens=round(len(text) / CHARACTERS_PER_TOKEN),
            is_estimated=True,
        )

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(_wind_up(), self.loop)


async def _awaited(text: Awaitable[object]) -> object:
    try:
        return await text
    except SystemExit as error:  # which would end the loop, and leave every caller waiting
        raise RuntimeError(f"it tried to exit with {error.code}") from error


async def _wind_up() -> None:
    """Calls that are still on their way end, so that no thread waits for them for ever."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    loop = asyncio.get_running_loop()
    loop.call_soon(loop.stop)


def _described(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {str(error)[:300]}{where}"


class Function(EngineMind[AskingOptions]):
    """py:MODULE:FUNCTION, your own agent: a function, plain or async, from chat messages to text.

    Its module is imported only when it has to answer, so reading or replaying a folder never runs it.
    """

    kind = "py"
    Options = AskingOptions

    def __init__(self, model: str, *, function: Agent | None = None, **options: object) -> None:
        module, _, name = model.rpartition(":")
        if not (module and name):
            raise InputError("name a function in a module, as in py:my_agent:reply")
        super().__init__(f"{module.removesuffix('.py')}:{name}", **options)
        self.function = function

    @property
    def address(self) -> Hashable:
        return self.kind, self.model, id(self.function)

    def _imported(self) -> Callable[..., object]:
        module, _, name = self.model.rpartition(":")
        if str(Path.cwd()) not in sys.path:
            sys.path.insert(0, str(Path.cwd()))
        try:
            found = attrgetter(name)(import_module(module.replace("/", ".")))
        except (Exception, SystemExit) as error:
            raise InputError(
                f"cannot import {self.model} from {Path.cwd()}: {type(error).__name__}: {error}"
            ) from error
        if not callable(found):
            raise InputError(f"{self.model} is not a function")
        return found

    def ready(self) -> None:
        _ = self.function or self._imported()

    def start(self, engines: Engines) -> Engine:
        return Caller(f"{self.kind}:{self.model}", self.function or self._imported())

    def look(self, before: set[Sighting]) -> set[Sighting]:
        """Nothing can be seen of it but its name."""
        return {Sighting("function", f"{self.kind}:{self.model}")}
