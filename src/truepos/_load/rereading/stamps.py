"""Finds files again from any working folder, and shows whether they have changed."""

from __future__ import annotations

import glob
import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path
from stat import S_ISREG
from typing import TypeAlias

from truepos._errors import InputError
from truepos._io.files import Files, all_paths

# A small file can be read and rewritten within one tick of its clock, so its content is checked.
_MOST_BYTES_CHECKED = 2**20

Stamps: TypeAlias = Mapping[str, tuple[int, ...]]


def anchored(files: Files) -> Files:
    """The same files, named from the root."""

    def from_root(pattern: str) -> str:
        if not os.path.lexists(pattern):
            pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path raises for an unknown user)
        if Path(pattern).is_absolute():
            return pattern
        here = str(Path.cwd())
        return str(Path(here if os.path.lexists(pattern) else glob.escape(here), pattern))

    found, truth_file = copy(files), files.truth_file and from_root(files.truth_file)
    vars(found).update(paths=tuple(map(from_root, files.paths)), truth_file=truth_file)
    return found


def stamps_of(paths: Iterable[str]) -> Stamps:
    """For each file, named from the root, numbers that change when it is rewritten."""
    stamps: dict[str, tuple[int, ...]] = {}
    for path in paths:
        # The reader says why a file cannot be opened.
        with suppress(OSError):
            file = Path(path).absolute()
            status = file.stat()
            if status.st_size <= _MOST_BYTES_CHECKED and S_ISREG(status.st_mode):
                stamps[str(file)] = (status.st_size, zlib.crc32(file.read_bytes()))
            else:
                stamps[str(file)] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return stamps


def refuse_changed(files: Files, before: Stamps) -> None:
    now = stamps_of(all_paths(files))
    for path in {**before, **now}:
        if now.get(path) != before.get(path):
            change = "added" if path not in before else "changed" if path in now else "removed"
            raise InputError(
                f"{path} was {change} after the data were evaluated, so their other columns may "
                "belong to other rows. Evaluate them again."
            )
