"""Tables as people save them: any common separator, a title above the header, blank rows, stray spaces and case."""

import io
import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from .cells import Header, column_name, likeliest_header, rows_under
from .errors import InputError

NOT_AVAILABLE = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
CODES = [99, 999, 9999]
UNSEEN = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
"""What copying from a page leaves behind, without a trace on the screen."""
NARROW = {0xFEE0 + code: code for code in range(0x21, 0x7F)}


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


def lines_of(text: str) -> list[str]:
    return io.StringIO(UNSEEN.sub("", text), newline=None).readlines()


def read_table(
    text: str,
    source: str,
    required: Sequence[str],
    may_be_blank: Sequence[str] = (),
    renamed: Mapping[str, str] | None = None,
    na: str = "name",
    data: Sequence[str] = (),
) -> pd.DataFrame:
    """The table whose header holds the `required` columns. Every cell is text, and the index is the line number.

    `renamed` has the user's names for ours. In the `data` columns, a bare NA is a `name`, is `missing`, or with `auto`
    is told by what else is there; and further header rows are left out, which `attrs["notes"]` then says.
    """
    lines = lines_of(text)
    header = likeliest_header(lines, required, renamed or {})
    if lacking := ", ".join(name for name in required if name not in header.names):
        raise InputError(f"{source} needs a header row with the columns {', '.join(required)}; it lacks {lacking}")
    if twice := [name for name in header.names if name and header.names.count(name) > 1]:
        raise InputError(f"{source} has two columns called {twice[0]}")
    table = _cells(header, lines, source)
    columns = [name for name in table if name in data and name not in ("text", "message")]
    extra = _more_headers(table[columns])
    table = table.drop(extra)
    was_na = _blank_na(table, columns if na != "name" else [], lines, source, is_sure=na == "missing")
    was_coded = _blank_codes(table, columns if na != "name" else [], source, is_sure=na == "missing")
    for name in required:
        if name not in may_be_blank and (blank := table.index[table[name] == ""]).size:
            hint = "; NA is taken for a missing value, and if it is a name, add na=name" if name in was_na else ""
            raise InputError(f"{source}, line {blank[0]}: {name} is blank{hint}")
    notes = [f"Line {line} was taken for a further header." for line in extra]
    notes += [f"NA in {name} was taken for a missing value." for name in was_na]
    table.attrs["notes"] = notes + [f"{code} was taken for a missing value." for code in was_coded]
    return table


def _cells(header: Header, lines: Sequence[str], source: str) -> pd.DataFrame:
    """Without blank rows, the header where it comes again, and the names that R's write.table puts before each row."""
    _, heading = next(rows_under(header._replace(line=-1), lines[header.line : header.line + 1], source))
    rows = {line: cells for line, cells in rows_under(header, lines, source) if any(cells)}
    width = len(header.names)
    if all(
        len(cells) == width + 1 and lines[line - 1][0] == '"' and cells[0].isdigit() for line, cells in rows.items()
    ):
        rows = {line: cells[1:] for line, cells in rows.items()}
    kept = {}
    for line, cells in rows.items():
        if any(cells[width:]):
            raise InputError(f"{source}, line {line}: {len(cells)} cells under a header of {width}")
        if any(column_name(one) != column_name(other) for one, other in zip(cells, heading, strict=False)):
            kept[line] = (cells + [""] * width)[:width]
    if not kept:
        raise InputError(f"{source} has a header and no rows")
    table = pd.DataFrame(list(kept.values()), index=pd.Index(kept), columns=pd.Index(header.names))
    return table.drop(columns="", errors="ignore")


def _more_headers(table: pd.DataFrame) -> list[int]:
    """Survey tools put a question's text, and its id, under the header. Each is unlike all else in its column."""
    repeating = [name for name in table if table[name].iloc[2:].nunique() <= len(table) / 8]
    found = []
    for line, row in table.head(2).iterrows():
        is_alone = all(row[name] and (table[name] == row[name]).sum() == 1 for name in repeating)
        has_words = any(len(row[name].split()) > 2 for name in repeating)
        if any("ImportId" in cell for cell in row):
            return list(table.index[table.index <= line])
        if len(repeating) > 1 and is_alone and has_words and len(found) == table.index.get_loc(line):
            found.append(line)
    return found


def _blank_na(
    table: pd.DataFrame, columns: Sequence[str], lines: Sequence[str], source: str, is_sure: bool
) -> list[str]:
    """Blank what R and others write for a missing value, and say where. R quotes a name, and leaves its own NA bare."""
    changed = []
    for name in columns:
        suspects = table.index[table[name].isin(NOT_AVAILABLE)]
        bare = [line for line in suspects if is_sure or f'"{table.at[line, name]}"' not in lines[line - 1]]
        if not bare:
            continue
        others = table.loc[~table[name].isin([*NOT_AVAILABLE, ""]), name]
        is_from_r = len(others) and f'"{others.iloc[0]}"' in lines[others.index[0] - 1]
        is_like_them = len(others) and others.str.fullmatch("[A-Z]{2,4}").all() and table.at[bare[0], name] == "NA"
        if is_like_them and not (is_sure or is_from_r):
            raise InputError(
                f"{source}, line {bare[0]}: NA in {name} may be a name like {others.iloc[0]}, or a missing value; "
                "add na=name or na=missing"
            )
        table.loc[bare, name] = ""
        changed.append(name)
    return changed


def _blank_codes(table: pd.DataFrame, columns: Sequence[str], source: str, is_sure: bool) -> list[str]:
    """Surveys write -99 or the like for no answer. Among names, or numbers far smaller, it has to be asked about."""
    changed = []
    for name in columns:
        values = pd.to_numeric(table[name], errors="coerce")
        is_code = values.abs().isin(CODES)
        others = values[~is_code & (table[name] != "")].abs().fillna(0)
        if not (is_code.any() and len(others) and others.max() < values[is_code].abs().min() / 4):
            continue
        found = f"{table.at[is_code.idxmax(), name]} in {name}"
        if not is_sure:
            raise InputError(
                f"{source}, line {is_code.idxmax()}: {found} may stand for a missing value; "
                "add na=missing, or na=name to keep it"
            )
        table.loc[is_code, name] = ""
        changed.append(found)
    return changed


def refuse_rows(source: str, faults: Mapping[str, pd.Series]) -> None:
    """Name the first line that has one of the `faults`, each of which marks its rows."""
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"{source}, line {rows.idxmax()}: {fault}")


def runs_of(table: pd.DataFrame) -> pd.Series:
    """Each row's run. Without that column, there is one."""
    return names(table["run"]) if "run" in table else pd.Series("1", table.index)


def names(column: pd.Series) -> pd.Series:
    """Spellings that differ only in case, spacing, full-width letters or a last period become the first of them.

    So do 8 and 8.0, which is how pandas writes a whole number in a column that has a blank.
    """
    return column.groupby(column.map({name: folded(name) for name in column.unique()})).transform("first")


def folded(name: str) -> str:
    """What all spellings of one name have in common."""
    words = unicodedata.normalize("NFC", name).translate(NARROW).casefold().split()
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", " ".join(words).removesuffix(".")) or name


def numbers(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """A column of numbers with a decimal point or comma; a blank is NaN."""
    cells = table[name].str.replace("\N{MINUS SIGN}", "-").replace(NOT_AVAILABLE, "")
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
