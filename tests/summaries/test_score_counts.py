import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import truepos
from truepos import InputError, ScoreCounts, evaluate, metrics
from truepos._summaries.tally import Tally


def test_it_holds_each_distinct_score_from_the_top():
    counts = ScoreCounts.from_scores(
        [1, 0, 1, 0], np.float32([0.5, 0.5, 2, -1]), counts=[1, 2, 3, 4]
    )
    assert counts.scores.dtype == np.float32
    assert counts.scores.tolist() == [2, 0.5, -1]
    assert (counts.positives.tolist(), counts.negatives.tolist()) == ([3, 1, 0], [0, 2, 4])


def test_batches_of_one_class_or_none_merge_before_the_area_is_taken():
    batches = [(["ham"], [0.6]), ([], []), (["spam", "spam"], [0.9, 0.4]), (["ham"], [0.1])]
    total = sum(ScoreCounts.from_scores(*batch, pos_label="spam") for batch in batches)
    assert metrics.roc_auc(total) == 0.75
    assert evaluate(total).labels == ("ham", "spam")


def test_a_long_run_of_additions_merges_each_row_few_times(monkeypatch):
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(2, size=(600, 20)), rng.random((600, 20))
    merged, merge = [], Tally.merge

    def counting(parts):
        merged.append(sum(len(part.scores) for part in parts))
        return merge(parts)

    monkeypatch.setattr(Tally, "merge", counting)
    total = sum(map(ScoreCounts.from_scores, truth, scores), ScoreCounts())
    assert metrics.roc_auc(total) == pytest.approx(roc_auc_score(truth.ravel(), scores.ravel()))
    assert sum(merged) <= 4 * scores.size


def test_summaries_of_different_classes_do_not_add():
    spam, ham = (ScoreCounts.from_scores(["spam"], [1], pos_label=p) for p in ("spam", "ham"))
    with pytest.raises(InputError, match="different positive classes"):
        spam + ham


def test_scores_of_two_float_types_keep_their_side_of_a_threshold():
    short, long = np.float32([0.7, 0.2]), np.float64([0.9, 0.1])
    counts = ScoreCounts.from_scores([1, 0], short) + ScoreCounts.from_scores([1, 0], long)
    batches = [{"y": [1, 0], "score": scores} for scores in (short, long)]
    for given in ({"y_true": counts}, {"data": batches}, {"data": batches[::-1]}):
        assert truepos.evaluate(**given, threshold=0.7).confusion.tp[1] == 2
