"""Splits the rows into those that suggest rules and those that confirm them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from truepos import _kernels
from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._engine.sample import Sample
from truepos._stats.design import Design
from truepos._types import Array

# Finding a rule takes more evidence than testing one, so the search has more of the rows.
_SHARES = 2 / 3, 1 / 3
# The most rows on each side, and the most cells, where rows are wide.
SEARCH_ROWS, CONFIRMATION_ROWS = 100_000, 500_000
_MOST_CELLS = 2**23
# Multiples of these, modulo 1, are spread evenly, alone and in pairs: 1/φ and √2 − 1.
_SIDE_STEP, _KEEP_STEP = 0x9E3779B97F4A7C15, 0x6A09E667F3BCC909


class Side(NamedTuple):
    sample: Sample
    # Whether it is a random part of its side.
    is_thinned: bool

    @property
    def rows(self) -> Rows:
        return self.sample.chunks.only()


def split(sample: Sample, columns: int, seed: int, first_number: int) -> list[Side] | None:
    """The two sides, or None if one would be empty. A subject's rows stay together."""
    task, found = sample.task, []
    wide = task.kind == "multilabel" or (task.has_scores and task.positive is None)
    width = len(task.labels) if wide else 1
    offsets = np.random.default_rng(seed).integers(2**64, size=2, dtype=np.uint64)
    for side, (most, cells) in enumerate([(SEARCH_ROWS, columns), (CONFIRMATION_ROWS, 0)]):
        shares = _kept_shares(sample, min(most, _MOST_CELLS // (width + cells)) / _SHARES[side])
        job = partial(_side, side, shares, offsets, first_number)
        if not len(rows := Rows.join(list(sample.chunks.collect(job)))):
            return None
        if shares.min() < shares.max():
            rows = rows.scaled(shares.min() / shares[rows.true])
        found.append(Side(sample_of(sample, rows), bool(shares.min() < 1)))
    return found


def sample_of(whole: Sample, rows: Rows) -> Sample:
    """Some of a sample's rows, in memory."""
    units = 0
    if rows.units is not None and len(rows):
        codes, distinct = _kernels.encode_integers(rows.units)
        rows, units = replace(rows, units=codes), len(distinct)
    design = Design(Chunks.of(rows), len(rows), rows.has_sampling_weights, units)
    count = len(rows) if rows.counts is None else int(rows.counts.sum())
    return Sample(whole.task, design, count)


def _kept_shares(sample: Sample, most: float) -> Array:
    """The share kept of each class. More of a rare one are kept, and then weighted down."""
    if sample.design.length <= most:
        return np.ones(1)
    assert sample.rows is not None
    share, classes = most / sample.rows, len(sample.task.labels)
    if sample.task.kind == "multilabel":
        return np.array([share])
    sizes = sample.chunks.sum(lambda rows: np.bincount(rows.true, rows.counts, classes))
    return np.clip(most / (4 * classes * np.maximum(sizes, 1)), share, 1)


def _side(side: int, shares: Array, offsets: Array, first_number: int, rows: Rows) -> Rows:
    """A chunk's rows on one side. They go by their numbers, however the chunks are cut."""
    indices = (rows.row_numbers() - first_number).astype(np.uint64)
    keys = indices if rows.units is None else rows.units.astype(np.uint64)
    on_side = (keys * np.uint64(_SIDE_STEP) + offsets[0] >= _SHARES[0] * 2.0**64) == side
    share = shares[rows.true] if len(shares) > 1 else shares[0]
    if rows.counts is None:
        if shares.min() < 1:
            on_side &= (indices * np.uint64(_KEEP_STEP) + offsets[1]) < share * 2.0**64
        return rows.take(np.flatnonzero(on_side))
    # A row with a count is that many rows, and each falls on a side of its own.
    rng, counts = np.random.default_rng([offsets[0], indices[0]]), rows.counts * on_side
    if rows.units is None:
        first = rng.binomial(rows.counts, _SHARES[0])
        counts = rows.counts - first if side else first
    counts = rng.binomial(counts, share)
    if not rows.has_sampling_weights:
        kept = replace(rows, counts=counts, weights=counts)
    else:
        kept_share = counts / rows.counts
        kept = replace(
            rows,
            counts=counts,
            weights=rows.weighted(kept_share),
            given_squares=rows.float_squares * kept_share,
        )
    return kept.take(np.flatnonzero(counts))
