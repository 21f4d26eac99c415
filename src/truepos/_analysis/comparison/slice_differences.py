"""Tests the differences within many slices side by side, since one slice cannot fill the cores."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._kernels.threads import in_threads

# With fewer rows in a slice, its kernels end too soon for another thread to get a turn.
_FEWEST_ROWS_FOR_THREADS = 2**15


def run_slice_tests(diff: ComparisonAnalysis, names: Iterable[str], keys: Sequence[str]) -> None:
    """Each slice keeps these challengers' tests. Past memory, only one slice fits at a time."""
    parts = [part for column in diff.slices.values() for part in column.values()]
    samples = [part.models[part.baseline].sample for part in parts]
    rows = sum(sample.design.length for sample in samples)
    if not parts or not samples[0].chunks.in_memory or rows < _FEWEST_ROWS_FOR_THREADS * len(parts):
        return

    def run(index: int) -> list[float]:
        return [parts[index][name][key].pvalue for name in names for key in keys]

    in_threads(run, range(len(parts)))
