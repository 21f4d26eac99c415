"""What the page of one model holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from truepos._analysis import keys
from truepos._analysis.findings import findings_of
from truepos._analysis.model import ModelAnalysis
from truepos._data.task import NOT_CUT
from truepos._report.html import curves, matrix, method, tables
from truepos._report.html.chart import COLOURS, Chart
from truepos._report.html.marks import listed_figure, main_figure
from truepos._report.html.sentences import verdict
from truepos._report.html.slider import slider_of
from truepos._report.outline.heading import level
from truepos._report.sentences import sentence
from truepos.metrics._registry import find

# Past this many scores, the lesser figures of scores would take seconds, and are left out.
_SCORES_FOR_EVERY_FIGURE = 2_000_000
_COMPACT_CLASSES = 8


def page_context(ev: ModelAnalysis, metrics: Sequence[str]) -> dict[str, Any]:
    overall, by_class = keys.split(ev.task, metrics)
    main = list(dict.fromkeys([*keys.main_keys(ev.task), *overall]))
    others = [key for key in ev if key not in main]
    left_out = [key for key in others if find(key).needs_scores and _has_many_scores(ev)]
    others = [key for key in others if key not in left_out]
    slider = slider_of(ev, overall)
    methods = [ev[key].method for key in [*main, *others]]
    # The slider's section says this in its own words, and does show a matrix.
    notes = [sentence(note) for note in ev.notes if not (slider and note == NOT_CUT)]
    return _opening(ev) | {
        "title": "Clustering report" if ev.task.kind == "clustering" else "Classifier report",
        "source": method.source_name(ev.provenance),
        "weighted": ev.sample.weighted,
        "has_predictions": ev.task.has_predictions,
        "main": [main_figure(ev, key) for key in main],
        "others": [listed_figure(ev, key) for key in others],
        "left_out": [find(key) for key in left_out],
        # Where the predictions are a cut of the scores, the slider's own matrix is that one.
        "matrix": None if slider and ev.threshold is not None else matrix.matrix_of(ev),
        "whole_matrix": matrix.whole_matrix(ev),
        "slider": slider,
        "asked_method": ev.settings.method,
        "charts": slider.fixed_charts if slider else _class_charts(ev),
        "most_curves": len(COLOURS),
        "class_count": len(ev.labels),
        "mistakes": matrix.mistakes(ev),
        "classes": tables.by_class(ev, by_class),
        "slices": tables.by_slice(ev, main),
        "method": method.method(ev, ev.provenance, methods, notes),
    }


def compact_context(ev: ModelAnalysis) -> dict[str, Any]:
    small = max(len(ev.labels), len(ev.task.clusters)) <= _COMPACT_CLASSES
    return _opening(ev) | {
        "main": [main_figure(ev, key) for key in keys.main_keys(ev.task)],
        "matrix": matrix.matrix_of(ev) if small else None,
        "contests": [],
    }


def _opening(ev: ModelAnalysis) -> dict[str, Any]:
    return {
        "facts": method.facts(ev, ev.provenance),
        "verdict": verdict(ev),
        "findings": [sentence(finding) for finding in findings_of(ev)],
        "level": level(ev),
    }


def _class_charts(ev: ModelAnalysis) -> list[Chart]:
    return curves.class_charts(ev) if ev.task.has_scores else []


def _has_many_scores(ev: ModelAnalysis) -> bool:
    if ev.pos_label is not None:
        return ev.sample.ranking.distinct > _SCORES_FOR_EVERY_FIGURE
    return (ev.rows or 0) * len(ev.labels) > _SCORES_FOR_EVERY_FIGURE
