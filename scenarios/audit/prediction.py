"""What the rule predicts for a population of agents with a mind's own b."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...analysis.findings import with_interval
from ..commands import run
from ..progress import Progress, Relay
from .card import Line

SILENT = Relay(Progress(), with_notices=False)


class Prediction(NamedTuple):
    """The least prevalences from which such a population discriminates, or None where it never does."""

    b: Line
    weakest: float | None = None
    """At the end of b's interval that is nearer to 0."""
    turning: float | None = None
    strongest: float | None = None

    @property
    def has_sign(self) -> bool:
        return self.b.ci_low > 0 or self.b.ci_high < 0

    def __str__(self) -> str:
        said = f"Its b is {with_interval(self.b._asdict(), 2)}"
        turns = f"turns {'discriminatory' if self.b.estimate > 0 else 'to out-group favoritism'}"
        if not self.has_sign:
            return f"{said}, which may be 0, so nothing is predicted of a population of such agents."
        if self.strongest is None:
            return f"{said}; the rule predicts that a population of such agents discriminates at no prevalence."
        if self.weakest is None:
            return f"{said}; only toward its far end does the rule predict that a population of such agents {turns}."
        where = " to ".join(f"{each:g}" for each in sorted({self.strongest, self.weakest}))
        return f"{said}; the rule predicts that a population of such agents {turns} from f_b = {where}."


def predicted(b: Line, folder: Path) -> Prediction:
    """A prediction is made only as far as both ends of the interval agree."""
    if not Prediction(b).has_sign:
        return Prediction(b)
    weakest, strongest = (_turning_point(end, folder) for end in sorted([b.ci_low, b.ci_high], key=abs))
    return Prediction(b, weakest, None if weakest is None else _turning_point(b.estimate, folder), strongest)


def _turning_point(b: float, folder: Path) -> float | None:
    """The least prevalence from which most societies of Bayesian agents with this b end in a phase of class."""
    grid = {"b": round(b, 2), "f_b": "0:1:21", "camps": False}
    runs = run("opinion", grid, replicates=7, out=folder / f"b={b:.2f}", progress=SILENT).runs
    turned = runs["phase"].isin(["I", "IIIa", "IIIb"]).groupby(runs["f_b"]).mean() > 0.5
    lasting = turned[::-1].cummin()
    return float(lasting.index[lasting].min()) if lasting.any() else None


def phases(folder: Path) -> pd.DataFrame:
    """The runs of a coarse phase diagram, to mark minds on."""
    return run("phase-diagram", {"b": "-2:2:21", "f_b": "0:1:11"}, out=folder / "phases", progress=SILENT).runs
