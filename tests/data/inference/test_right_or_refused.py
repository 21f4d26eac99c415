"""Input with two readings is refused. Each option that the error names gives its reading."""

import string

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, softmax
from sklearn import metrics as sk
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import truepos
from truepos import InputError, compare, evaluate

RNG = np.random.default_rng(0)
Y = (RNG.random(300) < 0.4).astype(int)
P = expit(2 * Y - 1 + RNG.normal(size=300))
PRED, SURE = (P >= 0.5).astype(int), np.maximum(P, 1 - P)
AUC = sk.roc_auc_score(Y, P)
CLASS = RNG.integers(0, 3, 300)
PROBA = softmax(RNG.normal(size=(300, 3)) + 2 * np.eye(3)[CLASS], axis=1)
# A number that is added to a whole row leaves its softmax as it was.
OFFSETS = np.random.default_rng(1).normal(0, 3, (300, 1))
LOGITS, TWO_LOGITS = np.log(PROBA) + OFFSETS, np.log(np.c_[1 - P, P]) + OFFSETS
STATED = np.resize([0.3, *[0.7, 0.8, 0.9, 0.95] * 5], 300)
NAMES = np.array(["high", "low", "medium"])
COUNTED = {"y": [0, 0, 1, 1], "pred": [0, 1, 0, 1], "count": [900, 5, 90, 5]}
BY_SITE = {name: cells * 2 for name, cells in COUNTED.items()} | {"site": list("AAAABBBB")}
HISTOGRAM = {"y": [0, 1] * 3, "score": [0.1, 0.1, 0.4, 0.4, 0.9, 0.9], "n": [80, 1, 15, 2, 5, 7]}


def labelled(truth, pred):
    return {"y_true": truth, "y_pred": pred}


# The arguments; a key; and for each reading, its options and that key's value under them.
AMBIGUOUS = {
    "confidences": (
        labelled(Y, PRED) | {"y_score": SURE},
        "roc_auc",
        ({"score_type": "confidence"}, AUC),
        ({"score_type": "probability"}, sk.roc_auc_score(Y, SURE)),
    ),
    "confidences at another cut": (
        labelled(Y, P >= 0.3) | {"y_score": np.where(P >= 0.3, P, 1 - P)},
        "roc_auc",
        ({"score_type": "confidence"}, AUC),
    ),
    "stated confidences, of which a few are low": (
        labelled(Y, PRED) | {"y_score": STATED},
        "roc_auc",
        ({"score_type": "confidence"}, sk.roc_auc_score(Y, np.where(PRED, STATED, 1 - STATED))),
        ({"score_type": "probability"}, sk.roc_auc_score(Y, STATED)),
    ),
    "a multilabel task's columns in another order": (
        labelled(np.c_[Y, Y[::-1]], np.c_[PRED, PRED[::-1]]) | {"y_score": np.c_[P[::-1], P]},
        "roc_auc_macro",
        ({"score_type": "probability"}, sk.roc_auc_score(Y, P[::-1])),
    ),
    "a void label": (
        labelled([0, 1, 255] * 5, [0, 1, 1] * 5),
        "accuracy",
        ({"ignore": [255]}, 1),
        ({"labels": [0, 1, 255]}, 2 / 3),
    ),
    "a matrix in a frame": (
        labelled("a", "b") | {"data": pd.DataFrame({"a": [50, 3], "b": [3, 40]})},
        "accuracy",
        ({"labels": [3, 40, 50]}, 0),
    ),
    "the other class's probability": (
        labelled(Y, PRED) | {"y_score": 1 - P},
        "roc_auc",
        ({"score_type": "reversed"}, AUC),
        ({"pos_label": 0}, AUC),
        ({"score_type": "probability"}, 1 - AUC),
    ),
    "columns in another order": (
        labelled(NAMES[CLASS], NAMES[PROBA.argmax(axis=1)]) | {"y_score": PROBA[:, [1, 2, 0]]},
        "log_loss",
        ({"labels": NAMES[[1, 2, 0]]}, sk.log_loss(CLASS, PROBA)),
        ({"score_type": "probability"}, sk.log_loss(CLASS, PROBA[:, [1, 2, 0]])),
    ),
    "losses for scores": (
        labelled(CLASS, PROBA.argmax(axis=1)) | {"y_score": -np.log(PROBA)},
        "roc_auc_ovr",
        ({"score_type": "reversed"}, sk.roc_auc_score(CLASS, PROBA, multi_class="ovr")),
    ),
    "padding": (
        labelled([0, 1, 2, -100], [0, 1, 2, 0]),
        "accuracy",
        ({"ignore": [-100]}, 1),
        ({"labels": [-100, 0, 1, 2]}, 0.75),
    ),
    "padding that masks the predictions too": (
        labelled([0, 1, -100, -100], [0, 0, -100, -100]),
        "accuracy",
        ({"ignore": [-100]}, 0.5),
        ({"labels": [-100, 0, 1]}, 0.75),
    ),
    "a placeholder among numbers": (
        labelled([0, 1, "?", "?"], [0, 1, 1, 0]),
        "accuracy",
        ({"ignore": ["?"]}, 1),
        ({"labels": [0, 1, "?"]}, 0.5),
    ),
    "words among predicted numbers": (
        labelled([0, 1, 1, 0], [0, 1, "one", "no idea"]),
        "f1_macro",
        ({"invalid": "wrong"}, 2 / 3),
        ({"labels": [0, 1, "one", "no idea"]}, 1 / 3),
    ),
    "a -1 beside two classes": (
        labelled([-1, 0, 1] * 9, [0, 0, 1] * 9),
        "accuracy",
        ({"ignore": [-1]}, 1),
        ({"labels": [-1, 0, 1]}, 2 / 3),
    ),
    "logits of two classes": (
        {"y_true": Y, "y_score": TWO_LOGITS},
        "roc_auc",
        ({"score_type": "logit"}, AUC),
        ({"score_type": "as_given"}, sk.roc_auc_score(Y, TWO_LOGITS[:, 1])),
    ),
    "logits whose first class is the positive one": (
        {"y_true": Y, "y_score": {1: TWO_LOGITS[:, 1], 0: TWO_LOGITS[:, 0]}, "pos_label": 0},
        "roc_auc",
        ({"score_type": "logit"}, AUC),
    ),
    "margins that run against the labels": (
        labelled(Y, PRED) | {"y_score": 5 - 10 * P},
        "roc_auc",
        ({"score_type": "reversed"}, AUC),
        ({"score_type": "as_given"}, 1 - AUC),
    ),
    "signs against 0 and 1": (
        labelled([0, 1, 0, 1], [-1, 1, -1, 1]),
        "accuracy",
        ({"rename": {-1: 0}}, 1),
        ({"labels": [-1, 0, 1]}, 0.5),
    ),
    "classes counted from 1": (labelled(CLASS, CLASS + 1), "accuracy", ({"labels": range(4)}, 0)),
    "classes counted from 1, of which one is never predicted": (
        labelled(np.arange(40) % 5 + 1, np.minimum(np.arange(40) % 5, 3)),
        "accuracy",
        ({"labels": range(6)}, 0),
    ),
    "shares of votes": (
        labelled([0, 0.25, 0.75, 1], [0, 0, 1, 1]),
        "accuracy",
        ({"labels": [0, 0.25, 0.75, 1]}, 0.5),
    ),
    "sets in text": (
        labelled(["a", "b", "a|b"], ["a", "b", "b|a"]),
        "f1_micro",
        ({"label_sep": "|"}, 1),
        ({"task": "multiclass"}, 2 / 3),
        ({"labels": ["a", "b", "a|b", "b|a"]}, 2 / 3),
    ),
    "labels in two cases": (
        labelled(["spam", "ham"], ["Spam", "ham"]),
        "accuracy",
        ({"ignore_case": True}, 1),
        ({"ignore_case": False}, 0.5),
        ({"labels": ["spam", "Spam", "ham"]}, 0.5),
    ),
    "a table of counts": (
        {"data": COUNTED},
        "recall",
        ({"counts": "count"}, 5 / 95),
        ({"counts": False}, 0.5),
    ),
    "counts as DuckDB names them": (
        {"data": {"y": COUNTED["y"], "pred": COUNTED["pred"], "count_star()": COUNTED["count"]}},
        "recall",
        ({"counts": "count_star()"}, 5 / 95),
    ),
    "counts for each site": ({"data": BY_SITE}, "recall", ({"counts": "count"}, 5 / 95)),
    "counts for each score": ({"data": HISTOGRAM}, "recall", ({"counts": "n"}, 0.7)),
    "a label that is a cut of the score": (
        {"data": {"churn": Y, "label": (P >= 0.3).astype(int), "score": P}},
        "roc_auc",
        ({"y_true": "churn"}, AUC),
        ({"y_true": "label"}, 1),
    ),
    "a label that is the highest score": (
        {"data": {"species": CLASS, "label": PROBA.argmax(axis=1), "scores": list(PROBA)}},
        "accuracy",
        ({"y_true": "species"}, np.mean(PROBA.argmax(axis=1) == CLASS)),
    ),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_two_readings_are_refused_and_each_can_be_asked_for(name):
    arguments, key, *readings = AMBIGUOUS[name]
    with pytest.raises(InputError) as refusal:
        evaluate(**arguments)
    for options, expected in readings:
        assert all(option in str(refusal.value) for option in options)
        assert evaluate(**arguments | options)[key].value == approx(expected)


HIGH = 0.5 + P / 2
LETTERS = list(string.ascii_letters)
PATHS = ["Home|Kitchen", "Home|Other", "Home", "Toys|Other", "Toys|Lego|Other"]
PLACES = ["Portland, OR", "Salem, OR", "Portland, ME", "Korea, South", "Peru"]
LEGITIMATE = {
    "high scores of a useless model": {"y_true": Y, "y_score": 0.5 + RNG.random(300) / 2},
    "high scores that were cut high": labelled(Y, HIGH > 0.75) | {"y_score": HIGH},
    "a cut for each group": labelled(Y, np.tile([0.7, 0.8], 150) < HIGH) | {"y_score": HIGH},
    "high scores of which none was flagged": labelled(Y, 0 * Y) | {"y_score": HIGH},
    "high scores with cuts far apart": labelled(Y, np.tile([0.55, 0.95], 150) < HIGH)
    | {"y_score": HIGH},
    "a lenient judge": labelled([0, 1, 2, 3] * 9, [1, 2, 3, 3] * 9),
    "a few texts with their lengths": {
        "data": labelled(list("abcabc"), list("abcbca"))
        | {"text": list("uvwxyz"), "word_count": [3, 9, 4, 4, 7, 2]}
    },
    "points from 50 to 100": labelled(Y, HIGH > 0.75) | {"y_score": 100 * HIGH},
    "scores that have nothing to do with the labels": labelled(Y, PRED) | {"y_score": P[::-1]},
    "a model that is worse than chance": labelled(Y, 1 - PRED) | {"y_score": 1 - P},
    "predictions that weigh costs": labelled(CLASS, (PROBA * [1, 1, 50]).argmax(axis=1))
    | {"y_score": PROBA},
    "a scale through -100": labelled([0, -100, 100], [0, 0, 100]),
    "a -100 that the model predicts": labelled([-100, 0, 50, 0], [-100, 0, 50, -100]),
    "a scale on which a model gives one answer": labelled([-1, 0, 1] * 9, [0] * 27),
    "a scale with a score for the step that is never predicted": labelled(
        CLASS - 1, PROBA[:, 1:].argmax(axis=1)
    )
    | {"y_score": PROBA * [0.001, 1, 1] / (PROBA @ [[0.001], [1], [1]])},
    "logarithms of the classes' probabilities": {"y_true": CLASS, "y_score": np.log(PROBA)},
    "percentages of the classes": {"y_true": CLASS, "y_score": 100 * PROBA},
    "margins of two classes": {"y_true": Y, "y_score": np.c_[-P, P]},
    "class scores of a useless model": {"y_true": CLASS, "y_score": LOGITS[::-1]},
    "a cut for each label": labelled(np.c_[Y, Y], np.c_[PRED, P > 0.2]) | {"y_score": np.c_[P, P]},
    "half stars": labelled([0.5, 1, 2.5, 3], [1, 1, 2, 3]),
    "classes that are digits and letters": labelled(list("01AB"), list("0AAB")),
    "an alphabet": labelled(LETTERS, LETTERS),
    "labels that differ in a sign": labelled(["C", "C++", "C#"], ["C", "C#", "C#"]),
    "a taxonomy": labelled(PATHS, PATHS),
    "names with commas": labelled(PLACES, PLACES),
    "names that differ in a space": labelled(*[["a, b", "a,b", "c"]] * 2),
    "genotypes": labelled(*[["0|0", "0|1", "1|0", "1|1"]] * 2),
    "ranges": labelled(*[["[0, 10]", "[10, 20]"]] * 2),
    "tokens in brackets": labelled(*[["[PAD]", "[CLS]"]] * 2),
    "cases that each have a count": {"data": {"y": Y, "pred": PRED, "id": range(300), "n": CLASS}},
    "a few rows with an amount": {
        "data": {**labelled([0, 0, 1, 1], [0, 1, 0, 1]), "x": [5, 1, 3, 2]}
    },
    "a perfect model with a margin": {"data": {"label": Y, "score": 0.7 * Y + 0.3 * P}},
}


@pytest.mark.parametrize("name", LEGITIMATE)
def test_data_that_only_resemble_a_misreading_are_accepted(name):
    arguments = LEGITIMATE[name]
    columns = arguments.get("data", arguments)
    assert evaluate(**arguments).rows == len(next(iter(columns.values())))


def test_a_label_that_another_model_predicts_is_a_class():
    truth = [-1, 0, 1] * 9
    diff = compare(truth, {"old": [0, 0, 1] * 9, "new": truth})
    assert diff["new"]["accuracy"].value == approx(1 / 3)


@pytest.mark.parametrize(
    ("truth", "logits", "chances"),
    [(CLASS, LOGITS, PROBA), (np.array(["a", "b"])[Y], TWO_LOGITS, np.c_[1 - P, P])],
)
def test_class_logits_give_what_both_readings_share_and_refuse_the_rest(truth, logits, chances):
    ev, labels = evaluate(truth, y_score=logits), np.unique(truth)
    assert ev["accuracy"].value == approx(np.mean(labels[logits.argmax(axis=1)] == truth))
    assert "roc_auc_ovr" not in ev.to_dict()["metrics"]
    assert any("as_given" in note and "logit" in note for note in ev.notes)
    one = ev.per_class[labels[0]]
    for ask in (
        lambda: ev["roc_auc_ovr"],
        lambda: ev["average_precision_macro"],
        lambda: ev.check("roc_auc_ovo>0.5"),
        lambda: ev.plot("roc"),
        lambda: ev.curve("rejection"),
        lambda: one["roc_auc"],
        lambda: one.curve("roc"),
        lambda: one.at_threshold(0),
    ):
        with pytest.raises(InputError, match=r"logit.*as_given"):
            ask()
    for score_type, ranked in [("logit", chances), ("as_given", logits)]:
        found = evaluate(truth, y_score=logits, score_type=score_type)["roc_auc_ovr"].value
        assert found == approx(sk.roc_auc_score(truth[:, None] == labels, ranked))


def test_class_logits_keep_the_order_within_a_row_and_every_output():
    ev = evaluate(CLASS, y_score=LOGITS, by=Y, fold=np.arange(300) % 3)
    assert ev["top_2_accuracy"].value == approx(sk.top_k_accuracy_score(CLASS, LOGITS, k=2))
    for output in (ev.to_html(), str(ev.to_dict()), ev.to_markdown(), ev.to_text()):
        assert "as_given" in output


def test_logits_are_refused_with_few_labels_and_in_a_comparison():
    truth = np.where(np.arange(300) % 2, CLASS, np.nan)
    with pytest.raises(InputError, match="as_given"):
        evaluate(truth, y_score=LOGITS, missing="reweight")["roc_auc_ovr"]
    diff = compare(CLASS, y_score={"old": PROBA, "new": LOGITS})
    assert diff["new"]["accuracy"].value == 0
    assert "as_given" in diff.to_html()
    with pytest.raises(InputError, match="as_given"):
        diff["new"]["roc_auc_ovr"]


def test_probabilities_beside_logits_get_no_second_softmax():
    with pytest.raises(InputError, match=r'"old" all lie between 0 and 1.*logits of "new"'):
        compare(CLASS, y_score={"old": PROBA, "new": LOGITS}, score_type="logit")
    diff = compare(CLASS, y_score={"old": np.log(PROBA), "new": LOGITS}, score_type="logit")
    assert diff.models["old"]["log_loss"].value == approx(sk.log_loss(CLASS, PROBA))


def test_the_margins_of_an_estimator_are_ranked_as_they_are():
    features, truth = load_iris(return_X_y=True)
    model = RidgeClassifier().fit(features, truth)
    expected = sk.roc_auc_score(np.eye(3)[truth], model.decision_function(features))
    assert truepos.scorer("roc_auc_ovr")(model, features, truth) == approx(expected)
    run = cross_validate(model, features, truth, return_estimator=True, return_indices=True)
    assert truepos.from_cross_validate(run, features, truth).rows == 150


def test_a_few_rows_are_enough_where_every_one_contradicts_the_scores():
    with pytest.raises(InputError, match="reversed"):
        evaluate([0, 0, 0, 0, 1, 1], [0, 0, 0, 0, 0, 1], y_score=[0.9, 0.8, 0.9, 0.7, 0.6, 0.2])
    classes = [0, 0, 1, 2, 2, 2, 2, 2, 2]
    with pytest.raises(InputError, match="order"):
        evaluate(classes, classes, y_score=np.eye(3)[classes][:, [1, 0, 2]])


def test_a_comparison_names_the_model_whose_scores_are_contradicted():
    with pytest.raises(InputError, match=r'"new".*confidence'):
        compare(Y, {"old": PRED, "new": PRED}, y_score={"old": P, "new": SURE})


@pytest.mark.parametrize(("scores", "step"), [(100 * SURE, "100"), (np.log(SURE), "exponential")])
def test_confidences_on_another_scale_are_refused(scores, step):
    with pytest.raises(InputError, match=f"{step}.*confidence"):
        evaluate(Y, PRED, y_score=scores)


def test_a_margin_with_no_sign_is_refused_until_it_has_one():
    margin = np.abs(P - 0.5) * 10
    with pytest.raises(InputError, match="minus sign"):
        evaluate(Y, PRED, y_score=margin)
    signed = evaluate(Y, PRED, y_score=np.where(PRED, margin, -margin))
    assert signed["roc_auc"].value == approx(AUC)


def test_one_hot_truth_beside_predicted_classes_is_one_class_a_row():
    pred = PROBA.argmax(axis=1)
    assert evaluate(np.eye(3)[CLASS], pred)["accuracy"].value == approx(np.mean(pred == CLASS))


@pytest.mark.parametrize("scores", [SURE, 1 - P])
def test_contradictions_are_found_in_a_sorted_file_past_memory(tmp_path, scores):
    frame = pd.DataFrame({"y": Y, "pred": PRED, "score": scores}).sort_values("score")
    frame.iloc[np.arange(300).repeat(400)].to_parquet(path := tmp_path / "rows.parquet")
    with pytest.raises(InputError, match="score_type"):
        evaluate(data=truepos.Files(path, memory_limit="1MB"))


@pytest.mark.parametrize("twin", ["a.", "ａ", "a\u200b", "\x1b[32ma\x1b[0m"])
def test_labels_that_only_look_alike_are_refused(twin):
    with pytest.raises(InputError, match="rename"):
        evaluate(["a", "b"], [twin, "b"])
    assert evaluate(["a", "b"], [twin, "b"], rename={twin: "a"})["accuracy"].value == 1


def test_slices_that_look_alike_are_one_or_two_as_asked():
    arguments = labelled([1, 1, 0, 0], [1, 0, 0, 0]) | {"by": {"town": ["Rome", "rome"] * 2}}
    with pytest.raises(InputError, match="ignore_case"):
        evaluate(**arguments)
    assert evaluate(**arguments, ignore_case=True).slices["town"]["Rome"]["recall"].value == 0.5
    assert evaluate(**arguments, ignore_case=False).slices["town"]["Rome"]["recall"].value == 1


def test_names_in_labels_are_never_dropped():
    with pytest.raises(InputError, match="rename"):
        evaluate([0, 1], [0, 1], labels={0: "ham", 1: "spam"})
    columns = dict(zip("abc", np.eye(3, dtype=int), strict=True))
    with pytest.raises(InputError, match="rename"):
        evaluate(columns, columns, labels=["b", "a", "x"])


def test_a_confidence_does_not_survive_a_merger_of_classes():
    arguments = labelled(CLASS, PROBA.argmax(axis=1)) | {"y_score": PROBA.max(axis=1)}
    with pytest.raises(InputError, match="merge"):
        evaluate(**arguments, score_type="confidence", rename={2: 1})
    assert evaluate(**arguments, score_type="confidence", rename={2: 5}).labels == (0, 1, 5)


def test_a_scorer_refuses_pairwise_margins_and_an_order_that_nobody_gave():
    features, classes = make_classification(90, n_informative=5, n_classes=3, random_state=0)
    area = truepos.scorer("roc_auc_ovr")
    assert area(SVC().fit(features, classes), features, classes) > 0.9
    pairwise = make_pipeline(SVC(decision_function_shape="ovo")).fit(features, classes)
    with pytest.raises(InputError, match="ovr"):
        area(pairwise, features, classes)
    grades, order = NAMES[classes], ["low", "medium", "high"]
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(features, grades)
    kappa = truepos.scorer("kappa_linear")
    with pytest.raises(InputError, match="order"):
        kappa(tree, features, grades)
    expected = sk.cohen_kappa_score(grades, tree.predict(features), labels=order, weights="linear")
    ordered = pd.Series(pd.Categorical(grades, order, ordered=True))
    assert kappa(tree, features, ordered) == approx(expected)
