"""What the reader of a format provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from truepos._data.containers.records import same_cells
from truepos._errors import InputError
from truepos._io.columns.glimpse import GLIMPSED_ROWS, Glimpse
from truepos._io.columns.header import Header, described
from truepos._io.files import Files
from truepos._io.ledger import Ledger
from truepos._io.workspace import Workspace
from truepos._message import Note

# "text" has no type until its cells are seen; "string" is text by the file's own word.
# A "list" holds numbers, or is Spark's vector; "words" are any other list of single values.
Kind: TypeAlias = Literal["text", "string", "number", "list", "words", "nested"]
# Some rows of one column, in the file's own type: an Arrow array or a NumPy array.
Cells: TypeAlias = Any


def batch_bytes(memory_limit: int) -> int:
    """How much text one batch may hold. Several are in hand at once, with their copies."""
    return max(2**20, memory_limit // 64)


class TooLargeError(InputError):
    """A file cannot be read within the memory limit."""


class Input(NamedTuple):
    """A file to open."""

    origin: str
    path: Path
    options: Files
    workspace: Workspace
    # The classes that the user listed, which are data whatever they look like.
    declared: Collection[str]
    # Its first bytes, which show the format.
    start: bytes
    # The columns that the names of its folders give it.
    partition_values: Mapping[str, str] = {}
    # Which of its tables to open, where that is already known.
    part: str | None = None


class Wanted(NamedTuple):
    position: int
    name: str  # as a message says it
    # Whether few values repeat through the column, so that a dictionary pays.
    categorical: bool = False
    # The name as it was asked for, if other columns have it too.
    repeated: str | None = None
    # Whether nobody asked for it, so that odd cells in it must not stop the reading.
    is_optional: bool = False

    @classmethod
    def of(cls, header: Header, name: str, suffix: str = "", categorical: bool = False) -> Wanted:
        repeated = name if len(header.positions(name)) > 1 else None
        return cls(header.position(name), described(name) + suffix, categorical, repeated)


class FileTable(ABC):
    """One file's columns."""

    origin: str
    header: Header
    kinds: Sequence[Kind]
    notes: Sequence[Note] = ()
    # Which of the file's tables it is: a sheet, or a list of records inside a JSON document.
    part: str | None = None
    is_sheet = False
    # Whether its columns are named by a row of cells, and not by the format.
    has_header_row = False
    # Whether the header comes from only some of the records, so that `look_for` may add to it.
    may_have_more_columns = False
    looked_for: Sequence[str] = ()
    # An index with no name that pandas saved as its ends and its step, and not as a column.
    range_index: range | None = None

    @abstractmethod
    def estimated_rows(self) -> int: ...

    @abstractmethod
    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        """The wanted columns, some rows at a time.

        The ledger gets the number of records in the file, and of those that are not data.
        """

    def read_checked(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        """As `read`, and refuses a column whose namesakes differ from it."""
        copies = [
            (index, column._replace(position=position))
            for index, column in enumerate(wanted)
            if column.repeated is not None
            for position in self.header.positions(column.repeated)[1:]
        ]
        for cells in self.read([*wanted, *(copy for _, copy in copies)], ledger):
            for (index, copy), copied in zip(copies, cells[len(wanted) :], strict=True):
                if not same_cells(cells[index], copied):
                    raise self.header.unequal_copies(str(copy.repeated))
            yield cells[: len(wanted)]

    def first_cells(self, names: Sequence[str], rows: int = GLIMPSED_ROWS) -> list[list[Any]]:
        """The cells of these columns in the first rows, as Python's values."""
        wanted = [Wanted.of(self.header, name) for name in names]
        parts = (part for part in self.read(wanted, Ledger()) if len(part[0]))
        return [cells[:rows].tolist() for cells in next(parts, ())] or [[] for _ in names]

    def glimpse(self) -> Glimpse:
        def first_cells(names: Sequence[str]) -> list[list[Any]]:
            # Only columns of plain values show a role, and others may be large or unreadable.
            kinds = {name: self.kinds[self.header.position(name)] for name in names}
            plain = [name for name in names if kinds[name] in ("text", "string", "number")]
            cells = dict(zip(plain, self.first_cells(plain) if plain else (), strict=True))
            return [cells.get(name, []) for name in names]

        return Glimpse(self.header, first_cells)

    def confirm_header(self, asked: Sequence[str]) -> None:  # noqa: B027
        """Refuses a header that may be data, unless the names that were asked for confirm it."""

    def look_for(self, asked: Sequence[str]) -> None:
        """Adds the columns, anywhere in the file, that these names and patterns may stand for.

        The columns that it already has keep their positions.
        """
        raise NotImplementedError

    def can_read_beside(self, column: Wanted, others: Iterable[Wanted]) -> bool:
        """Whether a column that nobody asked for has a plain value for each row of the others."""
        return self.kinds[column.position] in ("text", "string", "number")

    def split(self, rows: int) -> Sequence[range | None]:
        """Ranges of about this many rows that can be read apart. None is the whole file."""
        return [None]

    def restrict(self, rows: range) -> None:
        """Makes `read` give only one of the ranges from `split`."""
        raise NotImplementedError
