"""The axes of one plot, with the title, notes and legend that every kind has."""

from __future__ import annotations

import textwrap
from math import ceil
from typing import Any, Self

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import offset_copy
from rich.cells import cell_len

from truepos._errors import InputError, quote
from truepos._report.plots.lettering import Lettering
from truepos._report.series import PALETTE

GREY = "#777777"
# Sizes of text are in points, and of everything else in inches.
SMALL = 8.5
POINTS_PER_INCH = 72
# A Latin letter's usual width, as a share of the font's size.
LETTER = 0.62
_LINE = 1.4 * SMALL / POINTS_PER_INCH
_DASHES = ("-", "--", "-.", ":")
MOST_LINES = len(PALETTE) * len(_DASHES)
_OURS = "truepos-"


class Canvas:
    """Opens axes only when a plot asks, and on leaving gives all their text its fonts."""

    def __init__(self, ax: Any, shown: bool) -> None:
        self._given = [] if ax is None else list(np.ravel(np.array(ax, object)))
        if not all(isinstance(one, Axes) for one in self._given):
            raise InputError(
                f"ax is {quote(type(ax).__name__)}. Give Matplotlib axes, or leave it out."
            )
        self._shown = shown
        self._figure: Figure | None = None
        self._panels: list[Axes] = []
        self._notes: list[str] = []
        self.lettering = Lettering()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            for ax in self._panels:
                self.lettering.apply(ax.findobj(Text))
            self.lettering.warn_of_missing_fonts()
        elif self._figure is not None and self._shown:
            from matplotlib import pyplot

            pyplot.close(self._figure)

    @property
    def main_axes(self) -> Axes:
        return (self._given or self._panels)[0]

    @property
    def owns_figure(self) -> bool:
        return not self._given

    def axes(self, across: float = 5.4, height: float = 4.6) -> Axes:
        """The size is that of a new figure, before its notes and legend."""
        return self.panels(1, across, height)[0]

    def panels(self, count: int, across: float, height: float) -> list[Axes]:
        if self.owns_figure:
            self._figure = self._new_figure(
                figsize=(across, height), layout=ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.1)
            )
            self._panels = list(self._figure.subplots(1, count, squeeze=False)[0])
        elif len(self._given) == count:
            self._panels = self._given
        elif len(self._given) == 1:
            whole = self._given[0]
            whole.set_axis_off()
            share = 1 / (count - 0.25)
            boxes = [(place * share, 0, 0.75 * share, 1) for place in range(count)]
            self._panels = [whole.inset_axes(box) for box in boxes]
        else:
            raise InputError(f"ax holds {len(self._given)} axes. Give this plot {count}.")
        for ax in self._panels:
            self.lettering.borrow_fonts(legend.get_texts() if (legend := ax.get_legend()) else ())
        return self._panels

    def note(self, sentence: str) -> None:
        """Something that the reader must know, to go under the next title."""
        if sentence not in self._notes:
            self._notes.append(sentence)

    def title(self, ax: Axes, title: str) -> None:
        for earlier in [text for text in ax.texts if text.get_gid() == f"{_OURS}notes"]:
            earlier.remove()
        letters = max(24, int(room(ax)[0] / (0.9 * LETTER * SMALL)))
        lines = textwrap.wrap(" ".join(self._notes), letters, break_long_words=False)
        self._notes.clear()
        ax.set_title(title, pad=8 + len(lines) * _LINE * POINTS_PER_INCH)
        ax.annotate(
            "\n".join(lines),
            (0.5, 1),
            (0, 5),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="center",
            va="bottom",
            fontsize=SMALL,
            alpha=0.75,
            gid=f"{_OURS}notes",
        )
        self._grow(len(lines) * _LINE)

    def finish(self, ax: Axes, title: str, x: str, y: str) -> None:
        """For plots of lines and points."""
        ax.set(xlabel=x, ylabel=y, axisbelow=True)
        ax.grid(True, color=GREY, alpha=0.15, linewidth=0.6)
        ax.spines[["top", "right"]].set_visible(False)
        self.title(ax, title)
        self._legend(ax)

    def _legend(self, ax: Axes) -> None:
        data, guides = [], {}
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            if handle.get_gid() == f"{_OURS}guide":
                guides[label] = handle
            else:
                data.append(handle)
        if not (handles := [*data, *guides.values()]):
            return
        place: dict[str, Any] = {"loc": "best", "framealpha": 0.85}
        figure: Any = ax.figure
        if figure.get_gid() == f"{_OURS}figure":
            # Under the axes it can cover nothing. In a user's layout there may be no room there.
            drop = -(20 + 2 * rcParams["font.size"])
            below = offset_copy(ax.transAxes, figure, y=drop, units="points")
            letters = 7 + max(cell_len(str(handle.get_label())) for handle in handles)
            columns = int(np.clip(room(ax)[0] / (letters * LETTER * SMALL), 1, 3))
            place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below}
            place |= {"frameon": False, "borderaxespad": 0, "borderpad": 0, "ncols": columns}
            self._grow(ceil(len(handles) / columns) * _LINE * 1.1)
            if self._figure is not None:
                # A legend wider than its axes would squeeze them.
                needed = len(self._panels) * (1 + 0.86 * LETTER * SMALL * letters / POINTS_PER_INCH)
                self._figure.set_figwidth(max(needed, self._figure.get_figwidth()))
        ax.legend(handles=handles, fontsize=SMALL, **place)

    def _grow(self, height: float) -> None:
        if self._figure is not None:
            self._figure.set_figheight(self._figure.get_figheight() + height / len(self._panels))

    def _new_figure(self, **settings: Any) -> Figure:
        if self._shown:
            from matplotlib import pyplot

            figure = pyplot.figure(**settings)
        else:
            figure = Figure(**settings)
        figure.set_gid(f"{_OURS}figure")
        return figure


def room(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes, in points."""
    scale = POINTS_PER_INCH / ax.figure.dpi
    return ax.bbox.width * scale, ax.bbox.height * scale


def next_style(ax: Axes, label: str) -> dict[str, Any]:
    """For one more line of data, unlike those on the axes, even if an earlier call drew them."""
    place = sum(str(artist.get_gid()).startswith(f"{_OURS}data") for artist in ax.get_children())
    return {
        "color": PALETTE[place % len(PALETTE)],
        "linestyle": _DASHES[place // len(PALETTE) % len(_DASHES)],
        "linewidth": 1.7,
        "gid": f"{_OURS}data-{place}",
        # A legend skips any label that starts with an underscore.
        "label": "\u200b" + label if label.startswith("_") else label,
    }


def guide(ax: Axes, x: Any, y: Any, label: str, **style: Any) -> None:
    """A line or marker to read the data by. The legend lists each label once, after the data."""
    look: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1, "zorder": 1.5} | style
    ax.plot(x, y, label=label, gid=f"{_OURS}guide", **look)


def unit_square(ax: Axes) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
