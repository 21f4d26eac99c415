import numpy as np
import pandas as pd
import pytest
from support.sources import read

from truepos._errors import InputError
from truepos._io import Files


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("aSAH.csv", {"truth": "outcome", "score": "s100b", "by": "gender"}),
        ("two_class_example.csv", {"truth": "truth", "pred": "predicted", "score": "Class1"}),
        ("hpc_cv.csv", {"truth": "obs", "pred": "pred", "score": "F", "by": "Resample"}),
        ("pathology.csv", {"truth": "pathology", "pred": "scan"}),
        ("churn_two_thresholds.csv", {"truth": "y_true", "pred": "pred_thr_opt", "score": "proba"}),
    ],
)
def test_real_files_read_as_in_pandas(shared, name, roles):
    frame = pd.read_csv(shared / "data" / name, converters={roles.get("score", ""): float})
    expected = {role: frame[column].tolist() for role, column in roles.items()}
    assert read(shared / "data" / name, **roles) == expected


def test_question_marks_are_counted_or_dropped(shared):
    path = shared / "data" / "mlnet_breast_cancer.txt"
    with pytest.raises(InputError, match=r'"\?" in data row 24.*\(16 such rows\)'):
        read(path, score="Score")
    assert read(path, "drop", score="Score")["score"].count(None) == 16


def test_multilabel_files_match_by_position(shared):
    truth, pred, scores = (
        shared / "data" / f"ecg_{name}"
        for name in ("gold_standard.csv", "dnn.csv", "dnn_scores.npy")
    )
    truths = pd.read_csv(truth).add_prefix("truth.").to_dict("list")
    preds = pd.read_csv(pred, index_col=0).add_prefix("pred.").to_dict("list")
    assert read(Files(pred, truth_file=truth), truth="*", pred="*") == truths | preds
    matrix = pd.DataFrame(np.load(scores)).add_prefix("score.").to_dict("list")
    assert read(Files(scores, truth_file=truth), truth="*", score="*") == truths | matrix
