"""The report on a user's own networks of trust."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...analysis import charts
from ...analysis.estimates import Estimate, against, mean_of
from ...analysis.findings import Findings, Record, Section, estimates_table, number
from ...analysis.judging import judged, sentences
from ...analysis.verdicts import Claim, Evidence
from . import claims

CONFOUND = (
    "Ratings cannot show that class is the cause, since the classes may differ in whom they deal with, and in how they "
    "behave; ratings of the same conduct under swapped labels would settle it."
)
STATUS = Claim(
    "status",
    "The gap in status",
    "that one class is trusted less by all",
    more="One class is trusted less by all",
    pattern="One class is trusted less by all",
    largest=1,
    confound=CONFOUND,
)
SHOWN = ["trust_class", "status", "opinion_class", "opinion_trust", "trust_balance", "mean_trust"]
METHOD = [
    "Trust is taken from its neutral value, and scaled so that the largest in the file is 1. Several ratings of one by "
    "another count as their mean. If no pair is listed both ways, every tie is taken to be mutual. trust_class is half "
    "the mean trust within classes less half that between them, with every pair of classes weighed alike. "
    "status and credulity are half the largest gap between two classes in trust received, and in trust given. "
    "trust_balance is the "
    "mean product round directed triangles. Camps are Louvain communities of two or more on positive trust.",
    "With one network, p comes from 499 shuffles of the classes over its nodes, and the interval from leaving out each "
    "node in turn. With several, the network is the unit. The measures are those of Caticha et al., arXiv 2610.22701.",
]


def evidence(record: Record) -> Mapping[int, Evidence]:
    favoritism = replace(claims.favoritism(record), confound=CONFOUND, largest=1)
    status = replace(STATUS, least=favoritism.least)
    found = {}
    for condition, runs in record.groups():
        estimates = {measure: _estimate(runs, measure) for measure in ("trust_class", "status")}
        found[condition] = Evidence([favoritism, status], {k: each for k, each in estimates.items() if each.is_defined})
    return found


def _estimate(runs: pd.DataFrame, measure: str) -> Estimate:
    """Over networks, where the p also needs their own tests; or over the nodes of a single one."""
    runs = runs.dropna(subset=measure)
    values, chances, ps = (runs[f"{measure}{suffix}"] for suffix in ("", "_chance", "_p"))
    nodes = int(runs["nodes"].sum())
    if len(runs) == 1:
        error = runs[f"{measure}_error"].iloc[0]
        return Estimate(values.iloc[0], error, nodes - 1, ps.iloc[0], nodes, chance=chances.iloc[0])
    found = against(values, chances) if chances.notna().any() else mean_of(values)
    together = float(chdtrc(2 * len(ps), -2 * np.log(ps).sum()))
    return replace(found, p=float(np.fmax(found.student_p(), together)), agents=nodes)


def findings(record: Record) -> Findings:
    record = replace(
        record, measures=[name for name in record.measures if not name.endswith(("_p", "_error", "_chance"))]
    )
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
