"""The result folder: a manifest, and parts that are only ever added. Everything else in it is derived."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...analysis.errors import InputError, Stopped
from .parts import Part
from .stored import Parts

FORMAT = 1
PACKAGES = ("intergroup", "mesa", "numba", "numpy", "scipy")
LITTER = ("thumbs.db", "desktop.ini")


def default_path(name: str, identity: str) -> Path:
    return Path("results", re.sub(r"[^\w-]+", "-", f"{name}-{identity[:8]}"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to. What is written becomes `path` whole, or not at all."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise Stopped(f"cannot write {path}: {os.strerror(error.errno) if error.errno else error}") from None
    finally:
        if draft.exists():
            draft.unlink()


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest: dict[str, Any] = {}

    @property
    def journal(self) -> Path:
        return self.path / "journal.sqlite"

    @contextmanager
    def opened(self, identity: str | None = None) -> Iterator[None]:
        """Hold the folder as its only writer. With a study's `identity` it may be new; without, it must exist."""
        self._admit(identity)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock")
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"another command is writing to {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            self._admit(identity)
            yield
        finally:
            lock.release()

    def read(self) -> "Folder":
        """Look at stored results without writing, or waiting for a writer."""
        self._admit(None)
        return self

    def _admit(self, identity: str | None) -> None:
        if (self.path / "manifest.json").is_file():
            self.manifest = self._read_manifest()
            never_began = self.manifest.get("status") == "stopped" and not self.manifest.get("requests")
            if identity not in (None, self.manifest["identity"]) and (
                not never_began or (self.path / "parts").exists()
            ):
                name = self.manifest["study"]["name"]
                raise InputError(f"{self.path} holds a different study ({name}); choose another --out")
        elif identity is None:
            raise InputError(f"{self.path} is not a result folder: it has no manifest.json")
        elif self.path.is_file():
            raise InputError(f"{self.path} is a file; choose another --out")
        elif any(file.name[0] != "." and file.name.lower() not in LITTER for file in self.path.glob("*")):
            raise InputError(f"{self.path} holds other files; choose a new or empty folder for --out")

    def _read_manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads((self.path / "manifest.json").read_text(encoding="utf-8"))
            newer, _, _ = manifest["format"] > FORMAT, manifest["identity"], manifest["study"]["name"]
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{self.path / 'manifest.json'} is damaged, or is not an Intergroup manifest") from None
        if newer:
            raise InputError(f"{self.path} has format {manifest['format']}, which needs a newer Intergroup")
        return manifest

    def note(self, **entries: Any) -> None:
        """Update the manifest."""
        first = self.manifest or {"format": FORMAT, "versions": {name: version(name) for name in PACKAGES}}
        self.manifest = first | entries
        with replacing(self.path / "manifest.json") as draft:
            draft.write_text(json.dumps(self.manifest, indent=2, ensure_ascii=False, default=str), encoding="utf-8")

    def add(self, part: Part) -> None:
        with replacing(self.path / "parts" / f"{part.runs[0]:07d}-{uuid.uuid4().hex[:8]}.zip") as draft:
            draft.write_bytes(part.content)

    def parts(self) -> Parts:
        """What is stored as of now."""
        return Parts(self.path / "parts")
