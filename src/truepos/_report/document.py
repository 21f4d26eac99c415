"""Results as strict JSON, in one shape whatever the data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from truepos._analysis import keys
from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.comparison.model_crossings import crossing_points
from truepos._analysis.comparison.slice_differences import run_slice_tests
from truepos._analysis.comparison.standings import clearly_behind
from truepos._analysis.comparison.verdict import outcome_of
from truepos._analysis.findings import comparison_findings, findings_of
from truepos._analysis.intervals.estimates import class_estimates
from truepos._analysis.labelling import strata_of, worth_in_random_labels
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.reference import beside_psi, has_one_score
from truepos._analysis.slices.gaps import against_reference, gap_records
from truepos._analysis.slices.slice_estimates import estimate_together, with_estimates
from truepos._engine.folds import FoldName
from truepos._message import Message
from truepos._phrase import plain
from truepos._report.json import Shared
from truepos._report.language import in_language
from truepos._report.sentences import sentence, verdict_text
from truepos._stats.estimate import finite
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

if TYPE_CHECKING:
    from truepos._analysis.gate.checking import Check, GateResult

SCHEMA_VERSION = 1
# Past this many classes the document gives the largest mistakes, and no dense matrix.
MAX_MATRIX_CLASSES = 2_000
_CONFUSED_PAIRS = 20


@in_language("en")
def document(
    ev: ModelAnalysis, extra: Iterable[str | Metric], every: bool, *, to_edit: bool = True
) -> dict[str, Any]:
    """One model's report. Unless it is for the user `to_edit`, equal parts may be one object."""
    task = ev.task
    asked, by_class = keys.split(task, beside_psi(ev.settings, extra))
    overall = [*ev.keys(), *asked]
    has_matrix = task.has_predictions and task.name in ("binary", "multiclass")
    has_matrix = has_matrix and ev.knows_classes
    ranked = task.has_scores and task.positive is not None and ev.knows_classes
    # The test sorts the scores, which the metrics after it then share.
    test = ev.mann_whitney() if ranked else None
    estimate_together(list(ev.folds.values()), overall)
    return {
        "schema_version": SCHEMA_VERSION,
        "task": task.name,
        "rows": ev.rows_covered,
        "rows_dropped": ev.rows_dropped,
        "units": ev.sample.design.unit_count or None,
        "weighted": ev.has_weights,
        **_sampling(ev),
        "labels": [json_label(label) for label in ev.labels],
        "pos_label": json_label(ev.pos_label),
        "threshold": {str(k): json_label(cut) for k, cut in ev.label_thresholds.items()}
        or json_label(ev.threshold),
        "prevalence": task.prevalence,
        "confidence_level": ev.settings.confidence,
        "confusion": _matrix(ev) if has_matrix else None,
        "most_confused": _most_confused(ev) if has_matrix else [],
        "matching": _matching(ev) if task.kind == "clustering" and ev.knows_classes else None,
        "metrics": _metrics(ev, overall),
        "on_new_data": _on_new_data(ev, asked),
        "mann_whitney": test and {"u": test.u, "pvalue": finite(test.pvalue)},
        "per_class": _classes(ev, [*keys.class_keys(task, every), *by_class], to_edit),
        "reference": {column: json_label(value) for column, value in ev.settings.reference},
        "slices": [part for column in ev.slices for part in _slices(ev, column, overall, asked)],
        "folds": [_fold(name, fold, overall, ev.has_seeds) for name, fold in ev.folds.items()],
        "standard_deviations": {
            key: finite(ev.counted_folds(key).standard_deviation) for key in overall if ev.folds
        },
        "gaps": [gap | {"slice": json_label(gap["slice"])} for gap in gap_records(ev)],
        "findings": _findings(findings_of(ev)),
        "notes": [sentence(note) for note in ev.notes],
    }


@in_language("en")
def comparison_document(
    diff: ComparisonAnalysis, metrics: Iterable[str | Metric]
) -> dict[str, Any]:
    extra = beside_psi(diff.settings, metrics)
    verdict, differences = verdict_text(diff), _differences(diff, [*diff.listed_keys, *extra])
    run_slice_tests(diff, diff, [*diff.main_keys, *extra])
    return {
        "schema_version": SCHEMA_VERSION,
        "baseline": diff.baseline,
        "rows": diff.models[diff.baseline].rows_covered,
        "verdict": verdict,
        "deciding_metric": diff.deciding_key,
        "best": diff.best,
        "ranking": _ranking(diff),
        "outcomes": {name: outcome_of(diff, name, diff.deciding_key) for name in diff},
        "differences": differences,
        "slices": [
            {"column": column, "value": json_label(value)}
            | _size(part.models[part.baseline])
            | {"differences": _differences(part, [*diff.main_keys, *extra])}
            for column, parts in diff.slices.items()
            for value, part in parts.items()
        ],
        "crossings": {
            name: [c._asdict() for c in crossing_points(diff, diff.baseline, name)] for name in diff
        },
        "crossings_with_best": {
            name: [c._asdict() for c in crossing_points(diff, diff.best, name)]
            for name in diff.ranked_names[1:]
            if diff.best is not None
        },
        "models": {name: document(ev, extra, False) for name, ev in diff.models.items()},
        "findings": _findings(comparison_findings(diff)),
        "notes": [sentence(note) for note in diff.notes],
    }


@in_language("en")
def gate_document(gate: GateResult) -> dict[str, Any]:
    return {
        "schema_version": SCHEMA_VERSION,
        "passed": gate.passed,
        "checks": [_check(check) for check in gate.checks],
        "notes": [sentence(note) for note in gate.notes],
    }


def _check(check: Check) -> dict[str, Any]:
    texts = {"where": plain(check.where), "reason": plain(check.reason)}
    figures = {"value": check.value, "now": check.now, "baseline": check.baseline}
    numbers = {name: None if value is None else finite(value) for name, value in figures.items()}
    return asdict(check) | texts | numbers


def json_label(value: Any) -> Any:
    """Strict JSON has no infinity, so an infinite label or threshold is given as text."""
    return str(value) if isinstance(value, float) and finite(value) is None else value


def _metrics(ev: ModelAnalysis, wanted: Sequence[str]) -> dict[str, Any]:
    return {key: ev[key].to_dict() for key in wanted}


def _size(ev: ModelAnalysis) -> dict[str, Any]:
    share = ev.labelled_share
    return {"rows": ev.rows_covered} | ({} if share is None else {"labelled_share": share})


def _sampling(ev: ModelAnalysis) -> dict[str, Any]:
    """Nothing unless the sample is stratified."""
    if not (strata := strata_of(ev)):
        return {}
    size = "rows" if ev.is_reweighted else "weight"
    return {
        "rows_labelled": ev.rows,
        "strata": [{"stratum": s.name, "labelled": s.labelled, size: s.size} for s in strata],
        "worth_in_random_labels": worth_in_random_labels(ev),
    }


def _slices(
    ev: ModelAnalysis, column: str, wanted: Sequence[str], asked: Sequence[str]
) -> Iterator[dict[str, Any]]:
    gaps = against_reference(ev, column, asked)
    for index, (value, part, found) in enumerate(with_estimates(ev.slices[column], wanted)):
        if gaps and has_one_score(ev.task):
            found["psi"] = part["psi"]
        metrics = {key: estimate.to_dict() for key, estimate in found.items()}
        record = {"column": column, "value": json_label(value)} | _size(part)
        yield record | {"metrics": metrics} | ({"gaps": gaps[index]} if gaps else {})


def _on_new_data(ev: ModelAnalysis, asked: Sequence[str]) -> dict[str, Any] | None:
    if (expected := ev.on_new_data) is None:
        return None
    return {key: expected[key].to_dict() for key in (*expected, *asked) if key in expected}


def _fold(
    name: FoldName, fold: ModelAnalysis, wanted: Sequence[str], is_seed: bool
) -> dict[str, Any]:
    repeat, label = name if isinstance(name, tuple) else (name, None) if is_seed else (None, name)
    place = {"fold": json_label(label), "repeat": json_label(repeat), "rows": fold.rows}
    return place | {"metrics": _metrics(fold, wanted)}


def _ranking(diff: ComparisonAnalysis) -> list[dict[str, Any]]:
    return [
        {"model": name}
        | {field: finite(getattr(estimate, field)) for field in ("value", "low", "high")}
        | {"behind_best": name in clearly_behind(diff)}
        for name in diff.ranked_names
        for estimate in [diff.models[name][diff.deciding_key]]
    ]


def _differences(diff: ComparisonAnalysis, wanted: Sequence[str]) -> dict[str, Any]:
    return {name: {key: diff[name][key].to_dict() for key in wanted} for name in diff}


def _findings(findings: Iterable[Message]) -> list[dict[str, str]]:
    return [{"code": finding.code, "message": sentence(finding)} for finding in findings]


def _matrix(ev: ModelAnalysis) -> list[list[float]] | None:
    return ev.confusion.to_numpy().tolist() if len(ev.labels) <= MAX_MATRIX_CLASSES else None


def _most_confused(ev: ModelAnalysis) -> list[dict[str, Any]]:
    return [
        {"true": json_label(true), "predicted": json_label(predicted), "count": count}
        for true, predicted, count in ev.confusion.most_confused(_CONFUSED_PAIRS)
    ]


def _matching(ev: ModelAnalysis) -> dict[str, Any]:
    matching = ev.matching
    small = len(matching.classes) * len(matching.clusters) <= MAX_MATRIX_CLASSES**2
    return {
        "clusters": [json_label(cluster) for cluster in matching.clusters],
        "matrix": matching.to_numpy().tolist() if small else None,
        "pairs": [
            {"cluster": json_label(c), "label": json_label(t)} for c, t in matching.pairs.items()
        ],
    }


def _classes(ev: ModelAnalysis, wanted: Sequence[str], to_edit: bool) -> list[dict[str, Any]]:
    if not ev.knows_classes:
        return []
    sample, each_tuned = ev.sample, ev.tunings and ev.task.kind == "multilabel"
    rates = {
        key: class_estimates(sample, metric, ev.settings)
        for key in wanted
        if (metric := find(key).rate) and sample.design.has_independent_rows and not ev.folds
    }

    def figures(index: int) -> dict[str, Any]:
        # Not `per_class`, which would keep every class's sorted scores at once.
        of_class = ev.of_class(index) if len(rates) < len(wanted) else ev
        return {
            key: (rates[key](index) if key in rates else of_class[key]).to_dict() for key in wanted
        }

    # A rate depends only on a class's four counts, and most of many small classes have the same.
    counts = None
    if rates and len(rates) == len(wanted) and not sample.weighted and not ev.settings.method:
        counts = list(zip(*(column.tolist() for column in sample.outcomes), strict=True))
    found: dict[tuple[int, ...], dict[str, Any]] = {}

    def shared_figures(index: int) -> dict[str, Any]:
        if counts is None:
            return figures(index)
        if (alike := found.get(counts[index])) is None:
            alike = found[counts[index]] = Shared(figures(index))
        return {key: estimate.copy() for key, estimate in alike.items()} if to_edit else alike

    return [
        {"label": json_label(label), "support": support, "metrics": shared_figures(index)}
        | ({"on_new_data": _on_new_data(ev.of_class(index), ())} if each_tuned else {})
        for index, (label, support) in enumerate(
            zip(ev.labels, sample.support.tolist(), strict=True)
        )
    ]
