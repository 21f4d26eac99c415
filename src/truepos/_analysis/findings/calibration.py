"""Findings about whether the probabilities come true, overall and by slice."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, isnan
from typing import Any, NamedTuple

import numpy as np

from truepos._analysis.findings.rules import Findings, rule
from truepos._analysis.model import ModelAnalysis
from truepos._message import Message
from truepos._stats.calibration import observed_expected_pvalue
from truepos._stats.holm import holm

# With millions of rows every model is off: a count or slope within this factor is not worth a word.
_SMALLEST_FACTOR = 1.15
# The calibration error that its lower limit must exceed, where count and slope show nothing.
_SMALLEST_ERROR = 0.05
# The slope's test holds from this many rows of the rarer class: ten for each term of the line.
_FEWEST_FOR_A_SLOPE = 20
_MOST_SLICES = 3


class _Test(NamedTuple):
    pvalue: float
    key: str
    figures: tuple[float, float, float]
    large: bool
    where: tuple[str, Any] | None

    @property
    def side(self) -> tuple[str, bool]:
        return self.key, self.figures[0] > 1


@rule(120)
def calibration(ev: ModelAnalysis) -> Findings:
    if "ece" not in ev or ev.task.improper:
        return
    overall, in_slices = [], []
    if ev.task.positive is not None:
        if ev.sample.ranking.distinct <= 2:
            return
        parts = [(part, (c, value)) for c, own in ev.slices.items() for value, part in own.items()]
        # The whole and the slices share the chance of a false alarm.
        level = (1 - ev.settings.confidence) / (2 if parts else 1)
        overall = _clear(list(_tests(ev, None)), level)
        found = _clear([test for part in parts for test in _tests(*part)], level)
        # A slice that is off as the whole is adds nothing.
        in_slices = [test for test in found if test.side not in {own.side for own in overall}]
    positive = ev.classes(ev.task.positive or 0)
    for test in [*overall, *in_slices[:_MOST_SLICES]]:
        yield Message(
            "poor_calibration", key=test.key, figures=test.figures, where=test.where, of=positive
        )
    if not overall and (error := ev["ece"]).value > _SMALLEST_ERROR and error.low > _SMALLEST_ERROR:
        figures = error.value, error.low, error.high
        yield Message("poor_calibration", key="ece", figures=figures, where=None, of=positive)


def _tests(ev: ModelAnalysis, where: tuple[str, Any] | None) -> Iterator[_Test]:
    ranking, design = ev.sample.ranking, ev.sample.design
    if np.isfinite((ratio := ev["observed_expected"]).value):
        pvalue = observed_expected_pvalue(ranking, design, ratio.standard_error)
        # Where most rows are positive, the same gap is large for the negatives.
        expected = ranking.positives / ratio.value if ratio.value else 0
        of_negatives = ranking.negatives / max(ranking.total - expected, 1e-300)
        large = _is_large(ratio.value) or _is_large(of_negatives)
        yield _Test(pvalue, "observed_expected", (ratio.value, ratio.low, ratio.high), large, where)
    if min(*np.nan_to_num(ranking.effective_rows), design.unit_count or inf) >= _FEWEST_FOR_A_SLOPE:
        slope = ev["calibration_slope"]
        if not isnan(slope.low) and slope.standard_error > 0:
            pvalue = design.pvalue((slope.value - 1) / slope.standard_error)
            figures = slope.value, slope.low, slope.high
            yield _Test(pvalue, "calibration_slope", figures, _is_large(slope.value), where)


def _clear(tests: list[_Test], level: float) -> list[_Test]:
    """Those that are large, and hold after Holm's allowance; the clearest first."""
    adjusted = holm(np.array([test.pvalue for test in tests]))
    clear = (test for test, p in zip(tests, adjusted, strict=True) if p < level and test.large)
    return sorted(clear, key=lambda test: test.pvalue)


def _is_large(factor: float) -> bool:
    return not 1 / _SMALLEST_FACTOR < factor < _SMALLEST_FACTOR
