"""The progress bar."""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

# A file that is read sooner needs no bar.
QUIET_SECONDS = 0.5


class Bar:
    def __init__(self) -> None:
        self._due = monotonic() + QUIET_SECONDS
        self._shown: Progress | None = None
        self._doing: tuple[str, int | None] | None = None

    def update(self, rows: int, total: int | None) -> None:
        # What follows the reading has no known length.
        doing, known = ("Summarising", None) if rows == total else ("Reading", total)
        self.step(doing, rows, known, f"{rows:,} rows")

    def step(self, doing: str, done: int, total: int | None, amount: str = "") -> None:
        if self._shown is None and monotonic() >= self._due:
            self._shown = _started()
        if self._shown is not None:
            if (doing, total) != self._doing or not done:
                # A finished task would keep its clock, and no total can be taken away.
                for task in self._shown.task_ids:
                    self._shown.remove_task(task)
                self._shown.add_task(doing, total=total, amount=amount)
                self._doing = doing, total
            self._shown.update(self._shown.task_ids[0], completed=done, amount=amount)

    def close(self) -> None:
        if self._shown is not None:
            self._shown.stop()
        self._shown = self._doing = None


def _started() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), "{task.fields[amount]}", TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.start()
    return bar
