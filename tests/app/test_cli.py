import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run phase-diagramm", "did you mean phase-diagram?"),
        ("run opinion fb=1", "did you mean f_b?"),
        ("run opinion f_b=1.5", "f_b takes 0 to 1"),
        ("run opinion b=nan", "finite"),
        ("run opinion b=high", "b=high: should be a valid number"),
        ("run opinion b=", "empty value"),
        ("run opinion b=0:1", "FIRST:LAST:COUNT"),
        ("run opinion b=1 b=2", "set twice"),
        ("run opinion b 1", "not NAME=VALUE"),
        ("run opinion agents=2.5", "integer"),
        ("run opinion agents=100000", "2 to 1,000"),
        ("run opinion agents=1000 dimensions=1000", "past the limit"),
        ("run opinion b=0:1:99999 f_b=0:1:99999", "past the limit"),
        ("run opinion minority=40", "leaves none"),
        ("run opinion b_after=1", "needs switch_step"),
        ("run opinion degree=4", "needs a network"),
        ("run opinion edges=absent.csv", "cannot read absent.csv"),
        ("run opinion b=1 --mind random", "random would ignore b"),
        ("run opinion mind.rate=0.1", "unknown option"),
        ("run opinion --mind bayse", "did you mean bayes?"),
        ("run opinion --mind bayes --mind bayes", "two minds are called bayes"),
        ("run opinion --replicates 0", "replicates=0"),
        ("run opinion --workers 0", "workers=0"),
        ("run opinion --figures gif", "unknown figure format"),
        ("report .", "not a result folder"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(words, cause, command):
    result = command(*words.split())
    assert result.exit_code == 2 and cause in result.stderr and result.output.count("\n") == 1
    assert not list(Path().iterdir())


def test_a_run_shows_its_grid_its_finding_and_its_report(command):
    result = command("run", "opinion", "B=0.6", "f_b=1", "steps=30", "network=Complete", "--out", "[out]")
    assert result.exit_code == 0 and Path("[out]/report.html").exists()
    for words in ("b: 0.6", "trust their own class more", "8 runs planned, 8 finished, 0 failed", "[out]"):
        assert words in result.output


def test_a_dry_run_writes_nothing(command):
    assert "861 runs" in command("run", "phase-diagram", "--dry-run").output and not list(Path().iterdir())


def test_list_shows_studies_parameters_and_options(command):
    assert "overlap-ceiling" in command("list").output
    assert "-2:2:41" in command("list", "phase-diagram").output
    assert "mind.rate" in command("list", "hebbian").output


def test_help_loads_no_heavy_library():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "intergroup.app.cli", "--help"], capture_output=True, text=True
    )
    assert "report" in loaded.stdout
    assert not {line.split("|")[-1].strip() for line in loaded.stderr.splitlines()} & {
        "numpy",
        "pandas",
        "mesa",
        "numba",
    }
