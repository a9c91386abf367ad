"""The one seam for speed: when and how an opinion society hands whole steps to the compiled kernel."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...cognition import Mind, kernel
from ...cognition.rules.bayes import Bayes, Hebbian
from .agents import OpinionAgent
from .parameters import OpinionParameters

Rule = tuple[int, float]
HOOKS = frozenset({"meetings", "round", "questions", "apply", "consult"})
"""The society's methods that the kernel does without, and `play` also without these:"""
DRIVERS = frozenset({"step", "collect", "run", "run_model"})
AGENT_HOOKS = frozenset({"ask", "distrust", "group", "hear", "learn", "opinion", "prejudice", "say", "stance", "trust"})
MIND_HOOKS = frozenset({"answer", "decide", "listen"})
CHECKPOINTS = 60
BATCH_BYTES, WIDE_BATCH_BYTES = 50_000_000, 250_000_000
"""What a batch's societies may take: as a rule, and where fewer of them would leave lanes idle."""


@cache
def _overrides(kind: type, base: type, hooks: frozenset[str]) -> bool:
    return any(getattr(kind, hook) is not getattr(base, hook) for hook in hooks)


def _altered(thing: Any, base: type, hooks: frozenset[str]) -> bool:
    return _overrides(type(thing), base, hooks) or not hooks.isdisjoint(vars(thing))


def _rule(mind: Mind) -> Rule | None:
    if not MIND_HOOKS.isdisjoint(vars(mind)):
        return None
    if type(mind) is Hebbian:
        return kernel.HEBBIAN_OPINION if mind.options.trust == "bayes" else kernel.HEBBIAN, mind.options.rate
    return (kernel.BAYES, 0.0) if type(mind) is Bayes else None


def rule(society: Any, base: type) -> Rule | None:
    """The kernel's rule for this society, or None if its minds or any override need the Python path."""
    if society.stated or _altered(society, base, HOOKS):
        return None
    agent: Any = OpinionAgent
    if any(_overrides(kind, agent, AGENT_HOOKS) for kind in set(map(type, society.members))):
        return None
    if not all(map(AGENT_HOOKS.isdisjoint, map(vars, society.members))):
        return None
    rules = {_rule(mind) for mind in {agent.mind for agent in society.members}}
    return rules.pop() if len(rules) == 1 else None


def play(societies: Sequence[Any], base: type, traced: bool) -> list[Any]:
    """Run to the end, together, the societies that the kernel can honor. Returns the others."""
    groups: dict[Any, list[Any]] = defaultdict(list)
    others = []
    for society in societies:
        found = None if _overrides(type(society), base, DRIVERS) else rule(society, base)
        if found is None:
            others.append(society)
            continue
        moments = frozenset(event.step for event in society.parameters.course)
        groups[found, society.elapsed, society.parameters.steps, moments].append(society)
    for (found, elapsed, steps, moments), group in groups.items():
        for society in group:
            if not traced:
                society.datacollector = None
            society.prepare()
        stops = {steps, *moments, *(_checkpoints(steps, moments) if traced else [])}
        for stop in sorted(stop for stop in stops if stop > elapsed):
            kernel.advance([society.population for society in group], stop - group[0].elapsed, *found)
            for society in group:
                society.elapsed = stop
                society.collect()
    return others


def _checkpoints(steps: int, moments: frozenset[int]) -> list[int]:
    """Steps at which a study records a trajectory: densest at the start and after an event, where most happens."""
    starts = [start for start in {0, *moments} if start < steps]
    count = min(CHECKPOINTS, 2 * CHECKPOINTS // len(starts))
    return [start + round(offset) for start in starts for offset in np.geomspace(1, steps - start, count)]


def sharing(p: OpinionParameters, seed: int, replicate: int) -> OpinionParameters:
    """With the seed of the schedule that all conditions of a replicate share, and LANES replicates where they can."""
    if p.schedule == "own" or p.schedule_seed is not None:
        return p
    first = replicate - replicate % kernel.LANES if p.replicates_can_share else replicate
    return p.model_copy(update={"schedule_seed": _schedule_seed(seed, first)})


@lru_cache(maxsize=64)
def _schedule_seed(seed: int, replicate: int) -> int:
    return int(np.random.default_rng([seed, replicate]).integers(2**53))


def cohort(p: OpinionParameters) -> Hashable:
    """What runs need in common to share the lanes of a vector."""
    stops = p.steps, *(event.step for event in p.course)
    routing = p.routing, *(event for event in p.course if event.name == "routing")
    network = p.network, p.degree, p.rewiring, p.edges
    return p.schedule_seed, p.agents, p.issues, p.dimensions, p.precision, stops, routing, network


def batch(p: OpinionParameters, mind: Mind) -> tuple[int, float]:
    interactions, coordinates = p.steps * p.agents * (p.agents - 1), min(p.issues, p.dimensions)
    if _rule(mind) is None:
        return 1, interactions * 1e-4
    lanes = kernel.LANES if p.issues <= min(kernel.MAX_ISSUES, p.dimensions) else 1
    nanoseconds = 3 + coordinates**2 / 20 if lanes > 1 and p.schedule == "shared" else 30 + coordinates**2 / 15
    seconds = 0.001 + 0.008 * p.camps + 1e-9 * nanoseconds * interactions
    room = 8 * (p.agents * (4 * coordinates**2 + 2 * p.dimensions + 10 * p.agents + p.issues) + p.issues * p.dimensions)
    most = min(round(0.5 / seconds), BATCH_BYTES // room)
    fewest = min(lanes, WIDE_BATCH_BYTES // room)
    return max(1, fewest, most - most % lanes), seconds
