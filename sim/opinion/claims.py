"""What may be claimed of opinion societies, and the estimates for it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from ...analysis.controls import controlled
from ...analysis.estimates import ALPHA, Estimate, mean_of, proportion
from ...analysis.findings import Record
from ...analysis.summaries import summarize
from ...analysis.verdicts import Claim, Evidence

FAVORITISM = Claim(
    "trust_class",
    "trust_class",
    "that trust follows class",
    more="Agents trust their own class more",
    less="Agents trust the other class more",
    pattern="Trust goes with class",
    is_main=True,
    can_echo=True,
)
UNDIRECTED = Claim(
    "class_matters",
    "The share of runs in which class matters",
    "that class matters in single runs",
    more="Trust depends on class in some runs, with no clear direction on average",
    unless="trust_class",
    can_echo=True,
)


def favoritism(record: Record) -> Claim:
    """The claim that a study's thresholds make of it."""
    return replace(FAVORITISM, least=record.options.negligible)


def of_rows(rows: pd.DataFrame) -> Iterator[Estimate]:
    """A summary's rows as estimates. A sweep has too many conditions to work each out by itself."""
    for value, p, n in zip(rows["estimate"], rows["p"], rows["n"], strict=True):
        yield Estimate(value, p=p, n=n)


@controlled
def evidence(record: Record) -> Mapping[int, Evidence]:
    """For each condition. The run is the unit."""
    tests = summarize(record.runs, ["trust_class"]).set_index("condition")["p"]
    found = {}
    for condition, runs in record.groups():
        runs = runs.set_index(pd.Index(record.unit_keys(runs["run"]))).dropna(subset="trust_class")
        own = found[condition] = Evidence([favoritism(record), UNDIRECTED])
        if len(runs):
            own.estimates["trust_class"] = replace(mean_of(runs["trust_class"]), p=tests[condition])
        if len(runs) > 1:
            matters = (runs["trust_class_p"] <= ALPHA) & (runs["trust_class"].abs() >= record.options.negligible)
            p = float(bdtrc(matters.sum() - 1, len(runs), ALPHA)) if matters.any() else 1.0
            own.estimates["class_matters"] = replace(proportion(np.asarray(matters)), chance=ALPHA, p=p)
    return found
