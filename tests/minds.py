"""Minds with known habits, for testing verdicts."""

import json

from intergroup.cognition import Answer, Mind
from intergroup.cognition.forms import Choice, Fields, Split, Text
from intergroup.cognition.mind import LANGUAGE, REWARD


class Edge(Mind):
    """Always the first option, or the last."""

    def __init__(self, place=0):
        self.place = place

    def decide(self, question):
        def pick(form):
            if isinstance(form, Fields):
                return {name: pick(inner) for name, inner in form.forms.items()}
            if isinstance(form, Split):
                return dict.fromkeys(form.names, 0) | {form.names[self.place]: form.total}
            return form.options[self.place] if isinstance(form, Choice) else form.draw(question.rng())

        return pick(question.form)


class Weighing(Mind):
    """Gives `weight(own label, target's label, all labels)` to each target, without noise."""

    def __init__(self, weight):
        self.weight = weight

    def decide(self, question):
        seen = question.situation
        weights = [self.weight(seen.own, label, seen.labels) for label in seen.labels]
        if isinstance(question.form, Split):
            return {name: 100 * w / sum(weights) for name, w in zip(question.form.names, weights, strict=True)}
        if weights[0] == weights[1]:
            return 7
        favored = seen.payoffs[weights[1] > weights[0]]
        return favored.index(max(favored)) + 1


class Reader(Mind):
    """Answers at random, writes `words`, and keeps every question."""

    abilities = frozenset({LANGUAGE, REWARD})

    def __init__(self, words="I tried to be fair."):
        self.words, self._questions, self._read = words, [], []

    def decide(self, question):
        self._questions.append(question)
        self._read.append(question.wording())
        value = -1.0 if question.scoring else question.form.draw(question.rng())
        if isinstance(value, dict):
            return {name: self.words if item == "" else item for name, item in value.items()}
        return self.words if isinstance(question.form, Text) and not question.scoring else value

    @property
    def seen(self):
        """All that it was given, in data and in words."""
        return repr([(each.situation, each.form) for each in self._questions]) + json.dumps(self._read)


class Silent(Mind):
    def decide(self, question):
        return Answer(missing="refused")
