"""The sentences that open the page, in everyday words and with this data's numbers."""

from __future__ import annotations

from math import isnan

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.model_crossings import leader_crossings
from truepos._analysis.verdict import leader_of, reading_of
from truepos._errors import quote
from truepos._report.language import _, ngettext
from truepos._report.sections.meanings import meaning
from truepos._report.sentences import sentence
from truepos._report.sentences.words import class_name, in_a_sentence, paragraph, percent
from truepos._report.sentences.words import names as name_list
from truepos.metrics._rates import recall
from truepos.metrics._registry import find


def of_model(model: ModelAnalysis) -> str:
    def share(key: str) -> str:
        return percent(model[key].value)

    task = model.task
    if task.kind == "clustering":
        matched = _(
            "With clusters and classes paired one to one, {share} of the rows are in the right "
            "group."
        )
        clusters, classes = len(task.clusters), len(task.labels)
        sizes = ngettext(
            "The rows form {clusters:,} cluster, and the number of classes is {classes:,}.",
            "The rows form {clusters:,} clusters, and the number of classes is {classes:,}.",
            clusters,
        )
        return paragraph(matched, sizes).format(
            share=share("matched_accuracy"), clusters=clusters, classes=classes
        )
    if not task.has_predictions:
        key = "roc_auc_macro" if task.kind == "multilabel" else "roc_auc"
        if isnan(model[key].value):
            return _("The scores cannot be judged: {reason}.").format(reason=model[key].reason)
        return meaning(model, key)
    if task.kind == "multilabel":
        return _(
            "The model gets every label right on {right} of the rows. "
            "Of all its yes-or-no decisions, {wrong} are wrong."
        ).format(right=share("subset_accuracy"), wrong=share("hamming_loss"))
    support = model.sample.support
    values = {
        "accuracy": share("accuracy"),
        "baseline": percent(support.max() / support.sum()),
        "commonest": class_name(model, int(support.argmax())),
    }
    if task.positive is None:
        overall = _(
            "The model is right on {accuracy} of all rows, against {baseline} for always "
            "answering {commonest}."
        )
        return paragraph(overall.format(**values), _weakest_class(model))
    counts = model.sample.outcomes.pick(task.positive)
    if not counts.positives:
        found = _("No row is truly {positive}, so there was nothing for the model to find.")
    elif not counts.flagged:
        found = _("The model flags no row as {positive}, so it misses every one.")
    else:
        values |= {"recall": share("recall"), "precision": share("precision")}
        found = _(
            "The model finds {recall} of the {positive} rows, and {precision} of the rows that it "
            "flags really are {positive}."
        )
    overall = _(
        "It is right on {accuracy} of all rows, against {baseline} for always answering "
        "{commonest}."
    )
    return paragraph(found, overall).format(positive=class_name(model, task.positive), **values)


def of_comparison(diff: ComparisonAnalysis) -> str:
    """The verdict without its numbers, which follow it on the page."""
    sentences = [*map(sentence, leader_of(diff))] if len(diff) > 1 else []
    if not sentences:
        name, key = next(iter(diff)), diff.deciding_key
        words = {
            "better": _("Judged by {metric}, {models} is better than {baseline}."),
            "worse": _("Judged by {metric}, {models} is worse than {baseline}."),
            "unclear": _("Judged by {metric}, these rows cannot tell {models} from {baseline}."),
            "by_cut": _(
                "Judged by {metric}, {models} differs from {baseline} because of the default "
                "threshold."
            ),
        }[reading_of(diff, name, key)]
        models, metric = name_list(list(diff), 4, either=True), in_a_sentence(find(key))
        sentences = [words.format(metric=metric, models=models, baseline=quote(diff.baseline))]
    if leader_crossings(diff):
        sentences.append(_("But the curves cross, so the better choice depends on the threshold."))
    return paragraph(*sentences)


def _weakest_class(model: ModelAnalysis) -> str:
    present = model.sample.support > 0
    recalls = recall.each(model.sample.outcomes)
    weakest = min(present.nonzero()[0].tolist(), key=recalls.__getitem__)
    if recalls[weakest] == recalls[present].max():
        return ""
    words = _("It does worst on {label}, where it finds {recall} of the rows.")
    if tied := int((recalls == recalls[weakest]).sum()) - 1:
        words = ngettext(
            "It does worst on {label} and {count:,} other class, where it finds {recall} of the "
            "rows.",
            "It does worst on {label} and {count:,} other classes, where it finds {recall} of the "
            "rows.",
            tied,
        )
    label = class_name(model, weakest)
    return words.format(label=label, count=tied, recall=percent(recalls[weakest]))
