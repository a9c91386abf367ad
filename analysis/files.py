"""Users' files as text. A table in another format comes back as CSV, so that one reader serves them all."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa

from .errors import InputError

MAX_BYTES = 200_000_000


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or Excel's Windows-1252; or a table in xlsx, JSON Lines or Parquet."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    suffix = path.suffix.lower()
    try:
        if suffix == ".xlsx":
            return _sheet(content, path)
        if suffix == ".parquet":
            return as_csv(pd.read_parquet(io.BytesIO(content)))
        if suffix in (".jsonl", ".ndjson"):
            lines = filter(str.strip, _decoded(content).split("\n"))
            return as_csv(pd.DataFrame([json.loads(line) for line in lines], dtype=object))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, OSError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise InputError(f"cannot read {path} as {suffix[1:]}: {str(error)[:200]}") from None
    if suffix in (".xls", ".ods", ".numbers", ".sav", ".dta", ".rds"):
        raise InputError(f"{path} is in a format that cannot be read; save it as xlsx or CSV")
    return _decoded(content)


def _decoded(content: bytes) -> str:
    from bs4 import UnicodeDammit

    if not content:
        return ""
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return io.StringIO(text, newline=None).read()


def _sheet(content: bytes, path: Path) -> str:
    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES // 10**6} MB; save it as CSV")
    sheets = pd.read_excel(io.BytesIO(content), sheet_name=None, header=None, dtype=str, keep_default_na=False)
    filled = {name: sheet for name, sheet in sheets.items() if not sheet.empty}
    if len(filled) != 1:
        raise InputError(f"{path} needs one sheet with a table, and has {', '.join(map(str, filled)) or 'none'}")
    return next(iter(filled.values())).to_csv(index=False, header=False)


def as_csv(table: pd.DataFrame) -> str:
    """An index with a name holds data too."""
    named = [name for name in table.index.names if name is not None and name not in table.columns]
    return (table.reset_index(named) if named else table).to_csv(index=False)
