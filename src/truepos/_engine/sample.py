"""What an evaluation asks of its data, whether the rows are at hand or only summaries."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from truepos._data.task import Task
from truepos._errors import InputError
from truepos._stats.design import Design
from truepos._stats.statistic import Statistic
from truepos._summaries.cells import Cells
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Ranking
from truepos._types import Array, Label
from truepos.metrics._records import Metric


class Sample(ABC):
    """Callers check with the task first: a sample is asked only for what its task has."""

    task: Task
    design: Design

    @property
    @abstractmethod
    def rows(self) -> int | None:
        """None for a matrix of weights that was typed in."""

    @property
    @abstractmethod
    def weighted(self) -> bool:
        """Whether the totals are sampling weights and not counts."""

    @property
    @abstractmethod
    def cells(self) -> Cells: ...

    @property
    @abstractmethod
    def ranking(self) -> Ranking:
        """Of the positive class's score."""

    @abstractmethod
    def statistic(self, metric: Metric) -> Statistic: ...

    @abstractmethod
    def of_class(self, place: int) -> Sample: ...

    @abstractmethod
    def at_threshold(self, threshold: float) -> Sample: ...

    @abstractmethod
    def at_prevalence(self, prevalence: float, factor: float) -> Sample:
        """With the negatives' weight multiplied by the factor that gives this prevalence."""

    @property
    def top_score(self) -> Sample:
        """With a score for each class: each row's highest, against whether that class is true."""
        raise NotImplementedError

    @property
    def slice_columns(self) -> tuple[str, ...]:
        return ()

    def slices(self, column: str) -> Mapping[Label, Sample]:
        """The sample of each value of a column, in order."""
        raise KeyError(column)

    @property
    def outcomes(self) -> Outcomes:
        """Of each class against the rest."""
        return self.cells.outcomes

    @property
    def outcome_squares(self) -> Outcomes:
        return self.cells.outcome_squares

    @property
    def support(self) -> Array:
        """Each class's actual weight."""
        if self.task.has_predictions:
            return self.outcomes.positives[: len(self.task.labels)]
        totals = np.array([self.ranking.negatives, self.ranking.positives])
        totals = totals if self.weighted else totals.astype(np.int64)
        return totals if self.task.positive else totals[::-1]

    @property
    def effective_support(self) -> Array:
        """How many independent rows each class is worth; without weights, its rows."""
        if not self.task.has_predictions:
            positives, negatives = np.nan_to_num(self.ranking.effective_rows)
            return np.array(
                [negatives, positives] if self.task.positive else [positives, negatives]
            )
        weights = self.outcomes.positives * 1.0
        with np.errstate(invalid="ignore"):
            return np.where(weights > 0, weights / self.outcome_squares.positives * weights, 0)

    def unit_outcomes(self, scores: tuple[float, float] | None = None) -> Outcomes | None:
        """Each unit's four counts; None without units.

        With `scores`, the rows flagged are those from the first score up to the second.
        """
        return None

    def units_by_class(self) -> Array | None:
        """How many units have a row of each class; None without units, or one class a row."""
        return None

    def require_room(self, points: int | None) -> None:
        """Refuses a curve that would not fit in memory. None stands for every threshold."""
        return

    def row_numbers(self, true: int, pred: int) -> Array:
        raise InputError(
            "Row numbers need the rows, and only their summary was kept. "
            "Evaluate data that fit in memory."
        )
