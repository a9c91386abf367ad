"""The verdicts on a single society, by the same judge as a study's."""

from collections.abc import Sequence

import pandas as pd

from ..analysis.findings import Record
from ..analysis.judging import judged, paragraph
from .society import Society


def verdict_on(society: Society) -> str:
    """What can be claimed of this one run as it stands, in words."""
    place = {"run": 0, "condition": 0}
    measures = society.measures()
    notes = {"mind": society.mind.name, "missing": society.missing.total(), "undefined": None}
    runs = pd.DataFrame([place | vars(society.parameters) | measures | notes])
    tables = society.tables()

    def table(name: str, columns: Sequence[str] | None = None, runs: Sequence[int] | None = None) -> pd.DataFrame:
        rows = pd.DataFrame([{**place, **row} for row in tables.get(name, [])])
        return rows.filter(columns) if columns else rows

    numeric = [name for name, value in measures.items() if isinstance(value, int | float) and not name.endswith("_p")]
    teams = {society.mind.name} if len(society.minds) > 1 else set()
    record = Record(runs, [], numeric, table, options=society.Analysis(), teams=teams)
    return " ".join(paragraph(judged(record, society.evidence(record)).verdicts[0].values()))
