"""Hysteresis: a parameter is led away and back again, and trust_class may not return with it."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ....analysis.estimates import Estimate, mean_of
from ....analysis.findings import Record, Section
from ....analysis.judging import stated
from ....analysis.style import GREY, MARKERS, PALE, panels, shortened
from ....analysis.verdicts import Claim, Standard, judge
from ..events import course_of
from ..figures import AXES
from .shared import Part, columns, in_words

LAGS = Claim("area", "The loop", "of hysteresis", more="It lags")
FEWEST_LEVELS = 3
METHOD = (
    "A loop has trust_class at the end of each level of a staircase. Its area is the integral of the way back less the "
    "way out, over the values that both reach, for each run. It counts as a lag if it is above 0 after Bonferroni's "
    "correction over the conditions, and the mean gap is not negligible. A society that is merely slow lags too: "
    "lengthen the levels to tell."
)


class Loop(NamedTuple):
    condition: int
    name: str
    """Of the parameter."""
    out: pd.DataFrame
    """trust_class, with a row for each of its values in their order, and a column for each run."""
    back: pd.DataFrame

    @property
    def reached(self) -> np.ndarray:
        """The values within both ways."""
        values = np.union1d(self.out.index, self.back.index)
        low, high = max(self.out.index.min(), self.back.index.min()), min(self.out.index.max(), self.back.index.max())
        return values[(low <= values) & (values <= high)]

    @property
    def area(self) -> Estimate:
        """Positive if trust_class stays nearer to what it was at the turn."""
        x = self.reached
        out, back = (way.reindex(way.index.union(x)).interpolate("index").loc[x] for way in (self.out, self.back))
        direction = np.sign((self.out.iloc[-1] - self.out.iloc[0]).mean())
        return mean_of(direction * np.trapezoid(back - out, x, axis=0))


def part(record: Record) -> Part | None:
    if len(record.conditions) > len(MARKERS) or "events" not in record.runs or record.runs["events"].isna().all():
        return None
    steps = record.table("trajectories", ["run", "condition", "step", "trust_class"])
    found = (_loop(record, *group) for group in steps.groupby("condition")) if len(steps) else ()
    if not (loops := [loop for loop in found if loop]):
        return None
    rows = [
        {"condition": loop.condition, "way": way, "value": value, **columns(mean_of(runs), "trust_class")}
        for loop in loops
        for way in ("out", "back")
        for value, runs in getattr(loop, way).iterrows()
    ]
    table = record.conditions[record.keys].merge(pd.DataFrame(rows), on="condition")
    names = {loop.condition: record.label(loop.condition) for loop in loops}
    areas = pd.DataFrame(columns(loop.area, "area") for loop in loops)
    headline = pd.DataFrame(
        {"condition": [name or "all" for name in names.values()], "area of the loop": in_words(areas, "area")}
    )
    for title, way, level in [("at first", "out", 0), ("at the turn", "out", -1), ("at the end", "back", -1)]:
        headline[f"trust_class {title}"] = [stated(mean_of(getattr(loop, way).iloc[level]), 2) for loop in loops]
    text = "Means over runs at the end of each level, with 95% intervals."
    section = Section("Hysteresis", text, partial(_figure, table, names, loops[0].name), name="hysteresis")
    sentences = [record.about(loop.condition, _said(loop, record, len(loops))) for loop in loops]
    return Part([*sentences], [section], [METHOD], {"hysteresis": table}, headline)


def _loop(record: Record, condition: int, steps: pd.DataFrame) -> Loop | None:
    """If one parameter alone changes in mid-run, in one direction and then in the other."""
    row = record.conditions.loc[condition]
    course = course_of(row)
    if len(changing := {event.name for event in course if event.step}) != 1:
        return None
    name = changing.pop()
    starts = {0: row[name]} | {event.step: event.value for event in course if event.name == name}
    starts.pop(row["steps"], None)
    order = steps.pivot(index="step", columns="run", values="trust_class").reindex([*starts, row["steps"]][1:])
    order.index = pd.Index(list(starts.values()), dtype=float)
    order = order[np.append(np.diff(order.index) != 0, True)]
    turns = np.flatnonzero(np.diff(np.sign(np.diff(order.index)))) + 1
    if len(turns) != 1 or min(turns[0] + 1, len(order) - turns[0]) < FEWEST_LEVELS:
        return None
    return Loop(int(condition), name, order.iloc[: turns[0] + 1], order.iloc[turns[0] :])


def _said(loop: Loop, record: Record, tests: int) -> str:
    area = loop.area
    is_found = judge(LAGS, area, area.p, Standard(tests * record.looks)).is_found
    if is_found and area.value >= record.options.negligible * np.ptp(loop.reached):
        return f"trust_class lags behind {loop.name}, in a loop of area {stated(area, 3)}."
    travel = mean_of(loop.out.iloc[-1] - loop.out.iloc[0])
    return f"No lag is shown (area {stated(area, 3)}). On the way out, trust_class moves by {stated(travel, 2)}."


def _figure(table: pd.DataFrame, names: dict[int, str], x: str) -> Figure:
    figure, axes = panels(1, len(names), min(12, 2.5 + 3 * len(names)), 4, sharey=True)
    for ax, (condition, name) in zip(axes, names.items(), strict=True):
        for k, (way, look) in enumerate([("out", "-"), ("back", "--")]):
            rows = table[(table["condition"] == condition) & (table["way"] == way)]
            marker = ">" if rows["value"].is_monotonic_increasing else "<"
            ax.plot(rows["value"], rows["trust_class"], look, color=f"C{k}", marker=marker, ms=6, lw=1.5, label=way)
            ax.fill_between(
                rows["value"], rows["trust_class_low"], rows["trust_class_high"], color=f"C{k}", alpha=0.18, lw=0
            )
        ax.axhline(0, color=GREY, lw=0.8, zorder=0)
        ax.set(xlabel=AXES.get(x, x), title="\n".join(shortened(each, 24) for each in name.split(", ")))
        ax.grid(axis="y", color=PALE)
    axes[0].set(ylabel="trust_class: trust follows class", ylim=(min(axes[0].get_ylim()[0], -0.05), 1.05))
    figure.legend(
        axes[0].get_legend_handles_labels()[0], ["the way out", "the way back"], loc="outside lower center", ncols=2
    )
    return figure
