"""Which files to read, and how."""

from __future__ import annotations

import copy
import glob
import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

from truepos._errors import InputError, on_command_line, option, quote, typed_command
from truepos._io.folders import data_set_files, is_side_file
from truepos._kernels.resources import usable_memory

PathLike: TypeAlias = "str | os.PathLike[str]"

STANDARD_INPUT = "-"
_SMALLEST_MEMORY_LIMIT = 10**6
_REPEATED_FLAGS = ("--truth", "--pred", "--score", "--by", "--show", "--column", "--metric")


@dataclass(frozen=True, init=False)
class Files:
    r"""Files to evaluate, with the options for reading them. Pass it as `data=`.

    Each argument is also an attribute. See docs/file-formats.md, and docs/scale.md for
    files that are larger than memory.

    Args:
        *paths: Paths, globs, folders of Parquet files, or `"-"` for standard input. Their rows
            are stacked, except that `compare` takes files that hold one model each as the models.
        sheet: The name of the sheet to read from a workbook.
        encoding: The encoding of text files.
        no_header: The first row of a text file or sheet is data. The columns are then named
            `"0"`, `"1"` and so on.
        as_written: No row of a text file or sheet is taken for a title, a copy of the header,
            totals or the work of a stray quote. Only empty rows are left out.
        truth_file: A file that holds the truth, when `paths` hold only the predictions.
        key: The column that joins `truth_file` to `paths`, or one model's file to another's.
            Several are joined by a plus sign, as in `"id+epoch"`.
            Without it, rows match by position.
        memory_limit: Bytes, or text such as `"1GB"`. The default is half of the memory of the
            machine, or of the container if that is less.
        scheduler: The address of a Dask scheduler to run on.

    Raises:
        InputError: There is no path, a path is a URL, or an option is not valid.

    Example:
        >>> import pathlib, truepos
        >>> _ = pathlib.Path("part-1.csv").write_text("y,p\n0,0.2\n1,0.9\n")
        >>> files = truepos.Files("part-*.csv", memory_limit="1GB")
        >>> truepos.evaluate("y", y_score="p", data=files).rows
        2
    """

    paths: tuple[str, ...]
    sheet: str | None
    encoding: str
    no_header: bool
    as_written: bool
    truth_file: str | None
    key: str | None
    memory_limit: int
    scheduler: str | None

    def __init__(
        self,
        *paths: PathLike,
        sheet: str | None = None,
        encoding: str = "utf-8",
        no_header: bool = False,
        as_written: bool = False,
        truth_file: PathLike | None = None,
        key: str | None = None,
        memory_limit: int | str | None = None,
        scheduler: str | None = None,
    ) -> None:
        if not paths:
            raise InputError("No file was given. Give a path, a glob, or - for standard input.")
        vars(self).update(
            paths=tuple(map(_local_path, paths)),
            sheet=sheet,
            encoding=_text_encoding(encoding),
            no_header=bool(no_header),
            as_written=bool(as_written),
            truth_file=None if truth_file is None else _local_path(truth_file),
            key=key,
            memory_limit=default_memory_limit() if memory_limit is None else _size(memory_limit),
            scheduler=scheduler,
        )
        [first, *more] = self.paths
        if key is not None and truth_file is None and not more and glob.escape(first) == first:
            raise idle_key()
        if [*self.paths, self.truth_file].count(STANDARD_INPUT) > 1:
            raise InputError("Standard input can be read only once. Give - for one file only.")


def with_options(files: Files, **changes: object) -> Files:
    """A copy with other options, which are not checked."""
    changed = copy.copy(files)
    vars(changed).update(changes)
    return changed


def idle_key() -> InputError:
    return InputError(
        f"{option('key')} joins two files. Give {option('truth_file')} too, or compare a file for "
        "each model."
    )


def default_memory_limit() -> int:
    """Half of the memory of the machine, or of the container if that is less."""
    return usable_memory() // 2


def all_paths(files: Files) -> list[str]:
    """The files of the predictions and of the truth."""
    return expand([*files.paths, *([] if files.truth_file is None else [files.truth_file])])


def is_pipe(path: str) -> bool:
    return path == STANDARD_INPUT or Path(path).is_fifo()


def expand(patterns: Iterable[str], skipping: Iterable[str] = ()) -> list[str]:
    """The files that paths and globs name, each once. A glob leaves out those in `skipping`."""
    skipped = set(map(os.path.realpath, skipping))
    paths = [path for pattern in patterns for path in _matches(pattern, skipped)]
    found: dict[str, str] = {}
    for path, real_path in zip(paths, _real_paths(paths), strict=True):
        found.setdefault(real_path, path)
    return list(found.values())


def _real_paths(paths: Iterable[str]) -> Iterator[str]:
    """Where links lead. A folder is followed once, however many of the files it holds."""
    real_folder = cache(os.path.realpath)
    for path in paths:
        folder, name = os.path.split(path)
        is_link = os.path.islink(path)  # noqa: PTH114 (a Path for each of many files is slow)
        real = os.path.realpath(path) if is_link else os.path.join(real_folder(folder), name)  # noqa: PTH118
        yield os.path.normcase(real)


def _matches(pattern: str, skipped: set[str]) -> list[str]:
    if pattern == STANDARD_INPUT:
        return [pattern]
    if not os.path.lexists(pattern):
        pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path raises for an unknown user)
    if os.path.isdir(pattern):  # noqa: PTH112 (Path raises for a name that is too long)
        paths = data_set_files(pattern)
        return sorted(
            (path for path in paths if os.path.realpath(path) not in skipped), key=_natural_order
        )
    if os.path.lexists(pattern):
        return [pattern]
    matches = [
        path
        for path in glob.glob(pattern, recursive=True)  # noqa: PTH207 (it may be absolute)
        if os.path.isfile(path)  # noqa: PTH113 (a Path for each of many files is slow)
        and not is_side_file(path, pattern)
        and not (skipped and os.path.realpath(path) in skipped)
    ]
    if not matches:
        problem = "No file matches" if glob.escape(pattern) != pattern else "There is no file"
        raise InputError(f"{problem} {pattern or quote('')}. {_advice_on(pattern)}")
    return sorted(matches, key=_natural_order)


def _advice_on(absent: str) -> str:
    """In `--score a b`, the second column is taken for a file."""
    words = typed_command.get() if on_command_line.get() else ()
    if absent in words and re.fullmatch(r"[\w -]+", absent):
        flags = [word for word in words[: words.index(absent)] if word.startswith("-")]
        if flags and flags[-1] in _REPEATED_FLAGS:
            return f"A flag takes one value: for another, repeat it, as in {flags[-1]} {absent}."
    return "Check the path and the folder."


def _natural_order(path: str) -> list[str | int]:
    """Puts part-2 before part-10, which matters when rows match by position."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path)]


def _local_path(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"A path is text or a Path, not a {type(path).__name__}. "
            "Give each path as an argument of its own."
        )
    text = os.fspath(path)
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text):
        raise InputError(f"{text} is a URL, and only local files are read. Download it first.")
    return text


def _text_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise InputError(
            f"{option('encoding', name)} is not a known text encoding. "
            "Give a name such as utf-8, utf-16, cp1252, gbk or shift_jis."
        ) from None
    return name


def _size(size: int | str) -> int:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if match:
        number, prefix, binary = match.groups()
        power = " kmgt".index(prefix or " ")
        amount = int(float(number) * (1024 if binary else 1000) ** power)
        if amount >= _SMALLEST_MEMORY_LIMIT:
            return amount
    raise InputError(
        f"{option('memory_limit', size)} is not a size of 1MB or more. "
        "Give a number and a unit, such as 500MB or 2GB."
    )
