"""One model's rows under a task: the reducer from chunks to summaries."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from truepos import _kernels
from truepos._data.chunks import Chunks
from truepos._data.roles import SPAN_LEADS, ColumnRole
from truepos._data.rows import CONFIDENCE, LABELLED, Rows, at_or_above, best_columns
from truepos._data.task import Cut, Task
from truepos._engine import grouping, scores, units
from truepos._engine.score_columns import ScoreColumns, has_short_columns
from truepos._engine.sorting import SortedScores
from truepos._engine.unlabelled import NONE_LABELLED, Unlabelled, unlabelled_among
from truepos._errors import InputError, quote
from truepos._stats.design import Design
from truepos._stats.jackknife import Jackknife, balanced_factors
from truepos._stats.label_statistics import outcome_codes, outcomes_by_label
from truepos._stats.score_statistics import RankedScores
from truepos._summaries.cells import Cells, pool
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Ranking
from truepos._summaries.row_values import RowValues, Sliceable
from truepos._summaries.unit_outcomes import DIGIT_VALUES, RADIX, UnitOutcomes, over_units
from truepos._types import Array, Label


@dataclass(eq=False)
class Sample:
    """Each summary is made when first asked for. Callers ask only for what the task has."""

    task: Task
    design: Design
    # How many rows the counts make; None for a matrix of weights that was typed in.
    rows: int | None
    # The values of each column of groups, in order.
    group_values: Mapping[ColumnRole, tuple[Label, ...]] = field(default_factory=dict)
    # Of a group, its units' numbers in the sample that it was split from.
    unit_numbers: Array | None = None
    # Where rows with no truth were kept: what makes the sample of all the rows, labelled or not.
    all_rows: Callable[[], Sample] | None = None
    # Those of them that no labelled row stands for.
    unlabelled: Unlabelled | None = None
    # Whether a figure that needs no truth counts them all. Dropped rows count only in slices.
    counts_all_rows: bool = False

    @classmethod
    def of(cls, task: Task, rows: Rows, row_count: int | None) -> Sample:
        """A sample of rows in memory that have no units."""
        rows = replace(rows, positive_class=task.positive, threshold=task.cut)
        return cls(task, Design(Chunks.of(rows), len(rows), rows.has_sampling_weights), row_count)

    @property
    def chunks(self) -> Chunks[Rows]:
        return self.design.rows

    @property
    def weighted(self) -> bool:
        """Whether the totals are sampling weights and not counts."""
        return self.design.weighted

    @cached_property
    def given_rows(self) -> int | None:
        """The rows as the user counts them, which are sentences where `rows` are their spans."""
        if not self.task.is_spans:
            return self.rows
        return int(self.chunks.sum(lambda rows: rows.others[SPAN_LEADS].sum()))

    @cached_property
    def everyone(self) -> Sample:
        """The sample with any rows that lack a truth. Only their other columns mean anything."""
        return self if self.all_rows is None else self.all_rows()

    @property
    def unstratified(self) -> Sample:
        """The sample as if its rows had been drawn one by one, which understates no variance."""
        if not self.design.stratified:
            return self
        return replace(self, design=replace(self.design, strata=None))

    # Summaries of labels

    @cached_property
    def cells(self) -> Cells:
        invalid = self.task.allows_invalid
        size = max(len(self.task.labels), len(self.task.clusters)) + invalid
        cells = count_cells(self.chunks, size, lambda rows: (rows.true, rows.pred))
        return replace(cells, has_invalid=True) if invalid else cells

    @cached_property
    def views(self) -> dict[Any, Sample]:
        """Other readings of the same rows, which `views.py` keeps here."""
        return {}

    @cached_property
    def outcomes(self) -> Outcomes:
        """The outcomes of each class against the rest."""
        if self.task.kind != "multilabel":
            return self.cells.of_classes(self.cells.outcomes)
        return self._label_outcomes(lambda rows: rows.weights)

    @cached_property
    def outcome_squares(self) -> Outcomes:
        if self.task.kind != "multilabel":
            return self.cells.of_classes(self.cells.outcome_squares)
        return self._label_outcomes(lambda rows: rows.squares) if self.weighted else self.outcomes

    @property
    def support(self) -> Array:
        """Each class's actual weight."""
        weights = self.class_totals[0]
        return weights if self.weighted else weights.astype(np.int64)

    @property
    def effective_support(self) -> Array:
        """Each class's effective sample size (Kish's); without weights, its rows."""
        weights, squares = self.class_totals
        with np.errstate(invalid="ignore"):
            return np.where(weights > 0, weights / squares * weights, 0)

    @cached_property
    def unit_outcomes(self) -> UnitOutcomes | None:
        """The units' four counts; None without units."""
        flagged = partial(_is_predicted, self.task.positive)
        return self._unit_patterns(flagged) if self.design.unit_count else None

    @cached_property
    def outcomes_of_each_unit(self) -> Outcomes:
        if self.unit_outcomes and self.unit_outcomes.repeats is None:
            return self.unit_outcomes.outcomes
        return self._by_unit(partial(_is_predicted, self.task.positive))

    def unit_outcomes_between(self, low: float, high: float) -> UnitOutcomes:
        """The outcomes if the scores from `low` up to `high` were flagged. NaN is an open end."""
        return self._unit_patterns(
            lambda rows: at_or_above(rows.scores, low) & ~at_or_above(rows.scores, high)
        )

    @cached_property
    def unit_weights(self) -> Array:
        return self.design.unit_totals(
            self.chunks.view(lambda rows: np.broadcast_to(1.0, len(rows)))
        )

    @cached_property
    def units_by_class(self) -> tuple[Array, Array]:
        """For each class, how many units have its rows, and Kish's count of them."""
        size, design = len(self.task.labels), self.design
        if self.has_two_by_two and (by_unit := self.unit_outcomes):
            sides = by_unit.outcomes.negatives, by_unit.outcomes.positives
            sides, repeats = sides if self.task.positive else sides[::-1], by_unit.repeats
            counts = np.array([over_units(np.sign(side), repeats) for side in sides])
            squares = np.array([over_units(side, repeats, side) for side in sides])
        elif self.task.kind == "multilabel" or size == 2:
            members = (self.chunks.view(partial(Rows.members, index=k)) for k in range(size))
            sizes = map(design.unit_totals, members)
            counts, squares = np.array([(np.count_nonzero(size), size @ size) for size in sizes]).T
        else:
            pairs = count_cells(self.chunks, max(size, design.unit_count), _class_and_unit)
            counts = np.bincount(pairs.true, minlength=size)
            squares = pool(np.square(pairs.weights, dtype=np.float64), pairs.true, size)
        return counts, np.square(self.support, dtype=np.float64) / np.where(squares, squares, 1)

    @cached_property
    def row_jackknife(self) -> Jackknife:
        """Between units, for a figure in which all rows count alike."""
        return Jackknife(self.unit_weights)

    @cached_property
    def class_jackknife(self) -> Jackknife:
        """Between units, for a figure in which all classes count alike."""
        factors = balanced_factors(*self.class_totals)
        leverage = self.chunks.view(
            lambda r: _looked_up(factors, r.true) if r.true.ndim == 1 else r.true @ factors
        )
        return Jackknife(self.design.unit_totals(leverage))

    def row_numbers(self, true: int, pred: int) -> Array:
        def of_chunk(rows: Rows) -> Array:
            if rows.numbers is None:
                raise InputError(
                    "Row numbers need the rows, and only their summary was given. "
                    "Evaluate the rows themselves."
                )
            return rows.row_numbers()[(rows.true == true) & (rows.pred == pred)]

        return np.concatenate(list(self.chunks.collect(of_chunk)))

    # Summaries of scores

    @cached_property
    def ranked(self) -> tuple[RankedScores, int]:
        """The sort that has the positive class's score, and its column there."""
        return self.sort(scores.positive_score()), 0

    @property
    def ranking(self) -> Ranking:
        ranked, column = self.ranked
        return ranked.ranking(column)

    def let_go_of_scores(self) -> None:
        """Frees the sorted scores of rows in memory, until a figure needs them again."""
        if "ranked" in vars(self) and isinstance(ranked := self.ranked[0], scores.OneChunkScores):
            ranked.let_go(self.ranked[1])
        for view in self.views.values():
            view.let_go_of_scores()

    @cached_property
    def class_scores(self) -> RankedScores:
        return self.sort(scores.class_scores(len(self.task.labels)))

    def sort(self, scored: scores.Scored) -> RankedScores:
        """It is made when a ranking is first read."""
        if len(self.chunks) == 1:
            return scores.OneChunkScores(self.design, scored)
        kind = ScoreColumns if has_short_columns(self.design, scored) else SortedScores
        return kind(self.design, scored)

    # The same rows, seen another way

    def changed(self, change: Callable[[Rows], Rows], task: Task, **design: Any) -> Sample:
        rows = self.chunks.view(change)
        changed = replace(self, task=task, design=replace(self.design, rows=rows, **design))
        if self.all_rows is not None:
            changed.all_rows = lambda: self.everyone.changed(change, task, **design)
            changed.unlabelled = self.unlabelled and Unlabelled(self.unlabelled.reason)
        return changed

    def labelled_part(self) -> Sample:
        """The rows that have a truth, of a sample whose rows say whether they do."""
        rows = self.chunks.view(lambda rows: rows.take(np.flatnonzero(rows.others[LABELLED])))
        sizes = np.array(list(rows.collect(_sizes)))
        rows = rows.pick(np.flatnonzero(sizes[:, 0]).tolist() or [0])
        length, count = sizes.sum(axis=0).tolist()
        # A few labels are read far more quickly from memory than sifted from every chunk again.
        if length <= self.design.length // len(self.chunks):
            rows = Chunks.of(Rows.join(list(rows.collect(lambda rows: rows))))
        part = self._of_group(grouping.Group(0, rows, length, count), self.group_values)
        if not count:
            part = replace(part, unlabelled=NONE_LABELLED, counts_all_rows=True)
        return replace(part, all_rows=lambda: self)

    def of_class(self, index: int) -> Sample:
        """The sample of one class against the rest."""
        sample = self._of_class(index)
        sample.unlabelled = self.unlabelled and self.unlabelled.of_class(index, self.task)
        return sample

    def _of_class(self, index: int) -> Sample:
        task = self.task.of_class(index)
        if self.task.has_unknown_cells:
            return self._where_known(index).changed(partial(_one_class, index, self.task), task)
        if self.task.positive is not None:
            swapped = self.changed(partial(_other_positive, index, task), task)
            if task.has_scores:
                swapped.ranked = self.ranked
            if self.has_two_by_two:
                swapped.cells = self.cells
                swapped.design.share_tables(self.design)
            if self.has_two_by_two and (by_unit := self.unit_outcomes):
                swapped.unit_outcomes = (
                    by_unit if index == self.task.positive else by_unit.swapped()
                )
            return swapped
        of_class = self.changed(partial(_one_class, index, self.task), task)
        if task.has_scores:
            of_class.ranked = self.class_scores, index
        if task.has_predictions and self.task.kind != "binary":
            squares = self.outcome_squares.pick(index) if self.weighted else None
            of_class.cells = Cells.binary(self.outcomes.pick(index), squares)
        return of_class

    @cached_property
    def top_score(self) -> Sample:
        """With a score for each class: each row's highest, against whether that class is true."""
        return self.changed(_top_score, self.task.of_top_score())

    def at_threshold(self, threshold: Cut) -> Sample:
        change = partial(replace, given_pred=None, threshold=threshold)
        cut = self.changed(change, self.task.cut_at(threshold))
        if self.task.positive is None:
            cut.class_scores = self.class_scores
        else:
            cut.ranked = self.ranked
        return cut

    def at_prevalence(self, prevalence: float, factor: float) -> Sample:
        """The sample with the negatives' weight scaled to give this prevalence."""
        return self.changed(
            lambda rows: rows.scaled(np.where(rows.positive, 1.0, factor)),
            replace(self.task, prevalence=prevalence),
            weighted=True,
            fixed_prevalence=True,
        )

    @property
    def slice_columns(self) -> tuple[str, ...]:
        return tuple(role.key for role in self.group_values if role.name == "by")

    def slices(self, column: str) -> dict[Label, Sample]:
        return self.groups(ColumnRole("by", column))

    def groups(self, role: ColumnRole) -> dict[Label, Sample]:
        """The sample of each value of a column, in order. They keep the columns of other roles."""
        values = self.group_values[role]
        others = {
            other: held for other, held in self.group_values.items() if other.name != role.name
        }
        split = grouping.split(self.chunks, role, len(values)) if self.design.length else ()
        parts = {values[group.code]: self._of_group(group, others) for group in split}
        if self.all_rows is None or role not in self.everyone.group_values:
            return parts
        return {
            value: self._among(parts.get(value), everyone, others)
            for value, everyone in self.everyone.groups(role).items()
        }

    def _among(
        self, part: Sample | None, everyone: Sample, others: Mapping[ColumnRole, Any]
    ) -> Sample:
        """A group's labelled rows, if it has any, with all its rows."""
        if part is None:
            no_rows = self.chunks.pick([0]).view(lambda rows: rows.take(slice(0)))
            part = self._of_group(grouping.Group(0, no_rows, 0, 0), others)
            part.unlabelled = NONE_LABELLED
        elif (strata := self.design.strata) is not None and strata.rows is not None:
            part.unlabelled = unlabelled_among(everyone.chunks, self.task, strata)
        return replace(part, all_rows=lambda: everyone, counts_all_rows=True)

    @cached_property
    def gathered(self) -> Sample:
        """The sample with all its rows in memory, as resampling needs them."""
        rows = Rows.join(list(self.chunks.collect(lambda rows: rows)))
        return replace(self, design=replace(self.design, rows=Chunks.of(rows)))

    @property
    def can_gather(self) -> bool:
        scores = len(self.task.labels) if self.task.positive is None and self.task.has_scores else 1
        return (
            len(self.chunks) == 1 or self.design.length * scores <= self.chunks.store.chunk_length
        )

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.chunks.in_memory:
            raise InputError(
                "This evaluation cannot be pickled, since its rows lie in temporary files or on a "
                "cluster. Keep its to_dict() instead."
            )
        all_rows = self.all_rows and partial(_itself, self.everyone)
        held = self.task, self.design, self.rows, self.group_values, self.unit_numbers
        return Sample, (*held, all_rows, self.unlabelled, self.counts_all_rows)

    def _where_known(self, index: int) -> Sample:
        def known(rows: Rows) -> Rows:
            assert rows.known is not None
            return rows.take(np.flatnonzero(rows.known[:, index]))

        rows = self.chunks.view(known)
        sizes = np.array(list(rows.collect(_sizes)))
        if not sizes.any():
            raise InputError(
                f"Here every cell of {quote(self.task.labels[index])} is ignored, so it has no "
                "figures of its own. Ask for another label."
            )
        filled = rows.pick(np.flatnonzero(sizes[:, 0]).tolist())
        return self._of_group(grouping.Group(0, filled, *sizes.sum(0).tolist()), self.group_values)

    def _of_group(self, group: grouping.Group, others: Mapping[ColumnRole, Any]) -> Sample:
        rows, numbers = group.rows, None
        if self.design.unit_count and not group.length:
            numbers = np.empty(0, np.intp)
        elif self.design.unit_count:
            codes, numbers = units.numbered(rows.view(lambda chunk: chunk.units))
            rows = rows.view(lambda chunk, codes: replace(chunk, units=codes), codes)
        strata = self.design.strata and self.design.strata.of_units(numbers)
        unit_count = 0 if numbers is None else len(numbers)
        design = Design(rows, group.length, self.weighted, unit_count, strata=strata)
        return Sample(self.task, design, group.row_count, others, numbers)

    @cached_property
    def class_totals(self) -> Array:
        """Each class's weight and squared weight."""
        size = len(self.task.labels)
        if self.task.has_predictions:
            return np.array([self.outcomes.positives, self.outcome_squares.positives])[:, :size]
        return self.design.class_totals(size)

    def _label_outcomes(self, amounts: Callable[[Rows], Array | None]) -> Outcomes:
        def of_chunk(rows: Rows) -> Array:
            given = amounts(rows)
            weights = np.ones(len(rows), np.int64) if given is None else given
            return np.array(outcomes_by_label(rows, weights))

        return Outcomes(*self.chunks.sum(of_chunk))

    @property
    def has_two_by_two(self) -> bool:
        """Whether the positive class's four counts are the whole matrix."""
        task = self.task
        sided = task.positive is not None and len(task.labels) == 2
        return sided and task.has_predictions and not task.allows_invalid

    def _unit_patterns(self, flagged: Callable[[Any], Array]) -> UnitOutcomes:
        if self.weighted or self.unit_weights.max() >= RADIX:
            return UnitOutcomes(self._by_unit(flagged))
        digits = self.chunks.view(
            lambda r: _looked_up(DIGIT_VALUES, RowValues(outcome_codes, r.positive, flagged(r)))
        )
        return UnitOutcomes.of_digits(self.design.unit_totals(digits))

    def _by_unit(self, flagged: Callable[[Any], Array]) -> Outcomes:
        count = self.design.unit_count

        def of_chunk(rows: Rows) -> Array:
            assert rows.units is not None
            cells = outcome_codes(rows.positive, flagged(rows)) * np.intp(count) + rows.units
            totals = np.zeros(4 * count)
            ones = np.broadcast_to(1.0, len(rows))
            _kernels.add_at(totals, cells, ones if rows.weights is None else rows.weights)
            return totals

        return Outcomes(*self.chunks.sum(of_chunk).reshape(4, -1))


def count_cells(
    chunks: Chunks[Rows],
    size: int,
    pairs: Callable[..., tuple[Array, Array]],
    *aligned: Chunks[Any],
) -> Cells:
    """The weight of each pair of codes, both below `size`, that the rows have."""

    def of_chunk(rows: Rows, *others: Any) -> Cells:
        return Cells.count(size, *pairs(rows, *others), rows.weights, rows.given_squares)

    def merge(parts: list[Cells]) -> Cells:
        same = np.arange(size)
        return Cells.merge(size, [(part, same) for part in parts])

    return chunks.reduce(of_chunk, merge, lambda cells: len(cells.weights), *aligned)


def _looked_up(values: Array, codes: Sliceable) -> RowValues:
    return RowValues(partial(_kernels.take, values), codes)


def _itself(sample: Sample) -> Sample:
    return sample


def _is_predicted(index: int | None, rows: Rows) -> Array:
    return rows.pred == index


def _class_and_unit(rows: Rows) -> tuple[Array, Array]:
    assert rows.units is not None
    return rows.true, rows.units


def _other_positive(index: int, task: Task, rows: Rows) -> Rows:
    pred = rows.pred if task.has_predictions else None
    scores = rows.scores if task.has_scores else None
    return replace(rows, given_pred=pred, scores=scores, positive_class=index)


def _one_class(index: int, task: Task, rows: Rows) -> Rows:
    scores = None if rows.scores is None else rows.scores[:, index]
    if task.kind == "binary":
        return replace(rows, given_pred=rows.pred, scores=scores, positive_class=index)
    pred = None
    if task.has_predictions:
        pred = rows.pred == index if rows.pred.ndim == 1 else rows.pred[:, index].copy()
    return rows.as_binary(rows.members(index), pred, scores)


def _sizes(rows: Rows) -> tuple[int, int]:
    return len(rows), len(rows) if rows.counts is None else int(rows.counts.sum())


def _top_score(rows: Rows) -> Rows:
    if CONFIDENCE in rows.others:
        return rows.as_binary(rows.pred == rows.true, None, rows.others[CONFIDENCE])
    assert rows.scores is not None
    by_scores = rows.given_pred is None and rows.threshold is None
    top = rows.pred if by_scores else best_columns(rows.scores)
    return rows.as_binary(top == rows.true, None, rows.scores.max(axis=1))
