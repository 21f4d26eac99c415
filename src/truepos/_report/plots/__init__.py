"""Matplotlib plots. Importing this package does not import Matplotlib."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepos._errors import InputError, UnknownKeyError, listing, option, quote, suggestion
from truepos._report.saving import check_target, save

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each kind is a function of that name in its module; its keyword arguments are its options.
_MODULES = {
    "confusion": "matrix",
    "roc": "tradeoffs",
    "pr": "tradeoffs",
    "ks": "by_score",
    "det": "tradeoffs",
    "distribution": "by_score",
    "thresholds": "by_score",
    "calibration": "decisions",
    "gain": "decisions",
    "lift": "decisions",
    "net_benefit": "decisions",
    "forest": "intervals",
    "prevalence": "tradeoffs",
}
KINDS = tuple(_MODULES)
# Each format, with the metadata that would make two saves of one plot differ.
_FORMATS: dict[str, dict[str, None]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
_DOTS_PER_INCH = 200


def draw(result: Any, kind: str, ax: Any = None, **options: Any) -> Axes:
    """Draws an evaluation or comparison on `ax`, or on a new pyplot figure."""
    return _draw(result, kind, options, ax, shown=True)


def check_plot(kind: str, path: str | os.PathLike[str], options: dict[str, Any]) -> None:
    """Refuses what is wrong whatever the data, so that it need not be read first."""
    _plot_taking(kind, [name for name, value in options.items() if value is not None])
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(
            f"A plot cannot be saved as {quote(os.fspath(path))}. "
            f"End the name with {listing(list(_FORMATS), last='or')}."
        )


def save_plot(result: Any, kind: str, path: str | os.PathLike[str], **options: Any) -> None:
    """Writes PNG, SVG or PDF, as the extension says. pyplot never sees the figure."""
    check_plot(kind, path, options)
    check_target(path, result.provenance.paths)
    from matplotlib import rc_context

    extension = Path(path).suffix.lower()
    figure: Any = _draw(result, kind, options, None, shown=False).figure
    picture = io.BytesIO()
    with rc_context({"svg.hashsalt": "truepos"}):
        figure.savefig(
            picture, format=extension[1:], dpi=_DOTS_PER_INCH, metadata=_FORMATS[extension]
        )
    save(path, picture.getvalue(), result.provenance.paths)


def _draw(result: Any, kind: str, options: dict[str, Any], ax: Any, shown: bool) -> Axes:
    from truepos._report.plots.canvas import Canvas

    given = {name: value for name, value in options.items() if value is not None}
    plot = _plot_taking(kind, list(given))
    with Canvas(ax, shown) as canvas:
        plot(canvas, result, **given)
    return canvas.main_axes


def _plot_taking(kind: str, options: list[str]) -> Callable[..., None]:
    name = str(kind).lower().replace("-", "_")
    if name not in KINDS:
        raise UnknownKeyError(
            f"There is no plot {quote(kind)}.{suggestion(name, KINDS)} "
            f"The plots are {listing(KINDS, len(KINDS))}."
        )
    plot = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    taken = list(signature(plot).parameters)[2:]
    if unknown := [given for given in options if given not in taken]:
        raise InputError(
            f"The {name} plot has no option {option(unknown[0])}. "
            f"It takes {', '.join(map(option, taken))}."
        )
    return plot
