"""The report as one self-contained page, and its figures as files."""

import base64
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..analysis.findings import Findings, shown
from .folder import Folder, replacing


def write_report(folder: Folder, findings: Findings, tally: str, formats: Sequence[str]) -> None:
    pictures = {}
    for section in findings.sections:
        if section.figure is not None:
            stem = folder.path / "figures" / section.name
            for suffix in dict.fromkeys(["png", *formats]):
                with replacing(stem.with_suffix(f".{suffix}")) as draft:
                    section.figure.savefig(draft, format=suffix)
            pictures[section.name] = base64.b64encode(stem.with_suffix(".png").read_bytes()).decode()
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["shown"] = shown
    page = environment.get_template("report.html.jinja")
    with replacing(folder.path / "report.html") as draft:
        draft.write_text(page.render(folder.manifest, findings=findings, pictures=pictures, tally=tally), "utf-8")
