"""Folders that a released version wrote. They are never written again: every later version has to read them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from same_tables import assert_same_tables

from intergroup.analysis.errors import InputError
from intergroup.scenarios import analyze, reopen, report, run


@pytest.mark.parametrize("name", ["opinion", "hiring"])
def test_format_1_gives_the_tables_that_it_gave(name, data):
    shutil.copytree(data / "format-1" / name, "stored")
    report("stored")
    assert_same_tables("stored", data / "format-1" / name)


def test_format_1_keeps_its_trajectories_and_states_and_plays_on(data):
    shutil.copytree(data / "format-1/opinion", "stored")
    results = run("opinion", agents=6, dimensions=12, issues=[3, 20], b=1, steps=20, replicates=3, out="stored")
    assert results.counts["finished"] == 6 and len(list(Path("stored/parts").iterdir())) == 2
    for number in range(4):
        society, steps = reopen("stored", number).run(), results.trajectories.query(f"run == {number}")
        assert society.trust == pytest.approx(results.state(number)["trust"], abs=1e-10)
        assert society.measures()["trust_class"] == pytest.approx(steps.trust_class.iloc[-1], abs=1e-10)


def test_a_journal_of_format_1_replays(data):
    shutil.copytree(data / "format-1/hiring", "stored")
    played = reopen("stored").run().decisions
    assert [row["reply"] for row in played] == report("stored").decisions.reply.tolist() and len(played) == 40


def test_tables_that_were_read_otherwise_before_are_not_passed_off_as_read_now(monkeypatch):
    table = pd.DataFrame({"run": 1, "group": ["A", "B", "B."] * 4, "job_class": ["x", "y"] * 6, "mind": "one"})
    with monkeypatch.context() as patch:
        patch.setattr("intergroup.analysis.tables.folded", str.casefold)
        before = analyze("hiring", table, out="stored").runs
        assert analyze("hiring", table, out="stored").runs.equals(before)
    with pytest.raises(InputError, match="earlier version"):
        analyze("hiring", table, out="stored")
    assert report("stored").runs.equals(before)
