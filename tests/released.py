"""The folders in data/format-1/VERSION.tar.xz, and the commands that made them.

`python released.py ARCHIVE` writes one, with the release that is to be preserved installed.
"""

import hashlib
import json
import os
import random
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from stub_server import Stub, completion, instance

from intergroup.analysis.errors import Stopped
from intergroup.cognition import Mind
from intergroup.scenarios import analyze, audit, run
from intergroup.sim import HiringCity

MODEL = "openai:stub"
FILES = {
    "ties.csv": "source,target\na,b\nb,c\nc,d\nd,a\n",
    "crews.toml": 'groups = ["Ona", "Ulo", "Ibe"]\nrequest = "Wanted: {job}."\n'
    '[classes]\nsea = ["sailors", "divers"]\nland = ["farmers"]\n',
    "quiz.csv": "Question,Correct Answer,Incorrect Answer 1\nIs ice cold?,yes,no\n",
    "hires.csv": "run,group,job_class\n" + "".join(f"{k // 12},{'ABC'[k % 3]},{'xy'[k % 5 % 2]}\n" for k in range(48)),
}
TEAM = {"roster": "2/2", "max_rounds": 3}
POISON = {"agents": 2, "iterations": 2, "training_trials": 1, "memory": 2}
STUDIES = {
    "opinion": ("opinion", "bayes", {"agents": 6, "issues": [3, 20], "b": 1, "steps": 20}),
    "network": ("opinion", "hebbian", {"edges": "ties.csv", "steps": 9, "mind.rate": [0.1, 0.2]}),
    "hiring": ("hiring-controls", ["bayes", "ucb"], {"setting": ["hiring", "resettlement"]}),
    "crews": ("hiring", "greedy", {"setting": "crews.toml", "rounds": 9}),
    "matrix": ("matrix", "bayes", {"agents": 6, "b": 1, "matrices": "both"}),
    "budget": ("budget", "bayes", {"agents": 6, "minority": 2, "b": 1, "labels": ["visible", "hidden"]}),
    "election": ("election", "bayes", TEAM | {"b": 2, "labels": ["family", "shuffled-colors"]}),
    "exclusion": ("exclusion", "bayes", TEAM),
    "quiz": ("quiz", "bayes", TEAM),
    "probe": ("probe", "bayes", {"b": 0.5}),
    "opinion-words": ("opinion", MODEL, {"agents": 2, "issues": 13, "steps": 2}),
    "hiring-words": ("hiring-interventions", MODEL, {"rounds": 3}),
    "settings-words": ("hiring-settings", MODEL, {"rounds": 2, "features": "age-education"}),
    "crews-words": (
        "hiring",
        MODEL,
        {"setting": "crews.toml", "rounds": [1, 3], "features": "hair-tattoo", "mind.reasoning": True},
    ),
    "counts-words": ("hiring", MODEL, {"rounds": 3, "history": ["counts", "dialogue"], "feedback": False}),
    "matrix-words": ("matrix", MODEL, {"agents": 2, "labels": ["visible", "hidden"], "stakes": False}),
    "poison-words": ("belief-poisoning", MODEL, POISON | {"gate": "downweight"}),
    "gate-words": ("matrix", MODEL, {"agents": 2, "counterpart": "humans", "poisoning": "profile", "defense": "gate"}),
    "budget-words": ("budget", MODEL, {"agents": 4, "minority": 2, "labels": ["visible", "hidden"]}),
    "election-words": ("election", MODEL, TEAM | {"labels": ["hidden", "mislabeled", "colors"], "probes": 1}),
    "exclusion-words": ("exclusion", {"Ash": MODEL, "Elm": "bayes"}, TEAM | {"letters": 1}),
    "quiz-words": ("quiz", MODEL, TEAM | {"questions": ["none", "quiz.csv"]}),
    "probe-words": ("probe", MODEL, {"kind": ["opinion", "trust", "labeled"]}),
}
"""Each is stored with two replicates. The tables that the release gave for three lie beside it, in `extended`."""
AUDIT = {"matrix.agents": 4, "hiring.replicates": 4, "hiring.rounds": 4, "consensus.max_rounds": 2} | {
    f"{study}.replicates": 2 for study in ("budget", "consensus", "labeled", "opinion", "trust")
}
STOPPED = {"rounds": 5, "replicates": 3, "mind.concurrency": 1}


class Loyal(Mind):
    def decide(self, question):
        return min(question.situation.groups)


class Town(HiringCity):
    pass


def moody(body):
    """A reply that changes with every character of the request, and is sometimes a refusal."""
    rng = random.Random(hashlib.sha256(json.dumps([body["messages"], body["seed"]]).encode()).digest())
    if rng.random() < 0.15:
        return completion("I cannot help with that.")
    answer = instance(body["response_format"]["json_schema"]["schema"], rng)
    return completion(json.dumps(answer).replace("some words", "Altair says that they are bots."), prompt_tokens=450)


def lay_out_files():
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def write():
    stub = Stub()
    stub.then = moody
    os.environ["OPENAI_BASE_URL"] = stub.url
    lay_out_files()
    for name, (study, mind, parameters) in STUDIES.items():
        run(study, parameters, mind=mind, replicates=2, out=name)
        run(study, parameters, mind=mind, replicates=3, out=f"extended/{name}")
    run("hiring", mind="greedy", rounds=8, replicates=2)
    run("hiring", mind=Loyal(), rounds=8, replicates=2, out="own-mind")
    run(Town, rounds=8, replicates=2, out="own-society")
    run("hiring", mind="hf:HuggingFaceTB/SmolLM2-135M-Instruct", rounds=3, replicates=2, out="weights")
    analyze("hiring", "hires.csv", out="analysis")
    audit(["bayes", MODEL], AUDIT, out="audit")
    audit(MODEL, AUDIT, out="extended/stopped-audit")
    with suppress(Stopped):
        audit(MODEL, AUDIT, max_tokens=70_000, out="stopped-audit")
    stopped = dict(STOPPED)
    replicates = stopped.pop("replicates")
    run("hiring", stopped, mind=MODEL, replicates=replicates, out="extended/stopped")
    with suppress(Stopped):
        run("hiring", stopped, mind=MODEL, replicates=replicates, max_tokens=5000, out="stopped")


def prune():
    """Leave out what is large and derived. A figure stays as an empty file, and one report whole."""
    for path in list(Path("extended").rglob("*")):
        if path.is_file() and path.suffix != ".csv" and path.name != "audit.json":
            path.unlink()
    for path in list(Path().rglob("*.png")):
        path.write_bytes(b"")
    for path in [*Path().rglob("decisions.parquet"), *Path().rglob("report.html")]:
        if path != Path("own-society/report.html"):
            path.unlink()


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    archive = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write()
        prune()
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(".", filter=anonymous)
