"""A society's page: Mesa's controls, made from the declared parameters, beside a view of the society."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import solara
from mesa.visualization import SolaraViz, solara_viz
from mesa.visualization.utils import update_counter

from ...analysis.findings import shown
from ...cognition import Declared
from ...cognition.registry import MINDS
from ...sim import SOCIETIES
from ...sim.alone import verdict_on
from .controller import Controller
from .stage import GUESTS, Stage
from .views import VIEWS, View, other
from .widgets import element, table

RULES = ("bayes", "random", "thompson", "greedy", "ucb", "hebbian")
# SolaraViz has no argument for its controller. The key keeps it running when Mesa adds a line above it.
solara_viz.ModelController = lambda model, **controls: Controller(model, **controls).key("controller")


@dataclass(frozen=True)
class Lesson:
    title: str
    societies: tuple[str, ...]
    watch: str
    controls: Mapping[str, tuple[float, float, float] | None]
    """The parameters to show, each with the part of its range that suits a slider, and the step."""
    presets: dict[str, dict[str, Any]]
    interval: int = 300


def control(declared: type[Declared], name: str, value: Any, reach: Any) -> dict[str, Any]:
    common = {"label": name, "value": value}
    if reach:
        kind = "SliderInt" if int in declared.kinds(name) else "SliderFloat"
        return common | {"type": kind} | dict(zip(["min", "max", "step"], reach, strict=True))
    if choices := declared.choices(name):
        return common | {"type": "Select", "values": choices}
    return common | {"type": "Checkbox" if bool in declared.kinds(name) else "InputText"}


def model_params(lesson: Lesson, preset: dict[str, Any]) -> dict[str, Any]:
    society = SOCIETIES.load(lesson.societies[0])
    minds = [name for name in RULES if issubclass(society.situations[0], MINDS.load(name).situations)]
    fields = society.Parameters.model_fields
    game = {
        "type": "Select",
        "label": "game",
        "values": list(lesson.societies),
        "value": preset.get("society", society.name),
    }
    return {
        "society": game if len(lesson.societies) > 1 else society.name,
        "mind": {"type": "Select", "label": "mind", "values": [*minds, *GUESTS], "value": preset.get("mind", "bayes")},
        "run_seed": {"type": "InputText", "label": "seed", "value": "1"},
        **{
            name: control(society.Parameters, name, preset.get(name, fields[name].default), reach)
            for name, reach in lesson.controls.items()
        },
    }


def _drawn(stage: Stage) -> View:
    if stage.society is None:
        return View("")
    with stage.lock:
        return VIEWS.get(stage.society.name, other)(stage.society, stage.memo)


def _verdict(stage: Stage) -> str:
    if stage.society is None or stage.society.running:
        return ""
    with stage.lock:
        return verdict_on(stage.society)


@solara.component
def Scene(model: Any) -> None:
    update_counter.get()
    stage = model.value
    view = solara.use_memo(lambda: _drawn(stage), [stage, stage.frame])
    verdict = solara.use_memo(lambda: _verdict(stage), [stage, stage.frame])
    with solara.Column(gap="6px"):
        if stage.problem:
            element("p", stage.problem, kind="problem")
        mind = f"Mind: {stage.society.mind.name}. " if stage.society else ""
        element("p", mind + view.sentence + (" Waiting for the model…" if stage.busy else ""), kind="status")
        if verdict:
            element("p", verdict, kind="verdict")
        if view.picture:
            solara.Image(view.picture, width="100%", classes=["picture"])
        if stage.society:
            changed = stage.society.parameters.changed() | {"seed": stage.society.run_seed}
            element("p", ", ".join(f"{name} = {shown(value)}" for name, value in changed.items()), kind="quiet")
        table(view.table)


@solara.component
def Bench(params: dict[str, Any], interval: int) -> None:
    """One society under Mesa's controls. Give it a new key to start it afresh from other `params`."""
    values = {key: each["value"] if isinstance(each, dict) else each for key, each in params.items()}
    model = solara.use_reactive(solara.use_memo(lambda: Stage(**values), []))
    # The last bench's controls have to leave the sidebar first. Otherwise Solara reuses them, with their old values.
    cleared, set_cleared = solara.use_state(False)
    solara.use_effect(lambda: set_cleared(True), [])
    with solara.Column():
        if cleared:
            SolaraViz(model, components=[], model_params=params, name="Intergroup", play_interval=interval)
            Scene(model)


@solara.component
def Laboratory(lesson: Lesson) -> None:
    first: tuple[str, Any] = (next(iter(lesson.presets)), 0)
    (preset, clicks), choose = solara.use_state(first)
    with solara.Column(classes=["sheet"]):
        element("h1", lesson.title)
        element("p", lesson.watch)
        with solara.Row(style="flex-wrap: wrap; row-gap: 8px"):
            for name in lesson.presets:
                solara.Button(
                    name,
                    on_click=lambda name=name: choose((name, clicks + 1)),
                    color="primary",
                    outlined=name != preset,
                )
        Bench(model_params(lesson, lesson.presets[preset]), lesson.interval).key(f"{lesson.title} {clicks}")
        element("p", "Press ▶ to play. A change in the controls takes effect at Reset.", kind="quiet")
        fields = SOCIETIES.load(lesson.societies[0]).Parameters.model_fields
        element("p", " · ".join(f"{name}: {fields[name].description}" for name in lesson.controls), kind="quiet")
