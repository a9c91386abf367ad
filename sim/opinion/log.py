"""A user's signed network or trust ratings: a row for each `listener`, the `speaker` it rates, and its `trust`."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from ...analysis import ratings
from ...analysis.communities import ami, louvain
from ...analysis.errors import InputError
from ...analysis.estimates import Estimate, Undefined, mean_or_undefined
from ...analysis.tables import names, numbers, runs_of
from ..log import Imported, Importer
from .networks import SIGNS

MAX_NODES = 50_000
MAX_CLASSES = 8
NO_CLASSES = "no classes were given"
SWAPPED = {"listener": "speaker", "speaker": "listener"}
TESTS = {
    "trust": {"trust_class": ratings.alignment, "status": ratings.status, "credulity": ratings.credulity},
    "agreement": {"opinion_class": ratings.alignment},
}
CLASSES = {"listener": "listener_class", "speaker": "speaker_class"}


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """With trust from -1 to 1, on one scale for the whole file."""
    trust = numbers(table.assign(trust=table["trust"].str.casefold().replace(SIGNS)), "trust", source)
    if "neutral" in table:
        trust -= numbers(table, "neutral", source)
    elif trust.min() >= 0 and trust.nunique() > 1:
        middle = (trust.min() + trust.max()) / 2
        raise InputError(
            f"{source} has no trust below 0; say which value is neither trust nor distrust, as in neutral={middle:g}"
        )
    return table.assign(trust=trust / (trust.abs().max() or 1))


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """Each network in a prepared table."""
    return [_network(str(name), rows, source) for name, rows in table.groupby(runs_of(table), sort=False)]


def _network(name: str, rows: pd.DataFrame, source: str) -> Imported:
    """Several ratings of one by another count as their mean. Where no pair is listed both ways, ties are mutual."""
    seats, nodes = pd.factorize(names(rows[list(CLASSES)].stack()))
    if len(nodes) > MAX_NODES:
        raise InputError(f"{source} has {len(nodes):,} nodes, past the limit of {MAX_NODES:,}")
    ties = pd.DataFrame(seats.reshape(-1, 2), rows.index, pd.Index(CLASSES)).assign(trust=rows["trust"])
    ties["agreement"] = numbers(rows, "agreement", source) if "agreement" in rows else np.nan
    if (ties["agreement"].abs() > 1).any():
        raise InputError(f"{source}, line {ties['agreement'].abs().idxmax()}: agreement runs from -1 to 1")
    ties = ties[ties["listener"] != ties["speaker"]].dropna(subset="trust").groupby(list(CLASSES)).mean().reset_index()
    if ties.empty:
        raise InputError(f"{source} has no rating of one node by another")
    ends = np.sort(ties[list(CLASSES)].to_numpy(), axis=1)
    pairs = ties[["trust", "agreement"]].groupby([ends[:, 0], ends[:, 1]]).mean()
    one, other = (pairs.index.get_level_values(level).to_numpy() for level in (0, 1))
    mutual, agreement = pairs["trust"].to_numpy(), pairs["agreement"].to_numpy()

    def matrix(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (rows, columns)), shape=(len(nodes), len(nodes)))

    def both_ways(values: np.ndarray) -> sparse.csr_array:
        return matrix(np.tile(values, 2), np.append(one, other), np.append(other, one))

    is_directed = len(pairs) < len(ties)
    directed = (
        matrix(*(ties[column].to_numpy() for column in ("trust", *CLASSES))) if is_directed else both_ways(mutual)
    )
    measures = {
        "nodes": float(len(nodes)),
        "ties": float(len(ties)),
        "mean_trust": float(mutual.mean()),
        "trust_balance": ratings.balance(directed),
        "opinion_trust": mean_or_undefined((mutual * agreement).tolist(), "no column agreement"),
    }
    camps = louvain(both_ways(mutual), 0)
    measures["camp_count"] = (
        Undefined("no positive ties") if camps is None else float(np.count_nonzero(np.bincount(camps) > 1))
    )
    classes = _classes(rows, seats, source)
    both = ties if is_directed else pd.concat([ties, ties.rename(columns=SWAPPED)])
    for column, tests in TESTS.items():
        for measure, found in _tested(both.dropna(subset=column), column, tests, classes).items():
            measures[measure] = found.value if found.is_defined else Undefined(str(found.why))
            measures |= {f"{measure}_p": found.p, f"{measure}_error": found.error, f"{measure}_chance": found.chance}
    measures["ami"] = Undefined(NO_CLASSES) if classes is None else ami(camps, classes)
    members = pd.DataFrame({"node": nodes, "camp": camps}).to_dict("records")
    return Imported(name, measures, {"camps": members}, len(rows), 0)


def _tested(
    ties: pd.DataFrame, column: str, tests: Mapping[str, Callable[[np.ndarray], np.ndarray]], classes: np.ndarray | None
) -> dict[str, Estimate]:
    if classes is None:
        return dict.fromkeys(tests, Estimate(why=NO_CLASSES))
    if ties[column].nunique() < 2:
        return dict.fromkeys(tests, Estimate(why=f"{column} is not given, or is the same for every tie"))
    means = ratings.ByClass(ties[column].to_numpy(), ties["listener"].to_numpy(), ties["speaker"].to_numpy(), classes)
    return {name: means.tested(measure) for name, measure in tests.items()}


def _classes(rows: pd.DataFrame, seats: np.ndarray, source: str) -> np.ndarray | None:
    given = rows.reindex(columns=list(CLASSES.values()), fill_value="")
    known = names(given.stack()).set_axis(seats).replace("", None).groupby(level=0)
    if not known.count().any():
        return None
    if (known.nunique() != 1).any():
        line = rows.index[np.argmax(seats == (known.nunique() != 1).idxmax()) // 2]
        raise InputError(f"{source}, line {line}: one of these two has no class, or has two")
    classes, kinds = pd.factorize(known.first())
    if not 2 <= len(kinds) <= MAX_CLASSES:
        raise InputError(f"{source} has {len(kinds)} classes in a network, and needs 2 to {MAX_CLASSES}, or none")
    return classes


IMPORTER = Importer(
    (*CLASSES, "trust"),
    may_be_blank=("trust",),
    read=imported,
    optional=(*CLASSES.values(), "agreement", "neutral"),
    counted=("listener", "speaker", "listener_class"),
    labeled=CLASSES,
    prepare=prepared,
    unit="",
    hint="If it has no header, give the numbers of its columns: listener=1 speaker=2 trust=3.",
)
