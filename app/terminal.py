"""Everything that the command line prints. Text from users and models is never read as markup or control codes."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..scenarios.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from ..scenarios import Audit, Results

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)
LOG_EVERY = 15
"""Seconds between lines of progress when they go to a file."""


def plain(value: Any) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(value))


def complain(message: Any) -> None:
    err.print("intergroup: " + " ".join(plain(message).split()), soft_wrap=True)


def show_table(header: Iterable[Any], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in header:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    (out if out.is_terminal else Console(markup=False, highlight=False, emoji=False, width=200)).print(table)


def show_finding(finding: str, table: "pd.DataFrame") -> None:
    out.print("\n" + plain(finding), soft_wrap=not out.is_terminal)
    if len(table):
        show_table(table.columns, table.itertuples(index=False))


def show_results(results: "Results | Audit") -> None:
    from ..scenarios.reporting.page import tally

    show_finding(results.finding, results.headline)
    out.print(f"{tally(results.counts, results.reused)}\nReport: {plain(results.report)}", soft_wrap=True)


def time_left(task: progress.Task) -> str:
    """By a forecast from the models' replies, or else by the runs that have ended."""
    seconds = task.fields.get("forecast") or task.time_remaining
    if not seconds:
        return ""
    unit, size = ("h", 3600) if seconds >= 2 * 3600 else ("min", 60) if seconds >= 120 else ("s", 1)
    return f"about {seconds / size:,.{int(unit == 'h')}f} {unit} left"


class TimeLeft(progress.ProgressColumn):
    def render(self, task: progress.Task) -> Text:
        return Text(time_left(task), "progress.remaining")


class Bar(Progress):
    """A bar with the time left on a terminal, and an occasional line elsewhere."""

    is_watched = True

    def __init__(self) -> None:
        self.bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,.0f} of {task.total:,} runs"),
            TimeLeft(),
            progress.TextColumn("{task.description}", markup=False),
            console=err,
            transient=True,
            disable=not err.is_terminal,
            speed_estimate_period=300,
        )
        self.task = self.bar.add_task("", total=0, start=False)
        self.logged = time.monotonic()

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if err.is_terminal:
            self.bar.stop()

    def say(self, line: str) -> None:
        (err if self.bar.live.is_started else out).print(plain(line), soft_wrap=True)

    def notice(self, line: str) -> None:
        self.say(line)

    def start(self, total: int, done: int) -> None:
        self.bar.reset(self.task, total=total, completed=done, forecast=None)
        self.bar.start()

    def advance(self, runs: int) -> None:
        self.bar.advance(self.task, runs)
        self._log()

    def status(self, text: str) -> None:
        self.bar.update(self.task, description=plain(text))
        self._log()

    def forecast(self, seconds: float) -> None:
        self.bar.update(self.task, forecast=seconds)

    def _log(self) -> None:
        if not err.is_terminal and time.monotonic() > self.logged + LOG_EVERY:
            self.logged, task = time.monotonic(), self.bar.tasks[0]
            left = f", {time_left(task)}" if time_left(task) else ""
            doing = f"; {task.description}" if task.description else ""
            line = f"{task.completed:,.0f} of {task.total:,} runs{left}{doing}" if task.total else task.description
            err.print(line, soft_wrap=True)
