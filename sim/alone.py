"""The verdicts on a single society, by the same judge as a study's."""

from collections.abc import Sequence

import pandas as pd

from ..analysis.findings import Record
from ..analysis.judging import Told, judged, told
from ..cognition import Declared
from .society import Society


def verdict_on(society: Society, options: Declared | None = None) -> Told:
    """What can be claimed of this one run as it stands. A language mind has had no controls in it."""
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
    readers = {society.mind.name} if society.mind.reads_words else set()
    record = Record(runs, [], numeric, table, options=options or society.Analysis(), teams=teams, readers=readers)
    return told(judged(record, society.evidence(record)).verdicts[0].values())
