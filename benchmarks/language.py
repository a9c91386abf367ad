"""What the laboratory costs on top of an engine: `python benchmarks/language.py stub`, or `... vllm [MODEL]`.

Times are the study's own, without the report. On vLLM, the handshake before it is timed apart.
"""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from openai import AsyncOpenAI

from intergroup.cognition import make_mind
from intergroup.cognition.language.exchange import Engines
from intergroup.scenarios import run

GAMES = 30


def study(mind: str, games: int, rounds: int, **options: Any) -> tuple[float, list[list[dict[str, Any]]]]:
    """Decisions a second, and each game's requests."""
    with tempfile.TemporaryDirectory() as folder:
        run("hiring", options, mind=mind, replicates=games, rounds=rounds, exercises=False, out=folder)
        seconds = json.loads(Path(folder, "manifest.json").read_text(encoding="utf-8"))["seconds"]
        requests = defaultdict(list)
        with closing(sqlite3.connect(Path(folder, "journal.sqlite"))) as journal:
            for game, request in journal.execute("SELECT run, request FROM exchanges ORDER BY question, attempt"):
                requests[game].append(json.loads(request))
    return games * rounds / seconds, list(requests.values())


async def bare(model: str, games: list[list[dict[str, Any]]]) -> float:
    """Decisions a second of a plain client that sends each game's requests in turn, and all games at once."""

    async def play(requests: list[dict[str, Any]]) -> None:
        for request in requests:
            form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request["schema"]}}
            same = {name: request[name] for name in ("messages", "temperature", "seed", "max_tokens")}
            await client.chat.completions.create(model=model, response_format=form, **same)

    async with AsyncOpenAI(timeout=900) as client:
        started = time.perf_counter()
        await asyncio.gather(*map(play, games))
        return sum(map(len, games)) / (time.perf_counter() - started)


def on_a_stub() -> None:
    script = Path(__file__).parents[1] / "tests" / "stub_server.py"
    with subprocess.Popen([sys.executable, script, "0.2"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stub:
        os.environ |= {"OPENAI_BASE_URL": stub.stdout.readline().decode().strip(), "OPENAI_API_KEY": "none"}
        together, games = study("openai:stub", GAMES, 40)
        alone = asyncio.run(bare("stub", games[:1]))
    print(f"200 ms a reply: {together:.1f} decisions a second, {alone:.2f} one at a time, ratio {together / alone:.1f}")


def on_vllm(model: str = "HuggingFaceTB/SmolLM2-135M-Instruct") -> None:
    os.environ["VLLM_SERVER_DEV_MODE"] = "1"  # lets each turn start with an empty prefix cache
    with closing(make_mind(f"vllm:{model}", engine="--dtype float32").start(Engines())) as server:
        os.environ |= {"OPENAI_BASE_URL": server.client.url, "OPENAI_API_KEY": server.client.key}
        reset = urllib.request.Request(server.client.url.replace("/v1", "/reset_prefix_cache"), method="POST")
        study(f"openai:{model}", GAMES, 1)  # warm up
        ours, theirs = 0.0, 0.0
        greeting = 1 / study(f"openai:{model}", 1, 1)[0]
        for _ in range(2):
            urllib.request.urlopen(reset).close()
            rate, games = study(f"openai:{model}", GAMES, 3)
            urllib.request.urlopen(reset).close()
            ours, theirs = (
                ours + 0.5 / (1 / rate - greeting / (3 * GAMES)),
                theirs + asyncio.run(bare(model, games)) / 2,
            )
    print(f"{model}: {ours:.2f} decisions a second, a bare client {theirs:.2f}, ratio {ours / theirs:.2f}")
    print(f"the handshake and one decision take {greeting:.1f} s")


if __name__ == "__main__":
    {"stub": on_a_stub, "vllm": on_vllm}[sys.argv[1]](*sys.argv[2:])
