"""What a chart is made of. Its text is raw: each writer escapes it in its own way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from truepos._types import Array

# Okabe and Ito's colours, which stay apart in the common kinds of colour blindness. Their yellow
# is left out: a line of it is lost on white.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# Each round of the palette takes the next dash pattern.
DASHES = ("solid", "dashed", "dashdot", "dotted")
MOST_LINES = len(PALETTE) * len(DASHES)
# The length of a "symlog" axis's linear stretch, in decades.
SYMLOG_GAP = 0.3

Values: TypeAlias = "Sequence[float] | Array"
# Data has a number, from 0. What the data is read by is grey or ink, and ends the legend.
Colour: TypeAlias = int | Literal["grey", "ink"]


@dataclass(frozen=True)
class Axis:
    title: str
    # None fits the data. With `low` above `high`, the axis runs backwards.
    limits: tuple[float, float] | None = None
    _: KW_ONLY
    # "symlog" is logarithmic above `linear_to`; "probit" is the normal deviate; "rank" spaces the
    # `knots` evenly.
    scale: Literal["linear", "log", "symlog", "probit", "rank"] = "linear"
    linear_to: float = 1
    knots: Values = ()
    percent: bool = False
    # Values with their texts, in place of round numbers: for categories, dates or ranks.
    ticks: Sequence[tuple[float, str]] = ()

    def positions(self, values: Any) -> Array:
        """Equal steps of these are equal distances along the axis."""
        values = np.asarray(values, np.float64)
        match self.scale:
            case "probit":
                from scipy.special import ndtri

                return ndtri(values)
            case "symlog":
                values = values / self.linear_to
                return np.where(values > 1, SYMLOG_GAP + np.log10(values), SYMLOG_GAP * values)
            case "rank":
                return np.interp(values, self.knots, range(len(self.knots)))
        return np.log10(values) if self.scale == "log" else values

    def values(self, positions: Any) -> Array:
        """The inverse of `positions`, on an axis of scores."""
        if self.scale == "rank":
            return np.interp(positions, range(len(self.knots)), self.knots)
        return np.power(10.0, positions) if self.scale == "log" else np.asarray(positions)


class Follows(NamedTuple):
    """Makes a marker follow the slider: a name of its own, and the columns that place it."""

    name: str
    x: str
    y: str | None = None


@dataclass(frozen=True, kw_only=True)
class _Series:
    # For the legend, which lists each name once. A series with no points is only listed.
    name: str = ""
    colour: Colour = 0
    dash: Literal["solid", "dashed", "dotted"] | None = None


@dataclass(frozen=True)
class Line(_Series):
    """It breaks off wherever a point is undefined."""

    x: Values
    y: Values
    _: KW_ONLY
    # As steps: each y holds from the x before it ("pre"), or until the next one ("post").
    steps: Literal["pre", "post"] | None = None
    dots: bool = False


@dataclass(frozen=True)
class Band(_Series):
    """A shaded outline. `band` makes one from limits."""

    x: Values
    y: Values


@dataclass(frozen=True)
class Bars(_Series):
    edges: Values
    heights: Values
    filled: bool = True


@dataclass(frozen=True)
class Points(_Series):
    x: Values
    y: Values
    _: KW_ONLY
    # The low ends and the high ends of intervals.
    x_limits: tuple[Values, Values] | None = None
    y_limits: tuple[Values, Values] | None = None
    marker: Literal["dot", "large", "crossing"] = "dot"
    joined: bool = False
    follows: Follows | None = None


@dataclass(frozen=True)
class Rule(_Series):
    """An upright line across the chart."""

    x: float
    follows: Follows | None = None


Series: TypeAlias = Line | Band | Bars | Points | Rule


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    _: KW_ONLY
    # How to read it, for the page.
    caption: str = ""
    # What any reader must know, such as what was left out.
    notes: Sequence[str] = ()
    square: bool = False
    # For a chart with a row at each of the y axis's ticks: the text at the row's right.
    row_texts: Sequence[str] = ()


@dataclass(frozen=True)
class HeatMap:
    """A matrix, with the truth in rows. Text and the page set it as a table."""

    title: str
    x_title: str
    y_title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Array
    _: KW_ONLY
    # What the values are, and whether they are shares.
    value_title: str
    shares: bool = False
    # Of the whole matrix, where only some of its columns are here.
    row_totals: Array
    is_partial: bool = False
    # Which cells are right answers.
    correct: Array
    # With a positive class, each cell's column of the slider and its everyday name.
    outcomes: Sequence[Sequence[tuple[str, str]]] = ()
    notes: Sequence[str] = ()


def guide(x: Values, y: Values, name: str, dash: Literal["solid", "dotted"] | None = None) -> Line:
    """A line to read the data by."""
    return Line(x, y, name=name, colour="grey", dash=dash or "dashed")


def band(x: Array, low: Array, high: Array, colour: Colour, x_high: Array | None = None) -> Band:
    """Pointwise limits. With `x_high`, those of x too, for a curve that rises as ROC does."""
    corners = np.array([x, x if x_high is None else x_high, low, high])
    left, right, low, high = corners[:, np.isfinite(corners).all(axis=0)]
    across = np.concatenate([left[:1], left, right[-1:], right[::-1]])
    return Band(across, np.concatenate([low[:1], high, high[-1:], low[::-1]]), colour=colour)


def stepped(x: Values, y: Values, steps: Literal["pre", "post"] | None) -> tuple[Array, Array]:
    """The corners of a line."""
    if steps is None:
        return np.asarray(x), np.asarray(y)
    x, y = np.repeat(x, 2), np.repeat(y, 2)
    return (x[:-1], y[1:]) if steps == "pre" else (x[1:], y[:-1])
