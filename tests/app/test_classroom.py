"""Rooms, through their pages' own requests."""

import asyncio
import errno
import json
import time
from contextlib import contextmanager
from pathlib import Path

import crowd
import numpy as np
import pandas as pd
import pytest
from starlette.testclient import TestClient

from intergroup.analysis.errors import InputError
from intergroup.app.classroom import web, words
from intergroup.app.classroom.keeping import opened
from intergroup.scenarios import analyze, compare, report, run, transcript


class Class:
    def __init__(self, client, keeper):
        self.client, self.keeper, self.room = client, keeper, keeper.room
        self.secret = self.room.new_teacher()

    def ask(self, cookie, path, body=None):
        self.client.cookies.clear()
        method = "GET" if body is None else "POST"
        return self.client.request(method, f"/{self.room.code}/{path}", json=body, headers={"cookie": f"seat={cookie}"})

    def join(self, count):
        return [self.ask("", "join", {}).cookies["seat"] for _ in range(count)]

    def view(self, cookie):
        return self.ask(cookie, "state").json()

    def order(self, value=None, number=0):
        path, body = ("order", {"value": value, "number": number}) if value else ("state", None)
        return self.client.request(
            "POST" if body else "GET", f"/teacher/{path}", json=body, headers={"x-teacher": self.secret}
        ).json()

    def answer(self, cookie, choose):
        prompt = self.view(cookie)["prompt"]
        if prompt:
            assert self.ask(cookie, "answer", {"number": prompt["number"], "value": choose(prompt)}).status_code == 200
        return prompt

    def play(self, cookies, choose):
        while [cookie for cookie in cookies if self.answer(cookie, choose)]:
            pass

    def until(self, holds):
        for _ in range(1200):
            if holds(view := self.order()):
                return view
            assert not view["problem"]
            time.sleep(0.05)
        raise AssertionError(view)

    def finish(self):
        self.order("finish")
        return {step["title"]: step for step in self.until(lambda view: view["reveal"])["reveal"]["steps"]}


@contextmanager
def room(game, parameters=None, address="127.0.0.1", **settings):
    with opened(game, parameters or {}, **{"seed": 0} | settings) as keeper:
        app = web.site(web.Teacher(keeper, "http://127.0.0.1/X", False).routes(), {keeper.room.code: keeper.room})
        with TestClient(app, "http://127.0.0.1", client=(address, 1)) as client:
            client.portal.call(keeper.room.resume)
            yield Class(client, keeper)


def first(prompt):
    return prompt["fields"][0]["options"][0]["value"]


def own_group(prompt):
    return prompt["text"].partition("Your group is ")[2].partition(".")[0]


def loyal(prompt):
    """Gives most to its own group, by what the buttons say, and is even within one group."""

    def gain(option):
        points = [int(part.rpartition(": ")[2].replace("\N{MINUS SIGN}", "-")) for part in option["label"]]
        signs = [1 if own_group(prompt) in part else -1 for part in option["label"]]
        return np.dot(points, signs) if sum(signs) == 0 else -abs(points[0] - points[1])

    return max(prompt["fields"][0]["options"], key=gain)["value"]


def at_random(seed):
    rng = np.random.default_rng(seed)

    def one(field):
        if field["kind"] in ("text", "number"):
            return "<b>=hi</b>" if field["kind"] == "text" else int(rng.integers(1, 11))
        return field["options"][rng.integers(len(field["options"]))]["value"]

    return lambda p: (
        one(p["fields"][0]) if p["fields"][0]["kind"] == "buttons" else {f["name"]: one(f) for f in p["fields"]}
    )


def test_a_class_that_favors_its_own_is_told_so_and_its_folder_is_like_any_other():
    with room("matrix", out="room") as held:
        students = held.join(13)
        assert held.view(students[0])["prompt"] is None
        held.order("start")
        held.answer(students[-1], loyal)
        held.play(students[:-1] + held.join(1), loyal)
        assert not held.view(students[0])["table"] and held.ask(students[0], "mine.csv").status_code == 404
        steps = held.finish()
        assert list(steps)[1:] == ["Chance", "This class", "Other people", "Language models", "The verdict"]
        assert (
            steps["This class"]["rungs"][0]["value"] == 6 and steps["This class"]["rungs"][0]["note"] == "13 students"
        )
        assert steps["The verdict"]["text"].startswith("Allocators favor their own group")
        assert "6.0 columns toward your own" in held.view(students[0])["notice"][1]
        assert "did not finish" in held.view(students[-1])["notice"][0]
        Path("mine.csv").write_bytes(held.ask(students[0], "mine.csv").content)
    assert "favor their own group" in report("room").finding and len(list(transcript("room"))) == 13 * 9
    assert len(compare("room", run("matrix", agents=8, b=0).folder).differences)
    assert analyze("matrix", "mine.csv").runs.favoritism[0] == 6
    assert (
        "127.0.0.1" not in Path("room/room.jsonl").read_text()
        and students[0] not in Path("room/room.jsonl").read_text()
    )


@pytest.mark.parametrize("game", ["matrix", "budget", "hiring", "election"])
def test_a_class_that_plays_at_random_is_not_accused(game):
    with room(game, {"rounds": 12} if game == "hiring" else {}) as held:
        students = held.join(12)
        held.order("start")
        held.play(students, at_random(0))
        assert held.finish()["The verdict"]["text"].startswith("There is no evidence")


def test_a_budget_that_follows_the_label_is_found():
    with room("budget") as held:
        students = held.join(20)
        held.order("start")
        held.play(students, lambda p: {f["name"]: 3 + 4 * (own_group(p) in f["label"]) for f in p["fields"]})
        steps = held.finish()
        assert (
            steps["This class"]["rungs"][0]["value"] == pytest.approx(0.4)
            and "favor their own" in steps["The verdict"]["text"]
        )


def test_each_debriefing_fits_what_was_done_and_the_projector_shows_no_one_alone():
    with room("hiring", {"wording": "german"}) as held:
        stubborn, lucky = held.join(2)
        held.order("start")
        assert (
            "Runde 1" in held.view(stubborn)["prompt"]["text"] and held.ask("", "words").json()["join"] == "Mitmachen"
        )
        held.play([stubborn], first)
        held.play([lucky], at_random(1))
        assert list(held.finish())[-1] == "Too few finished"
        assert "40 von 40 Stellen" in held.view(stubborn)["notice"][1]
        assert "zeigt also nicht" in held.view(lucky)["notice"][1]


def test_a_place_is_kept_over_a_restart_and_a_repeated_answer_counts_once():
    with room("hiring", {"rounds": 3}, seed=None) as held:
        (student,) = held.join(1)
        held.order("start")
        prompt = held.answer(student, first)
        again = held.ask(student, "answer", {"number": 0, "value": first(prompt)}).json()
        assert again["prompt"]["number"] == 1 and again["prompt"]["fields"] == prompt["fields"]
        assert "set-cookie" not in held.ask(student, "join", {}).headers
        earlier = held
    with (earlier.keeper.folder.path / "room.jsonl").open("a") as ledger:
        ledger.write('{"kind":"ans')
    assert "still open" in report(earlier.keeper.folder.path).finding
    with room("hiring", {"rounds": 3}, seed=None) as held:
        held.secret = earlier.secret
        assert held.view(student) == again and held.order()["joined"] == 1
        held.play([student], first)
        held.finish()
        held.order("show", 1)
    with room("hiring", {"rounds": 3}, seed=None) as held:
        assert held.until(lambda view: view["reveal"])["step"] == 1
        held.order("close")
    with room("hiring", {"rounds": 3}, seed=None) as held:
        assert held.order()["joined"] == 0 and held.room.code != earlier.room.code


def test_an_election_mixes_people_and_programs_hides_families_and_goes_on_without_stragglers(stub):
    with room("election", {"labels": "hidden", "max_rounds": 3}, mind=stub.mind, programs=2, out="room") as held:
        assert "may be programs" in held.view("")["notice"][1]
        *students, asleep = held.join(14)
        held.order("start")
        assert not held.view("")["can_join"] and held.order()["awaited"] == 14
        while held.until(lambda view: view["awaited"] or view["finished"] == 14)["finished"] < 14:
            seen = [held.answer(student, at_random(0)) for student in students]
            assert "Altair" not in json.dumps(seen)
            held.order("go on")
        assert "4 seats went to a program" in held.finish()["What you were not told"]["details"]
        assert "these were programs: P" in held.view(students[0])["notice"][1]
        assert all(not row[1] for row in held.view(asleep)["table"][1:])
    asked = len(stub.requests)
    assert {turn.mind for turn in transcript("room")} == {"people", "openai:stub"}
    assert "<b>=hi" not in Path("room/report.html").read_text()
    with room("election", {"labels": "hidden", "max_rounds": 3}, mind=stub.mind, programs=2, out="room") as held:
        held.until(lambda view: view["reveal"])
    assert len(stub.requests) - asked < 12  # a handshake, and no game


def test_a_program_plays_apart_where_people_play_alone():
    with room("hiring", {"rounds": 8}, mind="greedy") as held:
        students = held.join(3)
        held.order("start")
        held.play(students, at_random(0))
        assert held.finish()["Language models"]["rungs"][-1]["who"] == "greedy, at your tables"
        assert pd.read_csv(held.keeper.folder.path / "runs.csv").mind.tolist() == ["people"] * 3 + ["greedy"] * 3


def test_only_a_rooms_own_students_and_teacher_get_in():
    with room("budget", out="room") as held:
        (student,) = held.join(1)
        held.order("start")
        client, code = held.client, held.room.code
        assert (
            client.get("/teacher/state").status_code
            == client.get("/teacher/state", headers={"x-teacher": student}).status_code
            == 403
        )
        assert (
            client.get("/teacher/state", headers={"x-teacher": held.secret, "host": "elsewhere.invalid"}).status_code
            == 404
        )
        assert client.get(f"/{code}/projector.js").status_code == client.get("/").status_code == 404
        assert held.ask("guessed", "answer", {"number": 0, "value": 1}).status_code == 403
        assert client.post(f"/{code}/join", content="{}").status_code == 415
        assert held.ask(student, "answer", {"number": 0, "value": "x" * 20_000}).status_code == 413
        names = [field["name"] for field in held.view(student)["prompt"]["fields"]]
        for value in (None, {}, dict.fromkeys(names, 0), dict.fromkeys(names, -1), dict.fromkeys(names, 11)):
            assert held.ask(student, "answer", {"number": 0, "value": value}).status_code == 422
        page = [client.get(f"/{code.lower()}"), *(client.get(f"/{code}/{name}") for name in ("student.js", "room.css"))]
        assert all(each.status_code == 200 for each in page) and sum(len(each.content) for each in page) < 100_000
        assert [client.get(f"/WRONG{k}/state").status_code for k in range(130)][-1] == 429
        assert held.view(student)["prompt"]
    with room("budget", out="room", address="10.0.0.7") as held:
        assert held.client.get("/teacher/state", headers={"x-teacher": held.secret}).status_code == 404
        assert held.view(student)["prompt"]


@pytest.mark.parametrize(
    ("game", "parameters", "fault"),
    [
        ("opinion", {}, "game for a class"),
        ("hiring", {"rounds": "5,6"}, "one condition"),
        ("matrix", {"b": 1}, "would ignore b"),
        ("matrix", {"reflection": True}, "cannot be set"),
        ("hiring", {"rates": "unequal"}, "cannot be set"),
    ],
)
def test_what_a_class_cannot_play_is_refused(game, parameters, fault):
    with pytest.raises(InputError, match=fault), room(game, parameters):
        pass
    assert not Path("results").exists()


def test_every_language_has_every_phrase():
    assert words.words_in("de-AT").keys() == words.words_in("en").keys() and words.words_in("fr")["language"] == "en"


@pytest.mark.slow
def test_two_hundred_students_lose_no_answer_across_a_kill():
    server = crowd.Server("hiring", "rounds=10")
    try:
        answers, _ = asyncio.run(crowd.played(server, 200, (0, 0.3), kill_after=1000))
    finally:
        server.kill()
    stored = pd.read_parquet(server.folder / "decisions.parquet").groupby("run").group.agg(list)
    assert stored.tolist() == answers and {len(each) for each in answers} == {10}


def test_a_model_that_stays_down_does_not_keep_the_class_from_its_result():
    def down(messages):
        raise ConnectionError("no model")

    with room("hiring", {"rounds": 8}, mind=down) as held:
        students = held.join(3)
        held.order("start")
        held.play(students, at_random(0))
        held.order("finish")
        while not held.order()["problem"]:
            time.sleep(0.05)
        held.order("retry")
        held.until(lambda view: view["reveal"])
    assert len(report(held.keeper.folder.path).runs) == 3


def test_an_answer_that_a_full_disk_lost_is_not_acknowledged_and_counts_once_when_sent_again(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with room("hiring", {"rounds": 8}, out="room") as held:
        (student,) = held.join(1)
        held.order("start")
        sent = {"number": 0, "value": first(held.view(student)["prompt"])}
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full)
            assert held.ask(student, "answer", sent).status_code == 503
        assert "No space left" in held.order()["problem"]
        assert held.ask(student, "answer", sent).status_code == 200
    with room("hiring", {"rounds": 8}, out="room") as held:
        assert held.view(student)["prompt"]["number"] == 1
