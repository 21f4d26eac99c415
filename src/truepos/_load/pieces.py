"""Cuts stored chunks shorter, for a step that makes their rows much wider."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from truepos._data.batch import Column, LabelColumn
from truepos._data.chunks import Chunks
from truepos._data.clean import CleanBatch
from truepos._load.budget import Budget
from truepos._load.loaded import Loaded

# Peak bytes for each row and label of a truth or a prediction, as measured.
_BYTES_PER_CELL = 6


def in_pieces_that_fit(loaded: Loaded, cells_in_a_row: int) -> Loaded:
    """The same rows in chunks that fit the memory limit at this width. Each is made when read."""
    if (limit := loaded.provenance.memory_limit) is None:
        return loaded
    budget, chunks = Budget(limit), loaded.chunks
    step = max(1, budget.spare // (_BYTES_PER_CELL * cells_in_a_row))
    if loaded.scan.length <= step:
        return loaded
    if chunks.in_memory:
        from truepos._engine.stores.disk import DiskStore

        chunks = Chunks(DiskStore(budget.chunk_length), chunks.parts)
    lengths = enumerate(chunks.collect(lambda chunk: len(chunk.batch)))
    starts = [(index, start) for index, length in lengths for start in range(0, length, step)]
    wholes = chunks.pick(index for index, _ in starts)
    spans = wholes.beside(slice(start, start + step) for _, start in starts)
    return loaded._replace(chunks=wholes.view(_piece, spans))


def _piece(chunk: CleanBatch, rows: slice) -> CleanBatch:
    batch = chunk.batch.take(rows)
    columns = {role: _compact(column) for role, column in batch.columns.items()}
    weights, squares, counts = (
        None if amounts is None else amounts[rows]
        for amounts in (chunk.weights, chunk.given_squares, chunk.counts)
    )
    total = len(batch) if counts is None else int(counts.sum())
    batch = replace(batch, columns=columns)
    return replace(
        chunk, batch=batch, weights=weights, given_squares=squares, counts=counts, rows=total
    )


def _compact(column: Column) -> Column:
    """A column of labels without the values that none of its rows holds."""
    if not isinstance(column, LabelColumn):
        return column
    used, codes = np.unique(column.codes, return_inverse=True)
    values = tuple(column.values[code] for code in used.tolist())
    return replace(column, codes=codes.astype(column.codes.dtype), values=values)
