"""`hf:MODEL`: transformers in this process."""

import os
from collections.abc import Hashable
from importlib.util import find_spec
from typing import Literal

from ...analysis.errors import InputError
from ..declared import declare
from ..forms import Choice, Form
from .engine import Engine
from .exchange import Engines
from .options import LanguageOptions
from .weights import WeightsMind


class HfOptions(LanguageOptions):
    dtype: Literal["auto", "float32", "bfloat16", "float16", "int8"] = declare(
        "auto", "auto is float32 on a CPU; int8 runs there in a third of the memory, and faster"
    )
    cache_gb: float | None = declare(
        None, "memory for prompts that were read before; none is 2, or 0.75 with int8", ge=0, le=1000, transport=True
    )


class Hf(WeightsMind[HfOptions]):
    """hf:MODEL, run by transformers in this process. Direct choices are drawn from their exact probabilities."""

    kind = "hf"
    Options = HfOptions

    @property
    def address(self) -> Hashable:
        return self.kind, self.model, self.options.dtype

    @property
    def signature(self) -> str:
        return f"{super().signature} {self.options.dtype}"

    def weighs(self, form: Form) -> bool:
        direct = self.options.constrain and not (self.options.reasoning or self.options.thinking)
        return (direct or self.options.exact) and isinstance(form, Choice)

    def ready(self) -> None:
        if not all(map(find_spec, ["torch", "transformers", "llguidance"])):
            raise InputError("hf: needs transformers; in Intergroup's folder, run: pip install '.[hf]'")

    def start(self, engines: Engines) -> Engine:
        self.ready()
        engines.status(f"loading {self.model}")
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # on Linux, torch then spends far less time on page faults
        from .in_process import InProcess

        usual = 0.75 if self.options.dtype == "int8" else 2
        gigabytes = usual if self.options.cache_gb is None else self.options.cache_gb
        engine = InProcess(self.model, self.options.dtype, int(gigabytes * 1e9))
        engine.seen = frozenset(self.look(set()))
        return engine
