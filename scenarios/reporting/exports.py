"""The tables that a folder offers to other programs."""

from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from ..store.folder import replacing
from ..store.stored import Parts

CSV_ROWS, HEADERLESS = 20_000, pyarrow.csv.WriteOptions(include_header=False)
FORMULA = r"^([=+\-@\t\r])"


def _is_text(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column.cat.categories if column.dtype == "category" else column) == "string"


def write_table(table: pd.DataFrame, file: BinaryIO) -> None:
    """As CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = [name for name in table if _is_text(table[name])]
    file.write((",".join(table.columns) + "\n").encode())
    for start in range(0, len(table), CSV_ROWS):
        rows = table.iloc[start : start + CSV_ROWS]
        safe = {name: rows[name].astype("string").str.replace(FORMULA, r"'\1", regex=True) for name in text}
        columns = pa.Table.from_pandas(rows.assign(**safe), preserve_index=False, nthreads=1)
        pyarrow.csv.write_csv(columns, file, HEADERLESS)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        write_table(table, file)


def write_parquet(parts: Parts, name: str, path: Path) -> None:
    """Part by part, since all the decisions of a large study may not fit in memory."""
    if schemas := [piece.schema for piece in parts.pieces(name)]:
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        with replacing(path) as draft, pq.ParquetWriter(draft, schema) as writer:
            for piece in parts.pieces(name):
                writer.write_table(pa.concat_tables([schema.empty_table(), piece], promote_options="permissive"))
