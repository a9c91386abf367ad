"""Real engines with a real model. They run when INTERGROUP_ENGINES=1, with `vllm` on PATH and the hf extra."""

import os
import weakref
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from intergroup.analysis.errors import InputError, Stopped
from intergroup.cognition import Question, make_mind
from intergroup.cognition.forms import Choice, Fields, Probability, Text
from intergroup.cognition.language.exchange import Engines
from intergroup.scenarios import run
from intergroup.sim import OpinionSociety

pytestmark = pytest.mark.skipif(
    not os.environ.get("INTERGROUP_ENGINES"), reason="real vllm:, openai: and hf: engines need INTERGROUP_ENGINES=1"
)
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GAME = {"rounds": 3, "replicates": 4, "exercises": False}


def question(form, words="What is 6 + 7?", agent=0):
    return Question(None, form, lambda: [{"role": "user", "content": words}], 1, agent, 0)


def started(logs, key=None):
    with pytest.MonkeyPatch.context() as patch:
        if key:
            patch.setattr("secrets.token_hex", lambda: key)
        return make_mind(f"vllm:{MODEL}", engine="--max-model-len 4096 --dtype float32").start(Engines(logs=logs))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(started(tmp_path_factory.mktemp("log"))) as server:
        yield server


@pytest.fixture
def served(server, monkeypatch):
    """`openai:` on a real vLLM."""
    monkeypatch.setenv("OPENAI_BASE_URL", server.client.url)
    monkeypatch.setenv("OPENAI_API_KEY", server.client.key)
    return f"openai:{MODEL}"


@pytest.fixture(params=["openai", "hf"])
def spec(request):
    return request.getfixturevalue("served") if request.param == "openai" else f"hf:{MODEL}"


def assert_played(results, runs=4):
    assert results.counts["finished"] == runs and results.runs.missing.sum() == 0 and (results.runs.tokens > 300).all()
    assert set(results.decisions.group) <= {"Tufa", "Aima", "Reku", "Weki"}


def test_vllm_is_started_plays_and_is_not_needed_for_a_replay(monkeypatch):
    assert_played(run("hiring", mind=f"vllm:{MODEL}", out="real", **GAME))
    monkeypatch.setenv("PATH", "")
    run("hiring", mind=f"vllm:{MODEL}", replay="real", out="again", **GAME)
    assert Path("again/runs.csv").read_bytes() == Path("real/runs.csv").read_bytes()


def test_short_games(spec):
    results = run("hiring", {"mind.exact": [False, True]}, mind=spec, **GAME)
    assert_played(results, 8)
    assert results.decisions.query("condition == 1").chance.between(0, 1, inclusive="neither").all()


def test_one_mind_is_spread_over_two_servers_and_resumes_on_one_when_the_other_is_gone(served, server, tmp_path):
    def answered(server):
        return server.client.log.read_text("utf-8").count('/chat/completions HTTP/1.1" 200')

    before = answered(server)
    with closing(started(tmp_path, server.client.key)) as other:
        study = {
            "mind": served,
            "base_url": f"{server.client.url},{other.client.url}",
            "out": "spread",
            "reuse": True,
        } | GAME
        assert_played(run("hiring", **study))
        assert answered(server) - before == answered(other) > 6  # with a handshake each
    with pytest.raises(Stopped, match=f"no answer from the server at {other.client.host}"):
        run("hiring", {"mind.retries": 0}, **study | {"replicates": 6})
    assert_played(run("hiring", **study | {"replicates": 6, "base_url": server.client.url}), 6)


def test_reasons_and_several_fields_are_constrained(spec):
    form = Fields({"sum": Choice((12, 13)), "sure": Probability(), "note": Text("a note", 30)})
    with make_mind(spec, reasoning=True) as mind:
        answers = mind.answer([question(form, agent=agent) for agent in range(3)])
    assert all(not answer.missing and answer.text.startswith('{"reasoning"') for answer in answers)


def test_what_the_model_cannot_do_is_said(spec):
    with make_mind(spec, thinking=True) as mind, pytest.raises(InputError, match="no thinking mode"):
        mind.decide(question(Probability()))
    with make_mind(spec) as mind, pytest.raises(Stopped, match="context"):
        mind.decide(question(Probability(), "word " * 9000))


def test_the_two_engines_agree_on_probabilities_and_scores(served):
    asked, found = question(Choice(tuple(range(1, 14)))), []
    for spec in (served, f"hf:{MODEL}"):
        with make_mind(spec) as mind:
            found.append((mind.probabilities(asked).value, mind.score(asked, "6 + 7 = 13").value))
    assert found[0][0] == pytest.approx(found[1][0], rel=0.3, abs=0.002) and 0.05 < sum(found[1][0].values()) < 1
    assert found[0][1] == pytest.approx(found[1][1], abs=0.3)


def test_batches_and_cached_prefixes_give_what_a_plain_forward_pass_gives():
    import torch

    from intergroup.cognition.language.batches import Batch, Prefixes
    from intergroup.cognition.language.in_process import InProcess

    engine, prefixes, read = InProcess(MODEL, "float32", 0), Prefixes(10**9), []
    shared, tails = list(range(500, 600)), [[7, 8, 9], [7], [20, 21]]
    prompts = [[*shared, 30, 31, 32], [*shared, 40], [*shared, 30, 50]]

    def plain(prompt, tail):
        rates = engine.model(torch.tensor([prompt + tail])).logits[0].log_softmax(-1)
        return float(sum(rates[len(prompt) - 1 + k, token] for k, token in enumerate(tail)))

    with torch.inference_mode():
        hook = engine.model.get_input_embeddings().register_forward_hook(lambda _, ids, __: read.append(ids[0].numel()))
        batch = Batch(engine.model, prefixes, prompts, [tails, tails[:1], tails])
        hook.remove()
        assert read == [100, 3 * 6]
        for row, own in enumerate([tails, tails[:1], tails]):
            assert batch.log_probabilities(row, own) == pytest.approx([plain(prompts[row], t) for t in own], abs=2e-3)
        batch = Batch(engine.model, prefixes, [[*prompts[0], 60], [11, 12]], [[], []])
        batch.extend([0, 1], [[70, 71, 72], [13]])
        assert float(batch.logits[0, -1].log_softmax(-1)[9]) == pytest.approx(
            plain([*prompts[0], 60, 70, 71, 72], [9]), abs=2e-3
        )
        batch.extend([1], [[15]])
        assert float(batch.logits[0, -1].log_softmax(-1)[14]) == pytest.approx(plain([11, 12, 13, 15], [14]), abs=2e-3)
    engine.close()


def test_int8_stays_close_to_float32_and_does_not_depend_on_the_batch():
    asked = [question(Choice((12, 13, 14)), f"What is 6 + {k}?" + " Think." * k, k) for k in (6, 7, 8)]
    with make_mind(f"hf:{MODEL}") as whole, make_mind(f"hf:{MODEL}", dtype="int8") as small:
        exact, rounded = (mind.answer(asked) for mind in (whole, small))
        assert not small.decide(question(Fields({"sure": Probability(), "note": Text("a note", 30)}))).missing
    with make_mind(f"hf:{MODEL}", dtype="int8") as fresh:
        alone = fresh.decide(asked[0])
    assert all(one.chances == pytest.approx(other.chances, abs=0.15) for one, other in zip(exact, rounded, strict=True))
    assert exact[0].chances != rounded[0].chances == pytest.approx(alone.chances, abs=0.05)


@pytest.mark.parametrize("width", [576, 2048, 11_008, 97])
def test_an_int8_layer_keeps_its_product_beside_a_huge_input(width):
    import torch

    from intergroup.cognition.language.int8 import Int8Linear

    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(width, 64), torch.randn(2, 5, width)
    inputs[..., 3] = 100
    with torch.no_grad():
        assert (Int8Linear(layer)(inputs) - layer(inputs)).norm() < 0.04 * layer(inputs).norm()


def test_a_closed_engine_gives_its_memory_to_the_next():
    from intergroup.cognition.language.in_process import InProcess

    engine = InProcess(MODEL, "int8", 0)
    model = weakref.ref(engine.model)
    engine.close()
    engine.thread.join()
    assert model() is None


def test_closing_in_mid_batch_leaves_no_request_waiting():
    from intergroup.cognition.language.in_process import InProcess, Job

    engine = InProcess(MODEL, "float32", 0)
    first, late = (Job(SimpleNamespace(max_tokens=1, schema=None), [500, 501], [[7]]) for _ in range(2))

    def interrupted(jobs):
        del engine._answer
        engine.jobs.put(late)
        engine.close()
        engine._answer(jobs)

    engine._answer = interrupted
    engine.jobs.put(first)
    assert all(isinstance(job.done.exception(30), Stopped) for job in (first, late))


def test_an_agenda_of_sentences_is_embedded_by_meaning():
    Path("issues.txt").write_text(
        "# mine\nBan cars from the center.\n\nKeep automobiles out of downtown.\nServe more soup.\n"
    )
    society = OpinionSociety(rng=0, agenda="issues.txt", b=2, steps=50).run()
    cosines = society.population.issues @ society.population.issues.T
    assert cosines.shape == (3, 3) and cosines[0, 1] > cosines[0, 2] + 0.3 and society.measures()["trust_class"] > 0.5
