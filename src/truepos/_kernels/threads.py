"""How many threads the kernels may use."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from typing import TypeVar

from truepos._errors import InputError, quote
from truepos._kernels.resources import usable_processors

T = TypeVar("T")

# Within `in_threads`, the indices that no thread has taken yet.
_waiting: ContextVar[Sequence[int]] = ContextVar("waiting", default=())


def thread_count() -> int:
    """The processors that this process may run on, or TRUEPOS_THREADS if that is fewer.

    It is 1 within `in_threads` for as long as that has work left for the other processors.
    """
    if _waiting.get():
        return 1
    allowed = usable_processors()
    setting = os.environ.get("TRUEPOS_THREADS", "").strip()
    if not setting:
        return allowed
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(
            f"TRUEPOS_THREADS is {quote(setting)}, which is not a number of threads. "
            "Set it to 1 or more, or unset it to use every processor."
        )
    return min(allowed, int(setting))


def in_threads(run: Callable[[int], T], indices: Sequence[int]) -> list[T]:
    """The result for each index, in order. The first error is raised once all threads have ended.

    Each thread, and this one among them, takes the next index as it ends the last. A future for
    each index would wake this thread every time, which costs as much as a block's work.
    """
    if (threads := min(thread_count(), len(indices))) < 2:
        return [run(index) for index in indices]
    from concurrent.futures import ThreadPoolExecutor

    waiting, results = deque(indices), {}

    def drain() -> None:
        _waiting.set(waiting)
        try:
            while (index := _next_of(waiting)) is not None:
                results[index] = run(index)
        finally:
            waiting.clear()

    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(copy_context().run, drain) for _ in range(threads - 1)]
        copy_context().run(drain)
    for other in others:
        other.result()
    return [results[index] for index in indices]


def _next_of(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
