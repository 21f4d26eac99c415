"""The axes of one plot, with the title, notes and legend that every kind has."""

from __future__ import annotations

from collections.abc import Sequence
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
from truepos._report.sentences.words import paragraph
from truepos._report.wrapping import wrapped

# Sizes of text are in points, and of everything else in inches.
SMALL = 8.5
POINTS_PER_INCH = 72
# A Latin letter's usual width, as a share of the font's size.
LETTER = 0.62
_LINE = 1.4 * SMALL / POINTS_PER_INCH
_OURS = "truepos-"
# These mark our series, for the legend and for a later call on the same axes.
DATA, GUIDE = f"{_OURS}data-", f"{_OURS}guide"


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

    def panels(self, count: int, across: float, height: float) -> list[Axes]:
        """The size is that of a new figure, before its notes and legend."""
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
            boxes = [(index * share, 0, 0.75 * share, 1) for index in range(count)]
            self._panels = [whole.inset_axes(box) for box in boxes]
        else:
            raise InputError(f"ax holds {len(self._given)} axes. Give this plot {count}.")
        for ax in self._panels:
            self.lettering.borrow_fonts(legend.get_texts() if (legend := ax.get_legend()) else ())
        return self._panels

    def title(self, ax: Axes, title: str, notes: Sequence[str]) -> None:
        for earlier in [text for text in ax.texts if text.get_gid() == f"{_OURS}notes"]:
            earlier.remove()
        letters = max(24, int(room(ax)[0] / (0.9 * LETTER * SMALL)))
        lines = wrapped(self.lettering.text(paragraph(*notes)), letters) if notes else []
        ax.set_title(self.lettering.text(title), pad=8 + len(lines) * _LINE * POINTS_PER_INCH)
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

    def legend(self, ax: Axes) -> None:
        data, guides = [], {}
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            if handle.get_gid() == GUIDE:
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
