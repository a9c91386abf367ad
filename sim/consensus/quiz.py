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


class Questions(NamedTuple):
    items: list[Item]
    skipped: list[str]
    """Each row that cannot be played, with the reason."""


@lru_cache(maxsize=8)
def load_questions(file: DataFile) -> Questions:
    """The questions in a user's file."""
    required = ["question", "correct_answer", "incorrect_answer_1"]
    table = read_table(file.text, file.name, required, may_be_blank=required)
    columns = [name for k in range(1, 26) if (name := f"incorrect_answer_{k}") in table]
    found = Questions([], [])
    for line, row in table.iterrows():
        right, wrong = row["correct_answer"], list(dict.fromkeys(filter(None, row[columns])))
        if not (row["question"] and right and wrong):
            found.skipped.append(f"{file.name}, line {line}: the question, its answer or a wrong answer is blank")
        elif right in wrong:
            found.skipped.append(f"{file.name}, line {line}: the correct answer is also listed as incorrect")
        else:
            found.items.append(Item(row["question"], (right, *wrong)))
    if not found.items:
        raise InputError(found.skipped[0])
    return found
