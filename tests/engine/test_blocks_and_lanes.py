"""Long data are read in blocks and added up in lanes, which must change no figure."""

import numpy as np
import pytest
from support.scale import assert_same

import truepos

ROWS = 6_000


def options_of(design, distinct):
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.3
    scores = 1 / (1 + np.exp(1 - 2 * truth - rng.normal(size=(2, ROWS))))
    columns = {
        "sample_weight": rng.lognormal(size=ROWS),
        "counts": rng.integers(1, 4, ROWS),
        "unit": rng.integers(90, size=ROWS),
        "strata": rng.integers(7, size=ROWS),
    }
    scores = (np.floor(scores * distinct) + 0.5) / distinct
    return {"y_true": truth, "threshold": 0.5} | {name: columns[name] for name in design}, scores


@pytest.mark.parametrize("distinct", [400, 10**4])
@pytest.mark.parametrize(
    "design",
    [
        ("unit",),
        ("unit", "sample_weight"),
        ("strata", "sample_weight"),
        ("strata", "counts"),
        ("strata", "sample_weight", "counts"),
        ("strata", "unit", "sample_weight"),
    ],
    ids="-".join,
)
def test_reports_in_many_blocks_are_those_in_one(design, distinct, monkeypatch):
    options, (old, new) = options_of(design, distinct)

    def compared(threads):
        monkeypatch.setattr("truepos._kernels.threads.thread_count", lambda: threads)
        return truepos.compare(y_score={"old": old, "new": new}, **options).to_dict()

    expected = compared(1)
    monkeypatch.setattr("truepos._summaries.ranking.BLOCK_LENGTH", 150)
    monkeypatch.setattr("truepos._stats.row_sums._BLOCK_ROWS", 350)
    assert_same(on_one_thread := compared(1), expected)
    assert compared(3) == on_one_thread
