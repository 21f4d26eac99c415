"""A sample of which only summaries are left."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from truepos._data.clean import no_rows_error
from truepos._data.inference import Choices, DataProfile, infer_task
from truepos._data.labels import places_in
from truepos._data.task import Task
from truepos._engine.sample import Sample
from truepos._errors import InputError, option
from truepos._stats.design import Design
from truepos._stats.macro import matrix_statistic
from truepos._stats.score_statistics import RankingStatistic
from truepos._stats.statistic import Statistic
from truepos._summaries.cells import Cells
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Ranking
from truepos._summaries.score_counts import ScoreCounts
from truepos.metrics._records import Metric, ScoreMetric


@dataclass(eq=False)
class Reduced(Sample):
    task: Task
    row_count: int | None
    # None where the predictions come from cutting the ranking at the task's threshold.
    given_cells: Cells | None = None
    given_ranking: Ranking | None = None
    design: Design = field(default_factory=Design)

    @property
    def rows(self) -> int | None:
        return self.row_count

    @property
    def weighted(self) -> bool:
        if self.given_cells is None:
            return self.ranking.weighted
        return self.given_cells.squares is not None

    @cached_property
    def cells(self) -> Cells:
        if self.given_cells is not None:
            return self.given_cells
        assert self.task.threshold is not None and self.task.positive is not None
        return Cells.binary(*self.ranking.outcomes_at(self.task.threshold), self.task.positive)

    @property
    def ranking(self) -> Ranking:
        assert self.given_ranking is not None
        return self.given_ranking

    def statistic(self, metric: Metric) -> Statistic:
        if isinstance(metric, ScoreMetric):
            return RankingStatistic(metric, self.design, None, lambda: self.ranking)
        task = self.task
        return matrix_statistic(metric, self.design, None, self.cells, task.labels, task.positive)

    def of_class(self, place: int) -> Self:
        task = self.task.of_class(place)
        if self.task.kind == "binary":
            cells = self.cells if task.has_predictions else None
            return replace(self, task=task, given_cells=cells)
        squares: Outcomes | None = self.outcome_squares.pick(place) if self.weighted else None
        cells = Cells.binary(self.outcomes.pick(place), squares)
        return replace(self, task=task, given_cells=cells)

    def at_threshold(self, threshold: float) -> Self:
        return replace(self, task=self.task.cut_at(threshold), given_cells=None)

    def at_prevalence(self, prevalence: float, factor: float) -> Self:
        factors = np.where(np.arange(2) == self.task.positive, 1.0, factor)
        return replace(
            self,
            task=replace(self.task, prevalence=prevalence),
            given_cells=self.given_cells and self.given_cells.scaled(factors),
            given_ranking=self.given_ranking and self.given_ranking.scaled(factor),
            design=Design(fixed_prevalence=True),
        )


def from_matrix(matrix: ConfusionMatrix, choices: Choices) -> Reduced:
    if not matrix.total:
        raise no_rows_error(None, 0, 0)
    labels = choices.labels or matrix.labels
    positive = matrix._named_positive if choices.pos_label is None else choices.pos_label
    facts = DataProfile(0, {"the matrix": matrix.labels, "its columns": matrix.labels})
    if choices.clustering:
        return Reduced(infer_task(facts, choices), matrix._rows, matrix._cells)
    task = infer_task(facts, replace(choices, labels=labels, pos_label=positive))
    cells = Cells.merge(len(task.labels), [(matrix._cells, places_in(task.labels, matrix.labels))])
    return Reduced(replace(task, ordered=choices.labels is not None), matrix._rows, cells)


def from_score_counts(counts: ScoreCounts, choices: Choices) -> Reduced:
    if (positive := counts.pos_label) is None:
        raise no_rows_error(None, 0, 0)
    if choices.pos_label not in (None, positive):
        raise InputError(
            f"These scores were counted with {option('pos_label', positive)}. "
            "Leave pos_label out, or count them again."
        )
    ranking = Ranking.of(counts._tally)
    found = [positive] if counts._negative is None else [counts._negative, positive]
    facts = DataProfile(0, {"the summary": found}, [""], [(ranking.lowest, ranking.highest)])
    return Reduced(
        infer_task(facts, replace(choices, pos_label=positive)), counts._rows, None, ranking
    )
