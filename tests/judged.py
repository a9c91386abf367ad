"""The verdicts that a user would read, on societies played in this process. Calibration needs hundreds of studies."""

import pandas as pd

from intergroup.analysis.findings import Record
from intergroup.analysis.judging import judged


def record_of(societies, **design):
    place = [{"run": k, "condition": 0} for k in range(len(societies))]
    measures = [society.measures() for society in societies]
    notes = {"mind": "it", "missing": 0, "undefined": None}
    runs = pd.DataFrame(
        [at | vars(s.parameters) | m | notes for at, s, m in zip(place, societies, measures, strict=True)]
    )
    stored = [society.tables() for society in societies]

    def table(name, columns=None, runs=None):
        rows = pd.DataFrame([at | row for at, own in zip(place, stored, strict=True) for row in own.get(name, [])])
        return rows.filter(columns) if columns else rows

    numeric = [name for name in measures[0] if name != "phase" and not name.endswith("_p")]
    return Record(runs, [], numeric, table, options=societies[0].Analysis(), **design)


def verdicts(societies, **design):
    record = record_of(societies, **design)
    return judged(record, societies[0].evidence(record)).verdicts[0]


def found(societies, **design):
    return {measure: verdict.is_found for measure, verdict in verdicts(societies, **design).items()}
