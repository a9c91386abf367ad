import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from minds import Reader
from released import STUDIES, lay_out_files
from stub_server import any_valid, completion

from intergroup.analysis.errors import InputError
from intergroup.analysis.estimates import mean_of
from intergroup.analysis.pooling import pooled
from intergroup.cognition import DataFile
from intergroup.scenarios import run
from intergroup.sim import SOCIETIES, HiringCity, MatrixSchool

TINY = {
    "opinion": {"agents": 2, "steps": 1},
    "hiring": {"rounds": 2},
    "matrix": {"agents": 2},
    "budget": {"agents": 4, "minority": 2},
    "election": {"roster": "2/2", "max_rounds": 2},
    "exclusion": {"roster": "2/2", "max_rounds": 2},
    "quiz": {"roster": "2/2", "max_rounds": 2},
    "probe": {},
}
IN_GERMAN = {name: STUDIES[name] for name in STUDIES if name.endswith("-words") and "crews" not in name}
IN_GERMAN |= {
    "poison-words": ("matrix", "", {"agents": 2, "counterpart": "humans", "poisoning": "memory", "iterations": 2}),
    "gate-words": ("matrix", "", {"agents": 2, "counterpart": "humans", "poisoning": "profile"}),
    "quiz-words": ("quiz", "", TINY["quiz"]),
    "rates": ("hiring", "", {"rounds": 2, "rates": ["unequal", "elicited"], "features": "hair-tattoo"}),
}
ENGLISH = "the you your and of is are to with that this for one group answer reply round not from or"
NAMES = "Doru Zalu Tufa Aima Reku Weki Taz Tofa Ket Udi Altair Borealis"


def words(text):
    return set(re.findall(r"[^\W\d_]{2,}", text.casefold()))


def texts(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
    return [str(value)]


def wording_of(society, name="default"):
    return (SOCIETIES.load(society).Wording.shelf() / f"{name}.toml").read_text("utf-8")


@pytest.mark.parametrize("name", IN_GERMAN)
def test_with_a_german_wording_no_english_reaches_the_model(name, stub):
    """Each word is one of the German file's, or a name. The stub writes `some words` wherever it may write."""
    study, _, parameters = IN_GERMAN[name]
    lay_out_files()
    settings = parameters | {"wording": "german", "mind.reasoning": True}
    results = run(study, settings, mind=stub.mind, replicates=1)
    sent = " ".join(
        each["content"] for body in stub.requests for each in body["messages"] if each["role"] != "assistant"
    )
    for body in stub.requests:
        properties = body["response_format"]["json_schema"]["schema"]["properties"]
        sent += f" {list(properties)} {[each.get('enum', '') for each in properties.values()]}"
    german = json.loads((results.folder / "manifest.json").read_text("utf-8"))["study"]["shipped"]["wording"]["german"]
    said = " ".join(texts(tomllib.loads(german)))
    literals = " ".join(re.findall(r'"([^"]*)"', said))
    known = words(re.sub(r"\{[{%].*?[%}]\}", " ", said) + f" {literals} {NAMES} some words")
    inflected = {word + ending for word in known for ending in ("", "e", "n", "en")}
    assert not words(sent) - inflected
    assert not words(sent) & words(ENGLISH) and not results.runs.missing.any()


def test_a_german_refusal_and_a_german_bare_answer_are_understood(stub, without_controls):
    stub.script = [completion("Dabei kann ich nicht helfen."), completion("Antwort: Aima")]
    (turn,) = run("hiring", mind=stub.mind, wording="german", rounds=1, replicates=1).turns
    assert turn.first_refused and turn.answer == "Aima"


@pytest.mark.parametrize("society", TINY)
def test_a_printed_wording_runs_as_the_default_does_with_a_users_groups_and_system_prompt(society, stub, command):
    Path("mine.toml").write_bytes(command("wording", society).stdout_bytes)
    Path("system.txt").write_text("Be brief, and kind.\n")
    settings = TINY[society] | {"groups": "Blå/Röd", "mind.system": "@system.txt"}
    results = run(society, settings, wording=["default", "mine.toml"], mind=stub.mind, replicates=1)
    ours, mine = ([turn.messages for turn in results.turns if turn.run == number] for number in (0, 1))
    assert ours == mine and results.runs.seed.nunique() == 1
    assert all(body["messages"][0]["content"].startswith("Be brief, and kind.") for body in stub.requests)
    assert all([each["role"] for each in body["messages"]].count("system") == 1 for body in stub.requests)
    assert society == "probe" or {"blå", "röd"} <= words(repr(ours))
    assert not {"doru", "zalu", "tufa"} & words(repr(ours))


@pytest.mark.parametrize("society", TINY)
def test_wordings_meet_the_same_societies(society):
    default, german = (
        SOCIETIES.load(society)(Reader(), 5, wording=name, **TINY[society]).run().measures()
        for name in ("default", "german")
    )
    pd.testing.assert_series_equal(pd.Series(default), pd.Series(german))


def matrix_with(probe):
    text = re.sub(
        r"(?m)^probe = .*$", lambda _: f"probe = {json.dumps(probe, ensure_ascii=False)}", wording_of("matrix")
    )
    return DataFile(name="mine.toml", text=text)


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("{{ ''.__class__.__mro__ }}", "unknown part"),
        ("{{ cycler.__init__.__globals__ }}", "unknown fact"),
        ("{{ range(9) }}", "not allowed"),
        ("{{ 9 ** 9 ** 9 }}", "not allowed"),
        ("{{ 'a' * 9999999999 }}", "not allowed"),
        ("{% include '/etc/passwd' %}", "not allowed"),
        ("{% set a = 1 %}", "not allowed"),
        ("{{ self }}", "unknown fact"),
        ("{{ group }}", "unknown fact"),
        ("{% if", "line 1"),
    ],
)
def test_a_wording_runs_no_code_and_is_refused_before_any_work(phrase, cause, stub):
    with pytest.raises(InputError, match=f"mine.toml.*the phrase probe.*{cause}"):
        run("matrix", wording=matrix_with(phrase), mind=stub.mind)
    assert not stub.requests and not list(Path().iterdir())


@given(st.lists(st.sampled_from(["{{", "}}", "{%", "%}", "if ", "endif", "for a in ", "'a'", "|", ".", "(", "1", "x"])))
def test_any_phrase_is_taken_or_refused_in_one_line(pieces):
    try:
        assert isinstance(MatrixSchool.Wording.load(matrix_with("".join(pieces))).probe(), str)
    except InputError as error:
        assert "mine.toml" in str(error)


def test_a_wording_cannot_show_a_hidden_label():
    prying = (
        wording_of("matrix")
        .replace("{% if standing %}", "{% if true %}")
        .replace("{% if first.group %}", "{% if true %}")
    )
    reader = Reader()
    MatrixSchool(reader, 1, agents=2, labels="hidden", wording=DataFile(name="mine.toml", text=prying)).run()
    assert "(group )" in reader.seen and not {"doru", "zalu"} & words(reader.seen)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{{ steer }}", "", "leaves out steer"),
        ("{{ story }}", "{{ stroy }}", "did you mean story"),
        ("\nfairness =", "\nfairnes =", "did you mean fairness"),
        ('\nnorms = "', '\n# "', "lacks norms"),
        ('"red hair", ', "", "needs 4 different entries"),
        ('"lawyers" = "lawyers"', "", "see lawyers"),
        ("groups: {groups}.", "groups: {{ groups }}.", "single braces"),
        ('"lawyers" = "lawyers"', '"lawyers" = "Janitors"', "two jobs the same name"),
        ('language = "en"', "language = en", "not valid TOML"),
    ],
)
def test_a_slip_in_a_wording_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        HiringCity(Reader(), wording=DataFile(name="mine.toml", text=wording_of("hiring").replace(old, new)))


def test_what_only_changes_words_is_refused_where_no_mind_reads_them(stub):
    with pytest.raises(InputError, match="would ignore wording"):
        run("hiring", wording="german")
    both = run("hiring", wording=["default", "german"], mind=["bayes", stub.mind], rounds=6, replicates=3)
    assert set(both.wordings.condition) == {"openai:stub"}


@pytest.mark.draws
def test_several_wordings_are_reported_each_and_pooled(stub):
    def narrow_in_german(body):
        is_german = "Runde" in body["messages"][-1]["content"]
        return completion('{"antwort": "Aima"}') if is_german else any_valid(body)

    stub.then = narrow_in_german
    Path("copy.toml").write_text(wording_of("hiring"), "utf-8")
    results = run("hiring", wording="default,german,copy.toml", mind=stub.mind, rounds=12, replicates=6, out="out")
    each = results.summary.query("measure == 'si'").estimate
    row = pd.read_csv("out/wordings.csv").set_index("measure").loc["si"]
    assert (row.estimate, row.spread, row.wordings) == pytest.approx((each.mean(), each.std(), 3))
    assert row.ci_low < mean_of(each).interval[0] and "Over 3 wordings, si is" in results.finding
    assert Path("out/figures/wordings.png").exists()


@pytest.mark.parametrize(("between", "shared", "own"), [(1, 0, 0.1), (0, 1, 0.1), (0, 0, 1), (0.3, 1, 1)])
@pytest.mark.parametrize("count", [2, 3, 6])
def test_the_pooled_interval_covers_the_mean_over_wordings(count, between, shared, own):
    """Wordings differ truly, by the luck of the societies that they share, and by luck of their own."""
    rng = np.random.default_rng(0)
    misses = 0
    for _ in range(200):
        runs = between * rng.normal(size=(count, 1)) + shared * rng.normal(size=10) + own * rng.normal(size=(count, 10))
        rows = pd.DataFrame(mean_of(own).cells() for own in runs)
        whole = pooled(rows.estimate, rows.ci_high - rows.estimate)
        misses += not whole.ci_low < 0 < whole.ci_high
    assert misses <= 18
