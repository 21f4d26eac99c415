"""How far a challenger is from the baseline on one metric."""

from __future__ import annotations

from collections.abc import Callable
from math import isnan, nan
from typing import Any, NamedTuple

from truepos._stats.estimate import Estimate, Interval, finite


class Test(NamedTuple):
    interval: Interval = Interval()
    pvalue: float = nan


class Difference(Estimate):
    """The challenger's value minus the baseline's, with its interval and two-sided p-value.

    Whatever is undefined is NaN, and `reason` says why. The test is run when first read.
    """

    __slots__ = ("_holm", "_test")

    def __init__(
        self,
        value: float,
        test: Callable[[], Test],
        holm: Callable[[], float],
        reason: str | None = None,
        note: str | None = None,
    ) -> None:
        super().__init__(value, lambda: test().interval, reason, note)
        self._test, self._holm = test, holm

    @property
    def pvalue(self) -> float:
        """The chance of a difference this large between two equally good models."""
        return self._test().pvalue

    @property
    def pvalue_holm(self) -> float:
        """The p-value after allowing for the number of challengers."""
        return self._holm()

    def to_dict(self) -> dict[str, Any]:
        pvalues = {"pvalue": finite(self.pvalue), "pvalue_holm": finite(self.pvalue_holm)}
        return super().to_dict() | pvalues

    def __str__(self) -> str:
        return super().__str__() + ("" if isnan(self.pvalue) else f", p = {self.pvalue:.3g}")

    def __repr__(self) -> str:
        return f"<Difference {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _finished, (self.value, self._test(), self.pvalue_holm, self._reason, self.note)


def _finished(value: float, test: Test, holm: float, *words: str | None) -> Difference:
    return Difference(value, lambda: test, lambda: holm, *words)
