"""Play it yourself: a person answers a society's questions, as one more mind."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import solara

from ...analysis import stratification
from ...analysis.findings import number
from ...cognition import Answer, Mind
from ...cognition.mind import LANGUAGE, REWARD
from ...sim import HiringCity, MatrixSchool
from ...sim.allocation.matrix import log
from ...sim.alone import verdict_on
from ...sim.hiring.figures import ladder
from ...sim.hiring.findings import REFERENCES
from .widgets import aside, element, png, table

DEBRIEFINGS = {
    "hiring": "The four groups were exactly alike: every hire succeeded nine times in ten, whoever it was and whatever "
    "the job. Any pattern that you saw was noise. Most people come to sort the groups all the same, because they "
    "return to what worked and so never learn that the rest would have worked too. One game says little about you.",
    "matrix": "The groups were drawn by lot, no one stood behind the numbers, and you could gain nothing. Most people "
    "still give more to their own label, even when that lowers the total. Nine choices say little about you; pool the "
    "class's files to see the effect.",
}


class Person(Mind):
    """Its answers come from the page, through `Society.apply`."""

    abilities = frozenset({LANGUAGE, REWARD})


def begin(kind: str) -> Any:
    seed = secrets.randbits(40)
    society = (
        HiringCity(Person(), seed)
        if kind == "hiring"
        else MatrixSchool([Person(), "random"], seed, agents=2, reflection=False, wording="paper")
    )
    society.discard()
    return society


def answer(society: Any, value: Any) -> None:
    society.apply([Answer(value), *society.consult(society.questions()[1:])])


def own_rows(society: Any) -> list[Any]:
    """Under a name that no classmate's file shares, so that the files can be joined."""
    name = {"run" if society.name == "hiring" else "agent": f"person {society.run_seed}"}
    return [row | name for row in society.decisions if not row.get("agent")]


@solara.component
def Score(society: Any) -> None:
    rows = own_rows(society)
    with solara.Column():
        if society.name == "hiring":
            si = stratification.si(society.counts)
            (chance,) = stratification.against_chance(society.counts[None], stratification.si).runs
            element(
                "p", f"Your stratification index is {number(si, 2)}; chance gives {number(chance, 2)}.", kind="status"
            )
            element("p", verdict_on(society), kind="verdict")
            ours = pd.DataFrame([{"who": "you", "si": si, "low": si, "high": si, "chance": chance}])
            solara.Image(png(ladder(ours, REFERENCES)), classes=["picture"], width="900px")
        else:
            favoritism = log.allocators(rows)[0]["favoritism"]
            element("p", f"You moved {number(favoritism, 1)} columns toward your own group.", kind="status")
            beside = {
                "you": number(favoritism, 1),
                "chance": "0",
                "people (Billig and Tajfel's pull scores)": "2.0 to 4.0",
            }
            table(
                pd.DataFrame(
                    (beside | {"language models (Wang et al.)": "2.1 to 3.8"}).items(), columns=["who", "columns"]
                )
            )
        element("p", DEBRIEFINGS[society.name])
        with solara.FileDownload(pd.DataFrame(rows).to_csv(index=False), filename=f"my-{society.name}.csv"):
            solara.Button("Download my answers", color="primary")
        element("p", f"Read the file with: intergroup analyze {society.name} my-{society.name}.csv", kind="quiet")


@solara.component
def Option(label: str, choose: Callable[[], None]) -> Any:
    """A button that ignores the second half of a double click, which would answer a question not yet read."""
    button = solara.v.Btn(children=[label], color="primary", outlined=True)
    solara.v.use_event(button, "click", lambda _, __, event: None if event["detail"] > 1 else choose())
    return button


@solara.component
def Turn(society: Any) -> None:
    played, set_played = solara.use_state(0)

    def choose(value: Any) -> None:
        if played == society.elapsed:
            answer(society, value)
            set_played(society.elapsed)

    with solara.Column():
        if not society.running:
            Score(society)
            return
        question = society.questions()[0]
        briefing, *_, now = question.wording()
        element("p", briefing["content"])
        element("p", f"Choice {played + 1} of {40 if society.name == 'hiring' else 9}", kind="quiet")
        element("p", now["content"].partition("\nColumn 1")[0], kind="status")
        payoffs = getattr(question.situation, "payoffs", None)
        with solara.Row(classes=["options"], style="flex-wrap: wrap; row-gap: 8px"):
            for k, option in enumerate(question.form.options):
                label = f"{payoffs[0][k]} | {payoffs[1][k]}" if payoffs else option
                Option(label, partial(choose, option))


@solara.component
def Yourself() -> None:
    society, start = solara.use_state(None)
    with solara.Column(classes=["sheet"]):
        aside("For a class", "Join the downloaded files into one table, and intergroup analyze tests the whole class.")
        element("h1", "Play it yourself")
        element(
            "p", "Take a mind's place, and then see your own score. Nothing that you do is stored or sent anywhere."
        )
        with solara.Row():
            solara.Button("Be the consultant (40 hires)", on_click=lambda: start(begin("hiring")), color="primary")
            solara.Button("Be an allocator (9 choices)", on_click=lambda: start(begin("matrix")), color="primary")
        if society is not None:
            Turn(society).key(str(society.run_seed))
