"""Every request to a model and its reply, in SQLite, written as each reply arrives."""

import hashlib
import json
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from ...analysis.errors import InputError, Stopped
from .engine import Reply, Request

TABLES = """
CREATE TABLE IF NOT EXISTS exchanges (
    run TEXT, agent INTEGER, question INTEGER, attempt INTEGER, digest TEXT,
    mind TEXT, request TEXT, reply TEXT, tokens INTEGER,
    PRIMARY KEY (run, agent, question, attempt, digest)
);
CREATE TABLE IF NOT EXISTS models (mind TEXT PRIMARY KEY, revision TEXT);
"""


class Key(NamedTuple):
    """Where in a study a request was made. The same words elsewhere are a separate sample."""

    run: str
    """The run's seed."""
    agent: int
    question: int
    attempt: int


def _digest(mind: str, request: Request) -> str:
    return hashlib.sha256(json.dumps([mind, vars(request)]).encode()).hexdigest()[:32]


class Journal:
    def __init__(self, path: Path | None = None) -> None:
        self.path, self.lock = path, threading.Lock()
        try:
            self.db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
            self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + TABLES)
            if self.db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
        except sqlite3.Error as error:
            raise self._fault(error) from None

    def _fault(self, error: sqlite3.Error) -> Stopped:
        damaged = not isinstance(error, sqlite3.OperationalError)
        advice = "; move it out of the folder, and unfinished runs will be asked afresh" if damaged else ""
        return Stopped(f"cannot use {self.path}: {error}{advice}")

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self.lock:
            try:
                return self.db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise self._fault(error) from None

    def find(self, key: Key, mind: str, request: Request) -> Reply | None:
        where = "run = ? AND agent = ? AND question = ? AND attempt = ? AND digest = ?"
        rows = self._run(f"SELECT reply FROM exchanges WHERE {where}", *key, _digest(mind, request))
        return Reply(**json.loads(rows[0][0])) if rows else None

    def add(self, key: Key, mind: str, request: Request, reply: Reply) -> None:
        row = *key, _digest(mind, request), mind, json.dumps(vars(request)), json.dumps(vars(reply)), reply.tokens
        self._run("INSERT OR REPLACE INTO exchanges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def totals(self) -> tuple[int, int]:
        """Requests and tokens so far."""
        return self._run("SELECT count(*), coalesce(sum(tokens), 0) FROM exchanges")[0]

    def models(self) -> dict[str, str | None]:
        return dict(self._run("SELECT mind, revision FROM models"))

    def meet(self, mind: str, revision: str | None) -> None:
        """Note a model's revision, and refuse one that is not the one that answered before."""
        known = self.models().get(mind)
        if known and revision and known != revision:
            raise InputError(f"{mind} is now at revision {revision}, but this folder's answers came from {known}")
        self._run("INSERT OR REPLACE INTO models VALUES (?, ?)", mind, known or revision)

    def absorb(self, path: Path) -> None:
        """Copy in another journal, which is only read."""
        try:
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as other, self.lock:
                for table, width in [("exchanges", 9), ("models", 2)]:
                    rows = other.execute(f"SELECT * FROM {table}")
                    self.db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * width)})", rows)
        except sqlite3.Error as error:
            raise InputError(f"cannot replay {path}: {error}") from None

    def close(self) -> None:
        with self.lock:
            self.db.close()
