"""`truepos explain`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from truepos._cli.destination import Destination

if TYPE_CHECKING:
    from truepos._report.outline.blocks import Block


def explain(
    key: Annotated[
        str | None, Argument(metavar="KEY", help="Such as recall or f2.", show_default=False)
    ] = None,
) -> None:
    """Say what a metric means and when it misleads, or list them all."""
    Destination("text", None, ()).write_outline(_catalogue() if key is None else _entry(key))


def _catalogue() -> "list[Block]":
    from truepos._report.outline.blocks import Grid
    from truepos.metrics._registry import FAMILIES, catalogue

    examples = ", ".join(key for family in FAMILIES for key in family.examples)
    notes = [
        "`truepos explain KEY` tells more, and knows other names such as sensitivity.",
        "A figure of one class is averaged by a suffix: f1_macro, f1_micro, f1_weighted.",
        f"Other numbers may be put into these keys: {examples}.",
    ]
    rows = [[metric.key, metric.title] for metric in catalogue()]
    return [Grid("", ["Key", "Name"], rows, "<", notes)]


def _entry(key: str) -> "list[Block]":
    from truepos._evaluation.estimates import methods_of
    from truepos._report.outline.blocks import Grid, Heading
    from truepos.metrics._registry import averages_of, find

    metric = find(key)
    better = f"; {metric.better} is better" if metric.better else ""
    default, *others = methods_of(metric)
    facts = {
        "Formula": metric.formula,
        "Other names": ", ".join(metric.aliases),
        "Range": f"{metric.range[0]:.4g} to {metric.range[1]:.4g}{better}",
        "Averages": ", ".join(f"{metric.key}_{average}" for average in averages_of(metric)),
        "Intervals": ", ".join([f"{default} (default)", *others]),
        "When to use": metric.use,
        "When it misleads": metric.misleads,
    }
    return [
        Heading(f"{metric.title} ({metric.key})", [metric.description]),
        Grid("", ["", ""], [row for row in facts.items() if row[1]], "<"),
    ]
