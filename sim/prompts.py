"""Prompts are Jinja macros in a `prompts.jinja` beside their society."""

from functools import cache
from pathlib import Path
from typing import Any

from ..cognition.forms import spelled


@cache
def _macros(path: Path) -> Any:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["quoted"] = spelled
    return environment.from_string(path.read_text(encoding="utf-8")).module


class Prompts:
    """The macros beside the module `file`."""

    def __init__(self, file: str) -> None:
        self.path = Path(file).with_name("prompts.jinja")

    def text(self, macro: str, *facts: Any) -> str:
        return getattr(_macros(self.path), macro)(*facts).strip()

    def message(self, role: str, macro: str, *facts: Any) -> dict[str, str]:
        return {"role": role, "content": self.text(macro, *facts)}
