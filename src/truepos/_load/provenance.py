"""Where a result came from."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from truepos._errors import InputError
from truepos._io.file_names import short_names, with_short_names
from truepos._load.emptied import Group
from truepos._load.rereading import Rereading
from truepos._load.unanswered import Unanswered
from truepos._message import Message, Note
from truepos._types import Label


@dataclass(frozen=True)
class Provenance:
    """Where the rows came from, and what was done with them."""

    origin: str | None = None
    # Every input file, from the root; no output may replace one.
    paths: tuple[str, ...] = ()
    # (role, column), for data whose columns have names.
    columns: tuple[tuple[str, str], ...] = ()
    notes: tuple[Note, ...] = ()
    dropped: int = 0
    # The slices, folds and classes that lost every row.
    emptied: tuple[Group, ...] = ()
    # The dropped rows that had no prediction, score or grade.
    unanswered: Unanswered = field(default_factory=Unanswered)
    # In bytes; None for arrays, which the user holds already.
    memory_limit: int | None = None
    # The way to further columns of the rows; None if only a summary was given.
    rereading: Rereading | None = None
    # What is known of a threshold that was chosen on these rows.
    tuning: tuple[Message, ...] = ()

    def of_files(self, paths: Sequence[str]) -> Provenance:
        """With these input files, as they were typed. It then names them without their folders."""
        names = short_names(paths)
        return replace(
            self,
            origin=with_short_names(self.origin, names),
            paths=tuple(map(os.path.abspath, paths)),
            notes=with_short_names(self.notes, names),
        )

    def with_note(self, note: Note) -> Provenance:
        return replace(self, notes=(*self.notes, note))

    def of_model(self, model: str) -> Provenance:
        """The provenance of one model of a comparison, whose further columns are its own."""
        if self.rereading is None:
            return self
        return replace(self, rereading=replace(self.rereading, model=model))

    def of_slices(self, column: str, values: Sequence[Label]) -> list[Provenance]:
        """The provenance of each slice of a column. All must be given."""
        if not self.unanswered:
            return [self] * len(values)
        gone = (group.value for group in self.emptied if group[:2] == ("by", column))
        unanswered = self.unanswered.by_slice(column, {*values, *gone})
        return [replace(self, unanswered=unanswered[value]) for value in values]

    def rereading_for(self, what: str) -> Rereading:
        if self.rereading is None:
            raise InputError(
                f"{what} need the rows, and only their summary was given. Evaluate the rows "
                "themselves."
            )
        return self.rereading
