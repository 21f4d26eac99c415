"""The result classes as Python objects, and the views that the command line's flags stand for."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from truepos import InputError, compare, evaluate

TRUTH = np.arange(60) % 3
OLD, NEW = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 60))


def test_the_mappings_of_a_result_pickle():
    ev = evaluate([0, 1, 0, 1], [0, 1, 1, 1], by=list("aabb"))
    slices, classes = pickle.loads(pickle.dumps((ev.slices, ev.per_class)))
    assert {name: part["accuracy"].value for name, part in slices["by"].items()} == {
        "a": 1,
        "b": 0.5,
    }
    assert classes[0]["recall"].value == 0.5
    with pytest.raises(InputError):
        slices["by"]["c"]


def test_a_gate_pickles():
    gate = evaluate([0, 1, 0, 1], [0, 1, 1, 1]).check(["recall>0.5", "f1>80"])
    assert pickle.loads(pickle.dumps(gate)).to_dict() == gate.to_dict()


def test_a_table_never_becomes_a_frame_of_its_names():
    table = evaluate([0, 1, 0, 1], y_score=[0.1, 0.9, 0.6, 0.5]).curve("roc")
    assert pd.DataFrame(table).shape == (5, 7)
    assert tuple(pd.DataFrame(dict(table)).columns) == table.columns


def test_a_method_applies_to_every_metric_that_has_it():
    ev = evaluate(TRUTH == 0, y_score=OLD[:, 0], method="Clopper_Pearson")
    exact = binomtest(int(np.sum(OLD[TRUTH == 0, 0] >= 0.5)), 20).proportion_ci()
    assert (ev["recall"].low, ev["recall"].high) == pytest.approx(tuple(exact))
    assert ev["roc_auc"].method == evaluate(TRUTH == 0, y_score=OLD[:, 0])["roc_auc"].method


@pytest.mark.parametrize("method", ["nonsense", "delong"])
def test_a_method_that_no_metric_has_is_refused(method):
    with pytest.raises(InputError, match=method):
        evaluate([0, 1, 0, 1], [0, 1, 1, 1], method=method)


def test_a_comparison_narrows_to_a_class_and_its_thresholds():
    diff = compare(TRUTH, y_score={"old": OLD, "new": NEW}).per_class[2]
    old, new = OLD[TRUTH == 2, 2], NEW[TRUTH == 2, 2]
    for cut, expected in [
        (0.3, np.mean(new >= 0.3) - np.mean(old >= 0.3)),
        ({"old": 0.6, "new": 0.1}, np.mean(new >= 0.1) - np.mean(old >= 0.6)),
    ]:
        assert diff.at_threshold(cut)["new"]["recall"].value == pytest.approx(expected)
    with pytest.raises(InputError, match="newer"):
        diff.at_threshold({"newer": 0.5})
