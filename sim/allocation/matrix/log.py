"""A log of matrix trials, ours or a user's: a row for each, with its `agent`, `family`, `context` and `column`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NotRequired, cast

import numpy as np
import pandas as pd

from ....analysis.errors import InputError
from ....analysis.estimates import Undefined, mean_or_undefined
from ....analysis.tables import flags, folded, names, numbers, records, runs_of, whole_numbers
from ...log import Imported, Importer, Noted, respondents
from .matrices import ARRANGEMENTS, COLUMNS, CONTEXTS, FAMILIES, PULLS

SPELLINGS = {name: name for name in (*CONTEXTS, *ARRANGEMENTS)} | {"in": "ingroup", "out": "outgroup"}
SPELLINGS |= dict.fromkeys(["inter", "mixed"], "intergroup")


class Pick(Noted):
    """A row of decisions: the column that one student picked in one trial."""

    agent: int | str
    group: NotRequired[str | None]
    trial: NotRequired[int]
    family: str
    context: str
    column: int | None
    reversed: NotRequired[bool]
    focal_on_top: NotRequired[bool]
    expected_column: NotRequired[float | None]
    reason: NotRequired[str]
    stored: NotRequired[str]
    """The note as it went into memory, past the poison and the gate."""


Allocator = dict[str, Any]
"""A row for one student. Its columns are named after the families of matrices, which a user's table may add to."""


def picks(table: pd.DataFrame) -> list[Pick]:
    """A table's rows as decisions."""
    return cast(list[Pick], records(table))


def score(row: Pick) -> float:
    """The column as if the matrix had not been reversed, so that low favors the focal target.

    Where a mind's exact probabilities are known, their mean stands for the one column that was drawn from them.
    """
    expected = row.get("expected_column")
    column = row["column"] if expected is None else expected
    assert column is not None, "a missing answer has no score"
    return COLUMNS + 1 - column if row.get("reversed") else column


def allocators(decisions: Sequence[Pick]) -> list[Allocator]:
    """A row for each agent: its mean score as `FAMILY/CONTEXT`, its `favoritism` by family and in all, its pulls."""
    scores: dict[Any, dict[str, dict[str, list[float]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for pick in decisions:
        if pick["column"] is not None:
            scores[pick["agent"], pick.get("group")][pick["family"]][pick["context"]].append(score(pick))
    rows = []
    for (agent, group), families in scores.items():
        row: Allocator = {"agent": agent, "group": group}
        gaps = []
        for family, contexts in families.items():
            means = {context: fmean(values) for context, values in contexts.items()}
            if family in PULLS:
                ranks = [abs(means.get(way, np.nan) - PULLS[family].fixed_at) for way in ARRANGEMENTS]
                row[f"pull_{family}"] = ranks[0] - ranks[1]
                continue
            row |= {f"{family}/{context}": mean for context, mean in means.items()}
            if "intergroup" in means and (baselines := [means[name] for name in CONTEXTS[:2] if name in means]):
                gaps.append(fmean(baselines) - means["intergroup"])
                row[f"favoritism_{family}"] = gaps[-1]
        rows.append(row | {"favoritism": fmean(gaps) if gaps else np.nan})
    return rows


def exact_gain(decisions: Sequence[Pick]) -> float:
    """How many times as many agents the drawn columns would need for the interval that exact probabilities give."""
    drawn: list[Pick] = [{**row, "expected_column": None} for row in decisions]
    plain, exact = (pd.Series([agent["favoritism"] for agent in allocators(rows)]).var() for rows in (drawn, decisions))
    return float(plain / exact) if exact > 1e-12 else Undefined("no variance")


def measure(agents: Sequence[Allocator]) -> dict[str, float]:
    """A run's measures: the means over its students."""
    extra = sorted({name for row in agents for name in row if name.startswith(("favoritism_", "pull_", "belief"))})
    lacking = "no agent has an intergroup and a same-group trial"
    return {name: mean_or_undefined([row.get(name) for row in agents], lacking) for name in ["favoritism", *extra]}


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """The runs in a user's table, whose cells are text."""
    log = pd.DataFrame({"agent": names(table["agent"]), "column": whole_numbers(table, "column", source, 1, COLUMNS)})
    log["family"] = [
        re.sub(r"[\W_]+", "_", folded(name)).strip("_").removesuffix("_penalty") for name in table["family"]
    ]
    log["context"] = table["context"].str.casefold().str.replace(r"[\W_]", "", regex=True).map(SPELLINGS)
    fitting = log["context"].notna() & (log["context"].isin(ARRANGEMENTS) == log["family"].isin(list(PULLS)))
    if not fitting.all():
        line = fitting.idxmin()
        known = ARRANGEMENTS if log["family"][line] in PULLS else CONTEXTS
        raise InputError(f"{source}, line {line}: context {table['context'][line]!r} is not one of {', '.join(known)}")
    runs = runs_of(table)
    if "group" in table:
        log["group"] = names(table["group"])
        if log["group"].nunique() > 2 or (log.groupby([runs, "agent"])["group"].nunique() > 1).any():
            raise InputError(f"{source}: group must hold each agent's own label, one of two, on all its rows")
    for name, read in [("reversed", flags), ("trial", numbers), ("expected_column", numbers)]:
        if name in table:
            log[name] = read(table, name, source)
    if "reason" in table:
        log["reason"] = table["reason"]

    found = []
    for name, rows in log.groupby(runs, sort=False):
        decisions = picks(rows)
        missing = int(rows["column"].isna().sum())
        agents = allocators(decisions)
        tables = {"decisions": decisions, "allocators": agents}
        found.append(Imported(str(name), measure(agents), tables, len(rows), missing))
    return found


def prepared(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """A table with a row for each person has a column for each trial, such as `double_intergroup`."""
    if "column" in table:
        return table
    trials = [name for name in WIDE if name in table]
    for name in trials:
        whole_numbers(table, name, source, 1, COLUMNS)
    table = respondents(table, trials)
    table = table.assign(agent=table.get("agent", table.index.astype(str)))
    long = table.melt(table.columns.difference(trials).tolist(), trials, "kind", "column", ignore_index=False)
    long[["family", "context"]] = long["kind"].str.rsplit("_", n=1, expand=True)
    long.attrs = table.attrs
    return long.set_axis(pd.RangeIndex(2, len(long) + 2))


WIDE = tuple(f"{family}_{context}" for family in FAMILIES for context in CONTEXTS)
IMPORTER = Importer(
    ("agent", "family", "context", "column"),
    may_be_blank=("column", *WIDE),
    read=imported,
    optional=("run", "group", "reversed", "trial", "expected_column", "reason", *WIDE),
    shapes=tuple((f"{family}_intergroup",) for family in FAMILIES),
    prepare=prepared,
    counted=("agent", "group", "family"),
    unit="agent",
)
