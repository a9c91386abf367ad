import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.special import ndtr

from intergroup.cognition.kernel import modulation, simd
from intergroup.cognition.rules import rule


@njit
def on_vectors(h_w, h_mu, f_w, f_mu):
    for k in range(0, len(h_w), 8):
        w, mu = simd.load(h_w, k, 8), simd.load(h_mu, k, 8)
        gauss_w, gauss_mu = modulation.gaussians(w, mu)
        opinion, distrust = (w, gauss_w, *modulation.tail(w, gauss_w)), (mu, gauss_mu, *modulation.tail(mu, gauss_mu))
        one, other, _ = modulation.modulation(opinion, distrust)
        simd.store(f_w, k, one)
        simd.store(f_mu, k, other)


def compiled(h_w, h_mu, dtype=float):
    padded = [np.resize(np.asarray(h, dtype), len(h) + -len(h) % 8) for h in (h_w, h_mu)]
    f_w, f_mu = np.empty((2, len(padded[0])), dtype)
    on_vectors(*padded, f_w, f_mu)
    return f_w[: len(h_w)], f_mu[: len(h_w)]


@pytest.fixture(scope="module")
def exact(data):
    return pd.read_csv(data / "modulation.csv")


def test_the_twin_matches_the_reference_into_the_tails(exact):
    found = rule.modulation(exact.h_w.to_numpy(float), exact.h_mu.to_numpy(float))
    np.testing.assert_allclose(found.log_z, exact.log_Z, rtol=1e-12, atol=1e-15)
    for name, values in zip(["F_w", "F_C", "F_mu", "F_V"], found[1:], strict=True):
        np.testing.assert_allclose(values, exact[name], rtol=1e-9, atol=1e-300)


def test_the_kernel_matches_the_reference_into_the_tails(exact):
    f_w, f_mu = compiled(exact.h_w, exact.h_mu)
    np.testing.assert_allclose([f_w, f_mu], [exact.F_w, exact.F_mu], rtol=1e-12, atol=1e-18)
    np.testing.assert_allclose(-f_w * (f_w + exact.h_w), exact.F_C, rtol=1e-9, atol=1e-18)
    np.testing.assert_allclose(-f_mu * (f_mu + exact.h_mu), exact.F_V, rtol=1e-9, atol=1e-18)


def test_single_precision_matches_it_wherever_an_update_can_be_felt(exact):
    f_w, f_mu = compiled(exact.h_w, exact.h_mu, np.float32)
    np.testing.assert_allclose([f_w, f_mu], [exact.F_w, exact.F_mu], rtol=1e-4, atol=1e-6)


@given(st.floats(-400, 400), st.floats(-60, 60))
def test_kernel_and_twin_agree_everywhere(h_w, h_mu):
    twin = rule.modulation(h_w, h_mu)
    np.testing.assert_allclose(np.ravel(compiled([h_w], [h_mu])), [twin.f_w, twin.f_mu], rtol=1e-9, atol=1e-14)


@given(st.floats(-2, 2), st.floats(0.1, 2), st.floats(-2, 2), st.floats(0.1, 2), st.sampled_from([-1, 1]))
def test_an_update_gives_the_posterior_moments(w, c, mu, v, claim):
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    opinion, distrust = np.meshgrid(w + np.sqrt(c) * nodes, mu + np.sqrt(v) * nodes, indexing="ij")
    true, flipped = ndtr(claim * opinion), ndtr(distrust)
    posterior = np.outer(weights, weights) * (true * (1 - flipped) + (1 - true) * flipped)
    means = [np.average(values, weights=posterior) for values in (opinion, distrust)]
    spreads = [np.average((x - m) ** 2, weights=posterior) for x, m in zip((opinion, distrust), means, strict=True)]

    before = rule.Opinion(np.array([w]), np.array([[c]])), rule.Distrust(mu, v)
    (new_w, new_c), (new_mu, new_v) = rule.listen(*before, np.ones(1), claim, 0)
    np.testing.assert_allclose([new_w[0], new_mu, new_c[0, 0], new_v], means + spreads, atol=1e-8)
