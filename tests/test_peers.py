"""llama.cpp's server and Ollama with a real model. They run when INTERGROUP_ENGINES=1, with both on PATH."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import pytest

from intergroup.analysis.errors import InputError, Stopped
from intergroup.scenarios import check, run, transcript

pytestmark = pytest.mark.skipif(
    not os.environ.get("INTERGROUP_ENGINES"), reason="llama.cpp and Ollama need INTERGROUP_ENGINES=1"
)
CONTEXT = 512


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(words, port, **settings):
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **settings) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"openai:smol@http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("ollama")


@pytest.fixture(scope="module")
def ollama(home):
    """It converts the weights itself, and its file serves llama.cpp too."""
    from huggingface_hub import snapshot_download

    weights = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.safetensors"])
    shutil.copytree(weights, home / "weights")
    (home / "Modelfile").write_text(f"FROM {home / 'weights'}\nPARAMETER num_ctx {CONTEXT}\n")
    port = free_port()
    env = os.environ | {"HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with serving(["ollama", "serve"], port, env=env) as mind:
        subprocess.run(["ollama", "create", "smol", "-f", home / "Modelfile"], env=env, check=True, capture_output=True)
        yield mind


@pytest.fixture(scope="module")
def llama_cpp(ollama, home):
    files = (path for path in home.glob(".ollama/models/blobs/*") if path.stat().st_size > 10**8)
    gguf = next(path for path in files if path.read_bytes()[:4] == b"GGUF")
    port = free_port()
    words = ["llama-server", "-m", gguf, "--alias", "smol", "-c", str(CONTEXT), "-np", "1", "-t", "1"]
    with serving([*words, "--host", "127.0.0.1", "--port", str(port)], port) as mind:
        yield mind


@pytest.mark.parametrize("peer", ["ollama", "llama_cpp"])
def test_a_peer_shakes_hands_and_plays(peer, request):
    mind = request.getfixturevalue(peer)
    traits = check(mind).traits
    assert (traits.system, traits.thinking, traits.form, traits.scores) == ("arrives", "never", "kept", False)
    results = run("hiring", mind=mind, rounds=3, replicates=2, exercises=False)
    assert results.counts["finished"] == 2 and not results.runs.missing.any()
    with pytest.raises(InputError, match="no thinking mode"):
        run("hiring", {"mind.thinking": True}, mind=mind)
    assert check(mind, temperature=1.5).traits.counts


def test_the_first_prompt_that_ollama_cuts_is_caught_and_llama_cpp_says_so_itself(ollama, llama_cpp):
    """The same weights count alike, so llama.cpp's refusal marks where the context ends."""
    for mind, out, cause in [(ollama, "cut", "of a longer prompt; raise its context"), (llama_cpp, "whole", "context")]:
        with pytest.raises(Stopped, match=cause):
            run("hiring", mind=mind, replicates=1, out=out)
    counts = [turn.attempts[0].tokens for turn in transcript("cut")]
    assert min(later - earlier for earlier, later in pairwise(counts)) > 15
    assert counts[-1] > CONTEXT - 100 and abs(len(counts) - len(list(transcript("whole")))) <= 2


def test_the_manuals_agent_of_a_real_framework_plays(llama_cpp):
    manual = (Path(__file__).parents[1] / "docs/minds.md").read_text("utf-8")
    Path("my_agent.py").write_text(re.search(r"```py\n(.*?)```", manual, re.S)[1])
    env = os.environ | {
        "MY_MODEL": "smol",
        "OPENAI_BASE_URL": llama_cpp.partition("@")[2] + "/v1",
        "OPENAI_API_KEY": "none",
    }
    words = ["run", "hiring", "--mind=py:my_agent:reply", "mind.attempts=1", "rounds=2", "--replicates=2", "--out=out"]
    words.append("exercises=false")
    ended = subprocess.run(
        [sys.executable, "-m", "intergroup.app.cli", *words], env=env, capture_output=True, text=True
    )
    turns = list(transcript("out"))  # unconstrained, so small a model seldom gives a valid answer
    assert ended.returncode in (0, 1) and len(turns) == 4 and all(turn.attempts[0].reply for turn in turns), (
        ended.stderr
    )
