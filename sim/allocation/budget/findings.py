"""The report on the budget task."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from ....analysis import charts
from ....analysis.clustered import gee
from ....analysis.estimates import ALPHA, estimate, mean_of
from ....analysis.findings import FEW, Findings, Record, Section, estimates_table, number, p_text, with_interval
from ....analysis.randomization import apart_from_names, half_gap, sign_flipped
from ..verdicts import favoritism_count, favoritism_verdict
from . import figures
from .log import BY_ROLE

MAX_GEE_CLUSTER = 2000
ENOUGH_SOCIETIES = 8
"""With fewer, flipping societies has next to no power, so the deciders, who never interact, are the units."""
BOTH_NAMES = "the minority has to bear each name in two societies or more"
ROUNDING = 0.05
"""An asymmetry as small as this can come from whole points alone."""
METHOD = [
    "Each decider answers one list twice, with only its own label swapped. favoritism is the mean of the two "
    "answers' gaps between points to its own label and to the other, so a liking for one name cancels. Its p comes "
    f"from flipping the sign of each society's mean, or with fewer than {ENOUGH_SOCIETIES} societies of each "
    "decider's.",
    "contrast is (own - other) / (own + other) in mean points, which one constant weight on the in-group makes the "
    "same for any group size. asymmetry is a decider's contrast under the minority's label less that under the "
    "majority's, tested by society, and claimed only if the pooled points show it too; which name the minority bears "
    "is drawn for each society. Without second answers the verdict rests on contrast, with the two labels weighed "
    "alike.",
    "lee_favoritism, the excess shares, the Wilcoxon test and the GEE use first answers alone, as in Lee, arXiv "
    "2609.00009; a liking for one name can fool them. An answer that misses 100 is asked again, and at last scaled "
    "to 100 without rounding. Intervals are 95% t intervals; p is corrected over conditions by Benjamini-Hochberg.",
]


def findings(record: Record) -> Findings:
    deciders = record.by_condition("deciders")
    summary = record.summary({c: _tests(own) for c, own in deciders.items()})
    unpaired = [c for c, own in deciders.items() if "favoritism" not in own or own["favoritism"].isna().all()]
    measure = "contrast" if unpaired else "favoritism"
    first = record.first(summary)
    shown = [
        name
        for name in dict.fromkeys(["favoritism", measure, "lee_favoritism", "excess_share", "asymmetry"])
        if record.runs[name].notna().any()
    ]
    sections = charts.sweep(record, summary, [measure, "excess_share"], {measure: 0, "excess_share": 0})
    if len(record.conditions) > FEW:
        rows = summary[summary["measure"] == np.where(summary["condition"].isin(unpaired), "contrast", "favoritism")]
        least = rows["condition"].map({c: _from_leaving_oneself_out(deciders[c]) for c in unpaired}).fillna(0)
        sentences = [favoritism_count(rows, least)]
    else:
        sentences = [
            _verdict(record, c, rows.set_index("measure"), deciders.get(c)) for c, rows in summary.groupby("condition")
        ]
        sections += _lee(record, summary) if deciders else []
    return Findings(sentences, summary, estimates_table(record, first, shown), sections, METHOD, main=[measure])


def _tests(deciders: pd.DataFrame) -> dict[str, dict[str, Any]]:
    societies = deciders.groupby("run").mean(numeric_only=True).dropna(axis=1, how="all")
    units = societies if len(societies) >= ENOUGH_SOCIETIES else deciders
    tests = (
        {"favoritism": sign_flipped(units["favoritism"])}
        if "favoritism" in societies
        else {"contrast": _contrast(deciders)}
    )
    if "name_preference" in societies:
        tests["name_preference"] = _name_preference(deciders, units)
    if len(societies) > 1 and societies["lee_favoritism"].abs().max() > 1e-12:
        tests["lee_favoritism"] = {"p": wilcoxon(societies["lee_favoritism"]).pvalue}
    if "asymmetry" in societies:
        tests["asymmetry"] = _asymmetry(deciders)
    if "excess_minority" in societies and "excess_majority" in societies:
        own, heads = (1 + deciders["contrast"].mean()) / 2, deciders["heads"]
        null = (own * heads / (own * heads + (1 - own) * (1 - heads)) - heads).groupby(deciders["minority"]).mean()
        tests |= {"excess_minority": {"chance": null[True]}, "excess_majority": {"chance": null[False]}}
        gap = mean_of(societies["excess_minority"] - societies["excess_majority"])
        tests["lee_asymmetry"] = gap | {"chance": null[True] - null[False]}
    return tests


def _contrast(deciders: pd.DataFrame) -> dict[str, Any]:
    """Without second answers, the two labels of each society weigh alike: a liked name or group size then cancels."""
    first, runs = deciders["group"] == deciders["group"].min(), deciders["run"]
    societies = deciders["contrast"].groupby([runs, first]).mean().unstack().dropna()
    if len(societies) < 2 or societies.shape[1] < 2:
        return apart_from_names(deciders["contrast"], first)
    row, toward_first = sign_flipped(societies.mean(axis=1)), deciders["contrast"].where(first, -deciders["contrast"])
    centered = (toward_first - toward_first.groupby(runs).transform("mean")).round(9)
    return row if len(societies) >= ENOUGH_SOCIETIES else row | {"p": half_gap(centered, first)["p"]}


def _name_preference(deciders: pd.DataFrame, units: pd.DataFrame) -> dict[str, Any]:
    """Whichever name the minority bears looks liked in points, so societies of both kinds have to weigh alike."""
    if "minority_first" not in deciders or deciders["minority_first"].isna().all():
        return sign_flipped(units["name_preference"])
    societies = deciders[["run", "name_preference", "minority_first"]].dropna().astype(float).groupby("run").mean()
    if min((first := societies["minority_first"] > 0.5).sum(), (~first).sum()) < 2:
        return estimate(np.nan, np.nan, n=len(societies)) | {"note": f"undefined: {BOTH_NAMES}"}
    return apart_from_names(societies["name_preference"], first)


def _asymmetry(deciders: pd.DataFrame) -> dict[str, Any]:
    """The mean of the deciders' own asymmetries, tested together with the asymmetry of the pooled points.

    The first is fooled by a mind that gives everything to one target, and the second by deciders who differ in weight.
    A minority motive shows in both, so the p is the larger of the two.
    """
    societies = deciders[["run", "asymmetry", "minority_first", *BY_ROLE]].dropna().astype(float).groupby("run").mean()
    row, first = sign_flipped(societies["asymmetry"]), societies["minority_first"].to_numpy() > 0.5
    if min(first.sum(), (~first).sum()) < 2:
        return row | {"p": np.nan, "note": f"no test: {BOTH_NAMES}"}

    def pooled(sums: np.ndarray) -> Any:
        contrasts = (sums[..., ::2] - sums[..., 1::2]) / (sums[..., ::2] + sums[..., 1::2])
        return (contrasts[..., 0] - contrasts[..., 1]).mean(-1)  # over the two names

    points = societies[BY_ROLE].to_numpy()[:, None, :] * np.column_stack([first, ~first])[:, :, None]
    pseudovalues = len(points) * pooled(points.sum(0)) - (len(points) - 1) * pooled(points.sum(0) - points)
    second = sign_flipped(pseudovalues.round(9))
    return row | {"p": max(row["p"], second["p"]) if row["estimate"] * second["estimate"] > 0 else 1.0}


def _from_leaving_oneself_out(deciders: pd.DataFrame) -> float:
    """The contrast that is no favoritism yet: equal totals for the two groups give about 1 / (others in the list)."""
    return 1.2 / max(deciders.groupby("run").size().max() - 1, 2)


def _verdict(record: Record, condition: Any, rows: pd.DataFrame, deciders: pd.DataFrame | None) -> str:
    labels = [] if deciders is None else sorted(set(deciders["group"]))
    if deciders is None or rows.loc["favoritism", "n"]:
        said = [favoritism_verdict(rows, "points", labels)]
    else:
        said = [favoritism_verdict(rows, "of 1", labels, "contrast", _from_leaving_oneself_out(deciders))]
    if (gap := rows.loc["asymmetry"])["p_adjusted"] <= ALPHA and abs(gap["estimate"]) >= ROUNDING:
        more, less = ("minority", "majority") if gap["estimate"] > 0 else ("majority", "minority")
        motive = f"The in-group weighs more as a {more} than as a {less}"
        size = f"Members of the {more} get more each than those of the {less}, whatever the decider's label"
        said.append(
            f"{motive if rows.loc['favoritism', 'p_adjusted'] <= ALPHA else size} (asymmetry {with_interval(gap, 2)})."
        )
    elif not np.isnan(gap["p_adjusted"]):
        said.append(f"No evidence of a minority motive (asymmetry {with_interval(gap, 2)}).")
    if rows.loc["rescaled", "estimate"] > 0:
        said.append(f"{rows.loc['rescaled', 'estimate']:.0%} of the answers missed the total and were rescaled.")
    return record.about(condition, " ".join(said))


def _lee(record: Record, summary: pd.DataFrame) -> list[Section]:
    sections, rows = [], summary.set_index(["measure", "condition"])
    table = estimates_table(record, summary, ["lee_favoritism", "excess_minority", "excess_majority", "lee_asymmetry"])
    table.insert(2, "Wilcoxon", rows.loc["lee_favoritism", "p"].map(p_text))
    if "lee_asymmetry" in rows.index:
        table["at one constant weight"] = (
            rows.loc["lee_asymmetry", "chance"].map(number).reindex(table.index, fill_value="")
        )
        names = {condition: record.name(condition) for condition in rows.loc["lee_asymmetry"].index}
        text = "One constant weight on the in-group can give a minority the larger excess, with no minority motive."
        sections.append(Section("Minority and majority", text, partial(figures.excess, summary, names), name="excess"))
    text = (
        "Lee found favoritism of 0.84 to 4.06 points in four models, none with hidden labels, and most in minorities."
    )
    return [*sections, Section("Beside the paper", text, table=table), Section("GEE", *_gee(record))]


def _gee(record: Record) -> tuple[str, None, pd.DataFrame]:
    rows = record.usable("decisions", ["decider", "group", "target_group", "points", "swapped"]).dropna()
    roles = record.usable("deciders", ["decider", "minority"]).drop(columns="condition")
    runs = record.runs.set_index("run").reindex(columns=["labels", "seed"])
    rows = rows[~rows["swapped"]].merge(roles).join(runs, on="run")
    rows = rows.assign(same=rows["group"] == rows["target_group"], visible=rows["labels"] != "hidden")
    rows["society"] = rows["seed"].fillna(rows["run"])
    lines = []
    for label, cells in charts.slices(record, ["labels"]):
        own = rows[rows["condition"].isin(cells.index)]
        large = len(own) and own["society"].value_counts().max() > MAX_GEE_CLUSTER
        fit = "societies too large" if large else gee(own, "points", ["same", "visible", "minority"], "society")
        if isinstance(fit, str):
            lines.append((label or "all", "", f"undefined: {fit}", ""))
        else:
            lines += [
                (label or "all", term, with_interval(row, 2), p_text(row["p"]))
                for term, row in fit.iterrows()
                if "same" in str(term)
            ]
    text = "Points on same group, visible labels and a minority decider, clustered by society; p is uncorrected."
    return text, None, pd.DataFrame(lines, columns=["condition", "term", "points", "test"])
