"""All that happens in a room, line by line. The room is what these lines make of it, so a restart loses nothing."""

import asyncio
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue, ValidationError

from ...analysis.errors import InputError, Stopped

NAME = "room.jsonl"


class Entry(BaseModel):
    """One line. It holds no time and no address."""

    kind: Literal["teacher", "join", "start", "answer", "pass", "finish", "reveal"]
    key: str = ""
    """The hash of a random secret, which the teacher or a student's browser holds."""
    table: int = 0
    agent: int = 0
    number: int = 0
    """Of the agent's question, or of the step of the reveal."""
    value: JsonValue = None


class Ledger:
    """Without a `folder` it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.earlier: list[Entry] = []
        """What the file held when it was opened."""
        self._file = None
        self._written = self._synced = 0
        self._syncing = asyncio.Lock()
        if folder is not None:
            self._open(folder / NAME)

    def _open(self, path: Path) -> None:
        content = path.read_bytes() if path.exists() else b""
        whole = content[: content.rfind(b"\n") + 1]  # a line that was cut off was never acknowledged
        for line, text in enumerate(whole.splitlines(), 1):
            try:
                self.earlier.append(Entry.model_validate_json(text))
            except ValidationError:
                raise InputError(f"{path} is damaged in line {line}") from None
        self._file = path.open("ab", buffering=0)
        self._file.truncate(len(whole))
        self._written = self._synced = len(whole)

    def write(self, entry: Entry) -> None:
        """Once this returns, the line outlives the process."""
        if self._file is None:
            return
        line = entry.model_dump_json(exclude_defaults=True).encode() + b"\n"
        try:
            if self._file.write(line) != len(line):
                raise OSError("the disk is full")
        except OSError as error:
            self._file.truncate(self._written)
            raise Stopped(f"cannot write {self._file.name}: {error.strerror or error}") from None
        self._written += len(line)

    async def safe(self) -> None:
        """Wait until every line so far would outlive a power cut. Answers that come together share one wait."""
        wanted = self._written
        async with self._syncing:
            if self._file is not None and self._synced < wanted:
                written = self._written
                try:
                    await asyncio.to_thread(os.fsync, self._file.fileno())
                except OSError as error:
                    raise Stopped(f"cannot write {self._file.name}: {error.strerror}") from None
                self._synced = written

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
