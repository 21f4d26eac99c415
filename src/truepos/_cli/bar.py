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

    def update(self, rows: int, total: int | None) -> None:
        self.step("Summarising" if rows == total else "Reading", rows, total, f"{rows:,} rows")

    def step(self, doing: str, done: int, total: int | None, amount: str = "") -> None:
        if self._shown is None and monotonic() >= self._due:
            self._shown = _started()
        if self._shown is not None:
            self._shown.update(
                self._shown.task_ids[0],
                description=doing,
                completed=done,
                total=total,
                amount=amount,
            )

    def close(self) -> None:
        if self._shown is not None:
            self._shown.stop()


def _started() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), "{task.fields[amount]}", TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("Reading", total=None, amount="")
    bar.start()
    return bar
