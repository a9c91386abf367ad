"""What a worker does: play a few runs and pack what they leave."""

import gc
import os
import signal
import threading
import time
from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from ...analysis.errors import InputError, Stopped
from ...sim.society import Society
from ...sim.transcript import first_attempts, placed
from ..planning.plan import Run
from ..store.manifest import Value, stored
from ..store.parts import Outcome, Part, column_of, pack


def play(kind: type[Society], runs: Sequence[Run]) -> Part:
    """Play some runs of one society, and pack them."""
    return pack(outcomes(kind, runs))


def outcomes(kind: type[Society], runs: Sequence[Run]) -> list[Outcome]:
    """A run that fails is stored with its error, and the rest go on."""
    societies: list[Society] = []
    try:
        societies.extend(kind(mind=run.entrant.mind, rng=run.seed, **vars(run.parameters)) for run in runs)
        for traced in (False, True):
            kind.play([each for each, run in zip(societies, runs, strict=True) if _traced(run) == traced], traced)
        return [_outcome(run, society) for run, society in zip(runs, societies, strict=True)]
    except (Stopped, InputError):
        raise
    except Exception as error:
        if len(runs) > 1:  # find which of them failed
            return [outcome for run in runs for outcome in outcomes(kind, [run])]
        return [Outcome(_row(runs[0]) | {"error": f"{type(error).__name__}: {error}"})]
    finally:
        for society in societies:
            society.discard()
            society.__dict__.clear()  # frees its arrays now; its agents would keep them until a full collection


def _traced(run: Run) -> bool:
    return run.keep in ("trajectories", "all")


def _row(run: Run) -> dict[str, Value]:
    options = run.entrant.mind.options
    values = {
        "run": run.number,
        "condition": run.condition,
        "mind": run.entrant.label,
        "replicate": run.replicate,
        "seed": run.seed,
        **{column_of(name): value for name, value in vars(run.parameters).items()},
        **{f"mind.{name}": value for name, value in options if not options.mark(name, "transport")},
    }
    return {name: stored(value) for name, value in values.items()}


def _outcome(run: Run, society: Society) -> Outcome:
    row = _row(run) | {"questions": society.answered or None, "tokens": society.tokens or None}
    if society.turns:
        row |= first_attempts(society.turns)._asdict()
    tables = society.tables() | ({"trajectories": society.trajectory()} if _traced(run) else {})
    state = society.state() if run.keep in ("states", "all") else {}
    turns = placed(society.turns, run.number, run.condition)
    return Outcome(row, society.measures(), tables, state, society.missing, turns)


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
