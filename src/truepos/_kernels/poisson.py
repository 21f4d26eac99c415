"""The bootstrap's Poisson draws, defined so that both backends and any batching agree.

A small count inverts its distribution function at a number that depends only on the replicate's
seed and the count's place. A large count, of which there can be few, is drawn by NumPy.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from truepos._types import Array

MAX_SMALL = 255
# A draw above this is less likely than 2**-32 for every small count.
_MAX_DRAW = 383


def interleave(positives: Array, negatives: Array) -> Array:
    """Each score's positive count and then its negative count, in one array."""
    return np.stack([positives, negatives], axis=1).astype(np.int64, copy=False).ravel()


def draw_limits(counts: Array) -> Array:
    """Row m holds Poisson(m)'s distribution function times 2**32, up to the largest small count."""
    means = np.arange(counts.max(initial=0, where=counts <= MAX_SMALL) + 1)
    ratios = np.ones((len(means), _MAX_DRAW + 1))
    ratios[:, 1:] = means[:, None] / np.arange(1, _MAX_DRAW + 1)
    # No exp or log is used, since their last digit differs between machines.
    with np.errstate(under="ignore"):
        below = np.cumsum(np.cumprod(ratios, axis=1), axis=1)
    return np.rint(below / below[:, -1:] * 2.0**32).astype(np.uint64)


def replicate_batches(
    counts: Array, replicates: int, seed: int, batch: int
) -> Iterator[tuple[slice, Array, Array]]:
    """For each batch of replicates: its place, their seeds, and their draws of the large counts."""
    rng = np.random.default_rng(seed)
    seeds = rng.integers(2**64, size=replicates, dtype=np.uint64)
    large = counts[counts > MAX_SMALL]
    for start in range(0, replicates, batch):
        place = slice(start, start + batch)
        yield place, seeds[place], rng.poisson(large, (len(seeds[place]), len(large)))


def redraw(counts: Array, limits: Array, seeds: Array, large_draws: Array) -> Array:
    """The counts of each replicate, one replicate a row."""
    small = np.flatnonzero((counts > 0) & (counts <= MAX_SMALL))
    # Lifting each row of limits above the one before lets one search serve every count.
    lifts = np.arange(len(limits), dtype=np.uint64) << 32
    targets = lifts[counts[small]] + (_random_bits(seeds[:, None], small.astype(np.uint64)) >> 32)
    found = np.searchsorted((limits + lifts[:, None]).ravel(), targets, side="right")
    draws = np.zeros((len(seeds), len(counts)), dtype=np.int64)
    draws[:, small] = found - counts[small] * limits.shape[1]
    draws[:, counts > MAX_SMALL] = large_draws
    return draws


def _random_bits(seed: Array, index: Array) -> Array:
    """Number `index` of the SplitMix64 stream that starts at `seed`."""
    bits = seed + (index + 1) * 0x9E3779B97F4A7C15
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)
