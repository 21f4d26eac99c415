"""What is said of a metric. `truepos explain` and the manual's catalogue share it."""

from __future__ import annotations

from truepos._analysis.estimates import methods_of
from truepos._report.outline.blocks import Block, Grid, Heading
from truepos.metrics._records import Metric
from truepos.metrics._registry import FAMILIES, average_keys, catalogue


def catalogue_outline() -> list[Block]:
    examples = ", ".join(key for family in FAMILIES for key in family.examples)
    notes = [
        "`truepos explain KEY` tells more, and knows other names such as sensitivity.",
        "A figure of one class is averaged by a suffix: f1_macro, f1_micro, f1_weighted.",
        f"Other numbers may be put into these keys: {examples}.",
    ]
    rows = [[metric.key, metric.title] for metric in catalogue()]
    return [Grid("", ["Key", "Name"], rows, "<", notes)]


def metric_outline(metric: Metric) -> list[Block]:
    return [
        Heading(f"{metric.title} ({metric.key})", [metric.description]),
        Grid("", ["", ""], list(facts_of(metric).items()), "<"),
    ]


def facts_of(metric: Metric) -> dict[str, str]:
    """Each fact that the metric has, under its heading."""
    better = f"; {metric.better} is better" if metric.better else ""
    default, *others = methods_of(metric)
    facts = {
        "Formula": metric.formula,
        "Other names": ", ".join(metric.aliases),
        "Needs": _needs(metric),
        "Range": f"{metric.range[0]:.4g} to {metric.range[1]:.4g}{better}",
        "Undefined when": "" if metric.undefined == Metric.undefined else metric.undefined,
        "Averages": ", ".join(average_keys(metric)),
        "Intervals": ", ".join([f"{default} (default)", *others]),
        "When to use": metric.use,
        "When it misleads": metric.misleads,
    }
    return {heading: fact for heading, fact in facts.items() if fact}


def _needs(metric: Metric) -> str:
    if metric.task is not None:
        return "clusters" if metric.task == "clustering" else "several labels a row"
    if metric.needs_probabilities:
        return "probabilities"
    if metric.needs_class_scores:
        return "a score for each class"
    return "scores" if metric.needs_scores else "predicted labels"
