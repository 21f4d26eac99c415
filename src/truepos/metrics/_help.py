"""What `help()` says of a metric. It is written from the record."""

from __future__ import annotations

from truepos.metrics._records import Metric

_SCORES = "[0, 0, 1, 1], y_score=[0.1, 0.6, 0.4, 0.9]"
_LABELS = "[0, 0, 1, 1], y_pred=[0, 1, 1, 1]"
# The rows of the example, by the metric's key or else its task.
_ROWS = {
    "multilabel": "[[1, 0], [1, 1]], y_pred=[[1, 0], [0, 1]]",
    "clustering": '["a", "a", "b", "b"], y_pred=[7, 3, 3, 3], task="clustering"',
    "invalid_rate": '["a", "a", "b", "b"], y_pred=["a", "?", "b", "b"], invalid="wrong"',
    "psi": f'{_SCORES}, by=[1, 2, 1, 2], reference={{"by": 1}}',
}


def explanation(metric: Metric) -> str:
    """Its lines are not wrapped, since every import of the package would pay for that."""
    low, high = metric.range
    better = f"; {metric.better} is better" if metric.better else ""
    call, example = _usage(metric)
    paragraphs = [
        f"{metric.title}. {metric.description}",
        f"Formula: {metric.formula}",
        f"Range: {low:.4g} to {high:.4g}{better}.",
        *[f"Other names: {', '.join(metric.aliases)}."] * bool(metric.aliases),
        f"When to use: {metric.use}",
        f"When it misleads: {metric.misleads}",
        f"Index an evaluation with it, or with its key, for an estimate with an interval.{call}",
    ]
    code = "".join(f"\n    >>> {line}" for line in ["import truepos", *example])
    return "\n\n".join([*paragraphs, f"Example:{code}"])


def _usage(metric: Metric) -> tuple[str, list[str]]:
    """How else it can be called, and the lines of an example."""
    key, special = metric.key, _ROWS.get(metric.key) or _ROWS.get(metric.task or "")
    rows = special or (_SCORES if metric.needs_scores else _LABELS)
    part = '.slices["by"][2]' if key == "psi" else ""
    example = [f"ev = truepos.evaluate({rows})", f'estimate = ev{part}["{key}"]']
    if special:
        return "", example
    summary = "ScoreCounts.from_scores" if metric.needs_scores else "ConfusionMatrix.from_labels"
    example += [f"summary = truepos.{summary}({rows})", f"value = truepos.metrics.{key}(summary)"]
    call = f"\nCall it on a {summary.partition('.')[0]} for a plain float, NaN if undefined."
    if metric.rate is not None and not metric.rate.whole:
        call += '\nGive pos_label= for one class, or average="macro", "micro" or "weighted".'
    return f"{call}\nA summary that does not fit raises InputError.", example
