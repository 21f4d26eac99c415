"""The forest plot: a value and its interval for each slice, class or difference."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, isnan
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from rich.cells import cell_len

from truepos._analysis.keys import main_keys, resolve
from truepos._analysis.model import ModelAnalysis
from truepos._errors import InputError, option, plural
from truepos._report.outline.heading import level
from truepos._report.plots.canvas import LETTER, POINTS_PER_INCH, SMALL, Canvas, guide, room
from truepos._report.plots.subjects import chosen_classes, interval_text
from truepos._report.series import PALETTE
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

_MOST_ROWS, _WORST_ROWS = 64, 30
_ROW_HEIGHT = 0.24


def forest(
    canvas: Canvas, result: Any, *, metric: Any = None, column: Any = None, classes: Any = None
) -> None:
    if not isinstance(result, ModelAnalysis):
        if column is not None or classes is not None:
            raise InputError(
                f"A comparison's forest plot is of differences, and takes only {option('metric')}."
            )
        _differences(canvas, result, metric)
    elif classes is None and (column is not None or result.slices):
        _slices(canvas, result, metric, column)
    elif column is not None:
        raise InputError(f"Give {option('column')} for slices or {option('classes')}, not both.")
    else:
        _classes(canvas, result, metric, classes)


def _slices(canvas: Canvas, ev: ModelAnalysis, key: Any, column: Any) -> None:
    if not ev.slices:
        raise InputError(
            f"There are no slices. Name their column as {option('by')}, or leave "
            f"{option('column')} out to plot the classes."
        )
    usual = "roc_auc" if "roc_auc" in ev else main_keys(ev.task)[0]
    metric = resolve(ev.task, usual if key is None else key)
    slices = {name: ev.slices[name] for name in (ev.slices if column is None else [str(column)])}
    parts = {(name, value): part for name in slices for value, part in slices[name].items()}
    shown = _worst(canvas, parts, metric, "slices")
    titles = dict(zip(slices, canvas.lettering.names(slices), strict=True))
    names = []
    for name, title in titles.items():
        values = [value for of, value in shown if of == name]
        prefix = f"{title} = " if len(slices) > 1 else ""
        names += [prefix + text for text in canvas.lettering.names(values)]
    sizes = [plural(parts[place].rows or 0, "row") for place in shown]
    names = [f"{name} ({size})" for name, size in zip(names, sizes, strict=True)]
    ax = _rows(canvas, names, [parts[place][metric] for place in shown])
    _upright(ax, ev[metric].value, f"All rows: {interval_text(ev[metric])}")
    by = "slice" if len(slices) > 1 else next(iter(titles.values()))
    _finish(canvas, ax, ev, f"{metric.title} by {by}", metric.title)


def _classes(canvas: Canvas, ev: ModelAnalysis, key: Any, classes: Any) -> None:
    if ev.task.kind == "clustering":
        raise InputError(
            'Clusters have no figures by class. Plot "confusion", '
            f"or name slices as {option('by')}."
        )
    metric = find(("f1" if ev.task.has_predictions else "roc_auc") if key is None else key)
    labels = ev.labels if classes is None else chosen_classes(ev, classes, _MOST_ROWS)
    parts = {label: ev.per_class[label] for label in labels}
    if ev.pos_label in parts:
        # One score ranks the positive class alone.
        parts = {k: part for k, part in parts.items() if k == ev.pos_label or metric in part}
    shown = _worst(canvas, parts, metric, "classes")
    ax = _rows(canvas, canvas.lettering.names(shown), [parts[label][metric] for label in shown])
    _finish(canvas, ax, ev, f"{metric.title} by class", metric.title)


def _differences(canvas: Canvas, comparison: Any, key: Any) -> None:
    metrics = [find(each) for each in (comparison.main_keys if key is None else [key])]
    baseline, *names = canvas.lettering.names(comparison.models)
    rows = [
        (
            name if key else f"{metric.title}, {name}" if len(names) > 1 else metric.title,
            comparison[model][metric],
        )
        for metric in metrics
        for model, name in zip(comparison, names, strict=True)
    ]
    ax = _rows(
        canvas, [name for name, _ in rows], [difference for _, difference in rows], signed=True
    )
    _upright(ax, 0, "No difference")
    if len(rows) > 1:
        canvas.note("Each interval stands alone, unadjusted.")
    if lower := [metric.title for metric in metrics if metric.better == "lower"]:
        canvas.note(f"Lower is better for {', '.join(lower)}.")
    challenger = names[0] if len(names) == 1 else "Each model"
    x = "Difference" if key is None else f"Difference in {metrics[0].title}"
    _finish(canvas, ax, comparison.models[comparison.baseline], f"{challenger} minus {baseline}", x)


def _worst(
    canvas: Canvas, parts: Mapping[Any, ModelAnalysis], metric: Metric, noun: str
) -> list[Any]:
    """All the parts if they fit, or else those with the worst values, in their own order."""
    if len(parts) <= _MOST_ROWS:
        return list(parts)
    sign = -1 if metric.better == "lower" else 1
    values = np.array([sign * part[metric].value for part in parts.values()])
    canvas.note(
        f"The {_WORST_ROWS} {'lowest' if sign > 0 else 'highest'} of {len(parts):,} {noun}."
    )
    keys = list(parts)
    return [keys[place] for place in np.sort(np.argsort(values, kind="stable")[:_WORST_ROWS])]


def _rows(canvas: Canvas, names: list[str], estimates: list[Any], signed: bool = False) -> Axes:
    texts = [interval_text(estimate, signed=signed) for estimate in estimates]
    letters = max(map(cell_len, names)) + max(map(len, texts))
    across = 3.9 + letters * 0.9 * LETTER * SMALL / POINTS_PER_INCH
    ax = canvas.axes(across, 1.1 + _ROW_HEIGHT * max(len(names), 3))
    places = np.arange(len(names))
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).T
    ax.plot(values, places, "o", color=PALETTE[0], markersize=5, zorder=3)
    # An endless interval runs on past every finite figure.
    finite = np.append(0, [x for x in (*values, *lows, *highs) if abs(x) < inf])
    reach = 0.1 * (np.ptp(finite) or 1)
    lows, highs = np.clip([lows, highs], finite.min() - reach, finite.max() + reach)
    ax.hlines(places, lows, highs, color=PALETTE[0], linewidth=1.6)
    size = SMALL if canvas.owns_figure else min(SMALL, 0.8 * room(ax)[1] / len(names))
    ax.set_yticks(places, names, fontsize=size)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=5)
    ax.set_ylim(len(names) - 0.4, -0.6)
    beside: dict[str, Any] = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
    for place, text in enumerate(texts):
        ax.annotate(text, (1, place), (6, 0), va="center", fontsize=size, **beside)
    return ax


def _upright(ax: Axes, at: float, label: str) -> None:
    if not isnan(at):
        guide(ax, [at, at], [0, 1], label, transform=ax.get_xaxis_transform())


def _finish(canvas: Canvas, ax: Axes, ev: ModelAnalysis, title: str, x: str) -> None:
    canvas.finish(ax, title, f"{x}, with its {level(ev)} interval", "")
