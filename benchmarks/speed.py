"""Times truepos beside scikit-learn, rapidstats, scors and polars-ds, and checks the answers.

    uv run --group bench benchmarks/speed.py [PART ...]

Run it on a quiet machine. It exits with 1 if a row falls short of its target.
"""

from __future__ import annotations

import argparse
import os
import platform
import sys
from importlib.metadata import version
from itertools import chain

import calls
from processes import processes
from race import show

PARTS = {
    "calls": ("Calls", lambda: chain(calls.areas(), calls.drop_in())),
    "decisions": ("Thresholds, intervals and slices", calls.decisions),
    "processes": ("Whole processes and memory", processes),
    "shapes": ("ROC AUC on other shapes", lambda: calls.shapes((1000, 100_000, 10_000_000))),
    "huge": ("ROC AUC on 100M rows", lambda: calls.shapes((100_000_000,))),
}
USUAL = ("calls", "decisions", "processes")
LIBRARIES = ("numpy", "scikit-learn", "rapidstats", "scors", "polars-ds", "pandas", "duckdb")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", nargs="*", help=f"{', '.join(PARTS)}; by default the first three")
    chosen = parser.parse_args().part or USUAL
    if unknown := [name for name in chosen if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; use {', '.join(PARTS)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in LIBRARIES))
    return int(sum(show(PARTS[name][0], PARTS[name][1]()) for name in chosen) > 0)


if __name__ == "__main__":
    sys.exit(main())
