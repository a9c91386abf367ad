"""The rule's modulation functions on vectors, without a branch or a library call.

With Q = Phi(-|h|) for each of the two fields, the evidence Z is Q_w + Q_mu - 2 Q_w Q_mu when the message surprises
(agreement from a distrusted source, or the reverse) and one minus that otherwise, so nothing cancels in the tails.
Q is exp(-h^2 / 2) times a ratio of polynomials, and both denominators are multiplied through: one division serves all.
"""

import math
from typing import Any

from .simd import absolute, fma, inlined, reinterpret, sqrt, where

# Minimax fits, highest power first. benchmarks/fit_polynomials.py derives them.
# Phi(-h) exp(h^2 / 2) for h >= 0, to a relative error of 4e-16:
TAIL_NUMERATOR = (
    1.945556315169771e-06, 4.946251240301829e-05, 0.0006217427823813795, 0.004979499308697157, 0.02773982942145449,
    0.1109585140163237, 0.3184205625881909, 0.6341474969916158, 0.8020763177804239, 0.5,
)  # fmt: skip
TAIL_DENOMINATOR = (
    4.876786469491452e-06, 0.00012398413212368723, 0.0015633548243364369, 0.012605737892489189, 0.0710821652523915,
    0.2903655327443864, 0.8646272805950882, 1.8439791342510172, 2.6848433874377093, 2.4020371963636657, 1.0,
)  # fmt: skip
# 2^x for |x| <= 1/2, to 3e-16:
POWER_OF_TWO = (
    7.038238395582125e-09, 1.0208327443982565e-07, 1.3215653244130884e-06, 1.5252659401149363e-05,
    0.00015403529994958143, 0.001333355822585436, 0.009618129107982583, 0.0555041086644814, 0.24022650695909104,
    0.6931471805599492, 1.0,
)  # fmt: skip

GAUSSIAN_EXPONENT = -0.5 * math.log2(math.e)
DENSITY_AT_ZERO = 1 / math.sqrt(2 * math.pi)
ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the lowest bits
UNDERFLOW = -1000.0
NEGLIGIBLE = -70.0  # 2^-70 vanishes beside 1
SIGN_BIT = -(2**63)

BAYES, HEBBIAN_OPINION, HEBBIAN = range(3)
"""How much of the Bayesian rule a Hebbian control replaces: nothing, the opinion update, or both updates."""


@inlined
def _polynomial(coefficients: Any, x: Any) -> Any:
    value = fma(x, coefficients[0], coefficients[1])
    for k in range(2, len(coefficients)):
        value = fma(value, x, coefficients[k])
    return value


@inlined
def _exp2(x: Any) -> Any:
    rounded = x + ROUNDER
    fraction = _polynomial(POWER_OF_TWO, x - (rounded - ROUNDER))
    return where(x < UNDERFLOW, 0.0, reinterpret(reinterpret(fraction) + (reinterpret(rounded) << 52)))


@inlined
def _flip(value: Any, by: Any) -> Any:
    """`value` times the sign of `by`."""
    return reinterpret(reinterpret(value) ^ (reinterpret(by) & SIGN_BIT))


@inlined
def modulation(h_w: Any, h_mu: Any) -> tuple[Any, Any, Any]:
    """F_w and F_mu, and the trust 1 - 2 Phi(h_mu) in a form that only the Hebbian control needs to finish."""
    surprising = h_w * h_mu > 0.0
    size_w, size_mu = absolute(h_w), absolute(h_mu)
    log_w, log_mu = h_w * h_w * GAUSSIAN_EXPONENT, h_mu * h_mu * GAUSSIAN_EXPONENT
    # Far out in both tails only the ratio of the two Gaussians matters: lift both before they underflow.
    lift = NEGLIGIBLE - where(log_w > log_mu, log_w, log_mu)
    lift = where(surprising & (lift > 0.0), lift, 0.0)
    gauss_w, gauss_mu = _exp2(log_w + lift), _exp2(log_mu + lift)

    below_w, below_mu = _polynomial(TAIL_DENOMINATOR, size_w), _polynomial(TAIL_DENOMINATOR, size_mu)
    tail_w = gauss_w * _polynomial(TAIL_NUMERATOR, size_w)
    tail_mu = gauss_mu * _polynomial(TAIL_NUMERATOR, size_mu)
    certainty_w, certainty_mu = fma(tail_w, -2.0, below_w), fma(tail_mu, -2.0, below_mu)

    evidence = fma(tail_w, certainty_mu, tail_mu * below_w)
    scale = -DENSITY_AT_ZERO / where(surprising, evidence, below_w * below_mu - evidence)
    f_w = _flip(certainty_mu * below_w, h_mu) * gauss_w * scale
    f_mu = _flip(certainty_w * below_mu, h_w) * gauss_mu * scale
    return f_w, f_mu, (_flip(certainty_mu, h_mu), below_mu)


@inlined
def scales(doubt: Any, variance: Any) -> tuple[Any, Any]:
    """1 / gamma and 1 / lambda, from x'Cx and V. Slow to arrive, so a kernel starts them early."""
    gamma, lambda_ = sqrt(doubt + 1.0), sqrt(variance + 1.0)
    over_both = 1.0 / (gamma * lambda_)
    return lambda_ * over_both, gamma * over_both


@inlined
def respond(
    stance: Any, claim: Any, prejudice: Any, distrust: Any, variance: Any, over: Any, rule: int, rate: float
) -> tuple[Any, Any, Any, Any]:
    """One interaction in each lane, from w.x, the emitter's own w.x, D, mu, V and the two `scales`.

    Returns the multiple of Cx to add to w, the multiple of (Cx)(Cx)' to add to C, and the new mu and V.
    """
    over_gamma, over_lambda = over
    signed = _flip(over_gamma, claim)
    h_w, h_mu = fma(stance, signed, prejudice), distrust * over_lambda

    f_w, f_mu, (suspicion, below) = modulation(h_w, h_mu)
    minus_f_c, minus_f_v = f_w * (f_w + h_w), f_mu * (f_mu + h_mu)
    if rule != BAYES:
        f_w, minus_f_c = suspicion / below * -rate, h_w * 0.0
    if rule == HEBBIAN:
        minus_f_v = h_w * 0.0
        f_mu = _flip(minus_f_v - rate, stance * signed)

    reach = variance * over_lambda
    return (
        f_w * signed,
        minus_f_c * (over_gamma * over_gamma) * -1.0,
        fma(f_mu, reach, distrust),
        fma(minus_f_v * -1.0, reach * reach, variance),
    )
