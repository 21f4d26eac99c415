"""One rate against another as the threshold moves: ROC, PR and DET."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from scipy.special import ndtr, ndtri

from truepos._analysis.model import ModelAnalysis
from truepos._errors import InputError, option
from truepos._report.plots.canvas import GREY, Canvas, guide, next_style, unit_square
from truepos._report.plots.subjects import Subject, subjects_of, with_bands
from truepos._report.sentences.words import percent
from truepos._report.series import PALETTE, band_outline
from truepos._types import Array

_BAND: dict[str, Any] = {"alpha": 0.16, "linewidth": 0}
_DET_TICKS = np.array([1e-6, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99])


def roc(canvas: Canvas, result: Any, *, classes: Any = None, bands: bool | None = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    bands = with_bands(canvas, subjects, bands)
    ax = canvas.axes(height=5.2)
    if not isinstance(result, ModelAnalysis) and subjects[0].ev is result.models[result.baseline]:
        _crossings(canvas, ax, result)
    _roc_panel(canvas, ax, subjects, bands)


def pr(canvas: Canvas, result: Any, *, classes: Any = None, bands: bool | None = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    bands = with_bands(canvas, subjects, bands)
    _pr_panel(canvas, canvas.axes(height=5.2), subjects, bands)


def prevalence(
    canvas: Canvas, result: Any, *, prevalence: float | None = None, classes: Any = None
) -> None:
    observed = subjects_of(canvas, result, classes)
    if prevalence is None:
        raise InputError(
            f"This plot needs a second prevalence. Give one, as in {option('prevalence', 0.01)}."
        )
    subjects = []
    for place, subject in enumerate(observed):
        at = f"{subject.name} at" if subject.name else "At"
        shifted = subject.ev.at_prevalence(prevalence)
        solid = {"color": PALETTE[place % len(PALETTE)], "linestyle": "-"}
        dashed = {"color": solid["color"] if observed[1:] else PALETTE[1], "linestyle": (0, (3, 2))}
        subjects.append(Subject(f"{at} {percent(subject.prevalence)} (data)", subject.ev, solid))
        subjects.append(Subject(f"{at} {percent(prevalence)}", shifted, dashed))
    left, right = canvas.panels(2, 10.4, 5)
    canvas.note("The same at any prevalence.")
    _roc_panel(canvas, left, subjects, bands=False)
    canvas.note("Precision falls as positives get rarer.")
    _pr_panel(canvas, right, subjects, bands=False)


def det(canvas: Canvas, result: Any, *, classes: Any = None) -> None:
    subjects = subjects_of(canvas, result, classes)
    ax = canvas.axes(height=5.2)
    lowest = 0.01
    for subject in subjects:
        table, style = subject.curve("det"), next_style(ax, subject.label())
        ax.plot(table["fpr"], table["fnr"], **style)
        _operating_point(ax, subject, "fpr", "fnr", style["color"], len(subjects) == 1)
        rates = np.array([table["fpr"], table["fnr"]])
        lowest = rates[:, (rates > 0).all(axis=0)].min(initial=lowest)
    ends = np.array([max(lowest * 0.7, _DET_TICKS[0]), 0.99])
    guide(ax, 1 - ends, ends, "Chance")
    ax.set_xscale("function", functions=(_deviate, ndtr))
    ax.set_yscale("function", functions=(_deviate, ndtr))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(
            _DET_TICKS, [percent(tick) for tick in _DET_TICKS.tolist()], fontsize="small"
        )
        axis.set_minor_locator(NullLocator())
    ax.set(xlim=ends, ylim=ends)
    canvas.note("Normal deviate scales.")
    canvas.finish(ax, "Detection error trade-off", "False positive rate", "False negative rate")


def _roc_panel(canvas: Canvas, ax: Axes, subjects: list[Subject], bands: bool) -> None:
    guide(ax, [0, 1], [0, 1], "Chance")
    for subject in subjects:
        table = subject.curve("roc", bands)
        style = next_style(ax, subject.label_with("AUC", "roc_auc")) | dict(subject.look)
        ax.plot(table["fpr"], table["tpr"], **style)
        if bands:
            outline = band_outline(table, "fpr", "tpr", sideways=True)
            ax.fill(*outline, color=style["color"], **_BAND)
        _operating_point(ax, subject, "fpr", "recall", style["color"], len(subjects) == 1)
    unit_square(ax)
    canvas.finish(
        ax, "ROC curve", "False positive rate (1 − specificity)", "True positive rate (recall)"
    )


def _pr_panel(canvas: Canvas, ax: Axes, subjects: list[Subject], bands: bool) -> None:
    shares = [subject.prevalence for subject in subjects]
    shared = bool(np.allclose(shares, shares[0], atol=0))
    for subject, share in zip(subjects, shares, strict=True):
        table = subject.curve("pr", bands)
        style = next_style(ax, subject.label_with("AP", "average_precision")) | dict(subject.look)
        recall, precision, colour = table["recall"], table["precision"], style["color"]
        # Each precision holds for the recall gained to reach it, so the area is the AP.
        ax.plot(recall, precision, drawstyle="steps-pre", **style)
        unlisted: dict[str, Any] = style | {"label": None, "gid": None}
        ax.plot([0, recall[0]], precision[[0, 0]], **unlisted)
        if bands:
            low, high = (
                np.append(table[f"precision_{e}"][0], table[f"precision_{e}"])
                for e in ("low", "high")
            )
            ax.fill_between(np.append(0, recall), low, high, step="pre", color=colour, **_BAND)
        if not shared:
            ax.plot([0, 1], [share, share], color=colour, linestyle=":", linewidth=1)
        _operating_point(ax, subject, "recall", "precision", colour, len(subjects) == 1)
    if shared:
        guide(ax, [0, 1], shares[:1] * 2, f"Chance: the prevalence, {percent(shares[0])}")
    else:
        guide(ax, [], [], "Chance: the prevalence", linestyle=":")
    unit_square(ax)
    canvas.finish(ax, "Precision–recall curve", "Recall", "Precision")


def _operating_point(ax: Axes, subject: Subject, x: str, y: str, colour: str, alone: bool) -> None:
    """Where the predictions stand. Those not cut from the scores may lie off the curve."""
    ev = subject.ev
    if not ev.task.has_predictions:
        return
    dot: dict[str, Any] = {"marker": "o", "linestyle": "", "markeredgecolor": "white", "zorder": 3}
    ax.plot([ev[x].value], [ev[y].value], color=colour, markersize=7.5, **dot)
    if ev.threshold is None:
        label = "The predicted labels"
    else:
        label = f"At threshold {ev.threshold:.4g}" if alone else "At the threshold"
    guide(ax, [], [], label, color=colour if alone else GREY, markersize=7.5, **dot)


def _crossings(canvas: Canvas, ax: Axes, comparison: Any) -> None:
    points = [point for name in comparison for point in comparison.crossings(name)]
    if points:
        label = f"Crosses {canvas.lettering.name(comparison.baseline)}"
        mark: dict[str, Any] = {"marker": "X", "markersize": 9, "markeredgecolor": "white"}
        across, up = [point.fpr for point in points], [point.tpr for point in points]
        guide(ax, across, up, label, linestyle="", color="black", zorder=4, **mark)


def _deviate(rates: Any) -> Array:
    return ndtri(np.clip(rates, 1e-12, 1 - 1e-12))
