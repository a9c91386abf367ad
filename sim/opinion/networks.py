"""Who can hear whom."""

from functools import lru_cache

import networkx as nx
import numpy as np

from ...analysis.errors import InputError
from ...analysis.tables import names, read_table
from ...cognition import DataFile


@lru_cache(maxsize=8)
def read_edges(file: DataFile) -> nx.Graph:
    """The undirected graph in a table of `source` and `target`, with its nodes in order of appearance."""
    ends = read_table(file.text, file.name, ["source", "target"])[["source", "target"]].stack()
    return nx.from_edgelist(names(ends).to_numpy().reshape(-1, 2).tolist())


def generated(kind: str, agents: int, degree: int, rewiring: float, seed: int) -> nx.Graph:
    if kind == "random":
        return nx.gnm_random_graph(agents, agents * degree // 2, seed)
    if kind == "scale-free":
        return nx.barabasi_albert_graph(agents, degree // 2, seed)
    return nx.watts_strogatz_graph(agents, degree, rewiring if kind == "small-world" else 0, seed)


def hearing(graph: nx.Graph | None, agents: int) -> np.ndarray:
    """1 where the row's agent hears the column's. Along a directed edge the source speaks; no one hears itself."""
    hears = np.ones((agents, agents)) if graph is None else np.sign(nx.to_numpy_array(graph, weight=None).T)  # pyright: ignore[reportArgumentType]
    np.fill_diagonal(hears, 0)
    if len(hears) != agents or not hears.any():
        raise InputError(f"the network needs {agents} nodes and at least one edge between two of them")
    return hears
