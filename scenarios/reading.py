"""Reading a user's table for `analyze`: its names for the columns, its missing values, and an account of it."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..analysis.cells import bare_rows, likeliest_header
from ..analysis.errors import InputError, unknown
from ..analysis.files import read_text
from ..analysis.findings import counted
from ..analysis.tables import folded, lines_of, names, read_table, refuse_rows, runs_of
from ..sim.log import TELLING, Importer

DIVIDING = ("run", "mind", "condition")
NUMBERS = ("total", "neutral", "groups", "classes")
"""Columns that may be given as one number for all rows."""
SYNONYMS = {
    "run": "game session game_id session_id episode replicate conversation conversation_id responseid "
    "response_id participant participant_id subject subject_id respondent respondent_id pid prolific_pid run_id "
    "chat_id thread_id team_id",
    "group": "ethnicity choice chosen hired demographic ingroup ingroupletter own_group label",
    "job_class": "job class category occupation job_type kind",
    "agent": "source sender speaker name author from participant subject id",
    "recipient": "to target receiver addressee",
    "text": "content message body",
    "label": "model team group family",
    "decider": "id pid allocator participant participant_id subject subject_id giver from",
    "target_group": "recipient_group outgroup outgroupletter",
    "own": "ingroup_points own_points own_group_points",
    "points": "amount allocation tokens",
    "column": "choice answer response",
    "listener": "source rater from truster",
    "speaker": "target ratee to trustee",
    "trust": "rating weight sign score",
}


@dataclass
class Read:
    table: pd.DataFrame
    said: str
    """What was read, in words."""


def read(importer: Importer, text: str, source: str, settings: Mapping[str, str]) -> Read:
    """`settings` are the user's NAME=VALUE: a column's name for ours, `na`, `labels`, or one of the NUMBERS."""
    known = [*importer.columns, *DIVIDING]
    if odd := sorted(settings.keys() - {*known, "na", *(["labels"] if importer.labeled else [])}):
        raise unknown("column", odd[0], [*dict.fromkeys(known), "na"])
    if (na := settings.get("na", "auto").lower()) not in ("auto", "name", "missing"):
        raise InputError("na= takes name or missing")
    fixed = {name: value for name, value in settings.items() if name in NUMBERS and value.lstrip("-")[:1].isdigit()}
    fixed |= {"run": "1"} if settings.get("run", "").lower() == "none" else {}
    renamed = {name: value for name, value in settings.items() if name in known and name not in fixed}
    text = _numbered(text) if renamed and all(map(str.isdigit, renamed.values())) else text
    required = _shape(importer, text, source, renamed)
    table = read_table(text, source, required, importer.may_be_blank, renamed, na, known).assign(**fixed)
    notes = list(table.attrs["notes"])
    ignored = [name for name in table if name not in known]
    _check_units(table, ignored, importer, source)
    blank = [f"{count:,} in {name}" for name in table if name in known and (count := (table[name] == "").sum())]
    if "labels" in settings:
        table = _labeled(table, importer.labeled, _labels(settings["labels"]), source, notes)
    counts = [counted(len(table), "row"), counted(runs_of(table).nunique(), "run")]
    counts += [_levels(table[name], name) for name in (*importer.counted, "mind", "condition") if name in table]
    said = f"{source}: {', '.join(counts)}. Missing values: {', '.join(blank) or 'none'}."
    said += f" Columns ignored: {', '.join(ignored[:12]) or 'none'}{', and more' * (len(ignored) > 12)}."
    table = importer.prepare(table, source)
    return Read(table, " ".join([said, *notes, *table.attrs.get("left_out", [])]))


def _numbered(text: str) -> str:
    """A table without a header, under the numbers of its columns."""
    separator, rows = bare_rows(lines_of(text))
    width = next(filter(None, rows), "").count(separator) + 1
    return "\n".join([separator.join(str(k + 1) for k in range(width)), *rows])


def _check_units(table: pd.DataFrame, ignored: list[str], importer: Importer, source: str) -> None:
    """Rows that are counted apart and belong together, or the reverse, would give a false verdict."""
    units = [] if "run" in table else [name for name in (importer.unit, "run") if name and name not in table]
    for unit in units:
        if likely := [
            name for name in ignored if name in SYNONYMS[unit].split() and 1 < table[name].nunique() < len(table)
        ]:
            raise InputError(f"{source} has no column {unit}; add {unit}={likely[0]} if that is it, or else run=none")
    if "run" not in table:
        return
    stretches = (table["run"] != table["run"].shift()).cumsum()
    contents = pd.util.hash_pandas_object(table, index=False).groupby(stretches).agg(tuple)
    is_copy = contents.duplicated() & (contents.map(len) >= TELLING)
    faults = {
        "run is blank; if its cells were merged, fill each in": (table["run"] == "") & (table["run"] != "").any(),
        "this run's rows come a second time, as if two exports were joined": stretches.map(is_copy),
    }
    refuse_rows(source, faults)


def _shape(importer: Importer, text: str, source: str, renamed: Mapping[str, str]) -> tuple[str, ...]:
    """The first set of required columns that the table has. A refusal suggests how to name them."""
    lines = lines_of(text)
    headers = {shape: likeliest_header(lines, shape, renamed).names for shape in (importer.required, *importer.shapes)}

    def unfit(shape: tuple[str, ...]) -> tuple[float, float]:
        lacking = set(shape) - set(headers[shape])
        unguessed = [name for name in lacking if not _guess(name, list(headers[shape]))]
        return len(lacking) / len(shape), len(unguessed) / len(shape)

    shape = min(headers, key=unfit)
    present = [name for name in headers[shape] if name]
    if unseen := [theirs for name, theirs in renamed.items() if name not in present]:
        raise InputError(f"{source} has no column {unseen[0]}; it has {', '.join(present[:20])}")
    if not (lacking := [name for name in shape if name not in present]):
        return shape
    free = [name for name in present if name not in shape]
    wanted = dict.fromkeys([*lacking, *importer.optional])
    guesses = {name: _guess(name, free) for name in wanted if name not in present}
    hint = " ".join(f"{name}={guess or 'COLUMN'}" for name, guess in guesses.items() if guess or name in lacking)
    refusal = (
        f"{source} needs a header row with the columns {', '.join(shape)}; it lacks {', '.join(lacking)}, and has "
        f"{', '.join(present[:20])[:300] or 'none'}. Name yours on the command line, as in: {hint}."
    )
    raise InputError(f"{refusal} {importer.hint}".strip())


def _guess(name: str, free: list[str]) -> str:
    likely = [each for each in SYNONYMS.get(name, "").split() if each in free]
    found = likely or difflib.get_close_matches(name, free, 1, 0.8)
    return free.pop(free.index(found[0])) if found else ""


def _levels(column: pd.Series, name: str) -> str:
    values = [value for value in names(column).unique() if value]
    listed = f" ({', '.join(value[:30] for value in values)})" if len(values) <= 8 else ""
    return f"{counted(len(values), 'value')} of {name}{listed}"


def _labels(given: str) -> dict[str, str]:
    """From a table of `name` and `label`, or from NAME:LABEL,NAME:LABEL."""
    if ":" in given and not Path(given).exists():
        return {folded(name): label.strip() for name, _, label in (each.partition(":") for each in given.split(","))}
    table = read_table(read_text(Path(given)), given, ["name", "label"], ["label"], na="auto", data=["label"])
    table = table[table["label"] != ""]
    return dict(zip(table["name"].map(folded), table["label"], strict=True))


def _labeled(
    table: pd.DataFrame, columns: Mapping[str, str], labels: Mapping[str, str], source: str, notes: list[str]
) -> pd.DataFrame:
    table = table.assign(**{label: table[name].map(folded).map(labels) for name, label in columns.items()})
    is_known = table[list(columns.values())].notna().all(axis=1)
    if not is_known.any():
        raise InputError(f"labels= names no one in {source}")
    if not is_known.all():
        unlabeled = pd.concat([table.loc[table[label].isna(), name] for name, label in columns.items()]).unique()
        notes.append(
            f"Left out, for want of a label: {counted((~is_known).sum(), 'row')} of {', '.join(unlabeled[:5])}."
        )
    return table[is_known]
