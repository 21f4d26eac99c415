"""Which metrics a task has, and which of them a report shows."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from truepos._data.task import Task
from truepos._errors import UnknownKeyError, listing, option
from truepos._summaries.outcomes import Outcomes
from truepos.metrics._counts import COST
from truepos.metrics._entities import recall_macro_of_types
from truepos.metrics._records import Metric, RowMetric, ScoreMetric
from truepos.metrics._registry import REGISTRY, averages_of, find
from truepos.metrics._stability import psi

_MAIN = {
    "binary": "accuracy precision recall specificity f1 mcc roc_auc average_precision",
    "multiclass": "accuracy balanced_accuracy f1_macro kappa roc_auc_ovr top_3_accuracy log_loss",
    "multilabel": "f1_micro f1_macro subset_accuracy hamming_loss roc_auc_macro "
    "average_precision_macro",
    "clustering": "matched_accuracy purity adjusted_rand nmi",
    "graded": "accuracy",
    "spans": "f1_micro precision_micro recall_micro f1_macro",
}
_OF_A_CLASS = "precision recall specificity npv f1 roc_auc average_precision"
_SCORE_AVERAGES = {
    "multiclass": "roc_auc_ovr roc_auc_ovo roc_auc_weighted average_precision_macro",
    "multilabel": "roc_auc_macro roc_auc_micro roc_auc_weighted average_precision_macro "
    "average_precision_micro average_precision_weighted",
}


def resolve(task: Task, key: str | Metric) -> Metric:
    """The record that computes a key for this task, or an error that names what to ask for."""
    metric = find(key)
    require(task, metric, metric.key)
    if task.is_spans and metric.key == recall_macro_of_types.key:
        return recall_macro_of_types
    return metric.of_class_scores if task.positive is None else metric


def require(task: Task, metric: Metric, subject: str) -> None:
    """Refuses `subject`, which needs what the metric needs, if the task lacks that."""
    if (problem := _problem(task, metric)) is not None:
        raise UnknownKeyError(f"{subject} {problem}")


def applies(task: Task, key: str | Metric) -> bool:
    return _problem(task, find(key)) is None


def main_keys(task: Task) -> list[str]:
    """The few that lead a report."""
    keys = _MAIN[_shape(task)].split() if task.has_truth else ["flagged_share"]
    if task.list_length > 1 and not task.has_scores:
        keys = [key for key in keys if key != "top_3_accuracy"]
        keys.insert(1, f"top_{task.list_length}_accuracy")
    if not task.has_predictions and task.kind == "binary":
        keys.append("ks")
    if task.allows_invalid:
        keys.insert(1, "invalid_rate")
    if task.has_confidence:
        keys.append("ece")
    if task.ordered and task.kind == "multiclass":
        keys.insert(keys.index("kappa") + 1, "kappa_quadratic")
    return [key for key in _usable(task, keys) if not (task.improper and key == "log_loss")]


def listed_keys(task: Task) -> list[str]:
    """Every key that a full report holds."""
    keys = [metric.key for metric in REGISTRY.values() if metric.listed]
    averages = ["macro", "micro", "weighted", "samples"]
    keys += [f"{key}_{average}" for key in ("precision", "recall", "f1") for average in averages]
    if task.kind == "multiclass":
        keys += ["kappa_linear", "kappa_quadratic"] * task.ordered
    keys += _SCORE_AVERAGES.get(_shape(task), "").split()
    keys += [f"top_{k}_accuracy" for k in sorted({2, 3, 5, max(task.list_length, 2)})]
    keys.append("cost")
    return sorted(_usable(task, keys), key=lambda key: find(key).needs_scores)


def class_keys(task: Task, every: bool = False) -> list[str]:
    """Those of each class in a report. A binary task's score figures are already the overall."""
    if not task.has_classes:
        return []
    keys = [key for key, metric in REGISTRY.items() if metric.listed and averages_of(metric)]
    one_class = task.of_class(0)
    return [
        key
        for key in (keys if every else _OF_A_CLASS.split())
        if applies(one_class, key) and not (task.positive is not None and find(key).needs_scores)
    ]


def asked(metrics: str | Metric | Iterable[str | Metric]) -> list[Metric]:
    """The metrics that a user named, alone or in a list."""
    return [find(key) for key in ([metrics] if isinstance(metrics, str | Metric) else metrics)]


def split(task: Task, metrics: Iterable[str | Metric]) -> tuple[list[str], list[str]]:
    """Asked keys as those of the whole, and those that each of several classes has."""
    found, classes = asked(metrics), task.positive is None and task.has_classes
    by_class = [metric.key for metric in found if classes and averages_of(metric)]
    return [metric.key for metric in found if metric.key not in by_class], by_class


def _shape(task: Task) -> str:
    """Two classes with no positive one are read as any other number of classes."""
    if task.is_spans and task.positive is None:
        return "spans"
    return "multiclass" if task.kind == "binary" and task.positive is None else task.kind


def _usable(task: Task, keys: list[str]) -> list[str]:
    classes = len(task.labels)
    if task.is_spans:
        # The refusal of the others would itself ask for the main keys.
        keys = [key for key in keys if _needs_no_true_negatives(find(key))]
    return [key for key in keys if applies(task, key) and classes >= find(key).fewest_classes]


def _problem(task: Task, metric: Metric) -> str | None:
    if task.kind == "graded" and metric.key not in ("accuracy", "error_rate"):
        return (
            f"needs each row's truth and prediction, and {option('correct')} gives only a grade. "
            "Ask for accuracy or error_rate."
        )
    if not task.has_truth and metric.key not in ("flagged_share", "psi"):
        return f"needs the truth, and there is none. Give it as {option('y_true')}."
    if task.is_spans and task.positive is not None and metric.averaging:
        return f"averages over the types, and this is one. Ask for {metric.unaveraged.key}."
    if task.is_spans and not _needs_no_true_negatives(metric):
        return (
            "needs true negatives or scores, and entities have neither. Ask for "
            f"{listing(main_keys(task), last='or')}."
        )
    if task.list_length and isinstance(metric, RowMetric) and not task.has_scores:
        if metric.top_classes > task.list_length:
            return f"needs longer lists, and the longest holds {task.list_length:,} classes."
        if metric.top_classes:
            return None
    if metric.task != task.kind and (metric.task or task.kind == "clustering"):
        if metric.task == "clustering":
            return f"is for clusters. Pass {option('task', 'clustering')}."
        return f"is not for a {task.name} task. Ask for {listing(main_keys(task), last='or')}."
    if metric.rate and metric.rate.invalid_as == "apart" and not task.allows_invalid:
        return f"counts answers that are no class. Pass {option('invalid', 'wrong')}."
    if metric.needs_order and task.invalid_answers:
        return "needs a class in every prediction, and some are invalid. Ask for kappa."
    if metric.needs_order and not task.has_order:
        return (
            f"needs the classes in order, and {listing(task.labels, 4)} have only the alphabet's. "
            f"List them from the lowest up in {option('labels')}, or ask for kappa."
        )
    if task.has_confidence and isinstance(metric, ScoreMetric) and metric.multiclass == "top_score":
        return None
    if metric.needs_scores and not (task.ranks_rows if _ranks_a_class(metric) else task.has_scores):
        return task.no_scores
    if metric is psi:
        return (
            f"is a figure of a slice against a reference. Give {option('by')} and "
            f"{option('reference')}: a report then has it unasked, and a requirement as psi@COLUMN."
        )
    if not metric.needs_scores and not task.has_predictions:
        return (
            f"needs predicted labels, and the scores are not probabilities. Cut them with "
            f"{option('threshold')}, or give {option('y_pred')}."
        )
    if metric is COST:
        unpriced = f"needs prices. Give them as {option('cost')}, to check one model or to tune it."
        return None if task.prices else unpriced
    if metric.averaging:
        return _average_problem(task, metric)
    if metric.task:
        return None
    if metric.needs_class_scores and _shape(task) != "multiclass":
        return "needs a score for each of several classes, and one true class in each row."
    if task.positive is not None:
        return None
    if averages_of(metric):
        return _needs_a_class(task, metric)
    if task.kind == "multilabel":
        instead = "roc_auc_macro" if metric.needs_scores else "subset_accuracy or hamming_loss"
        return f"needs one true class in each row. Ask for one label's, or for {instead}."
    return None


def _ranks_a_class(metric: Metric) -> bool:
    """Whether the metric sets rows against each other by one class's score."""
    base = metric.unaveraged
    return isinstance(base, ScoreMetric) and base.multiclass == "per_class"


@lru_cache(maxsize=1024)
def _needs_no_true_negatives(metric: Metric) -> bool:
    """Whether the metric is a figure of classes that stays the same as true negatives are added."""
    rate = metric.unaveraged.rate
    if rate is None or rate.whole or metric.averaging == "samples" or metric is COST:
        return False
    few, many = rate.each(Outcomes(*np.array([[5, 5], [2, 2], [3, 3], [7, 70]])))
    return bool(np.isclose(few, many))


def _average_problem(task: Task, metric: Metric) -> str | None:
    if metric.averaging == "samples" and task.kind != "multilabel":
        return "is for multilabel tasks. Ask for the macro, micro or weighted average."
    if metric.averaging == "ovo" and task.kind == "multilabel":
        return "needs one true class in each row. Ask for roc_auc_macro."
    if metric.needs_scores and task.positive is not None:
        return f"averages over the scores of several classes. Ask for {metric.unaveraged.key}."
    return None


def _needs_a_class(task: Task, metric: Metric) -> str:
    averages = [f"{metric.key}_{name}" for name in ("macro", "micro", "weighted")]
    if metric.key == "roc_auc" and task.kind != "multilabel":
        averages = ["roc_auc_ovr", "roc_auc_ovo"]
    named = f", name the positive class as {option('pos_label')}" if task.kind == "binary" else ""
    return (
        f"is a figure for one class, and the classes are {listing(task.labels, 4)}. "
        f"Ask for one class's{named}, or for {listing(averages, last='or')}."
    )
