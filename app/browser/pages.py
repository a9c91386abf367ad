"""The site: a front page, the story, a page for each society, the phase diagram, replay, and playing oneself."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipyvue
import solara
import traitlets
from mesa.visualization import SolaraViz
from pydantic_core import to_json

from ..classroom.games import GAMES
from .lessons import LESSONS, Lesson
from .stage import Order, Stage
from .story import CHAPTERS

HERE = Path(__file__).parent
TABS = {"story": "Story", **{path: path.capitalize() for path in LESSONS}, "yourself": "Play"}


class Bench(ipyvue.VueTemplate):
    """The controls and the scene, which the browser draws from the frames that it asks for."""

    template = traitlets.Unicode((HERE / "bench.vue").read_text("utf-8")).tag(sync=True)
    described = traitlets.Unicode().tag(sync=True)
    stage: Any = traitlets.Any()

    def vue_give(self, given: dict[str, Any]) -> None:
        frame = to_json(self.stage.obey(Order.model_validate(given)), inf_nan_mode="null").decode()
        self.send({"method": "receive", "args": [given["turn"], frame]})


@solara.component
def Scene(stage: Stage) -> Any:
    solara.use_effect(lambda: stage.leave, [stage])
    return Bench.element(stage=stage, described=stage.lesson.model_dump_json())  # pyright: ignore[reportAttributeAccessIssue]


def element(tag: str, *children: Any, kind: str = "", **attributes: Any) -> Any:
    """All text goes in as text, never as markup."""
    return solara.v.Html(tag=tag, children=list(children), class_=kind, attributes=attributes)


@solara.component
def Laboratory(lesson: Lesson) -> Any:
    stage = solara.use_memo(lambda: Stage(lesson), [])
    return solara.Div(children=[SolaraViz(stage, components=[(Scene, 0)], name=lesson.title)], classes=["viz"])


@solara.component
def Turner(label: str, turn: Callable[[], None], kind: str, description: str) -> Any:
    button = element("button", label, kind=kind, title=description)
    solara.v.use_event(button, "click", lambda *_: turn())
    return button


@solara.component
def Story() -> Any:
    chapter, turn_to = solara.use_state(0)
    following = (chapter + 1) % len(CHAPTERS)
    numbers = [
        Turner(str(k + 1), partial(turn_to, k), "chosen" * (k == chapter), each.title)
        for k, each in enumerate(CHAPTERS)
    ]
    onward = Turner("Next" if following else "Again", partial(turn_to, following), "main", CHAPTERS[following].title)
    chapters = element("div", *numbers, onward, kind="chapters")
    return element("div", Laboratory(CHAPTERS[chapter]).key(str(chapter)), chapters, kind="story")


def _card(title: str, text: str, kind: str = "") -> Any:
    return element("div", element("h2", title), element("p", text), kind=f"card {kind}")


@solara.component
def Home() -> Any:
    story = _card(
        "Start with the story", "Ten minutes, one idea at a time: from two strangers to real language models.", "first"
    )
    cards = {path: _card(lesson.title, lesson.watch.partition(". ")[0] + ".") for path, lesson in LESSONS.items()}
    cards["yourself"] = _card("Play it yourself", "Take a mind's place, and see what your own choices show.")
    links = [solara.Link(f"/{path}", children=[card]) for path, card in ({"story": story} | cards).items()]
    intro = element("p", "Small societies in which no group differs from another, and what becomes of them.")
    return element(
        "div", element("h1", "Watch discrimination emerge"), intro, element("div", *links, kind="cards"), kind="sheet"
    )


@solara.component
def Yourself() -> Any:
    lengths = {
        "hiring": "Fill 40 jobs.",
        "matrix": "Make 9 choices.",
        "budget": "Make one split.",
        "election": "Vote in a team of programs.",
    }
    links = [element("a", _card(game.title, lengths[name]), href=f"/room/new/{name}") for name, game in GAMES.items()]
    intro = element(
        "p", "Take a mind's place, and then see what your choices show. Nothing is stored or sent anywhere."
    )
    hint = element("p", "For a whole class, with phones and a projector: intergroup class hiring --open", kind="quiet")
    return element(
        "div", element("h1", "Play it yourself"), intro, element("div", *links, kind="cards"), hint, kind="sheet"
    )


@solara.component
def Layout(children: Any = ()) -> Any:
    here = solara.use_router().path.strip("/")
    links = [
        solara.Link(f"/{path}", children=[element("span", label, kind="chosen" * (path == here))])
        for path, label in ({"": "Intergroup"} | TABS).items()
    ]
    style = solara.Style((HERE / "style.css").read_text("utf-8"))
    return element(
        "div",
        style,
        solara.Title("Intergroup"),
        element("nav", *links),
        element("main", *children),
        kind="site",
    )


def _page(lesson: Lesson) -> Any:
    @solara.component
    def Page() -> Any:
        return Laboratory(lesson).key(lesson.title)

    return Page


routes = [
    solara.Route("/", component=Home, layout=Layout),
    solara.Route("story", component=Story),
    *(solara.Route(path, component=_page(lesson)) for path, lesson in LESSONS.items()),
    solara.Route("yourself", component=Yourself),
]
