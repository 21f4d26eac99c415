from math import inf, nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from truepos import compat
from truepos._errors import InputError

EYE = np.eye(3)
PAIR = [0, 1], [0, 1]


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("log_loss", ([0, 1], [-2, 3]), {}, "run from -2 to 3"),
        ("brier_score_loss", ([0, 1], [0.5, 1.5]), {}, "needs probabilities"),
        ("recall_score", PAIR, {"sample_weight": [0, 0]}, "zero in every row"),
        ("log_loss", PAIR, {"sample_weight": [1, nan]}, "sample_weight .* in row 1"),
        ("accuracy_score", PAIR, {"sample_weight": [1, -1]}, "adds up to zero"),
        ("roc_auc_score", ([0, 0, 1], [1, 2, 3]), {"sample_weight": [3, -1, 1]}, "rate fall"),
        ("roc_curve", ([0, 1], [inf, 0]), {}, "y_score .* infinite value in row 0"),
        ("average_precision_score", ([0, 1], [0, None]), {}, "y_score .* in row 1"),
        ("det_curve", (["no", "yes"], [0, 1]), {}, '"no" and "yes".*pos_label'),
        ("f1_score", (["no", "yes"], ["no", "no"]), {}, "pos_label=1 is not among"),
        ("f1_score", ([0, 1, 2], [0, 1, 2]), {}, 'average="macro"'),
        ("hamming_loss", ([0, 1], ["0", "1"]), {}, "mix text and numbers"),
        ("hamming_loss", (["a", 1], ["a", "a"]), {}, "mix text and numbers"),
        ("confusion_matrix", (["0", "1"], ["0", "1"]), {"labels": [0]}, "mix text and numbers"),
        ("accuracy_score", (["a", None], ["a", "a"]), {}, "y_true .* missing .* row 1"),
        ("accuracy_score", (pd.Series([None, 1], dtype="Int8"), [0, 1]), {}, "missing .* row 0"),
        ("accuracy_score", ([0, 1], pa.array([0, None])), {}, "y_pred .* missing"),
        ("accuracy_score", (np.ma.array([0, 1], mask=[0, 1]), [0, 1]), {}, "missing"),
        ("accuracy_score", ([0, 1], np.array([0, 0.25])), {}, "0.25, so it looks like scores"),
        ("accuracy_score", ([0, 1], [0, 1, 1]), {}, "y_pred has 3 rows, .* has 2"),
        ("roc_auc_score", ([0, 1], [0.5]), {}, "y_score has 1 row, .* has 2"),
        ("matthews_corrcoef", ([], []), {}, "y_true is empty"),
        ("log_loss", (np.array([]), np.array([])), {}, "y_true is empty"),
        ("accuracy_score", ([[0, 1], [1]], [[0, 1], [1]]), {}, "differ in length"),
        ("accuracy_score", ([[[0], [1, 2]]], [0]), {}, "differ in length"),
        ("accuracy_score", (np.array([[], [1, 2]], object),) * 2, {}, "cannot be a label"),
        ("hamming_loss", (pd.Series([["a"], ["b"]]),) * 2, {}, "cannot be a label"),
        ("roc_auc_score", (pd.Series([(0,), (1,)]), [0, 1]), {}, "cannot be a label"),
        ("accuracy_score", (EYE + 1, EYE + 1), {}, "not one of zeros and ones"),
        ("accuracy_score", (EYE, [0, 1, 2]), {}, "same form"),
        ("accuracy_score", (EYE, EYE[:, :2]), {}, "3 columns and y_pred 2"),
        ("accuracy_score", (sparse.csr_array(-EYE), EYE), {}, "Replace each -1"),
        ("accuracy_score", (np.zeros(2, "M8[D]"), np.zeros(2, "M8[s]")), {}, "cannot be a label"),
        ("confusion_matrix", (EYE, EYE), {}, "argmax"),
        ("roc_auc_score", ([0, 1], EYE[:2, :2]), {}, r"y_score\[:, 1\]"),
        ("roc_auc_score", ([0, 1, 2], EYE), {}, "multi_class"),
        ("roc_auc_score", ([0, 1, 2], 2 * EYE), {"multi_class": "ovr"}, "add up to 1"),
        ("roc_auc_score", (EYE[:, :2], EYE), {}, "3 columns for 2 classes"),
        ("top_k_accuracy_score", ([0, 1, 2], EYE), {"labels": [2, 1, 0]}, "sorted order"),
        ("log_loss", ([0, 1, 5], EYE), {"labels": [0, 1, 2]}, "holds 5"),
        ("auc", ([0, 2, 1], [1, 1, 1]), {}, "rises and falls"),
    ],
)
def test_bad_input_is_refused_with_its_cause(name, arguments, options, message):
    with pytest.raises(InputError, match=message):
        getattr(compat, name)(*arguments, **options)


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("f1_score", PAIR, {"average": "mean"}),
        ("f1_score", PAIR, {"zero_division": 0.5}),
        ("f1_score", PAIR, {"zero_division": np.zeros(2)}),
        ("f1_score", PAIR, {"pos_label": [1]}),
        ("f1_score", PAIR, {"sample_weight": 2}),
        ("f1_score", PAIR, {"labels": "ab", "average": None}),
        ("f1_score", ("ab", "ab"), {}),
        ("f1_score", (np.array(1), np.array(1)), {}),
        ("classification_report", PAIR, {"target_names": "ab"}),
        ("f1_score", ([b"a"], [b"a"]), {}),
        ("f1_score", (sparse.csr_array([[1], [0]]), [1, 0]), {}),
        ("fbeta_score", PAIR, {"beta": -1}),
        ("fbeta_score", PAIR, {"beta": nan}),
        ("accuracy_score", PAIR, {"normalize": "yes"}),
        ("classification_report", PAIR, {"digits": 1.5}),
        ("cohen_kappa_score", PAIR, {"replace_undefined_by": 2}),
        ("roc_auc_score", PAIR, {"max_fpr": 0}),
        ("roc_auc_score", (sparse.csr_array(EYE), EYE), {}),
        ("top_k_accuracy_score", PAIR, {"k": 0}),
        ("brier_score_loss", PAIR, {"scale_by_half": "never"}),
    ],
)
def test_a_wrong_kind_of_argument_is_both_a_value_error_and_a_type_error(name, arguments, options):
    with pytest.raises(InputError) as caught:
        getattr(compat, name)(*arguments, **options)
    assert isinstance(caught.value, TypeError)
