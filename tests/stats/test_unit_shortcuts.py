"""Unweighted subjects take shortcuts, which must agree with the way that weighted ones take."""

import numpy as np
import pytest

import truepos


@pytest.mark.parametrize(
    ("rows", "subjects", "digits", "positive"),
    [(400, 90, 1, 0), (400, 200, 9, 1), (70_000, 9_000, 9, 1), (70_000, 5, 2, 1)],
)
def test_weights_of_one_change_no_standard_error(rows, subjects, digits, positive):
    rng = np.random.default_rng(rows + subjects)
    unit, truth = rng.integers(subjects, size=rows), rng.integers(2, size=rows)
    signal = rng.normal(size=rows) + rng.normal(size=subjects)[unit] + (truth == positive)
    scores = (1 / (1 + np.exp(-signal))).round(digits).clip(0.01, 0.99)
    options = {"y_score": scores, "unit": unit, "pos_label": positive}
    plain = truepos.evaluate(truth, **options)
    # Weights that are not whole numbers stay weights.
    weighted = truepos.evaluate(truth, sample_weight=np.full(rows, 1 + 1e-12), **options)
    assert plain.mann_whitney().pvalue == pytest.approx(weighted.mann_whitney().pvalue, rel=1e-4)
    other = 1 - positive
    for ours, theirs in (plain, weighted), (plain.per_class[other], weighted.per_class[other]):
        for key in ours:
            found, expected = ((ev[key].value, ev[key].standard_error) for ev in (ours, theirs))
            assert found == pytest.approx(expected, rel=1e-5, nan_ok=True), key


def test_the_difference_in_gini_has_one_error_in_whatever_order_it_is_asked_for():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=300)
    scores = {name: rng.normal(size=300).round(1) + truth for name in ("old", "new")}
    alone, after = (truepos.compare(truth, y_score=scores)["new"] for _ in range(2))
    doubled = 2 * after["roc_auc"].standard_error
    assert after["gini"].standard_error == pytest.approx(doubled)
    assert alone["gini"].standard_error == pytest.approx(doubled)
