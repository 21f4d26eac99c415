"""Everything that can be asked of one model's sample."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from math import nan
from numbers import Real
from typing import Any

from truepos._analysis import keys
from truepos._analysis.cache import Cached
from truepos._analysis.curves import binned
from truepos._analysis.curves import by_threshold as curves
from truepos._analysis.curves.mean_curves import AXES, mean_curve
from truepos._analysis.curves.rejection import rejection_curve
from truepos._analysis.folds import (
    Counted,
    counted_folds,
    fold_interval,
    has_budget,
    interval_of,
    mean_estimate,
    pooled_estimate,
    refuse_other_method,
    share_units,
)
from truepos._analysis.intervals.estimates import class_estimates, estimate
from truepos._analysis.lookup import Lookup, mapped
from truepos._analysis.mann_whitney import MannWhitney, mann_whitney
from truepos._analysis.reference import Reference, has_one_score
from truepos._analysis.seeds import seeds_interval
from truepos._analysis.settings import Settings
from truepos._analysis.table import ColumnTable
from truepos._analysis.thresholds import Search
from truepos._analysis.thresholds.choosing import tuned, tuning_findings
from truepos._analysis.thresholds.costs import cost_estimate, priced
from truepos._analysis.thresholds.new_data import NewData
from truepos._analysis.thresholds.tuning import Tuning
from truepos._data.inference.tasks import Threshold, checked_threshold, cut_of
from truepos._data.task import Task
from truepos._engine.folds import FoldName, fold_samples
from truepos._engine.sample import Sample
from truepos._engine.unlabelled import Unlabelled
from truepos._engine.views import reads_every_row, with_probabilities
from truepos._errors import InputError, UnknownKeyError, listing, on_command_line, option, quote
from truepos._load.provenance import Provenance
from truepos._message import Classes, Message, Note
from truepos._phrase import Phrase
from truepos._stats.estimate import Estimate, Interval
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.matching import MatchingMatrix
from truepos._types import Array, Label
from truepos.metrics._counts import COST, is_total
from truepos.metrics._records import Metric, Rate
from truepos.metrics._registry import find
from truepos.metrics._stability import psi

CURVES = (*curves.COLUMNS, "calibration", "deciles", "net_benefit", "rejection")


class ModelAnalysis(Cached):
    """Nothing is computed until it is asked for. The public `Evaluation` documents the members."""

    # Of a slice, the reference of its column.
    reference: Reference | None = None

    def __init__(
        self,
        sample: Sample,
        settings: Settings,
        provenance: Provenance,
        tunings: tuple[Tuning, ...] = (),
    ) -> None:
        """`tunings` say how the threshold, or each label's, was chosen on these rows."""
        self.sample, self.tunings = sample, tunings
        self._start(sample.task, settings, provenance)

    def _start(self, task: Task, settings: Settings, provenance: Provenance) -> None:
        self.task, self.settings, self.provenance = task, settings, provenance
        self._estimates: dict[tuple[str, str | None], Estimate] = {}
        self._class_rates: dict[str, Callable[[int], Estimate]] = {}

    @property
    def rows(self) -> int | None:
        """How many rows were evaluated; None for a typed-in matrix of weights."""
        return self.sample.given_rows

    @property
    def rows_covered(self) -> int | None:
        """The rows that the figures describe, with any that lack a truth and were not dropped."""
        counts_all = self.is_reweighted or not self.task.has_truth
        return self.sample.everyone.rows if counts_all else self.rows

    @property
    def labelled_share(self) -> float | None:
        """The share of the rows that have a truth; None unless rows without one were kept."""
        if self.sample.all_rows is None or not self.task.has_truth:
            return None
        return (self.rows or 0) / (self.sample.everyone.rows or 1)

    @property
    def is_reweighted(self) -> bool:
        """Whether the labelled rows stand for others that have no truth."""
        strata = self.sample.design.strata
        return strata is not None and strata.rows is not None

    @property
    def unlabelled(self) -> Unlabelled | None:
        return self.sample.unlabelled

    @property
    def knows_classes(self) -> bool:
        """Whether every kind of row has a true class, as a matrix or a curve needs."""
        return self.task.kind != "graded" and self.unlabelled is None

    def require_labels(self, what: str) -> None:
        """Refuses what would quietly leave out rows that no labelled row stands for."""
        if not self.task.has_truth:
            raise InputError(f"{what} needs the truth. Give it as {option('y_true')}.")
        if self.unlabelled is not None:
            raise InputError(f"{what} needs every kind of row, and {self.unlabelled.reason}.")

    @property
    def rows_dropped(self) -> int:
        """How many rows `missing="drop"` left out."""
        return self.provenance.dropped

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.task.labels

    @property
    def pos_label(self) -> Label | None:
        return None if self.task.positive is None else self.labels[self.task.positive]

    @property
    def threshold(self) -> float | None:
        """A score at or above it is predicted positive; None if the scores were not cut."""
        cut = self.task.threshold
        return None if cut is None else self.task.reported(cut)

    @property
    def label_thresholds(self) -> dict[Label, float]:
        """Empty unless each label has its own."""
        return dict(
            zip(self.labels, map(self.task.reported, self.task.label_thresholds), strict=False)
        )

    @cached_property
    def on_new_data(self) -> NewData | None:
        return NewData(self.sample, self.tunings, self.pooled.estimate) if self.tunings else None

    @property
    def notes(self) -> list[Note]:
        """What was assumed on the way, such as the columns or the threshold."""
        notes = [*self.provenance.notes, *self.task.notes]
        if not self.task.has_truth:
            notes.append(Message("no_truth"))
        elif (strata := self.sample.design.strata) is not None:
            sizes = {"labelled": self.rows, "rows": self.rows_covered} if self.is_reweighted else {}
            code = "reweighted" if self.is_reweighted else "stratified"
            notes.append(Message(code, strata=len(strata), **sizes))
        if (scheme := self.settings.scheme) is not None:
            over_folds = Message("mean_over_folds", folds=scheme.folds, repeats=scheme.repeats)
            notes.append(
                Message("mean_over_seeds", seeds=scheme.folds) if scheme.seeds else over_folds
            )
        return notes

    def classes(self, *indices: int) -> Classes:
        """These classes, as a value for a message."""
        sided = len(indices) == 1 and self.task.positive is not None
        positive = bool(indices[0] == self.task.positive) if sided else None
        return Classes(tuple(self.labels[index] for index in indices), positive)

    def __getitem__(self, key: str | Metric) -> Estimate:
        return self.estimate(key)

    def estimate(self, key: str | Metric, *, method: str | None = None) -> Estimate:
        """A metric with its interval, by the metric's default method or the one named."""
        if self.reference is not None and find(key) is psi:
            return self.reference.stability(self.sample.everyone, self.settings, method)
        metric = keys.resolve(self.task, key)
        lacking = self.unlabelled
        needs_labels = lacking is not None and not reads_every_row(self.sample, metric)
        if lacking and needs_labels and lacking.needed_by(metric, self.task):
            return Estimate(nan, Interval(), lacking.reason)
        if (metric.key, method) not in self._estimates:
            make = self._estimate if self.settings.scheme is None else self._mean_over_folds
            self._estimates[metric.key, method] = make(metric, method)
        return self._estimates[metric.key, method]

    def keep_estimate(self, metric: Metric, found: Estimate) -> None:
        """Takes a default estimate that was worked out together with other samples'."""
        self._estimates.setdefault((metric.key, None), found)

    def keys(self) -> list[str]:
        """The keys that a full report lists. Others, such as `f2`, can be asked for too."""
        return keys.listed_keys(self.task)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str | Metric) -> bool:
        try:
            if self.reference is not None and find(key) is psi:
                return has_one_score(self.task)
            return keys.applies(self.task, key)
        except InputError:
            return False

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        """Rows are the truth, and columns the prediction."""
        if self.task.is_spans:
            raise InputError("Entities have no confusion matrix. Use mistakes() to list them.")
        if self.task.kind in ("multilabel", "clustering"):
            instead = "matching" if self.task.kind == "clustering" else "per_class[label].confusion"
            raise InputError(f"A {self.task.kind} task has no confusion matrix. Use {instead}.")
        if self.task.kind == "graded":
            raise InputError("Graded rows have no confusion matrix. Use mistakes() to list rows.")
        self.require_labels("A confusion matrix")
        keys.resolve(self.task, "accuracy")
        return ConfusionMatrix._of(self.sample.cells, self.labels, self.rows, self.pos_label)

    @cached_property
    def matching(self) -> MatchingMatrix:
        """The classes against the clusters of a clustering task."""
        keys.resolve(self.task, "matched_accuracy")
        self.require_labels("A matching")
        return MatchingMatrix(self.labels, self.task.clusters, self.sample.cells)

    def row_numbers(self, true: Any, predicted: Any) -> list[int]:
        """The rows behind a cell: data rows of a file from 1, or places in arrays from 0."""
        matrix = self.confusion
        return self.sample.row_numbers(matrix._place(true), matrix._place(predicted)).tolist()

    @cached_property
    def per_class(self) -> Lookup[Label, ModelAnalysis]:
        """Each class against the rest."""
        labels = self.labels if self.task.has_classes else ()
        return Lookup("class", labels, self.of_class)

    @cached_property
    def slices(self) -> Lookup[str, Lookup[Label, ModelAnalysis]]:
        """For each `by` column, the evaluation of each value's rows."""
        columns = self.sample.slice_columns

        def of_column(index: int) -> Lookup[Label, ModelAnalysis]:
            parts = self.sample.slices(columns[index])
            samples, whole = list(parts.values()), replace(self.provenance, dropped=0)
            noun = f"value of {quote(columns[index])} called"
            named = dict(self.settings.reference)
            reference = None
            if columns[index] in named:
                reference = Reference(parts[named[columns[index]]].everyone)
            settings = replace(self.settings, reference=())
            provenances = whole.of_slices(columns[index], list(parts))

            def of_slice(position: int) -> ModelAnalysis:
                part = ModelAnalysis(samples[position], settings, provenances[position])
                part.reference = reference
                return part

            return Lookup(noun, list(parts), of_slice)

        return Lookup("slice column", columns, of_column)

    @cached_property
    def folds(self) -> Lookup[FoldName, ModelAnalysis]:
        """Empty without cross-validation."""
        scheme, whole = self.settings.scheme, replace(self.provenance, dropped=0)
        parts = {} if scheme is None else fold_samples(self.sample, scheme)
        samples, settings = (
            list(parts.values()),
            replace(self.settings, scheme=None, repeats=1, reference=()),
        )
        return Lookup("fold", list(parts), lambda i: ModelAnalysis(samples[i], settings, whole))

    @property
    def has_seeds(self) -> bool:
        """Whether its `folds` are retrainings on the same cases."""
        return self.settings.scheme is not None and self.settings.scheme.seeds

    @property
    def pooled(self) -> ModelAnalysis:
        """With the rows of all folds as one test set."""
        return self if self.settings.scheme is None else self.once(_pooled)

    @cached_property
    def has_weights(self) -> bool:
        """Whether the user's weights or prevalence apply. Repeats weight the pooled rows too."""
        if (scheme := self.settings.scheme) is None or self.task.prevalence is not None:
            return self.sample.weighted
        return scheme.weighted

    @cached_property
    def folds_share_units(self) -> bool:
        if (scheme := self.settings.scheme) is None or not self.sample.design.unit_count:
            return False
        return share_units(self.sample, [fold.sample for fold in self.folds.values()], scheme)

    def counted_folds(self, key: str | Metric) -> Counted:
        return self.once(_counted_folds, keys.resolve(self.task, key))

    def _mean_over_folds(self, metric: Metric, method: str | None) -> Estimate:
        refuse_other_method(method, self.has_seeds)
        # Counts and costs add up over the folds, and so agree with the confusion matrix.
        if is_total(metric) and not self.has_seeds:
            return self.pooled[metric]
        if (counted := self.counted_folds(metric)).is_pooled:
            return pooled_estimate(self.pooled[metric], counted)

        def pooled() -> tuple[float, Interval]:
            return self.pooled[metric].value, interval_of(self.pooled[metric])

        def interval(values: Array) -> Interval:
            if self.has_seeds:
                seeds = [(self.folds[name].sample, estimates[name]) for name in counted.values]
                return seeds_interval(metric, self.sample, seeds, self.settings.confidence)
            # Stratified folds have one prevalence by design.
            hidden = self.folds_share_units or metric.key == "prevalence"
            return fold_interval(values, self.settings, metric.range, pooled, hidden)

        estimates = {name: fold[metric] for name, fold in self.folds.items()}
        return mean_estimate(estimates, counted, interval)

    def curve(
        self,
        kind: str,
        *,
        metrics: Sequence[str | Metric] = (),
        points: int | None = None,
        bands: bool = False,
        bins: int = 10,
        quantiles: bool = False,
    ) -> ColumnTable:
        kind = str(kind).lower().replace("-", "_")
        if kind not in CURVES:
            raise UnknownKeyError(
                f"There is no curve {quote(kind)}. Use {listing(CURVES, 12, last='or')}."
            )
        extra = [metrics] if isinstance(metrics, str | Metric) else list(metrics)
        given = {"metrics": extra, "points": points is not None, "bands": bands}
        curves.refuse_idle_options(kind, given | {"bins": bins != 10, "quantiles": quantiles})
        self.require_labels("A curve")
        if kind == "rejection":
            limit = self.provenance.memory_limit
            return ColumnTable(rejection_curve(self.sample, self.settings, points, bands, limit))
        sample = self.ranked("A curve", top_score=kind == "calibration")
        if kind in ("calibration", "net_benefit"):
            sample = with_probabilities(sample)
        if kind in AXES and self.folds:
            samples = [fold.sample for fold in self.folds.values()]
            columns = mean_curve(samples, self.settings, kind, extra, points, bands)
        elif kind in curves.COLUMNS:
            limit = self.provenance.memory_limit
            columns = curves.threshold_curve(
                sample, self.settings, kind, extra, points, bands, limit
            )
        elif kind == "deciles":
            columns = binned.deciles(sample, bins)
        elif self.task.improper:
            raise InputError(f"There is no {kind} curve: {self.task.improper}.")
        elif kind == "net_benefit":
            columns = binned.net_benefit(sample)
        else:
            columns = binned.calibration(sample, self.settings, bins, quantiles, bands)
        if "threshold" in columns:
            columns["threshold"] = sample.task.scale.outer(columns["threshold"])
        return ColumnTable(columns)

    def mann_whitney(self) -> MannWhitney:
        """The pair count U behind ROC AUC, and the p-value of scores that tell nothing."""
        self.require_labels("The Mann-Whitney test")
        return mann_whitney(self.ranked("The Mann-Whitney test"))

    def choose_threshold(
        self,
        *,
        maximize: str | Metric | None = None,
        minimize: str | Metric | None = None,
        at_least: Mapping[Any, float] | None = None,
        at_most: Mapping[Any, float] | None = None,
        cost: Mapping[str, Any] | None = None,
    ) -> ModelAnalysis:
        each = self.task.kind == "multilabel"
        search = Search.checked(maximize, minimize, at_least, at_most, cost, each)
        self._cuttable("Choosing a threshold")
        self.require_labels("Choosing a threshold")
        priced = self if cost is None else self.priced(cost)
        sample, tunings = tuned(priced.sample, self.settings, search)
        provenance = replace(priced.provenance, tuning=tuning_findings(tunings, not each))
        return ModelAnalysis(sample, self.settings, provenance, tunings)

    def priced(self, cost: Mapping[str, Any]) -> ModelAnalysis:
        """With these prices, which give it the key "cost"."""
        if self.task.is_spans:
            raise InputError(
                "Entities have no costs. Weigh the mistakes with a key such as f2_micro."
            )
        if self.task.positive is None and self.task.kind != "multilabel":
            raise InputError(f"A cost needs one positive class. {self._pick_a_class()}")
        sample = priced(self.sample, cost, self.provenance.rereading)
        # A threshold that was chosen on these rows flatters their cost too.
        parts = [sample] if self.task.positive is not None else map(sample.of_class, count())
        tunings = tuple(
            replace(tuning, sample=part) for tuning, part in zip(self.tunings, parts, strict=False)
        )
        return ModelAnalysis(sample, self.settings, self.provenance, tunings)

    def at_threshold(self, threshold: Threshold) -> ModelAnalysis:
        """The evaluation with the scores cut at another threshold."""
        sample = self._cuttable("A threshold")
        cut = sample.at_threshold(cut_of(self.task, checked_threshold(threshold)))
        return ModelAnalysis(cut, self.settings, replace(self.provenance, tuning=()))

    def _cuttable(self, what: str) -> Sample:
        multilabel = self.task.kind == "multilabel" and self.task.has_scores
        return self.sample if multilabel else self.ranked(what)

    def at_prevalence(self, prevalence: float) -> ModelAnalysis:
        """The evaluation as it would be if this share of the rows were positive."""
        if not isinstance(prevalence, Real) or not 1e-15 <= float(prevalence) < 1:
            raise InputError(
                f"{option('prevalence')} is {quote(prevalence)}. "
                "Give a share between 0 and 1; 1% is 0.01."
            )
        if self.task.is_spans:
            raise InputError("Entities have no true negatives, and so no prevalence. Leave it out.")
        if (positive := self.task.positive) is None:
            raise InputError(f"Another prevalence needs one positive class. {self._pick_a_class()}")
        self.require_labels("Another prevalence")
        share, support = float(prevalence), self.sample.support
        if not support.all():
            raise InputError("Another prevalence needs rows of both classes. Give some of each.")
        factor = support[positive] / support[1 - positive] * (1 - share) / share
        sample = self.sample.at_prevalence(share, float(factor))
        unanswered = self.provenance.unanswered.scaled(self.labels[positive], float(factor))
        provenance = replace(self.provenance, unanswered=unanswered)
        scaled = ModelAnalysis(sample, self.settings, provenance, self.tunings)
        scaled.task = replace(scaled.task, notes=self.task.notes)
        return scaled

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.sample, self.settings, self.provenance, self.tunings
        return ModelAnalysis, arguments, {"reference": self.reference}

    def _estimate(self, metric: Metric, method: str | None) -> Estimate:
        if metric is COST:
            return cost_estimate(self.sample, self.settings, method)
        return estimate(self.sample, metric, self.settings, method)

    def of_class(self, index: int) -> ModelAnalysis:
        return _ClassAnalysis(self, index)

    def _class_rate(self, metric: Rate, index: int) -> Estimate:
        if metric.key not in self._class_rates:
            self._class_rates[metric.key] = class_estimates(self.sample, metric, self.settings)
        return self._class_rates[metric.key](index)

    def ranked(self, what: str, top_score: bool = False) -> Sample:
        if top_score and self.task.has_confidence:
            return self.sample.top_score
        if not self.task.ranks_rows:
            raise InputError(f"{what} {self.task.no_scores}")
        if self.task.positive is not None:
            return self.sample
        if top_score and self.task.kind != "multilabel":
            return self.sample.top_score
        raise InputError(f"{what} is for one class's score. {self._pick_a_class()}")

    def _pick_a_class(self) -> str:
        label = quote(self.labels[0])
        if self.task.kind == "binary":
            return f"Name the positive class, as in {option('pos_label', self.labels[-1])}."
        how = f"--class {label}" if on_command_line.get() else f"per_class[{label}]"
        return f"Pick one, as in {how}."


def _pooled(ev: ModelAnalysis) -> ModelAnalysis:
    pooled = ModelAnalysis(ev.sample, replace(ev.settings, scheme=None), ev.provenance, ev.tunings)
    pooled.task, pooled.has_weights = ev.task, ev.has_weights
    return pooled


def _counted_folds(model: ModelAnalysis, metric: Metric) -> Counted:
    samples = mapped(model.folds, lambda fold: fold.sample)
    if has_budget(metric) and not model.has_seeds:
        return Counted({}, Phrase("pools the folds, which share the budget"), is_pooled=True)
    return counted_folds(metric, model.sample, samples, lambda name: model.folds[name][metric])


class _ClassAnalysis(ModelAnalysis):
    """One class. Its rates come from the parent's one pass over all classes, without its rows."""

    def __init__(self, parent: ModelAnalysis, index: int) -> None:
        self._parent, self._place = parent, index
        # A class that is shown alone must still say how its predictions were made.
        task = replace(parent.task.of_class(index), notes=parent.task.notes)
        self._start(task, parent.settings, parent.provenance)
        each, same = parent.task.kind == "multilabel", parent.task.positive == index
        self.tunings = parent.tunings[index : index + 1] if each else parent.tunings * same

    @cached_property
    def sample(self) -> Sample:  # type: ignore[override]
        return self._parent.sample.of_class(self._place)

    @property
    def unlabelled(self) -> Unlabelled | None:
        lacking = self._parent.unlabelled
        return lacking and lacking.of_class(self._place, self._parent.task)

    @cached_property
    def folds(self) -> Lookup[FoldName, ModelAnalysis]:
        return mapped(self._parent.folds, lambda fold: fold.of_class(self._place))

    def _estimate(self, metric: Metric, method: str | None) -> Estimate:
        if metric.rate and not method and self._parent.sample.design.has_independent_rows:
            return self._parent._class_rate(metric.rate, self._place)
        return super()._estimate(metric, method)
