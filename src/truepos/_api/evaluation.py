"""The result of `evaluate`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from truepos._analysis import binned, curves, keys
from truepos._analysis.estimates import class_estimates, estimate
from truepos._analysis.lookup import Lookup
from truepos._analysis.mann_whitney import MannWhitney, mann_whitney
from truepos._analysis.settings import Settings
from truepos._analysis.thresholds import Search
from truepos._api.reporting import Reportable
from truepos._api.table import Table
from truepos._data.inference import checked_threshold
from truepos._data.task import Kind, Task
from truepos._engine.context import Finding, Provenance
from truepos._engine.sample import Sample
from truepos._errors import InputError, UnknownKeyError, listing, on_command_line, option, quote
from truepos._stats.estimate import Estimate
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.matching import MatchingMatrix
from truepos._types import Label
from truepos.metrics._records import Metric, Rate

if TYPE_CHECKING:
    from truepos._analysis.gate import Gate
    from truepos._analysis.slicing import Slicing

CURVES = (*curves.COLUMNS, "calibration", "deciles", "net_benefit")


class Evaluation(Reportable):
    """How good one model is. Nothing is computed until it is asked for.

    Index it by a metric's key, as in `ev["recall"]`. Make one with `truepos.evaluate`.
    """

    def __init__(self, sample: Sample, settings: Settings, provenance: Provenance) -> None:
        self._sample = sample
        self._start(sample.task, settings, provenance)

    def _start(self, task: Task, settings: Settings, provenance: Provenance) -> None:
        self._task, self._settings, self._provenance = task, settings, provenance
        self._estimates: dict[tuple[str, str | None], Estimate] = {}
        self._class_rates: dict[str, Callable[[int], Estimate]] = {}
        self._slicings: dict[str, Slicing] = {}

    @property
    def task(self) -> Kind:
        """One of "binary", "multiclass", "multilabel" and "clustering"."""
        return self._task.kind

    @property
    def rows(self) -> int | None:
        """How many rows were evaluated; None for a typed-in matrix of weights."""
        return self._sample.rows

    @property
    def rows_dropped(self) -> int:
        """How many rows `missing="drop"` left out."""
        return self._provenance.dropped

    @property
    def labels(self) -> tuple[Label, ...]:
        return self._task.labels

    @property
    def pos_label(self) -> Label | None:
        return None if self._task.positive is None else self.labels[self._task.positive]

    @property
    def threshold(self) -> float | None:
        """A score at or above it is predicted positive; None if the scores were not cut."""
        return self._task.threshold

    @property
    def notes(self) -> list[str]:
        """What was assumed on the way, such as the columns or the threshold."""
        return [*self._provenance.notes, *self._task.notes]

    def __getitem__(self, key: str | Metric) -> Estimate:
        return self.estimate(key)

    def estimate(self, key: str | Metric, *, method: str | None = None) -> Estimate:
        """A metric with its interval, by the metric's default method or the one named."""
        metric = keys.resolve(self._task, key)
        if (metric.key, method) not in self._estimates:
            self._estimates[metric.key, method] = self._estimate(metric, method)
        return self._estimates[metric.key, method]

    def keys(self) -> list[str]:
        """The keys that a full report lists. Others, such as `f2`, can be asked for too."""
        return keys.listed_keys(self._task)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str | Metric) -> bool:
        try:
            return keys.applies(self._task, key)
        except InputError:
            return False

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        """Rows are the truth, and columns the prediction."""
        if self.task in ("multilabel", "clustering"):
            instead = "matching" if self.task == "clustering" else "per_class[label].confusion"
            raise InputError(f"A {self.task} task has no confusion matrix. Use {instead}.")
        keys.resolve(self._task, "accuracy")
        return ConfusionMatrix._of(self._sample.cells, self.labels, self.rows, self.pos_label)

    @cached_property
    def matching(self) -> MatchingMatrix:
        """The classes against the clusters of a clustering task."""
        keys.resolve(self._task, "matched_accuracy")
        return MatchingMatrix(self.labels, self._task.clusters, self._sample.cells)

    def row_numbers(self, true: Any, predicted: Any) -> list[int]:
        """The rows behind a cell: data rows of a file from 1, or places in arrays from 0."""
        matrix = self.confusion
        return self._sample.row_numbers(matrix._place(true), matrix._place(predicted)).tolist()

    @cached_property
    def per_class(self) -> Mapping[Label, Evaluation]:
        """Each class against the rest."""
        labels = () if self.task == "clustering" else self.labels
        return Lookup("class", labels, self._class)

    @cached_property
    def slices(self) -> Mapping[str, Mapping[Label, Evaluation]]:
        """For each `by` column, the evaluation of each value's rows."""
        columns = self._sample.slice_columns

        def of_column(place: int) -> Mapping[Label, Evaluation]:
            parts = self._sample.slices(columns[place])
            samples, whole = list(parts.values()), replace(self._provenance, dropped=0)
            noun = f"value of {quote(columns[place])} called"
            return Lookup(
                noun, list(parts), lambda i: Evaluation(samples[i], self._settings, whole)
            )

        return Lookup("slice column", columns, of_column)

    def gaps(self, column: str, key: str | Metric) -> Table:
        """How far each slice of a column is from the others, allowing for how many there are."""
        from truepos._analysis.gaps import gap_table

        return gap_table(self, column, key)

    def check(self, requirements: str | Sequence[str]) -> Gate:
        """Tests requirements such as `"recall>=0.8"` or `"roc_auc.low@country>0.7"`."""
        from truepos._analysis.gate import check_evaluation

        return check_evaluation(self, requirements)

    @cached_property
    def findings(self) -> list[Finding]:
        """What a reader should know about these figures, the most important first."""
        from truepos._analysis.findings import findings_of

        return findings_of(self)

    def curve(
        self,
        kind: str,
        *,
        metrics: Sequence[str | Metric] = (),
        points: int | None = None,
        bands: bool = False,
        bins: int = 10,
        quantiles: bool = False,
    ) -> Table:
        """A table of one score: "roc", "pr", "ks", "det", "gain", "lift", "thresholds",
        "calibration", "deciles" or "net_benefit".

        The first seven have a row for each threshold, or for about `points` of them, and take more
        count `metrics`. `bands` adds pointwise limits. Calibration and deciles have `bins` rows;
        with `quantiles`, calibration's are of equal weight and not of equal width.
        """
        kind = str(kind).lower().replace("-", "_")
        if kind not in CURVES:
            raise UnknownKeyError(
                f"There is no curve {quote(kind)}. Use {listing(CURVES, 12, last='or')}."
            )
        extra = [metrics] if isinstance(metrics, str | Metric) else list(metrics)
        given = {"metrics": extra, "points": points is not None, "bands": bands}
        curves.refuse_idle_options(kind, given | {"bins": bins != 10, "quantiles": quantiles})
        sample = self._ranked("A curve", top_score=kind == "calibration")
        if kind in curves.COLUMNS:
            columns = curves.threshold_curve(sample, self._settings, kind, extra, points, bands)
        elif kind == "deciles":
            columns = binned.deciles(sample, bins)
        elif self._task.improper:
            raise InputError(f"There is no {kind} curve: {self._task.improper}.")
        elif kind == "net_benefit":
            columns = binned.net_benefit(sample)
        else:
            columns = binned.calibration(sample, self._settings, bins, quantiles, bands)
        return Table(columns, self._provenance.paths)

    def mann_whitney(self) -> MannWhitney:
        """The pair count U behind ROC AUC, and the p-value of scores that tell nothing."""
        return mann_whitney(self._ranked("The Mann-Whitney test"))

    def choose_threshold(
        self,
        *,
        maximize: str | Metric | None = None,
        minimize: str | Metric | None = None,
        at_least: Mapping[Any, float] | None = None,
        at_most: Mapping[Any, float] | None = None,
        cost: Mapping[str, float] | None = None,
    ) -> Evaluation:
        """The evaluation at the best observed score for one goal, under any floors and ceilings.

        Goals and limits are count metrics, or the counts "flagged", "tp", "fp", "fn" and "tn".
        Among equal optima, the fewest false positives win, and then the fewest false negatives.
        Raises UnreachableError, which names the nearest value, when no threshold will do.
        """
        from truepos._analysis.findings import tuning_findings

        search = Search.checked(maximize, minimize, at_least, at_most, cost)
        sample = self._ranked("Choosing a threshold")
        threshold = search.best(sample.ranking)
        tuning = tuning_findings(search, sample.ranking, threshold)
        provenance = replace(self._provenance, tuning=tuning)
        return Evaluation(sample.at_threshold(threshold), self._settings, provenance)

    def at_threshold(self, threshold: float) -> Evaluation:
        """The evaluation with the scores cut at another threshold."""
        multilabel = self.task == "multilabel" and self._task.has_scores
        sample = self._sample if multilabel else self._ranked("A threshold")
        provenance = replace(self._provenance, tuning=())
        cut = sample.at_threshold(checked_threshold(threshold))
        return Evaluation(cut, self._settings, provenance)

    def at_prevalence(self, prevalence: float) -> Evaluation:
        """The evaluation as it would be if this share of the rows were positive."""
        if not isinstance(prevalence, Real) or not 1e-15 <= float(prevalence) < 1:
            raise InputError(
                f"{option('prevalence')} is {quote(prevalence)}. "
                "Give a share between 0 and 1; 1% is 0.01."
            )
        if (positive := self._task.positive) is None:
            raise InputError(f"Another prevalence needs one positive class. {self._pick_a_class()}")
        share, support = float(prevalence), self._sample.support
        if not support.all():
            raise InputError("Another prevalence needs rows of both classes. Give some of each.")
        factor = support[positive] / support[1 - positive] * (1 - share) / share
        sample = self._sample.at_prevalence(share, float(factor))
        return Evaluation(sample, self._settings, self._provenance)

    def to_dict(self, *, metrics: Iterable[str | Metric] = (), all: bool = False) -> dict[str, Any]:
        """The report as strict JSON. `metrics` adds keys, and `all` every figure of each class."""
        from truepos._report.document import document

        return document(self, metrics, all)

    def __repr__(self) -> str:
        rows = "" if self.rows is None else f" of {self.rows:,} rows"
        return f"<Evaluation: {self.task}{rows}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self._sample, self._settings, self._provenance)

    def _estimate(self, metric: Metric, method: str | None) -> Estimate:
        return estimate(self._sample, metric, self._settings, method)

    def _class(self, place: int) -> Evaluation:
        return _ClassEvaluation(self, place)

    def _class_rate(self, metric: Rate, place: int) -> Estimate:
        if metric.key not in self._class_rates:
            self._class_rates[metric.key] = class_estimates(self._sample, metric, self._settings)
        return self._class_rates[metric.key](place)

    def _ranked(self, what: str, top_score: bool = False) -> Sample:
        if not self._task.has_scores:
            raise InputError(f"{what} {self._task.no_scores}")
        if self._task.positive is not None:
            return self._sample
        if top_score and self.task != "multilabel":
            return self._sample.top_score
        raise InputError(f"{what} is for one class's score. {self._pick_a_class()}")

    def _pick_a_class(self) -> str:
        label = quote(self.labels[0])
        if self.task == "binary":
            return f"Name the positive class, as in {option('pos_label', self.labels[-1])}."
        how = f"--class {label}" if on_command_line.get() else f"per_class[{label}]"
        return f"Pick one, as in {how}."


class _ClassEvaluation(Evaluation):
    """One class. Its rates come from the parent's one pass over all classes, without its rows."""

    def __init__(self, parent: Evaluation, place: int) -> None:
        self._parent, self._place = parent, place
        self._start(parent._task.of_class(place), parent._settings, parent._provenance)

    @cached_property
    def _sample(self) -> Sample:  # type: ignore[override]
        return self._parent._sample.of_class(self._place)

    def _estimate(self, metric: Metric, method: str | None) -> Estimate:
        if metric.rate and not method and self._parent._sample.design.units is None:
            return self._parent._class_rate(metric.rate, self._place)
        return super()._estimate(metric, method)
