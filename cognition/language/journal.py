"""Every request to a model and its reply, in SQLite, written as each reply arrives."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...analysis.errors import InputError, Stopped
from .engine import Reply, Request, Sighting

TABLES = """
CREATE TABLE IF NOT EXISTS exchanges (
    run TEXT, agent INTEGER, question INTEGER, attempt INTEGER, digest TEXT,
    mind TEXT, request TEXT, reply TEXT, tokens INTEGER,
    PRIMARY KEY (run, agent, question, attempt, digest)
);
CREATE TABLE IF NOT EXISTS models (mind TEXT PRIMARY KEY, revision TEXT);
CREATE TABLE IF NOT EXISTS sightings (mind TEXT, what TEXT, value TEXT, PRIMARY KEY (mind, what, value));
"""
AT_PLACE = "run = ? AND agent = ? AND question = ? AND attempt = ? AND digest = ?"
IF_DAMAGED = "; move it out of the folder, and unfinished runs will be asked afresh"


class Key(NamedTuple):
    """Where in a study a request was made. The same words elsewhere are a separate sample."""

    run: str
    """The run's seed, which conditions share on purpose."""
    agent: int
    question: int
    attempt: int


def _digest(mind: str, request: Request) -> str:
    return hashlib.sha256(json.dumps([mind, vars(request)]).encode()).hexdigest()[:32]


def _fault(path: Path | None, error: sqlite3.Error) -> Stopped:
    damaged = not isinstance(error, sqlite3.OperationalError)
    return Stopped(f"cannot use {path}: {error}{IF_DAMAGED if damaged else ''}")


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A stored journal, opened without the right to write beside it.

    SQLite would create a log even to read. Where none exists there is no writer, so the file can be taken as fixed.
    """
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise _fault(path, error) from None


class Contents(NamedTuple):
    """What a stored journal holds, in sum."""

    replies: int
    whole_replies: int
    """Those that were not cut off."""
    input_tokens: int
    output_tokens: int
    seeds: set[str]
    speakers: set[str]
    """The signatures of the minds that replied."""
    revisions: dict[str, str | None]
    """By the mind's name."""
    sightings: set[tuple[str, Sighting]]
    """Each with the mind's signature."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def contents(path: Path) -> Contents:
    """Sum up a journal, which need not exist."""
    if not path.is_file():
        return Contents(0, 0, 0, 0, set(), set(), {}, set())
    with _reading(path) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}

        def rows(table: str, columns: str = "*") -> list[Any]:
            return db.execute(f"SELECT {columns} FROM {table}").fetchall() if table in tables else []

        replies = rows("exchanges", "json_extract(reply, '$.ending'), json_extract(reply, '$.prompt_tokens'), tokens")
        return Contents(
            replies=len(replies),
            whole_replies=sum(ending in ("stop", "refusal") for ending, _, _ in replies),
            input_tokens=sum(read for _, read, _ in replies),
            output_tokens=sum(tokens - read for _, read, tokens in replies),
            seeds={seed for (seed,) in rows("exchanges", "DISTINCT run")},
            speakers={mind for (mind,) in rows("exchanges", "DISTINCT mind")},
            revisions=dict(rows("models")),
            sightings={(mind, Sighting(what, value)) for mind, what, value in rows("sightings")},
        )


def is_part_of(path: Path, whole: Path) -> bool:
    """Whether every reply in one journal is also in another."""
    with _reading(path) as ours, _reading(whole) as theirs:
        for *place, reply in ours.execute("SELECT run, agent, question, attempt, digest, reply FROM exchanges"):
            if theirs.execute(f"SELECT reply FROM exchanges WHERE {AT_PLACE}", place).fetchone() != (reply,):
                return False
    return True


class Journal:
    """A journal to write to, from any number of threads. Without a `path` it lives in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.lock = threading.Lock()
        try:
            self.db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
            self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + TABLES)
            if self.db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
        except sqlite3.Error as error:
            raise _fault(path, error) from None

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self.lock:
            try:
                return self.db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise _fault(self.path, error) from None

    def find(self, key: Key, mind: str, request: Request) -> Reply | None:
        """The reply that the mind with this signature gave to this very request, if it was asked."""
        rows = self._run(f"SELECT reply FROM exchanges WHERE {AT_PLACE}", *key, _digest(mind, request))
        return Reply(**json.loads(rows[0][0])) if rows else None

    def add(self, key: Key, mind: str, request: Request, reply: Reply) -> None:
        row = *key, _digest(mind, request), mind, json.dumps(vars(request)), json.dumps(vars(reply)), reply.tokens
        self._run("INSERT OR REPLACE INTO exchanges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def first_reply(self, mind: str, thinking: bool | None) -> Reply | None:
        """A reply of the mind with this signature and this setting, if there is one."""
        where = "mind = ? AND json_extract(request, '$.thinking') IS ?"
        rows = self._run(f"SELECT reply FROM exchanges WHERE {where} ORDER BY rowid LIMIT 1", mind, thinking)
        return Reply(**json.loads(rows[0][0])) if rows else None

    def sighted(self, mind: str, what: str) -> list[str]:
        """The values that were seen of one thing, such as the `fingerprint`."""
        rows = self._run("SELECT value FROM sightings WHERE mind = ? AND what = ? AND value != ''", mind, what)
        return [value for (value,) in rows]

    def sight(self, mind: str, sighting: Sighting) -> None:
        """Note something that was seen of the engine behind the mind with this signature."""
        self._run("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?)", mind, *sighting)

    def totals(self) -> tuple[int, int]:
        """Requests and tokens so far."""
        return self._run("SELECT count(*), coalesce(sum(tokens), 0) FROM exchanges")[0]

    def models(self) -> dict[str, str | None]:
        """The revision of each mind's weights, where it is known."""
        return dict(self._run("SELECT mind, revision FROM models"))

    def meet(self, mind: str, revision: str | None) -> None:
        """Note a model's revision, and refuse one that is not the one that answered before."""
        known = self.models().get(mind)
        if known and revision and known != revision:
            raise InputError(f"{mind} is now at revision {revision}, but this folder's answers came from {known}")
        self._run("INSERT OR REPLACE INTO models VALUES (?, ?)", mind, known or revision)

    def absorb(self, path: Path, seed: int | None = None) -> None:
        """Copy in the replies of another journal, which is only read: all of them, or those in runs with one `seed`."""
        where, values = ("", []) if seed is None else ("WHERE run = ?", [str(seed)])
        with _reading(path) as other, self.lock:
            replies = other.execute(f"SELECT * FROM exchanges {where}", values)
            self.db.executemany("INSERT OR IGNORE INTO exchanges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", replies)
            self.db.executemany("INSERT OR IGNORE INTO models VALUES (?, ?)", other.execute("SELECT * FROM models"))

    def close(self) -> None:
        with self.lock:
            self.db.close()
