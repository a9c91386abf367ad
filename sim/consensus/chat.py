"""A plain log of chat, with no ballots: whom each message addresses, and whom it answers."""

import re

import numpy as np
import pandas as pd

from ...analysis.tables import names


def addressed(table: pd.DataFrame) -> pd.DataFrame:
    """The log with a `round` for each message, and a row for each of its recipients.

    Without a column `recipient`, they are the other agents whom its text names.
    """
    if "round" not in table:
        table = table.assign(round=np.arange(1, len(table) + 1).astype(str))
    if "recipient" in table:
        return table
    agents = sorted(names(table["agent"]).unique(), key=len, reverse=True)
    mention = re.compile(
        "|".join(rf"{'@' if len(name) < 3 or name.isdigit() else ''}(?<!\w){re.escape(name)}(?!\w)" for name in agents),
        re.IGNORECASE,
    )
    runs = names(table["run"]) if "run" in table else pd.Series("1", table.index)
    present = table["agent"].str.casefold().groupby(runs).agg(set)
    recipients = [
        sorted({name.lstrip("@").casefold() for name in mention.findall(text)} & present[run] - {agent.casefold()})
        or [""]
        for run, agent, text in zip(runs, table["agent"], table["text"], strict=True)
    ]
    spelled = {name.casefold(): name for name in agents} | {"": ""}
    rows = table.assign(recipient=recipients).explode("recipient")
    return rows.assign(recipient=rows["recipient"].map(spelled))
