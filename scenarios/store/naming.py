"""Where a result folder goes when the user names none: results/NAME-HASH, and then -2, -3 and so on."""

import re
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from ...analysis.errors import InputError
from .folder import Folder

HOME = Path("results")


def _stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)


def default_path(name: str, identity: str) -> Path:
    return HOME / f"{_stem(name)}-{identity[:8]}"


def unused_path(name: str, identity: str) -> Path:
    """The first default path that holds no results."""
    first = default_path(name, identity)
    paths = chain([first], (Path(f"{first}-{number}") for number in count(2)))
    return next(path for path in paths if not (path / "manifest.json").exists())


def earlier_folders(name: str) -> list[Folder]:
    """The default folders of studies with this name, the last played first. Their hashes need not be today's."""
    pattern = re.compile(re.escape(_stem(name)) + r"-[0-9a-f]{8}(-\d+)?")
    folders = []
    for manifest in HOME.glob("*/manifest.json"):
        with suppress(InputError):  # a damaged one need not be this study's
            if pattern.fullmatch(manifest.parent.name):
                folders.append(Folder(manifest.parent))
    return sorted(folders, key=lambda folder: (folder.manifest.played, folder.path), reverse=True)
