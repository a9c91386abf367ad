"""Tables as people save them: any common separator, a title above the header, blank rows, stray spaces and case."""

import csv
import io
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import InputError

MAX_BYTES = 200_000_000
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
UNSEEN = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
"""What copying from a page leaves behind, without a trace on the screen."""
NARROW = {0xFEE0 + code: code for code in range(0x21, 0x7F)}


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8 (in a spreadsheet, as CSV UTF-8)") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_toml(text: str, source: str) -> dict[str, Any]:
    try:
        return {column_name(key): value for key, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        raise InputError(f"{source} is not valid TOML: {error}{_lookalike(line)}") from None


def _lookalike(line: str) -> str:
    """Names what a word processor puts in place of a space or a quote."""
    found = re.search(rf"[^\S \t\r]|[\u2018-\u201f\uff1d]|{UNSEEN.pattern}", line)
    return f"; that line has a {unicodedata.name(found[0], 'control character').lower()}" if found else ""


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def read_table(text: str, source: str, required: Sequence[str], may_be_blank: Sequence[str] = ()) -> pd.DataFrame:
    """The table whose header holds the `required` columns. Every cell is text, and the index is the line number."""
    lines = io.StringIO(UNSEEN.sub("", text), newline=None).readlines()
    start, separator = _find_header(lines, source, required)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    rows = {}
    try:
        header = [column_name(cell) for cell in next(reader)]
        for row in reader:
            line, cells = start + reader.line_num, [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise InputError(f"{source}, line {line}: {len(cells)} cells under a header of {len(header)}")
            if any(cells) and [column_name(cell) for cell in cells] != header:
                rows[line] = (cells + [""] * len(header))[: len(header)]
    except csv.Error as error:
        raise InputError(f"{source}, line {start + reader.line_num}: {error}") from None
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{source} has two columns called {twice[0]}")
    if not rows:
        raise InputError(f"{source} has a header and no rows")
    table = pd.DataFrame(list(rows.values()), index=pd.Index(rows), columns=pd.Index(header))
    for name in required:
        if name not in may_be_blank and (blank := table.index[table[name] == ""]).size:
            raise InputError(f"{source}, line {blank[0]}: {name} is blank")
    return table.drop(columns="", errors="ignore")


def _find_header(lines: list[str], source: str, required: Sequence[str]) -> tuple[int, str]:
    found, closest = [], set()
    for start, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            present = {column_name(cell) for cell in cells} & set(required)
            closest = max(closest, present, key=len)
            if len(present) == len(required):
                found.append((start, separator))
    if not found:
        lacking = ", ".join(name for name in required if name not in closest)
        raise InputError(f"{source} needs a header row with the columns {', '.join(required)}; it lacks {lacking}")
    return found[0]


def names(column: pd.Series) -> pd.Series:
    """Spellings that differ only in case, spacing, full-width letters or a last period become the first of them."""
    return column.groupby(column.map({name: _folded(name) for name in column.unique()})).transform("first")


def _folded(name: str) -> str:
    words = unicodedata.normalize("NFC", name).translate(NARROW).casefold().split()
    return " ".join(words).removesuffix(".") or name


def numbers(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """A column of numbers with a decimal point or comma; a blank is NaN."""
    cells = table[name].str.replace("\N{MINUS SIGN}", "-")
    thousands = cells.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
    if thousands.any() and not (cells.str.contains(",") & ~thousands).any():
        line = cells.index[thousands][0]
        raise InputError(f"{source}, line {line}: the comma in {name} {cells[line]!r} may mark decimals or thousands")
    values = pd.Series(pd.to_numeric(cells.str.replace(",", "."), errors="coerce"), dtype=float)
    if (bad := cells.index[~values.abs().lt(float("inf")) & (cells != "")]).size:
        raise InputError(f"{source}, line {bad[0]}: {name} {cells[bad[0]]!r} is not a number")
    return values


def whole_numbers(table: pd.DataFrame, name: str, source: str, low: int, high: int) -> pd.Series:
    values = numbers(table, name, source)
    if (bad := values.index[values.notna() & ~(values.between(low, high) & (values % 1 == 0))]).size:
        raise InputError(
            f"{source}, line {bad[0]}: {name} {table[name][bad[0]]} is not a whole number from {low} to {high}"
        )
    return values


def flags(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """A column of yes and no as 1 and 0; a blank is NaN."""
    words = dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y"], 1.0) | dict.fromkeys(
        ["0", "0.0", "0,0", "false", "no", "n"], 0.0
    )
    values = table[name].str.casefold().map(words).astype(float)
    if (bad := values.index[values.isna() & (table[name] != "")]).size:
        raise InputError(f"{source}, line {bad[0]}: {name} {table[name][bad[0]]!r} is not true, false, yes, no, 1 or 0")
    return values


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as dicts, with None for a blank."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
