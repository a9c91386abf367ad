"""`openai:MODEL`: any server with OpenAI's chat interface. A vLLM server is recognized, and can also score text."""

import hashlib
import json
import math
import os
import re
import threading
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property
from itertools import cycle
from urllib.parse import urlsplit

from pydantic import JsonValue, field_validator

from ...analysis.errors import InputError, Stopped
from ..declared import declare
from ..question import Messages
from .client import LASTING, Client, Filtered, Json
from .engine import CHARACTERS_PER_TOKEN, Engine, Reply, Request, Sighting, split_texts, switches
from .exchange import Engines
from .fields import fields_of, not_taken
from .handshake import QUESTION, SCHEMA, SHORT
from .mind import EngineMind
from .options import LanguageOptions

GREETING = Request("write", [QUESTION], max_tokens=SHORT)
"""Its reply names the served model and the fingerprint."""
THOUGHT_PARTS = ("thinking", "reasoning")
SECRET_LENGTH = 8
"""A shorter key, such as `none`, could be a word of an honest reply."""


def _hashed(value: object) -> str:
    """An address or a path on a server is the user's own business, so a folder holds only its hash."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _parts(content: Json) -> tuple[str, str]:
    """The text and the thoughts in a message's content, which may be a list of parts."""
    if not isinstance(content, list):
        return content or "", ""
    texts = [part.get("text") or "" for part in content if part.get("type", "text") == "text"]
    thoughts = [
        _parts(part.get(kind) or part.get("text"))[0]
        for part in content
        for kind in THOUGHT_PARTS
        if part.get("type") == kind
    ]
    return "".join(texts), "\n".join(thoughts)


def _is_an_object(text: str) -> bool:
    return text.lstrip().startswith("{") and text.rstrip().endswith("}")


class Server(Engine):
    """A model on one server. `own` are a user's fields for every request."""

    def __init__(self, client: Client, own: Mapping[str, JsonValue]) -> None:
        self.client = client
        self.own = own
        self._omitted: dict[bool, frozenset[str]] = {}
        """With thinking on, and with it off."""
        self._tokens = cache(self._tokens)

    @cached_property
    def _listing(self) -> list[dict[str, Json]]:
        listed = self.client.listed()
        return [entry for entry in listed if entry["id"] == self.client.model or len(listed) == 1]

    @property
    def is_vllm(self) -> bool:
        return any(entry["owned_by"] == "vllm" for entry in self._listing)

    @property
    def can_score(self) -> bool:
        return self.is_vllm

    @property
    def refuses_long_prompts(self) -> bool:
        return self.is_vllm

    def sightings(self, reply: Reply) -> frozenset[Sighting]:
        listed = [{name: entry[name] for name in LASTING} for entry in self._listing]
        address = [self.client.host, urlsplit(self.client.url).path]
        seen = {Sighting("address", _hashed(address)), Sighting("listed model", _hashed(listed))}
        if reply.model or reply.fingerprint:
            seen |= {Sighting("served model", reply.model), Sighting("fingerprint", reply.fingerprint)}
        return frozenset(seen)

    def close(self) -> None:
        self.client.close()

    def negotiate(self, thinking: bool, ask: Callable[[Request], Reply]) -> None:
        def send(omitted: frozenset[str]) -> None:
            self._omitted[thinking] = omitted
            ask(replace(GREETING, thinking=thinking, schema=None if thinking else SCHEMA))

        if thinking not in self._omitted:
            _ = self._listing
            try:
                self._omitted[thinking] = not_taken(send)
            except BaseException:
                del self._omitted[thinking]
                raise

    def omitted(self, thinking: bool) -> list[str]:
        return sorted(self._omitted.get(thinking, ()))

    def rendered(self, messages: Messages, thinking: bool) -> str | None:
        if not self.is_vllm:
            return None
        return self.client.post("../detokenize", tokens=self._prompt_tokens(messages, thinking))["prompt"]

    def reply(self, request: Request) -> Reply:
        try:
            return self._write(request) if request.task == "write" else self._score(request)
        except Filtered as filtered:
            return Reply(str(filtered), ending="refusal", is_estimated=True)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            raise Stopped(f"the server at {self.client.host} sent something that is not a completion") from None

    def _write(self, request: Request) -> Reply:
        context = min((entry["max_model_len"] or math.inf for entry in self._listing), default=math.inf)
        if request.max_tokens + request.characters > context and not request.schema:
            request = replace(request, max_tokens=0)  # the server then allows whatever room is left
        fields = fields_of(request, self._omitted.get(bool(request.thinking), frozenset()), self.own)
        completion = self.client.post("/chat/completions", **fields)
        choice = completion["choices"][0]
        message = choice["message"]
        finish = choice.get("finish_reason")
        usage = completion.get("usage") or {}
        text, thoughts = _parts(message.get("content") or message.get("refusal"))
        thoughts = thoughts or message.get("reasoning") or message.get("reasoning_content") or ""
        if finish == "stop" and not text.strip() and _is_an_object(thoughts):  # a parser took the answer for a thought
            text, thoughts = thoughts, ""
        is_refused = message.get("refusal") or finish == "content_filter"
        return Reply(
            self.client.discreet(text, SECRET_LENGTH),
            self.client.discreet(thoughts, SECRET_LENGTH),
            "refusal" if is_refused else "length" if finish == "length" else "stop",
            prompt_tokens=usage.get("prompt_tokens") or round(request.characters / CHARACTERS_PER_TOKEN),
            reply_tokens=usage.get("completion_tokens") or round(len(text + thoughts) / CHARACTERS_PER_TOKEN),
            model=self.client.discreet(completion.get("model"), SECRET_LENGTH),
            fingerprint=self.client.discreet(completion.get("system_fingerprint"), SECRET_LENGTH),
            hidden_thoughts=bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens")),
            is_estimated=not usage.get("prompt_tokens"),
        )

    def _tokens(self, text: str) -> list[int]:
        return self.client.post("../tokenize", prompt=text, add_special_tokens=False)["tokens"]

    def _prompt_tokens(self, messages: Messages, thinking: bool) -> list[int]:
        is_taken = "chat_template_kwargs" not in self._omitted.get(thinking, ())
        mode = {"chat_template_kwargs": switches(thinking)} if is_taken else {}
        return self.client.post("../tokenize", messages=messages, **mode)["tokens"]

    def _score(self, request: Request) -> Reply:
        prompt = self._prompt_tokens(request.messages, bool(request.thinking))
        given, texts = split_texts(request.task, prompt, [self._tokens(text) for text in request.texts])
        if request.task == "score":
            rated = self.client.post("/completions", prompt=given + texts[0], max_tokens=1, prompt_logprobs=0)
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
            rated = self.client.post("/completions", prompt=[*given, *stem], max_tokens=1, **wanted)
            return rated["choices"][0]["logprobs"]["top_logprobs"][0]

        root, *stems = branches
        rates = {root: next_tokens(root)}
        with ThreadPoolExecutor(4) as threads:
            rates |= zip(stems, threads.map(next_tokens, stems), strict=True)
        return [sum(rates[tuple(text[:k])][f"token_id:{token}"] for k, token in enumerate(text)) for text in texts]


class Spread(Engine):
    """Servers of one model. Agents are dealt to them in turn and stay put, so that each finds its past in a cache."""

    def __init__(self, servers: list[Server]) -> None:
        self.servers = servers
        self.turns = cycle(servers)
        self.seats: dict[tuple[str, int], Server] = {}
        self.lock = threading.Lock()

    def for_agent(self, run: str, agent: int) -> Engine:
        with self.lock:
            return self.seats.get((run, agent)) or self.seats.setdefault((run, agent), next(self.turns))

    def members(self) -> list[Engine]:
        return list(self.servers)

    def reply(self, request: Request) -> Reply:
        return self.servers[0].reply(request)

    def close(self) -> None:
        for server in self.servers:
            server.close()


class ServerOptions(LanguageOptions):
    """For a model behind OpenAI's interface."""

    send: str | None = declare(
        None, 'fields for every request, as JSON; null leaves one out: {"seed": null}', whole=True, transport=True
    )
    retries: int = declare(5, "retries after 429, 5xx or a dropped connection", ge=0, le=20, transport=True)
    timeout: float = declare(900.0, "seconds to wait for one reply", gt=0, le=86_400, transport=True)

    @field_validator("send")
    @classmethod
    def _is_json(cls, text: str | None) -> str | None:
        try:
            fields = json.loads(text or "{}")
        except ValueError:
            fields = None
        if not isinstance(fields, dict) or fields.keys() & {"model", "messages", "stream"}:
            raise ValueError('mind.send takes a JSON object without model, messages or stream, such as {"seed": null}')
        return json.dumps(fields, sort_keys=True) if fields else None

    @property
    def fields(self) -> dict[str, JsonValue]:
        """What `send` holds."""
        return json.loads(self.send or "{}")

    def recorded(self) -> dict[str, object]:
        """No study file may set `send`, but it does shape the answers."""
        return {**super().recorded(), "send": self.send} if self.send else super().recorded()


class OpenaiOptions(ServerOptions):
    key_variable: str | None = declare(None, "the environment variable that holds the server's key", transport=True)


class Openai(EngineMind[OpenaiOptions]):
    """openai:MODEL[@URL,...], on a running server with OpenAI's interface: vLLM, Ollama, llama.cpp or a hosted one."""

    kind = "openai"
    Options = OpenaiOptions
    is_remote = True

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
        return self.kind, self.model, self.url, self.key_variable, self.options.send

    @property
    def signature(self) -> str:
        return f"{super().signature} {self.options.send or ''}".strip()

    def ready(self) -> None:
        if not self.url:
            raise InputError(f"{self.name} needs a server: give --base-url, OPENAI_BASE_URL or openai:MODEL@URL")
        if self.options.key_variable and self.options.key_variable not in os.environ:
            raise InputError("mind.key_variable must be the name of an environment variable that is set")
        if odd := re.search(r"[^!-~]", os.environ.get(self.key_variable, "")):
            what = unicodedata.name(odd[0], "line ending or control character").lower()
            raise InputError(f"the key in {self.key_variable} has a {what} in it, as copying and pasting can leave")

    def start(self, engines: Engines) -> Spread:
        self.ready()
        key = os.environ.get(self.key_variable, "")
        options = self.options
        urls = [url if urlsplit(url).path.strip("/") else url.rstrip("/") + "/v1" for url in self.urls]
        return Spread(
            [Server(Client(self.model, url, key, options.retries, options.timeout), options.fields) for url in urls]
        )

    def look(self, before: set[Sighting]) -> set[Sighting]:
        """This takes two requests of a few tokens to each server, if their replies named a model before."""
        named = any(sighting.what == "served model" for sighting in before)
        seen: set[Sighting] = set()
        with closing(self.start(Engines())) as spread:
            for server in spread.servers:
                if named:
                    server.negotiate(False, server.reply)
                seen |= server.sightings(server.reply(GREETING) if named else Reply())
        return seen
