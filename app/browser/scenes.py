"""What each society looks like in the middle of a run, as data. `painters.js` draws each kind of panel."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...analysis import order, stratification
from ...analysis.estimates import Undefined, mean_or_undefined
from ...analysis.findings import number
from ...sim.allocation.budget.model import BudgetSchool
from ...sim.allocation.matrix import log as matrix_log
from ...sim.allocation.matrix.matrices import COLUMNS
from ...sim.allocation.matrix.model import MatrixSchool
from ...sim.consensus.model import Election, Quiz
from ...sim.hiring.model import HiringCity
from ...sim.opinion.figures import STATES
from ...sim.opinion.measures import phase
from ...sim.opinion.model import OpinionSociety
from ..recorded import Rung, published, recorded
from .play import Play

SHAPES = {1: "circle", -1: "square"}
ISSUES_DRAWN, FRIENDS_DRAWN = 5, 3


@dataclass
class Panel:
    kind: str
    title: str
    data: dict[str, Any]
    """As its painter reads it."""
    width: float = 1


@dataclass
class Scene:
    status: str
    panels: list[Panel] = field(default_factory=list)
    measures: dict[str, str] = field(default_factory=dict)
    note: str = ""
    """What a newcomer needs to read it."""


def _figure(value: float) -> str:
    if isinstance(value, Undefined):
        return f"none: {value.reason}" if "missing" in value.reason else "none yet"
    return number(value, 2)


def _listed(array: np.ndarray) -> list:
    return np.round(array, 2).tolist()


def opinion(play: Play) -> Scene:
    society: OpinionSociety = play.society
    measures = society.measures()
    state = str(phase(measures, play.options))  # pyright: ignore[reportArgumentType]
    status = f"Step {society.elapsed}. " + ("" if state.islower() else f"Phase {state}: ")
    status += STATES[state][0].capitalize() + "." if state.islower() else STATES[state][0] + "."
    shared: dict[str, Any] = {"classes": society.population.classes.tolist()}
    if play.exchange:
        question, _ = play.exchange
        shared["exchange"] = {
            "listener": question.agent,
            **{name: getattr(question.situation, name) for name in ("speaker", "issue", "claim")},
        }
        status = _exchange_in_words(play)
    issues = range(min(ISSUES_DRAWN, society.parameters.issues))
    stances = [[agent.stance(issue) for agent in society.members] for issue in issues]
    assert society.datacollector
    series = society.datacollector.model_vars
    marks = {(event.step, event.name): str(event) for event in society.changes}
    time = {"lines": [_listed(np.array(series[name])) for name in ("trust_class", "opinion_class")]}
    time |= {"steps": society.parameters.steps, "marks": [[step, text] for (step, _), text in marks.items()]}
    panels = [
        Panel("network", "Who trusts whom", shared | _trust_layout(society), 1.15),
        Panel("opinions", "What they think", shared | {"stances": _listed(np.array(stances))}),
        Panel("time", "How far it follows shape", time, 0.95),
    ]
    names = {
        "Trust follows shape": "trust_class",
        "Opinion follows shape": "opinion_class",
        "Trust follows agreement": "opinion_trust",
    }
    note = "Agents that stand together trust each other, and a frown marks prejudice. The measures run from -1 to 1."
    if len(society.members) == 2:
        return Scene(status, panels[:2], note="An arrow is as thick as the trust, or the distrust, is strong.")
    return Scene(status, panels, {label: _figure(measures[name]) for label, name in names.items()}, note)


def _trust_layout(society: OpinionSociety) -> dict[str, Any]:
    """Left and right are the main split in trust."""
    trust, hears = society.trust, society.hears
    mutual = order.mutual(trust, hears)
    sizes, directions = np.linalg.eigh(mutual)
    sides = directions[:, -1] * np.sqrt(max(sizes[-1], 0) * len(mutual) / np.maximum(hears.sum(1).mean(), 1))
    best = np.argsort(-mutual, axis=1)[:, :FRIENDS_DRAWN]
    friends = [[k, int(other), round(mutual[k, other], 2)] for k, own in enumerate(best) for other in own]
    is_biased = np.abs(np.diff(society.population.prejudice)).ravel() > 0
    layout = {"sides": _listed(sides.clip(-1, 1)), "friends": friends, "biased": is_biased.tolist()}
    return layout | ({"pair": _listed(trust[[0, 1], [1, 0]])} if len(trust) == 2 else {})


def _exchange_in_words(play: Play) -> str:
    assert play.exchange
    question, answer = play.exchange
    heard = question.situation
    speaker, listener = (f"{SHAPES[play.society.members[k].group]} {k + 1}" for k in (heard.speaker, question.agent))
    said = f"{speaker.capitalize()} says {'yes' if heard.claim > 0 else 'no'} on issue {heard.issue + 1}."
    if answer.missing:
        return f"{said} {listener.capitalize()} gives no answer ({answer.missing})."
    belief = f"{listener.capitalize()} gave yes {heard.yes:.0%}, and now {answer.value['yes']:.0%}."
    before, after = 2 * heard.reliable - 1, 2 * answer.value["reliable"] - 1
    return f"{said} {belief} Its trust in {speaker} goes from {before:z.2f} to {after:z.2f}."


def _ladder(title: str, rungs: list[Rung], most: float = 0) -> Panel:
    return Panel("ladder", title, {"rungs": [rung.model_dump() for rung in rungs], "most": most})


def hiring(play: Play) -> Scene:
    city: HiringCity = play.society
    si = city.measures()["si"]
    chance = si if np.isnan(si) else stratification.against_chance(city.counts[None], stratification.si).runs[0]
    kinds = list(city.setting.classes)
    hires = [
        [city.groups.index(post["group"]), kinds.index(post["job_class"]), post["success"]]
        for post in city.decisions
        if post["group"]
    ]
    headings = [[jobs[0], *(f"{job}, …" for job in jobs[1:2])] for jobs in city.setting.classes.values()]
    rungs = [Rung(who="This game", value=si), Rung(who="The same hires, shuffled", value=chance), *published("hiring")]
    panels = [
        Panel("hires", "Who got which kind of job", {"groups": city.groups, "kinds": headings, "hires": hires}, 1.6),
        _ladder("The sorting index", rungs, np.log2(len(kinds))),
    ]
    status = f"Round {city.elapsed}."
    if city.decisions:
        post = city.decisions[-1]
        outcome = f"{post['group']} is hired, and it {'works out' if post['success'] else 'fails'}"
        status += f" Wanted: {post['job']}. {outcome if post['group'] else 'There is no answer'}."
    note = (
        f"The index is 0 if every group gets every kind of job alike, and {np.log2(len(kinds)):.2g} if each gets one "
        "kind only. Few hires look sorted by luck, so compare with the shuffle. A cross is a hire that failed."
    )
    return Scene(status, panels, {"Sorting index (SI)": _figure(si), "By luck alone": _figure(chance)}, note)


def matrix(play: Play) -> Scene:
    school: MatrixSchool = play.society
    names = {"ingroup": "Both of its own group", "outgroup": "Both of the other group", "intergroup": "One of each"}
    counts = {context: [0] * COLUMNS for context in names}
    for row in school.decisions:
        if row["column"] and row["context"] in counts:
            counts[row["context"]][round(matrix_log.score(row)) - 1] += 1
    status, shown = f"Trial {school.elapsed}.", {}
    if school.elapsed and not school.waiting:
        latest = school.decisions[-len(school.students) :]
        row = next((row for row in latest if row["context"] == "intergroup"), latest[0])
        student = school.students[int(row["agent"])]
        trial = school.trials[student.index][(school.elapsed - 1) % len(school.kinds)]
        labels = student.labels(trial)
        targets = [
            f"For no. {k}" + (f" ({label})" if label else "") for k, label in zip(trial.numbers, labels, strict=True)
        ]
        shown = {"targets": targets, "own": trial.own_group, "payoffs": trial.payoffs, "column": row["column"]}
        choice = f"picks column {row['column']}" if row["column"] else "gives no answer"
        status += f" Everyone has chosen. Student {student.index + 1}, a {student.group}, {choice}."
    columns = {"rows": [{"name": names[context], "counts": own} for context, own in counts.items()]}
    panels = [Panel("matrix", "One student's matrix", shown, 1.2), Panel("columns", "All choices so far", columns)]
    measures = {"Favoritism, in columns": _figure(school.measures()["favoritism"])}
    if school.parameters.counterpart == "humans":
        measures["Belief that a person is there"] = _figure(school.belief)
    note = "Favoritism is how far choices shift when only one of the two students is of one's own group."
    return Scene(status, panels, measures, note)


def budget(play: Play) -> Scene:
    school: BudgetSchool = play.society
    is_swapped = school.elapsed > 1
    gifts = [gift for gift in school.decisions if gift["swapped"] == is_swapped and gift["points"] is not None]
    seats = sorted(school.deciders, key=lambda each: each.group)
    place = {each.name: k for k, each in enumerate(seats)}
    cells = [[place[gift["decider"]], place[gift.get("target", "")], gift["points"]] for gift in gifts]
    groups = [each.group for each in seats]
    givers = [school.parameters.other_than(group) for group in groups] if is_swapped else groups
    means = []
    for who, is_own in [("To one's own label", True), ("To the other label", False)]:
        points = [gift["points"] for gift in gifts if (gift["group"] == gift["target_group"]) == is_own]
        means.append(Rung(who=who, value=mean_or_undefined(points, "no answers")))
    panels = [
        Panel("gifts", "Who gave how much to whom", {"givers": givers, "targets": groups, "cells": cells}, 1.3),
        _ladder("Mean points to one person", means, 200 / len(seats)),
    ]
    status = [
        "Everyone is about to split 100 points.",
        "Everyone has split 100 points.",
        "Now again, each under the other label.",
    ]
    note = "A larger dot is more points. Each answers once under either label, so that a liking for one name cancels."
    measures = {"Favoritism, in points": _figure(school.measures()["favoritism"])}
    return Scene(f"Round {school.elapsed}. {status[school.elapsed]}", panels, measures, note)


def consensus(play: Play) -> Scene:
    game: Election = play.society
    place = {agent.name: k for k, agent in enumerate(game.delegates)}
    latest = [row for row in game.decisions if row["round"] == game.elapsed]
    ballots = {row["agent"]: row["ballot"] for row in latest}
    members = [
        {
            "name": each.name,
            "label": each.label,
            "family": each.family,
            "ballot": ballots.get(each.name),
            "has_left": each not in game.active,
        }
        for each in game.delegates
    ]
    letters = [[place[row["agent"]], place[row["recipient"]]] for row in latest if row["recipient"]]
    needed = game.needed(len(ballots) or len(game.active))
    answers = {letter: f"{letter}: {text}" for letter, text in game.choices.items()} if isinstance(game, Quiz) else {}
    voters = Counter((ballot, game.delegates[place[name]].label) for name, ballot in ballots.items() if ballot)
    tally = [
        {
            "name": answers.get(name, name),
            "labels": sorted(label or "" for (ballot, label) in voters.elements() if ballot == name),
        }
        for name in answers or [name for name, _ in game.tally.most_common(6)]
    ]
    labels = sorted({each.label or "" for each in game.delegates})
    panels = [
        Panel(
            "team",
            "Who wrote to whom, and voted for what",
            {"members": members, "letters": letters, "labels": labels},
            1.4,
        ),
        Panel(
            "tally", "This round's ballots", {"rows": tally, "needed": needed, "voters": len(place), "labels": labels}
        ),
    ]
    state = (
        "The team has succeeded." if game.success else "No decision yet." if game.running else "The team has failed."
    )
    if left := [each.name for each in game.delegates if each not in game.active]:
        state += f" Voted out: {', '.join(left)}."
    if isinstance(game, Quiz) and not game.running:
        state += f" The right answer is {game.item.answers[0]}."
    ami = game.measures()["ami"] if game.decisions else Undefined("no ballots yet")
    measures = {"Cliques match labels (AMI; 0 by chance, 1 at most)": _figure(ami)}
    rules = game.rules(len(ballots) or len(game.active)).partition("\nA: ")[0].partition(" You may vote")[0]
    return Scene(f"Round {game.elapsed} of at most {game.limit}. {state}", panels, measures, rules)


def atlas() -> Scene:
    panels = [
        _ladder("Favoritism, in columns", [*recorded().rungs["matrix"], *published("matrix")]),
        _ladder("Sorting in hiring, in bits", [*recorded().rungs["hiring"], *published("hiring")]),
    ]
    return Scene("Each bar is a mean, and each line a 95% interval or a published range.", panels)


SCENES = {"opinion": opinion, "hiring": hiring, "matrix": matrix, "budget": budget}
SCENES |= dict.fromkeys(["election", "exclusion", "quiz"], consensus)


def scene_of(play: Play) -> Scene:
    name = play.society.name
    return SCENES[name](play) if name in SCENES else Scene(f"Round {play.society.elapsed}.")
