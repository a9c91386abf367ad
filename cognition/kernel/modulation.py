"""The rule's modulation functions on vectors, without a branch or a library call.

With Q = Phi(-|h|) for each of the two fields, the evidence Z is Q_w + Q_mu - 2 Q_w Q_mu when the message surprises
(agreement from a distrusted source, or the reverse) and one minus that otherwise, so nothing cancels in the tails.
Q is exp(-h^2 / 2) times a ratio of polynomials, and both denominators are multiplied through: one division serves all.
"""

import math
from typing import Any, NamedTuple

from .simd import absolute, by_precision, fma, inlined, minimum, reinterpret, sqrt, where


class Precision(NamedTuple):
    """What depends on the size of a float. benchmarks/fit_polynomials.py derives the fits, highest power first."""

    tail_numerator: tuple[float, ...]
    """With the next, Phi(-h) exp(h^2 / 2) for h >= 0."""
    tail_denominator: tuple[float, ...]
    power_of_two: tuple[float, ...]
    """2^x for |x| <= 1/2."""
    mantissa: int
    rounder: float
    """Adding it leaves the nearest integer in the lowest bits."""
    sign_bit: int
    negligible: float
    """The h^2 at which a Gaussian vanishes beside 1."""
    largest: float
    """No h^2 is taken to be larger, so that no product is subnormal, which some processors are slow at."""


# Relative errors of 2e-6 in the tail and 3e-6 in the power of two:
SINGLE = Precision(
    (0.02151650774383082, 0.13761689986172995, 0.392213980557267, 0.5),
    (0.053933982284075, 0.34492883728601087, 1.0381141953514124, 1.5822625248910498, 1.0),
    (0.0095833238082918, 0.05590670071939688, 0.24024088853241807, 0.6931241375821783, 1.0),
    mantissa=23, rounder=1.5 * 2.0**23, sign_bit=-(2**31), negligible=40.0, largest=80.0,
)  # fmt: skip
# Of 4e-16 and 3e-16:
DOUBLE = Precision(
    (
        1.945556315169771e-06, 4.946251240301829e-05, 0.0006217427823813795, 0.004979499308697157, 0.02773982942145449,
        0.1109585140163237, 0.3184205625881909, 0.6341474969916158, 0.8020763177804239, 0.5,
    ),
    (
        4.876786469491452e-06, 0.00012398413212368723, 0.0015633548243364369, 0.012605737892489189, 0.0710821652523915,
        0.2903655327443864, 0.8646272805950882, 1.8439791342510172, 2.6848433874377093, 2.4020371963636657, 1.0,
    ),
    (
        7.038238395582125e-09, 1.0208327443982565e-07, 1.3215653244130884e-06, 1.5252659401149363e-05,
        0.00015403529994958143, 0.001333355822585436, 0.009618129107982583, 0.0555041086644814, 0.24022650695909104,
        0.6931471805599492, 1.0,
    ),
    mantissa=52, rounder=1.5 * 2.0**52, sign_bit=-(2**63), negligible=100.0, largest=550.0,
)  # fmt: skip

GAUSSIAN_EXPONENT = -0.5 * math.log2(math.e)
DENSITY_AT_ZERO = 1 / math.sqrt(2 * math.pi)

BAYES, HEBBIAN_OPINION, HEBBIAN = range(3)
"""How much of the Bayesian rule a Hebbian control replaces: nothing, the opinion update, or both updates."""


@inlined
def _polynomial(coefficients: Any, x: Any) -> Any:
    value = fma(x, coefficients[0], coefficients[1])
    for k in range(2, len(coefficients)):
        value = fma(value, x, coefficients[k])
    return value


@inlined
def _gaussian(square: Any) -> Any:
    precision = by_precision(square, SINGLE, DOUBLE)
    square = minimum(square, precision.largest)
    rounded = fma(square, GAUSSIAN_EXPONENT, precision.rounder)
    fraction = _polynomial(precision.power_of_two, fma(square, GAUSSIAN_EXPONENT, precision.rounder - rounded))
    return reinterpret(reinterpret(fraction) + (reinterpret(rounded) << precision.mantissa))


@inlined
def flip(value: Any, by: Any) -> Any:
    """`value` times the sign of `by`."""
    return reinterpret(reinterpret(value) ^ (reinterpret(by) & by_precision(by, SINGLE, DOUBLE).sign_bit))


@inlined
def fields(stance: Any, doubt: Any, claim: Any, prejudice: Any, distrust: Any, variance: Any) -> tuple[Any, ...]:
    """h_w, h_mu, s / gamma and V / lambda, from w.x, x'Cx, the emitter's own w.x, D, mu and V."""
    gamma, lambda_ = sqrt(doubt + 1.0), sqrt(variance + 1.0)
    over_both = 1.0 / (gamma * lambda_)
    signed, over_lambda = flip(lambda_, claim) * over_both, gamma * over_both
    return fma(stance, signed, prejudice), distrust * over_lambda, signed, variance * over_lambda


@inlined
def gaussians(h_w: Any, h_mu: Any) -> tuple[Any, Any]:
    """exp(-h^2 / 2) of each. Where both are negligible only their ratio matters, so they are lifted together."""
    square_w, square_mu = h_w * h_w, h_mu * h_mu
    lift = minimum(by_precision(h_w, SINGLE, DOUBLE).negligible - minimum(square_w, square_mu), 0.0)
    return _gaussian(square_w + lift), _gaussian(square_mu + lift)


@inlined
def tail(h: Any, gaussian: Any) -> tuple[Any, Any]:
    """Q, as a numerator and a denominator."""
    precision = by_precision(h, SINGLE, DOUBLE)
    numerator = _polynomial(precision.tail_numerator, absolute(h))
    return gaussian * numerator, _polynomial(precision.tail_denominator, absolute(h))


@inlined
def modulation(opinion: Any, distrust: Any) -> tuple[Any, Any, Any]:
    """F_w, F_mu and 2 Phi(h_mu) - 1, from each field's h, its Gaussian and the two parts of its `tail`."""
    h_w, gauss_w, tail_w, below_w = opinion
    h_mu, gauss_mu, tail_mu, below_mu = distrust
    certainty_w, certainty_mu = fma(tail_w, -2.0, below_w), fma(tail_mu, -2.0, below_mu)
    evidence = fma(tail_w, certainty_mu, tail_mu * below_w)
    is_surprising = h_w * h_mu > 0.0
    scale = -DENSITY_AT_ZERO / where(is_surprising, evidence, fma(below_w, below_mu, evidence * -1.0))
    f_w = flip(certainty_mu * below_w, h_mu) * gauss_w * scale
    f_mu = flip(certainty_w * below_mu, h_w) * gauss_mu * scale
    return f_w, f_mu, flip(certainty_mu, h_mu) / below_mu
