"""The one seam for speed: when and how an opinion society hands whole steps to the compiled kernel."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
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
BATCH_BYTES, WIDE_BATCH_BYTES = 50_000_000, 220_000_000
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
    if any(_altered(agent, OpinionAgent, AGENT_HOOKS) for agent in society.members):
        return None
    rules = {_rule(mind) for mind in {agent.mind for agent in society.members}}
    return rules.pop() if len(rules) == 1 else None


def play(societies: Sequence[Any], base: type, traced: bool) -> list[Any]:
    """Run to the end, together, the societies that the kernel can honor. Returns the others."""
    groups: dict[Any, list[Any]] = defaultdict(list)
    for society in societies:
        found = None if _overrides(type(society), base, DRIVERS) else rule(society, base)
        groups[found and (found, society.elapsed, society.parameters.steps, society.parameters.switch_step)].append(
            society
        )
    others = groups.pop(None, [])
    for (found, elapsed, steps, switch), group in groups.items():
        stops = {steps, switch or steps, *(_checkpoints(steps, switch or 0) if traced else [])}
        for stop in sorted(stop for stop in stops if stop > elapsed):
            kernel.advance([society.population for society in group], stop - group[0].elapsed, *found)
            for society in group:
                society.elapsed = stop
                society.datacollector = society.datacollector if traced else None
                society.collect()
    return others


def _checkpoints(steps: int, switch: int) -> list[int]:
    """Steps at which a study records a trajectory: densest at the start and after a switch, where most happens."""
    spans = [(start, steps - start) for start in {0, switch} if start < steps]
    return [start + round(offset) for start, length in spans for offset in np.geomspace(1, length, CHECKPOINTS)]


def batch(p: OpinionParameters, mind: Mind) -> tuple[int, float]:
    interactions, coordinates = p.steps * p.agents * (p.agents - 1), min(p.issues, p.dimensions)
    if _rule(mind) is None:
        return 1, interactions * 1e-4
    seconds = 0.003 + interactions * (1e-8 if p.issues <= 8 else 3e-8 + 1e-10 * coordinates**2)
    together = kernel.LANES * max(1, round(0.03 / seconds)) if p.issues <= 8 else max(1, round(0.5 / seconds))
    room = 8 * (p.agents * (p.dimensions**2 + 8 * p.agents + p.issues) + p.issues * p.dimensions)
    fewest = min(kernel.LANES, WIDE_BATCH_BYTES // room) if p.issues <= 8 else 1
    return min(max(1, fewest, BATCH_BYTES // room), together), seconds
