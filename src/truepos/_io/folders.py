"""Data sets that are saved as folders of files, as Spark, Hive, pandas and Polars write them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath
from urllib.parse import unquote

from truepos._errors import InputError, quote

_PART = re.compile(r".*\.(parquet|parq|pq)|part[-.]\d.*")
# A log in one of these says which of the folder's files are still part of the table.
_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "_spark_metadata": "Spark streaming"}
_MAY_BE_ASIDE = re.compile(r"(^|[/\\])[._]")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def data_set_files(folder: str) -> list[str]:
    """The files of a folder that holds one data set, and nothing else."""
    for log, kind in _TABLE_LOGS.items():
        if Path(folder, log).is_dir():
            raise InputError(
                f"{folder} is a {kind} table, whose files may hold rows that it no longer has. "
                "Read it with its own library, and give the frame or save it as Parquet."
            )
    paths = [
        str(Path(parent, name))
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
    ]
    inner = {path: PurePath(path).relative_to(folder).parts for path in paths}
    kept = {path: parts for path, parts in inner.items() if not _is_aside(parts)}
    if kept and all(
        all("=" in name for name in parents) and (parents or _PART.fullmatch(file))
        for *parents, file in kept.values()
    ):
        return list(kept)
    example = quote(str(Path(folder, "*.csv")))
    raise InputError(
        f"{folder} is a folder that is not one data set. Give its files, or a glob such as "
        f"{example}."
    )


def is_side_file(path: str, pattern: str) -> bool:
    """Whether a glob's wildcards led to what a writer keeps beside its data, such as `_SUCCESS`."""
    if not _MAY_BE_ASIDE.search(path):
        return False
    spelled = _spelled_out(pattern)
    return _is_aside(["" if name in spelled else name for name in PurePath(path).parts])


def partition_values(path: str, patterns: Sequence[str]) -> dict[str, str]:
    """The columns that folders such as `region=north` give a file.

    A folder that every one of the given paths spells out is only where the data are kept.
    """
    if "=" not in path:
        return {}
    given = list(map(_spelled_out, patterns))
    folders = (
        name for name in PurePath(path).parts[:-1] if not all(name in parts for parts in given)
    )
    pairs = (name.split("=", 1) for name in folders if "=" in name[1:])
    return {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _spelled_out(pattern: str) -> set[str]:
    """The names in a path, or in a glob, where `[[]` is a plain bracket."""
    parts = PurePath(os.path.expanduser(pattern)).parts  # noqa: PTH111 (Path may raise)
    return {*parts, *(re.sub(r"\[([*?[])\]", r"\1", name) for name in parts)}


def _is_aside(parts: Sequence[str]) -> bool:
    """A file such as `_a.csv` may be data, so only one without an extension is left out."""
    *folders, file = parts
    if any(name.startswith((".", "_")) and "=" not in name for name in folders):
        return True
    return file.startswith(".") or (file.startswith("_") and "." not in file)
