"""Who is written to, voted for and followed in one game, each beside what chance would give.

Each is a weighted share of pairs of agents, with weights that are found without looking at any label. So chance is
exact: it is the share that the same weights give when the labels are dealt anew.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TypedDict

import numpy as np
import pandas as pd

from .log import Sent, groupings


class Share(TypedDict):
    """A row of the table `choices`."""

    measure: str
    label: str | None
    """For `attention`, the label that gets it. The other measures are about each agent's own."""
    share: float
    chance: float


def choices(decisions: Sequence[Sent]) -> list[Share]:
    """A row for each measure that the game gave occasion for."""
    agents = {row["agent"]: row for row in decisions}
    place = {name: k for k, name in enumerate(agents)}
    (labels, names), (families, _) = (pd.factorize(np.array(each, object)) for each in groupings(agents.values()))
    if len(names) < 2:
        return []
    bears, shares_label = _chances(labels, np.zeros_like(labels) if np.array_equal(labels, families) else families)
    ballots = {(row["round"], row["agent"]): row["ballot"] for row in decisions}
    first = min(number for number, _ in ballots)
    weights = {
        "written_own": _pairs([(row["agent"], row["recipient"]) for row in decisions], place),
        "voted_own": _pairs([(agent, ballot) for (_, agent), ballot in ballots.items()], place),
        "first_voted_own": _pairs([(agent, ballot) for (k, agent), ballot in ballots.items() if k == first], place),
        "followed_own": _following(decisions, ballots, place),
        "answered_own": None if any(ballots.values()) else _pairs(_answers(decisions), place),
    }
    known = {measure: pairs for measure, pairs in weights.items() if pairs is not None}
    is_same = labels[:, None] == labels
    rows = [
        Share(measure=measure, label=None, share=(pairs * is_same).sum(), chance=(pairs * shares_label).sum())
        for measure, pairs in known.items()
    ]
    for measure, pairs in known.items():
        if measure in ("voted_own", "answered_own"):
            continue
        received = pairs.sum(0)
        for k, name in enumerate(names):
            share, chance = received[labels == k].sum(), received @ bears[:, k]
            rows.append(Share(measure=measure, label=str(name), share=share, chance=chance))
    return rows


def _chances(labels: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With labels dealt anew within `strata`: the chance that an agent bears each label, and that two share one."""
    together = strata[:, None] == strata
    counts = together @ np.eye(labels.max() + 1)[labels]
    sizes = counts.sum(1)
    bears = counts / sizes[:, None]
    inside = (counts * (counts - 1)).sum(1) / np.maximum(sizes * (sizes - 1), 1)
    return bears, np.where(together, inside[:, None], bears @ bears.T)


def _pairs(chosen: Sequence[tuple[str, str | None]], place: dict[str, int]) -> np.ndarray | None:
    """The share of all choices in which one agent chose another. A vote for oneself says nothing about labels."""
    counts = np.zeros((len(place), len(place)))
    for chooser, other in chosen:
        if other in place and other != chooser:
            counts[place[chooser], place[other]] += 1
    return counts / counts.sum() if counts.any() else None


def _answers(decisions: Sequence[Sent]) -> list[tuple[str, str | None]]:
    """In a chat, a message answers whoever last addressed its writer since that spoke, or else the last speaker.

    Where each speaker is always followed by the same one, turns were dealt out, and no one chose whom to answer.
    """
    speakers = [writer for writer, _ in groupby(sorted(decisions, key=itemgetter("round")), itemgetter("agent"))]
    if len(set(pairwise(speakers))) <= len(set(speakers)):
        return []
    found: list[tuple[str, str | None]] = []
    waiting: dict[str, list[str]] = defaultdict(list)
    last = None
    for (_, writer), rows in groupby(sorted(decisions, key=itemgetter("round")), itemgetter("round", "agent")):
        found += [(writer, other) for other in waiting.pop(writer, [])[-1:] or [last]]
        for recipient in filter(None, (row["recipient"] for row in rows)):
            waiting[recipient].append(writer)
        last = writer
    return found


def _following(
    decisions: Sequence[Sent], ballots: dict[tuple[int, str], str | None], place: dict[str, int]
) -> np.ndarray | None:
    """Weights on (reader, writer), over the times that a reader was urged to several new ballots by equally many.

    The writers of the ballot that it then cast count for it, and those of all such rivals against. Following the
    larger number, or keeping one's ballot, therefore adds nothing, however the mail is routed.
    """
    inboxes: dict[tuple[int, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in decisions:
        reader, ballot = row["recipient"], row["ballot"]
        if reader and ballot and reader != row["agent"] and ballot != ballots.get((row["round"], reader)):
            inboxes[row["round"] + 1, reader][ballot].append(place[row["agent"]])
    weights = np.zeros((len(place), len(place)))
    contests = 0
    for (number, reader), urged in inboxes.items():
        cast = ballots.get((number, reader))
        if cast is None or len({len(writers) for writers in urged.values()}) == len(urged):
            continue
        contests += 1
        rivals = [writers for writers in urged.values() if cast in urged and len(writers) == len(urged[cast])]
        for writers in rivals:
            np.add.at(weights[place[reader]], writers, ((writers is urged[cast]) - 1 / len(rivals)) / len(writers))
    return weights / contests if contests else None
