"""The public summary of one score against a binary truth."""

from __future__ import annotations

from typing import Any

import numpy as np

from truepos._data.arguments import Column, LabelLike
from truepos._data.clean import clean
from truepos._data.containers.arrays import array_batch
from truepos._data.containers.batches import as_batches
from truepos._data.containers.columns import label_column, number_column
from truepos._data.labels import classes as naming
from truepos._data.labels.vocabulary import with_read_labels
from truepos._data.rows import squares_of
from truepos._errors import InputError, listing, option, quote
from truepos._summaries.tally import Tally
from truepos._summaries.tiers import tiered
from truepos._types import Array, Label, MissingPolicy


class ScoreCounts:
    """Each distinct score with the weight of its positive and negative rows.

    Summaries add up with `+` and `sum`, so rows can be counted a batch at a time. `ScoreCounts()`
    is the empty one, and `evaluate(summary)` gives the intervals and the report.

    Example:
        >>> from truepos import ScoreCounts
        >>> total = ScoreCounts()
        >>> for truth, scores in [([0, 1], [0.2, 0.9]), ([1, 1], [0.2, 0.9])]:
        ...     total += ScoreCounts.from_scores(truth, scores)
        >>> total.scores.tolist(), total.positives.tolist(), total.negatives.tolist()
        ([0.9, 0.2], [2, 1], [0, 1])
        >>> total.pos_label
        1
    """

    __slots__ = ("_negative", "_parts", "_positive", "_rows")

    def __init__(self) -> None:
        self._parts: tuple[Tally, ...] = ()
        self._positive: Label | None = None
        self._negative: Label | None = None
        self._rows = 0

    @classmethod
    def from_scores(
        cls,
        y_true: Column,
        y_score: Column,
        *,
        pos_label: LabelLike | None = None,
        sample_weight: Column | None = None,
        counts: Column | None = None,
        missing: MissingPolicy = "raise",
    ) -> ScoreCounts:
        """Counts one score against a binary truth. A batch may be empty, or of one class.

        Args:
            y_true: The true labels.
            y_score: The scores. A higher one is more positive.
            pos_label: The positive class. It is inferred for booleans, {0, 1} and {-1, 1}.
            sample_weight: Sampling weights.
            counts: How many times each row is repeated.
            missing: `"drop"` leaves out the rows that have a missing value.

        Returns:
            The `ScoreCounts`.

        Raises:
            InputError: There are more than two classes or more than one score, the positive class
                is not known, or a value is missing.

        Example:
            >>> import truepos
            >>> truepos.ScoreCounts.from_scores([0, 1, 1], [0.2, 0.9, 0.9])
            <ScoreCounts of 3 rows, 2 distinct scores>
        """
        y_true, y_score = as_batches(y_true, "y_true"), as_batches(y_score, "y_score")
        sample_weight = as_batches(sample_weight, "sample_weight")
        counts = as_batches(counts, "counts")
        scored = {
            "truth": label_column(y_true, "y_true"),
            "score": number_column(y_score, "y_score"),
        }
        batch = array_batch(scored | {"weight": sample_weight, "counts": counts})
        rows = clean(with_read_labels(batch), missing)
        summary = cls()
        if not rows.rows and not rows.weightless:
            return summary
        truth, scores = rows.require_rows().batch.single("truth"), rows.batch.single("score").values
        if scores.ndim != 1:
            raise InputError(
                f"y_score has {scores.shape[1]} columns. Give the positive class's column, "
                "or use truepos.evaluate for several classes."
            )
        found = naming.sorted_labels({"y_true": naming.used_values(truth)})
        summary._positive = positive = _positive_class(found, pos_label)
        summary._negative = next((label for label in found if label != positive), None)
        is_positive = naming.recode(truth, [positive]) == 0
        squares = squares_of(rows.weights, rows.given_squares)
        summary._parts = (Tally.count(is_positive, scores, rows.weights, squares),)
        summary._rows = rows.rows
        return summary

    @property
    def scores(self) -> Array:
        """The distinct scores, from the highest down."""
        return _read_only(self._tally.scores)

    @property
    def positives(self) -> Array:
        """The weight of the positive rows at each score."""
        return _read_only(self._tally.positives)

    @property
    def negatives(self) -> Array:
        """The weight of the negative rows at each score."""
        return _read_only(self._tally.negatives)

    @property
    def pos_label(self) -> Label | None:
        """The positive class; None while the summary is empty."""
        return self._positive

    def __add__(self, other: ScoreCounts) -> ScoreCounts:
        if not isinstance(other, ScoreCounts):
            return NotImplemented
        total = ScoreCounts()
        total._positive = _agreed("positive", self._positive, other._positive)
        total._negative = _agreed("negative", self._negative, other._negative)
        total._rows = self._rows + other._rows
        total._parts = tiered(self._parts + other._parts, lambda p: len(p.scores), Tally.merge)
        return total

    def __radd__(self, other: int) -> ScoreCounts:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ScoreCounts):
            return NotImplemented
        return all(map(np.array_equal, self._tally[:3], other._tally[:3]))

    def __repr__(self) -> str:
        return f"<ScoreCounts of {self._rows:,} rows, {len(self.scores):,} distinct scores>"

    @property
    def _tally(self) -> Tally:
        if not self._parts:
            return Tally(np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))
        self._parts = (Tally.merge(self._parts),)
        return self._parts[0]


def _positive_class(found: tuple[Label, ...], pos_label: Any) -> Label:
    if len(found) > 2:
        raise InputError(
            f"y_true has {len(found):,} classes ({listing(found)}), but one score ranks two. "
            "Give a binary truth, or use truepos.evaluate with a score column for each class."
        )
    if pos_label is None:
        if (pair := naming.inferred_pair(found)) is None:
            raise naming.unnamed_positive(found)
        return pair[1]
    positive = naming.given_positive(pos_label, found)
    if positive not in found and len(found) == 2:
        raise naming.unknown_positive(positive, found)
    naming.sorted_labels({"y_true": found, option("pos_label"): [positive]})
    return positive


def _agreed(role: str, first: Label | None, second: Label | None) -> Label | None:
    if first is not None and second is not None and first != second:
        raise InputError(
            f"These summaries have different {role} classes, {quote(first)} and {quote(second)}. "
            "Count every batch with the same two labels and pos_label."
        )
    return second if first is None else first


def _read_only(values: Array) -> Array:
    view = values.view()
    view.flags.writeable = False
    return view
