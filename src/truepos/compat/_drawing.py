"""The drawing that the displays share. Matplotlib loads on the first plot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from truepos._errors import InputError, plural
from truepos._types import Label

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

Style: TypeAlias = Mapping[str, Any]
Styles: TypeAlias = Style | list[dict[str, Any]] | None
Names: TypeAlias = str | list[str] | None

_ONE_OF_MANY = {"color": "blue", "linestyle": "--", "alpha": 0.5}


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots()[1]


def styled(defaults: Style, given: Style | None, artist: type[Artist]) -> dict[str, Any]:
    """The user's properties over the defaults, under whichever alias they come."""
    from matplotlib.cbook import normalize_kwargs

    return {**defaults, **normalize_kwargs(dict(given or {}), artist)}


def literal(label: object) -> str:
    """A label from the data, kept from being read as a formula."""
    return str(label).replace("$", r"\$")


def each_curve(values: Any, name: str, curves: int | None = None) -> list[Any]:
    """A list holds a value for each curve; anything else is the value of the only curve."""
    if values is None and curves is not None:
        return [None] * curves
    listed = values if isinstance(values, list) else [values]
    if curves is not None and len(listed) != curves:
        raise InputError(
            f"{name} has {plural(len(listed), 'entry', 'entries')} for {plural(curves, 'curve')}. "
            "Give a list with one for each curve."
        )
    return listed


def legend_entry(name: str | None, metric: str, values: Sequence[float | None]) -> str | None:
    """A name and its figure: for several curves, their mean and standard deviation."""
    known = [value for value in values if value is not None]
    if not known:
        return name
    figure = f"{metric} = {np.mean(known):.2f}"
    if len(known) > 1:
        figure += f" +/- {np.std(known):.2f}"
    return figure if name is None else f"{name} ({figure})"


def curve_styles(
    names: Names, metric: str, values: list[Any], given: Styles, defaults: Style
) -> list[dict[str, Any]]:
    """Each curve's line properties. Curves that share one style share one legend entry."""
    from matplotlib.lines import Line2D

    curves = len(values)
    listed = each_curve(names, "name")
    if isinstance(given, list):
        styles = each_curve(given, "curve_kwargs", curves)
        listed = each_curve(listed * curves if len(listed) == 1 else listed, "name", curves)
        entries = [legend_entry(n, metric, [v]) for n, v in zip(listed, values, strict=True)]
    elif len(listed) == 1:
        styles = [given] * curves
        entries = [legend_entry(listed[0], metric, values), *[None] * (curves - 1)]
    else:
        raise InputError(
            f"There are {len(listed)} names, but one style, so the legend could not tell them "
            "apart. Give one name, or a list in curve_kwargs with a style for each curve."
        )
    shared = {**defaults, **(_ONE_OF_MANY if curves > 1 else {})}
    return [
        styled({**shared, "label": entry}, style, Line2D)
        for entry, style in zip(entries, styles, strict=True)
    ]


def chance_style(given: Style | None, **defaults: Any) -> dict[str, Any]:
    from matplotlib.lines import Line2D

    return styled({"color": "k", "linestyle": "--", **defaults}, given, Line2D)


def draw_lines(
    ax: Axes, xs: Sequence[Any], ys: Sequence[Any], styles: Sequence[Style]
) -> Line2D | list[Line2D]:
    """The lines, or the only one."""
    lines = [ax.plot(x, y, **style)[0] for x, y, style in zip(xs, ys, styles, strict=True)]
    return lines[0] if len(lines) == 1 else lines


def finish_unit_square(
    ax: Axes,
    titles: tuple[str, str],
    pos_label: Label | None,
    despine: bool,
    corner: Literal["lower left", "lower right"],
    styles: Sequence[Style],
) -> None:
    """Titles and frames the axes, and adds a legend if any of these lines has an entry."""
    note = "" if pos_label is None else f" (Positive label: {literal(pos_label)})"
    limits = -0.01, 1.01
    ax.set(xlabel=titles[0] + note, ylabel=titles[1] + note, xlim=limits, ylim=limits)
    ax.set_aspect("equal")
    if despine:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["bottom", "left"]].set_bounds(0, 1)
    if any(style["label"] for style in styles):
        ax.legend(loc=corner)
