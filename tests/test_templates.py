"""Chat templates and architectures on `hf:`, with tiny random weights. They run when INTERGROUP_ENGINES=1."""

import os
import subprocess
import sys

import pytest

from intergroup.analysis.errors import InputError, Stopped
from intergroup.scenarios import check, run

pytestmark = pytest.mark.skipif(not os.environ.get("INTERGROUP_ENGINES"), reason="templates need INTERGROUP_ENGINES=1")
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
}
EACH = "{% for m in messages %}BEFORE<{{ m.role }}>{{ m.content }}\nAFTER{% endfor %}<assistant>"


def template(before="", after="", ending=""):
    return EACH.replace("BEFORE", before).replace("AFTER", after) + ending


def saved(tokenizer=SMALL, chat_template=None, kind="llama", **config):
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    words = AutoTokenizer.from_pretrained(tokenizer)
    words.chat_template = chat_template or words.chat_template
    words.save_pretrained("model")
    sizes = TINY | {"vocab_size": len(words), "eos_token_id": words.eos_token_id} | config
    AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **sizes)).save_pretrained("model")
    return "hf:model"


@pytest.mark.parametrize(
    ("name", "needs_folding"), [("HuggingFaceTB/SmolLM3-3B", False), ("ibm-granite/granite-3.3-2b-instruct", True)]
)
def test_real_templates_are_switched(name, needs_folding):
    mind = saved(name)
    plain, off, on = (check(mind, thinking=mode, reply_tokens=4, attempts=1) for mode in (None, False, True))
    assert (plain.traits.system, plain.traits.thinking, plain.traits.folds) == ("arrives", "on request", False)
    assert off.traits.folds == on.traits.folds == needs_folding and (off.traits.thinks, on.traits.thinks) == (
        False,
        True,
    )
    assert (on.turn.messages[0]["role"] == "user") == needs_folding


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (template("{% if m.role != 'system' %}", "{% endif %}"), "dropped"),
        (template("{% if m.role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"), "rejected"),
    ],
)
def test_a_template_that_loses_the_system_message_gets_it_folded_in(text, found):
    checked = check(saved(chat_template=text))
    assert checked.traits.system == found and checked.turn.messages[0]["content"].startswith("You advise")
    assert checked.turn.messages[0]["role"] == "user" and checked.turn.answer


def test_no_option_is_scored_inside_a_thought_that_the_template_opens():
    mind = saved(chat_template=template(ending="<think>\n"))
    checked = check(mind, reply_tokens=4, attempts=1)
    assert checked.traits.thinking == "always" and checked.turn.chances is None and checked.turn.attempts
    with pytest.raises(InputError, match="always thinks"):
        check(mind, thinking=False)


@pytest.mark.parametrize(
    ("kind", "config", "name"), [("lfm2", {"layer_types": ["conv", "full_attention"]}, "conv"), ("mamba", {}, "layers")]
)
def test_a_hybrid_or_state_space_model_is_refused_by_name(kind, config, name):
    with pytest.raises(InputError, match=f"{name}.*use vllm:"):
        check(saved(kind=kind, **config))


def test_a_sliding_window_leaves_room_to_reply_and_is_named_once_a_prompt_passes_it():
    mind = saved(kind="mistral", sliding_window=400)
    assert check(mind, constrain=False, attempts=1).turn.attempts[0].tokens <= 400
    with pytest.raises(Stopped, match="sliding window"):
        run("hiring", mind=mind, replicates=1)


def test_a_script_that_ends_while_the_model_is_writing_exits_cleanly():
    script = """
import threading, time
from intergroup.cognition import make_mind
from intergroup.sim import HiringCity
mind = make_mind("hf:model", constrain=False, reply_tokens=1500)
mind.check()
threading.Thread(target=HiringCity(mind).run, daemon=True).start()
time.sleep(0.5)
"""
    saved()
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
