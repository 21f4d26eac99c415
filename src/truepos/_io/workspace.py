"""The temporary folder and the DuckDB database that reading files needs."""

from __future__ import annotations

import glob
import os
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import nanoarrow
from nanoarrow._utils import NanoarrowException

from truepos._errors import InputError, option, temporary_file_error
from truepos._kernels import thread_count

# A DuckDB thread holds a few buffers of the longest line, or a row group.
_BYTES_PER_THREAD = 128 * 2**20
# The file's pages, the batch being made, the one waiting, and the one or two in use.
_COPIES_OF_A_BATCH = 5


class QueryError(Exception):
    """DuckDB could not read a file. Whoever asked knows which, and says so."""

    @property
    def reason(self) -> str:
        return str(self).partition("\n")[0].rpartition("Error: ")[2].rstrip(". ")


class Workspace:
    def __init__(self, memory_limit: int) -> None:
        self.memory_limit = memory_limit
        self._cleanup = ExitStack()
        self._numbers = count()
        self._cursors: set[Any] = set()
        self.folder = Path(
            self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="truepos-"))
        )

    def close(self) -> None:
        with self._cleanup:
            for cursor in list(self._cursors):
                cursor.close()

    def new_name(self) -> str:
        return f"part{next(self._numbers)}"

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A new temporary path; a full disk becomes a message."""
        try:
            yield self.folder / self.new_name()
        except OSError as error:
            raise temporary_file_error(error) from None

    def make_room(self, batch_bytes: int, origin: str) -> None:
        """Fits reading into the limit where batches are large: DuckDB fixes their rows."""
        needed = batch_bytes * _COPIES_OF_A_BATCH
        if needed > max(self.memory_limit, _BYTES_PER_THREAD):
            raise InputError(
                f"{origin}: reading this many columns needs about {needed / 1e6:,.0f} MB. "
                f"Raise {option('memory_limit')}."
            )
        if needed > _BYTES_PER_THREAD:
            self.rows(
                f"SET threads = {max(1, min(thread_count(), self.memory_limit // (2 * needed)))}"
            )

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with self._cursor() as cursor:
            return list(cursor.execute(query).fetchall())

    def stream(self, query: str) -> Generator[Any]:
        """The result as Arrow batches, in order."""
        with self._cursor() as cursor, nanoarrow.c_array_stream(cursor.sql(query)) as batches:
            yield from batches

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        cursor = self._database.cursor()
        self._cursors.add(cursor)
        try:
            cursor.execute("SET enable_progress_bar = false")
            yield cursor
        except (duckdb.Error, NanoarrowException, UnicodeDecodeError) as error:
            text = str(error)
            if "Out of Memory" in text:
                raise InputError(
                    f"Reading needs more than the memory limit of {self.memory_limit / 1e6:,.0f} "
                    f"MB. Raise {option('memory_limit')}."
                ) from None
            if "INTERRUPT Error" in text:
                raise KeyboardInterrupt from None
            raise QueryError(text) from None
        finally:
            self._cursors.discard(cursor)
            cursor.close()

    @cached_property
    def _database(self) -> Any:
        share = max(self.memory_limit // 2, 2 * _BYTES_PER_THREAD)
        database = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                # Every file is read once, so a cache of it would only fill the memory.
                "enable_external_file_cache": False,
                "arrow_large_buffer_size": True,
                "temp_directory": str(self.folder / "spill"),
                "memory_limit": f"{share}B",
                "threads": min(thread_count(), share // _BYTES_PER_THREAD),
            }
        )
        self._cleanup.callback(database.close)
        # Prefetching holds whole row groups, which may be larger than the limit.
        database.execute("SET GLOBAL disable_parquet_prefetching = true")
        return database


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path that DuckDB takes for one local file, not for a glob or a URL."""
    return literal(glob.escape(os.fsencode(path.absolute()).decode()))
