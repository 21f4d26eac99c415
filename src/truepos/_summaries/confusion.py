"""The public confusion matrix."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal

import numpy as np

from truepos import _kernels
from truepos._data.arguments import Column, Columns, LabelLike
from truepos._data.batch import Batch
from truepos._data.clean import check_total_count, clean
from truepos._data.containers.arrays import array_batch
from truepos._data.containers.batches import as_batches
from truepos._data.containers.columns import label_column
from truepos._data.labels import classes as naming
from truepos._data.labels.vocabulary import with_read_labels
from truepos._data.matrix.typed import typed_matrix
from truepos._errors import InputError, UnknownKeyError, listing, option, quote
from truepos._limits import MAX_DENSE_CLASSES
from truepos._summaries.cells import Cells
from truepos._summaries.labelled import Labelled
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.tiers import tiered
from truepos._types import Array, Label, MissingPolicy

# Smaller matrices are added at once, and larger ones when they are read.
_CELLS_WORTH_WAITING = 2**12


class ConfusionMatrix:
    """The weight of each (true, predicted) pair of classes. Rows are the truth.

    `cm[true, predicted]` is one cell, by its labels, and `numpy.asarray(cm)` is the dense table.
    Matrices add up with `+` and `sum`, so rows can be counted a batch at a time. `evaluate(cm)`
    gives the intervals and the report.

    Args:
        matrix: A square table with the truth in rows. One with fractions holds weights, so its
            figures have no intervals. A pandas frame whose rows and columns name classes, as
            `pandas.crosstab` gives, is read by those names.
        labels: The classes of the rows and columns. By default they are numbered from 0.
        pos_label: The positive class of two.

    Raises:
        InputError: The table is not square, holds a negative number, or does not fit `labels`.

    Example:
        >>> import truepos
        >>> cm = truepos.ConfusionMatrix([[8, 2], [1, 4]], labels=["cat", "dog"])
        >>> cm.labels, cm.pos_label, cm["cat", "dog"], (cm + cm).total
        (('cat', 'dog'), None, 2, 30)
        >>> cm.true_totals.tolist(), cm.predicted_totals.tolist()
        ([10, 5], [9, 6])
        >>> cm.tp.tolist(), cm.fp.tolist(), cm.fn.tolist(), cm.tn.tolist()
        ([8, 4], [1, 2], [2, 1], [4, 8])
    """

    __slots__ = ("_named_positive", "_parts", "_rows")
    _parts: tuple[Labelled, ...]

    def __init__(
        self,
        matrix: Columns,
        labels: Iterable[LabelLike] | None = None,
        *,
        pos_label: LabelLike | None = None,
    ) -> None:
        table, names = typed_matrix(matrix, labels)
        counted = table.dtype.kind == "i"
        cells = Cells.from_dense(table, None if counted else np.full(table.shape, np.nan))
        self._fill(cells, names, int(table.sum()) if counted else None, pos_label)

    @classmethod
    def from_labels(
        cls,
        y_true: Column,
        y_pred: Column,
        *,
        labels: Iterable[LabelLike] | None = None,
        pos_label: LabelLike | None = None,
        sample_weight: Column | None = None,
        counts: Column | None = None,
        missing: MissingPolicy = "raise",
    ) -> ConfusionMatrix:
        """Counts rows of true and predicted labels.

        Args:
            y_true: The true labels.
            y_pred: The predicted labels.
            labels: The classes, in order. Rows of any other class are left out, where `evaluate`
                refuses them. An empty batch needs `labels`.
            pos_label: The positive class of two.
            sample_weight: Sampling weights.
            counts: How many times each row is repeated.
            missing: `"drop"` leaves out the rows that have a missing value.

        Returns:
            The `ConfusionMatrix`.

        Raises:
            InputError: The lengths differ, a value is missing, or the values are not labels.

        Example:
            >>> import truepos
            >>> truepos.ConfusionMatrix.from_labels(["a", "b", "b"], ["a", "b", "a"])
            ConfusionMatrix([[1, 0], [1, 1]], labels=['a', 'b'])
        """
        names = None if labels is None else naming.given_labels(labels)
        y_true, y_pred = as_batches(y_true, "y_true"), as_batches(y_pred, "y_pred")
        sample_weight = as_batches(sample_weight, "sample_weight")
        counts = as_batches(counts, "counts")
        plain = sample_weight is None and counts is None and missing in ("raise", "drop")
        counted = _count_integers(y_true, y_pred) if plain else None
        if counted is None:
            labelled = {
                "truth": label_column(y_true, "y_true"),
                "pred": label_column(y_pred, "y_pred"),
            }
            batch = array_batch(labelled | {"weight": sample_weight, "counts": counts})
            counted = _count_batch(batch, missing, names)
        cells, found, rows = counted
        if names is not None and names != found:
            naming.sorted_labels({"y_true": found, "labels": names})
            cells = Cells.merge(len(names), [(cells, naming.places_in(names, found))])
            rows = int(cells.weights.sum()) if cells.squares is None else rows
        return cls._of(cells, names or found, rows, pos_label)

    @classmethod
    def from_binary(cls, *, tp: float, fp: float, fn: float, tn: float) -> ConfusionMatrix:
        """Makes a matrix of four counts.

        Args:
            tp: The true positives.
            fp: The false positives.
            fn: The false negatives.
            tn: The true negatives.

        Returns:
            A `ConfusionMatrix` whose labels are 0 and 1, with 1 as the positive class.

        Raises:
            InputError: A count is negative, or is not a finite number.

        Example:
            >>> import truepos
            >>> truepos.ConfusionMatrix.from_binary(tp=60, fp=20, fn=40, tn=880)
            ConfusionMatrix([[880, 20], [40, 60]], labels=[0, 1])
        """
        for name, count in {"tp": tp, "fp": fp, "fn": fn, "tn": tn}.items():
            if not isinstance(count, int | float | np.number) or not 0 <= count < np.inf:
                raise InputError(
                    f"{option(name)} is {quote(count)}. Give a count that is not negative."
                )
        return cls([[tn, fp], [fn, tp]])

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the rows and columns."""
        return self._labels

    @property
    def pos_label(self) -> Label | None:
        """The positive class: as named, or inferred for booleans, {0, 1} and {-1, 1}."""
        if self._named_positive is not None:
            return self._named_positive
        pair = naming.inferred_pair(self._labels)
        return pair[1] if pair else None

    @property
    def total(self) -> float:
        """The weight of all rows; their number, without weights."""
        return self._cells.weights.sum().item()

    @property
    def true_totals(self) -> Array:
        """Each row's total: the support of each class."""
        return self._outcomes.positives

    @property
    def predicted_totals(self) -> Array:
        """Each column's total."""
        return self._outcomes.flagged

    @property
    def tp(self) -> Array:
        """True positives of each class against the rest."""
        return self._outcomes.tp.copy()

    @property
    def fp(self) -> Array:
        """False positives of each class against the rest."""
        return self._outcomes.fp.copy()

    @property
    def fn(self) -> Array:
        """False negatives of each class against the rest."""
        return self._outcomes.fn.copy()

    @property
    def tn(self) -> Array:
        """True negatives of each class against the rest."""
        return self._outcomes.tn.copy()

    def to_numpy(self, normalize: Literal["true", "pred", "all"] | None = None) -> Array:
        """The dense matrix, or its shares.

        Args:
            normalize: Gives shares of each row (`"true"`), of each column (`"pred"`) or of `"all"`.
                A share of an empty row or column is NaN.

        Returns:
            An array with the truth in rows. With `invalid="wrong"`, one more column holds the
            invalid answers, whose label elsewhere is None.

        Raises:
            InputError: There are too many classes for a dense table, or `normalize` is not valid.

        Example:
            >>> import truepos
            >>> cm = truepos.ConfusionMatrix([[8, 2], [1, 4]], labels=["cat", "dog"])
            >>> cm.to_numpy("true").tolist()
            [[0.8, 0.2], [0.2, 0.8]]
        """
        if len(self._labels) > MAX_DENSE_CLASSES:
            raise InputError(
                f"A dense matrix of {len(self._labels):,} classes is past the limit of "
                f"{MAX_DENSE_CLASSES:,}. Use most_confused(), or index single cells."
            )
        table = self._cells.dense()
        if normalize is None:
            return table
        axes = {"true": 1, "pred": 0, "all": None}
        if normalize not in axes:
            raise InputError(
                f'normalize is {quote(normalize)}. Use "true" (by row), "pred" (by column) '
                'or "all".'
            )
        with np.errstate(invalid="ignore"):
            return table / table.sum(axis=axes[normalize], keepdims=True)

    def most_confused(self, limit: int = 10) -> list[tuple[Label, Label, float]]:
        """The largest mistakes.

        Args:
            limit: The most to give.

        Returns:
            `(true, predicted, weight)` for each, the largest first and ties in the labels' order.

        Raises:
            InputError: `limit` is not a whole number from 0 up.

        Example:
            >>> import truepos
            >>> cm = truepos.ConfusionMatrix([[8, 2], [1, 4]], labels=["cat", "dog"])
            >>> cm.most_confused(1)
            [('cat', 'dog', 2)]
        """
        if not isinstance(limit, Integral) or limit < 0:
            raise InputError(f"limit is {quote(limit)}. Give a whole number from 0 up.")
        cells = self._cells
        wrong = np.flatnonzero(cells.true != cells.pred)
        largest = wrong[np.argsort(-cells.weights[wrong], kind="stable")[:limit]]
        answers: tuple[Any, ...] = (*self._labels, None)
        return [
            (self._labels[cells.true[i]], answers[cells.pred[i]], cells.weights[i].item())
            for i in largest
        ]

    def __getitem__(self, pair: tuple[LabelLike, LabelLike | None]) -> float:
        """`cm[true_label, predicted_label]`."""
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError("Index a matrix by two labels: cm[true, predicted].")
        true, pred = map(self._place, pair)
        cells = self._cells
        return cells.weights[(cells.true == true) & (cells.pred == pred)].sum().item()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_numpy(), dtype)

    def __add__(self, other: ConfusionMatrix) -> ConfusionMatrix:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        both = (self, other)
        if any(part.cells.has_invalid for cm in both for part in cm._parts):
            raise InputError(
                "A matrix with a column of invalid answers does not add. Evaluate all the rows "
                "together, as an iterable of batches in data=."
            )
        named = {cm._named_positive for cm in both} - {None}
        if len(named) > 1:
            raise InputError(
                f"These matrices have different positive classes, {listing(list(named))}. "
                "Give both the same pos_label."
            )
        rows = None if self._rows is None or other._rows is None else self._rows + other._rows
        check_total_count(None, "The matrix", rows or 0)
        parts = self._parts + other._parts
        if named or sum(map(Labelled.size, parts)) < _CELLS_WORTH_WAITING:
            return self._of(*Labelled.merge(parts), rows, next(iter(named), None))
        # Text beside numbers is refused now, and not when the sum is read.
        Labelled.joint_labels([parts[0].labels[:1], parts[-1].labels[:1]])
        total = self._of(*parts[0], rows)
        total._parts = tiered(parts, Labelled.size, Labelled.merge)
        return total

    def __radd__(self, other: int) -> ConfusionMatrix:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return self._labels == other._labels and all(
            np.array_equal(getattr(self._cells, part), getattr(other._cells, part))
            for part in ("true", "pred", "weights")
        )

    def __repr__(self) -> str:
        if len(self._labels) > 12:
            return f"<ConfusionMatrix of {len(self._labels):,} classes, total {self.total:,}>"
        named = "" if self._named_positive is None else f", pos_label={self._named_positive!r}"
        return f"ConfusionMatrix({self.to_numpy().tolist()}, labels={list(self._labels)}{named})"

    @property
    def _whole(self) -> Labelled:
        if len(self._parts) > 1:
            self._parts = (Labelled.merge(self._parts),)
        return self._parts[0]

    @property
    def _cells(self) -> Cells:
        return self._whole.cells

    @property
    def _outcomes(self) -> Outcomes:
        return self._cells.of_classes(self._cells.outcomes)

    @property
    def _labels(self) -> tuple[Label, ...]:
        return self._whole.labels

    @classmethod
    def _of(
        cls, cells: Cells, labels: tuple[Label, ...], rows: int | None, pos_label: Any = None
    ) -> ConfusionMatrix:
        matrix = cls.__new__(cls)
        matrix._fill(cells, labels, rows, pos_label)
        return matrix

    def _fill(
        self, cells: Cells, labels: tuple[Label, ...], rows: int | None, pos_label: Any
    ) -> None:
        self._parts = (Labelled(cells, labels),)
        self._rows = rows
        positive = None if pos_label is None else naming.given_positive(pos_label, labels)
        # A batch may hold the negative class alone.
        if positive is not None and positive not in labels and len(labels) > 1:
            raise naming.unknown_positive(positive, labels)
        self._named_positive = positive

    def _place(self, label: Any) -> int:
        if label is None and self._cells.has_invalid:
            return len(self._labels)
        if label not in self._labels:
            raise UnknownKeyError(
                f"There is no class {quote(label)}. The classes are {listing(self._labels)}."
            )
        return self._labels.index(label)


def _count_integers(y_true: Any, y_pred: Any) -> tuple[Cells, tuple[Label, ...], int] | None:
    """One pass over two arrays of small integers; None for any other input."""
    arrays = (y_true, y_pred)
    if not all(type(a) is np.ndarray and a.ndim == 1 and a.dtype.kind in "biu" for a in arrays):
        return None
    if len(y_true) != len(y_pred) or not (found := _kernels.count_integer_pairs(*arrays, None)):
        return None
    low, table = found
    seen = np.flatnonzero(table.any(axis=0) | table.any(axis=1))
    kind = bool if y_true.dtype == y_pred.dtype == bool else int
    labels = tuple(kind(low + place) for place in seen.tolist())
    return Cells.from_dense(table[np.ix_(seen, seen)]), labels, len(y_true)


def _count_batch(
    batch: Batch, missing: MissingPolicy, names: tuple[Label, ...] | None
) -> tuple[Cells, tuple[Label, ...], int]:
    rows = clean(with_read_labels(batch, names or ()), missing)
    if names is None or rows.weightless:
        rows.require_rows()
    columns = rows.batch.single("truth"), rows.batch.single("pred")
    true, pred = (naming.used_values(column) if rows.rows else [] for column in columns)
    if names is None:
        naming.refuse_scores_as_labels("y_pred", pred, true)
        naming.refuse_scores_as_labels("y_true", true, true)
    found = naming.sorted_labels({"y_true": true, "y_pred": pred}) or names or ()
    true_codes, pred_codes = (naming.recode(column, found) for column in columns)
    cells = Cells.count(len(found), true_codes, pred_codes, rows.weights, rows.given_squares)
    return cells, found, rows.rows
