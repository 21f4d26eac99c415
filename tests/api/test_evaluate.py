import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from support.synthetic import PROBLEMS, binary, multiclass, taking, weights

from truepos import ConfusionMatrix, InputError, ScoreCounts, evaluate


def test_a_value_alone_builds_no_summary(monkeypatch):
    monkeypatch.delattr("truepos._summaries.tally.Tally.count")
    monkeypatch.delattr("truepos._summaries.cells.Cells.count")
    problem = binary(0)
    assert evaluate(**problem)["roc_auc"].value == pytest.approx(sk.roc_auc_score(**problem))


def test_arrays_need_no_heavy_library():
    code = (
        "import sys, truepos; truepos.evaluate([0, 1, 1, 0], y_score=[.1, .8, .4, .5]).to_dict();"
        "print(*{'scipy', 'duckdb', 'pandas', 'matplotlib', 'rich', 'narwhals'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_probabilities_are_cut_at_a_half_and_it_says_so():
    ev = evaluate([0, 1, 1], y_score=[0.2, 0.5, 0.4])
    assert (ev.threshold, ev.confusion.to_numpy().tolist()) == (0.5, [[1, 0], [1, 1]])
    assert "cut at 0.5" in ev.notes[0]


def test_other_scores_get_only_the_threshold_free_metrics():
    ev = evaluate([0, 1, 1], y_score=[-2, 5, 4])
    assert (ev.threshold, ev["roc_auc"].value, ev.to_dict()["confusion"]) == (None, 1, None)
    assert "needs probabilities" in ev["log_loss"].reason
    with pytest.raises(InputError, match="Cut them with threshold"):
        ev["recall"]
    assert ev.at_threshold(5)["recall"].value == 0.5


def test_a_threshold_compares_in_the_scores_own_type():
    scores = np.float32([0.7, 0.1])
    for data in (
        {"y_true": [1, 0], "y_score": scores},
        {"y_true": ScoreCounts.from_scores([1, 0], scores)},
    ):
        assert evaluate(**data, threshold=np.float64(0.7))["recall"].value == 1


@pytest.mark.parametrize(
    ("truth", "labels", "positive"),
    [
        ([True, False], (False, True), True),
        ([1, -1], (-1, 1), 1),
        ([0, 0], (0, 1), 1),
        ([1.0, 1.0], (0, 1), 1),
        ([1, 2], (1, 2), None),
        (["yes", "no"], ("no", "yes"), None),
    ],
)
def test_the_positive_class_is_inferred_only_by_convention(truth, labels, positive):
    ev = evaluate(truth, truth)
    assert (ev.labels, ev.pos_label) == (labels, positive)


def test_a_figure_of_one_class_points_to_the_averages():
    with pytest.raises(InputError, match='"recall_macro", "recall_micro" or "recall_weighted"'):
        evaluate([*"abc"], [*"abb"])["recall"]


def test_the_first_label_can_be_the_positive_one():
    ev = evaluate([*"aab"], y_score=[0.9, 0.3, 0.4], pos_label="a")
    assert ev.confusion.to_numpy().tolist() == [[1, 1], [0, 1]]
    assert (ev["roc_auc"].value, ev["precision"].value) == (0.5, 1)


def test_two_score_columns_use_the_positive_one():
    truth, scores = binary(1).values()
    expected = evaluate(truth, y_score=scores).to_dict()
    assert evaluate(truth, y_score=np.c_[1 - scores, scores]).to_dict() == expected
    assert evaluate(truth, y_score={1: scores, 0: 1 - scores}).to_dict() == expected


def test_score_columns_go_by_name_and_not_by_sorted_order():
    truth, scores = multiclass(2).values()
    names = np.array(["d", "a", "c", "b"])
    expected = pytest.approx(sk.roc_auc_score(truth, scores, multi_class="ovr"))
    frame = pd.DataFrame(scores, columns=names)
    assert evaluate(names[truth], y_score=frame)["roc_auc_ovr"].value == expected
    assert evaluate(names[truth], y_score=frame, labels=[*"cbad"])["roc_auc_ovr"].value == expected
    assert evaluate(names[truth], y_score=scores, labels=names)["roc_auc_ovr"].value == expected


def test_an_absent_class_is_left_out_of_averages_by_name():
    truth, scores = multiclass(3).values()
    truth, scores = truth[truth != 2], scores[truth != 2]
    ev = evaluate(truth, y_score=dict(enumerate(scores.T)))
    areas = [sk.roc_auc_score(truth == k, scores[:, k]) for k in (0, 1, 3)]
    assert ev["roc_auc_ovr"].value == pytest.approx(np.mean(areas))
    for key in ("roc_auc_ovr", "roc_auc_ovo", "recall_macro", "balanced_accuracy"):
        assert ev[key].note.startswith("leaves out 2,")
        assert ev[key].low < ev[key].value < ev[key].high


def test_rounded_probabilities_are_accepted_and_never_rescaled():
    truth, scores = multiclass(4, rows=300, classes=60).values()
    rounded = scores.round(4)
    expected = -np.log(rounded[np.arange(300), truth]).mean()
    assert evaluate(truth, y_score=rounded)["log_loss"].value == pytest.approx(expected)
    assert "add up" in evaluate(truth, y_score=scores / 2)["log_loss"].reason


def test_rows_of_no_weight_bring_no_class():
    ev = evaluate([0, 1, 2], [0, 1, 2], sample_weight=[1, 2, 0])
    assert (ev.labels, ev.rows) == ((0, 1), 2)


def test_the_rows_behind_a_cell():
    assert evaluate([*"abbab"], [*"aabaa"]).row_numbers("b", "a") == [1, 4]


@pytest.mark.parametrize("make", PROBLEMS)
def test_each_slice_comes_from_its_own_rows(make):
    problem = make(5, rows=200) | {"sample_weight": weights(5, 200), "unit": np.arange(200) // 3}
    site = np.where(np.arange(200) % 2, "NA", "DE")
    ev = evaluate(**problem, by={"site": site})
    for value, part in ev.slices["site"].items():
        alone = evaluate(**taking(problem, site == value))
        for key in alone:
            assert part[key].to_dict() == pytest.approx(alone[key].to_dict()), key


def test_a_slice_keeps_the_labels_and_threshold_of_the_whole():
    ev = evaluate([0, 1, 0, 0], y_score=[1, 7, 0.4, 0.6], threshold=5, by=[*"aabb"])
    part = ev.slices["by"]["b"]
    assert (part.labels, part.threshold, part["specificity"].value) == ((0, 1), 5, 1)
    assert part["roc_auc"].reason == "there are no actual positives"


def test_another_prevalence_is_the_negatives_weighted():
    truth, scores = binary(6, rows=300, places=2).values()
    w, flagged = np.where(truth, 1, 10), scores >= 0.5
    ev = evaluate(truth, y_score=scores)
    for source in (ev, evaluate(ScoreCounts.from_scores(truth, scores))):
        moved = source.at_prevalence(np.average(truth, weights=w))
        expected = {
            "precision": sk.precision_score(truth, flagged, sample_weight=w),
            "npv": sk.precision_score(truth, flagged, pos_label=0, sample_weight=w),
            "average_precision": sk.average_precision_score(truth, scores, sample_weight=w),
        }
        assert {key: moved[key].value for key in expected} == pytest.approx(expected)
        for key in ("roc_auc", "recall", "specificity", "lr_plus"):
            assert moved[key].to_dict() == pytest.approx(ev[key].to_dict())
        np.testing.assert_allclose(
            moved.confusion, sk.confusion_matrix(truth, flagged, sample_weight=w)
        )
        np.testing.assert_allclose(moved.curve("roc")["fpr"], ev.curve("roc")["fpr"])


def test_predictive_value_at_a_set_prevalence_has_mercaldos_variance():
    ev = evaluate(ConfusionMatrix.from_binary(tp=60, fp=20, fn=40, tn=880)).at_prevalence(0.01)
    ppv = 0.6 * 0.01 / (0.6 * 0.01 + 20 / 900 * 0.99)
    expected = ppv * (1 - ppv) * np.sqrt(0.4 / 60 + (880 / 900) / 20)
    assert (ev["precision"].value, ev["precision"].standard_error) == pytest.approx((ppv, expected))
    resampled = ev.estimate("precision", method="bootstrap")
    assert resampled.standard_error == pytest.approx(expected, rel=0.15)


ODD_PROBLEMS = [
    {"y_true": [1], "y_score": [0.5]},
    {"y_true": [0, 0], "y_score": [np.inf, -np.inf]},
    {"y_true": [0, 1], "y_score": [np.inf, 1e308], "threshold": np.inf},
    {"y_true": [0, 1, 1], "y_score": [True, False, True], "unit": [1, 1, 1]},
    {"y_true": [0, 1, 1], "y_score": np.uint8([0, 200, 255]), "threshold": -3},
    {"y_true": ["accuracy"], "y_pred": ["accuracy"]},
    {"y_true": ["a"], "y_score": [0.2], "pos_label": "a"},
    {"y_true": [*"ab"], "y_score": [[0.2, 0.8], [1, 0]], "by": [1, 2]},
    {"y_true": [*"aaa"], "y_score": np.eye(3), "labels": [*"abc"]},
    {"y_true": [[0, 0], [0, 0]], "y_score": [[-1, 2], [3, 4]]},
    {"y_true": [[0, 0], [0, 0]], "y_pred": [[0, 0], [0, 0]]},
    {"y_true": [1], "y_pred": ["x"], "task": "clustering"},
]


@pytest.mark.parametrize("problem", [make(0) for make in PROBLEMS] + ODD_PROBLEMS)
@pytest.mark.filterwarnings("error")
def test_the_document_is_strict_json_of_one_shape(problem):
    ev = evaluate(**problem)
    document = ev.to_dict(all=True)
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    assert list(document) == list(evaluate([0, 1], [0, 1]).to_dict())
    assert document["labels"] == [entry["label"] for entry in document["per_class"]]
    for holder in (document, *document["per_class"], *document["slices"]):
        for key, figure in holder["metrics"].items():
            assert figure["reason"] or None not in (
                figure["value"],
                figure["low"],
                figure["high"],
            ), key
    assert pickle.loads(pickle.dumps(ev)).to_dict(all=True) == document
