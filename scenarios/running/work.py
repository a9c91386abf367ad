"""What a worker does: play a few runs and pack what they leave."""

import gc
import os
import signal
import threading
import time
from collections.abc import Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from ...analysis.errors import InputError, Stopped
from ..planning.plan import Run, stored
from ..store.parts import Outcome, Part, pack


def play(kind: Any, runs: Sequence[Run]) -> Part:
    return pack(_outcomes(kind, runs))


def _outcomes(kind: Any, runs: Sequence[Run]) -> list[Outcome]:
    societies: list[Any] = []
    try:
        societies.extend(kind(mind=run.entrant.mind, rng=run.seed, **vars(run.parameters)) for run in runs)
        for traced in (False, True):
            kind.play([each for each, run in zip(societies, runs, strict=True) if _traced(run) == traced], traced)
        return [_outcome(run, society) for run, society in zip(runs, societies, strict=True)]
    except (Stopped, InputError):
        raise
    except Exception as error:
        if len(runs) > 1:  # find which of them failed
            return [outcome for run in runs for outcome in _outcomes(kind, [run])]
        return [Outcome(_row(runs[0]) | {"error": f"{type(error).__name__}: {error}"})]
    finally:
        for society in societies:
            society.discard()
            vars(society).clear()  # frees its arrays now; its agents would keep them until a full collection


def _traced(run: Run) -> bool:
    return run.keep in ("trajectories", "all")


def _row(run: Run) -> dict[str, Any]:
    place = {"run": run.number, "condition": run.condition, "mind": run.entrant.label}
    options = run.entrant.mind.options
    values = vars(run.parameters) | {
        f"mind.{k}": v for k, v in vars(options).items() if not options.mark(k, "transport")
    }
    return place | {"replicate": run.replicate, "seed": run.seed} | {k: stored(v) for k, v in values.items()}


def _outcome(run: Run, society: Any) -> Outcome:
    notes = {"questions": society.answered or None, "tokens": society.tokens or None}
    tables = society.tables() | ({"trajectories": society.trajectory()} if _traced(run) else {})
    state = society.state() if run.keep in ("states", "all") else {}
    return Outcome(_row(run) | notes, society.measures(), tables, state, society.missing)


def start_worker(parent: int) -> None:
    """Leave Ctrl-C to the main process, use one core, and end when the main process does, however that happens."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    gc.set_threshold(50_000)
    threading.Thread(target=watch, daemon=True).start()
