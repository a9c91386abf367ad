"""Language minds that load a model's weights themselves, from a hub or from a folder."""

import hashlib
import os
from pathlib import Path

from .engine import Sighting
from .mind import EngineMind, EngineOptions


class WeightsMind(EngineMind[EngineOptions]):
    """A hub's model has a revision. A folder has none, and may hold other weights tomorrow."""

    @property
    def pinned(self) -> bool:
        return not os.path.exists(self.model)  # noqa: PTH110 (a name that is too long for a path is no error)

    def revision(self) -> str | None:
        """The commit that was last downloaded to this machine."""
        home = os.environ.get("HF_HOME", Path.home() / ".cache/huggingface")
        cache = Path(os.environ.get("HF_HUB_CACHE", Path(home, "hub")))
        main = cache / f"models--{self.model.replace('/', '--')}" / "refs/main"
        return main.read_text("utf-8").strip() if self.pinned and main.is_file() else None

    @property
    def sources(self) -> list[str]:
        """Whatever may name a file or a folder that shapes its answers."""
        return [self.model]

    def look(self, before: set[Sighting]) -> set[Sighting]:
        """The names, sizes and dates of a folder's files, which are too large to read for this."""
        paths = [Path(name) for name in self.sources if os.path.exists(name)]  # noqa: PTH110
        files = sorted(file for path in paths for file in [path, *path.glob("*")] if file.is_file())
        listing = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return {Sighting("files", hashlib.sha256(repr(listing).encode()).hexdigest()[:16])}
