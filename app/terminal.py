"""Everything that the command line prints. Text from users and models is never read as markup or control codes."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box, progress
from rich.console import Console
from rich.table import Table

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


class Bar(Progress):
    """A bar with the time left on a terminal, and an occasional line elsewhere."""

    def __init__(self) -> None:
        self.bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,.0f} of {task.total:,} runs"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left  {task.description}", markup=False),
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
        self.bar.reset(self.task, total=total, completed=done)
        self.bar.start()

    def advance(self, runs: int) -> None:
        self.bar.advance(self.task, runs)
        self._log()

    def status(self, text: str) -> None:
        self.bar.update(self.task, description=plain(text))
        self._log()

    def _log(self) -> None:
        if not err.is_terminal and time.monotonic() > self.logged + LOG_EVERY:
            self.logged, task = time.monotonic(), self.bar.tasks[0]
            left = f", about {task.time_remaining:,.0f} s left" if task.time_remaining else ""
            doing = f"; {task.description}" if task.description else ""
            line = f"{task.completed:,.0f} of {task.total:,} runs{left}{doing}" if task.total else task.description
            err.print(line, soft_wrap=True)
