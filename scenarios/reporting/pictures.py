"""A report's figures as files. None that is out of date stays beside a new one."""

import base64
import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from ...analysis.errors import unknown
from ...analysis.findings import Section
from ..store.folder import Folder, replacing

FORMATS = ("png", "pdf", "svg")
OTHER_SCRIPTS = re.compile("[\u0590-\u1dff\u2e80-\U0010ffff]")


def figure_formats(figures: str | Sequence[str]) -> list[str]:
    """The formats in `pdf,svg` or a list."""
    given = figures if isinstance(figures, str) else ",".join(figures)
    formats = [name.strip(" .").lower() for name in given.split(",") if name]
    if odd := [name for name in formats if name not in FORMATS]:
        raise unknown("figure format", odd[0], FORMATS)
    return formats


def draw(section: Section, folder: Path, formats: Sequence[str]) -> str:
    """Save a section's figure, and return it as a data URI.

    With labels in a script that Matplotlib may lack or cannot shape, that is an SVG whose text the browser draws.
    """
    from matplotlib import rc_context
    from matplotlib.text import Text

    from ...analysis.style import SETTINGS, styled

    assert section.figure
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = section.figure()
        if layout := figure.get_layout_engine():  # once, where savefig would rehearse a whole drawing for each format
            figure.set_dpi(SETTINGS["savefig.dpi"])
            layout.execute(figure)
            figure.set_layout_engine(None)
        is_foreign = any(OTHER_SCRIPTS.search(text.get_text()) for text in figure.findobj(Text))
        with rc_context({"svg.fonttype": "none" if is_foreign else "path"}):
            for suffix in formats:
                with replacing(folder / f"{section.name}.{suffix}") as draft:
                    figure.savefig(draft, format=suffix)
            if is_foreign:
                figure.savefig(drawing := io.BytesIO(), format="svg")
                return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
    return "data:image/png;base64," + base64.b64encode((folder / f"{section.name}.png").read_bytes()).decode()


def draw_all(folder: Folder, sections: Sequence[Section], formats: Sequence[str]) -> dict[str, str]:
    """Draw in the `formats` and in those that the folder already has. Returns each as a URI, by its section's name."""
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
