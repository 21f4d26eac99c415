"""From predictions alone to the rows that are worth labelling."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal

from truepos._analysis.diagnosis.shown_rows import ShownRows
from truepos._analysis.sampling.choosing import checked_size, chosen_rows
from truepos._analysis.settings import Settings
from truepos._api.arguments import Data, Models, Seed
from truepos._api.table import Table
from truepos._data.arguments import Columns, LabelLike
from truepos._load.sampled_models import load_unlabelled
from truepos._message import Message
from truepos.metrics._records import Metric
from truepos.metrics._registry import find


def sample(
    y_pred: Columns | Models | None = None,
    *,
    y_score: Columns | Models | None = None,
    data: Data | None = None,
    size: int,
    metric: str | Metric | None = None,
    strata: Columns | None = None,
    show: Columns | None = None,
    labels: Iterable[LabelLike] | None = None,
    pos_label: LabelLike | None = None,
    threshold: float | Mapping[str, float] | None = None,
    score_type: Literal["probability", "logit", "confidence", "reversed", "as_given"] | None = None,
    rng: Seed = 0,
) -> Table:
    """Chooses the rows to label that make a metric, or two models' difference, most precise.

    It draws a stratified sample, in which every row keeps about half the chance that a random
    sample would give it, or more. Once the rows have their truth, evaluate them with the table's
    `stratum` as `strata` and its `weight` as `sample_weight`. See docs/few-labels.md.

    Args:
        y_pred: The predicted labels. Two columns, or a dict of two, are two models'.
        y_score: The scores. Two columns, or a dict of two, are two models' unless `y_pred` is one
            column. A matrix, a pattern, or three or more columns are one model's classes.
        data: Where the rows are, as in `evaluate`.
        size: How many rows to label.
        metric: The metric to make precise. Every other can still be estimated. By default it is F1
            for two classes, accuracy for more, and ROC AUC for two models' scores or for scores
            that are not cut.
        strata: Groups that must each get rows, such as the slices that will be reported.
        show: Further columns to put beside each row, as in `Evaluation.mistakes`.
        labels: Every class, in the order of a score matrix's columns.
        pos_label: The positive class of two.
        threshold: Where the scores are cut: one for both models, or a dict by model.
        score_type: What the scores are, as in `evaluate`.
        rng: The seed of the draw. A NumPy `Generator` or None draws one.

    Returns:
        A `Table` of `row`, `stratum`, `weight` and the `show` columns, in a random order. Rows of a
        file are numbered from 1, and those of arrays from 0. The weights add up to all the rows.

    Raises:
        InputError: There are too few rows, too many strata for `size`, or more than two models.

    Example:
        >>> import numpy as np, truepos
        >>> rng = np.random.default_rng(0)
        >>> risk = rng.beta(0.2, 3, 50_000)
        >>> truth = rng.random(50_000) < risk
        >>> chosen = truepos.sample(y_score=risk, size=500, metric="f1")
        >>> rows = chosen["row"]
        >>> ev = truepos.evaluate(
        ...     truth[rows],
        ...     y_score=risk[rows],
        ...     strata=chosen["stratum"],
        ...     sample_weight=chosen["weight"],
        ... )
        >>> len(chosen), round(chosen["weight"].sum())
        (500, 50000)
    """
    arguments = dict(locals())
    size, key = checked_size(size), None if metric is None else find(metric)
    seed = Settings.checked(Settings.confidence, Settings.resamples, rng).seed
    samples, provenance = load_unlabelled(arguments)
    shown = ShownRows(provenance, show, "The rows to label")
    chosen = chosen_rows(samples, size, key, seed)
    table = shown.table(chosen.numbers, {"stratum": chosen.strata, "weight": chosen.weights})
    first = next(iter(samples.values()))
    note = Message(
        "rows_chosen",
        size=size,
        rows=first.design.length,
        strata=int(chosen.strata.max()),
        key=chosen.metric.key,
        models=tuple(name for name in samples if name is not None),
    )
    return Table(table, provenance.paths, [*provenance.notes, *first.task.notes, note])
