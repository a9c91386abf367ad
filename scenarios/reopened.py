"""One run of a stored study, as a Mesa model at its start."""

from pathlib import Path
from typing import Any

from ..analysis.errors import InputError
from ..analysis.tables import records
from ..cognition import DataFile, Mind, Team, make_mind
from ..cognition.language.exchange import Exchange
from ..cognition.language.journal import Journal
from ..cognition.language.mind import LanguageMind
from ..sim import SOCIETIES
from .store.folder import Folder


def _built(recipe: dict[str, Any]) -> Mind:
    if "families" in recipe:
        return Team({name: _built(each) for name, each in recipe["families"].items()})
    return make_mind(**recipe)


def reopen(folder: str | Path, run: int = 0) -> Any:
    """Stepping it repeats the run. Language minds answer from the journal, with no engine; the folder is only read."""
    stored = Folder(folder).read()
    study, runs = stored.manifest["study"], stored.parts().runs()
    if "seed" not in runs or not (rows := records(runs[runs["run"] == run])):
        raise InputError(f"{folder} holds no run number {run} that can be played again")
    society, mind, row = SOCIETIES.load(study["society"]), _built(study["minds"][rows[0]["mind"]]), rows[0]
    if study["society_version"] != society.version:
        raise InputError(f"{folder} was played by another version of {society.name}")
    if models := [part for part in mind.parts() if isinstance(part, LanguageMind)]:
        (journal := Journal()).absorb(stored.journal)
        for model in models:
            model.exchange = Exchange(journal, None)
    values = {name: row[name] for name in study["parameters"]}
    files = {
        name: DataFile(name=value, text=study["files"][value])
        for name, value in values.items()
        if value in study["files"]
    }
    return society(mind=mind, rng=row["seed"], **values | files)
