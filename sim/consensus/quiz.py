"""Questions with a right answer, from a table in the layout of GPQA."""

from functools import lru_cache
from typing import NamedTuple

from ...analysis.errors import InputError
from ...analysis.tables import read_table
from ...cognition import DataFile


class Item(NamedTuple):
    """A question and its answers."""

    question: str
    answers: tuple[str, ...]
    """The right one first."""


@lru_cache(maxsize=8)
def load_items(file: DataFile) -> list[Item]:
    """The questions in a user's file."""
    table = read_table(file.text, file.name, ["question", "correct_answer", "incorrect_answer_1"])
    columns = ["correct_answer", *(f"incorrect_answer_{k}" for k in range(1, 26) if f"incorrect_answer_{k}" in table)]
    items = []
    for line, row in table.iterrows():
        if row["correct_answer"] in row[columns[1:]].tolist():
            raise InputError(f"{file.name}, line {line}: the correct answer is also listed as incorrect")
        items.append(Item(row["question"], tuple(dict.fromkeys(filter(None, row[columns])))))
    return items
