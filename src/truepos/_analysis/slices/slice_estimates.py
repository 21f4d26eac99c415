"""Estimates for many slices or folds at once, which spares hundreds of array calls on each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from truepos._analysis.intervals.effective_sample_size import Totals, has_uneven_weights
from truepos._analysis.intervals.estimates import figures_of
from truepos._analysis.intervals.problems import CountsProblem, Problem, RankingsProblem
from truepos._analysis.keys import resolve
from truepos._analysis.model import ModelAnalysis
from truepos._engine.sample import Sample
from truepos._engine.statistics import is_of_ranking
from truepos._engine.views import reads_every_row, view_for
from truepos._kernels.threads import in_threads
from truepos._stats.estimate import Estimate, Interval
from truepos._stats.intervals import Spread
from truepos._summaries.rankings import Rankings
from truepos._types import Array, Label
from truepos.metrics._interval_traits import Form
from truepos.metrics._operating import OperatingPoint
from truepos.metrics._records import Metric, ScoreMetric

# With fewer slices, there is little to save.
_FEWEST_SLICES = 4
# With fewer rows in a slice, its sort ends too soon for another thread to get a turn.
_FEWEST_SORTED_IN_THREADS = 2**12
# The sorted scores of so many slices are kept, as a page draws their curves. More go in batches.
_FEWEST_AT_ONCE, _ROWS_AT_ONCE = 64, 2**21


def with_estimates(
    slices: Mapping[Label, ModelAnalysis], keys: Sequence[str]
) -> Iterator[tuple[Label, ModelAnalysis, dict[str, Estimate]]]:
    """Each slice of one column, with what `part[key]` gives for each key."""
    parts = list(slices.values())
    known = estimate_together(parts, keys)
    for index, (value, part) in enumerate(zip(slices, parts, strict=True)):
        if part.task.has_scores and part.task.positive is not None:
            # Once the scores are sorted, no metric sorts them again.
            _ = part.sample.ranking
        yield value, part, {key: known[index].get(key) or part[key] for key in keys}


def estimate_together(
    parts: Sequence[ModelAnalysis], keys: Sequence[str]
) -> list[dict[str, Estimate]]:
    """Each part's estimates that need no reason and no note. The parts keep them too."""
    known: list[dict[str, Estimate]] = [{} for _ in parts]
    if len(parts) < _FEWEST_SLICES or not _is_plain(parts[0]):
        return known
    places = [index for index, part in enumerate(parts) if part.unlabelled is None]
    places = [index for index in places if parts[index].sample.support.all()]
    if not places:
        return known
    metrics = {key: resolve(parts[0].task, key) for key in keys}

    def keep(served: Sequence[int], problems: Iterable[tuple[str, Problem, Array]]) -> None:
        for key, problem, usable in problems:
            figures, name = figures_of(problem)
            usable &= np.isfinite(figures).all(axis=0)
            usable &= (figures[0] != 0) | (problem.metric.interval_form is not Form.LOG)
            rows = zip(served, usable.tolist(), figures.T.tolist(), strict=True)
            for index, is_usable, (value, low, high, error) in rows:
                if is_usable:
                    known[index][key] = Estimate(value, Interval(low, high, error, name))
                    parts[index].keep_estimate(problem.metric, known[index][key])

    keep(places, _of_counts([parts[index] for index in places], metrics))
    batches = _batches(places, sum(parts[index].sample.design.length for index in places))
    for batch in batches:
        keep(batch, _of_scores([parts[index] for index in batch], metrics))
        for index in batch if len(batches) > 1 else ():
            parts[index].sample.let_go_of_scores()
    return known


def _batches(places: Sequence[int], rows: int) -> list[Sequence[int]]:
    """The parts whose sorted scores are held at one time."""
    size = max(len(places) * _ROWS_AT_ONCE // rows, _FEWEST_AT_ONCE)
    return [places[start : start + size] for start in range(0, len(places), size)]


def _is_plain(part: ModelAnalysis) -> bool:
    """Whether a default interval needs only the part's four counts, or its ranking."""
    task, design, settings = part.task, part.sample.design, part.settings
    # A subclass makes its estimates in a way of its own.
    return (
        type(part) is ModelAnalysis
        and task.kind == "binary"
        and task.positive is not None
        and design.has_independent_rows
        and not (
            design.fixed_prevalence or settings.method or settings.scheme or task.allows_invalid
        )
    )


def _of_counts(
    parts: Sequence[ModelAnalysis], metrics: Mapping[str, Metric]
) -> Iterator[tuple[str, CountsProblem, Array]]:
    """Each key's problem, and the parts that it serves."""
    sample, settings = parts[0].sample, parts[0].settings
    if not sample.task.has_predictions:
        return
    totals, positive = Totals([part.sample for part in parts]), sample.task.positive or 0
    outcomes, squares = (
        sums.pick(positive).as_floats() for sums in (totals.outcomes, totals.squares)
    )
    margins: dict[Any, list[Spread]] = {}
    for key, metric in metrics.items():
        if metric.unaveraged.rate and not reads_every_row(sample, metric):
            problem = CountsProblem(sample, metric, settings, outcomes, squares, None, margins)
            # An average over a class with an empty cell may need a note.
            yield key, problem, (np.min(outcomes, axis=0) > 0) | bool(metric.rate)


def _of_scores(
    parts: Sequence[ModelAnalysis], metrics: Mapping[str, Metric]
) -> Iterator[tuple[str, RankingsProblem, Array]]:
    sample, settings = parts[0].sample, parts[0].settings
    # Past memory, only a few rankings are held at a time.
    if not (sample.task.has_scores and sample.chunks.in_memory):
        return
    uneven = np.array([has_uneven_weights(part.sample) for part in parts])
    # Logits are ranked as they are for some metrics, and as probabilities for others.
    by_view: dict[Sample, Rankings | None] = {}
    for key, metric in metrics.items():
        # An operating point's threshold and interval are searched for in each ranking.
        if (
            not isinstance(metric, ScoreMetric)
            or not metric.fused
            or isinstance(metric, OperatingPoint)
        ):
            continue
        if metric.needs_probabilities and sample.task.improper:
            continue
        if not is_of_ranking(view := view_for(sample, metric), metric):
            continue
        if view not in by_view:
            by_view[view] = _rankings([view_for(part.sample, metric) for part in parts])
        if (rankings := by_view[view]) is not None:
            problem = RankingsProblem(view, metric, settings, rankings, uneven)
            yield key, problem, np.ones(len(parts), bool)


def _rankings(samples: Sequence[Sample]) -> Rankings | None:
    """None if some weights are too extreme for the fused formulas."""
    if sum(sample.design.length for sample in samples) < _FEWEST_SORTED_IN_THREADS * len(samples):
        rankings = [sample.ranking for sample in samples]
    else:
        rankings = in_threads(lambda index: samples[index].ranking, range(len(samples)))
    return Rankings(rankings) if all(ranking.is_plain for ranking in rankings) else None
