import re

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, log_softmax, softmax
from sklearn import metrics as sk
from support.meanings import codes, figures, scored

from truepos import InputError, compare, evaluate

TRUTH, LOGITS = scored()
OF_PROBABILITIES = ["brier", "ece", "observed_expected", "calibration_slope", "net_benefit_0.2"]


def test_logits_give_what_their_probabilities_give():
    by = np.arange(200) % 2
    found = evaluate(TRUTH, y_score=LOGITS, score_type="logit", by={"g": by})
    expected = evaluate(TRUTH, y_score=expit(LOGITS), by={"g": by})
    assert found.threshold == 0
    keys = ["accuracy", "roc_auc", "log_loss", *OF_PROBABILITIES]
    assert figures(found, keys) == approx(figures(expected, keys))
    assert codes(found) == codes(expected)
    assert found.gaps("g", "brier")["gap"] == approx(expected.gaps("g", "brier")["gap"])
    for kind, column in [("calibration", "mean_score"), ("net_benefit", "net_benefit")]:
        assert found.curve(kind)[column] == approx(expected.curve(kind)[column])
    assert set(found.curve("pr")["threshold"]) == set(LOGITS)
    assert found.mistakes()["row"].tolist() == expected.mistakes()["row"].tolist()
    assert "<svg" in found.to_html()


def test_large_logits_keep_their_order_and_their_loss():
    ev = evaluate([0, 0, 1, 1], y_score=[-800, 40, 50, 900], score_type="logit")
    assert (ev["roc_auc"].value, ev["log_loss"].value) == approx((1, 10))


@pytest.mark.parametrize("classes", [2, 4])
def test_a_logit_for_each_class_goes_through_a_softmax(classes):
    rng = np.random.default_rng(1)
    truth = rng.integers(0, classes, 120)
    logits = rng.normal(size=(120, classes)) + np.eye(classes)[truth] + rng.normal(size=(120, 1))
    ev, chances = evaluate(truth, y_score=logits, score_type="logit"), softmax(logits, axis=1)
    assert ev["log_loss"].value == approx(-log_softmax(logits, axis=1)[range(120), truth].mean())
    assert ev["accuracy"].value == approx(sk.accuracy_score(truth, logits.argmax(axis=1)))
    assert ev.per_class[1]["roc_auc"].value == approx(sk.roc_auc_score(truth == 1, chances[:, 1]))


def test_each_logit_of_a_multilabel_task_goes_through_a_sigmoid():
    truth, logits = TRUTH.reshape(-1, 4), LOGITS.reshape(-1, 4)
    found = evaluate(truth, y_score=logits, score_type="logit")
    keys = ["f1_macro", "roc_auc_macro", "hamming_loss"]
    assert figures(found, keys) == approx(figures(evaluate(truth, y_score=expit(logits)), keys))
    loss = sk.log_loss(truth[:, 1], expit(logits[:, 1]))
    assert found.per_class[1]["log_loss"].value == approx(loss)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint64, np.int8, np.int64, np.float32, float])
def test_a_reversed_threshold_reproduces_its_figures(dtype):
    points = np.clip(60 - 30 * LOGITS, 0, 127).astype(dtype)
    points[0] = np.iinfo(np.int8).min if dtype is np.int8 else 0
    ev = evaluate(TRUTH, y_score=points, score_type="reversed")
    assert ev["roc_auc"].value == approx(1 - sk.roc_auc_score(TRUTH, points))
    best = ev.choose_threshold(maximize="f1")
    assert best.threshold in points
    assert best["f1"].value == approx(max(sk.f1_score(TRUTH, points <= t) for t in set(points)))
    again = evaluate(TRUTH, y_score=points, score_type="reversed", threshold=best.threshold)
    expected = sk.confusion_matrix(TRUTH, points <= best.threshold).tolist()
    for own in (best, again, ev.at_threshold(best.threshold)):
        assert own.confusion.to_numpy().tolist() == expected
    assert f"score <= {best.threshold!r}" in str(best)
    later = best.on_new_data["threshold"]
    assert 0 < later.low <= best.threshold <= later.high
    for kind in ("roc", "deciles"):
        table = ev.curve(kind)
        recalls = [(points[TRUTH == 1] <= t).mean() for t in table["threshold"].tolist()]
        assert table["tpr" if kind == "roc" else "recall"] == approx(recalls)


def test_the_slider_and_the_mistakes_show_reversed_scores_as_they_were_given():
    points = (600 - 30 * LOGITS).astype(np.uint16)
    ev = evaluate(TRUTH, y_score=points, score_type="reversed", threshold=600)
    page = ev.to_html()
    assert "at or below" in page
    assert not re.search(
        r"[-−][56]\d\d\b(?!px)", re.sub(r"<style.*?</style>", "", page, flags=re.S)
    )
    wrong = ev.mistakes()
    assert wrong["score"].tolist() == points[wrong["row"]].tolist()


def test_reversed_probabilities_are_those_of_the_negative_class():
    found = evaluate(TRUTH, y_score=1 - expit(LOGITS), score_type="reversed")
    keys = ["recall", "roc_auc", "log_loss", "brier"]
    assert figures(found, keys) == approx(figures(evaluate(TRUTH, y_score=expit(LOGITS)), keys))
    assert found.threshold == 0.5


def test_a_confidence_of_two_classes_gives_the_positive_probability():
    chances = expit(LOGITS + 0.005)
    pred, confidence = (chances > 0.5) * 1, np.maximum(chances, 1 - chances)
    ev = evaluate(TRUTH, pred, y_score=confidence, score_type="confidence")
    assert ev["brier"].value == approx(sk.brier_score_loss(TRUTH, chances))
    assert ev["roc_auc"].value == approx(sk.roc_auc_score(TRUTH, chances))
    best = ev.choose_threshold(maximize="f2")
    options = {"y_score": confidence, "score_type": "confidence", "threshold": best.threshold}
    assert evaluate(TRUTH, pred, **options).confusion == best.confusion


def test_a_confidence_of_many_classes_gives_calibration_and_rejection():
    rng = np.random.default_rng(2)
    truth = rng.integers(0, 3, 200)
    chances = softmax(rng.normal(size=(200, 3)) + np.eye(3)[truth], axis=1)
    pred, confidence = chances.argmax(axis=1), chances.max(axis=1)
    found = evaluate(truth, pred, y_score=confidence, score_type="confidence", by=truth > 0)
    whole = evaluate(truth, y_score=chances)
    assert figures(found, ["ece", "f1_macro"]) == approx(figures(whole, ["ece", "f1_macro"]))
    assert found.curve("rejection")["accuracy"] == approx(whole.curve("rejection")["accuracy"])
    assert found.curve("calibration")["observed"] == approx(whole.curve("calibration")["observed"])
    assert "roc_auc_ovr" not in found
    assert "ece" in found.to_dict(all=True)["metrics"]
    assert "<svg" in found.to_html()
    with pytest.raises(InputError, match='score_type="confidence"'):
        evaluate(truth, pred, y_score=confidence)
    models = {"y_pred": {"a": pred, "b": pred}, "y_score": {"a": confidence, "b": confidence**2}}
    diff = compare(truth, **models, score_type="confidence")
    assert diff["b"]["ece"].low < diff["b"]["ece"].value
    assert diff.to_dict()["differences"]["b"]["accuracy"]["value"] == 0


def test_models_are_compared_on_the_scale_that_was_named():
    logits = {"old": LOGITS, "new": (LOGITS + TRUTH / 2).round(2)}
    expected = compare(TRUTH, y_score={name: expit(own) for name, own in logits.items()})["new"]
    found = compare(TRUTH, y_score=logits, score_type="logit")["new"]
    keys = ["accuracy", "roc_auc", "brier"]
    assert figures(found, keys) == approx(figures(expected, keys))
    assert figures(found, ["log_loss"]) == approx(figures(expected, ["log_loss"]), rel=0.05)
    points = {name: 600 - own for name, own in logits.items()}
    diff = compare(TRUTH, y_score=points, score_type="reversed", threshold=600)
    assert diff["new"]["accuracy"].value == approx(expected["accuracy"].value)
    assert "old <= 600" in str(diff)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"y_score": LOGITS, "score_type": "odds"}, "logit"),
        ({"y_pred": TRUTH, "score_type": "logit"}, "y_score"),
        ({"y_score": expit(LOGITS), "score_type": "confidence"}, "y_pred"),
        ({"y_pred": TRUTH, "y_score": LOGITS, "score_type": "confidence"}, "between 0 and 1"),
        ({"y_score": np.full(200, 2**63, np.uint64), "score_type": "reversed"}, "18 digits"),
    ],
)
def test_a_score_type_that_does_not_fit_is_refused(arguments, advice):
    with pytest.raises(InputError, match=advice):
        evaluate(TRUTH, **arguments)


def test_class_scores_that_are_no_probabilities_are_ranked_as_given_when_told():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 300)
    margins = rng.normal(size=(300, 3)) + np.eye(3)[truth] + rng.normal(size=(300, 1))
    ev = evaluate(truth, y_score=margins, score_type="as_given")
    expected = np.mean([sk.roc_auc_score(truth == k, margins[:, k]) for k in range(3)])
    assert ev["roc_auc_ovr"].value == pytest.approx(expected)
    # A few rows show no clear gain from a softmax, so they get only a pointer to it.
    few = evaluate(truth[:20], y_score=margins[:20])
    assert any('score_type="logit"' in note for note in few.notes)
    followed = evaluate(truth, y_score=margins, score_type="logit")
    assert not any('score_type="logit"' in note for note in followed.notes)
