"""The report as one self-contained page, and its figures as files."""

import base64
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...analysis.findings import Findings, Section, counted, shown
from ..store.folder import Folder, replacing


def tally(counts: dict[str, int]) -> str:
    return f"{counted(counts['planned'], 'run')} planned, {counts['finished']:,} finished, {counts['failed']:,} failed."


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
        for suffix in dict.fromkeys(["png", *formats]):
            with replacing(folder / f"{section.name}.{suffix}") as draft:
                figure.savefig(draft, format=suffix)
    return base64.b64encode((folder / f"{section.name}.png").read_bytes()).decode()


def write_report(folder: Folder, findings: Findings, counts: dict[str, int], formats: Sequence[str]) -> None:
    pictures = {each.name: draw(each, folder.path / "figures", formats) for each in findings.sections if each.figure}
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["shown"] = shown
    page = environment.get_template("report.html.jinja")
    with replacing(folder.path / "report.html") as draft:
        draft.write_text(
            page.render({"models": {}} | folder.manifest, findings=findings, pictures=pictures, tally=tally(counts)),
            "utf-8",
        )
