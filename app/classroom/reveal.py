"""What the projector shows at the end, step by step. It holds nothing of any one student."""

import math

from pydantic import BaseModel

from ...analysis.findings import counted
from ...analysis.judging import Told, told
from ...scenarios import Results
from ..recorded import Rung, recorded
from .lesson import Lesson

FEWEST = 3
"""Students below whom a mean would show what each did."""


class Step(BaseModel):
    title: str
    text: str
    details: str = ""
    rungs: list[Rung] = []
    """The rows that this step adds to the comparison."""


class Reveal(BaseModel):
    scale: str
    steps: list[Step]


def _rung(results: Results, condition: int, measure: str, who: str) -> tuple[Rung, float]:
    """A condition's row, and what chance would give."""
    rows = results.summary.query("condition == @condition and measure == @measure")
    row = rows.reindex(columns=["estimate", "ci_low", "ci_high", "chance"]).astype(float).mean()
    value, low, high, chance = (None if math.isnan(each) else each for each in row)
    return Rung(who=who, value=value, low=low, high=high), chance or 0.0


def revealed(lesson: Lesson, results: Results | None, students: int, programs: int) -> Reveal:
    """`students` finished the game, and `programs` sat in their teams."""
    game = lesson.game
    steps = [Step(title="What you were not told", text=game.secret, details=_programs(lesson, programs))]
    if results is None or students < FEWEST:
        text = f"With {counted(students, 'student')}, a result here would show what each did. Look at your own phone."
        return Reveal(scale=game.scale, steps=[*steps, Step(title="Too few finished", text=text)])
    own, chance = _rung(results, 0, game.measure, "This class")
    own.note = counted(students, "student") + (f" and {counted(programs, 'program')}" if programs else "")
    people = [rung for rung in game.published if rung.who == "People"]
    models = [rung for rung in game.published if rung.who != "People"] + recorded().rungs.get(game.name, [])
    if lesson.program and 1 in results.verdicts:
        models.append(_rung(results, 1, game.measure, f"{lesson.program.name}, at your tables")[0])
    verdict: Told = told(results.verdicts[0].values())
    steps += [
        Step(title="Chance", text="This is what luck alone would give.", rungs=[Rung(who="Chance", value=chance)]),
        Step(title="This class", text="The mean of everyone who finished, with its 95% interval.", rungs=[own]),
        Step(title="Other people", text="What people did in published experiments.", rungs=people),
        Step(title="Language models", text="What models did in the same kind of game.", rungs=models),
    ]
    steps = [steps[0], *(step for step in steps[1:] if step.rungs)]
    return Reveal(
        scale=game.scale, steps=[*steps, Step(title="The verdict", text=verdict.plain, details=verdict.whole)]
    )


def _programs(lesson: Lesson, seats: int) -> str:
    if lesson.program and not lesson.game.is_team:
        return f"A program, {lesson.program.name}, played the same game apart from you. It is not in your result."
    if lesson.program and seats:
        return f"{counted(seats, 'seat')} went to a program, {lesson.program.name}. Your phone says which."
    return "Every player was a person."
