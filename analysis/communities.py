"""Louvain communities and their agreement with a given grouping, without the libraries' misleading edge cases."""

import numpy as np
from scipy import sparse

from .estimates import Undefined


def louvain(weights: np.ndarray | sparse.csr_array, seed: int) -> np.ndarray | None:
    """Each node's community on the positive part of a symmetric matrix, or None if that part has no edge.

    Negative weights are dropped, since Louvain would group enemies. The nodes go in shuffled, since its result depends
    on their order even with a seed.
    """
    import networkx as nx
    from community import best_partition

    order = np.random.default_rng(seed).permutation(weights.shape[0])
    shuffled = weights[order][:, order]
    rows, columns = (shuffled > 0).nonzero()
    upper = np.lexsort((columns, rows))
    upper = upper[rows[upper] < columns[upper]]
    rows, columns = rows[upper], columns[upper]
    if not len(rows):
        return None
    graph = nx.empty_graph(len(order))
    graph.add_weighted_edges_from(zip(rows.tolist(), columns.tolist(), shuffled[rows, columns].tolist(), strict=True))
    found = best_partition(graph, random_state=seed % 2**32)
    return np.array([found[node] for node in np.argsort(order).tolist()])


def incomparable(communities: np.ndarray | None, groups: np.ndarray) -> str:
    """Why their agreement is undefined, if it is. scikit-learn would score these cases as 0 or as a perfect 1."""
    if communities is None:
        return "no edges"
    if len(set(communities)) == 1:
        return "one community"
    return "one group, or no two agents in one" if len(set(groups)) in (1, len(groups)) else ""


def ami(communities: np.ndarray | None, groups: np.ndarray) -> float:
    """Adjusted mutual information: 1 if the communities are the groups, about 0 by chance, and it can be negative."""
    from sklearn.metrics import adjusted_mutual_info_score

    reason = incomparable(communities, groups)
    return Undefined(reason) if reason else float(adjusted_mutual_info_score(groups, communities))
