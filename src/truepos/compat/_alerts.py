"""Errors and warnings of the kinds that code written for scikit-learn catches."""

from __future__ import annotations

import sys
import warnings
from functools import cache
from typing import Any

from truepos._errors import InputError


class UndefinedMetricWarning(UserWarning):
    """A metric has no value for this input, so a stand-in is returned.

    Once scikit-learn has been imported, a filter on its warning of this name catches this too.

    Example:
        >>> import warnings
        >>> with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
        ...     precision_score([0, 1], [0, 0])
        0.0
    """


class ArgumentError(InputError, TypeError):
    """An argument of the wrong kind. Callers catch it as a ValueError or as a TypeError."""


class CancelledWeightsError(InputError, ZeroDivisionError):
    """A mean was asked for over weights that add up to zero."""


def warn(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """Warns at the line that called into this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_undefined(message: str) -> None:
    warn(_undefined_warning(message))


def _undefined_warning(message: str) -> Warning:
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
    return (UndefinedMetricWarning if theirs is None else _joined_with(theirs))(message)


@cache
def _joined_with(theirs: type[Warning]) -> type[Warning]:
    def reduce(warning: Warning) -> tuple[Any, ...]:
        # Raised as an error in a worker, it must travel back though no import can name its class.
        return _undefined_warning, warning.args

    members = {"__module__": __package__, "__reduce__": reduce}
    return type("UndefinedMetricWarning", (UndefinedMetricWarning, theirs), members)
