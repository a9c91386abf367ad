"""Packing societies into a batch, playing it, and unpacking them."""

from collections.abc import Sequence

import numpy as np

from . import plan as plans
from . import steps
from .coordinates import Coordinates
from .layout import Layout
from .population import CERTAIN
from .schedule import LOTS
from .simd import aligned

LONGEST_CALL = 1_000_000_000
"""Numbers that one call into compiled code may touch, so that Ctrl-C gets through."""


def advance(views: Sequence[Coordinates], layout: Layout, count: int, rule: int, rate: float) -> None:
    """Advance up to `layout.lanes` societies that have the same schedule, size and precision, and are at one step."""
    model = views[0].population
    batch = _packed(views, layout)
    plan = plans.empty(model.step_length, len(model.classes))
    schedule = model.schedule.key, model.schedule.pairs, model.schedule.starts
    stride = max(1, LONGEST_CALL // (model.step_length * batch.records[0].size + 10_000))
    has_turnover = any(view.population.levers.turnover for view in views)
    first, last = model.steps, model.steps + count
    while first < last:
        length = min(stride, last - first, model.season - first % model.season if has_turnover else count)
        newcomers = _newcomers(views, first, length)
        steps.kernel(layout, model.precision, rule)(first, length, rate, schedule, plan, batch, newcomers)
        first += length
    for lane, view in enumerate(views):
        population = view.population
        view.write_back(*layout.unpacked(batch.records[:-1, :, lane], len(view.down)))
        population.distrust[:] = batch.ties[:, :, 0, lane]
        population.variance[:] = batch.ties[:, :, 1, lane]
        if has_turnover:
            population.first_distrust[:] = batch.first_distrust[..., lane]
        population.steps = last


def _packed(views: Sequence[Coordinates], layout: Layout) -> steps.Batch:
    """Idle lanes hold zeros, which the rule leaves as they are."""
    model = views[0].population
    agents, dimensions = len(model.classes), len(views[0].down)
    levers = [view.population.levers for view in views]
    remembered = agents if any(each.forgetting or each.turnover for each in levers) else 0
    checked = len(model.issues) if any(each.calibration for each in levers) else 0
    size = layout.packed(np.zeros((1, dimensions)), np.zeros((1, dimensions, dimensions))).size

    def by_lane(*shape: int) -> np.ndarray:
        return aligned((*shape, layout.lanes), model.precision)

    batch = steps.Batch(
        records=by_lane(agents + 1, size),
        ties=by_lane(agents, agents, 2),
        first_distrust=by_lane(remembered, agents),
        seats=by_lane(agents, 3),
        forgetting=by_lane(),
        checks=by_lane(),
        truths=by_lane(checked),
        agenda=layout.agenda(views[0].issues, model.precision),
        waiting=np.zeros(agents, np.int32),
        desks=aligned((steps.DESKS,), model.precision),
    )
    for lane, view in enumerate(views):
        population = view.population
        batch.records[:-1, :, lane] = layout.packed(*view.opinions())
        batch.ties[:, :, 0, lane] = population.distrust
        batch.ties[:, :, 1, lane] = population.variance
        batch.seats[:, :2, lane] = population.prejudice @ [[0.5, 0.5], [0.5, -0.5]]
        batch.seats[:, 2, lane] = population.classes
        if remembered:
            batch.records[-1:, :, lane] = layout.packed(np.zeros((1, dimensions)), (view.down @ view.down.T)[None])
            batch.first_distrust[..., lane] = population.first_distrust
            batch.forgetting[lane] = population.levers.forgetting
        if checked:
            batch.checks[lane] = round(population.levers.calibration * LOTS)
            batch.truths[:, lane] = CERTAIN * population.truths
    return batch


def _newcomers(views: Sequence[Coordinates], first: int, count: int) -> steps.Newcomers:
    """They take their seats in the populations at once, since the kernel does not see outside the agenda's span."""
    none = np.zeros(0, np.int64)
    agents = len(views[0].population.classes)
    found = [steps.Newcomers(none, none, none, np.zeros((0, len(views[0].down))), np.zeros((0, 2, agents)))]
    for lane, view in enumerate(views):
        population = view.population
        if population.levers.turnover:
            when, seats, weights, distrust = population.arrivals(first, count)
            taken, latest = np.unique(seats[::-1], return_index=True)
            population.weights[taken] = weights[::-1][latest]
            if "covariance" in vars(population):
                population.covariance[taken] = np.eye(weights.shape[1])
            found.append(steps.Newcomers(when, np.full(len(when), lane), seats, weights @ view.down.T, distrust))
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = columns[0].argsort(kind="stable")
    return steps.Newcomers(*(column[order] for column in columns))
