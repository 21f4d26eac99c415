from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from truepos._engine.disk import spilled_sort
from truepos._engine.runs import Run
from truepos._stats.design import Design


@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32 - 1),
    lengths=st.lists(st.integers(1, 4000), min_size=1, max_size=9),
    group_count=st.sampled_from([1, 2, 255]),
    distinct=st.sampled_from([1, 50, 10**6]),
)
def test_runs_merge_into_each_groups_counts(seed, lengths, group_count, distinct):
    rng, expected, runs = np.random.default_rng(seed), Counter(), []
    for length in lengths:
        groups = rng.integers(group_count, size=length).astype(np.uint8)
        scores, positive = rng.integers(distinct, size=length) - 7.5, rng.random(length) < 0.4
        expected.update(zip(groups.tolist(), scores.tolist(), positive.tolist(), strict=True))
        runs.append(Run.of_rows(groups, positive, scores, Design()))
    result, found = spilled_sort(runs, 2048), Counter()
    for group, span in result.spans.items():
        tally = result.read(slice(*span))
        assert (np.diff(tally.scores) < 0).all()
        for score, positives, negatives in zip(*(c.tolist() for c in tally[:3]), strict=True):
            found[group, score, True], found[group, score, False] = positives, negatives
    assert found == expected
