"""A value and how sure it is."""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite, isnan, nan
from typing import Any, NamedTuple

from truepos._phrase import plain


class Interval(NamedTuple):
    low: float = nan
    high: float = nan
    standard_error: float = nan
    method: str | None = None
    reason: str | None = None
    # Between folds.
    standard_deviation: float = nan


class Estimate:
    """A metric's value with its confidence interval.

    Whatever is undefined is NaN, and `reason` says why. The interval is worked out when it is first
    read. An estimate is not a number, so compare its `value` or a limit, or use `check`.
    `float(estimate)` gives the value, and a format such as `f"{estimate:.1%}"` applies to it.

    Example:
        >>> import truepos
        >>> ev = truepos.evaluate(truepos.ConfusionMatrix.from_binary(tp=60, fp=20, fn=40, tn=880))
        >>> recall = ev["recall"]
        >>> recall.value, round(recall.low, 3), round(recall.high, 3), recall.method
        (0.6, 0.502, 0.691, 'wilson')
        >>> round(recall.standard_error, 3), recall.standard_deviation, recall.reason, recall.note
        (0.049, nan, None, None)
    """

    __slots__ = ("_interval", "_note", "_reason", "_value")

    def __init__(
        self,
        value: float,
        interval: Interval | Callable[[], Interval],
        reason: str | None = None,
        note: str | None = None,
    ) -> None:
        self._value, self._interval, self._reason, self._note = value, interval, reason, note

    @property
    def value(self) -> float:
        """The figure itself."""
        return self._value

    @property
    def low(self) -> float:
        """The lower limit of the interval."""
        return self._limits().low

    @property
    def high(self) -> float:
        """The upper limit of the interval."""
        return self._limits().high

    @property
    def standard_error(self) -> float:
        """The standard error of the value."""
        return self._limits().standard_error

    @property
    def standard_deviation(self) -> float:
        """The standard deviation of the folds' values, with n - 1 as divisor; NaN without folds."""
        return self._limits().standard_deviation

    @property
    def method(self) -> str | None:
        """How the interval was made; None when there is none."""
        return self._limits().method

    @property
    def reason(self) -> str | None:
        """Why the value, or else the interval, is undefined or infinite; otherwise None."""
        return self._reason or self._limits().reason

    @property
    def note(self) -> str | None:
        """What was left out or adjusted, such as an average's undefined classes; otherwise None."""
        return self._note

    def to_dict(self) -> dict[str, Any]:
        """The estimate as strict JSON; see docs/json.md#an-estimate.

        Returns:
            A dict in which what is undefined or infinite is None.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([0, 1, 1, 1], [0, 1, 1, 0])
            >>> ev["accuracy"].to_dict()["method"]
            'wilson'
        """
        limits = self._limits()
        return {
            "value": finite(self._value),
            "low": finite(limits.low),
            "high": finite(limits.high),
            "standard_error": finite(limits.standard_error),
            "method": limits.method,
            "reason": plain(self.reason),
            "note": plain(self._note),
        }

    def __float__(self) -> float:
        return self._value

    def __format__(self, spec: str) -> str:
        return format(self._value, spec) if spec else str(self)

    def __str__(self) -> str:
        if isnan(self._value):
            return f"undefined: {self.reason}"
        if isnan(self.low):
            return f"{self._value:.4g} (no interval: {self.reason})"
        return f"{self._value:.4g} ({self.low:.4g} to {self.high:.4g}, {self.method})"

    def __repr__(self) -> str:
        return f"<Estimate {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate, (self._value, self._limits(), self._reason, self._note)

    def _limits(self) -> Interval:
        if not isinstance(self._interval, Interval):
            self._interval = self._interval()
        return self._interval


def finite(number: float) -> float | None:
    """A number as strict JSON holds it."""
    return number if isfinite(number) else None
