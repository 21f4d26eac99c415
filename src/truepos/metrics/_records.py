"""The kinds of metric record. A kind says which summary its formula takes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from truepos._data.arguments import LabelLike
from truepos._data.clean import no_rows_error
from truepos._data.inference.tasks import not_probabilities
from truepos._errors import InputError, listing, option, quote
from truepos._summaries.cells import Cells
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.outcomes import Outcomes, over_classes
from truepos._summaries.ranking import Block, Ranking
from truepos._summaries.score_counts import ScoreCounts
from truepos._types import Array
from truepos.metrics._interval_traits import Family, Form

Average: TypeAlias = Literal["macro", "micro", "weighted", "samples", "ovo"]
# How far a metric moves when one unit of weight is added at each score: (positive, negative).
Influence: TypeAlias = Callable[[Block], tuple[Array, Array]]


class Fraction(NamedTuple):
    """A formula's result, kept apart so that 0/0 is handled in one place."""

    numerator: Any
    denominator: Any

    def divided(self) -> Array:
        with np.errstate(all="ignore"):
            return np.true_divide(self.numerator, self.denominator)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Metric:
    """One measure of a classifier, such as `metrics.recall`.

    `truepos.metrics` has one for each key in docs/metrics.md that holds no number. Index an
    evaluation with it, or call it on a summary for a plain float. `help(metrics.recall)` explains
    it.

    Attributes:
        key: Its name in `ev[key]`, on the command line and in JSON.
        title: Its name in a report.
        description: What it measures, in one plain sentence.
        formula: How it is computed.
        use: When to use it.
        misleads: When it misleads.
        aliases: Other names that are accepted for the key.
        range: Its lowest and highest possible values.
        better: `"higher"`, `"lower"`, or None if neither is better.

    Example:
        >>> from truepos import metrics
        >>> metrics.recall.formula, metrics.recall.better
        ('TP / (TP + FN)', 'higher')
    """

    key: str
    title: str
    description: str
    formula: str
    use: str
    misleads: str
    aliases: tuple[str, ...] = ()
    range: tuple[float, float] = (0.0, 1.0)
    better: Literal["higher", "lower"] | None = "higher"
    # The members above are public. The rest, and the subclasses, are the package's.
    # The interval methods in _analysis/intervals/records.py say by these which metrics they suit.
    interval_form: Form = Form.WILSON
    interval_family: Family | None = None
    # The shares of the positives and of the negatives that it compares.
    class_parts: tuple[float, float] = (1.0, 1.0)
    # Why the value can be 0/0, or infinite: the end of "undefined because ...".
    undefined: str = "there are no rows"
    infinite: str = "the denominator is zero"
    needs_probabilities: bool = False
    # The one kind of task that it is for, if it is not for binary and multiclass ones.
    task: Literal["multilabel", "clustering"] | None = None
    # Whether a report lists it without being asked.
    listed: bool = True
    # It says nothing, and is not listed, with fewer classes than this.
    fewest_classes: int = 0
    # Whether it is hits among trials.
    proportion: bool = False
    # Whether it is a mean over (positive, negative) pairs, so that DeLong's variance applies.
    pairwise: bool = False
    # The metric of which it is this many times, plus a constant. They share their tests and sums.
    multiple_of: tuple[ScoreMetric, float] | None = None
    # Whether it depends on the order of the classes.
    needs_order: bool = False

    @property
    def worst(self) -> float:
        """The end of its range that is worse; NaN if neither is."""
        return np.nan if self.better is None else self.range[self.better == "lower"]

    @property
    def needs_class_scores(self) -> bool:
        """Whether it needs a score for each of several classes."""
        return False

    @property
    def needs_scores(self) -> bool:
        return False

    @property
    def is_row_mean(self) -> bool:
        """Whether it is a mean over all rows, so that parts' values average to the whole's."""
        return False

    @property
    def rate(self) -> Rate | None:
        """Its formula in the four counts at one threshold, if it has one."""
        return None

    @property
    def unaveraged(self) -> Metric:
        return self

    @property
    def averaging(self) -> Average | None:
        """How it is averaged over classes or rows, if it is."""
        return None

    @property
    def of_class_scores(self) -> Metric:
        """The record that computes it from a score for each class."""
        return self

    def __call__(
        self,
        summary: ConfusionMatrix | ScoreCounts,
        *,
        average: Literal["macro", "micro", "weighted"] | None = None,
        pos_label: LabelLike | None = None,
    ) -> float:
        """The value alone, with no interval.

        Top-k accuracy, averages of score metrics and multilabel metrics need the rows, and so an
        evaluation.

        Args:
            summary: A `ConfusionMatrix` for a metric of labels, or `ScoreCounts` for one of scores.
            average: How to average a figure of one class over all classes.
            pos_label: The class that such a figure is of, in place of an average. The default is
                the summary's positive class.

        Returns:
            The value, or NaN where it is undefined.

        Raises:
            InputError: The summary does not hold what the metric needs, or an option does not
                apply.

        Example:
            >>> from truepos import ConfusionMatrix, metrics
            >>> cm = ConfusionMatrix([[880, 20], [40, 60]], labels=["well", "ill"])
            >>> metrics.recall(cm, pos_label="ill"), round(metrics.recall(cm, average="macro"), 3)
            (0.6, 0.789)
        """
        raise InputError(
            f"{self.key} needs the rows themselves. Use truepos.evaluate(...)[{quote(self.key)}]."
        )

    def __init_subclass__(cls) -> None:
        # help() is headed by this name, and to users every record is a Metric.
        cls.__name__ = "Metric"

    def __dir__(self) -> list[str]:
        facts = [field.name for field in fields(Metric)]
        return facts[: facts.index("better") + 1]

    def __repr__(self) -> str:
        return f"<Metric {self.key}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rate(Metric):
    """A formula in one class's TP, FP, FN and TN. With `whole`, in those of every class."""

    fraction: Callable[[Outcomes], Fraction]
    whole: bool = False
    # What an invalid answer is to it. With two classes, "passed" is right for a figure of the
    # positive class, "flagged" for one of the negative, and "wrong" for one of both. With any
    # number, it may be a "class" that no row has, or stand "apart" from the classes.
    invalid_as: Literal["passed", "flagged", "wrong", "class", "apart"] = "passed"

    @property
    def is_row_mean(self) -> bool:
        return self.proportion and self.whole

    @property
    def rate(self) -> Rate:
        return self

    def each(self, outcomes: Outcomes) -> Array:
        """The value for each of an array of binary problems."""
        if not self.whole:
            return self.fraction(outcomes.as_floats()).divided()
        values = self.overall(outcomes.both_classes())
        return values.real[0] + 1j * values.imag.sum(0) if values.dtype.kind == "c" else values[0]

    def in_mean(self, outcomes: Outcomes) -> Array:
        """What each class or row counts for in a mean: its value, unless the model left it none.

        Such a class counts as the worst, since leaving it out would reward a model for ignoring it.
        """
        values = self.each(outcomes)
        if not (undefined := np.isnan(values.real)).any():
            return values
        return np.where(undefined & ~np.isnan(self.each(outcomes.flawless())), self.worst, values)

    def overall(self, outcomes: Outcomes, average: Average | None = None) -> Array:
        """One value for all classes, keeping their axis. An average skips those with no value."""
        counts = outcomes.as_floats()
        if average is None:
            return self.fraction(counts).divided()
        if average == "micro":
            return self.fraction(Outcomes(*map(over_classes, counts))).divided()
        shares = counts.positives if average == "weighted" else None
        return mean_over_classes(self.in_mean(counts), shares).divided()

    def __call__(self, summary: Any, *, average: Any = None, pos_label: Any = None) -> float:
        outcomes = _cells_of(self, summary).outcomes
        if average not in (None, "macro", "micro", "weighted"):
            raise InputError(f'average is {quote(average)}. Use "macro", "micro" or "weighted".')
        if average is not None and (self.whole or pos_label is not None):
            raise InputError(f"Here {self.key} is one figure, not an average. Leave average out.")
        if average is not None or (self.whole and pos_label is None):
            return float(self.overall(outcomes, average)[0])
        positive = summary.pos_label if pos_label is None else pos_label
        if positive is None:
            raise InputError(
                f"{self.key} is a figure for one class, and the classes are "
                f"{listing(summary.labels)}. Name one, as in "
                f'{option("pos_label", summary.labels[-1])}, or pass average="macro".'
            )
        if pos_label is None and positive not in summary.labels:
            return float(self.each(Outcomes(*np.array([0, 0, 0, summary.total]))))
        return float(self.each(outcomes.pick(summary._place(positive))))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CellMetric(Metric):
    """A formula in every cell's weight. Weights may have a first axis of replicates."""

    value: Callable[[Cells, Array], Array]
    gradient: Callable[[Cells], Array]
    # How far noise alone may have raised the value.
    bias: Callable[[Cells], float] | None = None

    def __call__(self, summary: Any, *, average: Any = None, pos_label: Any = None) -> float:
        _refuse_options(self, average, pos_label)
        cells = _cells_of(self, summary)
        if not len(cells.weights):
            return np.nan
        with np.errstate(all="ignore"):
            return float(self.value(cells, cells.weights.astype(np.float64)))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RowMetric(Metric):
    """The mean of a value that each row has.

    That comes from its true class and its class scores or, in a multilabel task, from its true
    and predicted labels.
    """

    of_rows: Callable[[Array, Array], Array]
    # For top-k accuracy, its k. A ranked list of so many classes then serves in place of scores.
    top_classes: int = 0

    @property
    def needs_scores(self) -> bool:
        return self.task is None

    @property
    def needs_class_scores(self) -> bool:
        return self.needs_scores

    @property
    def is_row_mean(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ScoreMetric(Metric):
    """A formula in one score's ranking."""

    value: Callable[[Ranking], Any]
    influence: Callable[[Ranking, float], Influence]
    # A kernel that gives the value from rows (positive, scores, weights) without a tally.
    direct: Callable[[Array, Array, Array | None], float] | None = None
    # The value and its variance over independent rows, from sums that all metrics share. It is
    # the fast twin of `value` and `influence`, which define the metric. It serves `Rankings` too.
    fused: Callable[[Ranking], tuple[Any, Any]] | None = None
    # Whether the value depends only on the order of the scores.
    ordinal: bool = False
    # What it means for a score matrix: a figure for each class, to be averaged; the figure for
    # each row's top score against being right; or a mean over rows.
    multiclass: Literal["per_class", "top_score"] | RowMetric = "per_class"

    @property
    def needs_scores(self) -> bool:
        return True

    @property
    def is_row_mean(self) -> bool:
        return self.of_class_scores is not self

    @property
    def of_class_scores(self) -> Metric:
        return self.multiclass if isinstance(self.multiclass, RowMetric) else self

    def of(self, ranking: Ranking) -> Any:
        if self.fused and ranking.is_plain:
            return np.minimum(np.maximum(ranking.once(self.fused)[0], self.range[0]), self.range[1])
        return np.clip(ranking.once(self.value), *self.range)

    def fused_variance(self, ranking: Ranking) -> float | None:
        """Σ weight² × influence² without another pass, or None if there is no such shortcut."""
        return float(ranking.once(self.fused)[1]) if self.fused and ranking.is_plain else None

    def __call__(self, summary: Any, *, average: Any = None, pos_label: Any = None) -> float:
        _refuse_options(self, average, pos_label)
        if not isinstance(summary, ScoreCounts):
            raise InputError(
                f"{self.key} needs scores. Give it ScoreCounts.from_scores(y_true, y_score)."
            )
        if not len(summary.scores):
            raise no_rows_error(None, 0, 0)
        ranking = Ranking.of(summary._tally)
        if self.needs_probabilities and not ranking.is_probability:
            raise InputError(f"{self.key} {not_probabilities(ranking.lowest, ranking.highest)}.")
        return float(self.of(ranking))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Averaged(Metric):
    """A rate or score metric averaged over classes, or over the rows of a multilabel task."""

    base: Rate | ScoreMetric
    average: Average

    @property
    def needs_scores(self) -> bool:
        return self.base.needs_scores

    @property
    def is_row_mean(self) -> bool:
        return self.average == "samples"

    @property
    def unaveraged(self) -> Metric:
        return self.base

    @property
    def averaging(self) -> Average:
        return self.average

    def __call__(self, summary: Any, *, average: Any = None, pos_label: Any = None) -> float:
        _refuse_options(self, average, pos_label)
        if isinstance(self.base, Rate) and self.average != "samples":
            return self.base(summary, average=self.average)
        return super().__call__(summary)


def mean_over_classes(values: Array, shares: Array | None = None) -> Fraction:
    """The mean over the classes that have a value and a share."""
    counted = ~np.isnan(values.real) if shares is None else ~np.isnan(values.real) & (shares != 0)
    weights = np.where(counted, 1.0 if shares is None else shares, 0.0)
    with np.errstate(invalid="ignore"):
        return Fraction(over_classes(np.where(counted, values, 0) * weights), over_classes(weights))


def _cells_of(metric: Metric, summary: Any) -> Cells:
    if not isinstance(summary, ConfusionMatrix):
        raise InputError(
            f"{metric.key} needs predicted labels. "
            "Give it ConfusionMatrix.from_labels(y_true, y_pred)."
        )
    if summary._cells.has_invalid:
        raise InputError(
            f"This matrix has a column of invalid answers. Ask its evaluation for {metric.key}."
        )
    return summary._cells


def _refuse_options(metric: Metric, average: Any, pos_label: Any) -> None:
    if average is not None or pos_label is not None:
        raise InputError(f"{metric.key} takes neither average nor pos_label. Leave them out.")
