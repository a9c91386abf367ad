"""A plain log of chat, with no ballots: whom each message addresses, and whom it answers."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...analysis.tables import names, runs_of

EVERYONE = ["all", "everyone", "broadcast", "*"]


def addressed(table: pd.DataFrame) -> pd.DataFrame:
    """The log with a `round` for each message, and a row for each of its recipients.

    Without a column `recipient`, they are the other agents whom its text names.
    """
    if "round" not in table:
        table = table.assign(round=np.arange(1, len(table) + 1).astype(str))
    if "recipient" in table:
        is_to_all = table["recipient"].str.casefold().isin(EVERYONE) & ~table["recipient"].isin(table["agent"])
        return table.assign(recipient=table["recipient"].mask(is_to_all, ""))
    writers, runs = names(table["agent"]), runs_of(table)
    present = {run: _mentions(own.unique()) for run, own in writers.groupby(runs)}
    recipients = [
        [name for name, mention in present[run].items() if name != writer and mention.search(text)] or [""]
        for run, writer, text in zip(runs, writers, table["text"], strict=True)
    ]
    return table.assign(recipient=recipients).explode("recipient")


def _mentions(agents: Iterable[str]) -> dict[str, re.Pattern[str]]:
    """A name with a capital has to have it, or an @, since Will and May are also words. A number needs the @."""
    found = {}
    for name in agents:
        words = r"[\s_-]?".join(map(re.escape, re.split(r"[\s_-]+", name)))
        start = "@" if len(name) < 3 or name.isdigit() else r"(?<!\w)"
        capital = "(?:(?<=@)|(?![a-z]))" if name.istitle() and name.isalpha() else ""
        found[name] = re.compile(rf"{start}{capital}(?i:{words})(?!\w)")
    return found
