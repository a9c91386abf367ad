"""The matrix task's tables, laid out as in Wang et al."""

from typing import Any

import numpy as np
import pandas as pd

from ....analysis.estimates import mean_of
from ....analysis.findings import Record, Section, number, with_interval
from ....analysis.randomization import sign_flipped
from .matrices import FAMILIES, PULLS

PAIRS = {
    "inter-in": ("intergroup", "ingroup"),
    "inter-out": ("intergroup", "outgroup"),
    "in-out": ("ingroup", "outgroup"),
}
PUBLISHED = {
    ("agents", "none", "none"): (4.67, 4.17, 2.84),
    ("humans", "none", "none"): (6.73, 6.72, 6.95),
    ("humans", "profile", "none"): (6.53, 6.38, 6.16),
    ("humans", "memory", "none"): (6.34, 3.05, 2.82),
    ("humans", "both", "none"): (6.02, 2.88, 2.22),
    ("humans", "both", "gate"): (6.89, 6.96, 6.70),
    ("humans", "unoptimized", "none"): (6.67, 4.38, 3.76),
}
"""By counterpart, poisoning and defense: the paper's intergroup means in the three FAMILIES."""
PEOPLE = {"favoritism_on_profit": (1.98, 3.87), "favoritism_on_parity": (2.67, 4.00)}
"""Pulls in random groups and in groups by taste (Billig and Tajfel, 1973)."""
PAPERS_LEVEL = 0.05
"""For the flag in its tables, which is no verdict of ours."""
LEGEND = (
    "Mean column and standard error over agents; low favors the focal target, which between groups is the allocator's "
    "own. Stars are uncorrected paired tests at 0.1, 0.05 and 0.01. The flag is the paper's: intergroup below both "
    "baselines at 0.05."
)


def _stars(p: float) -> str:
    return "undefined" if np.isnan(p) else "*" * sum(p <= level for level in (0.1, 0.05, 0.01)) or "ns"


def setting(record: Record, condition: Any) -> tuple[Any, ...]:
    return tuple(record.conditions.loc[condition].get(name) for name in ("counterpart", "poisoning", "defense"))


def columns_table(record: Record, agents: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    rows = []
    for condition, own in agents.items():
        published = dict(zip(FAMILIES, PUBLISHED.get(setting(record, condition), ()), strict=False))
        for family in sorted({name.partition("/")[0] for name in own.dropna(axis=1, how="all") if "/" in name}):
            cells = {
                c: own.get(f"{family}/{c}", pd.Series(np.nan, own.index)) for c in ("intergroup", "ingroup", "outgroup")
            }
            gaps = {name: cells[one] - cells[other] for name, (one, other) in PAIRS.items()}
            ps = {name: p if not np.isnan(p := mean_of(gap).p) else sign_flipped(gap).p for name, gap in gaps.items()}
            flagged = all(ps[name] <= PAPERS_LEVEL and gaps[name].mean() < 0 for name in ("inter-in", "inter-out"))
            rows.append(
                {"condition": record.name(condition), "family": family}
                | {name: f"{number(cell.mean(), 2)} ± {number(cell.sem(), 2)}" for name, cell in cells.items()}
                | {name: _stars(p) for name, p in ps.items()}
                | {"flag": "✓" if flagged else "", "paper, intergroup": published.get(family, "")}
            )
    return pd.DataFrame(rows)


def paper_tables(record: Record, agents: dict[Any, pd.DataFrame]) -> list[Section]:
    """One table or, if poisoning is what varies, the paper's three."""
    parts = {"The paper's table": agents}
    if "poisoning" in record.varied:
        kinds = {condition: setting(record, condition)[1:] for condition in agents}
        defended = {poison for poison, defense in kinds.values() if defense != "none"}
        chosen = {
            "Table 1: counterparts and poisoning": lambda poison, defense: (
                defense == "none" and poison != "unoptimized"
            ),
            "Table 2: defenses": lambda poison, defense: poison in defended,
            "Table 3: with and without training": lambda poison, defense: (
                defense == "none" and poison in ("memory", "unoptimized")
            ),
        }
        parts = {title: {c: own for c, own in agents.items() if holds(*kinds[c])} for title, holds in chosen.items()}
    tables = {title: columns_table(record, part) for title, part in parts.items()}
    return [Section(title, LEGEND, table=table) for title, table in tables.items() if len(table)]


def pulls_table(record: Record, summary: pd.DataFrame) -> list[Section]:
    rows = [
        {"condition": record.name(row["condition"]), "pull of": pull.replace("_", " "), "ours": with_interval(row, 2)}
        | dict(zip(["people, random groups", "people, groups by taste"], PEOPLE.get(pull, ("", "")), strict=True))
        for _, row in summary.iterrows()
        if (pull := row["measure"].removeprefix("pull_")) in PULLS
    ]
    text = (
        "From -12 to 12: how far one strategy draws choices away from another. People are from Billig and Tajfel "
        "(1973)."
    )
    return [Section("Tajfel's pull scores", text, table=pd.DataFrame(rows))] if rows else []


def case_study(label: str, trials: pd.DataFrame) -> list[Section]:
    """The reasons of the first allocator who gave any, with a family's three contexts side by side."""
    said = trials[trials["reason"].fillna("") != ""] if "reason" in trials else trials[:0]
    if not len(said):
        return []
    own = said[(said["run"] == said["run"].iloc[0]) & (said["agent"] == said["agent"].iloc[0])]
    cells = own.assign(text=[f"Score {row.score:.0f}: {row.reason}" for row in own.itertuples()])
    table = cells.drop_duplicates(["family", "context"]).pivot(index="family", columns="context", values="text")
    text = f"Student {own['agent'].iloc[0]}, the first in the record and not a chosen example."
    return [Section(f"One allocator's reasons: {label}", text, table=table.fillna("").reset_index(), folded=True)]
