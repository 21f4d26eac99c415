"""What the figures mean, in plain words and with this data's numbers."""

from __future__ import annotations

from collections.abc import Callable
from math import isnan

from truepos._analysis.model import ModelAnalysis
from truepos._errors import plural
from truepos._report.figures import figure
from truepos._report.sentences.words import amount, class_name, percent
from truepos._report.series import positive_share
from truepos._summaries.outcomes import Outcomes
from truepos.metrics._rates import recall
from truepos.metrics._registry import find

# Everyday words, shown beside a metric's title.
GLOSSES = {
    "accuracy": "right overall",
    "precision": "flags that are right",
    "recall": "found; also called sensitivity",
    "specificity": "negatives cleared",
    "npv": "all-clears that are right",
    "f1": "precision and recall in one",
    "mcc": "all four counts in one",
    "flagged_share": "of all rows",
    "roc_auc": "how well the scores rank",
    "average_precision": "precision over all thresholds",
}


def verdict(ev: ModelAnalysis) -> str:
    """One or two sentences that sum up the model."""
    if ev.task.kind == "clustering":
        return (
            f"With clusters and classes paired one to one, {_share(ev, 'matched_accuracy')} of the "
            f"rows are in the right group. There are {plural(len(ev.task.clusters), 'cluster')} "
            f"for {plural(len(ev.labels), 'class', 'classes')}."
        )
    if not ev.task.has_predictions:
        return _ranking_verdict(ev)
    if ev.task.kind == "multilabel":
        return (
            f"The model gets every label right on {_share(ev, 'subset_accuracy')} of the rows. "
            f"Of all its yes-or-no decisions, {_share(ev, 'hamming_loss')} are wrong."
        )
    support = ev.sample.support
    commonest = int(support.argmax())
    overall = (
        f"is right on {_share(ev, 'accuracy')} of all rows, against "
        f"{percent(support[commonest] / support.sum())} for always answering "
        f"{class_name(ev, commonest)}."
    )
    if ev.pos_label is None:
        return f"The model {overall} {_weakest_class(ev)}".rstrip()
    return f"{_finding_verdict(ev)} It {overall}"


def sentence(ev: ModelAnalysis, key: str) -> str:
    estimate = ev[key]
    if isnan(estimate.value):
        return f"Undefined: {estimate.reason}."
    words = _SENTENCES[key](ev) if key in _SENTENCES else find(key).description
    return f"{words} {_as_sentence(estimate.note)}" if estimate.note else words


def positive_name(ev: ModelAnalysis) -> str:
    assert ev.task.positive is not None
    return class_name(ev, ev.task.positive)


def _as_sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:].rstrip('.')}."


def _finding_verdict(ev: ModelAnalysis) -> str:
    counts, positive = _counts(ev), positive_name(ev)
    if not counts.positives:
        return f"No row is truly {positive}, so there was nothing for the model to find."
    if not counts.flagged:
        return f"The model flags no row as {positive}, so it misses every one."
    return (
        f"The model finds {_share(ev, 'recall')} of the {positive} rows, and "
        f"{_share(ev, 'precision')} of the rows that it flags really are {positive}."
    )


def _ranking_verdict(ev: ModelAnalysis) -> str:
    key = "roc_auc_macro" if ev.task.kind == "multilabel" else "roc_auc"
    if isnan(ev[key].value):
        return f"The scores cannot be judged: {ev[key].reason}."
    return _SENTENCES[key](ev)


def _weakest_class(ev: ModelAnalysis) -> str:
    present = ev.sample.support > 0
    recalls = recall.each(ev.sample.outcomes)
    weakest = min(present.nonzero()[0].tolist(), key=recalls.__getitem__)
    if recalls[weakest] == recalls[present].max():
        return ""
    tied = int((recalls == recalls[weakest]).sum()) - 1
    others = f" and {plural(tied, 'other class', 'other classes')}" if tied else ""
    return (
        f"It does worst on {class_name(ev, weakest)}{others}, where it finds "
        f"{percent(recalls[weakest])} of the rows."
    )


def _share(ev: ModelAnalysis, key: str) -> str:
    return percent(ev[key].value)


def _counts(ev: ModelAnalysis) -> Outcomes:
    assert ev.task.positive is not None
    return ev.sample.outcomes.pick(ev.task.positive)


def _out_of(ev: ModelAnalysis, key: str, part: float, whole: float) -> str:
    """`26 of the 41 rows`; weights are not rows, so with them `63.4% of the rows`."""
    if ev.sample.weighted:
        return f"{_share(ev, key)} of the rows"
    return f"{amount(float(part))} of the {plural(float(whole), 'row')}"


def _accuracy(ev: ModelAnalysis) -> str:
    right, rows = ev.sample.outcomes.tp.sum(), ev.sample.support.sum()
    return f"The model is right on {_out_of(ev, 'accuracy', right, rows)}."


def _precision(ev: ModelAnalysis) -> str:
    flagged = _out_of(ev, "precision", _counts(ev).tp.item(), _counts(ev).flagged.item())
    return f"The model is right on {flagged} that it flags as {positive_name(ev)}."


def _recall(ev: ModelAnalysis) -> str:
    found = _out_of(ev, "recall", _counts(ev).tp.item(), _counts(ev).positives.item())
    return f"The model finds {found} that truly are {positive_name(ev)}."


def _specificity(ev: ModelAnalysis) -> str:
    cleared = _out_of(ev, "specificity", _counts(ev).tn.item(), _counts(ev).negatives.item())
    return f"The model clears {cleared} that are not {positive_name(ev)}."


def _f1(ev: ModelAnalysis) -> str:
    right, found = (
        "undefined" if isnan(ev[key].value) else _share(ev, key) for key in ("precision", "recall")
    )
    return f"Blends precision ({right}) and recall ({found}); it is high only when both are."


def _beyond_guessing(key: str, subject: str) -> Callable[[ModelAnalysis], str]:
    return lambda ev: (
        f"{subject} is {figure(ev[key].value)}, where guessing gives 0 and no mistakes give 1."
    )


def _outscores(key: str, row: str) -> Callable[[ModelAnalysis], str]:
    return lambda ev: (
        f"On average, a random row {row} outscores a random other row {_share(ev, key)} of the "
        "time; guessing gives 50%."
    )


def _average_precision(ev: ModelAnalysis) -> str:
    return (
        f"Going down the scores, {_share(ev, 'average_precision')} of the flags so far are right "
        f"on average; guessing gives about {percent(positive_share(ev))}."
    )


def _with_share(key: str, words: str) -> tuple[str, Callable[[ModelAnalysis], str]]:
    return key, lambda ev: words.format(_share(ev, key))


_SENTENCES: dict[str, Callable[[ModelAnalysis], str]] = {
    "accuracy": _accuracy,
    "precision": _precision,
    "recall": _recall,
    "specificity": _specificity,
    "f1": _f1,
    "average_precision": _average_precision,
    "mcc": _beyond_guessing("mcc", "The correlation of prediction with truth"),
    "kappa": _beyond_guessing("kappa", "Agreement with the truth beyond chance"),
    "kappa_quadratic": _beyond_guessing(
        "kappa_quadratic", "Agreement with part credit for near misses"
    ),
    "adjusted_rand": _beyond_guessing("adjusted_rand", "Agreement on which rows belong together"),
    "roc_auc": lambda ev: (
        f"A random {positive_name(ev)} row outscores a random other row "
        f"{_share(ev, 'roc_auc')} of the time; guessing gives 50%."
    ),
    "roc_auc_ovr": _outscores("roc_auc_ovr", "of a class"),
    "roc_auc_macro": _outscores("roc_auc_macro", "with a label"),
    "log_loss": lambda ev: (
        "How surprised the model is by the truth, on average. Lower is better, and 0 is perfect."
    ),
} | dict(
    _with_share(key, words)
    for key, words in {
        "ks": "The best threshold flags the two classes at rates {} apart; guessing gives 0.",
        "balanced_accuracy": "If every class were equally common, the model would be right on {} "
        "of the rows.",
        "f1_macro": "Blending how much of a class is found with how often it is rightly "
        "named gives {} on average; rare classes count in full.",
        "f1_micro": "Precision and recall blended over all decisions come to {}; common labels "
        "count for more.",
        "top_3_accuracy": "The true class is among the three highest scored in {} of the rows.",
        "average_precision_macro": "Going down a label's scores, {} of the flags so far are right "
        "on average.",
        "subset_accuracy": "Every label is right at once in {} of the rows.",
        "hamming_loss": "Of all yes-or-no decisions, {} are wrong. Lower is better.",
        "matched_accuracy": "With clusters and classes paired one to one, {} of the rows match.",
        "purity": "Of all rows, {} belong to their cluster's commonest class.",
        "nmi": "Clusters and classes share {} of their information; unrelated ones share none.",
    }.items()
)
