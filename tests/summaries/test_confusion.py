import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix

from truepos import ConfusionMatrix, InputError, ScoreCounts, evaluate

label = st.sampled_from([-3, 0, 1, 7, 10**12])
rows = st.lists(st.tuples(label, label, st.floats(0.1, 9)), min_size=1, max_size=30)


@given(rows, st.booleans(), st.sampled_from([np.array, list]))
@pytest.mark.filterwarnings("ignore:A single label")
def test_cells_and_outcomes_match_scikit_learn(rows, weighted, container):
    true, pred, weights = (container(column) for column in zip(*rows, strict=True))
    w = {"sample_weight": weights if weighted else None}
    cm = ConfusionMatrix.from_labels(true, pred, **w)
    np.testing.assert_allclose(cm, confusion_matrix(true, pred, **w))
    outcomes = multilabel_confusion_matrix(true, pred, **w).reshape(-1, 4).T
    np.testing.assert_allclose([cm.tn, cm.fp, cm.fn, cm.tp], outcomes, atol=1e-9)


def test_totals_shares_and_cells():
    cm = ConfusionMatrix([[6, 2], [0, 0]], labels=["well", "ill"])
    assert (cm.total, cm.true_totals.tolist(), cm.predicted_totals.tolist()) == (8, [8, 0], [6, 2])
    np.testing.assert_equal(cm.to_numpy("true"), [[0.75, 0.25], [np.nan, np.nan]])
    np.testing.assert_equal(cm.to_numpy("pred"), [[1, 1], [0, 0]])
    np.testing.assert_equal(cm.to_numpy("all"), [[0.75, 0.25], [0, 0]])
    assert (cm["well", "ill"], cm["ill", "well"]) == (2, 0)
    assert pickle.loads(pickle.dumps(cm)) == cm


def test_labels_order_and_select():
    cm = ConfusionMatrix.from_labels(list("aabbc"), list("abbca"), labels=["b", "a", "z"])
    assert cm.to_numpy().tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 0]]
    assert evaluate(cm).rows == 3


def test_the_most_confused_pairs_come_largest_first():
    cm = ConfusionMatrix([[9, 1, 4], [4, 9, 0], [0, 7, 9]], labels=list("abc"))
    assert cm.most_confused(3) == [("c", "b", 7), ("a", "c", 4), ("b", "a", 4)]


def test_shards_with_other_classes_merge_in_any_order():
    shards = [(["b"], ["c"]), ([], []), (["a", "b", "b"], ["a", "c", "b"])]
    parts = [ConfusionMatrix.from_labels(*s, labels=None if s[0] else ["a"]) for s in shards]
    assert sum(parts) == sum(parts[::-1]) == ConfusionMatrix.from_labels([*"babb"], [*"cacb"])


def test_a_sum_keeps_a_given_order_and_positive_class():
    ordered = ConfusionMatrix([[1, 2], [3, 4]], labels=["well", "ill"], pos_label="ill")
    total = ConfusionMatrix.from_labels(["ill"], ["well"]) + ordered
    assert (total.labels, total.pos_label) == (("well", "ill"), "ill")
    assert total.to_numpy().tolist() == [[1, 2], [4, 4]]


def test_counts_past_32_bits_stay_exact():
    cm = ConfusionMatrix.from_labels([0, 1], [0, 1], counts=np.int32([2**31 - 1, 1]))
    assert (cm + cm + cm)[0, 0] == 3 * (2**31 - 1)


def test_a_small_cell_survives_beside_a_huge_one():
    cm = ConfusionMatrix.from_labels([0, 1, 2], [0, 1, 2], sample_weight=[1e18, 0.25, 0.5])
    assert cm.tn[0] == 0.75


def test_memory_does_not_grow_as_classes_squared():
    truth = np.arange(200_000) % 50_000
    tracemalloc.start()
    ev = evaluate(truth, np.roll(truth, 50_000))
    assert ev["f1_macro"].high == ev["kappa_quadratic"].value == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    with pytest.raises(InputError, match="most_confused"):
        ev.confusion.to_numpy()


def test_a_typed_matrix_of_weights_has_no_interval():
    recall = evaluate(ConfusionMatrix([[1.5, 2], [1, 3]]))["recall"]
    assert (recall.value, recall.method) == (0.75, None)
    assert "rows behind it" in recall.reason


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[1, 2, 3], [4, 5, 6]], "square"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, -2], [3, 4]], "row 0, column 1"),
        ([[1, np.nan], [3, 4]], "finite"),
        ([[2**62, 2**62], [2**62, 1]], "limit"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, cause):
    with pytest.raises(InputError, match=cause):
        ConfusionMatrix(matrix)


def test_a_summary_takes_one_label_a_row_and_never_makes_a_class_of_a_list():
    column = [[1], [0], [1]]
    assert ConfusionMatrix.from_labels(column, column).labels == (0, 1)
    assert evaluate(ScoreCounts.from_scores(column, [3, 1, 2]))["roc_auc"].value == 1
    for sets in [[1], [0, 1]], [[1, 0], [0, 1]]:
        with pytest.raises(InputError):
            ConfusionMatrix.from_labels(sets, sets)
