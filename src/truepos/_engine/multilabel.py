"""Rows that carry several labels at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from truepos._data import labels as naming
from truepos._data.batch import LabelColumn
from truepos._data.clean import CleanBatch
from truepos._data.inference import (
    Choices,
    improper,
    nothing_to_evaluate,
    threshold_without_scores,
    with_cut,
)
from truepos._data.task import Task
from truepos._engine.rows import Rows
from truepos._errors import InputError, listing, option, quote
from truepos._stats.design import Design
from truepos._stats.label_statistics import MultilabelStatistic, outcomes_by_label
from truepos._stats.statistic import RowMean, Statistic
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array, Label
from truepos.metrics._records import Averaged, Metric, Rate, RowMetric

T = TypeVar("T")


class MultilabelRows(Rows):
    """The truth and the predictions are boolean matrices with a column for each label."""

    @cached_property
    def pred(self) -> Array:
        return super().pred.view(np.bool_)

    @cached_property
    def outcomes(self) -> Outcomes:
        weights = self.design.weights
        ones = np.ones(len(self.true), np.int64)
        return outcomes_by_label(self.true, self.pred, ones if weights is None else weights)

    @cached_property
    def outcome_squares(self) -> Outcomes:
        squares = self.design.squares
        return (
            self.outcomes if squares is None else outcomes_by_label(self.true, self.pred, squares)
        )

    @property
    def support(self) -> Array:
        weights = self.design.weights
        return self.true.sum(axis=0) if weights is None else weights @ self.true

    @property
    def effective_support(self) -> Array:
        squares = self.design.row_squares(len(self.true)) @ self.true
        return np.square(self.support * 1.0) / np.where(squares > 0, squares, 1)

    def members(self, place: int) -> Array:
        return np.ascontiguousarray(self.true[:, place])

    def row_values(self, metric: RowMetric) -> Array:
        return metric.of_rows(self.true, self.pred) * 1.0

    def statistic(self, metric: Metric) -> Statistic:
        if not (isinstance(metric, Averaged) and isinstance(metric.base, Rate)):
            return super().statistic(metric)
        true, pred = self.true, self.pred
        if metric.average != "samples":
            return MultilabelStatistic(metric, self.design, true, pred, self.task.labels)
        kinds = (true & pred, ~true & pred, true & ~pred, ~true & ~pred)
        by_row = Outcomes(*(np.count_nonzero(kind, axis=1) for kind in kinds))
        return RowMean(metric, self.design, metric.base.each(by_row))

    def _columns_of(self, place: int) -> tuple[Array, Array | None]:
        pred = self.pred[:, place].astype(np.uint8) if self.task.has_predictions else None
        return self.members(place).view(np.uint8), pred


def multilabel_rows(rows: CleanBatch, choices: Choices, design: Design) -> MultilabelRows:
    batch, keys = rows.batch, list(rows.batch.keyed("truth"))
    if not batch.keyed("pred") and not batch.keyed("score"):
        raise nothing_to_evaluate()
    if choices.clustering:
        raise InputError(f"Clustering takes one column as {option('y_true')}. Name only one.")
    labels, keys = _labels(keys, choices.labels)
    true = _indicators([batch.keyed("truth")[key] for key in keys], choices)
    order = list(batch.keyed("truth"))
    pred = scores = None
    task = Task("multilabel", labels, has_predictions=bool(batch.keyed("pred")))
    if batch.keyed("pred"):
        pred = _indicators(_aligned(batch.keyed("pred"), order, keys, "y_pred"), choices)
    if batch.keyed("score"):
        columns = {key: column.values for key, column in batch.keyed("score").items()}
        if len(columns) == 1 and (matrix := next(iter(columns.values()))).ndim == 2:
            columns = {str(place): column for place, column in enumerate(matrix.T)}
        scores = np.stack(_aligned(columns, order, keys, "y_score")).T
        task = replace(task, has_scores=True, improper=improper(list(rows.score_ranges.values())))
        task = with_cut(task, choices.threshold)
    elif choices.threshold is not None:
        raise threshold_without_scores()
    return MultilabelRows(task, design, true, pred, scores)


def _labels(
    keys: list[str], given: tuple[Label, ...] | None
) -> tuple[tuple[Label, ...], list[str]]:
    """The labels, and the truth column of each. `given` orders columns that bear its names."""
    if given is None:
        return tuple(range(len(keys)) if _numbered(keys) else keys), keys
    if len(given) != len(keys):
        raise InputError(
            f"There are {len(keys):,} truth columns but {option('labels')} names {len(given):,}. "
            "Give one name for each column."
        )
    names = [str(label) for label in given]
    return given, names if set(names) == set(keys) and not _numbered(keys) else keys


def _numbered(keys: Sequence[str]) -> bool:
    return list(keys) == [str(place) for place in range(len(keys))]


def _aligned(columns: Mapping[str, T], order: list[str], keys: list[str], role: str) -> list[T]:
    """The column for each key: by name, or by position where one side has no names."""
    if set(columns) != set(keys):
        if len(columns) != len(keys) or not (_numbered(list(columns)) or _numbered(order)):
            raise InputError(
                f"The truth has the labels {listing(order)}, but {option(role)} has "
                f"{listing([key or 'one column' for key in columns])}. Give one column for each "
                "label, under the same name."
            )
        columns = dict(zip(order, columns.values(), strict=True))
    return [columns[key] for key in keys]


def _indicators(columns: Sequence[LabelColumn], choices: Choices) -> Array:
    marks = []
    for column in columns:
        values = naming.sorted_labels({column.name: naming.used_values(column)})
        pair, positive = naming.conventional_pair(values), choices.typed_like(values).pos_label
        if positive is None and pair:
            positive = pair[1]
        if positive is None or len(set(values) - {positive}) > 1:
            raise InputError(
                f"Several truth columns make a multilabel task, but {column.name} holds "
                f"{listing(values)}. Give 0 and 1, or two values and the one that means yes as "
                f"{option('pos_label')}{'' if positive is None else f', not {quote(positive)}'}."
            )
        marks.append(naming.recode(column, [positive]) == 0)
    return np.stack(marks).T
