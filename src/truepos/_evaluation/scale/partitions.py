"""The rows of a Dask frame, or of files, as batches on the workers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import Any

from truepos._errors import option
from truepos._evaluation.scale.budget import not_on_a_cluster
from truepos._evaluation.scale.connection import Cluster, Future
from truepos._kernels import thread_count
from truepos._sources import Files, Selection, Source, frame_batch
from truepos._sources.file_source import FileSource
from truepos._sources.files import STANDARD_INPUT, expand
from truepos._sources.slots import slots_of

# A Parquet file is read in shares of about this many cells.
_CELLS_PER_SHARE = 2**23
# Before it is read, a list of scores is taken to be this long.
_LIST_LENGTH = 64


def header_of(data: Any) -> Any:
    """What to open on this machine, to choose the columns."""
    if not isinstance(data, Files):
        return {name: [] for name in data.columns}
    if data.truth_file is not None:
        raise not_on_a_cluster(f"Joining a {option('truth_file')}")
    if any(path == STANDARD_INPUT or Path(path).is_fifo() for path in expand(data.paths)):
        raise not_on_a_cluster("Reading standard input or a pipe")
    return data


def one_by_one(frame: Any, selection: Selection) -> Iterator[Any]:
    """Without a cluster, a frame is a stream of its partitions."""
    import dask

    parts, step = _needed(frame, selection).to_delayed(), thread_count()
    for start in range(0, len(parts), step):
        yield from dask.compute(*parts[start : start + step])


def on_workers(cluster: Cluster, data: Any, source: Source) -> list[Future]:
    if not isinstance(source, FileSource):
        frames = cluster.partitions(_needed(data, source.selection))
        return cluster.map(partial(frame_batch, selection=source.selection), frames)
    width = len(slots_of(source.selection)) + _LIST_LENGTH * source.may_hold_matrix
    shares = source.shares(max(1, _CELLS_PER_SHARE // width))
    read = cluster.map(methodcaller("read"), shares)
    typed = source.settle_shares(cluster.results(itemgetter(1), read))
    return cluster.map(lambda share: share[0] and typed(share[0]), read)


def _needed(frame: Any, selection: Selection) -> Any:
    names = set(slots_of(selection).values())
    return frame[[column for column in frame.columns if str(column) in names]]
