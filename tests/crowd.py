"""Simulated students against a real `intergroup class`, on loopback. benchmarks/classroom.py times them."""

import asyncio
import json
import random
import re
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path


class Server:
    def __init__(self, *words):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.words = [sys.executable, "-m", "intergroup.app.cli", "class", *words, f"--port={self.port}"]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.words, stdout=subprocess.PIPE, text=True)
        said = "".join(self.process.stdout.readline() for _ in range(3))
        self.folder = Path(re.search(r"kept in ([^\s,]+?)[,.]\s", said)[1])
        self.link, self.projector = re.findall(r"http://\S+", said)
        self.code, self.secret = self.link.rpartition("/")[2], self.projector.partition("#")[2]

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Phone:
    """One kept-alive connection, which tries again until it is answered."""

    def __init__(self, port, **headers):
        self.port, self.headers, self.pipe = port, headers, None

    async def ask(self, path, body=None):
        while True:
            try:
                return await self._once(path, body)
            except (OSError, EOFError):
                self.hang_up()
                await asyncio.sleep(0.7 + 0.6 * random.random())

    def hang_up(self):
        if self.pipe:
            self.pipe[1].close()
        self.pipe = None

    async def _once(self, path, body):
        reader, writer = self.pipe = self.pipe or await asyncio.open_connection("127.0.0.1", self.port)
        content = "" if body is None else json.dumps(body)
        headers = self.headers | {
            "host": "127.0.0.1",
            "content-type": "application/json",
            "content-length": len(content),
        }
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        writer.write(f"{'POST' if content else 'GET'} {path} HTTP/1.1\r\n{lines}\r\n{content}".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        assert " 200 " in head.partition("\r")[0], head
        if cookie := re.search(r"set-cookie: ([^;]+)", head):
            self.headers["cookie"] = cookie[1]
        return json.loads(await reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1])))


async def played(server, students, thinking, kill_after=None):
    """A whole game of hiring. Returns each student's acknowledged answers, and the seconds that each answer waited."""
    teacher = Phone(server.port, **{"x-teacher": server.secret})
    phones = [Phone(server.port) for _ in range(students)]
    answers, waits, rng = defaultdict(list), [], random.Random(0)

    async def play(phone, view):
        view = await phone.ask(f"/{server.code}/state?seen={view['tag'].replace(' ', '%20')}")
        while prompt := view["prompt"]:
            await asyncio.sleep(rng.uniform(*thinking))
            value = rng.choice(prompt["fields"][0]["options"])["value"]
            started = time.perf_counter()
            view = await phone.ask(f"/{server.code}/answer", {"number": prompt["number"], "value": value})
            waits.append(time.perf_counter() - started)
            answers[phone].append(value)

    async def crash():
        while len(waits) < kill_after:
            await asyncio.sleep(0.05)
        server.kill()
        await asyncio.to_thread(server.start)

    views = [await phone.ask(f"/{server.code}/join", {}) for phone in phones]
    games = asyncio.gather(*map(play, phones, views), *([crash()] if kill_after else []))
    await teacher.ask("/teacher/order", {"value": "start"})
    while not games.done():
        await teacher.ask("/teacher/state")
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(games), 0.7)
    await games
    await teacher.ask("/teacher/order", {"value": "finish"})
    while (view := await teacher.ask("/teacher/state"))["stage"] != "revealed":
        assert not view["problem"]
        await asyncio.sleep(0.2)
    for phone in (teacher, *phones):
        phone.hang_up()
    return [answers[phone] for phone in phones], waits
