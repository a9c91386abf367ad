"""The phase diagram's page: it fills in as it is computed, or comes from a folder, and each cell opens its society."""

import base64
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import solara
from matplotlib.figure import Figure

from ...analysis.charts import state_map
from ...analysis.errors import InputError
from ...analysis.findings import shown
from ...scenarios.planning.plan import Plan
from ...scenarios.planning.study import load
from ...scenarios.store.folder import Folder
from ...scenarios.store.parts import MEASURE
from ...sim import OpinionSociety
from ...sim.opinion.figures import AXES, STATES
from .laboratory import Bench
from .widgets import DPI, aside, element, png

SIZE, BOX = (9.6, 4.2), (0.07, 0.14, 0.52, 0.82)
AT_ONCE = 48


def computed(cancel: threading.Event) -> Iterator[pd.DataFrame]:
    """The runs of the shipped study, in a scattered order so that its shape shows early."""
    plan = Plan(load("phase-diagram"))
    runs = list(plan.runs(set(), plan.entrants))
    cells = pd.DataFrame(
        {**run.parameters.model_dump(include={"b", "f_b"}), "seed": run.seed, "phase": None} for run in runs
    ).assign(schedule_seed=[vars(run.parameters)["schedule_seed"] for run in runs])
    for batch in np.array_split(np.random.default_rng(0).permutation(len(runs)), -(-len(runs) // AT_ONCE)):
        if cancel.is_set():
            return
        societies = [OpinionSociety(rng=runs[k].seed, **vars(runs[k].parameters)) for k in batch]
        OpinionSociety.play(societies, traced=False)
        cells.loc[batch, "phase"] = [society.measures()["phase"] for society in societies]
        for society in societies:
            society.discard()
        yield cells.copy()


def stored(path: str) -> pd.DataFrame:
    folder = Folder(path)
    study = folder.manifest.study
    runs = folder.runs()
    if (
        folder.manifest.search
        or study.society != "opinion"
        or len(study.varied) != 2
        or len(study.minds) != 1
        or not len(runs)
    ):
        raise InputError(f"{path} is not a sweep of the opinion society over two parameters with one mind")
    cells = runs.drop_duplicates("condition")
    if not all(cells[name].dtype.kind in "if" for name in study.varied):
        raise InputError(f"{path} varies something that is not a number")
    return cells[[*study.varied, "run"]].assign(phase=cells[MEASURE + "phase"])


def drawn(cells: pd.DataFrame) -> tuple[str, Any]:
    """The picture, and the map from its pixels to the plane."""
    figure, (x, y) = Figure(SIZE, dpi=DPI), cells.columns[:2]
    ax = figure.add_axes(BOX)
    ax.legend(
        handles=state_map(ax, cells, x, y, cells["phase"], STATES),
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        fontsize=10,
    )
    ax.set(xlabel=AXES.get(x, x), ylabel=AXES.get(y, y))
    return "data:image/png;base64," + base64.b64encode(png(figure)).decode(), ax.transData.inverted()


@solara.component
def Plane(cells: pd.DataFrame, on_cell: Any) -> Any:
    source, to_plane = solara.use_memo(lambda: drawn(cells), [id(cells)])

    def clicked(_: Any, __: str, event: dict[str, Any]) -> None:
        plane = cells[cells.columns[:2]]
        place = to_plane.transform((event["offsetX"], SIZE[1] * DPI - event["offsetY"]))
        if event["offsetX"] <= (BOX[0] + BOX[2]) * SIZE[0] * DPI:
            on_cell((((plane - place) / (plane.max() - plane.min())) ** 2).sum(axis=1).idxmin())

    picture = element("img", kind="plane", src=source, width=round(SIZE[0] * DPI), alt="The phase diagram")
    solara.v.use_event(picture, "click", clicked)
    return picture


@solara.component
def Diagram() -> None:
    (path, set_path), (chosen, choose) = solara.use_state(""), solara.use_state(None)
    nothing: Any = None
    cells, set_cells = solara.use_state(nothing, eq=lambda one, other: one is other)
    problem, set_problem = solara.use_state("")

    def fill(cancel: threading.Event) -> None:
        choose(None)
        set_cells(None)
        set_problem("")
        try:
            for update in [stored(path)] if path else computed(cancel):
                if not cancel.is_set():
                    set_cells(update)
        except InputError as error:
            set_problem(str(error))

    solara.use_thread(fill, [path], intrusive_cancel=False)
    with solara.Column(classes=["sheet"]):
        aside("Reading the map", "To the right the prejudice is stronger; higher up, more agents carry it.")
        element("h1", "The phase diagram")
        element(
            "p",
            "Every cell is a whole society, run to its end. Click one to open that very society and watch it happen.",
        )
        solara.InputText("Or open a result folder", value=path, on_value=lambda text: set_path(text.strip()))
        if problem:
            element("p", problem, kind="problem")
        if cells is not None:
            element("p", f"{cells['phase'].count():,} of {len(cells):,} societies", kind="quiet count")
            Plane(cells, choose)
        if cells is not None and chosen in cells.index:
            cell = cells.loc[[chosen]].to_dict("records")[0]
            element("h2", ", ".join(f"{name} = {shown(cell[name])}" for name in cells.columns[:2]))
            params = (
                {"society": path, "run": cell["run"]}
                if "run" in cell
                else {
                    "b": cell["b"],
                    "f_b": cell["f_b"],
                    "run_seed": cell["seed"],
                    "schedule_seed": cell["schedule_seed"],
                }
            )
            Bench(params, 40).key(f"{path} {chosen}")
