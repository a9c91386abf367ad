"""A plan's runs on dask.distributed. Tasks and parts travel whole, so no disk is shared."""

from collections.abc import Generator
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

from ...analysis.errors import InputError, Stopped
from ..planning.plan import Plan
from ..store.parts import Part
from .runner import batches, dispatch

if TYPE_CHECKING:
    from distributed import Client

QUEUE = 256
"""Tasks that wait at the scheduler, for workers that join later."""


def connected(address: str) -> "Client":
    """A client of the scheduler at `address`."""
    if not find_spec("distributed"):
        raise InputError("--cluster needs dask; in Intergroup's folder, run: pip install '.[cluster]'")
    from distributed import Client

    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no dask scheduler answers at {address}") from None


def on_cluster(plan: Plan, done: set[int], client: "Client") -> Generator[Part]:
    """The runs of rule minds. Dask repeats a dead worker's."""
    from cloudpickle import dumps, loads
    from distributed import KilledWorker

    ours = version("intergroup")

    def play(pickled: bytes) -> "Part":  # quoted, or the scheduler would have to import it
        """Each task checks its worker, since workers can join at any time. Until then it needs nothing of ours."""
        if (theirs := version("intergroup")) != ours:
            raise ImportError(f"one has {theirs}")
        return loads(pickled)()

    threads = cast(dict[str, int], client.nthreads())
    seats = [client.get_executor(pure=False)] * max(QUEUE, 2 * sum(threads.values()))
    try:
        yield from dispatch((partial(play, dumps(task)) for task, _ in batches(plan.society, plan.ruled(done))), seats)
    except ImportError as error:
        raise Stopped(f"every worker needs Intergroup {ours} and the study's own modules ({error})") from None
    except (KilledWorker, CancelledError, OSError) as error:
        raise Stopped(f"the cluster failed ({type(error).__name__})") from None
