"""The error for bad input, and the words that its messages share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import SupportsFloat

# Set by the command line, so that one message names a flag there and an argument in Python.
on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)
# Its words after `truepos`, which a suggested command keeps.
typed_command: ContextVar[Sequence[str]] = ContextVar("typed_command", default=("report", "FILE"))

_FLAGS = {
    "y_true": "truth",
    "y_pred": "pred",
    "y_score": "score",
    "pos_label": "positive",
    "sample_weight": "weight",
    "counts": "count",
    "confidence_level": "confidence",
    "n_resamples": "resamples",
    "rng": "seed",
    "metrics": "metric",
    "classes": "class",
}
_LONGEST_QUOTE = 80


class InputError(ValueError):
    """Input that cannot be evaluated, or that is past one of the limits in docs/limits.md.

    The message gives the cause, the place and the way out. It is a `ValueError`. When a metric,
    class, slice, model or curve is not there, it is a `KeyError` too.

    Example:
        >>> import truepos
        >>> try:
        ...     truepos.evaluate([0, 1, 1], [0, 1])
        ... except truepos.InputError:
        ...     print("refused")
        refused
    """


class UnknownKeyError(InputError, KeyError):
    """A metric, class, slice or model that was asked for and does not exist."""

    def __str__(self) -> str:
        return str(self.args[0])


class UnreachableError(InputError):
    """Limits that no threshold meets. The message gives the nearest value that one does.

    It is an `InputError`.

    Example:
        >>> import truepos
        >>> ev = truepos.evaluate([1, 0], y_score=[0.2, 0.8])
        >>> try:
        ...     ev.choose_threshold(maximize="recall", at_least={"precision": 0.9})
        ... except truepos.UnreachableError:
        ...     print("out of reach")
        out of reach
    """


@contextmanager
def naming_model(model: str | None) -> Iterator[None]:
    """Lets an error say which model of a comparison it is about."""
    try:
        yield
    except InputError as error:
        if model is None:
            raise
        raise InputError(f"For {quote(model)}: {error}") from None


def temporary_file_error(error: OSError) -> InputError:
    from tempfile import gettempdir

    return InputError(
        f"A temporary file in {gettempdir()} could not be written ({error.strerror}). "
        "Free some space, or set TMPDIR to another folder."
    )


def option(name: str, value: object = None) -> str:
    """An option as this user would type it: `missing="drop"` or `--missing drop`."""
    if on_command_line.get():
        flag = "--" + _FLAGS.get(name, name).replace("_", "-")
        return flag if value is None else f"{flag} {value}"
    return name if value is None else f"{name}={quote(value)}"


def use_compare() -> str:
    """The advice to treat columns as models, in the form that this user would type."""
    plotting = on_command_line.get() and typed_command.get()[0] == "plot"
    return "add --compare" if plotting else "use compare"


def quote(value: object) -> str:
    """A label or name inside a sentence: text in quotes, numbers bare."""
    if not isinstance(value, str):
        return str(value)
    # Long names often differ only at the end, so both ends stay.
    half = _LONGEST_QUOTE // 2
    return f'"{value[:half]}…{value[-half:]}"' if len(value) > _LONGEST_QUOTE else f'"{value}"'


def listing(values: Sequence[object], most: int = 8, last: str = "and") -> str:
    """Values as a phrase: `"a", "b" and 12 more`."""
    shown = [quote(value) for value in values[:most]]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return (
        shown[0]
        if len(shown) == 1
        else f"{', '.join(shown[:-1])} {last} {shown[-1]}"
        if shown
        else "none"
    )


def plural(count: SupportsFloat, noun: str, nouns: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{float(count):,.0f} {noun if float(count) == 1 else nouns or noun + 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """` Did you mean "recall"?`, or nothing when no known name is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f" Did you mean {quote(nearest[0])}?" if nearest else ""
