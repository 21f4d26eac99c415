"""The one way from results up to the layer that shows them."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def report_layer() -> Any:
    return import_module("truepos._report")


class Reportable:
    """A result that can be printed, drawn and saved as a page."""

    def plot(self, kind: str, ax: Axes | None = None, **options: Any) -> Axes:
        """Draws one plot, on `ax` or on a new figure, and returns the axes."""
        return report_layer().plot(self, kind, ax, **options)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report as one self-contained page, saved to `path` if one is given."""
        return report_layer().page(self, path)

    def __str__(self) -> str:
        return report_layer().as_text(self)

    def _repr_html_(self) -> str:
        return report_layer().notebook_view(self)
