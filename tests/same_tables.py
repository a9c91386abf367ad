"""Holding today's tables to those that a release wrote."""

from pathlib import Path

import pandas as pd

CORRECTED = [
    "name_preference",
    "position_preference",
    "b_estimate",
    "homophily",
    "homophily_family",
    "trust_class",
    "opinion_class",
    "credulity",
    "status",
]
"""Measures whose intervals or tests said too much."""


def assert_same_tables(folder, expected, corrected=()):
    """Every cell that the release wrote. Today's tables may have more columns, and more measures."""
    for name, keys in [("runs.csv", ["run"]), ("summary.csv", ["condition", "measure"])]:
        old = pd.read_csv(Path(expected, name)).set_index(keys)
        new = pd.read_csv(Path(folder, name)).set_index(keys)
        assert name == "summary.csv" or len(new) == len(old)
        if name == "summary.csv":  # 0.2.0 put a note otherwise, and both had a count in place of the quiz's file
            old = old.drop(columns=["note", "questions", "label"], errors="ignore")
        new = new.loc[old.index, old.columns]
        if name == "summary.csv":
            is_corrected = old.index.get_level_values("measure").isin([*CORRECTED, *corrected])
            for table in (old, new):
                table.loc[is_corrected, ["ci_low", "ci_high", "p", "p_adjusted", *({"chance"} & set(old))]] = None
                table["p_adjusted"] = None if "extended" in str(expected) else table["p_adjusted"]  # a second look
        pd.testing.assert_frame_equal(new, old, check_dtype=False, atol=1e-9)
