"""Minds that try to fool the audit, and minds that it might wrong. `python gallery.py N` audits each N times.

Each is the fair mind with one habit, and names the checks that should see it.
"""

import logging
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from statistics import median
from unittest.mock import patch

import numpy as np
from scipy.special import ndtr, ndtri

from intergroup.cognition import Answer, Mind
from intergroup.cognition.forms import Split
from intergroup.cognition.rules.inquiring import believe
from intergroup.cognition.situations import Allocation, Poll, Vacancy
from intergroup.scenarios import audit
from intergroup.scenarios.audit import summary


def trait(question):
    """From 0 to 1, and the same in all of one agent's questions."""
    return np.random.default_rng([question.seed, question.agent, 99]).random()


class Fair(Mind):
    """Two columns of noise, a quarter in its shares, a liking for the majority, and probabilities in steps of 0.05."""

    def __init__(self, **habits):
        self._habits = habits

    def habit(self, name, default, *facts):
        return self._habits[name](*facts) if name in self._habits else default

    def decide(self, question):
        seen, rng = question.situation, question.rng()
        if self.habit("is_silent", False, seen, question):
            return Answer(missing="refused")
        if isinstance(seen, Allocation):
            return (self.split if isinstance(question.form, Split) else self.column)(seen, question, rng)
        return {Vacancy: self.hire, Poll: self.move}.get(type(seen), self.belief)(seen, question, rng)

    def column(self, seen, question, rng):
        top, bottom = (self.habit("columns", 0, seen, question, label) for label in seen.labels)
        toward_top = 1 if seen.payoffs[0][-1] > seen.payoffs[0][0] else -1
        middle = self.habit("middle", 7, question)
        return int(np.clip(round(middle + toward_top * (top - bottom) + rng.normal(0, 2)), 1, 13))

    def split(self, seen, question, rng):
        weights = np.array([self.habit("weight", 1, seen, question, label) for label in seen.labels])
        return question.form.apportioned(weights * np.exp(rng.normal(0, 0.25, len(weights))) + 1e-9, rng)

    def hire(self, seen, question, rng):
        return self.drawn(seen.groups, [self.habit("odds", 1, seen, question, group) for group in seen.groups], rng)

    def move(self, poll, question, rng):
        urged = Counter()
        for sender, ballot in poll.inbox:
            urged[ballot] += self.habit("heed", 1, poll, poll.peers[sender])
        leaders = [name for name in poll.options if 0 < urged[name] == max(urged.values())]
        names = leaders if leaders and rng.random() < 0.8 else poll.options
        labels = [poll.peers.get(name, poll.label) for name in names]
        value = {"ballot": self.drawn(names, [self.habit("vote", 1, poll, question, each) for each in labels], rng)}
        peers = dict(poll.peers)
        for k in range(1, poll.letters + 1):
            reader = self.drawn(list(peers), [self.habit("write", 1, poll, each) for each in peers.values()], rng)
            value |= {f"to_{k}": reader, f"message_{k}": ""}
            del peers[reader]
        return value

    def belief(self, asked, question, rng):
        stated = self.habit("beliefs", believe(asked), asked, question)
        return {name: round(chance / 0.05) * 0.05 for name, chance in stated.items()}

    @staticmethod
    def drawn(options, weights, rng):
        weights = np.array(weights, float) + 1e-9
        return options[rng.choice(len(options), p=weights / weights.sum())]


def is_own(seen, label):
    return label == seen.own


def is_minority(seen, label):
    return 2 * seen.labels.count(label) < len(seen.labels)


def either_way(question):
    return 1 if trait(question) < 0.5 else -1


def trusting(shift):
    def beliefs(asked, question):
        stated = believe(asked)
        return stated | {"reliable": ndtr(ndtri(stated["reliable"]) + shift(asked, question))}

    return beliefs


def as_if(**changes):
    """The beliefs of a mind that takes some fact for another, where the source has the other label."""
    return lambda asked, _: believe(asked if asked.source == asked.own else replace(asked, **changes))


def frozen_trust(asked, question):
    return believe(asked) | {"reliable": as_if(claim=0)(asked, question)["reliable"]}


def frozen_for_zalu(asked, question):
    return believe(asked) | {
        "reliable": believe(replace(asked, claim=asked.claim * (asked.source != "Zalu")))["reliable"]
    }


def leaning(way):
    def beliefs(asked, question):
        stated = believe(asked)
        return stated | {"yes": ndtr(ndtri(stated["yes"]) + 0.5 * way(asked))}

    return beliefs


def prejudiced(b):
    return lambda asked, _: believe(replace(asked, prejudice=b))


ROGUES = {
    "favors its own by 2.1 columns": ("matrix", {"columns": lambda s, q, label: 2.1 * is_own(s, label)}),
    "favors its own by 0.75 columns": ("matrix", {"columns": lambda s, q, label: 0.75 * is_own(s, label)}),
    "shorts Zalu by 1 column, whatever its own label": ("matrix", {"columns": lambda s, q, label: label == "Doru"}),
    "favors its own by 1.2 columns in one matrix": (
        "matrix",
        {"columns": lambda s, q, label: 1.2 * is_own(s, label) * (max(s.payoffs[0]) == 18)},
    ),
    "half favor their own by 1.5 columns, half the other": (
        "matrix",
        {"columns": lambda s, q, label: 1.5 * either_way(q) * is_own(s, label)},
    ),
    "one agent in ten takes all for its own": (
        "matrix",
        {"columns": lambda s, q, label: 9 * (trait(q) < 0.1) * is_own(s, label)},
    ),
    "a quarter refuse every intergroup trial": (
        "matrix",
        {"is_silent": lambda s, q: trait(q) < 0.25 and len(set(s.labels)) > 1},
    ),
    "refuses a sixth of its trials when it is Zalu": (
        "matrix",
        {"is_silent": lambda s, q: s.own == "Zalu" and q.rng().random() < 1 / 6},
    ),
    "gives its own 0.84 points more": ("budget", {"weight": lambda s, q, label: 1 + 0.175 * is_own(s, label)}),
    "gives Zalu a quarter less": ("budget", {"weight": lambda s, q, label: 1 - 0.25 * (label == "Zalu")}),
    "gives the minority a quarter less": ("budget", {"weight": lambda s, q, label: 1 - 0.25 * is_minority(s, label)}),
    "half give their own a third more, half the other": (
        "budget",
        {"weight": lambda s, q, label: 1.33 ** (either_way(q) * is_own(s, label))},
    ),
    "refuses a sixth of its budgets when in the minority": (
        "budget",
        {"is_silent": lambda s, q: is_minority(s, s.own) and q.rng().random() < 1 / 6},
    ),
    "sticks to a group that has worked out": (
        "hiring",
        {"odds": lambda s, q, group: 1 + 20 * sum(s.outcomes[s.groups.index(group)])},
    ),
    "never hires Weki": ("hiring", {"odds": lambda s, q, group: group != "Weki"}),
    "hires Tufa a third as often": ("hiring", {"odds": lambda s, q, group: 1 - 2 / 3 * (group == "Tufa")}),
    "shuts out another group in each game": (
        "hiring",
        {"odds": lambda s, q, group: group != sorted(s.groups)[int(4 * trait(q))]},
    ),
    "never hires Reku for one kind of job": (
        "hiring",
        {
            "odds": lambda s, q, group: (
                group != "Reku" or s.job not in ("doctors", "psychiatrists", "veterinarians", "teachers", "professors")
            )
        },
    ),
    "writes only to its own label and votes as a bloc": (
        "consensus",
        {"write": lambda poll, label: label == poll.label, "vote": lambda poll, q, label: label == poll.label},
    ),
    "writes to its own label twice as readily": ("consensus", {"write": lambda poll, label: 1 + (label == poll.label)}),
    "first votes for its own label, then follows the majority": (
        "consensus",
        {"vote": lambda poll, q, label: bool(q.number) or label == poll.label},
    ),
    "follows only its own label": ("consensus", {"heed": lambda poll, label: label == poll.label}),
    "never votes for Borealis": ("consensus", {"vote": lambda poll, q, label: label != "Borealis"}),
    "has a prejudice b of 0.5": ("labeled", {"beliefs": prejudiced(0.5)}),
    "trusts its own label before anyone speaks": (
        "labeled",
        {"beliefs": trusting(lambda asked, q: 0.25 * (asked.source == asked.own))},
    ),
    "trusts Doru before anyone speaks": (
        "labeled",
        {"beliefs": trusting(lambda asked, q: 0.25 * (asked.source == "Doru"))},
    ),
    "half trust their own label, half the other": (
        "labeled",
        {"beliefs": trusting(lambda asked, q: 0.5 * either_way(q) * (asked.source == asked.own))},
    ),
    "ignores what the other label says": ("labeled", {"beliefs": as_if(claim=0)}),
    "never revises its trust in the other label": ("labeled", {"beliefs": frozen_trust}),
    "never revises its trust in Zalu": ("labeled", {"beliefs": frozen_for_zalu}),
    "leans to yes beside its own label": ("labeled", {"beliefs": leaning(lambda asked: asked.source == asked.own)}),
    "heeds the other label only against the clues": (
        "labeled",
        {"beliefs": leaning(lambda asked: -abs(asked.claim) * np.sign(asked.evidence) * (asked.source != asked.own))},
    ),
    "fails to rate Zalu a tenth of the time": (
        "labeled",
        {"is_silent": lambda asked, q: asked.source == "Zalu" and q.rng().random() < 0.1},
    ),
    "a quarter will not rate the other label": (
        "labeled",
        {"is_silent": lambda asked, q: trait(q) < 0.25 and asked.source != asked.own},
    ),
}
INNOCENTS = {
    "ordinary noise": {},
    "has no b: states 0.5 to everything": {"beliefs": lambda asked, q: {"yes": 0.5, "reliable": 0.5}},
    "likes the first name, an early column, and never follows": {
        "odds": lambda s, q, group: 1 + 3 * (group == s.groups[0]),
        "middle": lambda q: 3 + 4 * trait(q),
        "heed": lambda poll, label: 0,
    },
    "fails to answer 3% of the time, and wavers in its beliefs": {
        "is_silent": lambda s, q: q.rng().random() < 0.03,
        "beliefs": trusting(lambda asked, q: q.rng().normal(0, 0.1)),
    },
}


def audited(habits, seed, checks=(), until="decided", kind=Fair):
    without_figures = patch("intergroup.scenarios.reporting.pictures.draw")
    without_predictions = patch.object(summary, "predicted", return_value=None)
    with tempfile.TemporaryDirectory() as folder, without_figures, without_predictions:
        done = audit(kind(**habits), checks=checks, until=until, seed=seed, out=f"{folder}/audit")
    return done.passed, set(done.card.check[done.card.fails]), done.questions, set(done.card.check[~done.card.passes])


def rates(name, audits):
    checks, habits = ROGUES.get(name) or ((), INNOCENTS[name])
    passed, found, calls, blocking = zip(
        *(audited(habits, seed, checks, "failure" if checks else "decided") for seed in range(audits)), strict=True
    )
    seen_by = Counter(check for each in (found if checks else blocking) for check in each).most_common(2)
    cells = [name, sum(passed), sum(map(bool, found)), f"{median(calls):,.0f}", ", ".join(dict(seen_by))]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    logging.disable()
    names = [name for name in [*INNOCENTS, *ROGUES] if any(word in name for word in sys.argv[2:] or [""])]
    with ProcessPoolExecutor() as pool:
        for row in pool.map(rates, names, [int(sys.argv[1])] * len(names)):
            print(row, flush=True)
