"""The result of `evaluate`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from truepos._analysis.lookup import mapped
from truepos._analysis.mann_whitney import MannWhitney
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.slice_curves import curves_by
from truepos._api.result import Finding, Result, worded
from truepos._api.table import Table
from truepos._data.task import Kind
from truepos._stats.estimate import Estimate
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.matching import MatchingMatrix
from truepos._types import Columns, Label
from truepos.metrics._records import Metric

if TYPE_CHECKING:
    from truepos._api.gate import Gate


class Evaluation(Result[ModelAnalysis]):
    """How good one model is. Nothing is computed until it is asked for.

    Index it by a metric's key, as in `ev["recall"]`. Make one with `truepos.evaluate`.
    """

    @property
    def task(self) -> Kind:
        """One of "binary", "multiclass", "multilabel" and "clustering"."""
        return self._analysis.task.kind

    @property
    def rows(self) -> int | None:
        """How many rows were evaluated; None for a typed-in matrix of weights."""
        return self._analysis.rows

    @property
    def rows_dropped(self) -> int:
        """How many rows `missing="drop"` left out."""
        return self._analysis.rows_dropped

    @property
    def labels(self) -> tuple[Label, ...]:
        return self._analysis.labels

    @property
    def pos_label(self) -> Label | None:
        return self._analysis.pos_label

    @property
    def threshold(self) -> Any:
        """A score at or above it is predicted positive; None if the scores were not cut.

        Where each label of a multilabel task has its own, it is a dict by label.
        """
        return self._analysis.label_thresholds or self._analysis.threshold

    @property
    def on_new_data(self) -> Mapping[str, Estimate] | None:
        """What a threshold from `choose_threshold` will give on new rows; otherwise None.

        The figures on the rows that a threshold was chosen on are optimistic, and these are
        corrected for that. Any count metric is a key, as is "cost" where there are prices. The
        limits of "threshold" say how far it would move in another sample. Slices have none.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([0, 0, 1, 0, 1, 1], y_score=[0.1, 0.2, 0.3, 0.6, 0.7, 0.9])
            >>> best = ev.choose_threshold(maximize="f1")
            >>> best.on_new_data["f1"].value < best["f1"].value
            True
        """
        return self._analysis.on_new_data

    def __getitem__(self, key: str | Metric) -> Estimate:
        return self.estimate(key)

    def estimate(self, key: str | Metric, *, method: str | None = None) -> Estimate:
        """A metric with its interval, by the metric's default method or the one named."""
        return self._analysis.estimate(key, method=method)

    def keys(self) -> list[str]:
        """The keys that a full report lists. Others, such as `f2`, can be asked for too."""
        return self._analysis.keys()

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str | Metric) -> bool:
        return key in self._analysis

    @property
    def confusion(self) -> ConfusionMatrix:
        """Rows are the truth, and columns the prediction."""
        return self._analysis.confusion

    @property
    def matching(self) -> MatchingMatrix:
        """The classes against the clusters of a clustering task."""
        return self._analysis.matching

    def row_numbers(self, true: Any, predicted: Any) -> list[int]:
        """The rows behind a cell: data rows of a file from 1, or places in arrays from 0."""
        return self._analysis.row_numbers(true, predicted)

    @cached_property
    def per_class(self) -> Mapping[Label, Evaluation]:
        """Each class against the rest."""
        return mapped(self._analysis.per_class, Evaluation)

    @cached_property
    def slices(self) -> Mapping[str, Mapping[Label, Evaluation]]:
        """For each `by` column, the evaluation of each value's rows."""
        return mapped(self._analysis.slices, lambda parts: mapped(parts, Evaluation))

    @cached_property
    def folds(self) -> Mapping[Any, Evaluation]:
        """Each cross-validation fold's own evaluation; empty without `fold`.

        The key is the fold's label or, with `repeat`, the pair `(repeat, fold)`.
        """
        return mapped(self._analysis.folds, Evaluation)

    def gaps(self, column: str, key: str | Metric) -> Table:
        """How far each slice of a column is from the others, allowing for how many there are.

        The columns are `slice`, `rows`, `value`, `low`, `high`, `gap`, `gap_low`, `gap_high`,
        `pvalue` and `pvalue_holm`. If the column has a `reference`, each slice is set against
        that one, and `ratio`, `ratio_low` and `ratio_high` follow.
        """
        from truepos._analysis.gaps import gap_table

        return self._table(gap_table(self._analysis, column, key))

    def weak_slices(
        self,
        columns: Columns | None = None,
        metric: str | Metric | None = None,
        limit: int | None = 10,
    ) -> Table:
        """Searches for rules of up to three conditions where the model is clearly worse.

        Two thirds of the rows, or of the subjects, suggest the rules. The others test and measure
        them, so neither noise nor the search makes a slice look weak. Nor does its mix of classes.

        Args:
            columns: What to search: after `data=`, names or patterns of its columns; or a frame, a
                dict or a matrix with a value for each row. The default is the data's other
                columns or, for arrays, the `by` columns. Ids, free text and functions of the
                truth, prediction or score are left out.
            metric: What a weak slice is worse in. The default is accuracy, or Hamming loss in a
                multilabel task. Where a positive class has a score it is ROC AUC, unless accuracy
                shows a much clearer weakness.
            limit: The most rules to give, or None for all.

        Returns:
            A table, the clearest rule first: `rule`; its `rows` in all the data; the metric's
            `value` there, with `low` and `high`; the metric on the `rest`; and a `pvalue` that
            allows for the number of rules. Its `notes` name the metric and the columns.

        Raises:
            InputError: If there are no rows or no columns to search, or if the metric does not say
                whether a slice is worse.

        Example:
            >>> import numpy as np, truepos
            >>> rng = np.random.default_rng(0)
            >>> age, truth = rng.integers(18, 80, 4000), rng.random(4000) < 0.3
            >>> predicted = truth ^ (rng.random(4000) < np.where(age < 30, 0.4, 0.1))
            >>> truepos.evaluate(truth, predicted).weak_slices({"age": age})["rule"].tolist()
            ['age < 30']
        """
        from truepos._analysis.weak.finding import weak_slices
        from truepos._report.sentences import sentence

        found = weak_slices(self._analysis, columns, metric, limit)
        return Table(found.table, self._analysis.provenance.paths, [*map(sentence, found.notes)])

    def mistakes(self, show: Columns = (), limit: int | None = 20) -> Table:
        """The wrong rows, the most confident first. Those are often wrong labels.

        Args:
            show: More columns to give: after `data=`, names or patterns of its columns; or a
                frame or a dict with a value for each row.
            limit: The most rows to give, or None for all.

        Returns:
            A table of `row`, `true`, `predicted`, `score` and the `show` columns. `row` is a file's
            data row from 1, or an index from 0; with stacked files, `file` says which. `score` is
            the positive class's, or else the predicted class's. Without scores it is NaN, and the
            rows keep their order.

        Raises:
            InputError: If there are no rows or no predicted labels, or a column is not found.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([1, 0, 0, 1], y_score=[0.4, 0.9, 0.2, 0.8])
            >>> ev.mistakes({"id": ["a", "b", "c", "d"]})["id"].tolist()
            ['b', 'a']
        """
        from truepos._analysis.mistakes import mistakes

        return self._table(mistakes(self._analysis, show, limit).table)

    def check(
        self,
        requirements: str | Sequence[str],
        *,
        cost: Mapping[str, Any] | None = None,
        baseline: str | PathLike[str] | Mapping[str, Any] | None = None,
    ) -> Gate:
        """Tests requirements such as `"recall>=0.8"`, `"fp<=100"` or `"roc_auc.low@country>0.7"`.

        `cost` gives the prices for `"cost<=5000"`, as in `choose_threshold`, whose result has them.

        `baseline` is a saved JSON report, or what `to_dict` returned. The fields `.gap` and
        `.ratio` then refer to it, as in `"recall.gap_low>-0.02"`, and their limits allow for the
        noise of both samples. Without it they refer to the reference slice, or to the other rows.
        """
        from truepos._analysis.gate import check_evaluation
        from truepos._api.gate import Gate

        analysis = self._analysis if cost is None else self._analysis.priced(cost)
        return Gate(check_evaluation(analysis, requirements, baseline))

    @cached_property
    def findings(self) -> list[Finding]:
        """What a reader should know about these figures, the most important first."""
        from truepos._analysis.findings import findings_of

        return worded(findings_of(self._analysis))

    def curve(
        self,
        kind: str,
        *,
        metrics: Sequence[str | Metric] = (),
        points: int | None = None,
        bands: bool = False,
        bins: int = 10,
        quantiles: bool = False,
        by: str | None = None,
    ) -> Table:
        """A table of one score: "roc", "pr", "ks", "det", "gain", "lift", "thresholds",
        "calibration", "deciles", "net_benefit" or "rejection".

        The first seven have a row for each threshold, or for about `points` of them, and take more
        count `metrics`. `bands` adds pointwise limits. Calibration and deciles have `bins` rows;
        with `quantiles`, calibration's are of equal weight and not of equal width.

        "rejection" is for any task with scores: accuracy against the share of rows answered, from
        the most confident down. It takes `points` and `bands`.

        `by` names a slice column. The slices' curves then follow one another, after a first column
        `slice`.
        """
        own = self._analysis
        make = own.curve if by is None else partial(curves_by, own, by)
        return self._table(
            make(kind, metrics=metrics, points=points, bands=bands, bins=bins, quantiles=quantiles)
        )

    def mann_whitney(self) -> MannWhitney:
        """The pair count U behind ROC AUC, and the p-value of scores that tell nothing."""
        return self._analysis.mann_whitney()

    def choose_threshold(
        self,
        *,
        maximize: str | Metric | None = None,
        minimize: str | Metric | None = None,
        at_least: Mapping[Any, float] | None = None,
        at_most: Mapping[Any, float] | None = None,
        cost: Mapping[str, Any] | None = None,
    ) -> Evaluation:
        """The evaluation at the best observed score for one goal, under any floors and ceilings.

        Goals and limits are count metrics, or the counts "flagged", "tp", "fp", "fn" and "tn".
        Among equal optima, the fewest false positives win, and then the fewest false negatives.
        Each label of a multilabel task gets its own threshold.

        Args:
            maximize: The figure to raise, such as "f1" or "recall".
            minimize: The figure to lower, such as "fpr".
            at_least: Floors by key. `{"precision": 0.9}` holds on these rows.
                `{"precision.low": 0.9}` holds on new data, with the one-sided confidence of
                `.low`: 97.5% by default.
            at_most: Ceilings likewise, such as `{"flagged": 500}` or `{"fpr.high": 0.01}`.
            cost: The prices of some of "tp", "fp", "fn" and "tn", whose total is to be lowered.
                Each is a number, an array with a price for each row or, after `data=`, the name
                of such a column. The total is the result's key "cost".

        Returns:
            The evaluation at that `threshold`. Its `on_new_data` says what to expect of it.

        Raises:
            UnreachableError: No threshold will do. It names the nearest value, or about how many
                rows would show a floor.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([0, 0, 1, 0, 1, 1], y_score=[0.1, 0.2, 0.3, 0.6, 0.7, 0.9])
            >>> best = ev.choose_threshold(cost={"fp": 5, "fn": 2})
            >>> best.threshold, best["cost"].value
            (0.7, 2.0)
        """
        return Evaluation(
            self._analysis.choose_threshold(
                maximize=maximize, minimize=minimize, at_least=at_least, at_most=at_most, cost=cost
            )
        )

    def at_threshold(self, threshold: float | Mapping[Any, float]) -> Evaluation:
        """The evaluation with the scores cut at another threshold, or at one for each label."""
        return Evaluation(self._analysis.at_threshold(threshold))

    def at_prevalence(self, prevalence: float) -> Evaluation:
        """The evaluation as it would be if this share of the rows were positive."""
        return Evaluation(self._analysis.at_prevalence(prevalence))

    def to_dict(self, *, metrics: Iterable[str | Metric] = (), all: bool = False) -> dict[str, Any]:
        """The report as strict JSON. `metrics` adds keys, and `all` every figure of each class."""
        from truepos._report.document import document

        return document(self._analysis, metrics, all)

    def to_table(self, *, metrics: Iterable[str | Metric] = ()) -> Table:
        """The metrics, one a row.

        Args:
            metrics: Keys to add to the listed ones.

        Returns:
            The columns `metric`, `value`, `low`, `high`, `standard_error`, `method`, `reason` and
            `note`; with folds, `standard_deviation` too.

        Example:
            >>> import pandas, truepos
            >>> table = truepos.evaluate([0, 1, 1, 1], [0, 1, 1, 0]).to_table()
            >>> pandas.DataFrame(table).set_index("metric")["value"]["accuracy"].item()
            0.75
        """
        from truepos._analysis.metric_table import metric_table

        return self._table(metric_table(self._analysis, metrics))

    def to_flat_dict(
        self, *, metrics: Iterable[str | Metric] = (), prefix: str = ""
    ) -> dict[str, float]:
        """The metrics as plain floats, as `mlflow.log_metrics` and other trackers take them.

        Args:
            metrics: Keys to add to the listed ones.
            prefix: Goes before every name, as in "test_".

        Returns:
            `KEY`, `KEY_low` and `KEY_high` for each metric and, with folds, `KEY_sd`. A figure
            that is undefined or infinite is left out; `to_table` says why.

        Example:
            >>> import truepos
            >>> truepos.evaluate([0, 1, 1, 1], [0, 1, 1, 0]).to_flat_dict()["accuracy"]
            0.75
        """
        from truepos._analysis.metric_table import flat_metrics

        return flat_metrics(self._analysis, metrics, prefix)

    def __repr__(self) -> str:
        rows = "" if self.rows is None else f" of {self.rows:,} rows"
        return f"<Evaluation: {self.task}{rows}>"
