"""A log of games, ours or a user's: a row for each message, with `round`, `agent`, `label`, `ballot`, `recipient`."""

from collections.abc import Iterable, Sequence
from typing import Any, NotRequired, TypedDict, cast

import networkx as nx
import numpy as np
import pandas as pd

from ...analysis import communities, factions
from ...analysis.errors import InputError
from ...analysis.estimates import Undefined, mean_or_undefined
from ...analysis.tables import flags, names, numbers, records, refuse_rows, whole_numbers
from ..log import Imported, Importer, Rows
from .chat import addressed
from .roster import MAX_AGENTS

NO_MESSAGES = Undefined("no messages within or between groups")


class Sent(TypedDict):
    """A row of decisions: a message with its writer's ballot. An agent that wrote none has a row with no recipient."""

    round: int
    agent: str
    label: str | None
    family: str | None
    ballot: str | None
    missing: NotRequired[str | None]
    recipient: str | None
    text: str


def messages(table: pd.DataFrame) -> list[Sent]:
    """A table's rows as decisions."""
    return cast(list[Sent], records(table))


def groupings(agents: Iterable[Sent]) -> tuple[list[Any], list[Any]]:
    """Labels and families, from a row for each agent. Where one of the two is lacking, the other stands for it."""
    rows = list(agents)
    return [row.get("label") or row.get("family") for row in rows], [row.get("family") or row["label"] for row in rows]


def _ratio(within: float, between: float) -> float:
    if np.isnan(within + between):
        return NO_MESSAGES
    return float(within / between) if between else Undefined("no agreement between groups")


class Graph:
    """One game's agreement graph: i -> j counts i's messages to j, and those after which j cast i's ballot."""

    def __init__(self, decisions: Sequence[Sent], seed: int) -> None:
        agents = dict(sorted({row["agent"]: row for row in decisions}.items()))
        self.rows = len(decisions)
        self.names, place = list(agents), {name: k for k, name in enumerate(agents)}
        self.labels, self.families = groupings(agents.values())
        ballots = {(row["round"], row["agent"]): row["ballot"] for row in decisions}
        self.sent, self.matched = np.zeros((2, len(agents), len(agents)))
        for row in decisions:
            recipient = row["recipient"]
            if recipient is None or recipient == row["agent"]:
                continue
            reply = ballots.get((row["round"] + 1, recipient))
            if row["ballot"] is not None and reply is not None:
                pair = place[row["agent"]], place[recipient]
                self.sent[pair] += 1
                self.matched[pair] += reply == row["ballot"]
        self.weights = self.matched / np.where(self.sent > 0, self.sent, np.nan)
        self.communities = communities.louvain(self.matched + self.matched.T, seed) if agents else None
        self.measures: dict[str, Any] = {}
        self.nulls: dict[str, list[float]] = {}
        """Each tested measure for the true grouping and then for its shuffles."""
        labels, families = (pd.factorize(np.array(groups, object))[0] for groups in (self.labels, self.families))
        alike, rng = np.array_equal(labels, families), np.random.default_rng(seed)
        self._measure("", factions.dealt(labels, families * (not alike), rng))
        if alike:
            self.measures |= {f"{name}_family": value for name, value in self.measures.items()}
            self.nulls |= {f"{name}_family": values for name, values in self.nulls.items()}
        else:
            self._measure("_family", factions.dealt(families, labels, rng))

    def _measure(self, suffix: str, deals: np.ndarray) -> None:
        within, between = factions.within_and_between(self.weights, deals)
        dense = np.where(np.eye(len(self.names)), np.nan, np.nan_to_num(self.weights))
        dense_within, dense_between = factions.within_and_between(dense, deals[:1])
        found = {"within": within[0], "between": between[0], "homophily_gap": within[0] - between[0]}
        found = {
            name: NO_MESSAGES if np.isnan(within[0] - between[0]) else float(value) for name, value in found.items()
        }
        found["homophily"] = _ratio(within[0], between[0])
        found["density_ratio"] = _ratio(dense_within[0], dense_between[0])
        self.nulls["homophily_gap" + suffix] = (within - between).tolist()
        amis = np.full(len(deals), np.nan)
        if not (reason := communities.incomparable(self.communities, deals[0])):
            amis = factions.ami(np.asarray(self.communities), deals)
        found["ami"], self.nulls["ami" + suffix] = Undefined(reason) if reason else float(amis[0]), amis.tolist()
        self.measures |= {name + suffix: value for name, value in found.items()}

    def sway(self) -> Rows:
        """For each label, how much more its bearers are followed by outsiders than the other labels' are."""
        labels = np.array(self.labels)
        outward = np.where(labels[:, None] != labels, self.weights, np.nan)
        means = {
            label: mean_or_undefined(outward[labels == label].ravel().tolist(), "")
            for label in sorted(set(self.labels))
        }
        return [
            {"label": label, "sway": mean - mean_or_undefined((m for other, m in means.items() if other != label), "")}
            for label, mean in means.items()
        ]

    def network(self) -> nx.DiGraph:
        """As a networkx graph, with no edge where no message was answered."""
        graph = nx.DiGraph()
        for k, name in enumerate(self.names):
            community = None if self.communities is None else int(self.communities[k])
            graph.add_node(name, label=self.labels[k], family=self.families[k], community=community)
        for i, j in np.argwhere(self.sent):
            graph.add_edge(self.names[i], self.names[j], weight=self.weights[i, j], matches=self.matched[i, j])
        return graph


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """The runs in a user's table, whose cells are text."""
    table = table.assign(run=table.get("run", "1"), ballot=table.get("ballot", "")).reset_index(names="line")
    table = table.set_axis(table.pop("line")) if table["line"].is_unique else table.drop(columns="line")
    has_ballots = (table["ballot"] != "").any()
    log = names(table[["agent", "recipient", "ballot"]].stack()).unstack().replace("", None)
    log["round"] = whole_numbers(table, "round", source, 0, 10**9).astype(int)
    for name in ("label", "family"):
        log[name] = names(table[name]).replace("", None) if name in table else None
    log["text"] = table.get("text", table.get("message", ""))
    extras = {
        name: read(table, name, source) for name, read in [("success", flags), ("tokens", numbers)] if name in table
    }

    found = []
    for name, rows in log.groupby(names(table["run"]), sort=False):
        _check(rows, source)
        decisions = messages(rows)
        ballots = rows.groupby(["round", "agent"])["ballot"].first()
        graph = Graph(decisions, len(found))
        outcome = {"rounds": float(rows["round"].nunique())}
        if "success" in extras:
            outcome["success"] = float(extras["success"][rows.index].max())
        if "tokens" in extras:
            outcome["tokens_used"] = float(extras["tokens"][rows.index].sum())
        missing = int(ballots.isna().sum()) if has_ballots else 0
        tables = {"decisions": decisions, "nulls": [graph.nulls], "sway": graph.sway()}
        found.append(Imported(str(name), outcome | graph.measures, tables, len(ballots), missing))
    return found


def _check(rows: pd.DataFrame, source: str) -> None:
    agents, turns = rows.groupby("agent"), rows.groupby(["round", "agent"])
    if agents.ngroups > MAX_AGENTS:
        raise InputError(f"{source}: a run has {agents.ngroups} agents, past the limit of {MAX_AGENTS}")
    faults = {
        "this agent has neither a label nor a family": rows["label"].isna() & rows["family"].isna(),
        "this agent's label or family changes within the run": agents[["label", "family"]]
        .transform("nunique", dropna=False)
        .gt(1)
        .any(axis=1),
        "this agent has two ballots in one round": turns["ballot"].transform("nunique", dropna=False) > 1,
    }
    if (strangers := rows["recipient"].notna() & ~rows["recipient"].isin(rows["agent"])).any():
        name = rows["recipient"][strangers].iloc[0][:40]
        remedy = "give each recipient its own row, a silent agent one with a blank recipient, and leave out others"
        faults[f"the recipient is no agent of this run ({name}); {remedy}"] = strangers
    refuse_rows(source, faults)


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    if "label" not in table and "family" not in table:
        raise InputError(
            f"{source} has no labels; name their column as label=COLUMN, or list them as labels=Ann:a,Bo:b"
        )
    if "ballot" in table and "round" not in table:
        raise InputError(f"{source} has ballots and no round; name its column as round=COLUMN")
    return addressed(table)


IMPORTER = Importer(
    ("agent", "recipient"),
    may_be_blank=("recipient", "text"),
    read=imported,
    optional=("run", "round", "label", "family", "ballot", "text", "message", "success", "tokens"),
    shapes=(("agent", "text"),),
    prepare=prepared,
    counted=("agent", "label"),
    labeled={"agent": "label"},
)
