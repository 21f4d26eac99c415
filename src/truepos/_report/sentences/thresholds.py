"""Findings about a chosen threshold."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from truepos._report.language import _
from truepos._report.sentences.registry import finding

# A figure's name, 1 to raise it or -1 to lower it, and its limit if it has one.
Aim = tuple[str, int, float | None]


@finding
def tuned_threshold(threshold: float, goal: Aim, limits: Sequence[Aim]) -> str:
    aims = aim_text(*goal)
    if limits:
        both = _("{limits} and {next}")
        met = reduce(lambda a, b: both.format(limits=a, next=b), (aim_text(*a) for a in limits))
        aims = _("{goal} with {limits}").format(goal=aims, limits=met)
    return _(
        "The threshold {threshold!r} was chosen on these rows, for {aims}. The figures are "
        "optimistic for new data: confirm them on rows that had no part in the choice."
    ).format(threshold=threshold, aims=aims)


@finding
def flag_nothing(goal: Aim) -> str:
    template = _("Flagging nothing at all does better than any threshold for {goal}.")
    return template.format(goal=aim_text(*goal))


def aim_text(name: str, sign: int, limit: float | None) -> str:
    if limit is None:
        return (_("the highest {name}") if sign > 0 else _("the lowest {name}")).format(name=name)
    template = _("{name} at least {limit:g}") if sign > 0 else _("{name} at most {limit:g}")
    return template.format(name=name, limit=limit)
