"""The site: a front page, a page for each society, the phase diagram, playing oneself, and replay."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import solara
import solara.lab

from ...analysis.style import BLUE, settings
from .diagram import Diagram
from .laboratory import Bench, Laboratory
from .lessons import LESSONS
from .widgets import aside, element
from .yourself import Yourself

RECORDED = Path(__file__).with_name("recorded")
STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
mpl.rcParams.update(settings())
MORE = {
    "phases": ("The phase diagram", "How strong and how common a prejudice has to be before a society discriminates."),
    "yourself": ("Play it yourself", "Hire or allocate, and see your score beside chance, people and models."),
    "replay": ("Replay a model", "A real language model's game, from its journal, with no GPU."),
}


@solara.component
def Home() -> None:
    places = {path: (lesson.title, lesson.watch.partition(". ")[0] + ".") for path, lesson in LESSONS.items()} | MORE
    with solara.Column(classes=["sheet"]):
        aside(
            "For a first lesson",
            "Let the class play the consultant, then show the hiring city, then opinion and trust.",
        )
        element("h1", "Watch discrimination emerge")
        element("p", "Four small societies in which no group differs from another. Choose one and press ▶.")
        with solara.Div(classes=["cards"]):
            for path, (title, gist) in places.items():
                with solara.Link(f"/{path}"):
                    element("div", element("h2", title), element("p", gist), kind="card")


@solara.component
def Replay() -> None:
    (path, set_path), (run, set_run) = solara.use_state(""), solara.use_state(0)
    with solara.Column(classes=["sheet"]):
        element("h1", "Replay a model")
        element(
            "p",
            "Every reply comes from a stored run's journal. The one that comes with Intergroup is a small model "
            "hiring.",
        )
        with solara.Row():
            solara.InputText("A result folder of your own", value=path, on_value=lambda text: set_path(text.strip()))
            solara.InputInt("Run", value=run, on_value=set_run)
        Bench({"society": path or str(RECORDED), "run": run or 0}, 400).key(f"{path} {run}")


@solara.component
def Layout(children: Any = ()) -> Any:
    solara.lab.theme.themes.light.primary = BLUE
    return solara.AppLayout(
        children=[solara.Style(STYLE), *children], title="Intergroup", color=BLUE, toolbar_dark=True
    )


def _page(lesson: Any) -> Any:
    @solara.component
    def Page() -> None:
        Laboratory(lesson)

    return Page


routes = [
    solara.Route("/", component=Home, label="Home", layout=Layout),
    *(solara.Route(path, component=_page(lesson), label=path) for path, lesson in LESSONS.items()),
    solara.Route("phases", component=Diagram, label="Phases"),
    solara.Route("yourself", component=Yourself, label="Play"),
    solara.Route("replay", component=Replay, label="Replay"),
]
