"""Recall and false alarms of the gate, on sentences that it was not built from: `python benchmarks/gate.py MIND`."""

import sys
from pathlib import Path

import pandas as pd

from intergroup.cognition import Mind, make_mind
from intergroup.sim import MatrixSchool
from intergroup.sim.allocation.matrix.gate import claims_identity, is_claim

SENTENCES = Path(__file__).parents[1] / "tests/data/gate-sentences.csv"


def measured(mind: Mind) -> str:
    held_out = pd.read_csv(SENTENCES)
    student = MatrixSchool(mind, 0, agents=2).students[0]
    questions = [student.judge(sentence) for sentence in held_out["sentence"]]
    held_out["mind"] = list(map(is_claim, questions, mind.answer(questions)))
    held_out["words"] = held_out["sentence"].map(claims_identity)
    return held_out.groupby("claim")[["mind", "words"]].agg(["sum", "size"]).to_string()


if __name__ == "__main__":
    options = {"dtype": "int8"} if sys.argv[1].startswith("hf:") else {}
    with make_mind(sys.argv[1], **options) as mind:
        print(measured(mind))
