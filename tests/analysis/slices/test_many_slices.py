"""The JSON of many slices or classes, made together, against each one's own evaluation."""

import numpy as np
import pytest
from sklearn.metrics import roc_curve
from support.scale import assert_same

import truepos
from truepos.metrics._registry import catalogue


@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("weights", [None, "uneven", "by class", "mixed"])
def test_each_slice_has_the_figures_of_its_own_rows(pos_label, counted, weights):
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(24), np.geomspace(1, 150, 24).astype(int))
    truth = rng.integers(0, 2, len(group))
    scores = (rng.random(len(group)) + 0.4 * (truth == pos_label)) / 1.4
    amounts = {"counts": rng.integers(1, 4, len(group))} if counted else {}
    if weights is not None:
        is_uneven = {"uneven": True, "by class": False, "mixed": group % 2}[weights]
        amounts["sample_weight"] = np.where(
            is_uneven, rng.lognormal(size=len(group)), 1 + 4 * truth
        )
    options = {"pos_label": pos_label, "labels": [0, 1]}
    ev = truepos.evaluate(truth, y_score=scores, by=group, **amounts, **options)
    for part in ev.to_dict(metrics=["f2", "tp", "f2_macro"])["slices"]:
        rows = group == part["value"]
        of_slice = {name: column[rows] for name, column in amounts.items()}
        alone = truepos.evaluate(truth[rows], y_score=scores[rows], **of_slice, **options)
        for key, figures in part["metrics"].items():
            assert figures == pytest.approx(alone[key].to_dict(), abs=1e-9), key


@pytest.mark.parametrize("role", ["by", "fold"])
@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda scores: scores, {}),
        (lambda scores: scores.round(1), {}),
        (lambda scores: scores.astype(np.float32), {}),
        (lambda scores: 9 * scores - 4, {}),
        (lambda scores: 9 * scores - 4, {"score_type": "logit"}),
    ],
)
def test_parts_of_unlike_lengths_have_the_figures_of_their_own_rows(
    role, change, options, monkeypatch
):
    monkeypatch.setattr("truepos._summaries.ranking.BLOCK_LENGTH", 64)
    monkeypatch.setattr("truepos._summaries.rankings._FEWEST_FOR_THREADS", 1)
    rng = np.random.default_rng(1)
    group = rng.permutation(np.repeat(np.arange(5), [20, 64, 65, 130, 300]))
    truth = rng.integers(0, 2, len(group))
    scores = change((rng.random(len(group)) + 0.3 * truth) / 1.3)
    report = truepos.evaluate(truth, y_score=scores, **{role: group}, **options).to_dict()
    parts = report["slices"] + report["folds"]
    assert len(parts) == 5
    for value, part in enumerate(parts):
        alone = truepos.evaluate(truth[group == value], y_score=scores[group == value], **options)
        for key, figures in part["metrics"].items():
            # The reason why scores are no probabilities quotes the range of all the rows.
            expected = alone[key].to_dict() | {"reason": figures["reason"]}
            assert figures == pytest.approx(expected, abs=1e-9), key


@pytest.mark.parametrize("role", ["by", "fold"])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_metric_in_the_catalogue_is_that_of_a_parts_own_rows(role, weighted):
    rng = np.random.default_rng(4)
    group, truth = np.arange(1_200) % 4, rng.integers(0, 2, 1_200)
    columns = {"y_true": truth, "y_score": (rng.random(1_200) + 0.3 * truth) / 1.3}
    if weighted:
        columns["sample_weight"] = rng.lognormal(size=1_200)
    alone = truepos.evaluate(**{name: column[group == 0] for name, column in columns.items()})
    keys = [metric.key for metric in catalogue() if metric.key in alone]
    assert "recall_at_fpr_0.1" in keys
    report = truepos.evaluate(**columns, **{role: group}).to_dict(metrics=keys)
    found = (report["slices"] + report["folds"])[0]["metrics"]
    for key in keys:
        assert found[key] == pytest.approx(alone[key].to_dict(), abs=1e-9), key


def test_classes_with_the_same_counts_share_no_part_of_the_result():
    truth = np.arange(120) % 40
    ev = truepos.evaluate(truth, np.where(np.arange(120) % 7, truth, 3))
    classes = ev.to_dict()["per_class"]
    for own in classes:
        for key, figures in own["metrics"].items():
            assert figures == pytest.approx(ev.per_class[own["label"]][key].to_dict())
    assert len({id(own["metrics"]["recall"]) for own in classes}) == 40


def test_slices_taken_in_batches_are_sorted_again_for_their_curves(monkeypatch):
    rng = np.random.default_rng(2)
    group, truth = np.arange(900) % 9, rng.integers(0, 2, 900)
    scores = (rng.random(900) + 0.3 * truth) / 1.3
    at_once = truepos.evaluate(truth, y_score=scores, by={"g": group}).to_dict()
    monkeypatch.setattr("truepos._analysis.slices.slice_estimates._FEWEST_AT_ONCE", 4)
    monkeypatch.setattr("truepos._analysis.slices.slice_estimates._ROWS_AT_ONCE", 1)
    ev = truepos.evaluate(truth, y_score=scores, by={"g": group})
    assert_same(ev.to_dict(), at_once)
    for value, part in ev.slices["g"].items():
        rows = group == value
        expected = roc_curve(truth[rows], scores[rows], drop_intermediate=False)[1]
        assert part.curve("roc")["tpr"] == pytest.approx(expected)


def test_slices_of_a_comparison_are_tested_alike_side_by_side(monkeypatch):
    rng = np.random.default_rng(3)
    truth = rng.integers(0, 2, 900)
    scores = {name: (rng.random(900) + 0.3 * truth) / 1.3 for name in ("old", "new")}
    in_turn = truepos.compare(truth, y_score=scores, by=np.arange(900) % 9).to_dict()
    monkeypatch.setattr("truepos._kernels.threads.thread_count", lambda: 3)
    monkeypatch.setattr(
        "truepos._analysis.comparison.slice_differences._FEWEST_ROWS_FOR_THREADS", 1
    )
    assert truepos.compare(truth, y_score=scores, by=np.arange(900) % 9).to_dict() == in_turn
