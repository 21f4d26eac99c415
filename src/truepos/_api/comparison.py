"""The result of `compare`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from math import isfinite
from typing import Any

import numpy as np

from truepos._analysis import keys
from truepos._analysis.crossings import Crossing, Crossings, crossings_of
from truepos._analysis.difference import Difference
from truepos._analysis.gate import Gate, check_comparison
from truepos._analysis.lookup import Lookup
from truepos._analysis.pair import Pair
from truepos._analysis.verdict import findings_of, outcome_of, verdict_of
from truepos._api.evaluation import Evaluation
from truepos._api.reporting import Reportable
from truepos._engine.context import Finding
from truepos._errors import UnknownKeyError, listing, quote
from truepos._report.document import SCHEMA_VERSION, json_label
from truepos._stats.holm import holm
from truepos._types import Label
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

# The verdict goes by the first of these that every model has.
_DECIDING = ("roc_auc", "roc_auc_ovr", "roc_auc_macro", "accuracy", "f1_micro")


class Comparison(Reportable):
    """Challengers against a baseline, on the same rows. Nothing is computed until it is asked for.

    `diff["new"]["roc_auc"]` is the challenger's value minus the baseline's. Make one with
    `truepos.compare`.
    """

    def __init__(self, models: Mapping[str, Evaluation]) -> None:
        self._models = dict(models)
        first, *_ = self._models.values()
        self._provenance, self._settings = first._provenance, first._settings
        self._pairs = {name: Pair(first, ev) for name, ev in list(self._models.items())[1:]}
        self._crossing_curves: dict[str, Crossings] = {}

    @property
    def baseline(self) -> str:
        return next(iter(self._models))

    @cached_property
    def models(self) -> Mapping[str, Evaluation]:
        """Each model's own evaluation, the baseline's first."""
        return Lookup("model", list(self._models), list(self._models.values()).__getitem__)

    @property
    def rows(self) -> int | None:
        """How many rows every model was evaluated on."""
        return self._models[self.baseline].rows

    @property
    def notes(self) -> list[str]:
        """What was assumed on the way, such as the columns or the thresholds."""
        owners: dict[str, list[str]] = {}
        for name, ev in self._models.items():
            for note in ev.notes:
                owners.setdefault(note, []).append(name)
        return [
            note if len(names) == len(self._models) else f"For {listing(names)}: {note}"
            for note, names in owners.items()
        ]

    def __getitem__(self, name: str) -> Differences:
        if name not in self._pairs:
            problem = "is the baseline" if name == self.baseline else "is not a model"
            raise UnknownKeyError(f"{quote(name)} {problem}. Ask for {listing([*self], 12, 'or')}.")
        return Differences(self, name)

    def __iter__(self) -> Iterator[str]:
        """The challengers' names."""
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    @cached_property
    def slices(self) -> Mapping[str, Mapping[Label, Comparison]]:
        """For each `by` column, the comparison on each value's rows."""
        columns = list(self._models[self.baseline].slices)

        def of_column(column: str) -> Mapping[Label, Comparison]:
            values = list(self._models[self.baseline].slices[column])
            noun = f"value of {quote(column)} called"
            return Lookup(noun, values, lambda i: self._view(lambda m: m.slices[column][values[i]]))

        return Lookup("slice column", columns, lambda place: of_column(columns[place]))

    def at_prevalence(self, prevalence: float) -> Comparison:
        """The comparison as it would be if this share of the rows were positive."""
        return self._view(lambda ev: ev.at_prevalence(prevalence))

    @cached_property
    def verdict(self) -> str:
        """Whether each challenger is better, worse or too close to tell, on one stated metric."""
        return verdict_of(self)

    @cached_property
    def findings(self) -> list[Finding]:
        """What a reader should know beside the verdict, the most important first."""
        return findings_of(self)

    def check(self, requirements: str | Sequence[str]) -> Gate:
        """Holds every challenger's differences to requirements such as `"roc_auc.low>-0.005"`."""
        return check_comparison(self, requirements)

    def to_dict(self, *, metrics: Iterable[str | Metric] = ()) -> dict[str, Any]:
        """The comparison as strict JSON. `metrics` adds keys."""
        extra = [metric.key for metric in keys.asked(metrics)]
        deciding = self._deciding_key
        return {
            "schema_version": SCHEMA_VERSION,
            "baseline": self.baseline,
            "rows": self.rows,
            "verdict": self.verdict,
            "deciding_metric": deciding,
            "outcomes": {name: outcome_of(self, name, deciding) for name in self},
            "differences": self._records([*self._listed_keys, *extra]),
            "slices": [
                {"column": column, "value": json_label(value), "rows": part.rows}
                | {"differences": part._records([*self._main_keys, *extra])}
                for column, parts in self.slices.items()
                for value, part in parts.items()
            ],
            "crossings": {name: [c._asdict() for c in self._crossings(name)] for name in self},
            "models": {name: ev.to_dict(metrics=extra) for name, ev in self._models.items()},
            "findings": [asdict(finding) for finding in self.findings],
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return f"<Comparison: {listing(list(self))} against {quote(self.baseline)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self._models,)

    @cached_property
    def _main_keys(self) -> list[str]:
        return self._shared([keys.main_keys(ev._task) for ev in self._models.values()])

    @cached_property
    def _listed_keys(self) -> list[str]:
        listed = self._shared([ev.keys() for ev in self._models.values()])
        # Prevalence is the truth's, whatever the model.
        return [key for key in listed if key != "prevalence"]

    @cached_property
    def _deciding_key(self) -> str:
        """One score cut at several thresholds is judged by its labels."""
        usable = [key for key in _DECIDING if key in self._main_keys]
        same_scores = all(pair.same_scores for pair in self._pairs.values())
        return usable[-1] if same_scores else usable[0]

    def _shared(self, lists: list[list[str]]) -> list[str]:
        candidates = dict.fromkeys(key for own in lists for key in own)
        return [key for key in candidates if all(key in ev for ev in self._models.values())]

    def _of_class(self, label: Label) -> Comparison:
        return self._view(lambda ev: ev.per_class[label])

    def _view(self, of: Callable[[Evaluation], Evaluation]) -> Comparison:
        return Comparison({name: of(ev) for name, ev in self._models.items()})

    def _records(self, wanted: list[str]) -> dict[str, Any]:
        return {name: {key: self[name][key].to_dict() for key in wanted} for name in self}

    def _crossings(self, name: str) -> list[Crossing]:
        return self._crossed(name).points

    def _crossed(self, name: str) -> Crossings:
        if not all("roc_auc" in self._models[model] for model in (self.baseline, name)):
            return Crossings([])
        if name not in self._crossing_curves:
            samples, level = self._pairs[name].samples, self._settings.confidence
            self._crossing_curves[name] = crossings_of(*samples, level)
        return self._crossing_curves[name]

    def _difference(self, name: str, key: str | Metric) -> Difference:
        find(key)
        for model in (self.baseline, name):
            try:
                metric = keys.resolve(self._models[model]._task, key)
            except UnknownKeyError as error:
                raise UnknownKeyError(f"For {quote(model)}, {error}") from None
        pair, both = self._pairs[name], {m: self._models[m][metric] for m in (self.baseline, name)}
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
        tested = [other for other in self if metric in self._models[other]]
        pvalues = np.array([self._pairs[other].test(metric).pvalue for other in tested])
        return float(holm(pvalues)[tested.index(name)])


class Differences:
    """One challenger minus the baseline. Index it by a metric's key."""

    def __init__(self, comparison: Comparison, name: str) -> None:
        self._comparison, self._name = comparison, name

    def __getitem__(self, key: str | Metric) -> Difference:
        return self._comparison._difference(self._name, key)

    def keys(self) -> list[str]:
        """The keys that a full report lists. Others, such as `f2`, can be asked for too."""
        return list(self._comparison._listed_keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str | Metric) -> bool:
        diff = self._comparison
        return all(key in diff.models[name] for name in (diff.baseline, self._name))

    def __repr__(self) -> str:
        return f"<Differences: {quote(self._name)} minus {quote(self._comparison.baseline)}>"
