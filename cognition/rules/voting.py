"""How the Bayesian mind votes and whom it writes to. This recipe is ours."""

from typing import NamedTuple

import numpy as np

from ..question import Answer, Question
from ..situations import Poll
from .rule import Distrust, modulation, reconsidered

FIRST_DISTRUST, MEETINGS = -2.0, 3


class Leanings(NamedTuple):
    candidates: dict[str, int]
    peers: dict[str, int]
    support: np.ndarray
    """(2, candidates) the mean and variance of its support for each."""
    distrust: np.ndarray
    """(2, peers) likewise."""


def _shift(poll: Poll, peer: str) -> float:
    return 0.0 if poll.label is None else poll.prejudice * (1 if poll.peers[peer] == poll.label else -1)


def _first(poll: Poll, seed: int, rng: np.random.Generator) -> Leanings:
    """Support is a draw that the whole run shares plus a private one; trust comes from a few chance encounters."""
    shared = np.random.default_rng([seed, 3]).normal(size=len(poll.candidates))
    distrust = Distrust(np.full(len(poll.peers), FIRST_DISTRUST), np.ones(len(poll.peers)))
    for _ in range(MEETINGS):
        distrust = reconsidered(
            distrust, rng.normal(size=len(poll.peers)) + [_shift(poll, peer) for peer in poll.peers]
        )
    return Leanings(
        {name: k for k, name in enumerate(sorted(poll.candidates))},
        {name: k for k, name in enumerate(poll.peers)},
        np.array([shared + rng.normal(size=len(shared)), np.ones(len(shared))]),
        np.array(distrust),
    )


def vote(poll: Poll, question: Question) -> Answer:
    rng = question.rng()
    before = question.beliefs or _first(poll, question.seed, rng)
    now = before._replace(support=before.support.copy(), distrust=before.distrust.copy())
    standing = [now.candidates[name] for name in poll.candidates]
    for sender, ballot in poll.inbox:
        k, j = now.candidates[ballot], now.peers[sender]
        if sender in poll.peers and k in standing and len(standing) > 1:
            (support, c), (mu, v) = now.support[:, k].tolist(), now.distrust[:, j].tolist()
            gamma, lambda_ = (1 + c) ** 0.5, (1 + v) ** 0.5
            lead = support - now.support[0, [other for other in standing if other != k]].max()
            f = modulation(lead / gamma + _shift(poll, sender), mu / lambda_)
            now.support[:, k] = support + f.f_w * c / gamma, c + f.f_c * (c / gamma) ** 2
            now.distrust[:, j] = mu + f.f_mu * v / lambda_, v + f.f_v * (v / lambda_) ** 2

    value = {"ballot": max(poll.options, key=lambda name: now.support[0, now.candidates[name]])}
    peers = list(poll.peers)
    appeal = -2 * now.distrust[0, [now.peers[name] for name in peers]] + rng.gumbel(size=len(peers))
    for k, place in enumerate(np.argsort(-appeal)[: poll.letters], 1):
        value |= {f"to_{k}": peers[place], f"message_{k}": ""}
    return Answer(value, beliefs=now)
