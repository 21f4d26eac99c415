"""Step 3: each model's task is inferred from the profile of all its rows."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from truepos._data.inference.contradictions import ROWS_FOR_WEAKER_SIGNS
from truepos._data.inference.grades import GRADED
from truepos._data.inference.invalid import answered
from truepos._data.inference.multilabel import infer_multilabel_task
from truepos._data.inference.tasks import Choices, Threshold, checked_threshold, infer_task
from truepos._data.labels.classes import sorted_labels
from truepos._data.profile import DataProfile, Distinct
from truepos._data.roles import ROLES
from truepos._data.scale import are_probabilities
from truepos._data.task import Task
from truepos._errors import InputError, listing, naming_model, option, quote, suggestion
from truepos._io.files import expand
from truepos._io.opening import as_files
from truepos._load.baseline import baseline_among
from truepos._load.interpreting.spans import span_task
from truepos._load.loaded import Loaded
from truepos._load.request import Request
from truepos._load.unlabelled_rows import with_stand_in_classes
from truepos._types import Label


def single_task(loaded: Loaded, choices: Choices) -> Task:
    scan = loaded.scan
    _refuse_idle_options(scan.profiles.values(), choices)
    if loaded.is_graded:
        return GRADED
    task = _with_list_length(_task_of(scan.profiles[None], choices), loaded, None)
    return replace(task, has_truth=loaded.has_truth)


def compared_tasks(
    loaded: Loaded, choices: Choices, threshold: Any, baseline: object
) -> dict[str, Task]:
    """Each model's task, the baseline first. They share their classes."""
    scan = loaded.scan
    _refuse_idle_options(scan.profiles.values(), choices)
    profiles = {name: profile for name, profile in scan.profiles.items() if name is not None}
    if len(profiles) < 2:
        raise _too_few_models(list(profiles))
    first = baseline_among(list(profiles), scan.names, baseline)
    profiles = {first: profiles[first]} | profiles
    if loaded.is_graded:
        return dict.fromkeys(profiles, GRADED)
    if choices.meanings.score_type == "logit":
        _refuse_probabilities_beside_logits(profiles)
    cuts = _thresholds(threshold, profiles, choices.meanings.score_type == "confidence")
    columns = [column for profile in profiles.values() for column in profile.keyed("pred").values()]
    predicted = frozenset(label for column in columns for label in column.values)
    choices = replace(choices, predicted=predicted)
    tasks = _tasks(profiles, {name: replace(choices, threshold=cuts[name]) for name in profiles})
    _refuse_nothing_in_common(tasks)
    return {name: _with_list_length(task, loaded, name) for name, task in tasks.items()}


def refuse_incomparable(request: Request, choices: Choices) -> None:
    """Raises what is wrong with a comparison before any row is read."""
    if choices.clustering:
        raise InputError(
            f"{option('task', 'clustering')} is for one model. Evaluate each on its own."
        )
    unnamed = all(request.roles[name] is None for name, role in ROLES.items() if role.per_model)
    # Where each file is a model, its columns may go by their conventional names.
    if (
        unnamed
        and not request.is_long
        and not ((files := as_files(request.data)) and len(expand(files.paths)) > 1)
    ):
        raise _too_few_models([])


def _with_list_length(task: Task, loaded: Loaded, model: str | None) -> Task:
    return replace(task, list_length=(loaded.list_lengths or {}).get(model, 0))


def _task_of(profile: DataProfile, choices: Choices) -> Task:
    if choices.meanings.task == "spans":
        return span_task(choices.labels or ())
    several, profile = len(profile.keyed("truth")) > 1, with_stand_in_classes(profile, choices)
    return infer_multilabel_task(profile, choices) if several else infer_task(profile, choices)


def _refuse_idle_options(profiles: Collection[DataProfile], choices: Choices) -> None:
    """An option for predictions or for scores needs a model that has them."""
    meanings = choices.meanings
    if meanings.invalid and not any(profile.keyed("pred") for profile in profiles):
        idle, what, argument = (
            "extract" if meanings.extract else "invalid",
            "predicted labels",
            "y_pred",
        )
    elif meanings.score_type and not any(profile.score_keys for profile in profiles):
        idle, what, argument = "score_type", "scores", "y_score"
    else:
        return
    raise InputError(
        f"{option(idle)} is about {what}, and there are none. Give them as {option(argument)}, "
        "or leave it out."
    )


def _refuse_probabilities_beside_logits(profiles: Mapping[str, DataProfile]) -> None:
    by_kind = {
        are_probabilities(*profile.score_span): name
        for name, profile in profiles.items()
        if profile.score_keys and profile.rows >= ROWS_FOR_WEAKER_SIGNS
    }
    if len(by_kind) > 1:
        raise InputError(
            f"{option('score_type', 'logit')} holds for every model, and the scores of "
            f"{quote(by_kind[True])} all lie between 0 and 1, as probabilities do. Turn the logits "
            f"of {quote(by_kind[False])} into probabilities and leave it out, or give every "
            "model's logits."
        )


def _too_few_models(names: list[str]) -> InputError:
    found = f"there is only {quote(names[0])}" if names else "none is given"
    return InputError(
        f"compare needs two or more models, and {found}. Give each one's scores in "
        f"{option('y_score')} or its labels in {option('y_pred')}, the baseline first. If a "
        f"column says whose row it is, name it as {option('model')}, and the id as {option('key')}."
    )


def _thresholds(
    given: Any, models: Mapping[str, DataProfile], confidences: bool
) -> dict[str, Threshold | None]:
    # A confidence needs its model's labels to be read at all.
    uncut = [
        name
        for name, profile in models.items()
        if not profile.keyed("pred") or (confidences and profile.score_keys)
    ]
    several = any(len(profile.keyed("truth")) > 1 for profile in models.values())
    # In a multilabel task, a dict that names no model is by label.
    if not isinstance(given, Mapping) or (several and not set(map(str, given)) & set(models)):
        given = {} if given is None else dict.fromkeys(uncut or models, given)
    cuts = {str(name): checked_threshold(cut) for name, cut in given.items()}
    for name in cuts:
        if name not in models:
            raise InputError(
                f"{option('threshold')} names {quote(name)}, which is not a model."
                f"{suggestion(name, models)} The models are {listing(list(models))}."
            )
        if name not in uncut:
            raise InputError(
                f"{option('threshold')} cuts scores into labels, and {quote(name)} already has "
                f"labels in {option('y_pred')}. Leave one out."
            )
    return {name: cuts.get(name) for name in models}


def _tasks(profiles: Mapping[str, DataProfile], choices: Mapping[str, Choices]) -> dict[str, Task]:
    """Every model's task, with a class that any model knows in the labels of all."""

    def inferred(name: str, profile: DataProfile) -> Task:
        with naming_model(name):
            return _task_of(profile, choices[name])

    tasks = {name: inferred(name, profile) for name, profile in profiles.items()}
    if len({task.labels for task in tasks.values()}) == 1:
        return tasks
    meanings = next(iter(choices.values())).meanings
    known: dict[str, Sequence[Label]] = {}
    for profile in profiles.values():
        known |= answered(profile, meanings).found
    for name, profile in profiles.items():
        if len(profile.score_keys) > 1:
            known[quote(name)] = tasks[name].labels
    labels = sorted_labels(known)

    def widened(profile: DataProfile) -> DataProfile:
        distinct = {
            role: column
            if meanings.invalid and role.name == "pred"
            else Distinct.of(column.name, labels, column.order)
            for role, column in profile.distinct.items()
            if role.holds_classes
        }
        return replace(profile, distinct=distinct, rows=2 * len(labels))

    return {name: inferred(name, widened(profile)) for name, profile in profiles.items()}


def _refuse_nothing_in_common(tasks: Mapping[str, Task]) -> None:
    unscored = [name for name, task in tasks.items() if not task.has_scores]
    uncut = [name for name, task in tasks.items() if not task.has_predictions]
    if unscored and uncut:
        raise InputError(
            f"{quote(unscored[0])} has only labels, and {quote(uncut[0])} only scores that are "
            f"not probabilities, so they share no metric. Cut those with {option('threshold')}."
        )
