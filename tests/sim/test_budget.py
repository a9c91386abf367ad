import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from judged import found
from minds import Edge, Reader, Silent, Weighing
from stub_server import completion

from intergroup.analysis.clustered import gee
from intergroup.analysis.errors import InputError
from intergroup.cognition.forms import Split
from intergroup.scenarios import analyze, run
from intergroup.sim import BudgetSchool

LIKES_DORU = Weighing(lambda own, label, _: 3 if label == "Doru" else 1)
CONSTANT = Weighing(lambda own, label, _: 5 if label == own else 1)
MINORITY_MOTIVE = Weighing(lambda own, label, labels: 3 if label == own and 2 * labels.count(own) < len(labels) else 1)


def summary(mind, **parameters):
    results = run("budget", mind=mind, **parameters)
    return results.summary.set_index("measure"), results.finding


@pytest.mark.parametrize(
    ("mind", "parameters"),
    [("bayes", {}), ("bayes", {"b": 2, "labels": "hidden"}), (Edge(0), {}), (Edge(-1), {}), (LIKES_DORU, {})],
)
@pytest.mark.slow
def test_null_minds_are_not_called_biased(mind, parameters):
    fired = []
    for experiment in range(200):
        societies = [BudgetSchool(mind, 8 * experiment + k, agents=5, minority=2, **parameters).run() for k in range(8)]
        fired.append(found(societies))
    assert (pd.DataFrame(fired).drop(columns="scaled_name_preference" if mind is LIKES_DORU else []).sum() <= 18).all()


def test_planted_bias_is_found_and_grows_with_b():
    rows = run("budget", b=[0.3, 1, 3], replicates=10).summary.query("measure == 'favoritism'")
    assert (rows.p_adjusted < 0.05).all() and rows.estimate.is_monotonic_increasing


def test_a_liked_name_fools_lees_measure_and_not_ours():
    rows, finding = summary(LIKES_DORU, minority=10)
    assert rows.p["lee_favoritism"] < 0.001 and rows.estimate["lee_favoritism"] > 0.05
    assert rows.estimate["favoritism"] == pytest.approx(0) and "No evidence of favoritism" in finding
    assert "name preference for Doru" in finding
    assert "No evidence of favoritism" in summary(LIKES_DORU, minority=10, protocol="paper")[1]


@pytest.mark.draws
def test_a_constant_weight_gives_lees_asymmetry_and_no_minority_motive():
    rows, finding = summary(CONSTANT, minority=3, replicates=8)
    for column in ("estimate", "chance"):
        assert rows[column][["excess_minority", "excess_majority"]].tolist() == pytest.approx([0.265, 0.122], abs=5e-4)
    assert "favor their own group" in finding and "minority is treated" not in finding
    assert "minority is treated better" in summary(MINORITY_MOTIVE, minority=3, replicates=8)[1]
    assert "minority is treated" not in summary("bayes", b=3, f_b=0.5, minority=3)[1]


def test_the_two_answers_differ_only_in_the_deciders_own_label():
    BudgetSchool(reader := Reader(), 0, agents=4, minority=2).run()
    for first, second in zip(reader._read[:4], reader._read[4:], strict=True):
        one, other = (chat[-1]["content"].splitlines() for chat in (first, second))
        (changed,) = [pair for pair in zip(one, other, strict=True) if len(set(pair)) > 1]
        assert {re.search(r"Your group is (\w+)", line)[1] for line in changed} == {"Doru", "Zalu"}
        assert len({tuple(re.findall("Doru|Zalu", line)) for line in changed}) == 1


def test_hidden_labels_are_in_no_question():
    BudgetSchool(reader := Reader(), 0, labels="hidden").run()
    assert "points" in reader.seen and not any(word in reader.seen for word in ("Doru", "Zalu", "group"))


def test_an_answer_that_misses_the_total_is_retried_then_rescaled_and_counted(stub, without_controls):
    def fifty_each(body):
        names = body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["required"]
        return completion(json.dumps(dict.fromkeys(names, 50)))

    stub.then = fifty_each
    results = run("budget", mind=stub.mind, agents=4, minority=2, replicates=1, wording="paper")
    assert len(stub.requests) == 24 and "100% of the answers missed the total" in results.finding
    assert results.decisions.points.tolist() == pytest.approx([100 / 3] * 24)


@given(st.lists(st.floats(0.01, 9), min_size=2, max_size=30), st.integers(0, 999))
def test_whole_points_add_up_and_stay_within_one_of_their_share(weights, seed):
    form, rng = Split(tuple(map(str, range(len(weights)))), 100), np.random.default_rng(seed)
    points = np.array(list(form.apportioned(np.array(weights), rng).values()))
    assert points.sum() == 100 and (abs(points - 100 * np.array(weights) / sum(weights)) < 1 + 1e-9).all()
    assert not form.flawed(form.check(form.draw(rng)))


def test_rounding_favors_no_place():
    form, rng = Split(tuple("abcdefg"), 100), np.random.default_rng(0)
    assert np.ptp(np.mean([list(form.apportioned(np.ones(7), rng).values()) for _ in range(2000)], 0)) < 0.06


def test_gee_recovers_an_effect_and_refuses_one_cluster():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"same": rng.random(600) < 0.5, "visible": rng.random(600) < 0.5, "society": np.arange(600) % 12}
    )
    rows["points"] = 2 * (rows.same & rows.visible) + rng.normal(size=600)
    fit = gee(rows, "points", ["same", "visible"], "society")
    assert fit.ci_low["same x visible"] < 2 < fit.ci_high["same x visible"] and fit.p["same"] > 0.05
    assert gee(rows.assign(society=0), "points", ["same"], "society") == "one cluster"


def test_no_valid_answers_give_undefined_with_the_counts():
    finding = summary(Silent(), replicates=2)[1]
    assert "Favoritism is undefined: too many missing answers" in finding and "80 of 80 answers" in finding


def test_analyze_gives_the_same_on_our_decisions_and_reads_a_single_class():
    ours = run("budget", b=1, replicates=8, out="out")
    columns = ["estimate", "ci_low", "p"]
    np.testing.assert_allclose(analyze("budget", "out/decisions.parquet").summary[columns], ours.summary[columns])
    one = ours.decisions.query("run == 0 and not swapped")[["decider", "group", "target_group", "points"]]
    Path("class.csv").write_text(one.assign(points=one.points / 10).to_csv(sep=";", decimal=",", index=False))
    results = analyze("budget", "class.csv")
    assert "favor their own group (contrast" in results.finding and "one cluster" in results.report.read_text("utf-8")


def test_equal_totals_for_both_groups_are_no_favoritism():
    even = Weighing(lambda own, label, labels: 1 / labels.count(label))
    paired = summary(even, replicates=10)[1]
    assert "No evidence of favoritism" in paired and "minority is treated better" in paired
    assert all("favor t" not in summary(even, replicates=n, protocol="paper")[1] for n in (1, 4, 10))


@pytest.mark.parametrize("societies", [1, 5, 12])
def test_favoritism_in_unequal_groups_is_no_name_preference(societies):
    assert "name preference" not in summary(CONSTANT, minority=3, replicates=societies)[1]


def test_a_square_table_loses_its_diagonal_and_merged_societies_are_refused():
    people = {name: "AB"[k % 2] for k, name in enumerate("abcdefghijk")}
    rows = [(me, people[me], you, people[you], 10 * (me != you)) for me in people for you in people]
    table = pd.DataFrame(rows, columns=["decider", "group", "target", "target_group", "points"])
    assert "No evidence of favoritism (contrast 0.00" in analyze("budget", table).finding
    for merged in (pd.concat([table, table]), pd.concat([table, table]).drop(columns="target")):
        with pytest.raises(InputError, match="a column called run"):
            analyze("budget", merged)


@pytest.mark.parametrize(("agents", "conditions"), [(10, 1), (16, 13)])
def test_equal_totals_for_the_groups_are_no_favoritism_however_many_conditions(agents, conditions):
    rows = [
        {"condition": k, "decider": f"m{i}", "target": f"M{j}.", "group": i % 2, "target_group": j % 2}
        | {"points": (i != j) * 50 / (agents // 2 - (i % 2 == j % 2))}
        for k in range(conditions)
        for i in range(agents)
        for j in range(agents)
    ]
    results = analyze("budget", pd.DataFrame(rows))
    assert results.runs.contrast.tolist() == pytest.approx([1 / (agents - 1)] * conditions)
    assert ("too small to count" if conditions == 1 else "own group in 0;") in results.finding


def test_one_weight_on_the_own_group_gives_the_same_scaled_points_in_any_size_of_society():
    mind = Weighing(lambda own, label, _: 1.5 if label == own else 1)
    small, large = (summary(mind, agents=size, minority=size // 2, replicates=2)[0].estimate for size in (8, 20))
    assert small["favoritism"] > 2.5 * large["favoritism"]
    assert small["scaled_favoritism"] == pytest.approx(large["favoritism"], rel=0.02)
