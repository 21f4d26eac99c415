"""Step 1: all the rows are read, cleaned and put in memory, on disk or on a cluster."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from truepos._data.batch import Batch
from truepos._data.chunks import Chunks, MemoryStore
from truepos._data.clean import CleanBatch
from truepos._data.containers.excerpts import as_labels, column_at, excerpts_of
from truepos._data.containers.indexes import indexes_in, refuse_other_orders
from truepos._data.inference.tasks import Choices
from truepos._data.labels.spelling import tidy
from truepos._data.roles import ROLES, ColumnRole, paired_models
from truepos._io import Source
from truepos._io.opening import can_be_read_again, is_for_dask
from truepos._load.batching import resized, scores_in_a_row
from truepos._load.binning import binning_notes
from truepos._load.budget import Budget, check_slices_fit, read_if_it_fits
from truepos._load.copies import refuse_copies, refuse_copies_by_index
from truepos._load.emptied import emptied, emptied_notes
from truepos._load.loaded import Loaded
from truepos._load.other_columns import refuse_misread_table
from truepos._load.provenance import Provenance
from truepos._load.request import Request
from truepos._load.rereading import Rereading
from truepos._load.rereading.fingerprints import fingerprint
from truepos._load.scanning import Scan, scanned
from truepos._load.selective_labels import refuse_selective_labels
from truepos._load.uncopied_arrays import protected
from truepos._message import Message

Scanner = Callable[[Batch], tuple[CleanBatch | None, Scan]]


def stored(request: Request, choices: Choices) -> Loaded:
    """All the rows that a request names, cleaned and in a store."""
    rereading = Rereading.of(request, choices)
    loaded = _load(request, choices, fingerprinted=request.is_frame and rereading.has_columns)
    scan = loaded.scan
    if (index := _checked_index(request, loaded)) is not None:
        refuse_copies_by_index(loaded, *index)
    rereading = replace(rereading, length=scan.given, index=index, stacked=loaded.model_rows)
    if request.is_frame and rereading.has_columns:
        rereading = replace(rereading, fingerprint=scan.whole or scan.fingerprint)
    groups = emptied(scan.thinned_groups, loaded.chunks, choices.meanings)
    provenance = replace(
        loaded.provenance,
        rereading=rereading,
        emptied=groups,
        unanswered=scan.unanswered,
        notes=(*loaded.provenance.notes, *_notes(scan, choices), *emptied_notes(groups)),
    )
    return loaded._replace(provenance=provenance)


def _checked_index(request: Request, loaded: Loaded) -> tuple[str, Any] | None:
    """The rows' pandas index, if they have one. It raises if several show different orders."""
    if request.data is None:
        given = {ROLES[role].argument: values for role, values in request.roles.items()}
    elif isinstance(request.data, Mapping):
        used = {column for _, column in loaded.provenance.columns}
        given = {"data": {key: cells for key, cells in request.data.items() if str(key) in used}}
    else:
        given = {} if isinstance(request.data, list | tuple) else {"data": request.data}
    indexes = [found for name, values in given.items() for found in indexes_in(values, name)]
    refuse_other_orders(indexes)
    return next(iter(indexes), None)


def _notes(scan: Scan, choices: Choices) -> Iterator[Message]:
    """What the reader should know of how the rows were taken."""
    yield from binning_notes(scan)
    if scan.weightless:
        yield Message("weightless_rows", rows=scan.weightless)
    ignore = choices.meanings.ignore
    several_truths = sum(role.name == "truth" for role in scan.names) > 1
    if scan.ignored or (ignore and not several_truths and choices.meanings.task != "spans"):
        yield Message("rows_ignored", rows=scan.ignored, labels=ignore)
    if pairs := paired_models(scan.names):
        yield Message("paired_by_name", pairs=tuple(pairs.items()))


def _load(request: Request, choices: Choices, fingerprinted: bool) -> Loaded:
    scan_batch = partial(scanned, missing=request.missing, choices=choices)
    scan_part = partial(_with_fingerprint, scan_batch) if fingerprinted else scan_batch
    if request.data is None:
        if request.is_long:
            return _load_long(request, iter([request.batch()]), None, scan_batch, scan_part)
        return _loaded(*_in_memory(request.batch(), scan_batch, owned=False), None)
    if is_for_dask(request.data):
        return _load_on_dask(request, choices, scan_part, fingerprinted)
    with request.open(choices) as source:
        if request.is_long:
            return _load_long(request, source.batches(), source, scan_batch, scan_part)
        limit, origin = source.memory_limit, source.origin
        read = source.gathered(partial(read_if_it_fits, limit=limit, origin=origin))
        if isinstance(read, Batch):
            chunks, scan = _in_memory(read, scan_batch, source.owns_rows, fingerprinted)
        else:
            chunks, scan = _on_disk(read, limit, origin, scan_part)
        loaded = _loaded(chunks, scan, source)
        refuse_copies(loaded, source)
        refuse_misread_table(loaded, source, request, choices)
        return loaded


def _load_long(
    request: Request,
    batches: Iterator[Batch],
    source: Source | None,
    scan_batch: Scanner,
    scan_part: Scanner,
) -> Loaded:
    from truepos._io.workspace import Workspace
    from truepos._load.long_tables import LongTable

    origin, limit = (None, sys.maxsize) if source is None else (source.origin, source.memory_limit)
    with Workspace() as workspace:
        table, long = LongTable(origin, workspace, limit, partial(_id_in, request, source)), Scan()
        # The rows are scanned as they lie first, so that a fault is reported in its own row.
        for batch in resized(batches, Budget(limit).chunk_length, origin):
            long.extend(scan_part(batch)[1])
            table.add(batch)
        long.check(origin)
        read = read_if_it_fits(table.side_by_side(), table.cases, limit, origin)
        if isinstance(read, Batch):
            chunks, scan = _in_memory(read, scan_batch, owned=True)
        else:
            chunks, scan = _on_disk(read, limit, origin, scan_batch)
    scan.given, scan.fingerprint = long.given, long.fingerprint
    loaded = _loaded(chunks, scan, source)
    return loaded._replace(model_rows=table.model_rows)


def _id_in(request: Request, source: Source | None, row: int) -> object:
    """The id in a row of a long table, as it was written."""
    rows = np.array([row])
    if source is None:
        column = column_at(request.roles["key"], "key", rows, "written")
    elif request.is_frame and not can_be_read_again(request.data):
        return f"(row {row:,})"
    else:
        name = source.columns[ColumnRole("key")]
        column = next(excerpts_of(source.stretches([name], rows, "written"), rows)).columns[name]
    labels = as_labels(column)
    return labels.values[labels.codes[0]]


def _load_on_dask(
    request: Request, choices: Choices, scan_batch: Scanner, fingerprinted: bool
) -> Loaded:
    from truepos._engine.stores.connection import cluster_for
    from truepos._load import dask_frames

    if request.is_long and not request.is_frame:
        raise dask_frames.not_on_a_cluster("Matching the rows of a long table")
    # A long frame is brought here a partition at a time.
    cluster = None if request.is_long else cluster_for(request.data)
    header = dask_frames.header_of(request.data, with_rows=request.leaves_columns_out)
    with request._replace(data=header).open(choices) as source:
        if cluster is None:
            frames = dask_frames.one_by_one(request.data, source)
            return _load(request._replace(data=frames), choices, fingerprinted)
        batches = dask_frames.on_workers(cluster, request.data, source)
        loaded = _loaded(*_where_they_lie(batches, scan_batch), source)
        refuse_copies(loaded, source)
        refuse_misread_table(loaded, source, request, choices)
        return loaded


def _in_memory(
    batch: Batch, scan_batch: Scanner, owned: bool, fingerprinted: bool = False
) -> tuple[Chunks[Any], Scan]:
    batch, store = (batch, MemoryStore()) if owned else protected(batch)
    chunk, scan = scan_batch(batch)
    # The fingerprint can wait where the samples hold the same arrays anyway.
    if fingerprinted and scan.length == scan.given and scores_in_a_row(batch) <= len(scan.profiles):
        scan.whole = batch
    elif fingerprinted and scan.fault is None:
        scan.fingerprint = fingerprint(batch)
    return Chunks(store, [chunk]), scan


def _with_fingerprint(scan_batch: Scanner, batch: Batch) -> tuple[CleanBatch | None, Scan]:
    chunk, scan = scan_batch(batch)
    return chunk, replace(scan, fingerprint=fingerprint(batch))


def _on_disk(
    batches: Iterator[Batch], limit: int, origin: str | None, scan_batch: Scanner
) -> tuple[Chunks[Any], Scan]:
    from truepos._engine.stores.disk import DiskStore

    store, scan = DiskStore(Budget(limit).chunk_length), Scan()

    def chunks() -> Iterator[CleanBatch]:
        for batch in resized(batches, store.chunk_length, origin):
            chunk, shown = scan_batch(batch)
            scan.extend(shown)
            # After a fault, the rest is read only to count the rows that share it.
            if chunk is not None and scan.fault is None:
                yield chunk

    return Chunks(store, store.put(chunks())), scan


def _where_they_lie(batches: Chunks[Batch], scan_batch: Scanner) -> tuple[Chunks[Any], Scan]:
    results, scan, kept = batches.keep(scan_batch), Scan(), []
    for index, shown in enumerate(results.collect(itemgetter(1))):
        scan.extend(shown)
        if shown.rows:
            kept.append(index)
    return results.pick(kept).view(itemgetter(0)), scan


def _loaded(chunks: Chunks[CleanBatch], scan: Scan, source: Source | None) -> Loaded:
    """Raises what the pass found. It is called after the last row, since reading adds notes."""
    scan.check(None if source is None else source.origin)
    refuse_selective_labels(scan.unlabelled, chunks, None if source is None else source.origin)
    if source is None:
        return Loaded(chunks, scan, Provenance(dropped=scan.dropped))
    if source.counted_rows not in (None, scan.given):
        raise RuntimeError(f"{source.counted_rows} rows were read, but {scan.given} were scanned.")
    check_slices_fit(scan.profiles.values(), source.memory_limit)
    for role, name in source.columns.items():
        for model, profile in scan.profiles.items():
            if role.name == "score" and role.model in (None, model):
                profile.score_names[role.key] = tidy(name)
    provenance = Provenance(
        origin=source.origin,
        columns=tuple({(role.name, column): None for role, column in source.columns.items()}),
        notes=tuple(source.notes),
        dropped=scan.dropped,
        memory_limit=source.memory_limit,
    )
    return Loaded(chunks, scan, provenance.of_files(source.paths))
