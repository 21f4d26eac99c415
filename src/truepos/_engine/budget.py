"""How many rows fit in a memory limit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from truepos._data.batch import Batch
from truepos._data.joining import join_batches
from truepos._data.roles import ColumnRole
from truepos._engine.rows import KEPT_SCORES
from truepos._errors import InputError, option
from truepos._io import Source

# The interpreter, the libraries and the file reader.
_FIXED_BYTES = 250 * 10**6
# Peak bytes of a full report in memory, as measured, for each row and...
_LABEL_BYTES = 12  # ...column of labels;
_SCORE_BYTES = 56  # ...the scores' sort;
_WEIGHT_BYTES = 56  # ...column of weights, counts or units;
_CLASS_BYTES = 24  # ...score of a class, where there are several;
_AVERAGE_BYTES = 120  # ...the intervals of averages over classes;
_KEPT_BYTES = 90  # ...and score of a class, while the classes' rankings are few enough to keep.
# Peak bytes for each score of a chunk that is being sorted or merged, with weights and slices.
_SORTING_BYTES = 300
_CURVE_POINT_BYTES = 250


class Budget(NamedTuple):
    limit: int

    @property
    def spare(self) -> int:
        return max(self.limit - _FIXED_BYTES, self.limit // 2)

    @property
    def chunk_length(self) -> int:
        """How many scores to work on at once."""
        return min(max(self.spare // _SORTING_BYTES, 2**12), 2**22)

    @property
    def curve_points(self) -> int:
        return max(self.spare // _CURVE_POINT_BYTES, 10_000)

    def rows(self, columns: Iterable[ColumnRole], scores: int) -> int:
        """How many rows a full report can hold in memory, with this many scores in each."""
        roles = [role.name for role in columns]
        extras = sum(name in roles for name in ("weight", "counts", "unit"))
        size = _LABEL_BYTES * (roles.count("truth") + roles.count("pred")) + _WEIGHT_BYTES * extras
        size += _SCORE_BYTES * (scores > 0)
        # Each slice column has its own copy of the rows.
        room = self.spare // (1 + roles.count("by"))
        if scores < 2:
            return room // size
        size += _AVERAGE_BYTES + _CLASS_BYTES * scores
        with_all_kept = room // (size + _KEPT_BYTES * scores)
        return max(with_all_kept, (room - _KEPT_BYTES * KEPT_SCORES) // size)


def scores_in_a_row(batch: Batch) -> int:
    shapes = (column.values.shape for column in batch.keyed("score").values())
    return sum(shape[1] if len(shape) == 2 else 1 for shape in shapes)


def read_if_it_fits(source: Source) -> Batch | Iterator[Batch]:
    """All the rows as one batch or, if they are too many for the memory limit, a stream of them."""
    budget, expected = Budget(source.memory_limit), source.estimated_rows()
    if expected is not None and not source.may_hold_matrix:
        fits = expected <= budget.rows(
            source.columns, sum(role.name == "score" for role in source.columns)
        )
        return source.read() if fits else source.batches()
    stream = source.batches()
    if (first := next(stream, None)) is None:
        return join_batches([])
    most, stream = budget.rows(source.columns, scores_in_a_row(first)), chain([first], stream)
    if (expected or 0) > most:
        return stream
    held = join_batches(until(stream, most + 1), expected)
    return held if len(held) <= most else chain(iter([held]), stream)


def until(batches: Iterator[Batch], rows: int) -> Iterator[Batch]:
    """The next batches, up to the one that brings them to this many rows."""
    for batch in batches:
        yield batch
        if (rows := rows - len(batch)) <= 0:
            return


def too_large(what: str, source: Source) -> InputError:
    if source.origin is None:
        way_out = "Give fewer rows, or give the columns as arrays without data=."
    else:
        way_out = f"Raise {option('memory_limit')}, or give fewer rows."
    return InputError(
        f"{what} needs all the rows in memory, and they do not fit in the limit of "
        f"{source.memory_limit / 1e6:,.0f} MB. {way_out}"
    )


def not_on_a_cluster(what: str) -> InputError:
    return InputError(
        f"{what} needs all the rows in one place, so it does not run on Dask. Run it on one "
        f"machine: give files without {option('scheduler')}, or a frame in memory."
    )
