"""`openai:MODEL`: any server with OpenAI's chat interface. A vLLM server is recognized, and can also score text."""

import hashlib
import json
import math
import os
import re
import threading
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from itertools import cycle
from typing import Any
from urllib.parse import urlsplit

from ...analysis.errors import InputError, Stopped
from ..declared import declare
from .engine import Engine, Reply, Request, Sighting, no_thinking, split_texts
from .exchange import Engines
from .mind import EngineMind, LanguageOptions

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SMALLEST_CONTEXT = 500
LASTING = ("id", "root", "parent", "meta", "owned_by")
"""What a server's list says of a model, without the dates and tokens that are new in every request."""
GREETING = Request("write", [{"role": "user", "content": "?"}], max_tokens=16)
"""Its reply names the served model and the fingerprint."""


def _hashed(value: object) -> str:
    """An address or a path on a server is the user's own business, so a folder holds only its hash."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _valid_unicode(text: object) -> str:
    return str(text or "").encode(errors="replace").decode()


class Server(Engine):
    """The client retries 429, 5xx and dropped connections with backoff, and nothing else."""

    def __init__(self, model: str, url: str, key: str, retries: int, timeout: float) -> None:
        import openai

        self.model, self.url, self.key = model, url.rstrip("/"), key
        self.host = urlsplit(url).netloc.rpartition("@")[2]
        self.client = openai.OpenAI(
            base_url=url,
            api_key=key or "none",
            max_retries=retries,
            timeout=timeout,
            default_headers={"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()},  # pyright: ignore[reportArgumentType]
            http_client=openai.DefaultHttpxClient(trust_env=urlsplit(url).hostname not in LOOPBACK),
        )
        self._tokens = cache(self._tokens)
        listed = self._listed()
        self.is_vllm = any(entry["owned_by"] == "vllm" for entry in listed)
        own = [entry for entry in listed if entry["id"] == model or len(listed) == 1]
        address = Sighting("address", _hashed([self.host, urlsplit(self.url).path]))
        self.seen = frozenset({address, Sighting("listed model", _hashed(own))})

    def _listed(self) -> list[dict[str, object]]:
        """The models that the server lists, if it lists any."""
        import openai

        try:
            listed: Any = self.client.get("/models", cast_to=object)
            return [{name: entry.get(name) for name in LASTING} for entry in listed["data"]]
        except (openai.APIConnectionError, openai.RateLimitError, openai.InternalServerError) as error:
            if getattr(error, "status_code", None) != 501:
                raise self.fault(error) from None
        except (openai.APIStatusError, AttributeError, KeyError, TypeError, ValueError):
            pass
        return []

    def sightings(self, reply: Reply) -> frozenset[Sighting]:
        if not (reply.model or reply.fingerprint):
            return self.seen
        return self.seen | {Sighting("served model", reply.model), Sighting("fingerprint", reply.fingerprint)}

    def close(self) -> None:
        self.client.close()

    def fault(self, error: Any) -> Stopped:
        status, body = getattr(error, "status_code", None), getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        said = (said.replace(self.key, "[key]") if self.key else said)[:300]
        if status is None:
            return Stopped(f"no answer from the server at {self.host}: {said}")
        advice = " (set mind.key_variable to the variable that holds its key)" if status in (401, 403) else ""
        return Stopped(f"the server at {self.host} answered {status} for {self.model}{advice}: {said}")

    def _post(self, path: str, **body: Any) -> Any:
        import openai

        try:
            return self.client.post(path, body={"model": self.model, **body}, cast_to=object)
        except openai.APIError as error:
            raise self.fault(error) from None

    def reply(self, request: Request) -> Reply:
        if request.thinking and self.is_vllm and not self._thinks():
            raise InputError(no_thinking(self.model))
        try:
            if request.task == "write":
                return self._write(request)
            return self._score(request) if self.is_vllm else Reply(ending="unsupported")
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            raise Stopped(f"the server at {self.host} sent something that is not a completion") from None

    def _write(self, request: Request) -> Reply:
        body: dict[str, Any] = {name: getattr(request, name) for name in ("messages", "temperature", "seed")}
        body["max_completion_tokens" if self.host == "api.openai.com" else "max_tokens"] = request.max_tokens
        if request.schema:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.is_vllm or request.thinking is not None:  # a hosted server may reject a field that it does not know
            body["chat_template_kwargs"] = {"enable_thinking": bool(request.thinking)}
        completion = self._post("/chat/completions", **body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        message, finish = choice["message"], choice.get("finish_reason")
        text = _valid_unicode(message.get("content") or message.get("refusal"))
        thoughts = _valid_unicode(message.get("reasoning") or message.get("reasoning_content"))
        read = usage.get("prompt_tokens") or request.characters // 3
        if SMALLEST_CONTEXT <= read < sum(len(message["content"].split()) for message in request.messages):
            raise Stopped(f"the server at {self.host} read only {read:,} tokens of a longer prompt; raise its context")
        refused = message.get("refusal") or finish == "content_filter"
        return Reply(
            text,
            thoughts,
            "refusal" if refused else "length" if finish == "length" else "stop",
            prompt_tokens=read,
            reply_tokens=usage.get("completion_tokens") or len(text + thoughts) // 3,
            model=_valid_unicode(completion.get("model")),
            fingerprint=_valid_unicode(completion.get("system_fingerprint")),
        )

    def _tokenize(self, **body: Any) -> Any:
        return self._post(self.url.removesuffix("/v1") + "/tokenize", **body)

    def _tokens(self, text: str) -> list[int]:
        return self._tokenize(prompt=text, add_special_tokens=False)["tokens"]

    def _thinks(self) -> bool:
        if "thinks" not in vars(self):
            hello = {"messages": [{"role": "user", "content": "?"}], "return_token_strs": True}
            on, off = (
                self._tokenize(**hello, chat_template_kwargs={"enable_thinking": mode}) for mode in (True, False)
            )
            self.thinks = on["tokens"] != off["tokens"] or "think" in "".join(on["token_strs"])
        return self.thinks

    def _score(self, request: Request) -> Reply:
        mode = {"enable_thinking": bool(request.thinking)}
        prompt = self._tokenize(messages=request.messages, chat_template_kwargs=mode)["tokens"]
        given, texts = split_texts(request.task, prompt, [self._tokens(text) for text in request.texts])
        if request.task == "score":
            rated = self._post("/completions", prompt=given + texts[0], max_tokens=1, prompt_logprobs=0)
            entries = zip(rated["choices"][0]["prompt_logprobs"][len(given) :], texts[0], strict=True)
            sums = [math.fsum(entry[str(token)]["logprob"] for entry, token in entries)]
        else:
            sums = self._weigh(given, texts)
        return Reply(log_probabilities=sums, prompt_tokens=len(given) + sum(map(len, texts)))

    def _weigh(self, given: list[int], texts: list[list[int]]) -> list[float]:
        """Walk the tree of the texts' tokens. Unlike scoring each text whole, this finds the prompt in the cache."""
        branches: dict[tuple[int, ...], set[int]] = {}
        for text in texts:
            for k, token in enumerate(text):
                branches.setdefault(tuple(text[:k]), set()).add(token)

        def next_tokens(stem: tuple[int, ...]) -> dict[str, float]:
            wanted = {"logprobs": 1, "logprob_token_ids": sorted(branches[stem]), "return_tokens_as_token_ids": True}
            rated = self._post("/completions", prompt=[*given, *stem], max_tokens=1, **wanted)
            return rated["choices"][0]["logprobs"]["top_logprobs"][0]

        root, *stems = branches
        rates = {root: next_tokens(root)}
        with ThreadPoolExecutor(4) as threads:
            rates |= zip(stems, threads.map(next_tokens, stems), strict=True)
        return [sum(rates[tuple(text[:k])][f"token_id:{token}"] for k, token in enumerate(text)) for text in texts]


class Spread(Engine):
    """Servers of one model. Agents are dealt to them in turn and stay put, so that each finds its past in a cache."""

    def __init__(self, servers: list[Server]) -> None:
        self.turns, self.servers = cycle(servers), servers
        self.seats: dict[tuple[str, int], Server] = {}
        self.lock = threading.Lock()

    def for_agent(self, run: str, agent: int) -> Engine:
        with self.lock:
            return self.seats.get((run, agent)) or self.seats.setdefault((run, agent), next(self.turns))

    def reply(self, request: Request) -> Reply:
        return self.servers[0].reply(request)

    def close(self) -> None:
        for server in self.servers:
            server.close()


class ServerOptions(LanguageOptions):
    retries: int = declare(5, "retries after 429, 5xx or a dropped connection", ge=0, le=20, transport=True)
    timeout: float = declare(900.0, "seconds to wait for one reply", gt=0, le=86_400, transport=True)


class OpenaiOptions(ServerOptions):
    key_variable: str | None = declare(None, "the environment variable that holds the server's key", transport=True)


class Openai(EngineMind[OpenaiOptions]):
    """openai:MODEL[@URL,...], on a running server with OpenAI's interface: vLLM, Ollama, llama.cpp or a hosted one."""

    kind = "openai"
    Options = OpenaiOptions

    def __init__(self, model: str, *, url: str = "", base_url: str = "", **options: object) -> None:
        """`url` is this mind's own server. OPENAI_API_KEY goes only to the other: `base_url` or OPENAI_BASE_URL."""
        super().__init__(model, **options)
        self.url = url or base_url or os.environ.get("OPENAI_BASE_URL", "")
        self.key_variable = self.options.key_variable or ("" if url else "OPENAI_API_KEY")
        self.urls = [each.strip() for each in self.url.split(",") if each]
        if not all(
            re.match(r"https?://([^/\s]+@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\S*)?$", each) for each in self.urls
        ):
            raise InputError("a server's address looks like http://127.0.0.1:8000/v1")

    @property
    def address(self) -> Hashable:
        return self.kind, self.model, self.url, self.key_variable

    def ready(self) -> None:
        if not self.url:
            raise InputError(f"{self.name} needs a server: give --base-url, OPENAI_BASE_URL or openai:MODEL@URL")
        if self.options.key_variable and self.options.key_variable not in os.environ:
            raise InputError("mind.key_variable must be the name of an environment variable that is set")

    def start(self, engines: Engines) -> Spread:
        self.ready()
        key, options = os.environ.get(self.key_variable, ""), self.options
        urls = [url if urlsplit(url).path.strip("/") else url.rstrip("/") + "/v1" for url in self.urls]
        return Spread([Server(self.model, url, key, options.retries, options.timeout) for url in urls])

    def look(self, before: set[Sighting]) -> set[Sighting]:
        """This takes a request of a few tokens to each server, if their replies named a model before."""
        named = any(sighting.what == "served model" for sighting in before)
        seen: set[Sighting] = set()
        with closing(self.start(Engines())) as spread:
            for server in spread.servers:
                seen |= server.sightings(server.reply(GREETING) if named else Reply())
        return seen
