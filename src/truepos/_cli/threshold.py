"""`truepos threshold`."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from truepos._cli import flags
from truepos._cli.check import outcome, unanswered_share
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation
from truepos._cli.streams import say
from truepos._cli.values import count, number, pairs, prices
from truepos._report.language import _

_goal = partial(flags.flag, panel="Goal")


@dataclass(frozen=True)
class Goal:
    maximize: Annotated[
        flags.Text, _goal(value="KEY", help="The figure to raise, such as f1 or recall.")
    ] = None
    minimize: Annotated[
        flags.Text, _goal(value="KEY", help="The figure to lower, such as fpr or flagged.")
    ] = None
    cost: Annotated[
        flags.Text,
        _goal(
            value="fp=1,fn=20",
            help="Lower this total. Both kinds of mistake need a price, which may be a "
            "column: fn=amount.",
        ),
    ] = None
    at_least: Annotated[
        flags.Texts,
        _goal(
            value="KEY=V",
            help="A floor: precision=90% on these rows, precision.low=90% on new ones. "
            "Repeat it for more.",
        ),
    ] = None
    at_most: Annotated[
        flags.Texts,
        _goal(
            value="KEY=V",
            help="A ceiling, such as fpr.high=1%. flagged=500 is rows, or weight with "
            "--weight, and flagged=1% is a share.",
        ),
    ] = None


def threshold(
    data: flags.Data,
    goal: Goal,
    focus: flags.Focus,
    output: flags.Output,
    by: flags.By = None,
    reference: flags.Reference = None,
    method: flags.Method = None,
    metric: flags.Metrics = None,
    every: flags.Every = False,
    require: flags.Require = None,
    allow_unanswered: flags.AllowUnanswered = None,
) -> bool:
    r"""Choose the best threshold for a goal, and report at it.

    Give one of `--maximize`, `--minimize` and `--cost`, and any floors and ceilings. These name a
    metric of the four counts, or one of the counts `flagged`, `tp`, `fp`, `fn` and `tn`.

    The threshold is an observed score, printed in full, so passing it to `--threshold` gives the
    same figures. Among equal optima the fewest false positives win, and then the fewest false
    negatives. When no threshold meets the limits, the exit code is 1 and the message gives the
    nearest value.

    Example:
        truepos threshold demo.csv --truth diagnosis --positive malignant \
            --score logistic --maximize recall --at-least precision=90%
    """
    from truepos._analysis.thresholds import COUNTS, Search
    from truepos._report.sentences.thresholds import typed_threshold

    wanted: dict[str, Any] = {
        "maximize": goal.maximize,
        "minimize": goal.minimize,
        "at_least": _limits("--at-least", goal.at_least or []),
        "at_most": _limits("--at-most", goal.at_most or []),
        "cost": prices(goal.cost),
    }
    search, destination = Search.checked(**wanted, by_label=True), Destination.checked(output, data)
    allowed = unanswered_share(allow_unanswered, require)
    asked = checked_metrics(metric)
    ev = evaluation(data, focus, by=by, reference=reference, method=method)
    ev = ev.choose_threshold(**wanted)
    aims = [key for key in search.keys if key not in (*COUNTS, "cost")]
    gate = ev.check(require, allow_unanswered=allowed) if require else None
    destination.tell(ev, ev.notes)
    destination.put(ev, metrics=[*aims, *asked], all=every, gate=gate)
    if not destination.is_printed_prose:
        say(_("Threshold: {threshold}").format(threshold=typed_threshold(ev.threshold)))
    return gate is None or outcome(gate, destination)


def _limits(flag: str, texts: list[str]) -> dict[str, float]:
    from truepos._analysis.thresholds import COUNTS

    limits = {}
    for key, text in pairs(flag, _split(texts), "precision=0.9").items():
        if text.endswith("%") and key.lower().partition(".")[0] == "flagged":
            key = key.lower().replace("flagged", "flagged_share")
        limits[key] = (count if key.lower() in COUNTS else number)(f"{flag} {key}", text)
    return limits


def _split(texts: list[str]) -> list[str]:
    return [part for text in texts for part in text.split(",")]
