"""Work on the next blocks of a file while the present one is in use."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

from truepos._kernels import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a few copies of a block, and one thread reads for all of them.
_MOST_THREADS = 8


def read_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """The items, which another thread makes one ahead. Close this before what they come from."""
    # Many readers want only the first.
    yield from islice(items, 1)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(next, items, None)
        while (item := pending.result()) is not None:
            pending = pool.submit(next, items, None)
            yield item


def map_ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on several threads, in order, with a bounded number of items in memory."""
    stream = iter(items)
    first = deque(islice(stream, 2))
    threads = min(thread_count(), _MOST_THREADS) if len(first) > 1 else 1
    stream = chain((first.popleft() for _ in range(len(first))), stream)
    if threads == 1:
        yield from map(function, stream)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in stream:
            pending.append(pool.submit(copy_context().run, function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
