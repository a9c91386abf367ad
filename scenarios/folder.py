"""The result folder: a manifest, and parts that are only ever added. Everything else in it is derived."""

import json
import os
import re
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from ..analysis.errors import InputError, Stopped
from . import parts
from .parts import Part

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
        self.damaged: list[str] = []
        """Parts that cannot be read. Their runs count as not done."""
        self._seen: set[Path] = set()
        self._runs: list[pa.Table] = []
        self._merged = 0
        self._finished: set[int] = set()
        self._holders: dict[str, list[tuple[Path, list[int]]]] = defaultdict(list)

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

    def _scan(self) -> None:
        for path in sorted(set((self.path / "parts").glob("[0-9]*.zip")) - self._seen):
            self._seen.add(path)
            try:
                with zipfile.ZipFile(path) as archive:
                    if archive.testzip():
                        raise zipfile.BadZipFile
                    runs, members = parts.read_table(archive, "runs"), archive.namelist()
            except (zipfile.BadZipFile, OSError, KeyError, ValueError, NotImplementedError, EOFError, RuntimeError):
                self.damaged.append(path.name)
                continue
            rows = runs.select([name for name in ("run", "error") if name in runs.column_names]).to_pylist()
            new = [row["run"] for row in rows if not row.get("error") and row["run"] not in self._finished]
            self._finished.update(new)
            self._runs.append(runs)
            if len(self._runs) - self._merged == 64:  # many small tables take far more room than one
                self._runs[-64:] = [parts.joined(self._runs[-64:]).combine_chunks()]
                self._merged += 1
            for member in (member for member in members if member != "runs.parquet"):
                self._holders[member].append((path, new))

    def finished(self) -> set[int]:
        self._scan()
        return self._finished

    def runs(self) -> pd.DataFrame:
        """A row for each stored run. A run that failed and later finished appears as finished.

        The rows are handed over and not kept, since a large sweep has no room for two copies: call it once.
        """
        self._scan()
        if not self._runs:
            return pd.DataFrame({"run": []})
        stored = parts.joined(self._runs)
        self._runs = []
        numbers = stored["run"].to_numpy()
        failed = stored["error"].is_valid().to_numpy() if "error" in stored.column_names else np.zeros(len(numbers))
        order = np.lexsort((failed, numbers))
        chosen = order[np.unique(numbers[order], return_index=True)[1]]
        columns = {}
        for name in stored.column_names:
            if name != "error" or failed[chosen].any():
                columns[name] = stored[name].take(chosen).to_pandas()
            stored = stored.drop_columns(name)
        return pd.DataFrame(columns, copy=False)

    def pieces(self, name: str) -> Iterator[pa.Table]:
        """A stored table, part by part."""
        for path, runs in self._holders[f"{name}.parquet"]:
            with zipfile.ZipFile(path) as archive:
                yield parts.read_table(archive, name).filter(pc.field("run").isin(pa.array(runs, pa.int64())))

    def table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        pieces = [
            piece.select([c for c in piece.column_names if not columns or c in columns]) for piece in self.pieces(name)
        ]
        return parts.joined(pieces).sort_by("run").to_pandas() if pieces else pd.DataFrame()

    def state(self, run: int) -> dict[str, np.ndarray]:
        for path, _ in self._holders.get(f"states/{run}.npz", []):
            with zipfile.ZipFile(path) as archive:
                return parts.read_state(archive, run)
        return {}
