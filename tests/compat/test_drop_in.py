import inspect
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
import sklearn.exceptions
import sklearn.metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

from truepos import compat

FUNCTIONS = [name for name, _ in inspect.getmembers(compat, inspect.isfunction)]
PROBABILITIES = {"response_method": "predict_proba"}
SCORERS = {
    "accuracy_score": {},
    "average_precision_score": PROBABILITIES,
    "balanced_accuracy_score": {},
    "brier_score_loss": PROBABILITIES | {"greater_is_better": False},
    "cohen_kappa_score": {"weights": "linear"},
    "f1_score": {"average": "macro"},
    "fbeta_score": {"average": "weighted", "beta": 2},
    "hamming_loss": {"greater_is_better": False},
    "jaccard_score": {"average": "micro"},
    "log_loss": PROBABILITIES | {"greater_is_better": False},
    "matthews_corrcoef": {},
    "precision_score": {"average": "macro", "zero_division": np.nan},
    "recall_score": {"average": "macro"},
    "roc_auc_score": PROBABILITIES | {"multi_class": "ovr"},
    "top_k_accuracy_score": PROBABILITIES | {"k": 1},
    "zero_one_loss": {"greater_is_better": False},
}


def synthetic(classes):
    return make_classification(120, n_informative=4, n_classes=classes, random_state=0)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signatures_match(name):
    def described(library):
        parameters = inspect.signature(getattr(library, name)).parameters.values()
        return [(p.name, p.kind, repr(p.default)) for p in parameters]

    assert described(compat) == described(sklearn.metrics)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_parallel_grid_search_gets_the_same_scores(classes):
    libraries = {"ours": compat, "theirs": sklearn.metrics}
    scoring = {
        f"{side}_{name}": sklearn.metrics.make_scorer(getattr(library, name), **options)
        for side, library in libraries.items()
        for name, options in SCORERS.items()
    }
    options = {"scoring": scoring, "refit": False, "cv": 2, "n_jobs": 2, "error_score": "raise"}
    search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, **options)
    results = search.fit(*synthetic(classes)).cv_results_
    for name in SCORERS:
        ours, theirs = (results[f"mean_test_{side}_{name}"] for side in libraries)
        assert ours == pytest.approx(theirs, rel=1e-12), name


def test_parallel_cross_validation_finds_the_positive_class():
    features, target = synthetic(2)

    def scores(library):
        metric = library.average_precision_score
        scorer = sklearn.metrics.make_scorer(metric, pos_label="ill", **PROBABILITIES)
        labels = np.array(["ill", "well"])[target]
        return cross_val_score(LogisticRegression(), features, labels, scoring=scorer, n_jobs=2)

    assert scores(compat) == pytest.approx(scores(sklearn.metrics), rel=1e-12)


@pytest.mark.parametrize("library", [compat, sklearn.exceptions])
def test_a_filter_on_either_warning_catches_ours(library):
    category = library.UndefinedMetricWarning
    with warnings.catch_warnings(action="error", category=category):
        with pytest.raises(category) as caught:
            compat.precision_score([0, 1], [0, 0])
        assert compat.precision_score([0, 1], [0, 0], zero_division=1) == 1
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), category)


def test_warnings_point_at_the_callers_line():
    with pytest.warns(compat.UndefinedMetricWarning, match="for 1 class because") as caught:
        compat.classification_report([0, 1], [0, 0])
    assert {warning.filename for warning in caught} == {__file__}


def test_a_pickled_function_names_only_the_public_package():
    assert b"compat._" not in pickle.dumps([getattr(compat, name) for name in FUNCTIONS])


def test_labels_collected_from_tensors_and_names_from_a_mapping():
    true, pred = ([np.array(label) for label in side] for side in ([0, 1, 1], [0, 1, 0]))
    names = {"cat": 0, "dog": 1}
    expected = sklearn.metrics.classification_report(true, pred, target_names=names)
    assert compat.classification_report(true, pred, target_names=names) == expected


def test_input_is_left_as_it_was():
    true, scores, weights = np.array([1, 0, 1]), np.array([0.9, 0.0, 1.0]), np.array([1.0, 0, 2])
    for array in (true, scores, weights):
        array.flags.writeable = False
    assert compat.log_loss(true, scores, sample_weight=weights) > 0
    assert compat.roc_curve(true, scores)[1][-1] == compat.roc_auc_score(true, scores) == 1
    assert compat.f1_score(true, true, sample_weight=weights) == 1


def test_it_works_and_warns_without_importing_scikit_learn_or_scipy():
    script = """
import sys, warnings
from truepos import compat
with warnings.catch_warnings(record=True) as caught:
    compat.classification_report(["a", "b"], ["a", "a"])
assert caught[0].category is compat.UndefinedMetricWarning
assert compat.roc_auc_score([[0, 1], [1, 0]], [[0.2, 0.8], [0.6, 0.4]]) == 1
assert not {"sklearn", "scipy", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
