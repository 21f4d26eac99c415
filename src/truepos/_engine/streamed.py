"""The sample of rows that lie on a shelf."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import NoReturn

from truepos._data.inference import Choices, infer_task
from truepos._engine.averages import MeanOfClasses, PooledScores, SummedMean
from truepos._engine.grouping import Grouping, Reading
from truepos._engine.reduced import Reduced
from truepos._engine.shelf import Shelf
from truepos._engine.survey import Survey
from truepos._errors import InputError, option
from truepos._stats.design import Design
from truepos._stats.statistic import Statistic
from truepos._summaries.ranking import Ranking
from truepos._types import Label
from truepos.metrics._records import Averaged, Metric, RowMetric, ScoreMetric

Slicers = Mapping[str, Callable[[], Mapping[Label, "Streamed"]]]


@dataclass(eq=False, kw_only=True)
class Streamed(Reduced):
    """One group of a grouping. Its scores are sorted when a figure first needs them."""

    grouping: Grouping
    group: int
    ranked: Callable[[], Ranking]
    slicers: Slicers = field(default_factory=dict)

    @classmethod
    def of_shelf(
        cls, shelf: Shelf, survey: Survey, origin: str | None, choices: Choices
    ) -> Streamed:
        task = infer_task(survey.facts(origin), choices)
        whole = Grouping(shelf, Reading(task, survey.score_types), bool(survey.weight_name))
        slicers = {
            column: partial(cls._of_each_group, whole.by(column, values))
            for column, values in survey.slice_values().items()
        }
        return replace(cls._of_group(whole, 0), slicers=slicers)

    @property
    def ranking(self) -> Ranking:
        return self.ranked()

    @cached_property
    def top_score(self) -> Streamed:
        ranked = partial(self.grouping.ranking, "top", self.group)
        return replace(self, task=self.task.of_top_score(), given_cells=None, ranked=ranked)

    def statistic(self, metric: Metric) -> Statistic:
        if isinstance(metric, RowMetric):
            return SummedMean(metric, self.grouping, self.group)
        if isinstance(metric, Averaged) and isinstance(metric.base, ScoreMetric):
            average = PooledScores if metric.average == "micro" else MeanOfClasses
            return average(metric, self.grouping, self.group)
        if isinstance(metric, ScoreMetric) and self.task.positive is None:
            return self.top_score.statistic(metric)
        return super().statistic(metric)

    def of_class(self, place: int) -> Streamed:
        own = self._with_slices(super().of_class(place), lambda part: part.of_class(place))
        if self.task.positive is not None:
            return own
        return replace(own, ranked=partial(self.grouping.ranking, "classes", self.group, place))

    def at_threshold(self, threshold: float) -> Streamed:
        cut = super().at_threshold(threshold)
        return self._with_slices(cut, lambda part: part.at_threshold(threshold))

    def at_prevalence(self, prevalence: float, factor: float) -> Streamed:
        def of_slice(part: Streamed) -> Streamed:
            # The prevalence is fixed for the whole, and still varies within a slice.
            return replace(part.at_prevalence(prevalence, factor), design=Design())

        scaled = self._with_slices(super().at_prevalence(prevalence, factor), of_slice)
        return replace(scaled, ranked=cache(lambda: self.ranking.scaled(factor)))

    @property
    def slice_columns(self) -> tuple[str, ...]:
        return tuple(self.slicers)

    def slices(self, column: str) -> Mapping[Label, Streamed]:
        return self.slicers[column]()

    def require_room(self, points: int | None) -> None:
        most, distinct = self.grouping.shelf.budget.curve_points, self.ranking.distinct
        if (wanted := min(distinct if points is None else points, distinct)) > most:
            raise InputError(
                f"A curve of {wanted:,} points would not fit in the memory limit; {most:,} would. "
                f"Ask for fewer, as in {option('points', 1000)}: each is still exact."
            )

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "This evaluation cannot be pickled, since its rows lie in temporary files or on a "
            "cluster. Keep its to_dict() instead."
        )

    @classmethod
    def _of_group(cls, grouping: Grouping, group: int) -> Streamed:
        task = grouping.reading.task
        cells = grouping.cells(group) if task.has_predictions else None
        ranked = partial(grouping.ranking, "positive", group)
        return cls(task, grouping.rows(group), cells, grouping=grouping, group=group, ranked=ranked)

    @classmethod
    def _of_each_group(cls, grouping: Grouping) -> dict[Label, Streamed]:
        values = grouping.reading.values
        return {value: cls._of_group(grouping, group) for group, value in enumerate(values)}

    def _with_slices(self, changed: Streamed, change: Callable[[Streamed], Streamed]) -> Streamed:
        def slices(column: str) -> dict[Label, Streamed]:
            return {value: change(part) for value, part in self.slices(column).items()}

        return replace(changed, slicers={name: partial(slices, name) for name in self.slicers})
