"""Logistic regressions of the truth on a ranking's log odds, by Newton's method."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from truepos import _kernels
from truepos._summaries.ranking import Block, Ranking
from truepos._summaries.rankings import Rankings
from truepos._summaries.tally import Tally
from truepos._types import Array

# After a step this small, the error left in the line is near its square.
_LAST_STEP = 1e-6
_MOST_STEPS = 60
# Past this many distinct scores, a fit to pooled runs of them saves most of the passes.
_MOST_UNPOOLED = 200_000


class Fit(NamedTuple):
    """With `free_slope` the estimate is the slope. Without, it is the intercept at slope 1."""

    free_slope: bool
    # The intercept and the slope; NaN if no finite line fits.
    line: Array
    # Those of `_kernels.logistic_sums`, before the last step.
    sums: Array

    @property
    def estimate(self) -> Any:
        return self.line[+self.free_slope]

    @property
    def leverage(self) -> tuple[float, float]:
        """A row's influence on the estimate is its residual times this line at its log odds."""
        unit = (0.0, 1.0) if self.free_slope else (1.0, 0.0)
        return _solve(self.sums[2:5], *unit, self.free_slope)

    @property
    def variance(self) -> Any:
        """The sandwich estimate: the sum of the rows' squared influences."""
        (base, lean), (first, mixed, second) = self.leverage, self.sums[5:]
        return np.maximum(base * base * first + lean * (2 * base * mixed + lean * second), 0)


def fit_lines(r: Ranking, free_slopes: Sequence[bool]) -> list[Fit]:
    """Several fits share their passes. `Rankings` must have only one block each."""
    lines = np.zeros((len(free_slopes), 2, *np.shape(r.total)))
    lines[:, 1] = 1
    if r.distinct > _MOST_UNPOOLED and r.is_plain and not isinstance(r, Rankings):
        guesses = np.array([fit.line for fit in fit_lines(_pooled(r), free_slopes)])
        lines = np.where(np.isnan(guesses), lines, guesses)
    has_both = (r.positives > 0) & (r.negatives > 0)
    sums, sizes = np.zeros((len(lines), 8, *lines.shape[2:])), np.full(lines[:, 0].shape, np.inf)
    # Each line stops when it has settled, so that no fit depends on those beside it.
    moving = np.ones(sizes.shape, np.bool_)
    for steps in range(_MOST_STEPS):
        if not (left := [index for index, still in enumerate(moving) if still.any()]):
            break
        for index, found in zip(left, _sums(r, lines[left], moving.any(axis=0)), strict=True):
            line, size = _stepped(lines[index], found, free_slopes[index], is_first=steps == 0)
            np.copyto(lines[index], line, where=moving[index])
            np.copyto(sums[index, : len(found)], found, where=moving[index])
            np.copyto(sizes[index, ...], size, where=moving[index])
        moving = (sizes > _LAST_STEP) & has_both
    lines = np.where(((sizes <= _LAST_STEP) & has_both)[:, None], lines, np.nan)
    return list(map(Fit, free_slopes, lines, sums))


def _stepped(line: Array, sums: Array, free_slope: bool, is_first: bool) -> tuple[Array, Any]:
    """The line after one of Newton's steps, and the step's size."""
    step = np.array(_solve(sums[2:5], sums[0], sums[1], free_slope))
    size = np.maximum(abs(step[0]), abs(step[1]))
    # Long steps overshoot.
    line = line + step / np.maximum(1, size / (2 + abs(line[1])))
    if is_first and free_slope:
        # Far from the fit, a steep line can diverge where a flat one does not.
        return np.where(size <= 1, line, 0), np.fmin(size, 1)
    return line, size


def _sums(r: Ranking, lines: Array, wanted: Any) -> Array:
    if not isinstance(r, Rankings):
        return r.sum(lambda b: _kernels.logistic_sums(b.stored, lines))
    sums, indices = np.zeros((len(lines), 8, len(wanted))), np.flatnonzero(wanted)
    blocks = [r.blocks[index] for index in indices.tolist()]
    sums[..., indices] = _kernels.logistic_sums_of_each(blocks, lines[..., indices])
    return sums


def _solve(curvatures: Array, by_intercept: Any, by_slope: Any, free_slope: bool) -> Any:
    first, mixed, second = curvatures
    if not free_slope:
        return by_intercept / first, 0 * by_intercept
    determinant = first * second - mixed**2
    determinant = np.where(determinant > 1e-12 * first * second, determinant, np.nan)[()]
    return (
        (second * by_intercept - mixed * by_slope) / determinant,
        (first * by_slope - mixed * by_intercept) / determinant,
    )


def _pooled(r: Ranking) -> Ranking:
    """A short stand-in for a long ranking: each run of scores stands at its middle one."""
    run_length, tail = max(64, r.distinct >> 17), r.total / r.distinct * 1000

    def runs(b: Block) -> Array:
        scores = b.stored.scores
        # No line is fitted to probabilities of 1 and 0.
        tally = b.stored.part(slice(int(scores[0] >= 1), len(scores) - int(scores[-1] <= 0)))
        # The highest and lowest scores lie far apart.
        step = run_length if min(b.above[:2].sum(), b.below[:2].sum()) > tail else 8
        return _kernels.pooled_runs(tally, step)

    return Ranking.of(Tally(*np.hstack(r.map(runs))))
