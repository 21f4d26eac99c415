"""One specification a chart, which the page and Matplotlib both draw."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from inspect import signature
from typing import Any

from truepos._errors import InputError, UnknownKeyError, listing, option, quote, suggestion

# Each kind is the function of that name in its module, which loads only when it is asked for.
# It takes a `Scene`, then the plot's options by name, and returns a chart or several panels.
KINDS = {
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
    "rejection": "abstaining",
    "forest": "intervals",
    "prevalence": "tradeoffs",
    "trend": "trends",
}
# The others draw a curve for each of a scene's models, so they take `by` through the scene.
WITHOUT_CURVES = ("confusion", "forest", "trend")


def chart_function(kind: str, options: Iterable[str] = ()) -> Callable[..., Any]:
    """The function that specifies a kind of chart, once it is clear that it takes the options."""
    name = str(kind).lower().replace("-", "_")
    if name not in KINDS:
        raise UnknownKeyError(
            f"There is no plot {quote(kind)}.{suggestion(name, KINDS)} "
            f"The plots are {listing(list(KINDS), len(KINDS))}."
        )
    function = getattr(import_module(f"{__name__}.{KINDS[name]}"), name)
    taken = list(signature(function).parameters)[1:] + ["by"] * (name not in WITHOUT_CURVES)
    if unknown := [given for given in options if given not in taken]:
        raise InputError(
            f"The {name} plot has no option {option(unknown[0])}. "
            f"It takes {', '.join(map(option, taken))}."
        )
    return function
