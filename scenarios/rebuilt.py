"""`report`: a folder's tables, figures and report, made again from what it stores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic_core import to_jsonable_python

from ..sim import SOCIETIES
from ..sim.society import Society
from .audit import Audit, rebuild
from .planning.study import flattened
from .reporting.pictures import figure_formats
from .reporting.record import reporter
from .reporting.results import Results, derive
from .store.folder import Folder


def report(
    folder: str | Path,
    options: Mapping[str, object] | None = None,
    *,
    figures: str | Sequence[str] = (),
    society: type[Society] | str | None = None,
) -> Results | Audit:
    """Rebuild a folder's tables, figures and report from what it stores, finished or not. No mind is asked.

    `options` change the analysis, as in {"analysis.alignment": 0.3}. `society` is the class of one that is not
    registered and writes a report of its own.
    """
    formats = figure_formats(figures)
    given = flattened(options or {})
    stored = Folder(folder)
    manifest = stored.manifest
    with stored.opened():
        if manifest.kind == "audit":
            return rebuild(stored, given, formats)
        kind = SOCIETIES.load(society) if isinstance(society, str) else society or reporter(stored)
        changes = {name.removeprefix("analysis."): value for name, value in given.items()}
        analysis = kind.Analysis.checked({**manifest.study.analysis, **changes}, "analysis.")
        manifest.study.analysis = to_jsonable_python(analysis.changed())
        return derive(stored, kind, formats)
