"""Which interventions prevent discrimination and which undo it: each course of events against a run without any."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ....analysis import charts
from ....analysis.contrasts import contrast
from ....analysis.estimates import Estimate, mean_of, proportion
from ....analysis.findings import Record, Section
from ....analysis.judging import stated
from ....analysis.style import BLUE, GREEN, GREY, INK, PALE, PURPLE, VERMILION, panels, shortened
from ....analysis.verdicts import Claim, Outcome, Standard, judge
from .. import claims
from ..events import parsed
from .shared import DISCRIMINATION, Part, columns, in_words, titled

CHANGES = Claim("change", "The change", "of a change", more="It rises", less="It falls")
LOOKS = {
    "removes it": (GREEN, "o"),
    "reverses it": (PURPLE, "D"),
    "weakens it": (BLUE, "v"),
    "changes little": (GREY, "s"),
    "strengthens it": (VERMILION, "^"),
    "is not settled": (INK, "x"),
}
MOST_STARTS, MOST_ROWS = 4, 60
METHOD = (
    "Each course of events is set against the same societies without any, run by run. It removes discrimination if the "
    "whole interval of trust_class lies within the negligible size, and reverses it if agents come to trust the other "
    "class more. Otherwise it weakens or strengthens it if the change passes a paired t test and is not negligible, "
    "and changes little if the whole interval of the change is negligible. Tests and these bounds are corrected over "
    "the courses by Bonferroni's method; the intervals shown are plain 95% ones."
)


def part(record: Record) -> Part | None:
    if "events" not in record.varied or len(record.conditions) > charts.MAX_PLANES * MOST_ROWS * MOST_STARTS:
        return None
    runs = {condition: own.set_index("seed") for condition, own in record.groups()}
    standard = Standard(len(record.conditions) * record.looks)
    found, tables = Part(method=[METHOD]), []
    for label, cells in charts.slices(record, ["events"]):
        controls, courses = cells.index[cells["events"].isna()], cells["events"].dropna()
        if controls.empty or courses.empty:
            continue
        control = mean_of(runs[controls[0]]["trust_class"])
        if not (control.value > 0 and judge(claims.favoritism(record), control, control.p, standard).is_found):
            found.sentences.append(record.about(controls[0], "No discrimination is shown that events could remove."))
            continue
        rows = [
            {"condition": condition, **_course(text), **_outcome(runs[condition], control, record, standard)}
            for condition, text in courses.items()
        ]
        tables.append(table := pd.DataFrame(rows))
        if len(tables) <= charts.MAX_PLANES:
            found.sentences += _said(table, control, label)
            text = "The line is trust_class without any intervention. Bars and its band are 95% intervals."
            figure = partial(_figure, table, control)
            found.sections.append(
                Section(titled("Interventions", label), text, figure, name=f"interventions-{len(tables)}")
            )
    if tables:
        table = found.tables["interventions"] = record.conditions[record.keys].merge(pd.concat(tables), on="condition")
        shown = table.head(MOST_ROWS)
        found.headline = shown[record.keys].assign(
            trust_class=in_words(shown, "trust_class", 2),
            **{"share in phase III": in_words(shown, "discriminating", 2)},
            verdict=shown["verdict"],
        )
    return found if found.sentences else None


def _course(text: str) -> dict[str, object]:
    """When it starts, and what it does from then on."""
    events = parsed(text)
    start = events[0].step
    is_at_once = events[-1].step == start
    return {"start": start, "intervention": " and ".join(map(str, events)) if is_at_once else text}


def _outcome(runs: pd.DataFrame, control: Estimate, record: Record, standard: Standard) -> dict[str, object]:
    level = mean_of(runs["trust_class"])
    change = contrast(control, level)
    return {
        **columns(level, "trust_class"),
        **columns(change, "change"),
        **columns(proportion(runs["phase"].isin(DISCRIMINATION)), "discriminating"),
        **columns(mean_of(runs["opinion_trust"]), "opinion_trust"),
        "verdict": _verdict(level, change, record, standard.tests),
    }


def _verdict(level: Estimate, change: Estimate, record: Record, tests: int) -> str:
    least = record.options.negligible
    standard = Standard(looks=tests, margin=least)
    left = judge(claims.favoritism(record), level, level.student_p() * tests, standard)
    moved = judge(replace(CHANGES, least=least), change, change.p * tests, standard)
    if left.outcome is Outcome.WITHIN:
        return "removes it"
    if left.is_found and level.value < 0:
        return "reverses it"
    if moved.is_found:
        return "weakens it" if change.value < 0 else "strengthens it"
    is_same = change.n > 1 and change.value == change.error == 0
    return "changes little" if moved.outcome is Outcome.WITHIN or is_same else "is not settled"


def _when(start: int) -> str:
    return f"From step {start:,}" if start else "From the start"


def _said(table: pd.DataFrame, control: Estimate, label: str) -> list[str]:
    prefix = f"{label}: " if label else ""
    sentences = [f"{prefix}Without any intervention, trust_class ends at {stated(control, 2)}."]
    for start, own in list(table.groupby("start"))[:MOST_STARTS]:
        lists = own.groupby("verdict")["intervention"].agg("; ".join)
        parts = [f"What {verdict}: {lists[verdict]}." for verdict in list(LOOKS)[:3] if verdict in lists]
        nothing = [] if "removes it" in lists else ["Nothing is shown to remove it."]
        sentences.append(f"{prefix}{_when(start)} on. " + " ".join([*nothing, *parts]))
    return sentences


def _figure(table: pd.DataFrame, control: Estimate) -> Figure:
    starts = sorted(table["start"].unique())[:MOST_STARTS]
    names = list(table.loc[table["start"].isin(starts), "intervention"].unique())[:MOST_ROWS]
    figure, axes = panels(
        1, len(starts), min(12, 4.5 + 3.5 * len(starts)), 1.7 + 0.27 * len(names), sharex=True, sharey=True
    )
    for ax, start in zip(axes, starts, strict=True):
        ax.axvline(0, color=GREY, lw=0.8)
        ax.axvline(control.value, color=INK, lw=1)
        ax.axvspan(*np.nan_to_num(control.interval, nan=control.value), color=PALE)
        for verdict, rows in table[(table["start"] == start) & table["intervention"].isin(names)].groupby("verdict"):
            color, marker = LOOKS[str(verdict)]
            places = rows["intervention"].map(names.index)
            ax.hlines(places, rows["trust_class_low"], rows["trust_class_high"], color=color, lw=2)
            ax.plot(rows["trust_class"], places, marker, color=color, ms=7)
        ax.set(title=_when(start), xlabel="trust_class at the end", ylim=(len(names) - 0.5, -0.5))
        ax.grid(axis="y", color=PALE)
        ax.locator_params("x", nbins=5)
    axes[0].set_yticks(range(len(names)), [shortened(name, 40) for name in names])
    used = [(name, *look) for name, look in LOOKS.items() if name in set(table["verdict"])]
    marks = [Line2D([], [], color=color, marker=marker, ls="", label=name) for name, color, marker in used]
    marks.append(Line2D([], [], color=INK, lw=1, label="no intervention"))
    figure.legend(handles=marks, loc="outside lower center", ncols=len(marks), columnspacing=1, handletextpad=0.4)
    return figure
