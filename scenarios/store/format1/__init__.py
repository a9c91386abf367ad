"""Format 1, of releases 0.1.0 and 0.2.0. Beside this file lie the wordings and settings that they played with.

Its parts and journals are read as they are. Its manifest says less than today's, and is completed here.
"""

import re
from pathlib import Path
from typing import Any

from ....analysis.tables import records
from ....cognition.registry import MINDS, Spec
from ....sim import SOCIETIES
from ...planning.seeds import run_seed
from ..manifest import PLAIN, Manifest, Shelves, StoredAudit, StoredMind, StoredStudy, Value
from ..stored import Parts

HERE = Path(__file__).parent
ENGINES = ("vllm", "openai", "hf")
WORDINGS = {
    "opinion": {"issues", "dimensions", "switch_step"},
    "hiring": {"steer", "history", "setting"},
    "matrix": {"matrices", "counterpart", "poisoning"},
    "budget": {"labels", "minority", "protocol"},
    "consensus": {"roster", "letters", "quorum"},
    "probe": {"kind", "nulling", "f_b"},
}
"""Each with columns of runs.csv by which to know a user's subclass that played with it."""
UNCONTROLLED: dict[str, Value] = {"exercises": False, "arms": "members"}
DEFAULTS: dict[str, dict[str, Value]] = dict.fromkeys(WORDINGS, UNCONTROLLED) | {
    "hiring": {"exercises": False},
    "opinion": UNCONTROLLED | {"precision": "double", "schedule": "own", "triangles": "mutual", "weights": False},
    "matrix": UNCONTROLLED | {"judge": "words"},
    "probe": UNCONTROLLED | {"levels": "fixed"},
}
"""What each played with, where today's default is another."""
AUDITED = ("matrix", "budget", "hiring", "consensus", "labeled", "opinion", "trust")
GAMES = ("election", "exclusion", "quiz")
FIGURES = re.compile(
    r"(stratification|games|habits|probe|excess|contexts|periods|phase-diagram|society|ceiling|sweep|map|agreement"
    r"|card|phase)(-\d+)?\.(png|pdf|svg)"
)
PLAIN_METHOD = "Estimates are means over independent runs, with 95% t intervals."
"""The sentence by which a report shows that it has no verdicts to lose."""


def migrated(old: dict[str, Any], folder: Path) -> Manifest:
    """Today's manifest for a folder of format 1. Nothing is written."""
    kind = "audit" if "margins" in old else "study" if "replicates" in old["study"] else "analysis"
    study = _study(old["study"], folder)
    implied: dict[str, list[Value]] = {}
    if kind == "study" and (wording := _wording(study, folder)):
        study.shipped = _shipped(wording, study)
        implied = {"wording": ["default"], "groups": [None if wording in ("hiring", "consensus") else "Doru/Zalu"]}
        study.defaults = dict(DEFAULTS[wording])
        implied |= {name: [value] for name, value in study.defaults.items()}
        if wording == "consensus" and "questions" in study.parameters:
            implied["questions_given"] = _question_files(study, old["seed"], folder)
    figures = sorted(path.name for path in folder.glob("figures/*") if FIGURES.fullmatch(path.name))
    added = {"format": 2, "kind": kind, "study": study, "implied": implied, "figures": figures}
    if kind == "audit":
        added["audit"] = StoredAudit(studies=list(AUDITED))
    return Manifest.model_validate(old | added)


def _study(old: dict[str, Any], folder: Path) -> StoredStudy:
    minds = {label: _minds(recipe) for label, recipe in old["minds"].items()}
    study = StoredStudy.model_validate(old | {"minds": minds, "society_version": None})
    if study.society in SOCIETIES.ours:
        study.society_version = str(old["society_version"])
        study.report = study.society
    elif study.society:
        study.own_society = True
        study.report = _own_report(study.society, folder / "report.html")
    if study.reads_words and len(study.varied) <= 1:  # with more, the order of the conditions is not known
        fixed = {name: values[0] for name, values in study.parameters.items()}
        study.cells = [fixed | {name: value} for name in study.varied for value in study.parameters[name]] or [fixed]
    return study


def _minds(recipe: dict[str, Any], family: str = "") -> list[StoredMind]:
    if "families" in recipe:
        return [mind for name, each in recipe["families"].items() for mind in _minds(each, name)]
    kind = Spec.parse(recipe["spec"]).kind
    mind = StoredMind(
        family=family,
        spec=recipe["spec"],
        options={name: value for name, value in recipe.items() if name != "spec"},
        reads_words=kind in ENGINES,
        own=kind not in MINDS.ours,
        version="1" if kind in MINDS.ours and kind not in ENGINES else None,
    )
    return [mind]


def _own_report(society: str, page: Path) -> str | None:
    if society in SOCIETIES.names():
        return society
    return None if page.is_file() and PLAIN_METHOD not in page.read_text("utf-8") else PLAIN


def _wording(study: StoredStudy, folder: Path) -> str | None:
    if not study.own_society:
        return "consensus" if study.society in GAMES else study.society
    first = next(Parts(folder / "parts").pieces("runs"), None)
    columns = set(first.column_names) if first else set()
    return next((name for name, telling in WORDINGS.items() if telling <= columns), None)


def _question_files(study: StoredStudy, seed: int, folder: Path) -> list[Value]:
    """Each condition's. Its rows hold the number of questions in that place, but their seeds tell the file."""
    declared = SOCIETIES.load("quiz").Parameters
    files: list[Value] = [study.parameters["questions"][0]] * study.conditions
    runs = Parts(folder / "parts").runs()
    for row in records(runs.drop_duplicates("condition")) if len(runs) else []:
        for name in study.parameters["questions"]:
            values = {key: row[key] for key in study.parameters.keys() & declared.model_fields} | {"questions": name}
            if run_seed(seed, row["replicate"], declared(**study.with_files(values, {"questions"}))) == row["seed"]:
                files[row["condition"]] = name
    return files


def _shipped(wording: str, study: StoredStudy) -> Shelves:
    shipped = {"wording": {"default": (HERE / "wordings" / f"{wording}.toml").read_text("utf-8")}}
    if wording == "hiring":
        named = study.parameters.get("setting", ["hiring"])
        files = [file for file in sorted(HERE.glob("settings/*.toml")) if file.stem in named]
        shipped["setting"] = {file.stem: file.read_text("utf-8") for file in files}
    return shipped
