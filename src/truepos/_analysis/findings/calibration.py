"""Findings about whether the probabilities come true, overall and by slice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from math import inf, isnan
from typing import Any, NamedTuple

import numpy as np

from truepos._analysis.findings.rules import Findings, rule
from truepos._analysis.model import ModelAnalysis
from truepos._engine.views import with_probabilities
from truepos._message import Message
from truepos._stats.calibration import observed_expected_pvalue
from truepos._stats.holm import holm
from truepos.metrics._calibration import expected_positives

# With millions of rows every model is off: a count or slope within this factor is not worth a word.
_SMALLEST_FACTOR = 1.15
# The calibration error that its lower limit must exceed, where count and slope show nothing.
_SMALLEST_ERROR = 0.05
# The slope's test holds from this many rows of the rarer class: ten for each term of the line.
_FEWEST_FOR_A_SLOPE = 20
_MOST_SLICES = 3


class _Test(NamedTuple):
    # It is worked out only if some error is large, which in many large slices none is.
    pvalue: Callable[[], float]
    key: str
    figures: tuple[float, float, float]
    where: tuple[str, Any] | None
    # The class whose rows are counted.
    of: int

    @property
    def side(self) -> tuple[str, bool]:
        return self.key, (self.figures[0] > 1) ^ bool(self.of)


@rule(120)
def calibration(ev: ModelAnalysis) -> Findings:
    if "ece" not in ev or ev.task.improper:
        return
    overall, in_slices = [], []
    if ev.task.positive is not None and ev.task.has_scores:
        if ev.sample.ranking.distinct <= 2:
            return
        slices = [
            (sliced, (column, value))
            for column, of_column in ev.slices.items()
            for value, sliced in of_column.items()
            if sliced.knows_classes
        ]
        # The whole and the slices share the chance of a false alarm.
        level = (1 - ev.settings.confidence) / (2 if slices else 1)
        overall = _clear(list(_tests(ev, None)), level)
        found = _clear([test for sliced in slices for test in _tests(*sliced)], level)
        # A slice that is off as the whole is adds nothing.
        overall_sides = {test.side for test in overall}
        in_slices = [test for test in found if test.side not in overall_sides]
    say = partial(Message, "poor_calibration", reweighted=ev.task.prevalence is not None)
    for order, (_, key, figures, where, index) in enumerate([*overall, *in_slices[:_MOST_SLICES]]):
        again = 0 < order < len(overall)
        yield say(key=key, figures=figures, where=where, of=ev.classes(index), again=again)
    if not overall and (error := ev["ece"]).value > _SMALLEST_ERROR and error.low > _SMALLEST_ERROR:
        figures = error.value, error.low, error.high
        leaning = _confidence_and_accuracy(ev, error.value)
        yield say(
            key="ece", figures=figures, where=None, of=ev.classes(0), again=False, leaning=leaning
        )


def _confidence_and_accuracy(ev: ModelAnalysis, error: float) -> tuple[float, float] | None:
    """The answers' mean probability and the share that is right, if most errors lean one way."""
    if ev.task.positive is not None and not ev.task.has_confidence:
        return None
    ranking = with_probabilities(ev.ranked("Calibration", top_score=True)).ranking
    stated, right = expected_positives(ranking) / ranking.total, ranking.positives / ranking.total
    return (float(stated), float(right)) if abs(stated - right) > error / 2 else None


def _tests(ev: ModelAnalysis, where: tuple[str, Any] | None) -> Iterator[_Test]:
    ranking, design = with_probabilities(ev.sample).ranking, ev.sample.design
    if np.isfinite((ratio := ev["observed_expected"]).value):
        pvalue = cache(partial(observed_expected_pvalue, ranking, design, ratio.standard_error))
        figures = np.array([ratio.value, ratio.low, ratio.high])
        of_negatives = bool(ranking.positives > ranking.negatives) and not isnan(pvalue())
        if of_negatives:
            # The same gap counts for more in the rarer class.
            expected = expected_positives(ranking)
            negatives = np.maximum(ranking.total - figures[[0, 2, 1]] * expected, 0)
            figures = negatives / (ranking.total - expected)
        value, low, high = figures.tolist()
        index = (ev.task.positive or 0) ^ of_negatives
        yield _Test(pvalue, "observed_expected", (value, low, high), where, index)
    if min(*np.nan_to_num(ranking.effective_rows), design.unit_count or inf) >= _FEWEST_FOR_A_SLOPE:
        slope = ev["calibration_slope"]
        if not isnan(slope.low) and slope.standard_error > 0:
            test = partial(design.pvalue, (slope.value - 1) / slope.standard_error)
            yield _Test(test, "calibration_slope", (slope.value, slope.low, slope.high), where, 0)


def _clear(tests: list[_Test], level: float) -> list[_Test]:
    """The tests whose error is large and holds after Holm's allowance, the clearest first."""
    if not any(_is_large(test.figures[0]) for test in tests):
        return []
    adjusted = holm(np.array([test.pvalue() for test in tests]))
    clear = (
        test
        for test, p in zip(tests, adjusted, strict=True)
        if p < level and _is_large(test.figures[0])
    )
    return sorted(clear, key=lambda test: test.pvalue())


def _is_large(factor: float) -> bool:
    return not 1 / _SMALLEST_FACTOR < factor < _SMALLEST_FACTOR
