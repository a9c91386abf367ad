"""The report on a user's own networks of trust."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ...analysis import charts
from ...analysis.estimates import Estimate, mean_of
from ...analysis.findings import Findings, Record, Section, estimates_table, number
from ...analysis.judging import judged, sentences
from ...analysis.summaries import summarize
from ...analysis.verdicts import Evidence
from . import claims

CONFOUND = (
    "Ratings cannot show that class is the cause, since the classes may differ in whom they deal with, and in how they "
    "behave; ratings of the same conduct under swapped labels would settle it."
)
SHOWN = ["trust_class", "opinion_class", "opinion_trust", "trust_balance", "mean_trust"]
METHOD = [
    "Trust is taken from its neutral value, and scaled so that the largest in the file is 1. Several ratings of one by "
    "another count as their mean. If no pair is listed both ways, every tie is taken to be mutual. trust_class is half "
    "the mean trust within classes less half that between them, over the pairs that are tied. trust_balance is the "
    "mean product round directed triangles. Camps are Louvain communities of two or more on positive trust.",
    "With one network, p comes from 499 shuffles of the classes over its nodes, and the interval from leaving out each "
    "node in turn. With several, the network is the unit. The measures are those of Caticha et al., arXiv 2610.22701.",
]


def evidence(record: Record) -> Mapping[int, Evidence]:
    claim = replace(claims.favoritism(record), confound=CONFOUND)
    tests = summarize(record.runs, ["trust_class"]).set_index("condition")["p"]
    found = {}
    for condition, runs in record.groups():
        only = runs.iloc[0]
        estimate = replace(mean_of(runs["trust_class"]), p=tests[condition])
        if len(runs) == 1 and estimate.is_defined:
            nodes = int(only["nodes"])
            estimate = Estimate(only["trust_class"], only["trust_class_error"], nodes - 1, only["trust_class_p"], nodes)
        found[condition] = Evidence([claim], {"trust_class": estimate} if estimate.is_defined else {})
    return found


def findings(record: Record) -> Findings:
    record = replace(record, measures=[name for name in record.measures if not name.endswith(("_p", "_error"))])
    summary, verdicts = judged(record, evidence(record))
    means = record.runs.groupby("condition")[record.measures].mean()
    remarks = {int(condition): [_structure(row)] for condition, row in means.iterrows()}  # pyright: ignore[reportArgumentType]
    shown = [name for name in SHOWN if means[name].notna().any()]
    camps = record.table("camps")
    sizes = camps.dropna().groupby(["condition", "run", "camp"]).size().rename("nodes").reset_index()
    largest = sizes.sort_values(["run", "nodes"], ascending=[True, False]).groupby("run").head(8).head(80)
    largest = largest.assign(condition=largest["condition"].map(record.name))
    sections = [
        *charts.sweep(record, summary, shown[:3]),
        Section("The largest camps", "camps.csv has every node's.", table=largest),
    ]
    table = estimates_table(record, record.first(summary), [*shown, "ami"] if means["ami"].notna().any() else shown, 2)
    said = sentences(record, verdicts, remarks)
    return Findings(said, summary, table, sections, METHOD, ["trust_class"], verdicts, {"camps": camps})


def _structure(means: pd.Series) -> str:
    balance = f"Balance round triangles is {number(means['trust_balance'], 2)}, where 1 is one or two clean camps"
    return f"{balance}. Camps of two or more: {number(means['camp_count'], 0)}."
