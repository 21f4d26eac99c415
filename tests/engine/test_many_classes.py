"""Memory does not grow as classes squared, nor pass the limit with classes times slices."""

import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csgraph  # noqa: F401 (so that its import is not measured)

import truepos


def noisy_labels(classes, rows):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, classes, rows)
    return truth, np.where(rng.random(rows) < 0.3, truth, rng.integers(0, classes - 99, rows)) // 2


@pytest.mark.parametrize("weighted", [False, True])
def test_many_clusters_are_matched_as_by_the_dense_method_in_less_memory(weighted):
    truth, clusters = noisy_labels(3000, 9000)
    weights = np.random.default_rng(1).random(9000) if weighted else None
    table = np.zeros((3000, 1500))
    np.add.at(table, (truth, clusters), 1 if weights is None else weights)
    result = truepos.evaluate(truth, clusters, sample_weight=weights, task="clustering")
    tracemalloc.start()
    value = result["matched_accuracy"].value
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert value == pytest.approx(best / table.sum(), rel=1e-9)
    assert peak < table.nbytes / 4


def test_classes_times_slices_past_the_limit_are_refused(tmp_path):
    truth = np.arange(40_000) % 10_000
    pq.write_table(pa.table({"y": truth, "g": truth % 100}), path := tmp_path / "rows.parquet")
    with pytest.raises(truepos.InputError, match="10,000 classes in 100 slices need about 439 MB"):
        truepos.evaluate("y", "y", by="g", data=truepos.Files(path, memory_limit="300MB"))
    assert truepos.evaluate("y", "y", by="g", data=truepos.Files(path, memory_limit="440MB")).rows
