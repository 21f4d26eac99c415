"""NumPy's work on long arrays, in blocks that stay in the cache and on several threads."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from truepos._kernels.threads import in_threads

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
