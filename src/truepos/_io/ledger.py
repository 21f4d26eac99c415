"""Accounts for every record of the files: it is passed on as a row, or counted in a note."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from truepos._errors import listing, plural

Skipped: TypeAlias = Literal["title", "empty", "header"]

_SKIPPED = {
    "title": ("row above the header", "rows above the header"),
    "empty": ("empty row", "empty rows"),
    "header": ("repeated header", "repeated headers"),
}


@dataclass
class Ledger:
    """Ledgers of files, or of partitions, add up."""

    records: int = 0
    rows: int = 0
    skipped: Counter[Skipped] = field(default_factory=Counter)
    # Lines that hold no record: the header, and empty lines round the table.
    margins: int = 0
    files_without_rows: list[str] = field(default_factory=list)
    # The places of quoted cells that hold lines shaped like rows, and the number of such lines.
    swallowed: list[tuple[str, int]] = field(default_factory=list)

    def add(self, other: Ledger) -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value

    def check(self, origin: str) -> None:
        counted = self.rows + self.skipped.total() + self.margins
        if counted != self.records:
            raise RuntimeError(
                f"{origin} has {self.records:,} records, but {counted:,} are accounted for."
            )

    def notes(self, origin: str) -> list[str]:
        notes = [
            f"{origin}: skipped {plural(self.skipped[kind], *nouns)}."
            for kind, nouns in _SKIPPED.items()
            if self.skipped[kind]
        ]
        if empty := self.files_without_rows:
            notes.append(f"{plural(len(empty), 'file')} gave no rows: {listing(empty, 3)}.")
        if self.swallowed:
            lines = plural(sum(lines for _, lines in self.swallowed), "line")
            notes.append(
                f"{self.swallowed[0][0]} opens a quote that takes in the lines below it. In all, "
                f"{lines} shaped like rows went inside quoted cells and not into the results. "
                "If they are rows, remove the stray quotes or save the file with quoted cells."
            )
        return notes
