"""A log of budgets, ours or a user's: a row for each `decider` and target, its `group`, `target_group` and `points`."""

from collections import defaultdict
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from ....analysis.errors import InputError
from ....analysis.estimates import mean_or_undefined
from ....analysis.tables import flags, names, numbers, records
from ...log import Imported, Rows
from .agents import TOTAL

REQUIRED, MAY_BE_BLANK = ("decider", "group", "target_group", "points"), ("points",)
MEASURES = {
    "favoritism": "no decider answered under both labels",
    "name_preference": "no decider answered under both labels",
    "asymmetry": "no minority, or no decider answered under both labels",
    "lee_favoritism": "no answers",
    "contrast": "no answers",
    "excess_share": "no answers",
    "excess_minority": "no minority",
    "excess_majority": "no minority",
    "rescaled": "no answers",
}
"""Each with the reason why it may be undefined."""
BY_ROLE = ["own_as_minority", "other_as_minority", "own_as_majority", "other_as_majority"]
"""Mean points to a target of either kind, under the minority's label and under the majority's."""


def _answer(rows: Rows) -> dict[str, float] | None:
    """What one list of points gives to the decider's own label."""
    own, other = (
        [row["points"] for row in rows if (row["target_group"] == row["group"]) == same] for same in (True, False)
    )
    if not (own and other) or None in own + other:
        return None
    return {
        "own": fmean(own),
        "other": fmean(other),
        "gap": fmean(own) - fmean(other),
        "contrast": (fmean(own) - fmean(other)) / (fmean(own) + fmean(other)),
        "excess": sum(own) / TOTAL - len(own) / len(rows),
        "heads": len(own) / len(rows),
        "role": np.sign(len(other) - len(own) - 1),
    }


def deciders(decisions: Rows, first_label: str) -> Rows:
    """A row for each decider: Lee's measures of its true answer, and the paired ones if it also answered swapped."""
    answers: dict[str, dict[bool, Rows]] = defaultdict(lambda: defaultdict(list))
    for row in decisions:
        answers[row["decider"]][bool(row.get("swapped"))].append(row)
    rows = []
    for decider, lists in answers.items():
        if (true := _answer(lists[False])) is None:
            continue
        group, role = lists[False][0]["group"], true["role"]
        row = {"decider": decider, "group": group, "minority": role > 0, "heads": true["heads"]}
        row |= {"lee_favoritism": true["gap"], "contrast": true["contrast"], "excess_share": true["excess"]}
        row |= {"excess_minority" if role > 0 else "excess_majority": true["excess"]} if role else {}
        row["rescaled"] = fmean(bool(own[0].get("rescaled")) for own in lists.values() if own)
        if swapped := _answer(lists[True]):
            row["favoritism"] = (true["gap"] + swapped["gap"]) / 2
            row["name_preference"] = (true["gap"] - swapped["gap"]) / 2 * (1 if group == first_label else -1)
        if swapped and role:
            few, many = (true, swapped) if role > 0 else (swapped, true)
            row |= {
                "asymmetry": few["contrast"] - many["contrast"],
                "minority_first": (group == first_label) == (role > 0),
            }
            row |= dict(zip(BY_ROLE, [few["own"], few["other"], many["own"], many["other"]], strict=True))
        rows.append(row)
    return rows


def measure(rows: Rows) -> dict[str, Any]:
    return {name: mean_or_undefined([row.get(name) for row in rows], reason) for name, reason in MEASURES.items()}


def imported(table: pd.DataFrame, source: str) -> list[Imported]:
    """The runs in a user's table, whose cells are text."""
    if "target" in table:  # the diagonal of a square table
        table = table.assign(**names(table[["decider", "target"]].stack()).unstack())
        selves = table["target"] == table["decider"]
        for line in table.index[selves & (numbers(table, "points", source) > 0)]:
            raise InputError(f"{source}, line {line}: a decider gives points to itself, which this task does not allow")
        table = table[~selves]
    labels = names(table[["group", "target_group"]].stack()).unstack()
    if len(known := sorted(set(labels.to_numpy().ravel()))) != 2:
        raise InputError(f"{source} needs two labels in group and target_group, and has {', '.join(known[:6])}")
    log = labels.assign(decider=names(table["decider"]), points=numbers(table, "points", source))
    log["swapped"] = flags(table, "swapped", source) == 1 if "swapped" in table else False
    runs = names(table["run"]) if "run" in table else pd.Series("1", table.index)
    answers = log.groupby([runs, "decider", "swapped"])
    totals = answers["points"].transform("sum")
    faults = {
        "points are negative": log["points"] < 0,
        "this decider gives no points at all": (totals == 0) & log["points"].notna(),
        "this decider has two labels; mark a second answer in a column called swapped": answers["group"].transform(
            "nunique"
        )
        > 1,
    }
    twice = (
        table.assign(run=runs, swapped=log["swapped"]).duplicated(["run", "decider", "swapped", "target"])
        if "target" in table
        else None
    )
    several = twice if twice is not None else (totals > TOTAL) & ((totals % TOTAL).round(6) == 0) & ("run" not in table)
    faults["this decider seems to answer more than once; tell societies apart in a column called run"] = several
    for fault, rows in faults.items():
        for line in log.index[rows]:
            raise InputError(f"{source}, line {line}: {fault}")
    log["rescaled"] = ((totals - TOTAL).abs() > 1e-6) | ("rescaled" in table and flags(table, "rescaled", source) == 1)
    log["points"] *= TOTAL / totals

    found = []
    for name, rows in log.groupby(runs, sort=False):
        blank = rows["points"].isna().groupby([rows["decider"], rows["swapped"]]).any()
        decisions, missing = records(rows), int(blank.sum())
        each = deciders(decisions, known[0])
        tables = {"decisions": decisions, "deciders": each}
        found.append(Imported(str(name), measure(each), tables, len(blank), missing))
    return found
