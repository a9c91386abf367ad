"""Who can hear whom, how often, and whether they begin as friends or as enemies."""

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from numbers import Real
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from ...analysis.cells import bare_rows, column_name, likeliest_header
from ...analysis.errors import InputError
from ...analysis.tables import NOT_AVAILABLE, lines_of, names, numbers, read_table
from ...cognition import DataFile

DRAWN = ("small-world", "random", "scale-free")
NAMED = ("source", "target")
ENDS = [NAMED, ("from", "to"), ("node1", "node2"), ("node_1", "node_2"), ("src", "dst"), ("sender", "receiver")]
ENDS += [("ego", "alter"), ("fromnodeid", "tonodeid")]
"""The headers that a list of edges may have."""
SIGNS = {"+": "1", "-": "-1", "\N{MINUS SIGN}": "-1", "positive": "1", "negative": "-1"}


class Ties(NamedTuple):
    """A row for each listener. Along a directed edge the source speaks; no one hears itself."""

    rates: np.ndarray
    """How often it hears each of the others."""
    signs: np.ndarray
    """+1 where it begins by trusting, -1 where by distrusting, and 0 where that is left to chance."""


@lru_cache(maxsize=8)
def read_edges(file: DataFile, is_weighted: bool = False) -> nx.Graph:
    """The undirected graph in a table of `source` and `target`, with its nodes in order of appearance.

    If it `is_weighted`, its edges get the table's `weight` and `sign`.
    """
    table = _table(file)
    is_na = table[["source", "target"]].isin(NOT_AVAILABLE)
    if is_weighted and is_na.any().sum() == 1 and '"NA"' not in file.text:
        line = is_na.any(axis=1).idxmax()
        raise InputError(
            f'{file.name}, line {line}: if NA is a name, write it as "NA"; if it is missing, remove the row'
        )
    ends = names(table[["source", "target"]].stack()).to_numpy().reshape(-1, 2).tolist()
    if "sign" in table:
        table["sign"] = table["sign"].str.casefold().replace(SIGNS)
    columns = {name: numbers(table, name, file.name) for name in ("weight", "sign") if name in table and is_weighted}
    graph = nx.Graph()
    for line, (source, target) in zip(table.index, ends, strict=True):
        given = {name: float(column[line]) for name, column in columns.items()}
        if blank := [name for name, value in given.items() if math.isnan(value)]:
            raise InputError(f"{file.name}, line {line}: {blank[0]} is blank")
        if graph.get_edge_data(source, target, given) != given:
            raise InputError(f"{file.name}, line {line}: {source} and {target} were listed with another weight or sign")
        graph.add_edge(source, target, **given)
    return graph


def _table(file: DataFile) -> pd.DataFrame:
    """A list without a header has two ends and perhaps a weight on each line."""
    lines = lines_of(file.text)
    for source, target in ENDS:
        if {source, target} <= set(likeliest_header(lines, [source, target], {}).names):
            return read_table(file.text, file.name, NAMED, renamed={"source": source, "target": target})
    separator, rows = bare_rows([line.strip().removesuffix("{}") for line in lines])
    first, *rest = [[cell.strip() for cell in row.split(separator)] for row in rows if row] or [[]]
    if len(first) < 2 or {*NAMED} & set(map(column_name, first)):
        return read_table(file.text, file.name, NAMED)
    nodes = {cell for row in rest for cell in row[:2]}
    if rest and all(map(str.isdigit, nodes)) and not first[0].isdigit():
        rows[rows.index(next(filter(None, rows)))] = separator.join([*NAMED, *first[2:]])
        return read_table("\n".join(rows), file.name, NAMED)
    if len(rest) > 2 and nodes.isdisjoint(first[:2]) and not first[0].isdigit():
        raise InputError(f"{file.name} may begin with a header or with a tie; put source{separator}target at its top")
    header = [*NAMED, "weight", *[""] * len(first)][: len(first)]
    table = read_table("\n".join([separator.join(header), *rows]), file.name, NAMED)
    return table.set_axis(table.index - 1)


def generated(kind: str, agents: int, degree: int, rewiring: float, seed: int) -> nx.Graph:
    if kind == "random":
        return nx.gnm_random_graph(agents, agents * degree // 2, seed)
    if kind == "scale-free":
        return nx.barabasi_albert_graph(agents, degree // 2, seed)
    return nx.watts_strogatz_graph(agents, degree, rewiring if kind == "small-world" else 0, seed)


def ties_of(graph: nx.Graph | None, nodes: Sequence[Hashable], is_weighted: bool) -> Ties:
    """The ties among the `nodes`. Without a graph, everyone hears everyone.

    The size of an edge's `weight` is its rate. Its `sign`, or that of its weight, counts if any edge has a negative
    weight or a sign at all.
    """
    rates, signs = np.zeros((2, len(nodes), len(nodes)))
    if graph is None:
        return Ties(1 - np.eye(len(nodes)), signs)
    seats = {node: seat for seat, node in enumerate(nodes)}
    if seats.keys() != set(graph):
        raise InputError(f"the network needs the society's own {len(nodes)} nodes, such as {nodes[0]!r}")
    is_signed = False
    for source, target, given in graph.edges(data=True):
        weight, sign = (given.get("weight", 1), given.get("sign")) if is_weighted else (1, None)
        if not all(isinstance(value, Real) and math.isfinite(value) for value in (weight, sign or 0)):
            raise InputError(f"the weight and the sign of the edge from {source} to {target} have to be numbers")
        is_signed = is_signed or weight < 0 or sign is not None
        rates[seats[target], seats[source]] += abs(weight)
        signs[seats[target], seats[source]] += weight if sign is None else sign
    if not graph.is_directed():
        rates, signs = rates + rates.T, signs + signs.T
    np.fill_diagonal(rates, 0)
    if not rates.any():
        raise InputError("the network needs at least one edge between two of its nodes")
    return Ties(rates, np.sign(signs) * is_signed)
