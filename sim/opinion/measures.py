"""What is measured in an opinion society, and the name of the state that it is in."""

from typing import Any, Protocol, TypedDict

import numpy as np
import pandas as pd

from ...analysis import order
from ...analysis.communities import ami, louvain
from ...analysis.estimates import ALPHA, Undefined
from ...cognition.kernel.coordinates import span
from .agents import Community
from .parameters import Thresholds

ORDER = ["opinion_trust", "trust_class", "opinion_class"]
TRACED = [*ORDER, "mean_trust", "alignment"]


class Measurable(Community, Protocol):
    """What is read of a society. `OpinionSociety` explains each."""

    @property
    def hears(self) -> np.ndarray: ...

    @property
    def trust(self) -> np.ndarray: ...

    @property
    def opinions(self) -> np.ndarray: ...

    @property
    def stated(self) -> bool: ...


class OpinionMeasures(TypedDict, total=False):
    """A run's measures, of which the first five are also taken along the way. docs/opinion.md explains them."""

    opinion_trust: float
    trust_class: float
    opinion_class: float
    mean_trust: float
    alignment: float
    trust_class_p: float
    opinion_class_p: float
    credulity: float
    credulity_p: float
    status: float
    status_p: float
    opinion_balance: float
    trust_balance: float
    ceiling: float
    camp_count: float
    ami: float
    phase: str


def measure(society: Measurable, final: bool) -> OpinionMeasures:
    """The TRACED measures or, if `final`, all of them with their tests."""
    hears = society.hears
    trust = society.trust
    opinions = society.opinions
    classes = society.population.classes
    meets = np.maximum(hears, hears.T)
    deals = order.dealt(classes, test=final)
    mutual = order.mutual(trust, hears)
    overlap = order.overlap(opinions)
    trust_class = order.class_alignment(mutual, meets, deals)
    opinion_class = order.class_alignment(overlap, meets, deals)
    measures = OpinionMeasures(
        opinion_trust=order.pair_mean(overlap * mutual, meets),
        trust_class=float(trust_class[0]),
        opinion_class=float(opinion_class[0]),
        mean_trust=order.pair_mean(mutual, meets),
        alignment=order.pair_mean(np.abs(overlap), meets),
    )
    if not final:
        return measures

    credulity, status = order.class_gaps(trust, hears, deals)
    measures["trust_class"], measures["trust_class_p"] = order.tested(trust_class)
    measures["opinion_class"], measures["opinion_class_p"] = order.tested(opinion_class)
    measures["credulity"], measures["credulity_p"] = order.tested(credulity)
    measures["status"], measures["status_p"] = order.tested(status)
    measures["opinion_balance"] = order.balance(overlap, meets)
    is_directed = society.parameters.triangles == "directed"
    measures["trust_balance"] = order.balance(trust, hears) if is_directed else order.balance(mutual, meets)
    if society.stated:
        measures["ceiling"] = Undefined("some minds have no weights")
    else:
        measures["ceiling"] = order.ceiling(opinions, span(society.population.issues), meets)
    if society.parameters.camps:
        camps = louvain(mutual, society.run_seed)
        measures["camp_count"] = Undefined("no edges") if camps is None else float(len(set(camps)))
        measures["ami"] = ami(camps, classes)
    measures["phase"] = str(phase(measures, Thresholds()))
    return measures


def commonest(runs: pd.DataFrame) -> pd.Series:
    """Each condition's phase, which is the one that most of its runs ended in."""
    return runs.value_counts(["condition", "phase"]).reset_index().groupby("condition")["phase"].first()


def phase(m: Any, thresholds: Thresholds) -> np.ndarray:
    """The state that the measures `m` describe: for one run, or for the columns of a table of runs.

    A state that speaks of class also needs its own permutation test to pass; in a small society, camps that ignore
    class often match it by chance.
    """
    present = {name: np.abs(m[name]) > thresholds.alignment for name in ("trust_class", "credulity", "status")}
    shown = {name: size & (m[f"{name}_p"] <= ALPHA) for name, size in present.items()}
    aligned = m["opinion_class"] >= thresholds.opinion_share * m["trust_class"]
    states = {
        "undefined": np.isnan(m["trust_class"]),
        "I": shown["trust_class"] & (m["trust_class"] < 0),
        "IIIa": shown["trust_class"] & aligned,
        "IIIb": shown["trust_class"],
        "chance": present["trust_class"],
        "consensus": m["mean_trust"] > thresholds.unanimity,
        "distrust": m["mean_trust"] < -thresholds.unanimity,
        "credulity": shown["credulity"],
        "status": shown["status"],
        "II": m["opinion_trust"] > thresholds.alignment,
    }
    otherwise = {
        "consensus": m["mean_trust"] > thresholds.alignment,
        "distrust": m["mean_trust"] < -thresholds.alignment,
        "unordered": np.ones_like(aligned),
    }
    first = np.array([*states.values(), *otherwise.values()], bool).argmax(0)
    return np.array([*states, *otherwise], object)[first]
