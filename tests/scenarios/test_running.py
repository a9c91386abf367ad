import json
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from filelock import FileLock

from intergroup.analysis.errors import InputError
from intergroup.cognition import Declared, Mind, declare
from intergroup.cognition.forms import Probability
from intergroup.scenarios import reopen, report, run
from intergroup.sim import Member, OpinionSociety, Society

SMALL = {"agents": 8, "steps": 5, "keep": "none"}
SWEEP = ["run", "phase-diagram", "b=-2:2:21", "f_b=0:1:12"]
KILLED_AT_ITS_THIRD_PART = """
import os
from intergroup.app.cli import main
from intergroup.scenarios.store.folder import Folder
steps = iter([Folder.add, Folder.add, lambda *_: os._exit(9)])
Folder.add = lambda *arguments: next(steps)(*arguments)
main()
"""


def parts(folder):
    return sorted(Path(folder, "parts").glob("*.zip"))


@pytest.mark.parametrize("issues", [5, 100])
def test_a_cell_opened_alone_from_its_seed_gives_the_same_measures(issues):
    cell = run("opinion", b="-2:2:11", f_b=0.8, issues=issues, replicates=1, out="out").record
    row = pd.read_csv("out/runs.csv").iloc[6]
    given = row[["b", "f_b", "issues", "schedule_seed"]]
    alone = OpinionSociety(rng=row.seed, **given).run().measures()
    assert alone == pytest.approx(row[cell.measures].to_dict(), abs=1e-6)


def test_a_killed_sweep_on_two_workers_resumes_to_what_one_worker_gives(command):
    words = [sys.executable, "-c", KILLED_AT_ITS_THIRD_PART, *SWEEP, "--workers=2", "--out=killed"]
    assert subprocess.run(words).returncode == 9
    survivors = parts("killed")
    assert report("killed").counts["finished"] < 252
    assert json.loads(Path("killed/manifest.json").read_text())["status"] == "incomplete"

    assert "already stored" in command(*SWEEP, "--workers=2", "--out=killed").output
    command(*SWEEP, "--workers=1", "--out=whole")
    assert set(survivors) < set(parts("killed"))
    for name in ("runs.csv", "summary.csv"):
        assert Path("killed", name).read_bytes() == Path("whole", name).read_bytes()


def test_more_replicates_extend_a_folder_and_fewer_lose_nothing():
    first = run("opinion", b=[0, 1], replicates=2, **SMALL)
    more = run("opinion", b=[0, 1], replicates=3, **SMALL)
    assert more.folder == first.folder and len(parts(more.folder)) == 2
    pd.testing.assert_frame_equal(more.runs, run("opinion", b=[0, 1], replicates=3, out="fresh", **SMALL).runs)
    assert run("opinion", b=[0, 1], replicates=1, **SMALL).counts == {"planned": 6, "finished": 6, "failed": 0}


def test_a_table_that_is_held_sparingly_for_its_size_is_written_as_any_other(monkeypatch):
    plain = run("opinion", b=[0, 1], out="out", **SMALL).folder
    written = {name: (plain / name).read_bytes() for name in ("runs.csv", "summary.csv")}
    for module in ("analysis.summaries", "scenarios.reporting.results"):
        monkeypatch.setattr(f"intergroup.{module}.LARGE", 1)
    spared = report("out")
    assert spared.record.runs.agents.to_numpy().strides == (0,)
    spared.runs.loc[0, "agents"] = spared.summary.loc[0, "n"] = 9
    assert written == {name: (plain / name).read_bytes() for name in written}


def test_folders_that_are_not_ours_to_write_are_refused(tmp_path):
    (tmp_path / "mac").mkdir()
    (tmp_path / "mac/.DS_Store").touch()
    before = run("opinion", out="mac", **SMALL).report.read_bytes()
    with pytest.raises(InputError, match="different study"):
        run("opinion", b=1, out="mac", **SMALL)
    with FileLock("mac/.lock"), pytest.raises(InputError, match="another command"):
        run("opinion", out="mac", **SMALL)
    with pytest.raises(InputError, match="other files"):
        run("opinion", out=tmp_path, **SMALL)
    assert Path("mac/report.html").read_bytes() == before and [path.name for path in tmp_path.iterdir()] == ["mac"]


def test_a_failed_run_is_recorded_while_the_rest_go_on_and_is_tried_again():
    class Fragile(OpinionSociety):
        def measure(self):
            if self.b == 1 and not Path("mended").exists():
                raise RuntimeError("<b>broken</b>")
            return super().measure()

    results = run(Fragile, b=[0, 1, 2], replicates=2, **SMALL)
    assert results.counts == {"planned": 6, "finished": 4, "failed": 2}
    assert results.runs.error.notna().tolist() == [False, True, False] * 2
    assert "&lt;b&gt;broken" in results.report.read_text("utf-8")
    Path("mended").touch()
    results = run(Fragile, b=[0, 1, 2], replicates=2, **SMALL)
    assert results.reused == 4 and results.counts["finished"] == 6 and "error" not in results.runs


def test_a_damaged_part_is_named_and_its_runs_are_played_again():
    whole = run("opinion", out="out", **SMALL).runs
    parts("out")[0].write_bytes(parts("out")[0].read_bytes()[:-200])
    assert "damaged" in report("out").finding
    pd.testing.assert_frame_equal(run("opinion", out="out", **SMALL).runs, whole)


@pytest.mark.draws
def test_the_report_is_rebuilt_from_the_parts_with_other_thresholds_and_formats():
    first = run("opinion", b=0.6, steps=50, replicates=2, out="out")
    assert set(first.runs.phase) == {"IIIa"} and first.state(1)["trust"].shape == (40, 40)
    assert first.trajectories.groupby("run").trust_class.last().tolist() == pytest.approx(
        first.runs.trust_class.tolist()
    )
    Path("out/runs.csv").unlink()
    report("out", {"analysis.opinion_share": 0.9}, figures="pdf,svg")
    assert set(pd.read_csv("out/runs.csv").phase) == {"IIIb"}
    assert Path("out/figures/society.pdf").read_bytes()[:4] == b"%PDF" and "<svg" in Path(
        "out/figures/society.svg"
    ).read_text("utf-8")


class Guessing(Society):
    class Parameters(Declared):
        motto: str = declare("", "any text")
        scale: float = declare(1.0, "multiplies the guess")

    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.guesser = Member(self)

    def round(self):
        (answer,) = yield [self.guesser.ask(None, Probability(), list)]
        self.decisions.append({"guess": answer.value})
        self.running = False

    def measure(self):
        return {"guess": self.decisions[0]["guess"] * self.parameters.scale}


@pytest.mark.draws
def test_a_users_own_society_and_mind_run_and_their_text_stays_text():
    class Half(Mind):
        def decide(self, question):
            return 0.5

    results = run(Guessing, mind=[Half(), "random"], scale=[1, 2], motto=["=1+1 <i>$x^$"], replicates=3, out="out")
    assert results.summary.query("mind == 'half'").estimate.tolist() == [0.5, 1]
    assert len(pd.read_parquet("out/decisions.parquet")) == 12
    assert set(pd.read_csv("out/runs.csv").motto) == {"'=1+1 <i>$x^$"} and "<i>" not in results.report.read_text(
        "utf-8"
    )
    assert report("out").counts["finished"] == 12


@pytest.mark.parametrize(
    ("study", "changes", "figure", "words"),
    [
        ("complex-agenda", {"b": "-2:2:4", "f_b": "0:1:4"}, "phase-diagram", "16 conditions"),
        ("uniform-field", {"a": "-2:2:5", "f_a": "0:1:4"}, "phase-diagram", "consensus"),
        ("credulity-field", {"c": "-2:2:5", "f_c": "0:1:4"}, "phase-diagram", "credulity"),
        ("two-camps", {}, "society-2", "No evidence that trust follows class"),
        ("overlap-ceiling", {"issues": [5, 15, 30]}, "ceiling", "of its ceiling"),
        ("hebbian-control", {"b": "0,1,2"}, "sweep", "by construction"),
        ("convergence", {"steps": [20, 40], "agents": [10, 14]}, "sweep", "most agents (10 to 14)"),
    ],
)
@pytest.mark.draws
def test_shipped_studies_draw_their_figures(study, changes, figure, words, monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "figure.autolayout", True)  # as some users have it
    results = run(study, {"steps": 40} | changes, replicates=2)
    assert (results.folder / "figures" / f"{figure}.png").exists() and words in results.finding


def test_credulity_that_follows_class_is_not_called_favoritism():
    assert "class more (" not in run("opinion", c=[0.5, 0.8, 2], steps=200, keep="none").finding


def test_a_stored_run_reopens_as_a_model_with_its_files_and_its_journal(stub):
    Path("ties.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    for results in [
        run("opinion", edges="ties.csv", b=[0, 1], steps=5, replicates=1),
        run("election", mind={"a": stub.mind, "b": "bayes"}, roster="2/2", max_rounds=3, replicates=2),
    ]:
        asked, measure = len(stub.requests), results.record.measures[1]
        assert reopen(results.folder, 1).run().measures()[measure] == pytest.approx(results.runs[measure][1])
        assert len(stub.requests) == asked


def test_the_recorded_run_that_ships_with_the_app_still_opens_and_replays():
    shutil.copytree(Path(__file__).parents[2] / "app/browser/recorded", "recorded")
    stored = report("recorded")
    assert reopen("recorded").run().measures()["si"] == stored.runs.si[0] and len(stored.decisions) == 40
