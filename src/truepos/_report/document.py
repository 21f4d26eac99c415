"""An evaluation as strict JSON, in one shape whatever the data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from truepos._analysis import keys
from truepos._analysis.estimates import class_estimates
from truepos._stats.estimate import finite
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

if TYPE_CHECKING:
    from truepos._api.evaluation import Evaluation

SCHEMA_VERSION = 1
# Past this many classes the document gives the largest mistakes, and no dense matrix.
MAX_MATRIX_CLASSES = 2_000
_CONFUSED_PAIRS = 20


def document(ev: Evaluation, extra: Iterable[str | Metric], every: bool) -> dict[str, Any]:
    task = ev._task
    asked, by_class = keys.split(task, extra)
    overall = [*ev.keys(), *asked]
    has_matrix = task.has_predictions and task.kind in ("binary", "multiclass")
    ranked = task.has_scores and task.positive is not None
    # The test sorts the scores, which the metrics after it then share.
    test = ev.mann_whitney() if ranked else None
    return {
        "schema_version": SCHEMA_VERSION,
        "task": task.kind,
        "rows": ev.rows,
        "rows_dropped": ev.rows_dropped,
        "units": ev._sample.design.unit_count or None,
        "weighted": ev._sample.weighted,
        "labels": [json_label(label) for label in ev.labels],
        "pos_label": json_label(ev.pos_label),
        "threshold": json_label(ev.threshold),
        "prevalence": task.prevalence,
        "confidence_level": ev._settings.confidence,
        "confusion": _matrix(ev) if has_matrix else None,
        "most_confused": _most_confused(ev) if has_matrix else [],
        "matching": _matching(ev) if task.kind == "clustering" else None,
        "metrics": _metrics(ev, overall),
        "mann_whitney": test and {"u": test.u, "pvalue": finite(test.pvalue)},
        "per_class": _classes(ev, [*keys.class_keys(task, every), *by_class]),
        "slices": [
            {"column": column, "value": json_label(value), "rows": part.rows}
            | {"metrics": _metrics(part, overall)}
            for column, parts in ev.slices.items()
            for value, part in parts.items()
        ],
        "gaps": _gaps(ev),
        "findings": [asdict(finding) for finding in ev.findings],
        "notes": ev.notes,
    }


def json_label(value: Any) -> Any:
    """Strict JSON has no infinity, so an infinite label or threshold is given as text."""
    return str(value) if isinstance(value, float) and finite(value) is None else value


def _metrics(ev: Evaluation, wanted: Sequence[str]) -> dict[str, Any]:
    return {key: ev[key].to_dict() for key in wanted}


def _matrix(ev: Evaluation) -> list[list[float]] | None:
    return ev.confusion.to_numpy().tolist() if len(ev.labels) <= MAX_MATRIX_CLASSES else None


def _most_confused(ev: Evaluation) -> list[dict[str, Any]]:
    return [
        {"true": json_label(true), "predicted": json_label(predicted), "count": count}
        for true, predicted, count in ev.confusion.most_confused(_CONFUSED_PAIRS)
    ]


def _matching(ev: Evaluation) -> dict[str, Any]:
    matching = ev.matching
    small = len(matching.classes) * len(matching.clusters) <= MAX_MATRIX_CLASSES**2
    return {
        "clusters": [json_label(cluster) for cluster in matching.clusters],
        "matrix": matching.to_numpy().tolist() if small else None,
        "pairs": [
            {"cluster": json_label(c), "label": json_label(t)} for c, t in matching.pairs.items()
        ],
    }


def _classes(ev: Evaluation, wanted: Sequence[str]) -> list[dict[str, Any]]:
    sample = ev._sample
    rates = {
        key: class_estimates(sample, metric, ev._settings)
        for key in wanted
        if (metric := find(key).rate) and sample.design.units is None
    }

    def figures(place: int) -> dict[str, Any]:
        # Not `per_class`, which would keep every class's sorted scores at once.
        own = ev._class(place) if len(rates) < len(wanted) else ev
        return {key: (rates[key](place) if key in rates else own[key]).to_dict() for key in wanted}

    return [
        {"label": json_label(label), "support": support, "metrics": figures(place)}
        for place, (label, support) in enumerate(
            zip(ev.labels, sample.support.tolist(), strict=True)
        )
    ]


def _gaps(ev: Evaluation) -> list[dict[str, Any]]:
    if not ev.slices:
        return []
    from truepos._analysis.gaps import gap_records

    return gap_records(ev)
