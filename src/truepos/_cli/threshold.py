"""`truepos threshold`."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation
from truepos._cli.streams import say
from truepos._cli.values import count, number, pairs

_goal = partial(flags.flag, panel="Goal")


@dataclass(frozen=True)
class Goal:
    maximize: Annotated[flags.Text, _goal(value="KEY", help="Such as f1, recall or youden_j.")] = (
        None
    )
    minimize: Annotated[flags.Text, _goal(value="KEY", help="Such as fpr or flagged.")] = None
    cost: Annotated[flags.Text, _goal(value="fp=1,fn=20", help="Minimize this total cost.")] = None
    at_least: Annotated[
        flags.Texts, _goal(value="KEY=V", help="A floor, such as precision=90%.")
    ] = None
    at_most: Annotated[
        flags.Texts, _goal(value="KEY=V", help="A ceiling, such as flagged=500 or flagged=1%.")
    ] = None


def threshold(
    data: flags.Data,
    goal: Goal,
    focus: flags.Focus,
    output: flags.Output,
    by: flags.By = None,
    method: flags.Method = None,
    metric: flags.Metrics = None,
    every: flags.Every = False,
) -> None:
    """Choose the best threshold for a goal, and report at it. Exits with 1 when none will do."""
    from truepos._analysis.thresholds import COUNTS, Search

    wanted: dict[str, Any] = {
        "maximize": goal.maximize,
        "minimize": goal.minimize,
        "at_least": _limits("--at-least", goal.at_least or []),
        "at_most": _limits("--at-most", goal.at_most or []),
        "cost": None if goal.cost is None else _prices(goal.cost),
    }
    search, destination = Search.checked(**wanted), Destination.checked(output, data)
    aims = search.limits if goal.cost else (search.goal, *search.limits)
    metrics = checked_metrics([*(a.name for a in aims if a.name not in COUNTS), *(metric or ())])
    ev = evaluation(data, focus, by=by, method=method).choose_threshold(**wanted)
    destination.tell(ev, ev.notes)
    destination.write(destination.render.report(ev, metrics, every, search=search))
    if not destination.is_printed_prose:
        say(f"Threshold: {ev.threshold!r}")


def _limits(flag: str, texts: list[str]) -> dict[str, float]:
    from truepos._analysis.thresholds import COUNTS

    limits = {}
    for key, text in pairs(flag, _split(texts), "precision=0.9").items():
        if text.endswith("%") and key.lower() == "flagged":
            key = "flagged_share"
        limits[key] = (count if key.lower() in COUNTS else number)(f"{flag} {key}", text)
    return limits


def _prices(text: str) -> dict[str, float]:
    prices = pairs("--cost", _split([text]), "fp=1,fn=20")
    return {name.lower(): number(f"--cost {name}", price) for name, price in prices.items()}


def _split(texts: list[str]) -> list[str]:
    return [part for text in texts for part in text.split(",")]
