"""A report's figures as files. None that is out of date stays beside a new one."""

import base64
from collections.abc import Sequence
from pathlib import Path

from ...analysis.errors import unknown
from ...analysis.findings import Section
from ..store.folder import Folder, replacing

FORMATS = ("png", "pdf", "svg")


def figure_formats(figures: str | Sequence[str]) -> list[str]:
    """The formats in `pdf,svg` or a list."""
    given = figures if isinstance(figures, str) else ",".join(figures)
    formats = [name.strip(" .").lower() for name in given.split(",") if name]
    if odd := [name for name in formats if name not in FORMATS]:
        raise unknown("figure format", odd[0], FORMATS)
    return formats


def draw(section: Section, folder: Path, formats: Sequence[str]) -> str:
    """Save a section's figure, and return it as a PNG in base 64."""
    from ...analysis.style import SETTINGS, styled

    assert section.figure
    with styled():
        figure = section.figure()
        if layout := figure.get_layout_engine():  # once, where savefig would rehearse a whole drawing for each format
            figure.set_dpi(SETTINGS["savefig.dpi"])
            layout.execute(figure)
            figure.set_layout_engine(None)
        for suffix in formats:
            with replacing(folder / f"{section.name}.{suffix}") as draft:
                figure.savefig(draft, format=suffix)
    return base64.b64encode((folder / f"{section.name}.png").read_bytes()).decode()


def draw_all(folder: Folder, sections: Sequence[Section], formats: Sequence[str]) -> dict[str, str]:
    """Draw in the `formats` and in those that the folder already has. Returns each PNG by its section's name."""
    manifest = folder.manifest
    home = folder.path / "figures"
    earlier = [path for path in home.glob("*") if path.name in manifest.figures]
    formats = list(dict.fromkeys(["png", *formats, *(path.suffix[1:] for path in earlier)]))
    drawn = [section for section in sections if section.figure]
    files = [f"{section.name}.{suffix}" for section in drawn for suffix in formats]
    for path in earlier:
        path.unlink()
    manifest.figures = files
    folder.save()
    return {section.name: draw(section, home, formats) for section in drawn}
