"""What the reader of a format provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from truepos._io.files import Files
from truepos._io.ledger import Ledger
from truepos._io.names import Header
from truepos._io.text import TextFile
from truepos._io.workspace import Workspace
from truepos._message import Note

# "text" has no type until its cells are seen; "string" is text by the file's own word.
Kind: TypeAlias = Literal["text", "string", "number", "list", "nested"]
# Some rows of one column, in the file's own type: an Arrow array or a NumPy array.
Cells: TypeAlias = Any


class Input(NamedTuple):
    """A file to open."""

    origin: str
    path: Path
    options: Files
    workspace: Workspace
    # The classes that the user listed, which are data whatever they look like.
    declared: Collection[str]

    def text(self, gzipped: bool) -> TextFile:
        return TextFile(self.origin, self.path, gzipped, self.options.encoding)


class Wanted(NamedTuple):
    position: int
    name: str  # as a message says it
    # Whether few values repeat through the column, so that a dictionary pays.
    categorical: bool = False


class Table(ABC):
    """One file's columns."""

    origin: str
    header: Header
    kinds: Sequence[Kind]
    notes: Sequence[Note] = ()

    @abstractmethod
    def estimated_rows(self) -> int: ...

    @abstractmethod
    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        """The wanted columns, some rows at a time.

        The ledger gets the number of records in the file, and of those that are not data.
        """

    def split(self, rows: int) -> Sequence[range | None]:
        """Ranges of about this many rows that can be read apart. None is the whole file."""
        return [None]

    def restrict(self, rows: range) -> None:
        """Makes `read` give only one of the ranges from `split`."""
        raise NotImplementedError
