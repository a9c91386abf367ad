"""What is measured in an opinion society, and the name of the state that it is in."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis import order
from ...analysis.communities import ami, louvain
from ...analysis.estimates import ALPHA, Undefined
from ...cognition.kernel.coordinates import span
from .parameters import Thresholds

if TYPE_CHECKING:
    from .model import OpinionSociety

ORDER = ["opinion_trust", "trust_class", "opinion_class"]
TRACED = [*ORDER, "mean_trust", "alignment"]


def measure(society: "OpinionSociety", final: bool) -> dict[str, Any]:
    """The TRACED measures or, if `final`, all of them with their tests."""
    hears, trust, classes, opinions = society.hears, society.trust, society.population.classes, society.opinions
    meets, deals = np.maximum(hears, hears.T), order.dealt(classes, test=final)
    mutual, overlap = order.mutual(trust, hears), order.overlap(opinions)
    by_class = {"trust_class": order.class_alignment(mutual, meets, deals)}
    by_class["opinion_class"] = order.class_alignment(overlap, meets, deals)
    measures: dict[str, Any] = {
        "opinion_trust": order.pair_mean(overlap * mutual, meets),
        **{name: float(values[0]) for name, values in by_class.items()},
        "mean_trust": order.pair_mean(mutual, meets),
        "alignment": order.pair_mean(np.abs(overlap), meets),
    }
    if not final:
        return measures

    by_class |= zip(["credulity", "status"], order.class_gaps(trust, hears, deals), strict=True)
    for name, values in by_class.items():
        measures[name], measures[f"{name}_p"] = order.tested(values)
    measures |= {
        "opinion_balance": order.balance(overlap, meets),
        "trust_balance": order.balance(mutual, meets),
        "ceiling": Undefined("some minds have no weights")
        if society.stated
        else order.ceiling(opinions, span(society.population.issues), meets),
    }
    if society.parameters.camps:
        camps = louvain(mutual, society.run_seed)
        measures["camp_count"] = Undefined("no edges") if camps is None else float(len(set(camps)))
        measures["ami"] = ami(camps, classes)
    return measures | {"phase": str(phase(measures, Thresholds()))}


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
