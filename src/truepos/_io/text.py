"""A text file that DuckDB can read: UTF-8, and perhaps gzipped."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from truepos._errors import InputError, option
from truepos._io.workspace import Workspace, path_literal
from truepos._limits import MAX_LINE_BYTES

_SAMPLE_BYTES = 2**16
_BLOCK_LETTERS = 2**22
# The end of a gzip file is reached only by unpacking all of it.
_LARGEST_GZIP_TO_SEEK = 2**22


@dataclass(frozen=True)
class TextFile:
    workspace: Workspace
    origin: str
    path: Path
    gzipped: bool = False
    encoding: str = "utf-8"

    def as_utf8(self) -> TextFile:
        return self if self._is_utf8 else self.tidied()

    def arguments(self) -> str:
        """The file, as the first arguments of one of DuckDB's readers."""
        compression = "gzip" if self.gzipped else "uncompressed"
        return (
            f"{path_literal(self.path)}, compression = '{compression}', hive_partitioning = false"
        )

    def tidied(self, junk: str | None = None, kept_lines: int = 0) -> TextFile:
        """A UTF-8 copy with one kind of line end.

        After the first `kept_lines`, lines that match `junk` are emptied; none is renumbered.
        """
        with (
            self.reading() as text,
            self.workspace.writing() as path,
            path.open("w", encoding="utf-8", newline="") as copy,
        ):
            copy.writelines(islice(text, kept_lines))
            while block := text.read(_BLOCK_LETTERS):
                block += self.line(text) if junk else ""
                copy.write(
                    re.sub(f"\n(?:{junk})(?=\n|$)", "\n", f"\n{block}")[1:] if junk else block
                )
        return replace(self, path=path, gzipped=False, encoding="utf-8")

    def check_encoding(self) -> None:
        with self.reading() as text:
            while text.read(_BLOCK_LETTERS):
                pass

    def has_byte_order_mark(self) -> bool:
        return self.start().startswith(codecs.BOM_UTF8)

    def start(self) -> bytes:
        with self._bytes() as file:
            return file.read(_SAMPLE_BYTES)

    def last_lines(self) -> list[str]:
        """The whole lines near the end; none if the end is costly to reach."""
        if self.gzipped and self.path.stat().st_size > _LARGEST_GZIP_TO_SEEK:
            return []
        with self._bytes() as file:
            file.seek(max(0, file.seek(0, io.SEEK_END) - _SAMPLE_BYTES))
            return re.split(r"[\r\n]+", file.read().decode(errors="replace"))[1:]

    def estimated_count(self, mark: bytes) -> int | None:
        """How often `mark` occurs, judging by the start of the file."""
        with self.path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
        unpacked = sample
        if self.gzipped:
            unpacker = zlib.decompressobj(wbits=31)
            unpacked = unpacker.decompress(sample, 64 * _SAMPLE_BYTES)
            sample = sample[: len(sample) - len(unpacker.unconsumed_tail + unpacker.unused_data)]
        return unpacked.count(mark) * self.path.stat().st_size // max(1, len(sample)) or None

    @contextmanager
    def reading(self) -> Iterator[IO[str]]:
        """The text, with every line end as a newline."""
        encoding = "utf-8-sig" if self._is_utf8 else self.encoding
        try:
            with self._bytes() as file, io.TextIOWrapper(file, encoding) as text:
                yield text
        except UnicodeError:
            raise self.undecodable() from None

    def empty(self) -> InputError:
        return InputError(f"{self.origin} is empty. Check the step that wrote it.")

    def undecodable(self) -> InputError:
        return InputError(
            f"{self.origin} is not {self.encoding.upper()} text. Save it as UTF-8, or name its "
            f"encoding with {option('encoding')}, such as cp1252, utf-16, gbk or shift_jis."
        )

    def line(self, text: IO[str]) -> str:
        line = text.readline(MAX_LINE_BYTES + 1)
        if len(line) > MAX_LINE_BYTES:
            raise self.line_too_long()
        return line

    def line_too_long(self) -> InputError:
        return InputError(
            f"{self.origin} has a line longer than {MAX_LINE_BYTES // 2**20} MiB, the limit. "
            "Check for a quote that is never closed, or leave out the column of long text."
        )

    @property
    def _is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        try:
            with gzip.open(self.path) if self.gzipped else self.path.open("rb") as file:
                yield file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(
                f"{self.origin} is a gzip file that is damaged or cut short. Copy it again."
            ) from None
