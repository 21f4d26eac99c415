"""The kernels of `twins`, run by the C++ module. Importing this fails if that was not built."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from math import isinf, isnan, nan
from typing import Any

import numpy as np

from truepos._kernels import influences, moments, poisson, twins
from truepos._kernels.blocks import in_blocks
from truepos._kernels.influences import Form, Polynomial, Surprise
from truepos._kernels.moments import TallyBlock
from truepos._kernels.threads import thread_count
from truepos._kernels.twins import Ordered
from truepos._types import Array

_native = import_module("truepos._kernels._native")

# The least work that repays starting a thread.
_SORTED_ROWS_PER_THREAD = 2**15
_SCANNED_ROWS_PER_THREAD = 2**18
# Memory, not arithmetic, is the limit beyond this, and each thread needs some of its own.
_MAX_THREADS = 16
_FLOATS = np.dtype(np.float64), np.dtype(np.float32)
_AMOUNTS = np.dtype(np.int64), np.dtype(np.float64)
_READ_AMOUNTS = frozenset([*_AMOUNTS, *map(np.dtype, ["u1", "u2", "u4", "u8"])])


def encode_integers(values: Array) -> tuple[Array, Array]:
    plain = _native_order(values)
    codes: Array = np.empty(len(values), np.uint8)
    if close := _native.encode_close_integers(plain, codes, _scanning_threads(len(values))):
        return codes, np.array(close, values.dtype)
    if len(values) >= _SCANNED_ROWS_PER_THREAD and (dense := _encode_dense(plain)):
        return dense[0], dense[1].astype(values.dtype)
    codes, distinct = _encode_bytes(values)
    ranks, distinct = twins.encode_integers(distinct)
    return ranks[codes], distinct


def encode_objects(values: Sequence[Any] | Array) -> tuple[Array, list[Any]]:
    if isinstance(values, np.ndarray) and values.dtype.kind in "SU" and values.itemsize:
        codes, strings = _encode_bytes(values)
        distinct = strings.tolist()
    else:
        codes = np.empty(len(values), np.int32)
        distinct = list(_native.encode_objects(_list_or_objects(values), codes))
    return codes.astype(twins.code_type(len(distinct)), copy=False), distinct


def count_integer_pairs(
    true: Array, pred: Array, weights: Array | None, squared: bool = False
) -> tuple[int, Array] | None:
    def allocate(span: int) -> Array:
        return np.empty((span, span), np.int64 if weights is None else np.float64)

    return _native.count_pairs(
        _native_order(true),
        _native_order(pred),
        None if weights is None else np.asarray(weights, np.float64),
        squared,
        twins.MAX_PAIR_SPAN,
        allocate,
        _scanning_threads(len(true)),
    )


def group_rows(codes: Array, groups: int, *columns: Array) -> tuple[Array, ...]:
    order, starts = (
        np.empty(len(codes), twins.index_type(len(codes))),
        np.empty(groups + 1, np.int64),
    )
    moved = [column for column in columns if _is_movable(column)]
    copies = [np.empty(len(column), column.dtype) for column in moved]
    # Each thread keeps a counter for every group.
    threads = _scanning_threads(len(codes) - 8 * groups)
    _native.group_rows(_native_order(codes), order, starts, moved, copies, threads)
    ready = iter(copies)
    return order, starts, *(next(ready) if _is_movable(c) else take(c, order) for c in columns)


def code_counts(codes: Array, size: int) -> Array:
    def of_block(rows: slice) -> Array:
        counts = np.zeros(size)
        add_at(counts, codes[rows], np.broadcast_to(1.0, len(codes[rows])))
        return counts

    # Each block has its own counts, so together they stay far smaller than the codes.
    blocks = in_blocks(of_block, len(codes), max(_SCANNED_ROWS_PER_THREAD, 64 * size))
    return sum(blocks, np.zeros(size)).astype(np.intp)


def take(values: Array, rows: Array) -> Array:
    if not _is_movable(values) or rows.ndim != 1:
        return twins.take(values, rows)
    found = np.empty(len(rows), values.dtype)
    _native.take(values, _native_order(rows), found, _scanning_threads(len(rows)))
    return found


def score_range(scores: Array) -> tuple[float, float]:
    if not (_has_keys(scores) and scores.size and (scores.ndim == 1 or scores.flags.forc)):
        return twins.score_range(scores)
    flat = _native_order(scores if scores.ndim == 1 else scores.ravel("K"))
    extremes = np.empty(2, flat.dtype)
    _native.find_extremes(flat, extremes, _scanning_threads(len(flat)))
    low, high = extremes.tolist()
    return (nan, nan) if isnan(low) or isnan(high) else (float(low), float(high))


def rank_scores(scores: Array) -> tuple[Array, Array]:
    ordered = order_rows(np.broadcast_to(True, len(scores)), scores)
    ranks = np.empty(len(scores), np.intp)
    ranks[ordered.order] = np.arange(len(ordered.scores)).repeat(ordered.positives.astype(np.intp))
    return ordered.scores, ranks


def count_rows(positive: Array, scores: Array) -> tuple[Array, ...]:
    if not _has_keys(scores):
        return twins.count_rows(positive, scores)
    rows, threads = _scored_rows(positive, scores), _sorting_threads(len(scores))
    distinct, *counts = _native.count_scores(*rows, partial(_narrow_columns, rows[1]), threads)
    return distinct.astype(scores.dtype, copy=False), *counts


def order_rows(positive: Array, scores: Array) -> Ordered:
    if not _has_keys(scores):
        return twins.order_rows(positive, scores)
    rows, threads = _scored_rows(positive, scores), _sorting_threads(len(scores))
    plain, order = rows[1], np.empty(len(scores), twins.index_type(len(scores)))
    keys = np.empty(len(scores), plain.dtype if plain.itemsize >= 4 else np.uint32)

    def allocate(length: int, longest_tie: int) -> list[Array]:
        columns = _narrow_columns(plain, length, longest_tie)
        return [keys, *columns[1:]] if (length, plain.dtype) == (len(keys), keys.dtype) else columns

    distinct, positives, negatives = _native.order_rows(*rows, keys, order, allocate, threads)
    return Ordered(distinct.astype(scores.dtype, copy=False), positives, negatives, order)


def class_placements(codes: Array, scores: Array, factors: Array) -> tuple[Array, Array]:
    if not _has_keys(scores) or len(factors) != scores.shape[1] or len(codes) >= 2**30:
        return twins.class_placements(codes, scores, factors)
    plain, found = _native_order(scores), (np.empty(len(codes)), np.empty(len(codes)))
    columns, threads = (plain[:, 0], plain.strides[1]), _sorting_threads(scores.size)
    _native.class_placements(_native_order(codes), *columns, factors.tolist(), *found, threads)
    return found


def running_totals(values: Array, start: Any, backwards: bool = False) -> Array:
    if values.ndim > 1 or values.dtype not in _AMOUNTS or np.ndim(start):
        return twins.running_totals(values, start, backwards)
    totals = np.empty(len(values))
    _native.running_totals(values, float(start), backwards, totals)
    return totals


def add_at(totals: Array, indices: Array, values: Array) -> None:
    _native.add_at(totals, _native_order(indices), np.asarray(values, np.float64))


def count_scores(
    positive: Array, scores: Array, weights: Array | None = None, squares: Array | None = None
) -> tuple[Array, ...]:
    if not _has_keys(scores):
        return twins.count_scores(positive, scores, weights, squares)
    if weights is None and squares is not None:
        return count_scores(positive, scores) + count_scores(positive, scores, squares)[1:]
    positive, plain, amounts = _scored_rows(positive, scores, weights, squares)
    types = [plain.dtype.str, *(["float64"] * 2 * len(amounts) or ["int64"] * 2)]

    def allocate(length: int, _longest_tie: int) -> list[Array]:
        return [np.empty(length, dtype) for dtype in types]

    threads = _sorting_threads(len(scores))
    distinct, *totals = _native.count_scores(positive, plain, amounts, allocate, threads)
    return distinct.astype(scores.dtype, copy=False), *totals


def roc_area(positive: Array, scores: Array, weights: Array | None = None) -> float:
    return _roc_area(positive, scores, weights, _sorting_threads(len(scores)))


def delong(positive: Array, scores: Array) -> tuple[float, float]:
    return _delong(positive, scores, _sorting_threads(len(scores)))


def precision_area(positive: Array, scores: Array, weights: Array | None = None) -> float:
    if not _has_keys(scores):
        return twins.precision_area(positive, scores, weights)
    rows = _scored_rows(positive, scores, weights)
    return _native.precision_area(*rows, _sorting_threads(len(scores)))


def roc_areas_by_class(codes: Array, scores: Array, weights: Array | None = None) -> Array:
    return _by_class(
        codes, scores, lambda members, column, n: _roc_area(members, column, weights, n)
    )


def delong_by_class(codes: Array, scores: Array) -> Array:
    return _by_class(codes, scores, _delong)


def resampled_roc_areas(positives: Array, negatives: Array, replicates: int, seed: int) -> Array:
    counts = poisson.interleave(positives, negatives)
    if counts.min(initial=0) < 0:
        raise ValueError("a count is negative")
    limits = poisson.draw_limits(counts)
    # Batches bound the memory of the large draws, and let Ctrl-C through.
    large = int(np.count_nonzero(counts > poisson.MAX_SMALL))
    batch = max(128, 2**22 // (1 + large + len(counts) // 128))
    areas = np.empty(replicates)
    for place, seeds, large_draws in poisson.replicate_batches(counts, replicates, seed, batch):
        threads = _scanning_threads(len(counts) * len(seeds))
        _native.resample_roc_areas(counts, limits, seeds, large_draws, areas[place], threads)
    return areas


def rank_sums(
    block: TallyBlock, above: Sequence[float], totals: Sequence[float], shares: Sequence[float]
) -> tuple[Array, Array]:
    found = np.zeros(54)
    _native.rank_sums(_columns(block), above, totals, shares, found)
    return found[:48].reshape(3, 2, 8), found[48:]


def score_moments(block: TallyBlock, bounds: Sequence[int], scale: float) -> Array:
    found = np.zeros(16 * (len(bounds) - 1))
    _native.score_moments(_columns(block), bounds, scale, found)
    return found.reshape(-1, 2, 8)


def surprise_moments(block: TallyBlock) -> Array:
    found = np.zeros(16)
    _native.surprise_moments(_columns(block), found)
    return found.reshape(2, 8)


def logistic_sums(block: TallyBlock, lines: Array) -> Array:
    if block[1].ndim > 1:
        return moments.logistic_sums(block, lines)
    found = np.zeros(8 * len(lines))
    _native.logistic_sums([_columns(block)], lines.ravel().tolist(), found, 1)
    return found.reshape(-1, 8)


def logistic_sums_of_each(blocks: Sequence[TallyBlock], lines: Array) -> Array:
    found = np.zeros((len(blocks), len(lines), 8))
    by_block, scores = np.moveaxis(lines, -1, 0).ravel().tolist(), sum(len(b[0]) for b in blocks)
    _native.logistic_sums(
        list(map(_columns, blocks)), by_block, found.ravel(), _sorting_threads(scores)
    )
    return np.moveaxis(found, 0, -1)


def pooled_runs(block: TallyBlock, length: int) -> Array:
    found = np.zeros((3, -(-len(block[0]) // length)))
    _native.pooled_runs(_columns(block), length, found.ravel())
    return found


def form_values(form: Form, positive: Array, scores: Array) -> Array:
    # Other scores may not be equal to their nearest float64.
    if scores.dtype not in _FLOATS:
        return influences.form_values(form, positive, scores)
    rows = np.asarray(positive, np.bool_), scores, (values := np.empty(len(scores)))
    if isinstance(form, Polynomial):
        terms, edges = form.coefficients.shape[-1], form.edges_for(scores).tolist()
        padded = np.zeros((*form.coefficients.shape[:-1], 3))
        padded[..., :terms] = form.coefficients
        shape = padded.ravel().tolist(), edges, list(form.centres), form.scale
        _native.polynomial_values(*rows, *shape, terms == 1)
    elif isinstance(form, Surprise):
        _native.surprise_values(*rows, form)
    else:
        _native.residual_values(*rows, form)
    return values


def placement_values(
    block: TallyBlock, above: Sequence[float], coefficients: Array
) -> tuple[Array, Array]:
    pair = np.empty((2, len(block[0])))
    _native.placement_values(_columns(block), above, coefficients.ravel().tolist(), pair.ravel())
    return pair[0], pair[1]


def precision_values(
    block: TallyBlock, above: Sequence[float], below: Sequence[float], area: float, factor: float
) -> tuple[Array, Array]:
    pair = np.empty((2, len(block[0])))
    _native.precision_values(_columns(block), above, below, area, factor, pair.ravel())
    return pair[0], pair[1]


def row_values(counts: TallyBlock, values: tuple[Array, Array], rows: int) -> Array:
    found = np.empty(rows)
    _native.row_values(_columns(counts), *map(_float64, values), found)
    return found


def score_totals(counts: TallyBlock, weights: Array, squares: Array | None) -> Array:
    totals = np.empty((4, len(counts[0])))
    _native.score_totals(_columns(counts), _float64(weights), _float64(squares), totals.ravel())
    return totals


def add_stratum_sums(
    sums: Array, strata: Array, values: Array, weights: Array | None, squares: Array | None
) -> None:
    if weights is None:
        weights = np.broadcast_to(1.0, len(values))
    elif weights.dtype.kind != "f" and squares is None:
        weights = squares = _float64(weights)
    amounts = map(_float64, (values, weights, squares))
    _native.add_stratum_sums(sums.reshape(-1), _native_order(strata), *amounts)


def _columns(block: TallyBlock) -> list[Array]:
    """In types that the C++ reads. It takes integers for counts, which are never negative."""
    scores, *amounts = block
    return [
        scores if scores.dtype in _FLOATS else scores.astype(np.float64),
        *(a if a.dtype in _READ_AMOUNTS else _float64(a) for a in amounts if a is not None),
    ]


def _narrow_columns(scores: Array, length: int, longest_tie: int) -> list[Array]:
    counts = np.min_scalar_type(longest_tie)
    return [np.empty(length, dtype) for dtype in (scores.dtype, counts, counts)]


def _float64(values: Array | None) -> Any:
    return None if values is None else np.asarray(values, np.float64)


def _is_movable(column: Array) -> bool:
    """Whether the C++ can copy these values as they lie."""
    return column.ndim == 1 and _has_keys(column)


def _by_class(codes: Array, scores: Array, kernel: Callable[[Array, Array, int], Any]) -> Array:
    """`kernel` takes a class's rows, its column and a number of threads."""

    def of_classes(classes: range, threads: int = 1) -> list[Any]:
        return [kernel(codes == c, scores[:, c], threads) for c in classes]

    classes, threads = range(scores.shape[1]), _sorting_threads(scores.size)
    # Threads share a long column, which bounds memory, and take short columns whole.
    if threads == 1 or len(scores) > 2**20:
        return np.array(of_classes(classes, _sorting_threads(len(scores))))
    from concurrent.futures import ThreadPoolExecutor

    size = -(-len(classes) // threads)
    with ThreadPoolExecutor(threads) as pool:
        shares = pool.map(of_classes, [classes[start : start + size] for start in classes[::size]])
        return np.concatenate(list(shares))


def _delong(positive: Array, scores: Array, threads: int) -> tuple[float, float]:
    if not _has_keys(scores):
        return twins.delong(positive, scores)
    area, variance = _native.roc_area(*_scored_rows(positive, scores), threads)
    # The C++ also gives NaN where its sums of squares would overflow, near a billion rows.
    if isnan(variance) and 1 < np.count_nonzero(positive) < len(positive) - 1:
        return area, twins.delong_variance(*count_scores(positive, scores)[1:])
    return area, variance


def _roc_area(positive: Array, scores: Array, weights: Array | None, threads: int) -> float:
    if _has_keys(scores):
        area, _ = _native.roc_area(*_scored_rows(positive, scores, weights), threads)
        if not isinf(area):  # Only the twin rescales weights whose products leave a float's range.
            return area
    return twins.roc_area(positive, scores, weights)


def _encode_dense(values: Array) -> tuple[Array, Array] | None:
    """By a table with an entry for every integer in their range, unless that is far longer."""
    low, high = int(values.min()), int(values.max())
    if high - low >= 4 * len(values) or high >= 2**63:
        return None
    seen = np.zeros(high - low + 1, np.bool_)

    def offsets(rows: slice) -> Array:
        return values[rows].astype(np.intp, copy=False) - low

    def mark(rows: slice) -> None:
        seen[offsets(rows)] = True

    in_blocks(mark, len(values))
    distinct = np.flatnonzero(seen)
    table = np.empty(len(seen), twins.code_type(len(distinct)))
    table[distinct] = np.arange(len(distinct))
    codes = np.empty(len(values), table.dtype)
    in_blocks(lambda rows: np.copyto(codes[rows], take(table, offsets(rows))), len(values))
    return codes, distinct + low


def _encode_bytes(values: Array) -> tuple[Array, Array]:
    """Codes into the values whose bytes differ, first seen first."""
    codes = np.empty(len(values), np.int32)
    distinct = _native.encode_bytes(values, codes, _sorting_threads(len(values)))
    return codes, np.frombuffer(distinct, values.dtype)


def _list_or_objects(values: Sequence[Any] | Array) -> list[Any] | Array:
    if isinstance(values, np.ndarray):
        return values if values.dtype == object else values.tolist()
    return values if type(values) is list else list(values)


def _scored_rows(
    positive: Array, scores: Array, *amounts: Array | None
) -> tuple[Array, Array, list[Array]]:
    given = [np.asarray(column, np.float64) for column in amounts if column is not None]
    return np.asarray(positive, np.bool_), _native_order(scores), given


def _has_keys(scores: Array) -> bool:
    """Whether the C++ can sort these; it has no key for a long double."""
    return scores.dtype.kind in "biuf" and scores.dtype.char != "g"


def _native_order(values: Array) -> Array:
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def _sorting_threads(rows: int) -> int:
    return _at_most(rows // _SORTED_ROWS_PER_THREAD)


def _scanning_threads(rows: int) -> int:
    return _at_most(rows // _SCANNED_ROWS_PER_THREAD)


def _at_most(threads: int) -> int:
    return 1 if threads < 2 else min(threads, thread_count(), _MAX_THREADS)
