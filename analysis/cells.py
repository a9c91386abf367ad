"""From a table's text to its rows of cells: the header, the separator, and quotation marks."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .errors import InputError
from .files import MAX_BYTES

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
csv.field_size_limit(MAX_BYTES)


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().removeprefix("#").strip().casefold())


class Header(NamedTuple):
    line: int
    """From 0."""
    separator: str
    names: list[str]


def likeliest_header(lines: Sequence[str], required: Sequence[str], renamed: Mapping[str, str]) -> Header:
    """The first of the top lines that has most of the `required` columns or, if none has any, most cells.

    `renamed` has a user's name for each of our columns. It goes before any column that has our name already.
    """
    ours = {name: f"their_{name}" for name in renamed} | {column_name(theirs): name for name, theirs in renamed.items()}
    headers = [
        Header(start, separator, [ours.get(name, name) for name in map(column_name, cells)])
        for start, line in enumerate(lines[:HEADER_WITHIN])
        for separator in SEPARATORS
        for cells in csv.reader([line[:200_000]], delimiter=separator, skipinitialspace=True)
    ]

    def fit(header: Header) -> tuple[int, int]:
        found = len(set(required) & set(header.names))
        return found, 0 if found else len(header.names)

    return max(headers, key=fit, default=Header(0, ",", []))


def bare_rows(lines: Sequence[str]) -> tuple[str, list[str]]:
    """The separator and the lines of a list that may have no header. Comments, after # or %, become blank lines."""
    rows = ["" if line.lstrip()[:1] in "#%" else line.strip() for line in lines]
    first = next(filter(None, rows), "")
    if separator := next((each for each in SEPARATORS if each in first), None):
        return separator, rows
    return "\t", ["\t".join(row.split()) for row in rows]


def rows_under(header: Header, lines: Sequence[str], source: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its line's number. A quotation mark that would swallow whole rows is taken for part of the text."""
    body = lines[header.line + 1 :]
    if all(line.count(header.separator) == len(header.names) - 1 for line in body if line.strip()):
        for number, line in enumerate(body, header.line + 2):
            yield number, [_unquoted(cell.strip()) for cell in line.split(header.separator)]
        return
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    firsts, start = set(), header.line + 2
    try:
        for cells in reader:
            firsts.update(cells[:1])
            inner = (line.split(header.separator) for cell in cells for line in cell.split("\n")[1:])
            if any(len(parts) == len(header.names) and parts[0] in firsts for parts in inner):
                raise csv.Error("a quotation mark here runs on over the rows below; remove it, or double it")
            yield header.line + 1 + reader.line_num, [cell.strip() for cell in cells]
            start = header.line + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, line {start}: {error}") from None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if re.fullmatch(r'"([^"]|"")*"', cell) else cell
