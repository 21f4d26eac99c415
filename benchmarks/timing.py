"""How the benchmarks time a call or a process, and check two answers against each other."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

# A child's peak memory starts from its parent's, so a small process stands between the two.
_WATCHER = """
import json, os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True)
output = child.stdout.read()
_, status, usage = os.wait4(child.pid, 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, output]))
sys.exit(status != 0)
"""


class Process(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_bytes: int
    output: str


def timed(call: Callable[[], Any], seconds: float = 0.1) -> tuple[float, Any]:
    """The best time and the answer, of five calls or as many as fill `seconds`.

    Five, because a virtual machine can be slow to supply fresh memory to the first few. No call
    starts after ten seconds.
    """
    times: list[float] = []
    while (len(times) < 5 and sum(times) < 10) or sum(times) < seconds:
        start = perf_counter()
        answer = call()
        times.append(perf_counter() - start)
    return min(times), answer


def python(*arguments: object, runs: int = 1, executable: str = sys.executable) -> Process:
    """The quickest of some runs of a new Python process, on Linux or macOS."""
    command = [sys.executable, "-c", _WATCHER, executable, *map(str, arguments)]
    return min(Process(*json.loads(subprocess.check_output(command))) for _ in range(runs))


def best_in_turns(*contenders: Callable[[], Any], tries: int) -> list[Any]:
    """Each contender's best result. Results begin with their time."""
    rounds = [[run() for run in contenders] for _ in range(tries)]
    return [min(results, key=lambda result: result[0]) for results in zip(*rounds, strict=True)]


def check_equal(ours: Any, theirs: Any, name: str, tolerance: float = 1e-9) -> None:
    if isinstance(theirs, tuple):
        for our_part, their_part in zip(ours, theirs, strict=True):
            check_equal(our_part, their_part, name, tolerance)
    elif isinstance(theirs, str):
        np.testing.assert_equal(ours, theirs, err_msg=name)
    else:
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, strict=True, err_msg=name)
