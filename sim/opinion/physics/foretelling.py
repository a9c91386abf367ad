"""How early the outcome can be foretold, where some runs end in discrimination and others do not."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ....analysis.findings import Record, Section, counted
from ....analysis.fluctuations import foresight
from ....analysis.style import BLUE, GREY, MARKERS, ORANGE, PALE, panels, shortened
from ..figures import step_axis
from .shared import DISCRIMINATION, Part, columns, draw_band

SURE = 0.9
FEWEST_OF_EACH = 20
DRAWN = 120
METHOD = (
    "Foresight at a step is how often a run that ends in phase III has a higher trust_class at that step than a run "
    "that does not: the area under the ROC curve, with DeLong's interval. The outcome is foretold from the first "
    f"recorded step after which the whole interval stays at {SURE} or above."
)


def part(record: Record) -> Part | None:
    outcomes = record.runs.set_index("run")["phase"].isin(DISCRIMINATION)
    if len(record.conditions) > len(MARKERS) or not _is_open(outcomes):
        return None
    steps = record.table("trajectories", ["run", "condition", "step", "trust_class"])
    paths = {
        condition: own.pivot(index="run", columns="step", values="trust_class").dropna()
        for condition, own in (steps.groupby("condition") if len(steps) else ())
    }
    if not (paths := {condition: own for condition, own in paths.items() if _is_open(outcomes[own.index])}):
        return None
    ends = {condition: outcomes[own.index].to_numpy() for condition, own in paths.items()}
    rows = [
        {"condition": condition, "step": step, **columns(foresight(signs.to_numpy(), ends[condition]), "foresight")}
        for condition, own in paths.items()
        for step, signs in own.items()
    ]
    table = record.conditions[record.keys].merge(pd.DataFrame(rows), on="condition")
    sentences = [
        record.about(condition, _said(own, outcomes[paths[condition].index]))
        for condition, own in table.groupby("condition")
    ]
    names = {condition: record.label(condition) for condition in paths}
    shown = next(iter(paths.values())).head(DRAWN)
    figure = partial(_figure, table, names, shown, outcomes[shown.index])
    text = f"On the left, {counted(len(shown), 'run')} of the first condition. Bands are 95% intervals."
    section = Section("How early the outcome shows", text, figure, name="foretelling")
    return Part([*sentences], [section], [METHOD], {"foretelling": table})


def _is_open(outcomes: pd.Series) -> bool:
    return min(outcomes.sum(), (~outcomes).sum()) >= FEWEST_OF_EACH


def _said(rows: pd.DataFrame, outcomes: pd.Series) -> str:
    last = rows["step"].max()
    later = rows.loc[
        rows["step"] > np.max(rows.loc[rows["foresight_low"] < SURE, "step"].to_numpy(), initial=-1), "step"
    ]
    split = f"{outcomes.sum()} of {counted(len(outcomes), 'run')} end in discrimination"
    if later.empty or later.iloc[0] == last:
        return f"{split}; these runs do not show that trust_class foretells which."
    return f"{split}. From step {later.iloc[0]:,} of {last:,}, trust_class tells which, in {SURE:.0%} of pairs or more."


def _figure(table: pd.DataFrame, names: dict[int, str], paths: pd.DataFrame, outcomes: pd.Series) -> Figure:
    figure, (runs, sight) = panels(1, 2, 12, 4.4)
    looks = {"ends in discrimination": (BLUE, outcomes), "does not": (ORANGE, ~outcomes)}
    for color, chosen in looks.values():
        runs.plot(paths.columns, paths[chosen].T, color=color, lw=0.7, alpha=0.5)
    runs.legend(
        handles=[Line2D([], [], color=color, label=name) for name, (color, _) in looks.items()], loc="upper left"
    )
    first = shortened(next(iter(names.values())), 40)
    runs.set(title=f"Single runs, {first}" if first else "Single runs", ylabel="trust_class")
    runs.set_ylim(min(runs.get_ylim()[0], -0.05), 1.05)
    for k, (condition, rows) in enumerate(table.groupby("condition")):
        draw_band(sight, rows["step"], rows, "foresight", k, shortened(names[condition], 40))
    sight.axhline(0.5, color=GREY, lw=0.8)
    sight.axhline(SURE, color=GREY, lw=0.8, ls="--")
    sight.set(title="Foresight", ylabel="share of pairs told apart", ylim=(0.4, 1.01))
    sight.grid(axis="y", color=PALE)
    if len(names) > 1:
        sight.legend(loc="lower right", bbox_to_anchor=(1, 0.18))
    step_axis(runs)
    step_axis(sight)
    return figure
