"""Turns as a table in a part. An answer can have any form, so it is held as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import pyarrow as pa

from ...cognition.question import Attempt
from ...sim.transcript import Turn

MESSAGE = pa.struct({"role": pa.string(), "content": pa.string()})
ATTEMPT = pa.struct({"reply": pa.string(), "thoughts": pa.string(), "fault": pa.string(), "tokens": pa.int64()})
SCHEMA = pa.schema(
    {
        **dict.fromkeys(["run", "condition", "agent", "number", "round"], pa.int64()),
        **dict.fromkeys(["arm", "mind", "name", "answer", "missing", "scored", "chances"], pa.string()),
        "messages": pa.list_(MESSAGE),
        "attempts": pa.list_(ATTEMPT),
    }
)


def table_of(turns: Sequence[Turn]) -> pa.Table:
    columns = {name: [getattr(turn, name) for turn in turns] for name in SCHEMA.names}
    columns["attempts"] = [[asdict(attempt) for attempt in turn.attempts] for turn in turns]
    columns["answer"] = [json.dumps(turn.answer, default=str) for turn in turns]
    columns["chances"] = [json.dumps(turn.chances) for turn in turns]
    return pa.table(columns, SCHEMA)


def turns_in(table: pa.Table) -> Iterator[Turn]:
    for batch in table.to_batches(max_chunksize=256):
        for row in batch.to_pylist():
            row["attempts"] = tuple(Attempt(**attempt) for attempt in row["attempts"])
            row["answer"] = json.loads(row["answer"])
            row["chances"] = json.loads(row["chances"])
            yield Turn(**row)
