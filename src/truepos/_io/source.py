"""What every source of rows offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from types import MappingProxyType

from truepos._data.batch import Batch
from truepos._data.containers.excerpts import Form, Stretch
from truepos._data.id_watch import IdWatch
from truepos._data.joining import join_batches
from truepos._data.roles import ColumnRole
from truepos._io.columns.header import Header
from truepos._message import Note
from truepos._types import Array

# Called with the rows read so far, and the expected total if there is one.
progress: ContextVar[Callable[[int, int | None], None] | None] = ContextVar(
    "progress", default=None
)

# From batches and an estimate of their rows to one batch of them all, or to the same rows in turn.
Gather = Callable[[Iterator[Batch], int | None], Batch | Iterator[Batch]]


class Source(ABC):
    """Open data with its columns chosen. `notes` may grow until the last row is read."""

    origin: str | None = None
    paths: tuple[str, ...] = ()
    # The name of each role's column.
    columns: dict[ColumnRole, str]
    # Of the first file and then of any truth file, or of the frame.
    headers: list[Header]
    notes: list[Note]
    # The id columns that have no role, and each stacked file's rows. Reading fills them in.
    id_watches: Mapping[str, IdWatch]
    file_rows: Mapping[str, int] = MappingProxyType({})
    memory_limit: int
    # Whether a score column may hold a list in each row, whose length only reading shows.
    may_hold_matrix = True
    # False if the batches hold the user's own arrays.
    owns_rows = True
    # How many rows it gave, once the last has been read; None where it does not count them.
    counted_rows: int | None = None

    @abstractmethod
    def estimated_rows(self) -> int | None:
        """A cheap estimate; None when there is none."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The rows in order. An error in the data may come after the last batch."""

    @abstractmethod
    def stretches(
        self, names: Sequence[str], indices: Array | None, form: Form, model: str | None = None
    ) -> Iterator[Stretch]:
        """Any columns of the same rows. Only those at `indices` will be taken; None is all.

        Where each model has a file, they are those of `model`, or else of the first.
        """

    def look_for(self, names: Sequence[str]) -> None:  # noqa: B027
        """Adds to `headers` what these names and patterns stand for, if it comes late in a file."""

    def gathered(self, gather: Gather) -> Batch | Iterator[Batch]:
        """What `gather` makes of the batches."""
        return gather(self.batches(), self.estimated_rows())

    def read(self) -> Batch:
        """All the rows at once."""
        return join_batches(self.batches(), self.estimated_rows())

    def _reporting(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        report = progress.get()
        if report is None:
            yield from batches
            return
        done, total = 0, self.estimated_rows()
        for batch in batches:
            done += len(batch)
            report(done, None if total is None else max(total, done))
            yield batch
        report(done, done)
