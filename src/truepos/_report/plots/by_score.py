"""Plots with the score along the bottom: KS, distributions, and metrics against threshold."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite, isnan
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from truepos._analysis.curves import COLUMNS, count_metric
from truepos._analysis.table import ColumnTable
from truepos._errors import InputError, option
from truepos._report.plots.canvas import MOST_LINES, Canvas, guide, next_style
from truepos._report.plots.subjects import Subject, subjects_of
from truepos._report.series import histogram, widest_gap


def ks(canvas: Canvas, result: Any, *, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    ax, alone = canvas.axes(), len(subjects) == 1
    for subject in subjects:
        table, label = subject.curve("ks"), subject.label_with("KS", "ks")
        if alone:
            for column, name in zip(("tpr", "fpr"), _sides(canvas, subject), strict=True):
                _steps(ax, table, column, name)
        else:
            colour = _steps(ax, table, "gap", label)
        if isnan(subject.ev["ks"].value):
            continue
        at, tpr, fpr = widest_gap(subject.ev)
        if alone:
            look: dict[str, Any] = {"linestyle": "-", "linewidth": 1.5, "marker": "_", "zorder": 3}
            guide(ax, [at, at], [fpr, tpr], f"{label} at {at:.4g}", color=_ink(ax), **look)
        else:
            ax.plot([at], [subject.ev["ks"].value], "o", color=colour, markeredgecolor="white")
            guide(ax, [], [], "Largest gap", marker="o", linestyle="", markeredgecolor="white")
    ax.set_ylim(-0.02, 1.02)
    y = (
        "Share of the class at or above it"
        if alone
        else "Gap between true and false positive rates"
    )
    canvas.finish(ax, "Kolmogorov–Smirnov (KS) plot", "Threshold", y)


def distribution(canvas: Canvas, result: Any, *, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    ax = canvas.axes()
    # Fewer bins for fewer rows, or the shapes are lost in noise.
    fewest = min(subject.ev.sample.effective_support.min() for subject in subjects)
    bins = int(np.clip(np.sqrt(fewest), 12, 40 if len(subjects) == 1 else 20))
    for subject in subjects:
        edges, positives, negatives, has_infinite = histogram(subject.ev, bins)
        if has_infinite:
            canvas.note("Infinite scores are in the end bins.")
        if len(subjects) == 1:
            for shares, name in zip((positives, negatives), _sides(canvas, subject), strict=True):
                style = next_style(ax, name)
                ax.stairs(shares, edges, **style)
                ax.stairs(shares, edges, fill=True, color=style["color"], alpha=0.2, linewidth=0)
        else:
            style = next_style(ax, subject.label())
            ax.stairs(positives, edges, **style)
            ax.stairs(negatives, edges, color=style["color"], linestyle=":", linewidth=1.2)
            guide(ax, [], [], "Positive rows", linestyle="-", linewidth=1.7)
            guide(ax, [], [], "Negative rows", linestyle=":", linewidth=1.2)
    _threshold_line(ax, subjects)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.use_sticky_edges = False
    ax.set_ylim(0, ax.dataLim.y1 * 1.05)
    canvas.finish(ax, "Scores by true class", "Score", "Share of the class")


def thresholds(canvas: Canvas, result: Any, *, metrics: Any = None, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    if isinstance(metrics, Iterable) and not isinstance(metrics, str):
        keys = list(metrics)
    else:
        keys = [] if metrics is None else [metrics]
    keys = keys or list(COLUMNS["thresholds"] if len(subjects) == 1 else ["f1"])
    rates = list({rate.key: rate for rate in map(count_metric, keys)}.values())
    if (lines := len(rates) * len(subjects)) > max(MOST_LINES, len(subjects)):
        raise InputError(
            f"That is {lines} lines, and {MOST_LINES} can be told apart. "
            f"Name fewer {option('metrics')} or {option('classes')}."
        )
    ax = canvas.axes()
    for subject in subjects:
        table = subject.curve("thresholds", metrics=rates)
        for rate in rates:
            _steps(
                ax,
                table,
                rate.key,
                subject.label("" if subject.name and len(rates) == 1 else rate.title),
            )
    _threshold_line(ax, subjects)
    if all(rate.range == (0, 1) for rate in rates):
        ax.set_ylim(-0.02, 1.02)
    y = rates[0].title if len(rates) == 1 else "Value"
    canvas.finish(ax, "Metrics against threshold", "Threshold", y)


def _steps(ax: Axes, table: ColumnTable, column: str, label: str) -> str:
    """A row's figures hold from its threshold down to the next score. Returns the colour."""
    finite, style = np.isfinite(table["threshold"]), next_style(ax, label)
    marker = "o" if finite.sum() == 1 else ""
    x, y = table["threshold"][finite].astype(np.float64), table[column][finite]
    ax.plot(x, y, drawstyle="steps-post", marker=marker, **style)
    return style["color"]


def _sides(canvas: Canvas, subject: Subject) -> list[str]:
    """The names of the positive class and of the negative."""
    ev = subject.ev
    labels = sorted(ev.labels, key=lambda label: label != ev.pos_label)
    positive, negative = canvas.lettering.names(labels)
    return [f"{positive} (positive)", f"{negative} (negative)"]


def _threshold_line(ax: Axes, subjects: list[Subject]) -> None:
    cuts = {subject.ev.threshold for subject in subjects}
    for cut in sorted(cut for cut in cuts if cut is not None and isfinite(cut)):
        guide(ax, [cut, cut], [0, 1], f"Threshold {cut:.4g}", transform=ax.get_xaxis_transform())


def _ink(ax: Axes) -> Any:
    return ax.xaxis.label.get_color()
