"""Infers the task once, from a profile of all the rows and what the user said."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from truepos._data.containers.tensors import is_array, on_host
from truepos._data.inference.invalid import answered, with_invalid
from truepos._data.inference.look_alikes import refuse_look_alike_classes
from truepos._data.inference.misread_labels import refuse_misread_labels
from truepos._data.inference.score_types import with_confidence, with_score_type
from truepos._data.labels import classes as naming
from truepos._data.labels.options import Meanings
from truepos._data.labels.spelling import ABSENT_WORDS, number_in, parse_label
from truepos._data.profile import DataProfile
from truepos._data.roles import UNNAMED
from truepos._data.scale import Scale, are_probabilities
from truepos._data.task import CUT_AT_HALF, CUT_AT_ZERO, NOT_CUT, Cut, Kind, Task
from truepos._errors import InputError, listing, on_command_line, option, quote, use_compare
from truepos._message import Message
from truepos._phrase import Phrase
from truepos._types import Label

# As the user gives it: one number, or one for each label.
Threshold: TypeAlias = float | Mapping[Any, float]


@dataclass(frozen=True)
class Choices:
    """What the user said about the classes."""

    labels: tuple[Label, ...] | None = None
    pos_label: Label | None = None
    threshold: Threshold | None = None
    meanings: Meanings = field(default_factory=Meanings)
    # In a comparison, the labels that any of the models predicts.
    predicted: frozenset[Label] = frozenset()

    @classmethod
    def checked(cls, labels: Any, pos_label: Any, threshold: Any, meanings: Meanings) -> Choices:
        return cls(
            None if labels is None else naming.given_labels(labels),
            None if pos_label is None else naming.given_label(pos_label, "pos_label"),
            None if threshold is None else checked_threshold(threshold),
            meanings,
        )

    @property
    def clustering(self) -> bool:
        return self.meanings.task == "clustering"

    @property
    def declared(self) -> tuple[Label, ...]:
        """The labels to read as written: those listed, and any like `NA` that an option names."""
        named = [*self.meanings.ignore, *(old for old, _ in self.meanings.rename)]
        words = (word for word in named if str(word).lower() in ABSENT_WORDS)
        return (*(self.labels or ()), *words)

    def typed_like(self, found: Sequence[Label]) -> Choices:
        """The choices, with each label that they name read as a cell of the data would be."""
        if self.labels is None and self.pos_label is None:
            return self
        in_data, listed = set(found), set(self.labels or ())
        as_text = bool(found) and all(isinstance(label, str) for label in found)

        def typed(label: Label, known: Sequence[Label]) -> Label:
            if label in in_data or not (as_text or isinstance(label, str)):
                return label
            return parse_label(str(label), known)

        # A label of the data that is listed as it is written cannot be meant by another spelling.
        unlisted = [label for label in found if label not in listed]

        def typed_class(label: Label) -> Label:
            if label in in_data or (as_text and not unlisted and isinstance(label, str)):
                return label
            return typed(label, unlisted or found)

        labels = self.labels and naming.given_labels(map(typed_class, self.labels))
        known = [*found, *(labels or ())]
        positive = None if self.pos_label is None else typed(self.pos_label, known)
        return replace(self, labels=labels, pos_label=positive)


def checked_threshold(threshold: Any) -> Threshold:
    if isinstance(threshold, Mapping):
        return {label: _one_threshold(cut) for label, cut in threshold.items()}
    return _one_threshold(threshold)


def cut_of(task: Task, threshold: Threshold) -> Cut:
    """Labels are matched as they print, since the command line has only their text."""
    if not isinstance(threshold, Mapping):
        return task.scale.inner(threshold)
    if task.kind != "multilabel":
        raise InputError(
            f"{option('threshold')} names labels, which only a multilabel task has. Give a number."
        )
    given, known = {str(k): cut for k, cut in threshold.items()}, list(map(str, task.labels))
    if unknown := [name for name in given if name not in known]:
        raise InputError(
            f"{option('threshold')} names {quote(unknown[0])}, which is not a label. "
            f"The labels are {listing(task.labels, 12)}."
        )
    if lacking := [name for name in known if name not in given]:
        raise InputError(
            f"{option('threshold')} has no value for {listing(lacking)}. Give one for each label."
        )
    return tuple(task.scale.inner(given[name]) for name in known)


def _one_threshold(threshold: Any) -> float:
    if is_array(threshold) and not threshold.ndim:
        threshold = on_host(threshold, "threshold")[()]
    if not isinstance(threshold, Real | np.bool_) or threshold != threshold:
        raise InputError(f"{option('threshold')} is {quote(threshold)}. Give a number.")
    return int(threshold) if isinstance(threshold, Integral) else float(threshold)


def infer_task(profile: DataProfile, choices: Choices) -> Task:
    """The task of one truth column."""
    if len(models := list(profile.keyed("pred"))) > 1:
        raise InputError(
            f"{option('y_pred')} has several columns ({listing(models)}) for one truth "
            f"column. If they are different models, {use_compare()}; if they are class scores, "
            "give "
            f"them as {option('y_score')}."
        )
    if choices.clustering:
        return _clustering(profile, choices)
    if choices.meanings.task == "multilabel":
        raise InputError(
            f"{option('task', 'multilabel')} needs a truth column for each label, or cells that "
            f"hold lists. If a cell's text holds several labels, pass {option('label_sep')}."
        )
    given, profile = profile, answered(profile, choices.meanings)
    if len(profile.found) == 1 and not profile.score_keys:
        raise nothing_to_evaluate()
    choices = choices.typed_like([value for values in profile.found.values() for value in values])
    labels = _labels(profile, choices)
    task = Task("binary", labels, has_predictions=len(profile.found) > 1)
    if len(profile.score_keys) > 1:
        # Under a pattern such as Iris-*, the whole name may be the class.
        keys, spelled = profile.score_keys, set(map(str, labels))
        names = [profile.score_names.get(key, key) for key in keys]
        if spelled <= set(names) and not spelled & set(keys):
            keys = names
        labels, columns = _classes_of_columns(keys, labels, choices.labels is not None)
        task = replace(task, labels=labels, score_columns=columns)
    task = replace(_with_positive(task, choices), ordered=choices.labels is not None)
    if choices.labels is None:
        task = replace(task, category_order=_category_order(given, task.labels))
    if choices.meanings.invalid:
        task = with_invalid(task, given, choices.meanings)
    if profile.score_keys:
        return _with_scores(task, profile, choices)
    if choices.threshold is not None:
        raise threshold_without_scores()
    return task


def with_cut(task: Task, threshold: Threshold | None) -> Task:
    """Decides how scores become predictions."""
    if threshold is not None:
        return task.cut_at(cut_of(task, threshold))
    if task.has_predictions:
        return task
    if task.improper is None:
        note = CUT_AT_ZERO if task.scale is Scale.LOGIT else CUT_AT_HALF
        return replace(task.cut_at(task.even_odds), notes=(*task.notes, note))
    return replace(task, notes=(*task.notes, NOT_CUT))


def improper(ranges: Sequence[tuple[float, float]]) -> str | None:
    lowest, highest = min(low for low, _ in ranges), max(high for _, high in ranges)
    if are_probabilities(lowest, highest):
        return None
    return Phrase("it {needs}", needs=not_probabilities(lowest, highest))


def not_probabilities(lowest: float, highest: float) -> str:
    return Phrase(
        "needs probabilities, but the scores run from {lowest:g} to {highest:g}. "
        "Convert them to probabilities between 0 and 1 first",
        lowest=lowest,
        highest=highest,
    )


def nothing_to_evaluate() -> InputError:
    return InputError(
        f"There is nothing to evaluate. Give predicted labels as {option('y_pred')}, "
        f"or scores as {option('y_score')}."
    )


def threshold_without_scores() -> InputError:
    return InputError(
        f"{option('threshold')} cuts scores, and there are none. Give them as "
        f"{option('y_score')}, or leave it out."
    )


def _category_order(profile: DataProfile, labels: tuple[Label, ...]) -> tuple[Label, ...]:
    """The order of an ordered column that has every class, or of text that spells numbers."""
    for role, column in profile.distinct.items():
        if role.holds_classes and column.order and set(labels) <= set(column.order):
            return column.order
    numbers: list[Any] = []
    for label in labels:
        if not isinstance(label, str) or (number := number_in(label)) is None:
            return ()
        numbers.append(number)
    ordered = tuple(label for _, label in sorted(zip(numbers, labels, strict=True)))
    return ordered if len(set(numbers)) == len(labels) > 2 else ()


def _labels(profile: DataProfile, choices: Choices) -> tuple[Label, ...]:
    found = dict(profile.found)
    if choices.labels is None:
        truth = next(iter(found.values()))
        for name, values in reversed(found.items()):
            naming.refuse_scores_as_labels(name, values, truth)
        labels = naming.sorted_labels(found)
        # A model with a score for every true label takes each of them for a class.
        known = truth if len(profile.score_keys) == len(truth) else choices.predicted
        refuse_misread_labels(found, profile.rows, choices.meanings, known)
        if len(found) == 2 and not choices.meanings.invalid:
            naming.refuse_unrelated(found, profile.rows)
        return labels
    naming.sorted_labels(found | {option("labels"): choices.labels})
    listed = set(choices.labels)
    ways = (
        f"leave those rows out with {option('ignore')}",
        f"count such answers as mistakes with {option('invalid', 'wrong')}",
    )
    for (name, values), way in zip(found.items(), ways, strict=False):
        if unlisted := [value for value in values if value not in listed]:
            raise InputError(
                f"{name} holds {listing(unlisted)}, which {option('labels')} does not list. "
                f"List every class, or {way}."
            )
    return choices.labels


def _classes_of_columns(
    keys: Sequence[str], labels: tuple[Label, ...], given: bool
) -> tuple[tuple[Label, ...], tuple[int, ...]]:
    """The labels, with any class that only a column names, and the column of each."""
    spelled = {str(label): label for label in labels}
    named = [spelled[k] if k in spelled else parse_label(k, labels) for k in keys if k != UNNAMED]
    places = {label: place for place, label in enumerate(named)}
    lacking = [label for label in labels if label not in places]
    alike = all(isinstance(label, str) == isinstance(labels[0], str) for label in named)
    if (
        not lacking
        and alike
        and len(places) == len(keys)
        and not (given and len(keys) > len(labels))
    ):
        labels = labels if given else naming.sorted_labels({"labels": labels, "columns": named})
        return labels, tuple(places[label] for label in labels)
    numbered = list(keys) == [str(place) for place in range(len(keys))]
    by_position = not named or (given and (numbered or len(lacking) == len(labels)))
    if len(labels) == 1 and not named and len(keys) == 2:
        labels = naming.inferred_pair(labels) or labels
    if (by_position or (numbered and len(lacking) == len(labels))) and len(keys) == len(labels):
        return labels, tuple(range(len(keys)))
    if by_position or not lacking:
        raise InputError(
            f"There are {len(keys):,} score columns but {len(labels):,} classes "
            f"({listing(labels)}). Give one column for each class, and list the columns' "
            f"classes in order in {option('labels')}."
        )
    how = "LABEL=COLUMN, or a pattern such as prob_*" if on_command_line.get() else "in a dict"
    raise InputError(
        f"No score column is named for {listing(lacking)}: the columns are {listing(keys)}. "
        f"Name each after its class ({how}), "
        f"or list the columns' classes in order in {option('labels')}. "
        f"If the columns are different models, {use_compare()}."
    )


def _with_positive(task: Task, choices: Choices) -> Task:
    labels, positive = task.labels, choices.pos_label
    pair = naming.inferred_pair(labels)
    if len(labels) == 1 and pair and (positive is None or positive in pair):
        labels = pair
    elif len(labels) == 1 and positive is not None:
        labels = naming.sorted_labels({"the data": labels, option("pos_label"): [positive]})
        labels = labels if len(labels) == 2 else (f"not {positive}", positive)
    if positive is None and pair:
        positive = pair[1]
    if positive is not None and positive not in labels:
        raise naming.unknown_positive(positive, labels)
    if len(labels) > 2 and positive is not None:
        raise InputError(
            f"{option('pos_label')} is for two classes, and there are {len(labels):,}: "
            f"{listing(labels)}. Leave it out to get each class against the rest, or correct "
            "the labels."
        )
    place = None if positive is None else labels.index(positive)
    kind: Kind = "multiclass" if len(labels) > 2 else "binary"
    return replace(task, kind=kind, labels=labels, positive=place)


def _with_scores(task: Task, profile: DataProfile, choices: Choices) -> Task:
    score_type = choices.meanings.score_type
    if score_type == "confidence":
        task = with_confidence(task, profile)
        if choices.threshold is not None and not (task.has_scores and task.positive is not None):
            raise InputError(
                f"{option('threshold')} cuts the score of one positive class, which these "
                f"confidences do not give. Leave it out, or with two classes name one as "
                f"{option('pos_label')}."
            )
        return with_cut(task, choices.threshold)
    task = replace(task, has_scores=True, improper=improper_matrix(profile))
    if task.positive is not None:
        column = task.score_columns[task.positive] if task.score_columns else 0
        task = replace(task, score_columns=(column,))
        return with_cut(with_score_type(task, profile, score_type), choices.threshold)
    if len(profile.score_keys) == 1:
        if task.kind == "binary":
            end = "low" if score_type == "reversed" else "high"
            raise naming.unnamed_positive(task.labels, profile.score_keys[0], end)
        if choices.labels is None:
            naming.refuse_scores_as_labels(next(iter(profile.found)), task.labels, known=())
        raise InputError(
            f"One score column ranks two classes, but there are {len(task.labels):,}: "
            f"{listing(task.labels)}. Give a score column for each class, or check that "
            f"{option('y_true')} names the class labels and not an id. If the score is the "
            f"predicted class's probability, pass {option('score_type', 'confidence')}."
        )
    if choices.threshold is not None:
        raise InputError(
            f"{option('threshold')} cuts the score of one positive class, and here each class "
            f"has a score. Leave it out, or with two classes name one as {option('pos_label')}."
        )
    best = "lowest_score_predicted" if score_type == "reversed" else "highest_score_predicted"
    notes = task.notes if task.has_predictions else (*task.notes, Message(best))
    if score_type is None and improper(profile.score_ranges):
        notes = (*notes, Message("columns_ranked_as_given"))
    return with_score_type(replace(task, has_predictions=True, notes=notes), profile, score_type)


def improper_matrix(profile: DataProfile) -> str | None:
    if (reason := improper(profile.score_ranges)) or len(profile.score_keys) == 1:
        return reason
    lowest, highest = profile.row_sums
    if add_up_to_one(lowest, highest, len(profile.score_keys)):
        return None
    return Phrase(
        "it needs probabilities, but a row's scores add up to between {lowest:g} and "
        "{highest:g}. Make each row's add up to 1",
        lowest=lowest,
        highest=highest,
    )


def add_up_to_one(lowest: float, highest: float, classes: int) -> bool:
    """Whether the least and greatest sum of a row are 1, but for rounding in each class."""
    slack = min(0.05, max(0.0151, 5e-4 * classes))
    return lowest >= 1 - slack and highest <= 1 + slack


def _clustering(profile: DataProfile, choices: Choices) -> Task:
    chosen = choices.labels, choices.pos_label, choices.threshold
    if (
        len(profile.found) != 2
        or profile.score_keys
        or any(choice is not None for choice in chosen)
    ):
        raise InputError(
            f"Clustering takes the classes as {option('y_true')} and the clusters as "
            f"{option('y_pred')}. Give both, and no scores, labels, positive class or threshold."
        )
    for name, values in profile.found.items():
        naming.refuse_scores_as_labels(name, values, values)
        refuse_look_alike_classes({name: values}, choices.meanings.ignore_case)
    classes, clusters = (naming.sorted_labels({n: values}) for n, values in profile.found.items())
    return Task("clustering", classes, clusters=clusters)
