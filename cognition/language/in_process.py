"""The engine behind `hf:`. One thread owns the model and answers whatever requests have gathered, as a batch."""

import atexit
import gc
import os
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import jinja2
import llguidance
import llguidance.hf
import numpy as np
import torch
import transformers

from ...analysis.errors import InputError, Stopped
from ..question import Messages
from . import int8
from .batches import Batch, Prefixes, Tokens
from .engine import Engine, Rejected, Reply, Request, split_texts, switches

GATHERING = 0.02
"""Seconds to wait for more requests."""
BATCH_TOKENS = 16_000
BATCH_TOKENS_PER_GB = 2000
"""With int8, which is chosen to save memory, a batch is in proportion to the cache."""
CHEAP_PADDING = 32
USUAL_OBJECT = 100
"""Tokens in a reply that is held to a schema."""
ORDINARY = {"full_attention", "sliding_attention", "attention"}
SHORTEST_REPLY = 16
COMPACT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


@dataclass
class Job:
    request: Request
    prompt: Tokens
    tails: list[Tokens]
    done: Future[Reply] = field(default_factory=Future)

    @property
    def room(self) -> int:
        """The tokens that it will take up in a batch. Scored ones weigh more, since their logits are kept."""
        written = min(self.request.max_tokens, USUAL_OBJECT if self.request.schema else 2000)
        return len(self.prompt) + written + 8 * sum(map(len, self.tails))


def _context(name: str, config: Any) -> tuple[int, str]:
    """How many tokens the model can attend to here, and what sets that limit. Only ordinary attention will do."""
    kinds = set(getattr(config, "layer_types", None) or getattr(config, "layers_block_type", None) or ())
    odd = sorted(kinds - ORDINARY) if hasattr(config, "num_attention_heads") else ["state-space"]
    if odd:
        raise InputError(f"{name} has {odd[0]} layers, which hf: cannot batch; use vllm:{name}")
    whole = getattr(config, "max_position_embeddings", 10**9)
    window = getattr(config, "sliding_window", None) if "sliding_attention" in kinds or not kinds else None
    return (window, "sliding window, which vllm: goes past") if window and window < whole else (whole, "context")


class InProcess(Engine):
    def __init__(self, name: str, dtype: str, cache_bytes: int) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        transformers.logging.disable_progress_bar()
        device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        dtype = "float32" if (dtype, device) == ("auto", "cpu") else dtype
        if is_int8 := dtype == "int8":
            int8.require_kernels()
            device = "cpu"
            dtype = "auto"
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).get_text_config()
            self.context, self.limit = _context(name, config)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model: Any = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, trust_remote_code=False)
        except InputError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load {name}: {str(error).splitlines()[0]}") from None
        if not self.tokenizer.chat_template:
            raise InputError(f"{name} has no chat template; choose an instruction-tuned model")
        if is_int8:
            int8.quantize(model, model.get_input_embeddings())
        self.name = name
        self.batch_tokens = int(BATCH_TOKENS_PER_GB * cache_bytes / 1e9) if is_int8 else BATCH_TOKENS
        self.model = model.to(device).eval()
        self.revision = getattr(model.config, "_commit_hash", None)
        self.stops = {self.tokenizer.eos_token_id, *np.ravel(model.generation_config.eos_token_id).tolist()}
        self.prefixes = Prefixes(cache_bytes)
        self.lock = threading.Lock()
        self.jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self.closed = False
        self.thread = threading.Thread(target=self._serve, daemon=True)
        self.thread.start()
        atexit.register(self._end)  # Python would abort if it ended while that thread is inside torch

    @property
    def can_score(self) -> bool:
        return True

    @property
    def refuses_long_prompts(self) -> bool:
        return True

    def _end(self) -> None:
        self.close()
        self.thread.join()

    def close(self) -> None:
        with self.lock:
            self.closed = True
            self.jobs.put(None)

    def rendered(self, messages: Messages, thinking: bool) -> str:
        try:
            with self.lock:
                template = self.tokenizer.apply_chat_template
                return template(messages, tokenize=False, add_generation_prompt=True, **switches(thinking))
        except jinja2.TemplateError as error:
            raise Rejected(f"the chat template of {self.name} rejects a prompt: {error}") from None

    def reply(self, request: Request) -> Reply:
        chat = self.rendered(request.messages, bool(request.thinking))
        with self.lock:
            prompt, *texts = self.tokenizer([chat, *request.texts], add_special_tokens=False, verbose=False).input_ids
        request = replace(request, max_tokens=min(request.max_tokens, self.context - len(prompt)))
        job = Job(request, *split_texts(request.task, prompt, texts)) if texts else Job(request, prompt, [])
        if (length := len(job.prompt) + max(map(len, job.tails), default=SHORTEST_REPLY)) > self.context:
            raise Stopped(f"a prompt needs {length:,} tokens, past the {self.context:,} of {self.name}'s {self.limit}")
        with self.lock:
            if self.closed:
                raise Stopped("the engine was stopped")
            self.jobs.put(job)
        return job.done.result()

    def _serve(self) -> None:
        """Until the None that `close` puts behind the last job, so that none is left waiting."""
        gathered: list[Job | None] = []
        while None not in gathered:
            gathered = [self.jobs.get()]
            with suppress(queue.Empty):
                while True:
                    gathered.append(self.jobs.get(timeout=GATHERING))
            for jobs in self._batches([job for job in gathered if job]):
                self._answer(jobs)
        atexit.unregister(self._end)
        del self.model, self.prefixes  # the engine may be held for long, while the next model needs the memory
        gc.collect()

    def _batches(self, jobs: list[Job]) -> Iterator[list[Job]]:
        """Jobs of one kind with about as much left to read, since padding costs what tokens do."""
        while jobs:
            unread = {id(job): len(job.prompt) - self.prefixes.longest(job.prompt)[0] for job in jobs}
            jobs.sort(key=lambda job: (bool(job.tails), unread[id(job)]), reverse=True)
            first = jobs[0]
            least = min(0.7 * unread[id(first)], unread[id(first)] - CHEAP_PADDING)
            alike = [job for job in jobs if bool(job.tails) == bool(first.tails) and unread[id(job)] >= least]
            size = max(self.batch_tokens // max(job.room for job in alike), 1)
            yield jobs[: min(size, len(alike))]
            del jobs[: min(size, len(alike))]

    @torch.inference_mode()
    def _answer(self, jobs: list[Job]) -> None:
        try:
            if self.closed:
                raise Stopped("it was stopped")
            batch = Batch(self.model, self.prefixes, [job.prompt for job in jobs], [job.tails for job in jobs])
            if not jobs[0].tails:
                return self._write(batch, jobs)
            for row, job in enumerate(jobs):
                read = len(job.prompt) + sum(map(len, job.tails))
                job.done.set_result(
                    Reply(log_probabilities=batch.log_probabilities(row, job.tails), prompt_tokens=read)
                )
        except Exception as error:
            for job in (job for job in jobs if not job.done.done()):
                job.done.set_exception(Stopped(f"{self.name} failed: {type(error).__name__}: {error}"))

    @cached_property
    def vocabulary(self) -> Any:
        with self.lock:
            return llguidance.hf.from_tokenizer(self.tokenizer)

    def _write(self, batch: Batch, jobs: list[Job]) -> None:
        writers = [Writer(job, self) for job in jobs]
        while not self.closed:
            going = [row for row, writer in enumerate(writers) if writer.goes_on(batch.logits[row, -1].numpy())]
            if not (writers := [writers[row] for row in going]):
                return
            batch.extend(going, [writer.fresh for writer in writers])
        raise Stopped("it was stopped")


class Writer:
    """One reply as it is sampled, token by token, from its own seed."""

    def __init__(self, job: Job, engine: InProcess) -> None:
        self.job, self.engine, self.rng = job, engine, np.random.default_rng(job.request.seed)
        self.written: Tokens = []
        self.fresh: Tokens = []
        """The last token that was drawn, and all that the schema forces after it, which one pass can read."""
        self.matcher: Any = None
        if job.request.schema:
            grammar = llguidance.LLMatcher.grammar_from_json_schema(job.request.schema, overrides=COMPACT)
            self.matcher = llguidance.LLMatcher(engine.vocabulary, grammar)

    def goes_on(self, logits: np.ndarray) -> bool:
        request, engine = self.job.request, self.engine
        if self.matcher:
            allowed = np.frombuffer(self.matcher.compute_logit_bias(), np.uint8)[: len(logits)]
            logits = np.where(allowed > 0, logits[: len(allowed)], -np.inf)
        token = int(np.argmax(logits + request.temperature * self.rng.gumbel(size=len(logits))))
        self.fresh = [token]
        ended = token in engine.stops
        if self.matcher and not ended:
            is_valid = self.matcher.consume_token(token)
            forced = self.matcher.compute_ff_tokens()[: request.max_tokens - len(self.written) - 1]
            self.fresh += forced
            ended = not (is_valid and self.matcher.consume_tokens(forced)) or self.matcher.is_stopped()
        self.written += self.fresh
        if not ended and len(self.written) < request.max_tokens:
            return True
        said = [token for token in self.written if token not in engine.stops]
        with engine.lock:
            text = engine.tokenizer.decode(said, clean_up_tokenization_spaces=False)
        ending = "stop" if ended else "length"
        self.job.done.set_result(
            Reply(text, ending=ending, prompt_tokens=len(self.job.prompt), reply_tokens=len(self.written))
        )
        return False
