"""The memory and the processors that this process may use, in a container or outside one."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

_ASSUMED_MEMORY = 8 * 10**9

if sys.platform == "linux":
    # The files are read here, as importing proclimits would add a twentieth to a small report.

    def usable_memory() -> int:
        limits = [*_settings("", "memory.max"), *_settings("memory", "memory.limit_in_bytes")]
        machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return min([machine, *(limit for [limit] in limits)])

    def _cpu_quota() -> float | None:
        quotas = [
            *_settings("", "cpu.max"),
            *_settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
        ]
        return min((quota / period for quota, period in quotas), default=None)

    def _settings(controller: str, *names: str) -> Iterator[list[int]]:
        """The numbers in these files, for our cgroup and each above it that sets a limit.

        The controller of cgroup v2 is "". No limit is spelled "max" there, and -1 in v1.
        """
        group = "/"
        for line in _read("/proc/self/cgroup").splitlines():
            _, controllers, path = line.split(":", 2)
            group = path if controller in controllers.split(",") else group
        parts = group.rstrip("/").split("/")
        for depth in range(1, len(parts) + 1):
            folder = f"/sys/fs/cgroup/{controller}".rstrip("/") + "/".join(parts[:depth])
            words = " ".join(_read(f"{folder}/{name}") for name in names).split()
            if len(words) >= len(names) and all(map(str.isdecimal, words)):
                yield list(map(int, words))

    def _read(path: str) -> str:
        with suppress(OSError), open(path, errors="replace") as file:  # noqa: PTH123
            return file.read()
        return ""

else:

    def usable_memory() -> int:
        import proclimits

        budget = proclimits.get_memory_budget()
        return budget.limit if budget else proclimits.get_machine_memory_bytes() or _ASSUMED_MEMORY

    def _cpu_quota() -> float | None:
        import proclimits

        return proclimits.get_cpu_limit()


def usable_processors() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    allowed = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(allowed, _processors_in_quota() or allowed)


@cache
def _processors_in_quota() -> int | None:
    quota = _cpu_quota()
    return None if quota is None else math.ceil(quota)
