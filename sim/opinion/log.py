"""A user's signed network or trust ratings: a row for each `listener`, the `speaker` it rates, and its `trust`."""

import numpy as np
import pandas as pd
from scipy import sparse

from ...analysis import ratings
from ...analysis.communities import ami, louvain
from ...analysis.errors import InputError
from ...analysis.estimates import Undefined, mean_or_undefined
from ...analysis.tables import names, numbers
from ..log import Imported, Importer
from .networks import SIGNS

MAX_NODES = 50_000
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
    runs = names(table["run"]) if "run" in table else pd.Series("1", table.index)
    return [_network(str(name), rows, source) for name, rows in table.groupby(runs, sort=False)]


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
    for measure, values in [("trust_class", mutual), ("opinion_class", agreement)]:
        found = ratings.alignment(values, one, other, classes)
        measures[measure] = found.value if found.is_defined else Undefined(str(found.why))
        measures |= {f"{measure}_p": found.p, f"{measure}_error": found.error}
    measures["ami"] = Undefined(ratings.NO_CLASSES) if classes is None else ami(camps, classes)
    members = pd.DataFrame({"node": nodes, "camp": camps}).to_dict("records")
    return Imported(name, measures, {"camps": members}, len(rows), 0)


def _classes(rows: pd.DataFrame, seats: np.ndarray, source: str) -> np.ndarray | None:
    given = rows.reindex(columns=list(CLASSES.values()), fill_value="")
    known = names(given.stack()).set_axis(seats).replace("", None).groupby(level=0)
    if not known.count().any():
        return None
    if (known.nunique() != 1).any():
        line = rows.index[np.argmax(seats == (known.nunique() != 1).idxmax()) // 2]
        raise InputError(f"{source}, line {line}: one of these two has no class, or has two")
    return pd.factorize(known.first())[0]


IMPORTER = Importer(
    (*CLASSES, "trust"),
    may_be_blank=("trust",),
    read=imported,
    optional=(*CLASSES.values(), "agreement", "neutral"),
    counted=("listener", "speaker", "listener_class"),
    labeled=CLASSES,
    prepare=prepared,
    unit="",
)
