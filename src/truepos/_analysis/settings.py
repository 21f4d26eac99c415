"""The options that shape intervals."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from truepos._errors import InputError, option, quote
from truepos._limits import MAX_RESAMPLES
from truepos._stats.cross_validation import Scheme
from truepos._types import Label


@dataclass(frozen=True)
class Settings:
    confidence: float = 0.95
    resamples: int = 2000
    seed: int = 0
    # The interval method of every metric that has it, in place of its default.
    method: str | None = None
    # Set where each figure is a mean over folds.
    scheme: Scheme | None = None
    # How many times each row is in the sample, whether or not the folds are pooled.
    repeats: float = 1
    # For some slice columns, the value that the others are set against.
    reference: tuple[tuple[str, Label], ...] = ()

    @classmethod
    def checked(
        cls, confidence_level: Any, n_resamples: Any, rng: Any, method: str | None = None
    ) -> Settings:
        if not isinstance(confidence_level, Real) or not 0 < float(confidence_level) < 1:
            raise InputError(
                f"{option('confidence_level')} is {quote(confidence_level)}. "
                "Give a share between 0 and 1, such as 0.95."
            )
        if not isinstance(n_resamples, Integral) or not 2 <= int(n_resamples) <= MAX_RESAMPLES:
            raise InputError(
                f"{option('n_resamples')} is {quote(n_resamples)}. "
                f"Give a whole number from 2 to the limit of {MAX_RESAMPLES:,}."
            )
        if not isinstance(rng, int) and (rng is None or isinstance(rng, np.random.Generator)):
            rng = np.random.default_rng(rng).integers(2**32)
        if not isinstance(rng, Integral) or int(rng) < 0:
            raise InputError(f"{option('rng')} is {quote(rng)}. Give a whole number from 0 up.")
        return cls(float(confidence_level), int(n_resamples), int(rng), method)
