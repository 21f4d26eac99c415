"""Chooses the source for whatever was given as `data=`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from truepos._io.columns.selection import Selection
from truepos._io.files import Files, all_paths, is_pipe
from truepos._io.frame_source import FrameSource
from truepos._io.source import Source
from truepos._types import Label, MissingPolicy


@contextmanager
def open_source(
    data: Any,
    selection: Selection,
    missing: MissingPolicy = "raise",
    labels: Iterable[Label] | None = None,
    clustering: bool = False,
    raw: bool = False,
) -> Iterator[Source]:
    """Opens files, a frame, a mapping of columns, or an iterable of frames and mappings.

    A file's cell that cannot be read is an error, or with `missing="drop"` is marked missing.
    A class in `labels` is a class as it is written, even if it is `NA`. With `clustering`, the
    predictions' names have nothing to do with the truth's, and are typed on their own. So
    are `raw` labels, which an option will respell.
    """
    files = as_files(data)
    if files is None:
        yield FrameSource(data, selection)
        return
    from truepos._io.file_source import FileSource
    from truepos._io.workspace import Workspace

    with Workspace() as workspace:
        declared = () if labels is None else labels
        yield FileSource(files, workspace, selection, missing, declared, clustering, raw)


def can_be_read_again(data: Any) -> bool:
    """Standard input, pipes and iterators are used up by one reading."""
    if (files := as_files(data)) is None:
        return not isinstance(data, Iterator)
    return not any(map(is_pipe, all_paths(files)))


def is_for_dask(data: Any) -> bool:
    """Whether data is a Dask frame, or files that name a scheduler. It does not import Dask."""
    if isinstance(data, Files):
        return data.scheduler is not None
    frames = sys.modules.get("dask.dataframe")
    return frames is not None and isinstance(data, frames.DataFrame)


def as_files(data: Any) -> Files | None:
    if isinstance(data, Files):
        return data
    paths = data if isinstance(data, list | tuple) else [data]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        return Files(*paths)
    return None
