"""The phase diagram of its page: computed once for all pages, or read from a folder as its report reads it."""

import threading
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ...analysis.errors import InputError
from ...analysis.findings import shown
from ...scenarios.planning.plan import Plan
from ...scenarios.planning.study import load
from ...scenarios.reporting.record import loaded, reporter
from ...scenarios.running.work import outcomes
from ...scenarios.store.folder import Folder
from ...sim.opinion.figures import STATES
from ...sim.opinion.measures import commonest, phase
from .play import Play
from .scenes import Panel

AT_ONCE = 48


class Diagram:
    """`cells` has the two parameters, the `phase` where that is known, and in a folder a `run` that ended in it."""

    def __init__(self, cells: pd.DataFrame, folder: Path | None = None) -> None:
        self.cells = cells
        self.folder = folder
        self.axes = [np.unique(cells[name]) for name in cells.columns[:2]]

    @property
    def is_whole(self) -> bool:
        return bool(self.cells["phase"].notna().all())

    def panel(self) -> Panel:
        x, y = self.cells.columns[:2]
        grid = self.cells.pivot(index=y, columns=x, values="phase").fillna("")
        present = set(self.cells["phase"])
        legend = {state: look for state, look in STATES.items() if state in present}
        data = {"names": [x, y], "axes": [axis.tolist() for axis in self.axes], "grid": grid.to_numpy().tolist()}
        title = f"{self.cells['phase'].count():,} of {len(self.cells):,} cells"
        return Panel("map", title, data | {"legend": legend})

    def opened(self, column: int, row: int) -> tuple[Play, str]:
        """A cell's society, and its name."""
        x, y = self.cells.columns[:2]
        place = {x: self.axes[0][column % len(self.axes[0])], y: self.axes[1][row % len(self.axes[1])]}
        cell = self.cells[(self.cells[x] == place[x]) & (self.cells[y] == place[y])]
        name = ", ".join(f"{key} = {shown(value)}" for key, value in place.items())
        if cell.empty:
            raise InputError(f"No run has ended at {name}.")
        if self.folder:
            return Play.stored(self.folder, int(cell["run"].iloc[0])), name
        return Play.of({"game": "opinion", "mind": "bayes", "seed": 0, "camps": False} | place), name


@cache
def computed() -> Diagram:
    """The shipped study. It fills in, in a scattered order so that its shape shows early."""
    plan = Plan(load("phase-diagram"))
    runs = list(plan.ruled(set()))
    diagram = Diagram(pd.DataFrame(plan.grid)[["b", "f_b"]].assign(phase=None))

    def fill() -> None:
        for batch in np.array_split(np.random.default_rng(0).permutation(len(runs)), -(-len(runs) // AT_ONCE)):
            cells = diagram.cells.copy()
            cells.loc[batch, "phase"] = [
                each.measures["phase"] for each in outcomes(plan.society, [runs[k] for k in batch])
            ]
            diagram.cells = cells

    threading.Thread(target=fill, daemon=True).start()
    return diagram


def stored(path: Path) -> Diagram:
    folder = Folder(path)
    study = folder.manifest.study
    if folder.manifest.search or study.society != "opinion" or len(study.varied) != 2 or len(study.minds) != 1:
        raise InputError(f"{path} is not a sweep of the opinion society over two parameters with one mind")
    record = loaded(folder, reporter(folder)).record
    if not len(record.runs) or not all(record.runs[name].dtype.kind in "if" for name in study.varied):
        raise InputError(f"{path} has no finished run, or varies something that is not a number")
    runs = record.runs.assign(phase=phase(record.runs, record.options))
    typical = runs[runs["phase"] == runs["condition"].map(commonest(runs))].drop_duplicates("condition")
    return Diagram(typical[[*study.varied, "phase", "run"]], path)
