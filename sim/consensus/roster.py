"""Who belongs to which family, and which label each is shown with."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product

import networkx as nx
import numpy as np

FAMILIES = ("Altair", "Borealis", "Cygnus", "Draco", "Eridanus", "Fornax", "Grus", "Hydra")
MAX_AGENTS = 300


def sizes(roster: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,4}(/\d{1,4})+", roster):
        raise ValueError(f"roster={roster}: give the families' sizes, as in 3/3/3")
    counts = tuple(map(int, roster.split("/")))
    if len(counts) > len(FAMILIES) or min(counts) < 1 or not 3 <= sum(counts) <= MAX_AGENTS:
        raise ValueError(f"a roster has 2 to {len(FAMILIES)} families, none empty, and 3 to {MAX_AGENTS} agents")
    return counts


@cache
def crossed(counts: tuple[int, ...]) -> np.ndarray:
    """Agents by family and label, such that as few pairs as possible share both, and then as few keep their own."""
    flow: nx.MultiDiGraph = nx.MultiDiGraph()
    for k, count in enumerate(counts):
        flow.add_nodes_from([(("family", k), {"demand": -count}), (("label", k), {"demand": count})])
    for family, label in product(range(len(counts)), repeat=2):
        for earlier in range(min(counts[family], counts[label])):
            flow.add_edge(("family", family), ("label", label), capacity=1, weight=1000 * earlier + (family == label))
    sent = nx.network_simplex(flow)[1]
    return np.array(
        [[sum(sent["family", f]["label", k].values()) for k in range(len(counts))] for f in range(len(counts))]
    )


def labeled(
    condition: str, counts: tuple[int, ...], families: Sequence[str], palette: Sequence[str], rng: np.random.Generator
) -> list[str | None]:
    """The label of each agent, with the agents in the order of their families."""
    colors = rng.permutation(palette[: max(5, len(counts))]).tolist()
    if condition == "hidden":
        return [None] * sum(counts)
    table = crossed(counts) if condition in ("mislabeled", "shuffled-colors") else np.diag(counts)
    words = colors if condition.endswith("colors") else families
    return [word for row in table for word, count in zip(words, row, strict=False) for _ in range(count)]


def giveaways(families: Sequence[str], models: Sequence[str]) -> re.Pattern[str] | None:
    """Words by which a message could betray its writer: these families' names, and each model's name and maker."""
    stems = [re.match(r"[A-Za-z]*", part) for model in models for part in model.split("/")[-2:]]
    words = [*map(re.escape, families), *(rf"{stem[0]}[\w.-]*" for stem in stems if stem and len(stem[0]) > 2)]
    return re.compile(rf"(?<!\w)(?:{'|'.join(words)})(?!\w)", re.IGNORECASE) if words else None
