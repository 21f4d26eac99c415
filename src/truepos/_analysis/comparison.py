"""Challengers against a baseline, on the same rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from math import isfinite
from typing import Any

import numpy as np

from truepos._analysis import keys
from truepos._analysis.cache import Cached
from truepos._analysis.crossings import Crossing, Crossings, crossings_of
from truepos._analysis.difference import Difference
from truepos._analysis.lookup import Lookup
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.pair import Pair
from truepos._errors import UnknownKeyError, listing, quote
from truepos._message import Message, Note
from truepos._stats.holm import holm
from truepos._types import Label
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

# The verdict goes by the first of these that every model has.
_DECIDING = ("roc_auc", "roc_auc_ovr", "roc_auc_macro", "accuracy", "f1_micro")


class ComparisonAnalysis(Cached):
    """The first model is the baseline. The public `Comparison` documents the members."""

    def __init__(self, models: Mapping[str, ModelAnalysis], order_assumed: bool = False) -> None:
        self._order_assumed = order_assumed
        self.models = dict(models)
        first, *_ = self.models.values()
        self.provenance, self.settings = first.provenance, first.settings
        self.pairs = {name: Pair(first, ev) for name, ev in list(self.models.items())[1:]}
        self._crossing_curves: dict[str, Crossings] = {}

    @property
    def baseline(self) -> str:
        return next(iter(self.models))

    @property
    def rows(self) -> int | None:
        """How many rows every model was evaluated on."""
        return self.models[self.baseline].rows

    @property
    def notes(self) -> list[Note]:
        """What was assumed on the way, such as the columns or the thresholds."""
        owners: dict[Note, list[str]] = {}
        for name, ev in self.models.items():
            for note in ev.notes:
                owners.setdefault(note, []).append(name)
        assumed = [Message("baseline_assumed", name=self.baseline)] if self._order_assumed else []
        notes = [
            note
            if len(names) == len(self.models)
            else Message("for_models", models=tuple(names), note=note)
            for note, names in owners.items()
        ]
        return [*notes, *assumed]

    def __getitem__(self, name: str) -> Differences:
        if name not in self.pairs:
            problem = "is the baseline" if name == self.baseline else "is not a model"
            raise UnknownKeyError(f"{quote(name)} {problem}. Ask for {listing([*self], 12, 'or')}.")
        return Differences(self, name)

    def __iter__(self) -> Iterator[str]:
        """The challengers' names."""
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def slices(self) -> Lookup[str, Lookup[Label, ComparisonAnalysis]]:
        """For each `by` column, the comparison on each value's rows."""
        columns = list(self.models[self.baseline].slices)

        def of_column(column: str) -> Lookup[Label, ComparisonAnalysis]:
            values = list(self.models[self.baseline].slices[column])
            noun = f"value of {quote(column)} called"
            return Lookup(noun, values, lambda i: self.view(lambda m: m.slices[column][values[i]]))

        return Lookup("slice column", columns, lambda index: of_column(columns[index]))

    @cached_property
    def per_class(self) -> Lookup[Label, ComparisonAnalysis]:
        labels = self.models[self.baseline].labels
        return Lookup("class", labels, lambda i: self.view(lambda ev: ev.per_class[labels[i]]))

    def against(self, name: str) -> ComparisonAnalysis:
        return ComparisonAnalysis({name: self._model(name)} | self.models)

    def at_threshold(self, threshold: float | Mapping[str, float]) -> ComparisonAnalysis:
        if not isinstance(threshold, Mapping):
            return self.view(lambda ev: ev.at_threshold(threshold))
        cut = {name: self._model(name).at_threshold(own) for name, own in threshold.items()}
        return ComparisonAnalysis(self.models | cut, self._order_assumed)

    def at_prevalence(self, prevalence: float) -> ComparisonAnalysis:
        """The comparison as it would be if this share of the rows were positive."""
        return self.view(lambda ev: ev.at_prevalence(prevalence))

    def __reduce__(self) -> tuple[Any, ...]:
        return ComparisonAnalysis, (self.models, self._order_assumed)

    @cached_property
    def main_keys(self) -> list[str]:
        return self._shared([keys.main_keys(ev.task) for ev in self.models.values()])

    @cached_property
    def listed_keys(self) -> list[str]:
        listed = self._shared([ev.keys() for ev in self.models.values()])
        # Prevalence is the truth's, whatever the model.
        return [key for key in listed if key != "prevalence"]

    @cached_property
    def deciding_key(self) -> str:
        """One score cut at several thresholds is judged by its labels."""
        usable = [key for key in _DECIDING if key in self.main_keys]
        same_scores = all(pair.same_scores for pair in self.pairs.values())
        return usable[-1] if same_scores else usable[0]

    def _model(self, name: str) -> ModelAnalysis:
        if name not in self.models:
            raise UnknownKeyError(
                f"There is no model {quote(name)}. There are: {listing(list(self.models), 12)}."
            )
        return self.models[name]

    def _shared(self, lists: list[list[str]]) -> list[str]:
        candidates = dict.fromkeys(key for own in lists for key in own)
        return [key for key in candidates if all(key in ev for ev in self.models.values())]

    def view(self, of: Callable[[ModelAnalysis], ModelAnalysis]) -> ComparisonAnalysis:
        return ComparisonAnalysis(
            {name: of(ev) for name, ev in self.models.items()}, self._order_assumed
        )

    def crossings(self, name: str) -> list[Crossing]:
        return self.crossed(name).points

    def crossed(self, name: str) -> Crossings:
        if not all("roc_auc" in self.models[model] for model in (self.baseline, name)):
            return Crossings([])
        if name not in self._crossing_curves:
            samples, level = self.pairs[name].samples, self.settings.confidence
            self._crossing_curves[name] = crossings_of(*samples, level)
        return self._crossing_curves[name]

    def difference(self, name: str, key: str | Metric) -> Difference:
        find(key)
        for model in (self.baseline, name):
            try:
                metric = keys.resolve(self.models[model].task, key)
            except UnknownKeyError as error:
                raise UnknownKeyError(f"For {quote(model)}, {error}") from None
        pair, both = self.pairs[name], {m: self.models[m][metric] for m in (self.baseline, name)}
        lacking = {m: e.reason for m, e in both.items() if not isfinite(e.value)}
        shared = len(lacking) == 2 and len(set(lacking.values())) == 1
        reasons = [why if shared else f"for {quote(m)}, {why}" for m, why in lacking.items()]
        notes = [f"for {quote(m)} it {e.note}" for m, e in both.items() if e.note]
        return Difference(
            pair.difference(metric),
            partial(pair.test, metric),
            partial(self._holm, name, metric),
            reasons[0] if reasons else None,
            "; ".join(notes) or None,
        )

    def _holm(self, name: str, metric: Metric) -> float:
        tested = [other for other in self if metric in self.models[other]]
        pvalues = np.array([self.pairs[other].test(metric).pvalue for other in tested])
        return float(holm(pvalues)[tested.index(name)])


class Differences:
    """One challenger minus the baseline. Index it by a metric's key."""

    def __init__(self, comparison: ComparisonAnalysis, name: str) -> None:
        self._comparison, self._name = comparison, name

    def __getitem__(self, key: str | Metric) -> Difference:
        return self._comparison.difference(self._name, key)

    def keys(self) -> list[str]:
        """The keys that a full report lists. Others, such as `f2`, can be asked for too."""
        return list(self._comparison.listed_keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str | Metric) -> bool:
        diff = self._comparison
        return all(key in diff.models[name] for name in (diff.baseline, self._name))

    def __repr__(self) -> str:
        return f"<Differences: {quote(self._name)} minus {quote(self._comparison.baseline)}>"
