"""An estimate as the page shows it: its texts, and its place on a range bar."""

from __future__ import annotations

from math import isfinite, isnan
from typing import NamedTuple

from truepos._analysis.model import ModelAnalysis
from truepos._report import figures
from truepos._report.html.chart import position, visibility
from truepos._report.html.sentences import GLOSSES, sentence
from truepos.metrics._registry import find


class Mark(NamedTuple):
    value: str
    limits: str
    # Places along the bar; `visibility` is "hidden" where there is nothing to draw.
    at: str
    low: str
    high: str
    visibility: str
    sort: str


class Figure(NamedTuple):
    key: str
    title: str
    gloss: str
    mark: Mark
    words: str
    # The two ends of the bar; None for a metric without bounds, which has no bar.
    scale: tuple[str, str] | None


def mark(
    value: float, low: float, high: float, scale: tuple[float, float], signed: bool = False
) -> Mark:
    span = scale[1] - scale[0]
    points = (value if isnan(point) else point for point in (value, low, high))
    at, start, end = (position((point - scale[0]) / span) for point in points)
    limits = "" if isnan(value) else figures.interval(low, high, signed=signed) or "no interval"
    text = figures.figure(value, figures.places_for(low, high), signed=signed)
    return Mark(text, limits, at, start, end, visibility(value + span), sort_key(value))


def mark_of(ev: ModelAnalysis, key: str) -> Mark:
    estimate = ev[key]
    return mark(estimate.value, estimate.low, estimate.high, find(key).range)


def main_figure(ev: ModelAnalysis, key: str) -> Figure:
    """With a sentence that holds this data's numbers."""
    return _figure(ev, key, sentence(ev, key))


def listed_figure(ev: ModelAnalysis, key: str) -> Figure:
    """With the metric's definition."""
    estimate = ev[key]
    remarks = [f"({remark})" for remark in (estimate.reason, estimate.note) if remark]
    return _figure(ev, key, " ".join([find(key).description, *remarks]))


def sort_key(value: float) -> str:
    """As JavaScript reads a number."""
    return f"{value:.9g}".replace("inf", "Infinity")


def _figure(ev: ModelAnalysis, key: str, words: str) -> Figure:
    metric = find(key)
    low, high = metric.range
    scale = (f"{low:.2g}", f"{high:.2g}") if isfinite(high - low) else None
    return Figure(key, metric.title, GLOSSES.get(key, ""), mark_of(ev, key), words, scale)
