"""The report on a study with several wordings: each one, their spread, and an estimate pooled over them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from ...analysis.findings import FEW, Findings, Record, Section, number, with_interval
from ...analysis.pooling import Pooled, pooled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DRAWN = 6
METHOD = (
    "Over wordings, the wording is the unit: the pooled estimate is their plain mean, and the spread their standard "
    "deviation. Its 95% interval is the t interval over wordings, widened by the wordings' own mean uncertainty, "
    "since all of them meet the same societies. It speaks for wordings like these, and is wide if there are few."
)


@dataclass(frozen=True)
class Comparison:
    """One measure, in conditions that differ in their wording alone."""

    label: str
    measure: str
    rows: pd.DataFrame
    """Of the summary, indexed by wording."""
    pooled: Pooled
    chance: float

    @property
    def title(self) -> str:
        return f"{self.label}: {self.measure}" if self.label else self.measure


def add_wordings(findings: Findings, record: Record) -> pd.DataFrame:
    """Add to the `findings` on the minds that read words. Returns the table for wordings.csv."""
    comparisons = list(_comparisons(findings, record)) if "wording" in record.varied else []
    if not comparisons:
        return pd.DataFrame()
    leading = [each for each in comparisons if each.measure == comparisons[0].measure]
    if len(leading) <= FEW:
        findings.sentences += [_in_words(each) for each in leading]
    shown = pd.DataFrame([_shown(each) for each in comparisons[:40]]).fillna("")
    text = "Each wording's estimate, and all of them pooled, with 95% intervals. wordings.csv has every pooled one."
    findings.sections.insert(
        0, Section("Across wordings", text, partial(_figure, comparisons[:DRAWN]), shown, "wordings")
    )
    findings.method = [*findings.method, METHOD]
    return pd.DataFrame(
        {"condition": each.label, "measure": each.measure, **each.pooled._asdict(), "chance": each.chance}
        for each in comparisons
    )


def _comparisons(findings: Findings, record: Record) -> Iterator[Comparison]:
    from ...analysis.charts import slices

    for label, cells in slices(record, ["wording"]):
        if cells["mind"].iloc[0] not in record.readers:
            continue
        own = findings.summary[findings.summary["condition"].isin(cells.index)].dropna(subset="estimate")
        for measure in findings.main:
            rows = own[own["measure"] == measure]
            if len(rows) < 2:
                continue
            rows = rows.set_index(rows["condition"].map(cells["wording"]))
            halves = (rows["ci_high"] - rows["ci_low"]) / 2
            halves = halves.mask(halves.isna() & (rows["n"] > 1), 0)  # units that all agree leave no interval
            chance = float(rows["chance"].mean()) if "chance" in rows else float("nan")
            yield Comparison(label, measure, rows, pooled(rows["estimate"], halves), chance)


def _in_words(comparison: Comparison) -> str:
    whole = comparison.pooled
    lead = f"{comparison.label}: over" if comparison.label else "Over"
    chance = "" if pd.isna(comparison.chance) else f" against {number(comparison.chance, 2)} by chance"
    return (
        f"{lead} {whole.wordings} wordings, {comparison.measure} is {with_interval(whole._asdict(), 2)}{chance}; "
        f"single wordings give {number(whole.lowest, 2)} to {number(whole.highest, 2)}."
    )


def _shown(comparison: Comparison) -> dict[str, str]:
    return {
        "measure": comparison.title,
        "pooled": with_interval(comparison.pooled._asdict(), 2),
        "spread": number(comparison.pooled.spread, 2),
        **{f"wording={name}": with_interval(row, 2) for name, row in comparison.rows.iterrows()},
    }


def _figure(comparisons: list[Comparison]) -> "Figure":
    from ...analysis.style import BLUE, INK, ORANGE, PALE, panels, shortened

    heights = [len(each.rows) + 1 for each in comparisons]
    figure, axes = panels(len(comparisons), 1, 9, 0.32 * sum(heights) + 0.8 * len(heights), height_ratios=heights)
    for ax, each in zip(axes, comparisons, strict=True):
        rows = pd.concat([each.rows, pd.DataFrame([each.pooled._asdict() | {"chance": each.chance}], index=["pooled"])])
        for place, (_, row) in enumerate(rows.iterrows()):
            marker, color = ("D", INK) if place == len(each.rows) else ("o", BLUE)
            ax.plot([row["ci_low"], row["ci_high"]], [place, place], color=color)
            ax.plot(row["estimate"], place, marker, color=color)
        if not pd.isna(each.chance):
            ax.plot(rows["chance"], range(len(rows)), "|", color=ORANGE, ms=14, mew=2.5, label="chance")
        ax.set_yticks(range(len(rows)), [shortened(str(name), 30) for name in rows.index])
        ax.set(title=shortened(each.title, 80), ylim=(len(rows) - 0.5, -0.5))
        ax.grid(axis="y", color=PALE)
    marks, labels = axes[0].get_legend_handles_labels()
    if marks:
        figure.legend(marks, labels, loc="outside upper right")
    return figure
