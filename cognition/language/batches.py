"""Forward passes of a causal language model over batches of prompts, reading no prefix twice."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from transformers import DynamicCache

from .engine import shared_length

Tokens = list[int]
WORTH_SHARING = 16


class Prefixes:
    """The keys and values of recent prompts, as (layers, 2, heads, tokens, width). The least recently used go first."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.entries: list[tuple[Tokens, Any]] = []

    def longest(self, tokens: Tokens) -> tuple[int, Any]:
        """How many of the first `tokens` are held, and the entry that holds them."""
        found = [(shared_length([tokens, held]), memory) for held, memory in self.entries]
        return max(found, key=lambda pair: pair[0], default=(0, None))

    def add(self, tokens: Tokens, memory: Any) -> None:
        """An entry that the new one largely repeats, such as the last turn of the same dialogue, makes way."""
        kept = [
            entry
            for entry in self.entries
            if shared_length([tokens, entry[0]]) < max(len(entry[0]) - 64, 0.8 * len(entry[0]))
        ]
        self.entries = [*kept, (tokens, memory)]
        while len(self.entries) > 1 and sum(memory.nbytes for _, memory in self.entries) > self.capacity:
            del self.entries[0]


class Batch:
    """Prompts read together. Each may be followed by several `tails`, which see the prompt and not one another.

    A row is laid out as [padding, known prefix][padding, rest of the prompt, tail, tail, ...]. Nothing follows a
    tail's last token, so that one is not read.
    """

    def __init__(
        self, model: Any, prefixes: Prefixes, prompts: list[Tokens], tails: Sequence[Sequence[Tokens]]
    ) -> None:
        self.model, self.lengths = model, torch.tensor([len(prompt) for prompt in prompts])
        common = prompts[0][: shared_length(prompts)]
        if len(prompts) > 1 and len(common) >= prefixes.longest(common)[0] + WORTH_SHARING:
            Batch(model, prefixes, [common], [[]])
        tails = [[tail[:-1] for tail in own] for own in tails]
        known = [prefixes.longest(prompt[:-1]) for prompt in prompts]
        rows = [
            [(prompt[k], k, 0) for k in range(start, len(prompt))]
            + [(token, k, branch) for branch, tail in enumerate(own, 1) for k, token in enumerate(tail, len(prompt))]
            for prompt, own, (start, _) in zip(prompts, tails, known, strict=True)
        ]
        past, width = max(start for start, _ in known), max(map(len, rows))
        tokens, positions, branches = torch.tensor([[(0, 0, -1)] * (width - len(row)) + row for row in rows]).unbind(-1)

        self.cache = self._recalled(known, past)
        earlier = torch.arange(past) >= past - torch.tensor([start for start, _ in known])[:, None]
        self.visible = torch.cat([earlier, branches == 0], 1)
        related = (branches[:, None, :] == 0) | (branches[:, None, :] == branches[:, :, None])
        sees = torch.cat([earlier[:, None, :].expand(-1, width, -1), related.tril()], 2)
        self.logits = self._forward(tokens, positions, sees, 1 + max(sum(map(len, own)) for own in tails))

        for row, prompt in enumerate(prompts):
            layers = [torch.stack([layer.keys[row], layer.values[row]]) for layer in self.cache.layers]
            prefixes.add(prompt, torch.stack(layers)[..., self.visible[row].to(model.device), :])

    def _recalled(self, known: list[tuple[int, Any]], past: int) -> Any:
        cache = DynamicCache()
        if past:
            like = next(memory for start, memory in known if start)
            for layer in range(len(like)):
                held = like.new_zeros(2, len(known), like.shape[2], past, like.shape[4])
                for row, (start, memory) in enumerate(known):
                    if start:
                        held[:, row, :, -start:] = memory[layer, :, :, :start]
                cache.update(held[0], held[1], layer)
        return cache

    def _forward(self, tokens: Any, positions: Any, sees: Any, keep: int) -> Any:
        model = self.model
        mask = torch.zeros(sees.shape, dtype=model.dtype).masked_fill(~sees, torch.finfo(model.dtype).min)[:, None]
        inputs = {"input_ids": tokens, "position_ids": positions, "attention_mask": mask}
        inputs = {name: tensor.to(model.device) for name, tensor in inputs.items()}
        inputs["cache" if "cache" in signature(model.forward).parameters else "past_key_values"] = self.cache
        return model(**inputs, use_cache=True, logits_to_keep=keep).logits.float().cpu()

    def log_probabilities(self, row: int, tails: Sequence[Tokens]) -> list[float]:
        """Of each of a row's tails, given its prompt."""
        rates = self.logits[row, -1 - sum(len(tail) - 1 for tail in tails) :].log_softmax(-1)
        sums, start = [], 1
        for tail in tails:
            sums.append(float(rates[[0, *range(start, start + len(tail) - 1)], tail].sum()))
            start += len(tail) - 1
        return sums

    def extend(self, rows: list[int], tokens: Sequence[Tokens]) -> None:
        """Keep only some `rows`, and read some more tokens in each."""
        if len(rows) < len(self.lengths):
            self.cache.batch_select_indices(torch.tensor(rows, device=self.model.device))
        counts = torch.tensor([len(own) for own in tokens])
        width = int(counts.max())
        padded = torch.tensor([[0] * (width - len(own)) + own for own in tokens])
        places = torch.arange(width) - (width - counts[:, None])
        self.visible = torch.cat([self.visible[rows], places >= 0], 1)
        sees = self.visible[:, None].expand(-1, width, -1).tril(self.visible.shape[1] - width)
        self.logits = self._forward(padded, self.lengths[rows, None] + places.clamp(min=0), sees, 1)
        self.lengths = self.lengths[rows] + counts
