"""Reset, play and Step, which take the place of SolaraViz's own.

Mesa's play loop cannot be cancelled. It steps once more after a pause, steps the new model after Reset, and outlives
its page. Here a loop belongs to one stage and one press of the button.
"""

import threading
from typing import Any

import solara
from mesa.visualization.utils import force_update, update_counter

from .stage import Stage
from .widgets import element


@solara.component
def Controller(
    model: Any, model_parameters: Any, play_interval: Any, render_interval: Any, use_threads: Any, **_: Any
) -> None:
    update_counter.get()
    stage: Stage = model.value
    pressed, set_pressed = solara.use_state(False)
    playing = pressed and stage.running

    def step() -> None:
        for _ in range(render_interval.value):
            stage.advance()
        if not (playing and use_threads.value):
            force_update()

    def play(cancel: threading.Event) -> None:
        while playing and stage.running and not cancel.wait(play_interval.value / 1000):
            step()

    def follow(cancel: threading.Event) -> None:
        """Draws what `step` does not: a model's answer that comes after a pause, and all play under "Use Threads"."""
        seen = stage.frame
        while not cancel.wait(0.4):
            if seen != (seen := stage.frame):
                force_update()

    def toggle() -> None:
        set_pressed(lambda now: not now)  # `pressed` is out of date if a click came since the last drawing

    def reset() -> None:
        set_pressed(False)
        model.set(Stage(**model_parameters.value))

    loop = solara.use_thread(play, [stage, playing], intrusive_cancel=False)
    solara.use_thread(follow, [stage], intrusive_cancel=False)
    solara.use_effect(lambda: stage.abandon, [stage])
    with solara.Column():
        with solara.Row(justify="space-between"):
            solara.Button("Reset", reset, color="primary")
            solara.Button("❚❚" if playing else "▶", toggle, color="primary", disabled=not stage.running)
            solara.Button("Step", step, color="primary", disabled=playing or not stage.running)
        if loop.error:
            element("p", f"Play has stopped: {loop.error!r}", kind="fault error--text")
