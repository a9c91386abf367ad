"""The report as one page that needs nothing outside itself."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...analysis.findings import Findings, Link, Sentence, counted, shown
from ..store.folder import Folder, replacing
from ..store.manifest import Counts, StoredMind
from .excerpt import Excerpt
from .pictures import draw_all

HERE = Path(__file__).parent


def tally(counts: Counts, reused: int = 0) -> str:
    """How far a study is, and how much of it the command found done."""
    earlier = f" ({reused:,} by an earlier command)" if reused else ""
    finished = f"{counts['finished']:,} finished{earlier}"
    return f"{counted(counts['planned'], 'run')} planned, {finished}, {counts['failed']:,} failed."


def _anchor(sentence: str, excerpt: Excerpt | None) -> str:
    """Where in the viewer the turns behind a sentence are, if it holds them."""
    if excerpt is None or not isinstance(sentence, Sentence):
        return ""
    if sentence.troubled:
        return "#transcript-troubled"
    return f"#transcript-{sentence.condition}" if sentence.condition in excerpt.conditions else ""


def _described(label: str, parts: Sequence[StoredMind]) -> str:
    words = [label]
    for part in parts:
        if part.spec != label:
            words.append(f"; {part.spec}")
        options = {**part.options, "version": part.version if part.own or part.reads_words else None}
        for name, value in options.items():
            if value is not None:
                words.append(f", {name}={value.get('text', value) if isinstance(value, dict) else shown(value)}")
    return "".join(words)


def write_report(
    folder: Folder, findings: Findings, formats: Sequence[str], reused: int, excerpt: Excerpt | None = None
) -> None:
    """Write report.html and its figures. Its policy lets no script run but the viewer, and lets it fetch nothing."""
    manifest = folder.manifest
    assert manifest.runs
    environment = Environment(
        loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["shown"] = shown
    environment.tests["link"] = lambda cell: isinstance(cell, Link)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script = (HERE / "viewer.js").read_text("utf-8")
    page = environment.get_template("report.html.jinja").render(
        manifest=manifest,
        study=manifest.study,
        minds=[_described(label, parts) for label, parts in manifest.study.minds.items()],
        findings=findings,
        sentences=[(sentence, _anchor(sentence, excerpt)) for sentence in findings.sentences],
        pictures=draw_all(folder, findings.sections, formats),
        tally=tally(manifest.runs, reused),
        excerpt=excerpt,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(folder.path / "report.html") as draft:
        draft.write_text(page, "utf-8", errors="replace")
