"""Plain sentences about a comparison."""

from __future__ import annotations

from collections.abc import Iterator
from math import floor, isnan

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.wording import percent
from truepos._engine.context import Finding
from truepos._errors import listing, plural, quote
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

# On fewer independent rows than this, only an exact test is trusted with a verdict.
_FEW_ROWS = 10


def verdict_of(diff: ComparisonAnalysis) -> str:
    metric = find(diff.deciding_key)
    verdict = " ".join(_sentence(diff, name, metric) for name in diff)
    several = f" The p-values, unlike the intervals, allow for {len(diff):,} challengers."
    return verdict + several * (len(diff) > 1)


def outcome_of(diff: ComparisonAnalysis, name: str, key: str, tests: int = 1) -> str:
    """One of "better", "worse" and "unclear", allowing for that many metrics or slices."""
    found, metric = diff[name][key], find(key)
    clear = found.pvalue_holm * tests < 1 - diff.settings.confidence
    if not clear or _too_few(diff, name, metric):
        return "unclear"
    return "better" if (found.value < 0) == (metric.better == "lower") else "worse"


def challenger_findings(diff: ComparisonAnalysis) -> list[Finding]:
    checks = (_crossing_curves, _trade_off, _worse_in_slices)
    return [finding for check in checks for name in diff for finding in check(diff, name)]


def _too_few(diff: ComparisonAnalysis, name: str, metric: Metric) -> bool:
    exact = diff[name][metric].method == "mcnemar"
    return not exact and diff.pairs[name].rows_behind(metric) < _FEW_ROWS


def _sentence(diff: ComparisonAnalysis, name: str, metric: Metric) -> str:
    found, new, old = diff[name][metric], quote(name), quote(diff.baseline)
    title = in_a_sentence(metric)
    unclear = f"These rows cannot tell whether {new} is better or worse than {old} on {title}"
    if isnan(found.pvalue):
        return f"{unclear}: {found.reason}."
    # Enough places to show a small difference.
    places = next((p for p in range(3, 8) if not 0 < abs(found.value) < 10.0**-p), 8)
    values = [f"{diff.models[model][metric].value:.{places}f}" for model in (name, diff.baseline)]
    pvalue = "p < 0.001" if found.pvalue_holm < 0.001 else f"p = {found.pvalue_holm:.3g}"
    figures = (
        f"{' against '.join(values)}, a difference of {found.value:+.{places}f} "
        f"({percent(diff.settings.confidence)} interval {found.low:+.{places}f} to "
        f"{found.high:+.{places}f}, {pvalue})"
    )
    if (outcome := outcome_of(diff, name, metric.key)) != "unclear":
        return f"{new} is {outcome} than {old} on {title}: {figures}."
    few = ", but there are too few to trust that interval" * _too_few(diff, name, metric)
    return f"{unclear}: they give {figures}{few}."


def in_a_sentence(metric: Metric) -> str:
    """The title, with a capital only where it is an abbreviation or a name."""
    word = metric.title.split()[0]
    common = word.istitle() and word.isalpha() and word.lower() in metric.key
    return metric.title[0].lower() + metric.title[1:] if common else metric.title


def _crossing_curves(diff: ComparisonAnalysis, name: str) -> Iterator[Finding]:
    points, challenger_first = diff.crossed(name)
    if not points:
        return
    order = [name, diff.baseline] if challenger_first else [diff.baseline, name]

    def stretch(axis: str, start: float, models: list[str]) -> str:
        edge = min(floor(1000 * start), 999) / 10
        key = f"partial_auc_mcclish_{axis}_{edge:g}_100"
        ahead, behind = (diff.models[model][key].value for model in models)
        return (
            f"{quote(models[0])} is better at high {axis} (above {edge:g}%: partial AUC "
            f"{ahead:.3f} against {behind:.3f})"
        )

    places = " and at ".join(
        f"{percent(1 - point.fpr)} specificity and {percent(point.tpr)} sensitivity"
        for point in points
    )
    times = f" {plural(len(points), 'time')}," if len(points) > 1 else ""
    last = order[::-1] if len(points) % 2 else order
    yield Finding(
        "roc_curves_cross",
        f"The ROC curves of {listing([diff.baseline, name])} cross{times} at {places}. "
        f"{stretch('specificity', 1 - points[0].fpr, order)}, and "
        f"{stretch('sensitivity', points[-1].tpr, last)}; on this scale 0.5 is guessing. Choose "
        "by the part of the curve that you will use, not by the whole AUC.",
    )


def _trade_off(diff: ComparisonAnalysis, name: str) -> Iterator[Finding]:
    keys = diff.main_keys
    outcomes = {key: outcome_of(diff, name, key, len(keys)) for key in keys}
    better, worse = (
        ", ".join(in_a_sentence(find(key)) for key in keys if outcomes[key] == side)
        for side in ("better", "worse")
    )
    if better and worse:
        yield Finding(
            "trade_off",
            f"{quote(name)} is clearly better than {quote(diff.baseline)} on {better}, and "
            f"clearly worse on {worse}. Which to prefer depends on which of these matters more.",
        )


def _worse_in_slices(diff: ComparisonAnalysis, name: str) -> Iterator[Finding]:
    key, tests = diff.deciding_key, sum(map(len, diff.slices.values()))
    for column, parts in diff.slices.items():
        worse = [v for v, part in parts.items() if outcome_of(part, name, key, tests) == "worse"]
        if worse:
            yield Finding(
                "worse_in_slice",
                f"{quote(name)} is clearly worse than {quote(diff.baseline)} on "
                f"{in_a_sentence(find(key))} where {column} is {listing(worse, 5, 'or')}: more "
                f"than chance explains among {plural(tests, 'slice')}.",
            )
