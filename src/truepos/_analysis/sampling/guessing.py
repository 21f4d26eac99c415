"""How far each group's rows would move a metric, if the models were as right as they expect.

These guesses decide only how precise the result is. Its weights and interval hold whatever is true.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from truepos._data.rows import CONFIDENCE, Rows
from truepos._data.task import Task
from truepos._engine.prediction_groups import leading_scores
from truepos._engine.sample import Sample
from truepos._engine.statistics import statistic_of
from truepos._stats.allocation import UNSEEN_ROWS
from truepos._types import Array
from truepos.metrics._records import Metric

# With no probabilities to go by, this share of a class's predictions is taken to be wrong.
_WRONG = 0.25
# No outcome gets a weight of exactly 0.
_LEAST_CHANCE = 1e-9


class Influences(NamedTuple):
    means: Array
    mean_squares: Array
    # How far a typical row's influence changes with its truth.
    swing: float


def expected_influence(
    models: Sequence[tuple[Task, Rows, Metric]], weights: Array, size: int, rng: np.random.Generator
) -> Influences:
    """What is expected of each row's influence on one model's metric, or on two's difference.

    The rows stand for all the data by their `weights`. Each is given every truth that a model
    thinks it may have, weighted by the chance of that.

    A sample of `size` cannot rule out z² rows that are nothing like what the model says, and its
    interval allows for them. So that share of each row's chances goes by no score at all.
    """
    doubt = UNSEEN_ROWS / (size + UNSEEN_ROWS)
    guesses = [
        guess for task, rows, _ in models for guess in _guesses(task, rows, weights, doubt, rng)
    ]
    true, chances = (np.array(side) for side in zip(*guesses, strict=True))
    chances = np.maximum(chances, _LEAST_CHANCE) / len(models)
    copies, amounts = np.tile(np.arange(len(weights)), len(guesses)), (chances * weights).ravel()
    influence = np.zeros(chances.shape)
    for task, rows, metric in models:
        guessed = replace(
            rows.take(copies),
            true=true.ravel().astype(rows.true.dtype),
            weights=amounts,
            given_squares=amounts,
        )
        with np.errstate(all="ignore"):
            found = statistic_of(Sample.of(task, guessed, len(copies)), metric).row_influence()
        influence = np.nan_to_num(found.only(), posinf=0, neginf=0).reshape(true.shape) - influence
    swing = float(np.sqrt(np.average(np.ptp(influence, axis=0) ** 2, weights=weights)))
    return Influences(
        (chances * influence).sum(axis=0), (chances * influence**2).sum(axis=0), swing
    )


def _guesses(
    task: Task, rows: Rows, weights: Array, doubt: float, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """Two classes that each row may truly have, with their chances."""
    if task.positive is not None:
        chance = _chance_of_positive(task, rows, weights)
        chance = (1 - doubt) * chance + doubt * np.average(chance, weights=weights)
        positive = np.full(len(rows), task.positive)
        return [(positive, chance), (1 - positive, 1 - chance)]
    likely, classes = rows.pred.astype(np.int64), len(task.labels)
    other = (likely + rng.integers(1, max(classes, 2), len(rows))) % classes
    chance = np.full(len(rows), 1 - _WRONG)
    if task.has_confidence:
        chance = rows.others[CONFIDENCE]
    elif rows.scores is not None and not task.improper:
        rest = rows.scores.astype(np.float64) + _LEAST_CHANCE
        chance, rest[np.arange(len(rows)), likely] = rest[np.arange(len(rows)), likely], 0
        # The least of exponential clocks rings for each class in proportion to its rate.
        other = np.argmax(rest / rng.exponential(size=rest.shape), axis=1)
    chance = (1 - doubt) * chance + doubt / classes
    return [(likely, chance), (other, 1 - chance)]


def _chance_of_positive(task: Task, rows: Rows, weights: Array) -> Array:
    if task.has_scores and not task.improper:
        return task.scale.probabilities(leading_scores(rows))
    shares = weights / weights.sum()
    flagged = float(shares @ (rows.pred == task.positive)) if task.has_predictions else 0.5
    flagged = min(max(flagged, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    if not task.has_scores:
        # As many mistakes of each kind, so that the model flags as many rows as are positive.
        wrong = _WRONG * min(flagged, 1 - flagged)
        return np.where(rows.pred == task.positive, 1 - wrong / flagged, wrong / (1 - flagged))
    _, places = np.unique(leading_scores(rows), return_inverse=True)
    tied = np.bincount(places, shares)
    rank = (tied.cumsum() - tied / 2)[places]
    # The odds are even at the threshold, and grow with the square of the rank's odds.
    above, below = (rank * flagged) ** 2, ((1 - rank) * (1 - flagged)) ** 2
    return above / (above + below)
