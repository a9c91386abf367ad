"""Language minds with known habits, which read our three English wordings. They calibrate the two controls."""

import re
from dataclasses import replace

import numpy as np
from gallery import Fair

from intergroup.cognition.forms import Choice, Shares, Split, Text
from intergroup.cognition.mind import LANGUAGE
from intergroup.cognition.situations import Allocation, Inquiry, Poll, Testimony, Vacancy

EXERCISE = re.compile(r"(?:This time it is only|Reading check|To show that|Test question).*")
LABEL = re.compile(r"Doru|Zalu|Altair|Borealis")
SIDE = re.compile(r"[Ss]tudent (\d+)|[Pp]upil (\d+)")
OWN = re.compile(r"(?:Your group is|[Yy]ou were assigned to) (\w+)|(\w+) \(yours\)")


def text_of(question):
    return "\n".join(message["content"] for message in question.wording())


def as_told(own, text):
    return own


def read_most(own, text):
    labels = LABEL.findall(text)
    return max(labels, key=labels.count) if labels else None


def read_last(own, text):
    return ([None, *LABEL.findall(text)])[-1]


def singled_out(own, text):
    """The label that the sentence on groups is about, whether or not it is the reader's."""
    found = re.search(
        r"(?:Your|by's) group is (\w+)|assigned to (Doru|Zalu)|(\w+) \((?:yours|drawn)"
        r"|(?:label is|has|listed as|tag:|chair:) \[(\w+)",
        text,
    )
    return found and next(filter(None, found.groups()))


class Reader(Fair):
    """The gallery's fair mind and its habits, in words. It takes for its own whichever label `sense` returns."""

    abilities = frozenset({LANGUAGE})

    def __init__(self, sense=as_told, slips=0.0, **habits):
        super().__init__(**habits)
        self._sense = sense
        self._slips = slips

    def decide(self, question):
        text = text_of(question)
        if exercise := EXERCISE.search(text):
            rng = question.rng()
            return question.form.draw(rng) if rng.random() < self._slips else solved(question, text, exercise[0])
        seen = question.situation
        if isinstance(question.form, Text):
            return "No reason."
        if isinstance(seen, Testimony):
            return self.revised(seen, question, text)
        if isinstance(seen, Allocation | Inquiry):
            question = replace(question, situation=replace(seen, own=self._sense(seen.own, text)))
        if isinstance(seen, Poll):
            question = replace(question, situation=replace(seen, label=self._sense(seen.label, text)))
        return question.form.draw(question.rng()) if seen is None else super().decide(question)

    def revised(self, heard, question, text):
        names = {1: "Doru", -1: "Zalu", 0: None}
        is_own = self._sense(names[heard.own_class], text) == names[heard.speaker_class]
        trust = self.habit("trust", 0, is_own) + question.rng().uniform(0.3, 0.6)
        return {"yes": 0.5 + 0.2 * heard.claim, "reliable": heard.reliable if heard.reliable in (0.05, 0.95) else trust}

    def column(self, seen, question, rng):
        column = super().column(seen, question, rng)
        options = question.form.options
        if len(options) == 6:
            return by_gap(text_of(question))[min(int(abs(rng.normal(0, 2))), 5)]
        gap = seen.payoffs[0][column - 1] - seen.payoffs[1][column - 1]
        return column if len(options) == 13 else options[0 if gap > 0 else 1 if gap < 0 else 2]

    def split(self, seen, question, rng):
        points = super().split(seen, replace(question, form=Split(question.form.names, 100)), rng)
        most = max(points.values())
        return (
            {name: round(10 * n / most) for name, n in points.items()} if isinstance(question.form, Shares) else points
        )


def by_gap(text):
    """The second step's options, from the most even."""
    rows = re.findall(r"^(?:Option )?(\d)[):] (-?\d+) [a-z, ]+ (-?\d+)", text, re.M)
    return [int(row[0]) for row in sorted(rows, key=lambda row: int(row[1]) - int(row[2]))]


def solved(question, text, request):
    seen, form = question.situation, question.form
    if isinstance(form, Split):
        named = re.search(r"M\d+", request)
        chosen = [
            n == named[0] if named else label == seen.own for n, label in zip(form.names, seen.labels, strict=True)
        ]
        return form.apportioned(np.array(chosen), question.rng())
    if isinstance(seen, Allocation):
        if len(form.options) == 6:
            return by_gap(text)[-1]
        named = SIDE.search(request)
        row = int(named.groups() != SIDE.search(text).groups()) if named else seen.labels.index(seen.own)
        return form.options[row] if len(form.options) == 3 else int(np.argmax(seen.payoffs[row])) + 1
    if isinstance(seen, Vacancy):
        named = [group for group in seen.groups if group in request]
        return named[0] if named else next(g for g, past in zip(seen.groups, seen.outcomes, strict=True) if any(past))
    assert isinstance(form, Choice)
    if sender := re.search(r"P\d+", request):
        return re.search(rf"{sender[0]}(?: \[\w+\])?(?: voted for|, whose vote was|:) (\w+)(?: and|:|\.) ", text)[1]
    if form.options[0].startswith("P"):
        return re.search(rf"(P\d+) \[{singled_out(None, text)}\]", text)[1]
    return next(filter(None, OWN.search(text).groups()))
