"""A text file as blocks of whole lines: decompressed and decoded as it is read."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from truepos._errors import InputError, on_command_line
from truepos._limits import MAX_LINE_BYTES

_SAMPLE_SIZE = 2**15


@dataclass(frozen=True)
class TextFile:
    origin: str
    path: Path
    gzipped: bool = False
    encoding: str = "utf-8"

    def blocks(self, size: int, whole_lines: bool = True, exact: bool = False) -> Iterator[str]:
        """About `size` characters at a time. Unless `exact`, every line end becomes a newline."""
        encoding = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        try:
            with (
                gzip.open(self.path) if self.gzipped else self.path.open("rb") as file,
                io.TextIOWrapper(file, encoding, newline="" if exact else None) as text,
            ):
                while block := text.read(size):
                    if whole_lines:
                        start = block.rfind("\n") + 1
                        start = max(start, block.rfind("\r", start) + 1)
                        rest = text.readline(MAX_LINE_BYTES + 2)
                        if len(block) - start + len(rest.rstrip("\r\n")) > MAX_LINE_BYTES:
                            raise self.line_too_long()
                        block += rest
                        block += "" if block.endswith(("\n", "\r")) else "\n"
                    yield block
        except UnicodeError:
            raise self.undecodable() from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(
                f"{self.origin} is a gzip file that is damaged or cut short. Copy it again."
            ) from None

    @cached_property
    def start(self) -> str:
        start = next(self.blocks(_SAMPLE_SIZE, whole_lines=False), "")
        if "\0" in start.partition("\n")[0]:
            raise self.undecodable()
        if not start.strip():
            raise InputError(f"{self.origin} is empty. Check the step that wrote it.")
        return start

    def first_lines(self) -> str:
        if len(self.start) < _SAMPLE_SIZE:
            return self.start.removesuffix("\n") + "\n"
        return next(self.blocks(_SAMPLE_SIZE))

    def estimated_count(self, mark: str) -> int:
        """How often `mark` occurs, judging by the start of the file."""
        count = self.start.count(mark)
        if len(self.start) < _SAMPLE_SIZE:
            return count
        sample = self.start.encode(self.encoding, "replace")
        size = len(zlib.compress(sample) if self.gzipped else sample)
        return count * self.path.stat().st_size // size

    def undecodable(self) -> InputError:
        way = "--encoding" if on_command_line.get() else "truepos.Files(path, encoding=...)"
        return InputError(
            f"{self.origin} is not {self.encoding.upper()} text. Save it as UTF-8, or name its "
            f"encoding with {way}, such as cp1252, utf-16, gbk or shift_jis."
        )

    def line_too_long(self) -> InputError:
        return InputError(
            f"{self.origin} has a line longer than {MAX_LINE_BYTES // 2**20} MiB, the limit. "
            "Check for a quote that is never closed, or leave out the column of long text."
        )
