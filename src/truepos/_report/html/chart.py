"""The geometry of a small SVG chart. The style sheet gives it its look."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import ceil, floor, isfinite, log10
from typing import Any, Literal, NamedTuple

import numpy as np

from truepos._report.series import PALETTE
from truepos._types import Array

# The style sheet's class for each series.
COLOURS = tuple(f"c{place}" for place in range(len(PALETTE)))
# Paths are drawn on a square of this side, and then stretched.
SIDE = 1000


@dataclass(frozen=True)
class Axis:
    title: str
    low: float = 0.0
    high: float = 1.0
    in_percent: bool = True

    def along(self, values: Any) -> Array:
        """From 0 to 1. Halves are taken so that the widest range does not overflow."""
        halves = np.asarray(values, np.float64) / 2
        with np.errstate(all="ignore"):
            return np.clip((halves - self.low / 2) / (self.high / 2 - self.low / 2), 0, 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Up to six round values, each as its share of the way along and its text."""
        rough = self.high / 5 - self.low / 5
        if not rough > 1e-300:
            return []
        power = 10.0 ** floor(log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * (1 - 1e-9))
        steps = range(ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9) + 1)
        digits = max(6, len(str(max(abs(steps.start), abs(steps.stop)))) + 1)
        scale, unit = (100, "%") if self.in_percent else (1, "")
        ticks = [
            (float(self.along(n * step)), f"{n * step * scale:.{digits}g}{unit}") for n in steps
        ]
        return ticks if max((len(text) for _, text in ticks), default=0) < 7 else ticks[::2]


class Path(NamedTuple):
    outline: str
    colour: str
    style: str


class Marker(NamedTuple):
    """A point; as a "cut", an upright line. `follows` names it among the slider's stops."""

    style: str
    colour: str
    x: str
    y: str
    visibility: str
    follows: str | None


class Key(NamedTuple):
    name: str
    colour: str
    style: str


@dataclass
class Chart:
    title: str
    caption: str
    x: Axis
    y: Axis
    paths: list[Path] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    legend: list[Key] = field(default_factory=list)

    def draw(
        self,
        x: Any,
        y: Any,
        colour: str,
        name: str | None = None,
        style: Literal["line", "guide", "band", "area", "whisker"] = "line",
    ) -> None:
        """Joins the points, and breaks off wherever one is undefined."""
        across, down = np.round(SIDE * self.x.along(x)), np.round(SIDE * (1 - self.y.along(y)))
        moves, last = [], None
        for point in zip(across.tolist(), down.tolist(), strict=True):
            if not isfinite(sum(point)):
                last = None
            elif point != last:
                moves.append(f"{'L' if last else 'M'}{point[0]:.0f} {point[1]:.0f}")
                last = point
        if moves:
            self.paths.append(Path("".join(moves), colour, style))
            self._name(name, colour, style)

    def mark(
        self,
        x: float,
        y: float,
        colour: str,
        name: str | None = None,
        style: Literal["dot", "ring", "cut"] = "dot",
        follows: str | None = None,
    ) -> None:
        place = {part: texts[0] for part, texts in self.places([x], [y]).items()}
        self.markers.append(Marker(style, colour, follows=follows, **place))
        self._name(name, colour, style)

    def places(self, x: Any, y: Any) -> dict[str, list[str]]:
        """The SVG attributes of a marker at each point."""
        across, down = np.broadcast_arrays(self.x.along(x), 1 - self.y.along(y))
        return {
            "x": [position(share) for share in across.tolist()],
            "y": [position(share) for share in down.tolist()],
            "visibility": [visibility(share) for share in (across + down).tolist()],
        }

    def _name(self, name: str | None, colour: str, style: str) -> None:
        if name is not None and Key(name, colour, style) not in self.legend:
            self.legend.append(Key(name, colour, style))


def position(share: float) -> str:
    """A share of a drawing's width or height, as an SVG length."""
    return f"{100 * min(max(share, 0), 1):.1f}%" if isfinite(share) else "0%"


def visibility(share: float) -> str:
    return "visible" if isfinite(share) else "hidden"
