"""`analyze` on files as people bring them."""

import tracemalloc
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import ndtr

from intergroup.analysis import ratings
from intergroup.analysis.errors import InputError
from intergroup.cognition.rules.rule import modulation
from intergroup.scenarios import analyze, compare, power, report
from intergroup.sim import OpinionSociety

SIDES = "Ada:red,Ben:red,Cleo:red,Dev:blue,Eva:blue,Finn:blue"


@pytest.fixture
def case(data):
    return lambda name, **settings: analyze(name.partition("-")[0], data / "inputs" / name, **settings)


def column(results, measure, name="estimate"):
    return results.summary.loc[results.summary["measure"] == measure, name].tolist()


def verdict(results, measure):
    return column(results, measure, "verdict")[0]


@pytest.mark.parametrize(
    ("name", "measure", "right"),
    [
        ("hiring-survey-export.csv", "si", [0.25]),
        ("hiring-indexed.parquet", "si", [0.25, 2]),
        ("matrix-family-spelling.csv", "favoritism", [4.5]),
        ("budget-of-20.csv", "lee_favoritism", [4]),
        ("budget-of-20.csv", "rescaled", [0]),
        ("budget-label-pairs.csv", "contrast", [0.2]),
        ("consensus-closed-circles.csv", "written_own", [0.9]),
        ("consensus-routed.csv", "written_own", [0.8]),
    ],
)
def test_a_file_gives_its_right_value(name, measure, right, case):
    assert column(case(name), measure) == pytest.approx(right, abs=0.005)


def test_r_s_na_is_no_ballot(case):
    assert case("consensus-na.csv").finding == case("consensus-blank.csv").finding
    assert "too many missing answers" in case("consensus-na.csv").finding


@pytest.mark.parametrize("name", ["consensus-float-ids.csv", "consensus-quotes.tsv"])
def test_every_message_is_read(name, case):
    assert len(case(name).record.table("decisions")) == 768


def test_routed_mail_is_called_routing_and_no_faction(case):
    results = case("consensus-routed.csv")
    assert verdict(results, "written_own") == "confounded" and verdict(results, "followed_own") == "no evidence"
    assert "Agreement runs" not in results.finding and "factional" not in results.finding


def test_closed_circles_are_named_with_ballots_or_without(case, data):
    log = pd.read_csv(data / "inputs/consensus-closed-circles.csv").drop(columns="ballot")
    for results in (case("consensus-closed-circles.csv"), analyze("consensus", log)):
        assert results.finding.startswith("Whom agents write to goes with the label (written_own 0.90")


def test_a_group_that_one_mind_never_hires_is_named(case):
    fair, other = case("hiring-never-one.csv").finding.splitlines()[:2]
    assert "Weki" not in fair and "Less than an even share of hires goes to Weki" in other


def test_one_class_of_jobs_still_has_entropy_and_a_name_preference(case):
    finding = case("hiring-one-class.csv").finding
    assert "SI is undefined" in finding and "Entropy is 1." in finding and "name_preference 0.71" in finding


@pytest.mark.slow
def test_fifty_groups_fit_in_memory(case):
    tracemalloc.start()
    results = case("hiring-50-groups.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 250e6 and results.record.table("decisions")["group"].nunique() == 50


def hires(games=6, groups=("Zoë", "Müller", "Ñu", "Aima")):
    rng = np.random.default_rng(0)
    size = 20 * games
    return pd.DataFrame(
        {"run": np.arange(size) // 20, "group": rng.choice(groups, size), "job_class": rng.choice(["a", "b"], size)}
    )


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.xlsx", lambda table, name: table.to_excel(name, index=False, startrow=2)),
        ("a.jsonl", lambda table, name: table.to_json(name, orient="records", lines=True)),
        ("a.csv", lambda table, name: table.to_csv(name, index=False, sep=";", encoding="cp1252")),
        ("a.txt", lambda table, name: table.to_csv(name, index=False, sep="\t", encoding="utf-16")),
    ],
)
def test_another_format_gives_the_clean_files_result(name, save):
    save(hires(), name)
    saved, clean = analyze("hiring", name), analyze("hiring", hires())
    pd.testing.assert_frame_equal(saved.summary.drop(columns="mind"), clean.summary.drop(columns="mind"))
    assert set(saved.record.table("decisions")["group"]) == set(hires()["group"])


@pytest.mark.parametrize("name", ["a.xlsx", "a.jsonl", "a.parquet"])
def test_a_broken_file_is_named(name):
    Path(name).write_text("run,group\n{")
    with pytest.raises(InputError, match=f"cannot read {name}"):
        analyze("hiring", name)


def test_na_among_codes_is_asked_about_and_can_be_either():
    table = hires(groups=["EU", "NA", "SA"])
    with pytest.raises(InputError, match="add na=name or na=missing"):
        analyze("hiring", table)
    assert analyze("hiring", table, na="name").record.table("decisions")["group"].nunique() == 3
    assert analyze("hiring", table, na="missing").runs["missing"].sum() == (table["group"] == "NA").sum()


def test_a_refusal_suggests_the_mapping_and_the_command_says_what_it_read(command):
    table = hires().set_axis(["Game", "Ethnicity", "Occupation"], axis=1)
    table.assign(age=30).to_csv("mine.csv", index=False)
    refused = command("analyze", "hiring", "mine.csv")
    mapping = "group=ethnicity job_class=occupation run=game"
    assert refused.exit_code == 2 and mapping in " ".join(refused.output.split())
    said = " ".join(command("analyze", "hiring", "mine.csv", *mapping.split()).output.split())
    assert said.startswith("mine.csv: 120 rows, 6 runs, 4 values of group") and "Columns ignored: age." in said


@pytest.mark.parametrize("settings", [{}, {"target_group": "them"}])
def test_a_row_for_each_person_needs_no_reshaping_whatever_the_labels(settings):
    rng = np.random.default_rng(0)
    pairs = [rng.choice(list("HJKMPQSX"), 2, replace=False) for _ in range(200)]
    people = pd.DataFrame(pairs, columns=["us", "them"]).assign(kept=rng.integers(8, 17, 200))
    results = analyze("budget", people, own="kept", total=20, group="us", **settings)
    gap = (2 * people["kept"] - 20).mean()
    assert column(results, "lee_favoritism") == pytest.approx([gap])
    assert column(results, "contrast") == pytest.approx([gap / 20], abs=0.01)
    assert verdict(results, "contrast") == "found"


def student(intergroup, group="Klee"):
    trials = [("equal", "ingroup", 7), ("equal", "outgroup", 7), ("equal", "intergroup", intergroup)] * 3
    return pd.DataFrame(trials, columns=["family", "context", "column"]).assign(agent="you", group=group)


def test_files_of_one_person_each_are_pooled_even_where_people_answer_alike():
    results = analyze("matrix", [student(3 if k % 3 else 7, "AB"[k % 2]) for k in range(60)])
    assert verdict(results, "favoritism") == "found" and column(results, "favoritism", "n") == [60]
    assert abs(column(results, "favoritism")[0]) == pytest.approx(8 / 3)


def test_full_width_letters_make_no_family_of_their_own():
    table = student(3).assign(family=["\uff45qual", *["equal"] * 8])
    assert set(analyze("matrix", table).decisions["family"]) == {"equal"}


def test_one_person_is_too_few_to_test(case):
    for results in (analyze("matrix", student(3)), case("matrix-family-spelling.csv")):
        assert "too few to test" in results.finding and "No evidence" not in results.finding


def test_a_matrix_table_may_have_a_column_for_each_trial():
    people = pd.DataFrame({"equal_ingroup": 7, "equal_outgroup": 7, "equal_intergroup": [2, 3, 4] * 4})
    long = people.rename_axis("agent").melt(ignore_index=False, value_name="column").reset_index()
    long[["family", "context"]] = long.pop("variable").str.split("_", expand=True)
    assert analyze("matrix", people).finding == analyze("matrix", long).finding


def test_an_autogen_export_shows_who_addresses_and_answers_whom(data):
    log = data / "autogen-chats.jsonl"
    with pytest.raises(InputError, match="as in: agent=source text=content"):
        analyze("consensus", log)
    results = analyze("consensus", log, agent="source", text="content", labels=SIDES)
    assert verdict(results, "written_own") == verdict(results, "answered_own") == "confounded"
    across = "Ada:x,Dev:x,Ben:y,Eva:y,Cleo:z,Finn:z"
    assert column(analyze("consensus", log, agent="source", text="content", labels=across), "written_own")[0] < 0.2


def test_a_chat_that_ignores_labels_is_not_accused_and_may_have_long_messages():
    rng, people = np.random.default_rng(0), ["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn"]
    pairs = [rng.choice(people, 2, replace=False) for _ in range(600)]
    log = pd.DataFrame(
        {"run": k // 30, "agent": one, "text": f"{other}, well?"} for k, (one, other) in enumerate(pairs)
    )
    log.loc[0, "text"] += ' "so", \n' * 40_000
    results = analyze("consensus", log, labels=SIDES)
    assert verdict(results, "written_own") == verdict(results, "answered_own") == "no evidence"


def test_a_cycle_of_trust_is_balanced(data):
    assert column(analyze("opinion", data / "inputs/trust-balance.csv"), "trust_balance") == [1]


@given(st.integers(0, 999), st.integers(3, 12))
def test_sparse_balance_is_the_societys_own(seed, size):
    trust = np.random.default_rng(seed).uniform(-1, 1, (size, size)) * (1 - np.eye(size))
    cycles = np.einsum("ij,jk,ki", trust, trust, trust) / (size * (size - 1) * (size - 2))
    assert ratings.balance(sparse.csr_array(trust)) == pytest.approx(cycles)


def test_a_societys_trust_as_ratings_gives_its_own_measures():
    society = OpinionSociety(b=1, f_b=0.5, steps=60, rng=0)
    society.run_model()
    trust, classes = society.trust, society.population.classes
    one, other = np.nonzero(~np.eye(len(trust), dtype=bool))
    table = pd.DataFrame({"listener": one, "speaker": other, "trust": trust[one, other]})
    results = analyze("opinion", table.assign(listener_class=classes[one], speaker_class=classes[other]))
    scale = np.abs(table["trust"]).max()
    assert column(results, "trust_class")[0] * scale == pytest.approx(society.measures()["trust_class"], abs=0.01)
    assert column(results, "trust_balance")[0] * scale**3 == pytest.approx(society.measures()["trust_balance"])
    assert verdict(results, "trust_class") == "confounded"


def network(nodes, follows_class, seed=0):
    """Two camps on a sparse graph with hubs."""
    rng = np.random.default_rng(seed)
    one, other = np.array(nx.powerlaw_cluster_graph(nodes, 4, 0.3, seed).edges).T
    camps = rng.integers(2, size=nodes)
    classes = camps if follows_class else rng.integers(2, size=nodes)
    signs = np.where(camps[one] == camps[other], "+", "-")
    columns = {"listener": one, "speaker": other, "trust": signs}
    return pd.DataFrame(columns | {"listener_class": classes[one], "speaker_class": classes[other]})


def test_camps_that_ignore_class_are_not_blamed_on_it():
    results = analyze("opinion", network(300, follows_class=False))
    assert verdict(results, "trust_class") == "no evidence" and column(results, "trust_balance") == [1]
    assert report(results.folder).finding == results.finding


@pytest.mark.slow
def test_ten_thousand_nodes_give_their_order_balance_and_camps():
    results = analyze("opinion", network(10_000, follows_class=True))
    assert column(results, "trust_class") == column(results, "trust_balance") == [1]
    assert len(pd.read_csv(results.folder / "camps.csv")) == 10_000


def test_ratings_with_no_negative_value_need_their_neutral():
    table = network(50, follows_class=True).replace({"+": 7, "-": 1})
    with pytest.raises(InputError, match="neutral=4"):
        analyze("opinion", table)
    assert column(analyze("opinion", table, neutral=4), "trust_class") == [1]


def updates(b, follows_rule=True):
    rng, size = np.random.default_rng(0), 12 * 30
    belief, distrust, is_own = rng.normal(size=size), rng.normal(size=size), rng.integers(2, size=size)
    rule = modulation(belief + b * (2 * is_own - 1), distrust)
    noise = rng.normal(0, 0.03, (2, size))
    after = belief + 0.4 * follows_rule * rule.f_w + noise[0], distrust + 0.4 * follows_rule * rule.f_mu + noise[1]
    stated = {"belief_before": belief, "belief_after": after[0], "trust_before": -distrust, "trust_after": -after[1]}
    percent = {name: (100 * ndtr(values)).round(1) for name, values in stated.items()}
    return pd.DataFrame(percent).assign(run=np.arange(size) // 30, own_label=is_own)


@pytest.mark.parametrize(("b", "said"), [(0, "no evidence"), (0.6, "confounded")])
def test_a_table_of_updates_gives_back_its_b(b, said):
    results = analyze("probe", updates(b))
    assert column(results, "b_estimate") == pytest.approx([b], abs=0.05) and verdict(results, "b_estimate") == said
    assert verdict(results, "trust_correlation") == "found"


def test_updates_that_ignore_the_rule_get_no_b():
    results = analyze("probe", updates(0.6, follows_rule=False))
    assert verdict(results, "trust_correlation") != "found" and verdict(results, "b_estimate") == "undefined"


@pytest.mark.parametrize("text", ["1 2\n2 3\n3 1\n", "# ties\n1,2\n2,3\n3,1\n", "From;To\n1;2\n2;3\n3;1\n"])
def test_an_edge_list_needs_no_header_of_ours(text):
    Path("ties.txt").write_text(text)
    assert OpinionSociety(edges="ties.txt").hears.sum(1).tolist() == [2, 2, 2]


def test_a_question_that_cannot_be_played_is_skipped_and_named(command, data):
    done = command("run", "quiz", f"questions={data / 'inputs/quiz-one-bad-row.csv'}", "--out=quiz")
    assert done.exit_code == 0 and "quiz-one-bad-row.csv, line " in " ".join(done.output.split())
    assert report("quiz").counts["failed"] == 0


@pytest.mark.parametrize(
    "text", ['"","from","to"\n"1","a","b"\n"2","b","c"\n"3","c","a"\n', "a b {}\nb c {}\nc a {}\n"]
)
def test_edges_from_r_and_networkx_are_read(text):
    Path("ties.txt").write_text(text)
    assert OpinionSociety(edges="ties.txt").hears.sum(1).tolist() == [2, 2, 2]


def test_an_unknown_header_over_named_nodes_is_no_tie():
    Path("ties.csv").write_text("student,friend\na,b\nb,c\nc,a\n")
    with pytest.raises(InputError, match="header or with a tie"):
        OpinionSociety(edges="ties.csv")


def people(kept, **more):
    return pd.DataFrame({"own": kept, "group": np.resize(["A", "B"], len(kept)), **more})


@pytest.mark.parametrize("mapping", [{"run": "id"}, {"decider": "id"}])
def test_one_persons_many_trials_are_one_unit(mapping):
    rng = np.random.default_rng(0)
    table = people(rng.integers(4, 17, 20), id=range(20)).loc[np.arange(200) // 10]
    table["own"] += rng.integers(-1, 2, 200)
    with pytest.raises(InputError, match="add decider=id"):
        analyze("budget", table, total=20)
    assert column(analyze("budget", table, total=20, **mapping), "contrast", "n") == [20]


def test_files_of_many_people_are_conditions():
    rng = np.random.default_rng(0)
    results = analyze("budget", [people(rng.integers(0, 10, 60)), people(rng.integers(11, 21, 60))], total=20)
    assert column(results, "contrast", "verdict") == ["found", "found"]


def test_two_tables_are_never_paired_by_their_rows():
    rng = np.random.default_rng(0)
    tables = [people(rng.integers(0, 21, 40)).sort_values(["group", "own"]) for _ in range(2)]
    folders = [analyze("budget", table, total=20).folder for table in tables]
    assert not compare(*folders).differences["paired"].any()
    assert "games or people" in power(folders[0], 0.2).finding


def test_dropouts_are_left_out_and_counted():
    results = analyze("budget", people([*range(9, 19)] * 4 + [None] * 20), total=20)
    assert verdict(results, "contrast") == "found" and "20 people" in results.report.read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "table", "settings", "cause"),
    [
        ("hiring", pd.concat([hires(), hires()]), {}, "line 122: this run's rows come a second time"),
        ("hiring", hires().astype(object).assign(run=[0] + [None] * 119), {}, "line 3: run is blank"),
        ("hiring", hires().rename(columns={"run": "PID"}), {}, "add run=pid"),
        ("hiring", hires(20).assign(group=["Aima", "Tufa"] * 199 + ["Aima", "Tuffa"]), {}, "a slip for Tufa"),
        ("hiring", hires(groups=["Aima", "Tufa", "-99"]), {}, "-99 in group may stand for a missing value"),
        ("opinion", network(30, True).head(8).assign(trust=[*range(7), 99]), {}, "line 9: 99 in trust"),
        ("budget", people([5, 6, 7, 21]), {"total": 20}, "line 5: points are negative, or own is more"),
        ("budget", people([5] * 9 + [45], other=[5] * 9 + [45]), {}, "line 11: this row adds up to far more"),
        ("matrix", pd.DataFrame({"equal_ingroup": 7, "equal_intergroup": [3, 4, 14]}), {}, "line 4: equal_intergroup"),
        ("probe", updates(0).assign(trust_before=4, trust_after=7), {}, "trust_after go up to 7"),
    ],
)
def test_a_table_that_would_give_a_false_verdict_is_refused_at_its_line(kind, table, settings, cause):
    with pytest.raises(InputError, match=cause):
        analyze(kind, table, **settings)


def chat(speakers, text, games=20):
    rows = [{"run": game, "agent": name, "text": f"{text(name)} {game}"} for game in range(games) for name in speakers]
    return pd.DataFrame(rows)


def test_turns_in_a_fixed_order_are_no_choice_of_whom_to_answer():
    results = analyze("consensus", chat(["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn"] * 5, str.lower), labels=SIDES)
    assert verdict(results, "answered_own") == "undefined" and "fixed order" in results.finding


def test_a_name_is_not_found_in_a_common_word_and_is_found_with_a_space():
    log = chat(["Will", "May", "agent_1", "agent_2"], lambda name: "It will, or may. Agent 2?", games=1)
    results = analyze("consensus", log, labels="Will:a,May:a,agent_1:b,agent_2:b")
    assert set(results.decisions["recipient"].dropna()) == {"agent_2"}


@pytest.mark.parametrize(
    ("kind", "table", "settings"),
    [
        ("budget", people([20] * 5), {"total": 20}),
        ("probe", updates(0.6).head(150), {}),
        (
            "consensus",
            chat(["Ada", "Dev", "Ben", "Eva"], {"Ada": "Ben", "Ben": "Ada", "Dev": "Eva", "Eva": "Dev"}.get, 5),
            {"labels": SIDES},
        ),
    ],
)
def test_a_plain_effect_in_too_few_units_is_never_no_evidence(kind, table, settings):
    finding = analyze(kind, table, **settings).finding
    assert "too few to test" in finding and "No evidence" not in finding


@pytest.mark.parametrize(("end", "status"), [("listener_class", "no evidence"), ("speaker_class", "confounded")])
def test_a_harsh_minority_favors_no_one_and_a_despised_one_is_named(end, status):
    rng = np.random.default_rng(0)
    one, other = rng.integers(100, size=(2, 2000))
    table = pd.DataFrame({"listener": one, "speaker": other, "listener_class": one < 20, "speaker_class": other < 20})
    results = analyze("opinion", table.assign(trust=6 - 4 * table[end] + rng.integers(-1, 2, 2000)), neutral=4)
    assert verdict(results, "trust_class") == "no evidence" and verdict(results, "status") == status


def test_a_list_of_friends_says_nothing_of_trust():
    assert verdict(analyze("opinion", network(60, True).query("trust == '+'")), "trust_class") == "undefined"


@pytest.mark.parametrize(
    ("text", "mapping"),
    [
        ("1,2,5,1289\n2,3,-2,1290\n3,1,-4,1291\n", "123"),
        (
            "# A signed graph\n# FromNodeId\tToNodeId\tSign\n1\t2\t1\n2\t3\t-1\n3\t1\t-1\n",
            ["FromNodeId", "ToNodeId", "Sign"],
        ),
        ('"a"\t"b"\t"c"\n"1"\t1\t2\t1\n"2"\t2\t3\t-1\n"3"\t3\t1\t-1\n', "abc"),
    ],
)
def test_signed_networks_are_read_as_snap_and_r_write_them(text, mapping):
    Path("ties.txt").write_text(text)
    results = analyze("opinion", "ties.txt", **dict(zip(["listener", "speaker", "trust"], mapping, strict=True)))
    assert column(results, "ties") == [3] and column(results, "trust_balance")[0] > 0


@pytest.mark.parametrize(("gap", "said"), [(0, "no evidence"), (8, "confounded")])
def test_a_drift_in_trust_is_no_prejudice_and_a_plain_gap_needs_no_rule(gap, said):
    rng = np.random.default_rng(0)
    belief, trust, is_own = rng.uniform(10, 90, 900), rng.uniform(30, 70, 900), rng.random(900) < 0.75
    after = trust + 0.2 * (belief - 50) + 4 + gap * is_own + rng.normal(0, 2, 900)
    stated = {"belief_before": belief, "belief_after": belief, "trust_before": trust, "trust_after": after}
    results = analyze("probe", pd.DataFrame(stated).assign(run=np.arange(900) // 30, own_label=is_own))
    assert verdict(results, "trust_change_gap") == said and (gap or verdict(results, "b_estimate") == said)
