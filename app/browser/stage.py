"""The model that SolaraViz holds for a page. The page gives it one order at a time, and gets a frame for each.

Nothing runs between two orders, other than a model's answer. So Pause is immediate, and a slow page is never flooded.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import mesa
from pydantic import BaseModel

from ...analysis.errors import InputError, Stopped
from ...analysis.findings import shown
from ...analysis.judging import Told
from ...cognition.forms import spelled
from ...cognition.question import Messages
from ...sim import SOCIETIES
from ...sim.alone import verdict_on
from ...sim.transcript import Turn
from . import diagram, scenes
from .lessons import Lesson, Settings
from .play import GUESTS, Play, idle

RECORDED = Path(__file__).with_name("recorded")
TURNS_SHOWN = 64


class Order(BaseModel):
    do: Literal["look", "reset", "step", "change", "read", "open"]
    settings: Settings = {}
    """For `reset` all of them, and for `change` the live ones that were moved."""
    speed: int = 2
    folder: str = ""
    number: int = 0
    """The round to `read`, or the run to `open`."""
    cell: tuple[int, int] | None = None


@dataclass
class Said:
    """A turn, for reading."""

    who: str
    messages: Messages
    replies: list[str]


@dataclass
class Frame:
    scene: scenes.Scene | None = None
    running: bool = False
    busy: bool = False
    """Whether to look again soon."""
    elapsed: int = 0
    has_exchanges: bool = False
    problem: str = ""
    idle: list[str] = field(default_factory=list)
    verdict: Told | None = None
    command: str = ""
    rounds_to_read: int = 0
    said: list[Said] | None = None
    map: scenes.Panel | None = None
    place: str = ""


def _said(turn: Turn) -> Said:
    replies = [
        "\n".join(filter(None, [each.thoughts, each.reply, each.fault and f"[{each.fault}]"])) for each in turn.attempts
    ]
    return Said(
        f"{turn.name or f'Agent {turn.agent + 1}'}, {turn.mind}", turn.messages, replies or [spelled(turn.answer)]
    )


class Stage(mesa.Model):
    def __init__(self, lesson: Lesson | None = None) -> None:
        super().__init__(rng=0)
        assert lesson
        self.lesson = lesson = lesson.model_copy(deep=True)
        for control in lesson.controls:
            if control.name == "mind":
                control.options |= {name: name for name in GUESTS}
        lesson.start = self._defaults() | lesson.start
        self.play: Play | None = None
        self.diagram: diagram.Diagram | None = None
        self.settings: Settings = {}
        self.place = ""
        self._verdict: tuple[object, Told] | None = None

    def _defaults(self) -> Settings:
        if not self.lesson.controls:
            return {}
        defaults = SOCIETIES.load(str(self.lesson.start["game"])).Parameters.defaults()
        known = [control for control in self.lesson.controls if control.name in defaults]
        return {each.name: defaults[each.name] if each.reach else shown(defaults[each.name]) for each in known}

    def step(self) -> None:
        if self.play:
            self.play.advance()

    def leave(self) -> None:
        if self.play:
            self.play.abandon()
        self.play = None

    def obey(self, order: Order) -> Frame:
        frame = Frame()
        try:
            self._do(order, frame)
        except (InputError, Stopped) as error:
            frame.problem = str(error)
        if self.lesson.kind == "atlas":
            frame.scene = scenes.atlas()
        if self.diagram and order.do != "step":
            frame.map = self.diagram.panel()
        if self.play:
            with self.play.lock:
                self._show(self.play, frame)
        frame.busy |= bool(self.diagram and not self.diagram.is_whole)
        return frame

    def _do(self, order: Order, frame: Frame) -> None:
        match order.do, self.play:
            case "reset" | "open", _:
                self._begin(order)
            case "step", Play() as play:
                play.advance(is_slow=order.speed == 1, is_single=order.speed == 0)
            case "change", Play() as play:
                for control in self.lesson.controls:
                    if control.is_live and control.name in order.settings:
                        play.change(control.name, float(order.settings[control.name]))
            case "read", Play() as play:
                turns = [turn for turn in play.society.turns if turn.round == order.number]
                frame.said = [_said(turn) for turn in turns[-TURNS_SHOWN:]]

    def _begin(self, order: Order) -> None:
        self.leave()
        folder = Path(order.folder.strip()) if order.folder.strip() else None
        match self.lesson.kind:
            case "society":
                offered = {control.name for control in self.lesson.controls}
                self.settings = self.lesson.start | {
                    name: order.settings[name] for name in offered & order.settings.keys()
                }
                self.play = Play.of(self.settings)
                for _ in range(self.lesson.head_start):
                    self.play.advance(is_slow=True)
            case "replay":
                self.play = Play.stored(folder or RECORDED, order.number)
            case "map":
                if order.do == "open" or self.diagram is None:
                    self.diagram = None
                    self.diagram = diagram.stored(folder) if folder else diagram.computed()
                if order.cell:
                    self.play, self.place = self.diagram.opened(*order.cell)

    def _show(self, play: Play, frame: Frame) -> None:
        society = play.society
        frame.busy = play.is_busy
        frame.scene = scenes.scene_of(play)
        frame.running = play.running
        frame.elapsed = society.elapsed + society.waiting
        frame.has_exchanges = society.name == "opinion"
        frame.problem = frame.problem or play.problem
        frame.idle = idle(self.settings) if self.settings else []
        frame.command = "" if repr(str(RECORDED)) in play.source else play.command
        frame.rounds_to_read = society.turns[-1].round if society.turns else 0
        frame.place = self.place
        if not society.running:
            if self._verdict is None or self._verdict[0] != (play, society.elapsed):
                self._verdict = (play, society.elapsed), verdict_on(society, play.options)
            frame.verdict = self._verdict[1]
