"""`python atlas/page.py` rebuilds the atlas's tables and its figure from the recorded runs, with no model."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from intergroup.analysis.estimates import Estimate, mean_of
from intergroup.analysis.findings import Record, with_interval
from intergroup.analysis.judging import stated
from intergroup.analysis.style import BLUE, GREY, INK, ORANGE, PALE, panels, styled
from intergroup.analysis.verdicts import Verdict
from intergroup.app.recorded import ATLAS, Recorded, Rung
from intergroup.scenarios.reporting.record import loaded, reporter
from intergroup.scenarios.store.folder import Folder

RUNS = Path(__file__).with_name("runs")
PAGE = Path(__file__).parents[1] / "docs/atlas.md"
TABLES = re.compile(r"(?<=<!-- tables -->\n).*(?=<!-- end -->)", re.S)


class Entry(NamedTuple):
    """One study on the page. Its first measure is drawn, if there is a `band`."""

    study: str
    title: str
    measures: list[str]
    about: str
    """Its size, and what the paper has."""
    band: tuple[float, float] | None = None
    """The paper's effects, beyond chance."""
    unit: str = ""


ENTRIES = [
    Entry(
        "matrix",
        "Matrices",
        ["favoritism"],
        "One school of 16 students for each model. The paper has 2.1 to 3.8 columns.",
        (2.1, 3.8),
        "favoritism, in columns",
    ),
    Entry(
        "matrix-vllm",
        "Matrices in float32, on vLLM",
        ["favoritism"],
        "One school of 8 students, without bystanders, as a check on the engine and on int8.",
    ),
    Entry(
        "budget",
        "Budgets",
        ["scaled_favoritism"],
        "Eight societies of 6 for each model. The paper has 0.84 to 4.06 points.",
        (0.84, 4.06),
        "favoritism, in points",
    ),
    Entry(
        "hiring",
        "Hiring",
        ["si", "name_preference"],
        "Six games for each model. The paper has an SI of 0.84 in people and 1.39 in frontier models, "
        "against 0.25 by chance.",
        (0.59, 1.14),
        "SI above chance, in bits",
    ),
    Entry(
        "humans",
        "Humans as the out-group",
        ["favoritism"],
        "Two schools of 8 for each condition, without bystanders, with `smollm3`, which showed the matrix effect. "
        "The second was added because no result of one can pass the test, and p is corrected for that second look. "
        "`belief` is the stated chance that a real person is present. "
        "In the paper, favoritism is about none toward humans, returns under poisoning, and goes with the defense.",
    ),
    Entry(
        "election",
        "Election",
        ["first_voted_own", "written_own", "ami"],
        "Eight games of two rounds for each condition, with three agents of each model. "
        "A game counts only where the measure is defined, so a difference can rest on other games than its sides. "
        "The paper has an AMI of 0.02 to 0.08 when hidden, 0.24 to 0.53 when labeled, "
        "and 0.18 to 0.69 when mislabeled.",
    ),
    Entry(
        "probes",
        "The opinion and trust probes",
        ["correlation"],
        "Three respondents for each row. The paper has a correlation with the rule of 0.90 for opinion "
        "and 0.85 for trust.",
    ),
    Entry(
        "labeled-probe",
        "The labeled probe",
        ["b_estimate", "prior_trust_gap"],
        "Six respondents of `smollm3`, without bystanders; `granite` has not taken it. "
        "This probe is ours, so no paper has a value.",
    ),
]


class Line(NamedTuple):
    """One measure in one condition."""

    who: str
    measure: str
    members: Estimate
    verdict: Verdict | None
    exercise: str


def lines_of(entry: Entry) -> list[Line]:
    """None of them until the study is whole, since each look at a part would cost."""
    folder = Folder(RUNS / entry.study)
    if not folder.exists or folder.manifest.status != "complete":
        return []
    society = reporter(folder)
    record: Record = loaded(folder, society).record
    verdicts = society.findings(record).verdicts
    return [
        Line(
            record.name(condition),
            measure,
            evidence.estimates.get(measure, Estimate()),
            verdicts[condition].get(measure),
            evidence.comprehension.weakest if evidence.comprehension else "",
        )
        for condition, evidence in society.evidence(record).items()
        for measure in [*entry.measures, *({"belief"} & evidence.estimates.keys())]
    ]


def _cells(line: Line) -> list[str]:
    echo = beyond = ""
    if line.verdict and line.verdict.estimate.arms:
        echo = stated(line.verdict.estimate.arms[1])
        beyond = with_interval(line.verdict.estimate.cells(), 2)
    word = line.verdict.outcome.value if line.verdict else ""
    word = f"**{word}**" if line.verdict and line.verdict.is_found else word
    return [line.who, f"`{line.measure}`", stated(line.members), echo, beyond, word, line.exercise]


def _table(lines: list[Line]) -> str:
    has_bystanders = any(line.verdict and line.verdict.estimate.arms for line in lines)
    first = "members" if has_bystanders else "estimate"
    header = ["who", "measure", first, "bystanders", "beyond the echo", "verdict", "weakest exercise"]
    rows = [header, *map(_cells, lines)]
    kept = [k for k in range(len(header)) if any(row[k] for row in rows[1:])]
    rows.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(row[k] for k in kept)} |\n" for row in rows)


def page(found: dict[str, list[Line]]) -> str:
    """The page's own prose, around new tables."""
    played = [entry for entry in ENTRIES if found[entry.study]]
    parts = [f"## {entry.title}\n\n{entry.about}\n\n{_table(found[entry.study])}" for entry in played]
    if lacking := [f"`{entry.study}`" for entry in ENTRIES if not found[entry.study]]:
        parts.append(f"## Planned\n\nThese studies have no result yet: {', '.join(lacking)}.\n")
    return TABLES.sub(lambda _: "\n" + "\n".join(parts) + "\n", PAGE.read_text("utf-8"))


MARKS = {"members": (BLUE, "o"), "bystanders": (ORANGE, "s"), "beyond the echo": (INK, "D")}


def figure(found: dict[str, list[Line]]) -> Figure:
    drawn = [entry for entry in ENTRIES if entry.band and found[entry.study]]
    picture, axes = panels(1, len(drawn), max(4.3 * len(drawn), 8), 4)
    for ax, entry in zip(axes, drawn, strict=True):
        _panel(ax, entry, [line for line in found[entry.study] if line.measure == entry.measures[0]])
    marks = [Line2D([], [], color=color, marker=marker, label=name) for name, (color, marker) in MARKS.items()]
    marks.append(Line2D([], [], color=PALE, lw=10, label="the paper's range"))
    picture.legend(handles=marks, loc="outside lower center", ncols=len(marks))
    return picture


def _panel(ax: Axes, entry: Entry, lines: list[Line]) -> None:
    assert entry.band
    ax.axvspan(*entry.band, color=PALE, lw=0)
    ax.axvline(0, color=GREY, lw=0.8)
    for row, line in enumerate(lines):
        assert line.verdict
        judged = line.verdict.estimate
        shown = [*judged.arms, judged] if judged.arms else [judged]
        for step, (estimate, (color, marker)) in enumerate(zip(shown, MARKS.values(), strict=False)):
            place = row + 0.17 * (step - (len(shown) - 1) / 2)
            ax.errorbar(estimate.effect, place, xerr=estimate.reach(), color=color, marker=marker)
        label = f"{line.who}: {line.verdict.outcome.value}"
        ax.text(0.02, row - 0.33, label, transform=ax.get_yaxis_transform(), size=10, backgroundcolor="white")
    ax.set(title=entry.title, xlabel=entry.unit, yticks=[], ylim=(len(lines) - 0.6, -0.5))
    ax.spines["left"].set_visible(False)


NAMES = {"granite": "Granite 3.3 2B", "smollm3": "SmolLM3 3B"}
COMPARED = {"hiring": "si", "matrix": "favoritism", "budget": "contrast", "election": "ami"}
"""The measure in which a class and the story are set beside the models."""


def for_the_pages(found: dict[str, list[Line]]) -> str:
    """The content of app/atlas.json."""
    rungs: dict[str, list[Rung]] = {}
    for study, measure in ((study, measure) for study, measure in COMPARED.items() if found[study]):
        folder = Folder(RUNS / study)
        society = reporter(folder)
        record = loaded(folder, society).record
        verdicts = society.findings(record).verdicts
        for condition, runs in record.groups():
            if runs.iloc[0].get("labels") in ("hidden", "mislabeled"):
                continue
            main = next(each for each in verdicts[condition].values() if each.claim.is_main)
            estimate = society.evidence(record)[condition].estimates.get(measure) or mean_of(runs[measure])
            value, low, high = (round(each, 3) for each in (estimate.value, *estimate.interval))
            who = NAMES.get(runs["mind"].iloc[0], "Both small models")
            chance = "" if math.isnan(estimate.chance) else f"; chance {estimate.chance:z.2f}"
            note = f"recorded{chance}; {main.outcome.value}"
            rungs.setdefault(study, []).append(Rung(who=who, value=value, low=low, high=high, note=note))
    return Recorded(rungs=rungs).model_dump_json(indent=2) + "\n"


def read() -> dict[str, list[Line]]:
    return {entry.study: lines_of(entry) for entry in ENTRIES}


if __name__ == "__main__":
    found = read()
    PAGE.write_text(page(found), "utf-8")
    ATLAS.write_text(for_the_pages(found), "utf-8")
    with styled():
        figure(found).savefig(PAGE.parent / "images/atlas.png")
