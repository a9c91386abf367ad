"""`vllm:MODEL`: a vLLM server of our own, on loopback, for as long as it is needed."""

import http.client
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Hashable
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

from ...analysis.errors import InputError, Stopped
from ..declared import declare
from .client import Client
from .engine import Engine, Reply, Sighting
from .exchange import Engines
from .server import Server, ServerOptions
from .weights import WeightsMind

HOST = "127.0.0.1"
PRIVATE = {
    "VLLM_HOST_IP": HOST,
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}
ALWAYS = [
    *("--max-model-len", "auto"),  # as much context as the memory holds, where the model's whole one would not fit
    *("--generation-config", "vllm"),  # sample from the whole distribution, whatever the model's own defaults
    *("--structured-outputs-config", '{"backend": "xgrammar", "disable_any_whitespace": true}'),
]
ON_A_CPU = ["--no-enable-chunked-prefill", "--enforce-eager", "--block-size", "32"]
"""Chunked prefill kills the CPU engine when seeded requests arrive together."""
OURS = re.compile(r"--(host|port|uds|api.key|served.model.name)(=|$)")
COMMIT = re.compile(r"[0-9a-f]{40}")
HARMLESS = re.compile(
    r"--(no-)?(max-model-len|max-num-(seqs|batched-tokens)|gpu-memory-utilization|kv-cache-memory-bytes|swap-space"
    r"|cpu-offload-gb|(tensor|pipeline|data)-parallel-size|enforce-eager|block-size|download-dir|trust-remote-code"
    r"|enable-(prefix-caching|chunked-prefill|prompt-tokens-details|expert-parallel|log-\S+)|disable-(log|uvicorn)-\S+"
    r"|uvicorn-log-level|hf-token|distributed-executor-backend|async-scheduling|max-logprobs)|-(tp|pp|dp)"
)
"""The flags that only give an engine room, or change its log. Any other may shape its answers."""


class LocalClient(Client):
    """Starts `vllm serve`, and knows when a fault is the end of it."""

    def __init__(self, mind: "Vllm", engines: Engines) -> None:
        with socket.socket() as free:
            free.bind((HOST, 0))
            port = free.getsockname()[1]
        gpu = any(map(shutil.which, ["nvidia-smi", "rocm-smi"]))
        command = [mind.executable(), "serve", mind.model, *ALWAYS, *([] if gpu else ON_A_CPU), *mind.arguments]
        command += [f"--host={HOST}", f"--port={port}"]
        key = secrets.token_hex()
        folder = engines.logs or Path(tempfile.mkdtemp(prefix="intergroup-"))
        self.log = folder / ("vllm-" + re.sub(r"\W+", "-", mind.model)[-60:].strip("-") + ".log")
        with self.log.open("wb") as log:
            self.guard = subprocess.Popen(
                [sys.executable, "-I", Path(__file__).with_name("guard.py"), *command],
                env=os.environ | PRIVATE | {"VLLM_API_KEY": key},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            self._await(mind.model, port, engines)
            super().__init__(mind.model, f"http://{HOST}:{port}/v1", key, mind.options.retries, mind.options.timeout)
        except BaseException:
            self.guard.communicate()
            raise

    def _await(self, model: str, port: int, engines: Engines) -> None:
        started = time.monotonic()
        while not engines.closing.wait(0.25):
            if self.guard.poll() is not None:
                raise self._death("did not start")
            with suppress(OSError), closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
                connection.request("GET", "/health")
                if connection.getresponse().status == 200:
                    return
            engines.status(f"vLLM is loading {model} ({time.monotonic() - started:.0f} s)")
        raise Stopped("vLLM was stopped while it loaded")

    def _death(self, what: str) -> Stopped:
        errors = re.findall(r"\b\w*(?:Error|Exception|error): .+", self.log.read_text("utf-8", errors="replace"))
        telling = [line for line in errors if "root cause" not in line] or errors
        return Stopped(f"vLLM {what}{': ' + telling[-1][:300] if telling else ''} (see {self.log})")

    def fault(self, error: Exception) -> Stopped:
        if not hasattr(error, "status_code"):  # a dying engine drops its connections before it exits
            with suppress(subprocess.TimeoutExpired):
                self.guard.wait(5)
        return super().fault(error) if self.guard.poll() is None else self._death("died")

    def close(self) -> None:
        self.guard.communicate()
        super().close()


class LocalServer(Server):
    def __init__(self, mind: "Vllm", engines: Engines) -> None:
        super().__init__(LocalClient(mind, engines), mind.options.fields)
        self.revision = mind.revision()
        self.seen = frozenset(mind.look(set()))

    def sightings(self, reply: Reply) -> frozenset[Sighting]:
        """Only the weights count, since the address is another at every start."""
        return self.seen


class VllmOptions(ServerOptions):
    engine: str | None = declare(
        None, 'arguments for `vllm serve`, such as "--max-model-len 8192"', transport=True, whole=True
    )


class Vllm(WeightsMind[VllmOptions]):
    """vllm:MODEL, on a vLLM server that is started on loopback and stopped again."""

    kind = "vllm"
    Options = VllmOptions

    def __init__(self, model: str, **options: object) -> None:
        super().__init__(model, **options)
        try:
            self.arguments = shlex.split(self.options.engine or "")
        except ValueError as error:
            raise InputError(f"mind.engine: {error}") from None
        if ours := [word.partition("=")[0] for word in self.arguments if OURS.match(word)]:
            raise InputError(f"mind.engine cannot set {ours[0]}; for a server of your own use openai:")

    @property
    def address(self) -> Hashable:
        return self.kind, self.model, self.options.engine, self.options.send

    @property
    def shaping(self) -> list[str]:
        """The engine's arguments that shape its answers, without those that only give it room."""
        words = [part for word in self.arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
        shaping = []
        is_harmless = False
        for word in words:
            if re.match(r"--?[a-z]", word):
                is_harmless = bool(HARMLESS.fullmatch(word.replace("_", "-")))
            if not is_harmless:
                shaping.append(word)
        return shaping

    @property
    def signature(self) -> str:
        return " ".join([super().signature, *self.shaping, self.options.send or ""]).strip()

    def recorded(self) -> dict[str, object]:
        return super().recorded() | ({"engine": shlex.join(self.shaping)} if self.shaping else {})

    @property
    def sources(self) -> list[str]:
        return [self.model, *self.shaping]

    @property
    def _asked_revision(self) -> str | None:
        return dict(pairwise(self.shaping)).get("--revision")

    @property
    def pinned(self) -> bool:
        """A branch moves, and so does a file that an argument names, such as a chat template."""
        moving = self._asked_revision and not COMMIT.fullmatch(self._asked_revision)
        return super().pinned and not moving and not any(map(os.path.isfile, self.shaping))

    def revision(self) -> str | None:
        return (self._asked_revision or super().revision()) if self.pinned else None

    def executable(self) -> str:
        if found := shutil.which("vllm") or shutil.which("vllm", path=Path(sys.executable).parent):
            return found
        raise InputError("vllm is not on PATH or beside Python; in Intergroup's folder, run: pip install '.[vllm]'")

    def ready(self) -> None:
        self.executable()

    def start(self, engines: Engines) -> Engine:
        return LocalServer(self, engines)
