"""What charts need of the scores that no curve's table holds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from truepos._analysis.curves import derived
from truepos._data.scale import Scale
from truepos._report.charts.scene import Scene
from truepos._summaries.ranking import Block, Ranking
from truepos._types import Array
from truepos.metrics._calibration import bin_sums
from truepos.metrics._rates import fpr, recall


class Histogram(NamedTuple):
    """Each class's share in each bin. A bin holds its lower edge, and the end bins infinities."""

    edges: Array
    positives: Array
    negatives: Array


def histogram(ranking: Ranking, bins: int) -> Histogram:
    """At most `bins` of equal width; a few whole-number scores get one each."""
    edges = _edges(ranking, bins)
    sums = bin_sums(ranking, edges[1:-1], lambda b: [b.positives, b.negatives])
    positives, negatives = sums / np.array([[ranking.positives or 1], [ranking.negatives or 1]])
    return Histogram(edges, positives, negatives)


def widest_gap(ranking: Ranking) -> tuple[float, float, float]:
    """The threshold of the KS statistic, with TPR and FPR there. A thinned curve may skip it."""

    def of_block(b: Block) -> tuple[float, float, float, float]:
        gaps = derived("gap", b.outcomes)
        index = int(gaps.argmax())
        there = b.outcomes.pick(index)
        return gaps[index], b.scores[index], float(recall.each(there)), float(fpr.each(there))

    return max(ranking.map(of_block))[1:]


def _edges(ranking: Ranking, bins: int) -> Array:
    def finite_ends(b: Block) -> tuple[Array, bool]:
        scores = b.scores[np.isfinite(b.scores)]
        return np.append(scores[:1], scores[-1:]), bool((scores == np.round(scores)).all())

    parts, whole = zip(*ranking.map(finite_ends), strict=True)
    ends = np.concatenate(parts).tolist() or [0.0]
    lowest, highest = ends[-1], ends[0]
    if lowest == highest or (all(whole) and highest - lowest < bins and abs(lowest) < 2**50):
        half = max(0.5, abs(lowest) * 2**-51)
        return np.linspace(lowest - half, highest + half, int(highest - lowest) + 2)
    along = np.linspace(0, 1, bins + 1)
    return np.unique(lowest * (1 - along) + highest * along)


def is_reversed(scene: Scene) -> bool:
    """Whether a low score means positive."""
    return any(model.task.scale is Scale.REVERSED for model in scene.models.values())
