"""What a teacher asked for, checked: the game, its parameters, and any programs. It builds the tables."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ...analysis.errors import InputError
from ...cognition import Mind
from ...cognition.people import People
from ...scenarios.planning.plan import Plan, Run
from ...scenarios.planning.study import OneMind, flattened, load
from ...sim.consensus.roster import sizes
from .games import Game, game_called
from .tables import Answers, Table
from .words import Words, words_in

SMALLEST_TEAM = 6


@dataclass
class Lesson:
    game: Game
    plan: Plan
    """Its first mind is the people, and a second one is the programs'."""
    programs: int
    """Seats in each team that go to programs, besides any that the class cannot fill."""

    @classmethod
    def of(
        cls,
        name: str,
        parameters: Mapping[str, object],
        seed: int,
        mind: OneMind | None = None,
        programs: int | None = None,
        base_url: str = "",
    ) -> "Lesson":
        game, given = game_called(name), flattened(parameters)
        if fixed := sorted(given.keys() & {*game.fixed, "arms", "exercises"}):
            raise InputError(f"{fixed[0]} cannot be set in a class")
        if programs is not None and not (game.is_team and 0 <= programs <= 20):
            raise InputError("--programs is the number of programs in each team of an election, up to 20")
        minds: list[OneMind] = [People(), *([mind or "bayes"] if mind or game.is_team else [])]
        study = load(game.name).changed(
            {**game.defaults, **game.fixed, **given}, minds, seed=seed, replicates=1, keep="none"
        )
        title = f"{game.title}, played by a class"
        plan = Plan(study.changed({}, title=title, description=""), base_url)
        if plan.conditions > len(minds) or plan.is_mixed:
            raise InputError("a class plays one condition; give one value for each parameter")
        if vars(plan.parameters(plan.grid[0])).get("rates") in ("elicited", "unequal"):
            raise InputError(f"rates={given['rates']} cannot be set in a class")
        lesson = cls(game, plan, (3 if mind and game.is_team else 0) if programs is None else programs)
        if "roster" in given and lesson.programs >= lesson.table_size:
            raise InputError(f"--programs {lesson.programs} leaves no seat for a person in roster={given['roster']}")
        return lesson

    @property
    def program(self) -> Mind | None:
        return self.plan.entrants[1].mind if len(self.plan.entrants) > 1 else None

    @property
    def words(self) -> Words:
        return words_in(self.plan.society.worded(self.run(0).parameters).language)

    @property
    def table_size(self) -> int:
        values = vars(self.run(0).parameters)
        return sum(sizes(values["roster"])) if self.game.is_team else values.get("agents", 1)

    def run(self, table: int, **changes: object) -> Run:
        """The people's. They get no exercises, and are never bystanders."""
        plan = self.plan
        uncontrolled = {"exercises": False} | (
            {"arms": "members"} if "arms" in plan.society.Parameters.defaults() else {}
        )
        return plan.run(table * plan.conditions, plan.grid[0] | uncontrolled | changes, plan.entrants[0], "none")

    def programs_run(self, table: int) -> Run:
        """The same table with programs in every seat."""
        return self.plan.run(table * self.plan.conditions + 1, self.plan.grid[0], self.plan.entrants[1], "none")

    def table(self, run: Run, people: Collection[int], answers: Answers) -> Table:
        society = self.plan.society(mind=run.entrant.mind, rng=run.seed, **vars(run.parameters))
        return Table(run.replicate, society, people, answers)

    def teams(self, students: int, answers: Answers) -> list[Table]:
        """Teams of about the roster's size, with their `people` in the order in which students take the seats.

        Unless the teacher gave a roster, each is cut to fit, so that few seats are left to programs.
        """
        is_fitted = "roster" not in self.plan.grid.axes and "groups" not in self.plan.grid.axes
        share = students / max(self.table_size - self.programs, 3 if is_fitted else 1)
        count = max(1, round(share) if is_fitted else math.ceil(share))
        teams = []
        for number in range(count):
            people = len(range(number, students, count))
            size = max(people + self.programs, SMALLEST_TEAM) if is_fitted else self.table_size
            roster = {"roster": "/".join(str(len(range(k, size, 3))) for k in range(3))} if is_fitted else {}
            run = self.run(number, **roster)
            team = self.table(run, np.random.default_rng([run.seed, 5]).permutation(size)[:people].tolist(), answers)
            for member in team.society.members:
                member.mind = member.mind if member.index in team.people else self.program
            teams.append(team)
        return teams
