"""Whatever goes wrong, the message is clear, finished work is kept, and the same command resumes."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

from intergroup.analysis.errors import InputError, Stopped
from intergroup.scenarios import run
from intergroup.scenarios.progress import Progress
from intergroup.scenarios.store.folder import Folder

SWEEP = {"b": "-2:2:32", "f_b": "0:1:16", "replicates": 1, "camps": False}


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def parts(folder):
    return list(Path(folder, "parts").glob("*.zip"))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return pd.read_csv(run("opinion", out=tmp_path_factory.mktemp("whole"), **SWEEP).folder / "runs.csv")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and a way to start workers. The scheduler and an `old` worker lack this release."""
    processes, card, stale = [], tmp_path / "scheduler.json", tmp_path / "stale"
    (stale / "intergroup-0.0.1.dist-info").mkdir(parents=True)
    (stale / "intergroup-0.0.1.dist-info/METADATA").write_text("Name: intergroup\nVersion: 0.0.1\n")
    (stale / "intergroup.py").write_text("raise RuntimeError")

    def start(program, *words, old):
        (home := tmp_path / f"home-{len(processes)}").mkdir()
        words = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host=127.0.0.1", "--no-dashboard", *words]
        env = os.environ | ({"PYTHONPATH": str(stale)} if old else {})
        processes.append(
            subprocess.Popen([*words, "--dashboard-address=127.0.0.1:0"], cwd=home, env=env, stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    try:
        start("scheduler", "--port=0", f"--scheduler-file={card}", old=True)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        yield address, lambda old=False: start("worker", address, "--nthreads=1", "--no-nanny", old=old)
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_although_a_worker_is_killed(whole, cluster, tmp_path):
    address, new_worker = cluster
    workers = [new_worker(), new_worker()]

    class Saboteur(Progress):
        def advance(self, runs):
            workers[0].kill()

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=90)
    run("opinion", cluster=address, out="out", progress=Saboteur(), **SWEEP)
    assert workers[0].poll() is not None and not list(tmp_path.glob("home-*/*"))
    pd.testing.assert_frame_equal(pd.read_csv("out/runs.csv"), whole, check_exact=True)


@pytest.mark.slow
def test_a_worker_of_another_release_stops_the_study_however_late_it_joins(cluster):
    address, new_worker = cluster

    class Latecomer(Progress):
        def start(self, *_):
            new_worker(old=True)

    with pytest.raises(Stopped, match=r"every worker needs Intergroup .*one has 0\.0\.1"):
        run("opinion", steps=2, cluster=address, out="out", progress=Latecomer())
    assert not parts("out") and run("opinion", steps=2, out="out").counts["finished"] == 8


def test_a_full_disk(whole, monkeypatch):
    def fsync(descriptor):
        if len(parts("out")) >= 2:
            raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as patch, pytest.raises(Stopped, match="No space left on device"):
        patch.setattr(os, "fsync", fsync)
        run("opinion", out="out", workers=1, **SWEEP)
    kept = parts("out")
    assert len(kept) == 2 and not list(Path("out").rglob("*.draft"))
    run("opinion", out="out", workers=1, **SWEEP)
    assert set(kept) < set(parts("out")) and pd.read_csv("out/runs.csv").equals(whole)


def test_a_read_only_folder(monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    run("opinion", steps=2, out="out")
    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(InputError, match="cannot write to out: Read-only file system"):
        run("opinion", steps=2, out="out", replicates=9)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.slow
def test_ctrl_c_and_a_second_command(whole):
    words = [f"{name}={value}" for name, value in SWEEP.items() if name != "replicates"]
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "intergroup.app.cli",
            "run",
            "opinion",
            *words,
            "--replicates=50",
            "--workers=2",
            "--out=out",
        ],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_for(lambda: parts("out"))
    with pytest.raises(InputError, match="another command is writing"):
        run("opinion", out="out", **SWEEP)
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate()[1]
    assert process.returncode == 130 and said.splitlines() == [
        "intergroup: interrupted. Finished work is kept, and running again resumes."
    ]
    run("opinion", out="out", **SWEEP)
    assert pd.read_csv("out/runs.csv")[: len(whole)].equals(whole)


@pytest.mark.parametrize(
    "words", [["boundary", "b=0:1", "agents=16", "steps=40", "--precision=0.05"], ["analyze", "hiring", "hires.csv"]]
)
def test_a_search_and_an_analysis_resume_after_a_full_disk_and_keep_out_a_second_writer(
    words, command, data, monkeypatch
):
    def fsync(descriptor):
        if parts("out"):
            raise OSError(errno.ENOSPC, "full")

    Path("hires.csv").write_bytes((data / "hiring-qwen72b-cot.csv").read_bytes())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        patch.setattr(os, "_exit", sys.exit)
        stopped = command(*words, "--out=out")
    assert stopped.exit_code == 3 and "No space left" in stopped.output
    with Folder("out").opened():
        assert "another command is writing" in " ".join(command(*words, "--out=out").output.split())
    assert command(*words, "--out=out").exit_code == command(*words, "--out=whole").exit_code == 0
    assert pd.read_csv("out/runs.csv").equals(pd.read_csv("whole/runs.csv"))
