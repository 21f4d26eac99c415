"""What acting on the scores is worth: calibration, gain, lift and net benefit."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from truepos._report.plots.canvas import Canvas, guide, next_style, unit_square
from truepos._report.plots.subjects import subjects_of, with_bands

_FLAGGED = "Share of rows flagged, highest scores first"


def calibration(
    canvas: Canvas,
    result: Any,
    *,
    bins: int = 10,
    quantiles: bool = False,
    classes: Any = None,
    bands: bool | None = None,
) -> None:
    subjects = subjects_of(canvas, result, classes)
    bands = with_bands(canvas, subjects, bands, "Bars")
    canvas.note(f"Bins of equal {'weight' if quantiles else 'width'}.")
    ax, top = canvas.axes(height=5.2), 0.0
    for subject in subjects:
        table = subject.curve("calibration", bands, bins=bins, quantiles=quantiles)
        style = next_style(ax, subject.label_with("ECE", "ece"))
        x, y = table["mean_score"], table["observed"]
        ax.plot(x, y, marker="o", markersize=4.5, **style)
        if bands:
            limits = table["observed_low"], table["observed_high"]
            ax.vlines(x, *limits, color=style["color"], linewidth=1.2, alpha=0.5)
        top = np.nanmax([top, *x, *y, *(table["observed_high"] if bands else ())])
    guide(ax, [0, 1], [0, 1], "Perfect calibration")
    # The probabilities of a rare class would all sit in one corner.
    end = 1.1 * top if 0 < top < 0.5 else 1
    ax.set(xlim=(-0.02 * end, 1.02 * end), ylim=(-0.02 * end, 1.02 * end))
    canvas.finish(ax, "Calibration", "Mean predicted probability", "Observed share of positives")


def gain(canvas: Canvas, result: Any, *, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    ax = canvas.axes(height=5.2)
    guide(ax, [0, 1], [0, 1], "Chance")
    for subject in subjects:
        table = subject.curve("gain")
        ax.plot(table["flagged_share"], table["recall"], **next_style(ax, subject.label()))
    if len({subject.ev.pos_label for subject in subjects}) == 1:
        guide(ax, [0, subjects[0].prevalence, 1], [0, 1, 1], "Perfect model", linestyle=":")
    unit_square(ax)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    canvas.finish(ax, "Cumulative gain", _FLAGGED, "Share of positives found")


def lift(canvas: Canvas, result: Any, *, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    ax = canvas.axes()
    guide(ax, [0, 1], [1, 1], "Chance")
    for subject in subjects:
        table = subject.curve("lift")
        style = next_style(ax, subject.label())
        ax.plot(table["flagged_share"], table["lift"], marker="o" * (len(table) == 1), **style)
    ax.set(xlim=(-0.02, 1.02), ylim=(0, 1.05 * ax.dataLim.y1))
    if ax.dataLim.y1 > 30:
        # A rare class's lift is all in the first few rows.
        ax.set_yscale("symlog", linthresh=1, linscale=0.3)
        ax.yaxis.set_major_formatter("{x:,.0f}")
        ax.set_ylim(0, 1.3 * ax.dataLim.y1)
        canvas.note("Log scale above 1.")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.finish(ax, "Lift", _FLAGGED, "Lift (precision ÷ prevalence)")


def net_benefit(canvas: Canvas, result: Any, *, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    ax = canvas.axes()
    one_class = len({subject.ev.pos_label for subject in subjects}) == 1
    for subject in subjects:
        table, style = subject.curve("net_benefit"), next_style(ax, subject.label())
        ax.plot(table["threshold"], table["net_benefit"], **style)
        if not one_class:
            ax.plot(
                table["threshold"], table["treat_all"], "--", color=style["color"], linewidth=0.8
            )
    everyone = (table["threshold"], table["treat_all"]) if one_class else ([], [])
    guide(ax, *everyone, "Treat all")
    guide(ax, table["threshold"], table["treat_none"], "Treat none", linestyle="-")
    # No net benefit can pass the prevalence, and how far it falls below zero matters little.
    top = max(subject.prevalence for subject in subjects) or 1
    ax.set(xlim=(0, 1), ylim=(-0.2 * top, 1.05 * top))
    if table["treat_all"].max() < -0.2 * top and one_class:
        canvas.note("Treating all lies below the plot.")
    canvas.finish(ax, "Decision curve", "Risk threshold", "Net benefit")
