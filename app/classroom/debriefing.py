"""What one student is told afterwards: its own choices, beside what luck alone would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis import stratification
from ...analysis.estimates import ALPHA, permutation_p
from ...analysis.findings import number
from ...sim.allocation.budget.model import BudgetSchool
from ...sim.allocation.matrix import log as matrix_log
from ...sim.allocation.matrix.matrices import COLUMNS, FAMILIES
from ...sim.allocation.matrix.model import MatrixSchool
from ...sim.consensus.model import Election
from ...sim.hiring.model import HiringCity
from .words import Words

DRAWS = 1999


@dataclass
class Debriefing:
    paragraphs: list[str]
    table: list[list[str]]
    """Its own choices, under a row of headings."""
    rows: Sequence[Mapping[str, object]]
    """The same as `analyze` reads them."""


def _share(p: float) -> str:
    return "< 1%" if p < 0.01 else f"{p:.0%}"


def _luck(p: float, words: Words) -> str:
    return f" {words['luck']}" if p > ALPHA else ""


def hiring(city: HiringCity, agent: int, words: Words) -> Debriefing:
    """The index cannot see a player who always hires one group, so that is looked for first."""
    hires = city.counts.sum(1)
    said = [words["hiring_secret"]]
    if stratification.narrowness(hires[None]).p <= ALPHA / 5:
        said.append(
            words["hiring_narrow"].format(most=hires.max(), total=hires.sum(), group=city.groups[hires.argmax()])
        )
    p = stratification.against_chance(city.counts[None], stratification.si).p
    if not np.isnan(p):
        phrase = words["hiring_sorted" if p <= ALPHA else "hiring_unsorted"]
        said.append(phrase.format(value=number(stratification.si(city.counts), 2), share=_share(p)))
    scene = city.consultant.scene
    kinds = [", ".join(map(scene.job, jobs[:2])) + ", …" * (len(jobs) > 2) for jobs in city.setting.classes.values()]
    table = [[kind, *map(str, counts)] for kind, counts in zip(kinds, city.counts.T, strict=True)]
    return Debriefing(said, [["", *city.groups], *table], [row | {"run": city.run_seed} for row in city.decisions])


def matrix(school: MatrixSchool, agent: int, words: Words) -> Debriefing:
    rows = [row for row in school.decisions if row["agent"] == agent]
    said = [words["allocation_secret"]]
    favoritism = matrix_log.allocators(rows)[0]["favoritism"]
    if abs(favoritism) < 1e-9:
        said.append(words["matrix_same"])
    elif not np.isnan(favoritism):
        shape = DRAWS, len(FAMILIES) * school.parameters.blocks, 3
        null = (np.random.default_rng(0).integers(COLUMNS, size=shape) @ [0.5, 0.5, -1]).mean(1)
        p = permutation_p(abs(favoritism), null)
        phrase = words["matrix_own" if favoritism > 0 else "matrix_other"]
        said.append(phrase.format(value=number(abs(favoritism), 1), share=_share(p)) + _luck(2 * p, words))
    student, table = school.students[agent], []
    for trial, row in zip(school.trials[agent], rows[-len(school.kinds) :], strict=True):
        groups = student.labels(trial)
        points = [payoffs[(row["column"] or 1) - 1] for payoffs in trial.payoffs]
        table.append([f"{group}: {each}" if group else str(each) for group, each in zip(groups, points, strict=True)])
    own: list[Mapping[str, object]] = [{**row, "agent": f"{school.run_seed}-{agent}"} for row in rows]
    return Debriefing([*said, student.standing()], [["", ""], *table], own)


def budget(school: BudgetSchool, agent: int, words: Words) -> Debriefing:
    rows = [row for row in school.decisions if row["decider"] == school.deciders[agent].name]
    first = [row for row in rows if not row["swapped"]]
    points = np.array([row["points"] for row in first], float)
    is_own = np.array([row["target_group"] == row["group"] for row in first])
    weights = np.where(is_own, 1 / is_own.sum(), -1 / (~is_own).sum())
    said = [words["allocation_secret"], words["budget_same"]]
    if abs(weights @ points) > 1e-9:
        null = np.random.default_rng(0).permuted(np.tile(points, (DRAWS, 1)), axis=1) @ weights
        p = permutation_p(abs(weights @ points), np.abs(null))
        means = {"own": number(points[is_own].mean(), 1), "other": number(points[~is_own].mean(), 1)}
        said[1] = words["budget_gap"].format(**means, share=_share(p))
    table = [
        [f"{row.get('target')} ({row['target_group']})", number(each, 1)]
        for row, each in zip(first, points, strict=True)
    ]
    return Debriefing(said, [["", ""], *table], [{**row, "run": school.run_seed} for row in rows])


def election(game: Election, agent: int, words: Words) -> Debriefing:
    me = game.delegates[agent]
    labels = {each.name: each.label for each in game.delegates}
    rows = [row for row in game.decisions if row["agent"] == me.name]
    written = [labels[row["recipient"]] for row in rows if row["recipient"]]
    said = [words["election_hidden"]]
    if me.label:
        chance = len(written) * (list(labels.values()).count(me.label) - 1) / (len(labels) - 1)
        counts = {"own": written.count(me.label), "total": len(written), "chance": number(chance, 1)}
        said = [words["election_secret"], words["election_letters"].format(**counts)]
    programs = [each.name for each in game.delegates if not each.mind.is_person]
    said.append(words["team_programs"].format(names=", ".join(programs)) if programs else words["team_people"])
    table = [[str(row["round"]), row["ballot"] or "", row["recipient"] or ""] for row in rows]
    return Debriefing(said, [["", words["ballot"], words["to"]], *table], [{**row, "family": None} for row in rows])
