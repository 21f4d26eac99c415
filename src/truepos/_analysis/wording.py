"""Numbers as they read in a sentence."""

from __future__ import annotations

from math import ceil, log10


def percent(share: float) -> str:
    """`73.1%`; near an end, enough digits to tell it from that end: `99.83%`, `0.017%`."""
    gap = 100 * min(abs(share), abs(1 - share))
    places = 1 if not 1e-8 < gap < 1 else ceil(-log10(gap)) + 1
    return f"{100 * share:.{places}f}".rstrip("0").rstrip(".") + "%"


def amount(weight: float) -> str:
    """A count in full, or a total of weights to about four digits."""
    return f"{weight:,.0f}" if weight == round(weight) or weight >= 1000 else f"{weight:.4g}"


def counted(weight: float, noun: str) -> str:
    """`1 row`, `2.5 rows`."""
    return f"{amount(weight)} {noun}{'s' * bool(weight != 1)}"
