"""From several models' predictions to a comparison."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.settings import Settings
from truepos._api.comparison import Comparison
from truepos._data.clean import CleanBatch
from truepos._data.inference import Choices, checked_threshold, infer_task
from truepos._data.labels import sorted_labels
from truepos._data.roles import by_role
from truepos._data.task import Task
from truepos._engine.assemble import design_of, facts_of, rows_of, slice_codes
from truepos._engine.loading import Request
from truepos._engine.model_columns import load_models, too_few_models
from truepos._engine.multilabel import multilabel_rows
from truepos._engine.rows import Rows
from truepos._errors import InputError, listing, option, quote, suggestion
from truepos._io.opening import as_files
from truepos._message import Message
from truepos._types import MissingPolicy


def compare(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    labels: Iterable[Any] | None = None,
    pos_label: Any = None,
    threshold: float | Mapping[str, float] | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    by: Any = None,
    unit: Any = None,
    missing: MissingPolicy = "raise",
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: Any = 0,
) -> Comparison:
    """Compares two or more models on the same rows. The first is the baseline.

    Args:
        y_pred: A dict from each model's name to its predicted labels.
        y_score: A dict from each model's name to its scores. A name may be in both dicts.
        data: A frame, path, glob, Files or iterable of batches that fits in memory. With it,
            `y_pred` and `y_score` are lists of columns, or dicts from names to columns. A
            multiclass model's scores are a pattern such as `"old_*"`, or a list of columns.
        threshold: One for every model's scores, or a dict by model.
        missing: "drop" leaves a row out for every model when any value in it is missing.

    The other arguments are those of `evaluate`.
    """
    settings = Settings.checked(confidence_level, n_resamples, rng)
    choices = Choices.checked(labels, pos_label, None)
    choices = replace(choices, from_files=as_files(data) is not None)
    request = Request(by_role(locals()), data, missing, compared=True)
    rows, provenance = load_models(request, choices)
    models, notes = _models(rows)
    thresholds = _thresholds(threshold, models)
    samples = _samples(
        models, {name: replace(choices, threshold=thresholds[name]) for name in models}
    )
    _refuse_nothing_in_common({name: sample.task for name, sample in samples.items()})
    provenance = replace(provenance, notes=(*provenance.notes, *notes))
    analyses = {name: ModelAnalysis(s, settings, provenance) for name, s in samples.items()}
    # Two arguments do not show which model was named first.
    scored = {sample.task.has_scores for sample in samples.values()}
    return Comparison(ComparisonAnalysis(analyses, order_assumed=len(scored) > 1))


def _models(rows: CleanBatch) -> tuple[dict[str, CleanBatch], list[Message]]:
    """Each model's rows, and a note if labels and scores were paired by their order."""
    pred, score = (
        dict.fromkeys(str(role.model) for role in rows.batch.columns if role.name == name)
        for name in ("pred", "score")
    )
    notes = []
    if len(pred) == len(score) > 1 and not pred.keys() & score.keys():
        paired = dict(zip(pred, score, strict=True))
        notes.append(Message("paired_in_order", pairs=tuple(paired.items())))
        columns = {
            role._replace(model=paired.get(role.model or "", role.model)): column
            for role, column in rows.batch.columns.items()
        }
        rows, pred = replace(rows, batch=replace(rows.batch, columns=columns)), score
    names = list(score if pred.keys() < score.keys() else pred | score)
    if len(names) < 2:
        raise too_few_models(names)
    return {name: rows.of_model(name) for name in names}, notes


def _thresholds(given: Any, models: Mapping[str, CleanBatch]) -> dict[str, float | None]:
    uncut = [name for name, rows in models.items() if not rows.batch.keyed("pred")]
    if not isinstance(given, Mapping):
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


def _samples(models: Mapping[str, CleanBatch], choices: Mapping[str, Choices]) -> dict[str, Rows]:
    first = next(iter(models.values()))
    numbers, design, by = first.batch.row_numbers, design_of(first), slice_codes(first.batch)
    samples: dict[str, Rows]
    if len(first.batch.keyed("truth")) > 1:
        samples = {n: multilabel_rows(rows, choices[n], design) for n, rows in models.items()}
    else:
        samples = {n: rows_of(models[n], task) for n, task in _tasks(models, choices).items()}
    return {n: replace(own, design=design, by=by, numbers=numbers) for n, own in samples.items()}


def _tasks(models: Mapping[str, CleanBatch], choices: Mapping[str, Choices]) -> dict[str, Task]:
    """Every model's task, with a class that any model knows in the labels of all."""
    facts = {name: facts_of(rows) for name, rows in models.items()}

    def settled() -> dict[str, Task]:
        tasks = {}
        for name in models:
            try:
                tasks[name] = infer_task(facts[name], choices[name])
            except InputError as error:
                raise InputError(f"For {quote(name)}: {error}") from None
        return tasks

    tasks = settled()
    if len({task.labels for task in tasks.values()}) == 1:
        return tasks
    known = {name: values for own in facts.values() for name, values in own.found.items()}
    known |= {quote(name): tasks[name].labels for name in models if len(facts[name].score_keys) > 1}
    labels = sorted_labels(known)
    for name, own in facts.items():
        facts[name] = replace(own, found=dict.fromkeys(own.found, labels), rows=2 * len(labels))
    return settled()


def _refuse_nothing_in_common(tasks: Mapping[str, Task]) -> None:
    unscored = [name for name, task in tasks.items() if not task.has_scores]
    uncut = [name for name, task in tasks.items() if not task.has_predictions]
    if unscored and uncut:
        raise InputError(
            f"{quote(unscored[0])} has only labels, and {quote(uncut[0])} only scores that are "
            f"not probabilities, so they share no metric. Cut those with {option('threshold')}."
        )
