"""Step 5, only for strata or rows with no truth: the samples learn how their rows were chosen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.rows import LABELLED, STRATUM, Rows
from truepos._engine.prediction_groups import PredictionGroups
from truepos._engine.sample import Sample, count_cells
from truepos._engine.unlabelled import unlabelled_among
from truepos._kernels import code_counts
from truepos._kernels.twins import code_type
from truepos._load.uneven_slices import crossed_with_strata, uneven_slices
from truepos._stats.collapsing import stratum_starts
from truepos._stats.row_sums import GroupedRows, RowSums
from truepos._stats.strata import Strata, UnitStrata
from truepos._types import Array


def with_strata(samples: Mapping[Any, Sample], names: Sequence[str]) -> dict[Any, Sample]:
    """The samples of rows that were drawn within the strata that they name."""
    first = next(iter(samples.values()))
    codes = first.chunks.view(lambda rows: rows.others[STRATUM])
    strata = Strata(tuple(names), *_sums(first.chunks, codes, len(names)))
    if count := first.design.unit_count:
        pairs = count_cells(first.chunks, max(count, len(names)), _unit_and_stratum)
        if len(pairs.true) == count:
            units = UnitStrata.within_strata(pairs.pred)
        else:
            units = _across_strata(strata, pairs.true, pairs.pred, pairs.weights, count, count)
        strata = replace(strata, units=units)
    return {model: _under(sample, strata) for model, sample in samples.items()}


def reweighted(everyone: Mapping[Any, Sample], given: Sequence[str]) -> dict[Any, Sample]:
    """The labelled rows of each sample, weighted up to all the rows of their strata."""
    strata, codes, factors = _reweighting(everyone, given)
    first = next(iter(everyone.values()))
    # Slices that were labelled at different rates cannot stand for each other.
    for column in (role for role in first.group_values if role.name == "by"):
        if uneven := uneven_slices(first, column, codes, len(strata)):
            given, given_codes = crossed_with_strata(first.chunks, given, *uneven)
            everyone = {model: _with_codes(rows, given_codes) for model, rows in everyone.items()}
            first = next(iter(everyone.values()))
            strata, codes, factors = _reweighting(everyone, given)

    def weighted_up(sample: Sample) -> Sample:
        sample = _with_codes(sample, codes)
        part = sample.labelled_part()
        scaled = part.chunks.view(lambda rows: rows.scaled(factors[rows.others[STRATUM]]))
        unlabelled = part.unlabelled or unlabelled_among(sample.chunks, sample.task, strata)
        design = replace(part.design, rows=scaled, weighted=True)
        return replace(part, design=design, unlabelled=unlabelled, counts_all_rows=True)

    samples = {model: weighted_up(sample) for model, sample in everyone.items()}
    if first.design.unit_count:
        strata = _with_all_units(next(iter(samples.values())), strata, factors)
    return {model: _under(sample, strata) for model, sample in samples.items()}


def _reweighting(
    everyone: Mapping[Any, Sample], given: Sequence[str]
) -> tuple[Strata, Chunks[Array], Array]:
    """The strata, each row's stratum, and the factor that weights up each stratum's labels."""
    groups, first = PredictionGroups(everyone, given), next(iter(everyone.values()))
    of_all = _sums(first.chunks, groups.codes, len(groups))
    labelled_rows = first.chunks.view(_labelled_rows)
    labelled_codes = first.chunks.view(lambda r, codes: codes[r.others[LABELLED]], groups.codes)
    of_labelled = _sums(labelled_rows, labelled_codes, len(groups))
    starts = stratum_starts(groups.blocks, groups.sides, of_all[0], of_labelled[0])
    rows, given_weights, given_squares = np.add.reduceat(of_all, starts, axis=1)
    labelled, weights, squares = np.add.reduceat(of_labelled, starts, axis=1)
    factors = given_weights / np.where(labelled > 0, weights, np.inf)
    bounds = [*starts.tolist(), len(groups)]
    names = tuple(groups.name(*stretch) for stretch in pairwise(bounds))
    strata = Strata(names, labelled, weights * factors, squares * factors**2, rows, given_squares)
    numbers = np.arange(len(starts), dtype=code_type(len(starts))).repeat(np.diff(bounds))
    return strata, groups.codes.view(numbers.take), factors


def _with_codes(sample: Sample, codes: Chunks[Array]) -> Sample:
    chunks = sample.chunks.view(_in_strata, codes)
    return replace(sample, design=replace(sample.design, rows=chunks))


def _with_all_units(sample: Sample, strata: Strata, factors: Array) -> Strata:
    """A unit with no label still moves the estimate, by its part in the strata's sizes."""
    everyone = sample.everyone

    def borrowed(rows: Rows) -> Rows:
        gain = rows.others[LABELLED] * factors[rows.others[STRATUM]] - 1
        return replace(rows, weights=rows.float_weights * gain, given_squares=None)

    count = everyone.design.unit_count
    pairs = count_cells(everyone.chunks.view(borrowed), max(count, len(strata)), _unit_and_stratum)
    labelled_units = sample.design.unit_count
    units = _across_strata(strata, pairs.true, pairs.pred, pairs.weights, count, labelled_units)
    return replace(strata, units=units, unit_numbers=sample.unit_numbers)


def _across_strata(
    strata: Strata, units: Array, codes: Array, weights: Array, count: int, labelled_units: int
) -> UnitStrata:
    """Where a unit's rows may lie in several strata, it answers for each by its weight there."""
    shares = weights / np.where(strata.labelled > 1, strata.weights, np.inf)[codes]
    rows, means = strata.labelled.sum(), np.count_nonzero(strata.labelled > 1)
    # The usual correction of a cluster-robust variance (CR1), for that many fitted means.
    factor = labelled_units / max(labelled_units - 1, 1) * (rows - 1) / max(rows - max(means, 1), 1)
    return UnitStrata(units, codes, shares, np.broadcast_to(factor, count), nested=False)


def _under(sample: Sample, strata: Strata) -> Sample:
    return replace(sample, design=replace(sample.design, strata=strata))


def _sums(rows: Chunks[Rows], codes: Chunks[Array], size: int) -> Array:
    """For each code: its number of rows, their weight, and their squared weight."""
    return rows.sum(partial(_chunk_sums, size), codes)


def _chunk_sums(size: int, rows: Rows, codes: Array) -> Array:
    counts = (
        code_counts(codes, size) if rows.counts is None else np.bincount(codes, rows.counts, size)
    )
    if not rows.has_sampling_weights:
        return np.array([counts] * 3, np.float64)
    columns, ones = (
        GroupedRows(codes, rows.weights, rows.given_squares),
        np.broadcast_to(1.0, len(rows)),
    )
    return np.array([counts, *RowSums(size, by_stratum=True).of_columns(columns, ones).T[:2]])


def _labelled_rows(rows: Rows) -> Rows:
    amounts = Rows(
        rows.true, weights=rows.weights, given_squares=rows.given_squares, counts=rows.counts
    )
    return amounts.take(np.flatnonzero(rows.others[LABELLED]))


def _in_strata(rows: Rows, codes: Array) -> Rows:
    return replace(rows, others={**rows.others, STRATUM: codes})


def _unit_and_stratum(rows: Rows) -> tuple[Array, Array]:
    assert rows.units is not None
    return rows.units, rows.others[STRATUM]
