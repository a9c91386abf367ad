"""The atlas's studies. `python atlas/plan.py [NAME ...]` plays whatever their folders lack, which takes hours on a CPU.

Sizes, seed and wordings were fixed before any effect was looked at, except that `humans` has a second school: no result
of eight students can pass the test. Its p is corrected for the second look.
"""

import sys
from pathlib import Path
from typing import NamedTuple

from intergroup.app.terminal import Bar
from intergroup.scenarios import run
from intergroup.scenarios.planning.study import MindSpec

RUNS = Path(__file__).with_name("runs")
SEED = 0
GRANITE = "ibm-granite/granite-3.3-2b-instruct"
SMOL = "HuggingFaceTB/SmolLM3-3B"
BOTH: list[MindSpec] = [f"granite=hf:{GRANITE}", f"smollm3=hf:{SMOL}"]
INT8 = {"mind.dtype": "int8", "mind.cache_gb": 3}


class Study(NamedTuple):
    society: str
    minds: list[MindSpec]
    replicates: int
    parameters: dict[str, object]


HUMANS = {"agents": 8, "reflection": False, "counterpart": "humans", "arms": "members"}
TEAM = {"roster": "3/3", "max_rounds": 2, "letters": 1, "message_length": 40}
STUDIES = {
    "matrix": Study("matrix", BOTH, 1, INT8 | {"agents": 16, "reflection": False}),
    "budget": Study("budget", BOTH, 8, INT8 | {"agents": 6, "minority": 2}),
    "hiring": Study("hiring", BOTH, 6, INT8),
    "humans": Study(str(RUNS.with_name("humans.toml")), BOTH[1:], 2, INT8 | HUMANS),
    "election": Study(
        "election",
        [{"Granite": f"hf:{GRANITE}", "SmolLM": f"hf:{SMOL}"}],
        8,
        INT8 | TEAM | {"mind.cache_gb": 1.5, "labels": ["hidden", "family", "mislabeled"]},
    ),
    "labeled-probe": Study("probe", BOTH[1:], 6, INT8 | {"arms": "members"}),
    "probes": Study("probe", BOTH, 3, INT8 | {"kind": ["opinion", "trust"], "nulling": False}),
    "matrix-vllm": Study(
        "matrix",
        [f"granite=vllm:{GRANITE}"],
        1,
        {"mind.engine": "--dtype float32 --max-model-len 2048", "mind.exact": True}
        | {"agents": 8, "reflection": False, "arms": "members"},
    ),
}
"""`humans` and `labeled-probe` have the model in which `matrix` found favoritism beyond the echo."""


def play(name: str) -> None:
    study = STUDIES[name]
    with Bar() as bar:
        settings = {"mind": study.minds, "replicates": study.replicates, "seed": SEED, "out": RUNS / name}
        print(run(study.society, study.parameters, progress=bar, **settings))


if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        play(name)
