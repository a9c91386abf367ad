"""What a worker does: play a few runs and pack what they leave."""

import gc
import os
import signal
import threading
import time
from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from ...analysis.errors import InputError, Stopped
from ...sim.companions import Companions
from ...sim.society import Society
from ...sim.transcript import first_attempts, placed
from ..planning.plan import Run
from ..store.manifest import Value, stored
from ..store.parts import BYSTANDER, Outcome, Part, column_of, pack


def play(kind: type[Society], runs: Sequence[Run]) -> Part:
    """Play some runs of one society, and pack them."""
    return pack(outcomes(kind, runs))


def outcomes(kind: type[Society], runs: Sequence[Run]) -> list[Outcome]:
    """A run that fails is stored with its error, and the rest go on."""
    societies: list[Society] = []
    companions: list[Society] = []
    try:
        societies.extend(kind(mind=run.entrant.mind, rng=run.seed, **vars(run.parameters)) for run in runs)
        controls = [Companions.of(society) for society in societies]
        companions = [each for own in controls for each in own.arms().values()]
        for traced in (False, True):
            kind.play([each for each, run in zip(societies, runs, strict=True) if _traced(run) == traced], traced)
        Society.play(companions, traced=False)
        return [
            _with_controls(outcome_of(run, each), own) for run, each, own in zip(runs, societies, controls, strict=True)
        ]
    except (Stopped, InputError):
        raise
    except Exception as error:
        if len(runs) > 1:  # find which of them failed
            return [outcome for run in runs for outcome in outcomes(kind, [run])]
        return [Outcome(_row(runs[0]) | {"error": f"{type(error).__name__}: {error}"})]
    finally:
        for society in societies + companions:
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


def outcome_of(run: Run, society: Society) -> Outcome:
    """What is stored of a society that has been played."""
    row = _row(run) | {"questions": society.answered or None, "tokens": society.tokens or None}
    if society.turns:
        row |= first_attempts(society.turns)._asdict()
    tables = society.tables() | ({"trajectories": society.trajectory()} if _traced(run) else {})
    state = society.state() if run.keep in ("states", "all") else {}
    turns = placed(society.turns, run.number, run.condition)
    return Outcome(row, society.measures(), tables, state, society.missing, turns)


def _with_controls(outcome: Outcome, companions: Companions) -> Outcome:
    """A run's own counts and measures stay those of its members."""
    if not (arms := companions.arms()):
        return outcome
    outcome.row["control_questions"] = sum(each.answered for each in arms.values())
    outcome.row["control_tokens"] = sum(each.tokens for each in arms.values()) or None
    for arm, each in arms.items():
        outcome.turns = [*outcome.turns, *placed(each.turns, outcome.row["run"], outcome.row["condition"], arm)]
    if examination := companions.examination:
        outcome.tables = {**outcome.tables, "exercises": examination.marks}
    if bystanders := companions.bystanders:
        row = Outcome({"questions": bystanders.answered}, bystanders.measures(), missing=bystanders.missing).flat()
        tables = bystanders.tables() | {"runs": [row]}
        outcome.tables = {**outcome.tables, **{BYSTANDER + name: rows for name, rows in tables.items()}}
    return outcome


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
