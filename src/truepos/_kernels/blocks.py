"""NumPy's work on long arrays, in blocks that stay in the cache and on several threads."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from truepos._kernels.threads import in_threads
from truepos._types import Array

T = TypeVar("T")

_LENGTH = 2**16
_FEWEST_FOR_THREADS = 8


def in_blocks(job: Callable[[slice], T], rows: int, length: int = _LENGTH) -> list[T]:
    """The job's result for each stretch of the rows, in order."""

    def run(start: int) -> T:
        # A new thread would warn of the undefined figures that its caller explains.
        with np.errstate(all="ignore"):
            return job(slice(start, start + length))

    starts = range(0, rows, length)
    return list(map(run, starts)) if len(starts) < _FEWEST_FOR_THREADS else in_threads(run, starts)


def code_counts(codes: Array, size: int) -> Array:
    """How often each code below `size` comes, with no wider copy of all the codes."""
    # Each block has its own counts, so together they stay far smaller than the codes.
    length = max(_LENGTH, 64 * size)
    counts = in_blocks(lambda block: np.bincount(codes[block], minlength=size), len(codes), length)
    return sum(counts, np.zeros(size, np.intp))
