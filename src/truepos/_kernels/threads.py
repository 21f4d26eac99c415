"""How many threads the kernels may use."""

from __future__ import annotations

import os

from truepos._errors import InputError, quote
from truepos._kernels.resources import usable_processors


def thread_count() -> int:
    """The processors that this process may run on, or TRUEPOS_THREADS if that is fewer."""
    allowed = usable_processors()
    setting = os.environ.get("TRUEPOS_THREADS", "").strip()
    if not setting:
        return allowed
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(
            f"TRUEPOS_THREADS is {quote(setting)}, which is not a number of threads. "
            "Set it to 1 or more, or unset it to use every processor."
        )
    return min(allowed, int(setting))
