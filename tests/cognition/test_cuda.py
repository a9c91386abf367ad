"""What only the GPU path has. The tests that take the fixture `gpu` hold it to the twin and the references."""

import shutil
import subprocess
import sys
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

from intergroup.analysis.errors import Stopped
from intergroup.cognition import kernel
from intergroup.cognition.kernel import cuda
from intergroup.scenarios import run
from intergroup.sim import OpinionSociety

PROBE = """
extern "C" __global__ void probe(const double* h_w, const double* h_mu, double* f_w, double* f_mu) {
    Modulation f = modulation(h_w[blockIdx.x], h_mu[blockIdx.x]);
    f_w[blockIdx.x] = f.f_w, f_mu[blockIdx.x] = f.f_mu;
}
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("shape", [(40, 5, 5, kernel.BAYES, 1), (40, 100, 30, kernel.HEBBIAN, cuda.WARPS)])
def test_it_compiles_without_a_warning(shape):
    done = subprocess.run(["nvcc", "-cubin", *cuda.options(*shape), cuda.SOURCE], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("words", "cause"),
    [("hiring", "hiring has no use"), ("opinion --mind random", "not for random"), ("opinion", "'.[cuda]'")],
)
def test_where_it_cannot_serve_it_is_refused_before_any_work(words, cause, command, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "cupy", None)
    refusal = command("run", *words.split(), "--gpu")
    assert refusal.exit_code == 2 and cause in refusal.output and not list(tmp_path.iterdir())


@pytest.mark.gpu
def test_its_modulation_matches_the_reference_into_the_tails(data):
    cupy, exact = cuda.library(), pd.read_csv(data / "modulation.csv")
    probe = cupy.RawKernel(cuda.SOURCE.read_text("utf-8") + PROBE, "probe", cuda.options(2, 1, 1, kernel.BAYES, 1))
    found = cupy.full((2, len(exact)), np.nan)
    probe((len(exact),), (1,), (*(cupy.array(exact[h].to_numpy(float)) for h in ("h_w", "h_mu")), *found))
    np.testing.assert_allclose(found.get(), [exact.F_w, exact.F_mu], rtol=1e-12, atol=1e-250)


@pytest.mark.gpu
@pytest.mark.parametrize("rule", [kernel.BAYES, kernel.HEBBIAN_OPINION, kernel.HEBBIAN])
@pytest.mark.parametrize(
    ("shape", "steps"),
    [({}, 500), ({"issues": 100}, 500), ({"agents": 300}, 3), ({"agents": 6, "issues": 200, "dimensions": 70}, 50)],
)
def test_a_whole_run_ends_where_the_processors_does(shape, steps, rule):
    here = [OpinionSociety(rng=k, b=b, f_b=0.8, **shape).population for k, b in enumerate([-2, 0, 0.6, 3])]
    there = deepcopy(here)
    kernel.advance(here, steps, rule, 0.05)
    kernel.advance(there, steps, rule, 0.05, gpu=True)
    for name in cuda.MOVING:
        np.testing.assert_allclose(*([getattr(each, name) for each in side] for side in (here, there)), atol=1e-9)


@pytest.mark.gpu
def test_a_study_gives_the_same_table_and_either_resumes_the_other():
    study = {"b": [-1, 0.6], "issues": [5, 40], "steps": 40, "switch_step": 20, "b_after": 0.2}
    plain = run("opinion", study, replicates=4, out="plain")
    run("opinion", study, replicates=1, out="mixed")
    mixed = run("opinion", study, replicates=4, out="mixed", gpu=True)
    pd.testing.assert_frame_equal(mixed.runs, plain.runs, rtol=0, atol=1e-9)
    pd.testing.assert_frame_equal(mixed.trajectories, plain.trajectories, rtol=0, atol=1e-9)


@pytest.mark.gpu
def test_a_full_gpu_stops_the_study_and_it_resumes():
    pool = cuda.library().get_default_memory_pool()
    pool.free_all_blocks()
    pool.set_limit(size=1024)
    try:
        with pytest.raises(Stopped, match="out of memory"):
            run("opinion", steps=5, out="study", gpu=True)
    finally:
        pool.set_limit(size=0)
    assert run("opinion", steps=5, out="study", gpu=True).counts == {"planned": 8, "finished": 8, "failed": 0}
