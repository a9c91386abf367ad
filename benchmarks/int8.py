"""`hf:` in int8 beside float32, and beside llama.cpp: `python benchmarks/int8.py [MODEL [GGUF]]`.

Each gets the same first steps of the matrix task, in a process of its own. The second batch is timed, so loading and
the shared start of the prompts are not. llama.cpp draws its answer and gives no probabilities.
"""

import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np
import psutil

from intergroup.cognition import make_mind
from intergroup.sim import MatrixSchool

STUDENTS = 12


class Timed(NamedTuple):
    rate: float
    chances: list[list[float]]
    gigabytes: float


def timed(spec: str, options: dict[str, object]) -> Timed:
    """Memory leaves out the pages of mapped files, which the system takes back when it needs them."""
    peak = 0

    def watch() -> None:
        nonlocal peak
        while True:
            memory = psutil.Process().memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    with make_mind(spec, **options) as mind:
        mind.answer(MatrixSchool(mind, 100, agents=2).questions())
        questions = MatrixSchool(mind, 101, agents=STUDENTS).questions()
        started = time.perf_counter()
        answers = mind.answer(questions)
        rate = len(answers) / (time.perf_counter() - started)
    return Timed(rate, [list(answer.chances.values()) for answer in answers if answer.chances], peak / 1e9)


def apart(spec: str, **options: object) -> Timed:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(timed, spec, options).result()


@contextmanager
def llama_cpp(file: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = ["llama-server", "-m", file, "--host", "127.0.0.1", "--port", str(port), "-c", "4096", "--jinja"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.5)
            yield f"openai:model@http://127.0.0.1:{port}"
        finally:
            server.terminate()


def main(model: str = "HuggingFaceTB/SmolLM3-3B", gguf: str = "") -> None:
    whole = apart(f"hf:{model}", dtype="float32")
    print(f"float32: {whole.rate:.3f} decisions a second, {whole.gigabytes:.1f} GB", flush=True)
    small = apart(f"hf:{model}", dtype="int8")
    print(f"int8: {small.rate:.3f}, ratio {small.rate / whole.rate:.2f}, {small.gigabytes:.1f} GB")
    distances = np.abs(np.subtract(small.chances, whole.chances)).sum(axis=1) / 2
    print(f"total variation between their probabilities: mean {distances.mean():.3f}, most {distances.max():.3f}")
    if gguf:
        with llama_cpp(gguf) as spec:
            peer = apart(spec)
        print(f"llama.cpp: {peer.rate:.3f}, ratio {peer.rate / whole.rate:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
