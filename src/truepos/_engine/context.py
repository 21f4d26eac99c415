"""What a result says beside its figures."""

from __future__ import annotations

from dataclasses import dataclass

from truepos._message import Message, Note


@dataclass(frozen=True)
class Provenance:
    """Where the rows came from, and what was done with them."""

    origin: str | None = None
    # Every input file; no output may replace one.
    paths: tuple[str, ...] = ()
    # (role, column), for data whose columns have names.
    columns: tuple[tuple[str, str], ...] = ()
    notes: tuple[Note, ...] = ()
    dropped: int = 0
    # What is known of a threshold that was chosen on these rows.
    tuning: tuple[Message, ...] = ()
