"""Findings about the models of a comparison."""

from __future__ import annotations

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.comparison.default_cut import matched_model
from truepos._analysis.comparison.model_crossings import Lead, leader_crossings
from truepos._analysis.comparison.slice_differences import run_slice_tests
from truepos._analysis.comparison.verdict import behind_and_ahead, outcome_of, reading_of
from truepos._analysis.findings.rules import Findings, challenger_rule, comparison_rule
from truepos._analysis.slices.score_bands import are_score_bands
from truepos._analysis.slices.slicing import Slicing
from truepos._message import Message
from truepos.metrics._registry import find

# Below this share of positives, ROC AUC is mostly about false alarm rates that nobody could bear.
_LOW_PREVALENCE = 0.05


@comparison_rule(10)
def crossing_curves(diff: ComparisonAnalysis) -> Findings:
    def figures(lead: Lead) -> tuple[str, float, float, float]:
        ahead, behind = (diff.models[name][lead.key].value for name in (lead.ahead, lead.behind))
        return lead.ahead, lead.edge, ahead, behind

    for found in leader_crossings(diff):
        yield Message(
            "roc_curves_cross",
            models=found.models,
            points=tuple(found.points),
            specific=figures(found.specific),
            sensitive=figures(found.sensitive),
            between=tuple(
                (name, stretch)
                for name in found.models
                for stretch in found.stretches(name)
                if stretch[0] > 0 and stretch[1] < 1
            ),
        )


@comparison_rule(15)
def low_prevalence(diff: ComparisonAnalysis) -> Findings:
    model = diff.models[diff.baseline]
    if diff.primary or diff.deciding_key != "roc_auc" or model.task.positive is None:
        return
    support = model.sample.support
    if 0 < (share := support[model.task.positive] / support.sum()) < _LOW_PREVALENCE:
        leader = diff.judged_by("average_precision").best
        other = None if leader == diff.best else leader
        yield Message("auc_at_low_prevalence", share=float(share), other_leader=other)


@challenger_rule(25)
def default_cut(diff: ComparisonAnalysis, name: str) -> Findings:
    tests = dict.fromkeys(diff.main_keys, len(diff.main_keys)) | {diff.deciding_key: 1}
    keys = tuple(key for key in tests if reading_of(diff, name, key, tests[key]) == "by_cut")
    if not keys:
        return
    behind, ahead = behind_and_ahead(diff, name, keys[0])
    yield Message(
        "default_threshold_matters",
        models=(diff.baseline, name),
        keys=keys,
        shares=tuple(diff.models[model]["flagged_share"].value for model in (diff.baseline, name)),
        recut=behind,
        threshold=matched_model(diff, behind, ahead).threshold,
    )


@challenger_rule(20)
def trade_off(diff: ComparisonAnalysis, name: str) -> Findings:
    keys = diff.main_keys
    outcomes = {key: outcome_of(diff, name, key, len(keys)) for key in keys}
    better, worse = (tuple(k for k in keys if outcomes[k] == side) for side in ("better", "worse"))
    if better and worse:
        yield Message("trade_off", new=name, old=diff.baseline, better=better, worse=worse)


@challenger_rule(30)
def worse_in_slices(diff: ComparisonAnalysis, name: str) -> Findings:
    key, tests = diff.deciding_key, sum(map(len, diff.slices.values()))
    run_slice_tests(diff, [name], [key])
    for column, slices in diff.slices.items():
        worse = [
            v for v, sliced in slices.items() if outcome_of(sliced, name, key, tests) == "worse"
        ]
        if worse and not _is_cut_by_score(diff, name, column):
            yield Message(
                "worse_in_slice",
                new=name,
                old=diff.baseline,
                key=key,
                column=column,
                labels=tuple(worse),
                slices=tests,
            )


def _is_cut_by_score(diff: ComparisonAnalysis, name: str, column: str) -> bool:
    """Whether the slices are bands of the challenger's score, inside which it must rank poorly."""
    slicing = diff.models[name].pooled.once(Slicing, column)
    return find(diff.deciding_key).needs_scores and slicing.once(are_score_bands)
