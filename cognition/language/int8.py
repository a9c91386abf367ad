"""A model's linear layers in eight-bit integers, multiplied by the oneDNN kernels that come with PyTorch.

A few of a layer's inputs are hundreds of times larger than the rest, and would leave those no digits. So inputs and
weights are first turned by one fixed rotation, which spreads the large ones out and leaves the product as it was
(Ashkboos et al., arXiv 2404.00456). Each token is then scaled by itself, so no answer depends on its batch.
"""

import math
from functools import cache

import torch
from torch import Tensor, nn

from ...analysis.errors import InputError

LARGEST_INPUT = 127
LARGEST_WEIGHT = 63
"""Processors without VNNI add two products in 16 bits, which larger weights would overflow."""
ZERO = 128
"""Inputs are unsigned, and this stands for 0."""
ROWS_AT_ONCE = 1024


@cache
def _rotation(size: int) -> Tensor:
    return torch.linalg.qr(torch.randn(size, size, generator=torch.Generator().manual_seed(0))).Q.contiguous()


def rotated(rows: Tensor) -> Tensor:
    """Each row folded into a near square and turned from both sides, which costs far less than one large rotation."""
    width = rows.shape[-1]
    across = next(size for size in range(math.isqrt(width), 0, -1) if width % size == 0)
    squares = rows.reshape(-1, width // across, across)
    return (_rotation(width // across) @ (squares @ _rotation(across))).reshape(-1, width)


def _scales(rows: Tensor, largest: int) -> Tensor:
    return rows.abs().amax(-1, keepdim=True).clamp(min=1e-20) / largest


class Int8Linear(nn.Module):
    """Stands in for a linear layer."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        digits = torch.empty(layer.weight.shape, dtype=torch.int8)
        self.scales = torch.empty(layer.out_features)
        for start in range(0, layer.out_features, ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            rows = rotated(layer.weight[part].float())
            scales = _scales(rows, LARGEST_WEIGHT)
            digits[part] = rows.div_(scales).round_()
            self.scales[part] = scales[:, 0]
        self.packed = torch.ops.onednn.qlinear_prepack(digits, None)
        self.zeros = torch.zeros(layer.out_features, dtype=torch.long)
        self.offsets = None if layer.bias is None else layer.bias.float()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = rotated(inputs)
        scales = _scales(rows, LARGEST_INPUT)
        digits = rows.div_(scales).add_(ZERO + 0.5).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            digits, 1.0, ZERO, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs.mul_(scales)
        if self.offsets is not None:
            outputs.add_(self.offsets)
        return outputs.reshape(*inputs.shape[:-1], -1)


def require_kernels() -> None:
    if not torch.backends.mkldnn.is_available():
        raise InputError("mind.dtype=int8 needs a PyTorch with oneDNN, as on any x86 computer; leave it out")


@torch.no_grad()
def quantize(model: nn.Module, embedding: nn.Module) -> None:
    """Change the model in place. Its `embedding` is only looked up, and so stays as small as it was stored."""
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear):
                setattr(parent, name, Int8Linear(layer))
    table = embedding.get_parameter("weight").data.clone()
    del embedding.weight
    model.float()
    embedding.register_buffer("weight", table)
    embedding.register_forward_hook(lambda _, __, vectors: vectors.float())
