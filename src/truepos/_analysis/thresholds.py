"""The search for the best threshold, over every observed score."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf, isfinite
from numbers import Real
from typing import Any

import numpy as np

from truepos._analysis.curves import count_metric
from truepos._errors import InputError, UnreachableError, listing, option, quote
from truepos._message import Message
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Block, Ranking
from truepos._types import Array
from truepos.metrics._records import Metric

Figure = Callable[[Outcomes], Array]

COUNTS = ("flagged", "tp", "fp", "fn", "tn")
# Optima this close are equal: formulas round differently for different counts.
_TIE = 1e-12


@dataclass(frozen=True)
class Goal:
    """A figure to raise (sign 1) or lower (sign -1), as far as possible or up to a limit."""

    name: str
    figure: Figure
    sign: int
    limit: float | None = None

    def gain(self, outcomes: Outcomes) -> Array:
        values = self.figure(outcomes)
        return values if self.sign > 0 else -values

    def __str__(self) -> str:
        if self.limit is None:
            return f"the {'highest' if self.sign > 0 else 'lowest'} {self.name}"
        return f"{self.name} {'at least' if self.sign > 0 else 'at most'} {self.limit:g}"


@dataclass(frozen=True)
class Search:
    goal: Goal
    limits: tuple[Goal, ...]

    @classmethod
    def checked(
        cls, maximize: Any, minimize: Any, at_least: Any, at_most: Any, cost: Any
    ) -> Search:
        if sum(goal is not None for goal in (maximize, minimize, cost)) != 1:
            raise InputError(
                f"Give one goal: {option('maximize')} (such as f1 or recall), "
                f"{option('minimize')} or {option('cost')}."
            )
        if cost is not None:
            goal = _cost_goal(cost)
        else:
            goal = Goal(*_figure(maximize), 1) if minimize is None else Goal(*_figure(minimize), -1)
        return cls(goal, (*_limits("at_least", at_least, 1), *_limits("at_most", at_most, -1)))

    def best(self, ranking: Ranking) -> float:
        """Among equal optima, the one with the fewest false positives and then false negatives."""
        if (found := _best(ranking, self.goal, self.limits)) is not None:
            return found[0]
        for place, limit in enumerate(self.limits):
            met = self.limits[:place]
            if _best(ranking, limit, (*met, limit)) is None:
                raise _unreachable(limit, met, _best(ranking, limit, met))
        where = f" with {' and '.join(map(str, self.limits))}" if self.limits else ""
        raise UnreachableError(
            f"The goal is unreachable: {self.goal.name} is undefined at every threshold{where}. "
            "Check that both classes have rows."
        )

    def beaten_by_flagging_nothing(self, ranking: Ranking, threshold: float) -> bool:
        nothing = Outcomes(*np.array([0, 0, ranking.positives, ranking.negatives]))
        there = ranking.outcomes_at(threshold)[0].as_floats()
        return bool(
            _meets(self.limits, nothing) and self.goal.gain(nothing) > self.goal.gain(there)
        )


def tuning_findings(search: Search, ranking: Ranking, threshold: float) -> tuple[Message, ...]:
    goal, *limits = ((aim.name, aim.sign, aim.limit) for aim in (search.goal, *search.limits))
    tuned = Message("tuned_threshold", threshold=threshold, goal=goal, limits=tuple(limits))
    if search.beaten_by_flagging_nothing(ranking, threshold):
        return tuned, Message("flag_nothing", goal=goal)
    return (tuned,)


def _meets(limits: tuple[Goal, ...], outcomes: Outcomes) -> Any:
    met: Any = True
    for limit in limits:
        assert limit.limit is not None
        # Sums of weights round, and must not miss a limit that they truly reach.
        met = met & (limit.gain(outcomes) >= limit.sign * limit.limit - 1e-14 * abs(limit.limit))
    return met


def _best(ranking: Ranking, goal: Goal, limits: tuple[Goal, ...]) -> tuple[float, float] | None:
    """The threshold, and the goal's figure there."""

    def of_block(b: Block) -> tuple[float, float, float, float] | None:
        outcomes = b.outcomes
        gains = goal.gain(outcomes)
        if limits:
            gains = np.where(_meets(limits, outcomes), gains, np.nan)
        if np.isnan(top := np.fmax.reduce(gains)):
            return None
        tied = np.flatnonzero(gains >= _lowest_tie(top))
        place = tied[outcomes.fp[tied] == outcomes.fp[tied[0]]][-1]
        return top, outcomes.fp[place], outcomes.fn[place], b.tally.scores[place].item()

    found = [best for best in ranking.map(of_block) if best is not None]
    if not found:
        return None
    top = max(best[0] for best in found)
    *_, threshold = min(best[1:] for best in found if best[0] >= _lowest_tie(top))
    return threshold, float(goal.sign * top)


def _lowest_tie(top: float) -> float:
    return top - _TIE * abs(top) if isfinite(top) else top


def _unreachable(
    limit: Goal, met: tuple[Goal, ...], nearest: tuple[float, float] | None
) -> UnreachableError:
    others = f" together with {' and '.join(map(str, met))}" if met else ""
    opening = f"The target is unreachable: no threshold gives {limit}{others}."
    if nearest is None:
        return UnreachableError(f"{opening} It is undefined: check that both classes have rows.")
    threshold, value = nearest
    advice = "Ease the target."
    if limit.name == "flagged" and 0 < (limit.limit or 0) < 1:
        advice = "flagged counts rows: for a share, use flagged_share."
    return UnreachableError(
        f"{opening} The nearest is {value:.6g}, at threshold {threshold!r}. {advice}"
    )


def _figure(key: str | Metric) -> tuple[str, Figure]:
    if isinstance(key, str) and (name := key.strip().lower()) in COUNTS:
        return name, lambda outcomes: getattr(outcomes, name)
    metric = count_metric(key)
    return metric.key, metric.each


def _limits(name: str, given: Any, sign: int) -> list[Goal]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise InputError(f'{name} is {quote(given)}. Give a dict, such as {{"precision": 0.9}}.')
    goals = [Goal(*_figure(key), sign, _number(name, key, value)) for key, value in given.items()]
    for goal in goals:
        assert goal.limit is not None
        lowest, highest = (0, inf) if goal.name in COUNTS else count_metric(goal.name).range
        if not lowest <= goal.limit <= highest:
            raise InputError(
                f"{option(name)} asks for {goal}, but it runs from {lowest:g} to {highest:g}. "
                "Give a value in that range; 90% is 0.9."
            )
    return goals


def _cost_goal(cost: Any) -> Goal:
    if not isinstance(cost, Mapping) or not cost or not set(cost) <= set(Outcomes._fields):
        raise InputError(
            f"{option('cost')} is {quote(cost)}. Give the cost of a row for some of "
            f"{listing(Outcomes._fields)}, such as fp 1 and fn 20."
        )
    for free, classmate in (("fp", "tn"), ("fn", "tp")):
        if free not in cost and classmate not in cost:
            raise InputError(
                f"{option('cost')} has no price for {free}. Give one, even if it is 0."
            )
    prices = {name: _number("cost", name, price) for name, price in cost.items()}
    terms = " + ".join(f"{price:g} × {name}" for name, price in prices.items())

    def total(outcomes: Outcomes) -> Any:
        return sum(price * getattr(outcomes, name) for name, price in prices.items())

    return Goal(f"cost ({terms})", total, -1)


def _number(name: str, key: object, value: Any) -> float:
    if not isinstance(value, Real) or not isfinite(value):
        share = " For a share of the rows, use flagged_share." * (key == "flagged")
        raise InputError(
            f"{option(name)} gives {quote(value)} for {key}. Give a finite number.{share}"
        )
    return float(value)
