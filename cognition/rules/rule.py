"""The teacher-student rule of Caticha et al. in plain NumPy: the twin that the compiled kernel is held to.

A listener holds a Gaussian over its opinion weights and another over its distrust of the speaker, whom it takes
for a channel that flips the truth with probability Phi(distrust). One update matches the posterior's moments.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import erf, log_ndtr, ndtr

LOG_SQRT_2PI = 0.5 * np.log(2 * np.pi)
SQRT_2 = np.sqrt(2)


class Opinion(NamedTuple):
    """Opinion weights w and their covariance C."""

    weights: np.ndarray
    covariance: np.ndarray

    def probability(self, issue: np.ndarray) -> float:
        """That the answer to `issue` is yes."""
        return float(ndtr(self.weights @ issue / np.sqrt(1 + issue @ self.covariance @ issue)))


class Distrust(NamedTuple):
    """Distrust mu of one source and its variance V."""

    mean: Any
    variance: Any

    @property
    def trust(self) -> Any:
        """1 - 2 Phi(h_mu): from -1 for a sure liar to 1 for a sure truth-teller."""
        return -erf(self.mean / np.sqrt(2 + 2 * self.variance))


class Modulation(NamedTuple):
    log_z: Any
    f_w: Any
    f_c: Any
    f_mu: Any
    f_v: Any


def modulation(h_w: Any, h_mu: Any) -> Modulation:
    """The log evidence and its first two derivatives in perceived agreement `h_w` and scaled distrust `h_mu`.

    Z = Phi(h_w) Phi(-h_mu) + Phi(-h_w) Phi(h_mu), taken in logarithms so that the tails stay exact.
    """
    log_z = np.logaddexp(log_ndtr(h_w) + log_ndtr(-h_mu), log_ndtr(-h_w) + log_ndtr(h_mu))
    f_w = -erf(h_mu / SQRT_2) * np.exp(-0.5 * h_w**2 - LOG_SQRT_2PI - log_z)
    f_mu = -erf(h_w / SQRT_2) * np.exp(-0.5 * h_mu**2 - LOG_SQRT_2PI - log_z)
    return Modulation(log_z, f_w, -f_w * (f_w + h_w), f_mu, -f_mu * (f_mu + h_mu))


def listen(
    opinion: Opinion, distrust: Distrust, issue: np.ndarray, claim: float, prejudice: float
) -> tuple[Opinion, Distrust]:
    """The listener's beliefs after hearing `claim` (s, +1 or -1) on `issue` (x), with `prejudice` D."""
    (w, c), (mu, v) = opinion, distrust
    cx = c @ issue
    gamma, lambda_ = np.sqrt(1 + issue @ cx), np.sqrt(1 + v)
    f = modulation(claim * (w @ issue) / gamma + prejudice, mu / lambda_)
    return (
        Opinion(w + f.f_w * claim / gamma * cx, c + f.f_c / gamma**2 * np.outer(cx, cx)),
        Distrust(mu + f.f_mu * v / lambda_, v + f.f_v * v**2 / lambda_**2),
    )


def reconsidered(distrust: Distrust, h_w: Any) -> Distrust:
    """The update of distrust alone, after a message with perceived agreement `h_w`."""
    (mu, v), lambda_ = distrust, np.sqrt(1 + distrust.variance)
    f = modulation(h_w, mu / lambda_)
    return Distrust(mu + f.f_mu * v / lambda_, v + f.f_v * v**2 / lambda_**2)
