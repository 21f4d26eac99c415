"""The JSON of many slices or classes, made together, against each one's own evaluation."""

import numpy as np
import pytest
from sklearn.metrics import roc_curve

import truepos


@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize("counted", [False, True])
def test_each_slice_has_the_figures_of_its_own_rows(pos_label, counted):
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(24), np.geomspace(1, 150, 24).astype(int))
    truth = rng.integers(0, 2, len(group))
    scores = (rng.random(len(group)) + 0.4 * (truth == pos_label)) / 1.4
    counts = rng.integers(1, 4, len(group)) if counted else None
    options = {"pos_label": pos_label, "labels": [0, 1]}
    ev = truepos.evaluate(truth, y_score=scores, by=group, counts=counts, **options)
    for part in ev.to_dict(metrics=["f2", "tp", "f2_macro"])["slices"]:
        rows = group == part["value"]
        own = {"y_score": scores[rows], "counts": counts[rows] if counted else None}
        alone = truepos.evaluate(truth[rows], **own, **options)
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
    assert ev.to_dict() == at_once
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
