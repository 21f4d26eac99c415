import pickle

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from truepos import ConfusionMatrix, InputError, ScoreCounts
from truepos._summaries.cells import Cells
from truepos._summaries.tally import Tally

BATCHES, ROWS = 600, 50


def test_adding_score_counts_merges_each_score_a_few_times(monkeypatch):
    merged, merge = [], Tally.merge
    monkeypatch.setattr(Tally, "merge", lambda parts: merged.extend(parts) or merge(parts))
    rng = np.random.default_rng(0)
    truth, scores = rng.random((BATCHES, ROWS)) < 0.5, rng.random((BATCHES, ROWS))
    total = sum(map(ScoreCounts.from_scores, truth, scores))
    assert sum(len(part.scores) for part in merged) < 4 * truth.size
    np.testing.assert_array_equal(total.scores, np.sort(scores, axis=None)[::-1])
    assert total.positives.sum() == truth.sum()


def test_adding_large_matrices_merges_each_cell_a_few_times(monkeypatch):
    merged, merge = [], Cells.merge
    monkeypatch.setattr(Cells, "merge", lambda n, parts: merged.extend(parts) or merge(n, parts))
    truth, predicted = np.random.default_rng(0).integers(1100, size=(2, BATCHES, ROWS))
    total = sum(map(ConfusionMatrix.from_labels, truth, predicted))
    assert sum(len(cells.weights) for cells, _ in merged) < 8 * truth.size
    expected = confusion_matrix(truth.ravel(), predicted.ravel())
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(total)).to_numpy(), expected)


def test_a_large_sum_keeps_its_order_and_refuses_text_at_once():
    order = np.random.default_rng(0).permutation(5000)
    large = ConfusionMatrix.from_labels(order, order[::-1], labels=order)
    assert (large + ConfusionMatrix.from_labels([1], [2]) + large).labels == tuple(order)
    with pytest.raises(InputError, match="mix text and numbers"):
        large + ConfusionMatrix.from_labels(["a"], ["b"])
