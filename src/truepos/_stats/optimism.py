"""How much a threshold flatters the rows that it was chosen on.

Each replicate chooses the threshold again, and is held against the sample that it was drawn from
(Efron 1983). For a threshold, that finds only about three quarters of the optimism, so each
replicate is resampled once more to measure the shortfall: the fast double bootstrap of Davidson
and MacKinnon (2007).
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from truepos._types import Array

_WEIGHTS_AT_ONCE = 2**17


class Optimism(NamedTuple):
    # For each measure and class, by how much the sample overstates what the threshold flags, for
    # one unit of the class's weight.
    excess: Array
    # The index of each replicate's threshold, where it has one.
    chosen: Array


def optimism(
    means: Array,
    pools: Callable[[Array], Array],
    choose: Callable[[Array], Array],
    index: int,
    count: int,
    seed: int,
) -> Optimism:
    """`means` is the size of each group of like rows, or 1 for a unit.

    `pools` turns rows of such sizes into totals by (measure, class, replicate, pool of scores),
    where the first measure is the weight. `choose` gives each replicate's last flagged pool, or -1;
    the sample's own is `index`.
    """
    rng, sample = np.random.default_rng(seed), pools(means[None])
    batch, parts = max(1, _WEIGHTS_AT_ONCE // sample.shape[-1]), []
    for start in range(0, count, batch):
        draws = rng.poisson(means, (min(batch, count - start), len(means)))
        first, second = pools(draws), pools(rng.poisson(draws))
        chosen, again = choose(first), choose(second)
        # Going from the earlier choice removes noise whose mean is zero.
        once = _gain(first, index, chosen) - _gain(sample, index, chosen)
        twice = _gain(second, chosen, again) - _gain(first, chosen, again)
        parts.append((once, twice, chosen, again))
    once, twice, chosen, again = (np.concatenate(p, axis=-1) for p in zip(*parts, strict=True))
    once, twice = once[..., chosen >= 0], twice[..., (chosen >= 0) & (again >= 0)]
    excess = 2 * once.mean(axis=-1) - twice.mean(axis=-1) if twice.size else np.nan
    weights = sample[0].sum(axis=(1, 2))
    return Optimism(
        np.broadcast_to(excess, sample.shape[:2]) / np.where(weights, weights, 1),
        chosen[chosen >= 0],
    )


def _gain(totals: Array, start: Any, stop: Array) -> Array:
    """What is flagged by moving the cut from one pool to another."""
    flagged, each = np.cumsum(totals, axis=-1), np.arange(totals.shape[2])
    return flagged[..., each, stop] - flagged[..., each, start]
