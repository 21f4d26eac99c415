"""Draws charts of lines, bands, bars and points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter
from rich.cells import cell_len
from scipy.special import ndtr, ndtri

from truepos._report.charts.spec import (
    DASHES,
    PALETTE,
    SYMLOG_GAP,
    Axis,
    Band,
    Bars,
    Chart,
    Line,
    Points,
    Rule,
    Series,
)
from truepos._report.plots.canvas import DATA, GUIDE, LETTER, POINTS_PER_INCH, SMALL, Canvas, room

_GREY = "#777777"
_ROW_HEIGHT = 0.24
_MARKERS: dict[str, dict[str, Any]] = {
    "dot": {"marker": "o", "markersize": 5},
    "large": {"marker": "o", "markersize": 7.5, "markeredgecolor": "white"},
    "crossing": {"marker": "X", "markersize": 9, "markeredgecolor": "white"},
}


def draw_charts(canvas: Canvas, charts: Sequence[Chart]) -> None:
    """Side by side."""
    first = charts[0]
    size = (5.4, 5.2 if first.square else 4.6) if len(charts) == 1 else (5.2 * len(charts), 5)
    if first.row_texts:
        letters = max(cell_len(name) for _, name in first.y.ticks) + max(map(len, first.row_texts))
        across = 3.9 + letters * 0.9 * LETTER * SMALL / POINTS_PER_INCH
        size = across, 1.1 + _ROW_HEIGHT * max(len(first.row_texts), 3)
    for ax, chart in zip(canvas.panels(len(charts), *size), charts, strict=True):
        # A second call on the same axes goes on from the colours of the first.
        marks = [str(artist.get_gid()) for artist in ax.get_children()]
        used = len({mark for mark in marks if mark.startswith(DATA)})
        for series in chart.series:
            _draw(ax, series, _style(canvas, ax, series, used))
        _set_axis(canvas, ax, "x", chart.x, widen=used > 0)
        _set_axis(canvas, ax, "y", chart.y, widen=used > 0)
        if chart.row_texts:
            _label_rows(canvas, ax, chart)
        ax.set_axisbelow(True)
        ax.grid(True, color=_GREY, alpha=0.15, linewidth=0.6)
        ax.spines[["top", "right"]].set_visible(False)
        canvas.title(ax, chart.title, chart.notes)
        canvas.legend(ax)


def _style(canvas: Canvas, ax: Axes, series: Series, used: int) -> dict[str, Any]:
    name = canvas.lettering.text(series.name)
    # A legend skips any label that starts with an underscore.
    style = {"label": "\u200b" + name if name.startswith("_") else name or None}
    if isinstance(series.colour, str):
        is_grey = series.colour == "grey"
        return style | {
            "color": _GREY if is_grey else ax.xaxis.label.get_color(),
            "linestyle": series.dash or "solid",
            "linewidth": 1 if is_grey else 1.5,
            "zorder": 1.5 if is_grey else 3,
            "gid": GUIDE,
        }
    index = used + series.colour
    return style | {
        "color": PALETTE[index % len(PALETTE)],
        "linestyle": series.dash or DASHES[index // len(PALETTE) % len(DASHES)],
        "linewidth": 1.7 if name else 1.1,
        "gid": f"{DATA}{index}",
    }


def _draw(ax: Axes, series: Series, style: dict[str, Any]) -> None:
    colour = style["color"]
    match series:
        case Line():
            steps = f"steps-{series.steps}" if series.steps else "default"
            ax.plot(
                series.x, series.y, drawstyle=steps, marker="o" * series.dots, markersize=4, **style
            )
        case Band():
            ax.fill(series.x, series.y, color=colour, alpha=0.16, linewidth=0)
        case Bars():
            ax.stairs(series.heights, series.edges, **style)
            if series.filled:
                ax.stairs(series.heights, series.edges, fill=True, color=colour, alpha=0.2, lw=0)
        case Points():
            style |= _MARKERS[series.marker] | {"zorder": 3}
            if not series.joined:
                style["linestyle"] = ""
            ax.plot(series.x, series.y, **style)
            if series.x_limits:
                ax.hlines(series.y, *series.x_limits, color=colour, linewidth=1.6)
            if series.y_limits:
                ax.vlines(series.x, *series.y_limits, color=colour, linewidth=1.2, alpha=0.5)
        case Rule():
            ax.plot([series.x] * 2, [0, 1], transform=ax.get_xaxis_transform(), **style)


def _set_axis(canvas: Canvas, ax: Axes, name: str, spec: Axis, widen: bool) -> None:
    axis, set_scale = (ax.xaxis, ax.set_xscale) if name == "x" else (ax.yaxis, ax.set_yscale)
    earlier = tuple(axis.get_view_interval())
    axis.set_label_text(canvas.lettering.text(spec.title))
    if spec.scale == "probit":
        set_scale("function", functions=(lambda p: ndtri(np.clip(p, 1e-12, 1 - 1e-12)), ndtr))
    elif spec.scale == "symlog":
        set_scale("symlog", linthresh=spec.linear_to, linscale=SYMLOG_GAP)
        axis.set_major_formatter("{x:,.0f}")
    elif spec.scale == "log":
        set_scale("log")
    elif spec.scale == "rank":
        set_scale("function", functions=(spec.positions, spec.values))
    if spec.percent:
        axis.set_major_formatter(PercentFormatter(1))
    if spec.ticks:
        texts = [canvas.lettering.text(text) for _, text in spec.ticks]
        axis.set_ticks([at for at, _ in spec.ticks], texts, fontsize="small")
        axis.set_minor_locator(NullLocator())
    if spec.limits is not None:
        low, high = spec.limits
        # Keeps a line along the edge clear of the frame.
        margin = 0.02 * (high - low) * (spec.scale == "linear" and not spec.ticks)
        low, high = low - margin, high + margin
        if widen and low < high:
            low, high = min(low, earlier[0]), max(high, earlier[1])
        ax.set(**{f"{name}lim": (low, high)})


def _label_rows(canvas: Canvas, ax: Axes, chart: Chart) -> None:
    rows = len(chart.row_texts)
    size = SMALL if canvas.owns_figure else min(SMALL, 0.8 * room(ax)[1] / rows)
    ax.tick_params(axis="y", length=0, labelsize=size)
    ax.locator_params(axis="x", nbins=5)
    beside: dict[str, Any] = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
    for (at, _), text in zip(chart.y.ticks, chart.row_texts, strict=True):
        ax.annotate(canvas.lettering.text(text), (1, at), (6, 0), va="center", size=size, **beside)
