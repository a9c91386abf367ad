"""The result folder: a manifest, and parts that are only ever added. Everything else in it is derived."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from ...analysis.errors import InputError, Stopped
from ...cognition.language.exchange import Exchange
from ...cognition.language.journal import Journal, contents
from . import format1
from .manifest import FORMAT, Manifest
from .parts import Part
from .stored import Parts

LITTER = ("thumbs.db", "desktop.ini")
OURS = ("parts", "journal.sqlite*", "mind-[0-9]*", "prediction", "figures", "report.html", "audit.json")
TABLES = ("runs.csv", "summary.csv", "wordings.csv", "differences.csv", "decisions.parquet")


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
    """A result folder, or the place for one. Reading it needs no right to write, and does not wait for a writer."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.journal = self.path / "journal.sqlite"
        self._seen = self._stored_manifest()
        self._manifest = None if self._seen is None else self._parsed(self._seen)
        self._parts: Parts | None = None

    @property
    def exists(self) -> bool:
        """Whether it has a manifest."""
        return self._manifest is not None

    @property
    def manifest(self) -> Manifest:
        """In today's format, whichever it is stored in. After a change, call `save`."""
        if self._manifest is None:
            raise InputError(f"{self.path} is not a result folder: it has no manifest.json")
        return self._manifest

    def _stored_manifest(self) -> bytes | None:
        try:
            return (self.path / "manifest.json").read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None

    def _parsed(self, text: bytes) -> Manifest:
        try:
            content = json.loads(text)
            if content["format"] <= FORMAT:
                return format1.migrated(content, self.path) if content["format"] == 1 else Manifest(**content)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{self.path / 'manifest.json'} is damaged, or is not an Intergroup manifest") from None
        raise InputError(f"{self.path} has format {content['format']}, which needs a newer Intergroup")

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the folder as its only writer. One that does not exist yet must not hold anything else."""
        if not self.exists:
            self._require_empty()
        busy = InputError(f"another command is writing to {self.path}")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock")
            lock.acquire(blocking=False)
        except Timeout:
            raise busy from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            if self._stored_manifest() != self._seen:
                raise busy
            yield
        finally:
            lock.release()

    def _require_empty(self) -> None:
        if self.path.is_file():
            raise InputError(f"{self.path} is a file; choose another --out")
        if any(file.name[0] != "." and file.name.lower() not in LITTER for file in self.path.glob("*")):
            raise InputError(f"{self.path} holds other files; choose a new or empty folder for --out")

    def save(self, manifest: Manifest | None = None) -> None:
        """Write the manifest, or a new one in its place."""
        self._manifest = manifest or self.manifest
        self._seen = self._manifest.model_dump_json(indent=2).encode()
        with replacing(self.path / "manifest.json") as draft:
            draft.write_bytes(self._seen)

    def add(self, part: Part) -> None:
        self._parts = None
        with replacing(self.path / "parts" / f"{part.runs[0]:07d}-{uuid.uuid4().hex[:8]}.zip") as draft:
            draft.write_bytes(part.content)

    def parts(self) -> Parts:
        """The stored runs."""
        self._parts = self._parts or Parts(self.path / "parts")
        return self._parts

    def runs(self) -> pd.DataFrame:
        """A row for each stored run, with the values that its older parts imply."""
        runs = self.parts().runs()
        for name, values in self.manifest.implied.items() if len(runs) else ():
            implied = (runs["condition"] % len(values)).map(dict(enumerate(values)))
            runs[name] = runs[name].fillna(implied) if name in runs else implied
        return runs

    def replaying(self, seed: int) -> Exchange:
        """An exchange that answers from a copy of the replies in the runs with this seed, and starts no engine."""
        journal = Journal()
        if self.journal.is_file():
            journal.absorb(self.journal, seed)
        return Exchange(journal, None)

    @property
    def beside(self) -> "Folder":
        """Where an audit has bystanders play this study's runs, once it has an effect for them to explain."""
        path = self.path if self.path.name else self.path.resolve()
        return Folder(path.with_name(f"{path.name}-bystanders"))

    def studies(self) -> list["Folder"]:
        """The folders that hold its runs: itself, or an audit's studies."""
        if self.manifest.kind != "audit":
            return [self]
        return [Folder(path.parent) for path in sorted(self.path.glob("mind-*/*/manifest.json"))]

    def holds_answers(self) -> bool:
        """Whether any mind has answered in it. A refusal is an answer; a reply that was cut off is none."""
        if self.manifest.kind == "audit":
            return any(study.holds_answers() for study in self.studies())
        if self.manifest.room:
            return True
        has_replies = self.manifest.status != "given up" and contents(self.journal).whole_replies
        return bool(self.parts().damaged or self.parts().answered or has_replies)

    def set_aside(self) -> Path | None:
        """Make room for another study. What it holds moves to the folder that is returned, if it holds anything."""
        ours = [path for pattern in (*OURS, *TABLES, *self.manifest.tables) for path in self.path.glob(pattern)]
        spent = any((each.path / "parts").exists() or contents(each.journal).replies for each in self.studies())
        aside = next(path for k in count(1) if not (path := self.path / f"unanswered-{k}").exists())
        aside.mkdir()
        shutil.copy(self.path / "manifest.json", aside)
        for path in ours:
            path.rename(aside / path.name)
        self._manifest = self._parts = None
        if spent:
            return aside
        shutil.rmtree(aside)
        return None
