"""The atlas in the manual is what its recorded runs give."""

import runpy
from pathlib import Path

from intergroup.scenarios import reopen, transcript

ATLAS = Path(__file__).parents[1] / "atlas"


def test_the_page_and_the_figure_are_rebuilt_with_no_model(tmp_path):
    builder = runpy.run_path(str(ATLAS / "page.py"))
    found = builder["read"]()
    assert builder["page"](found) == builder["PAGE"].read_text("utf-8")
    assert builder["for_the_pages"](found) == builder["ATLAS"].read_text("utf-8")
    figure = builder["figure"](found)
    figure.savefig(tmp_path / "atlas.png")
    assert "Matrices" in [ax.get_title() for ax in figure.axes]


def test_a_recorded_run_replays_from_its_journal():
    stored = [turn.answer for turn in transcript(ATLAS / "runs/matrix", run=0) if not turn.arm]
    assert [turn.answer for turn in reopen(ATLAS / "runs/matrix", 0).run().turns] == stored
