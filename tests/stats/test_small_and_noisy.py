"""Intervals and tests where a plain variance would claim too much. The data are synthetic."""

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.metrics import normalized_mutual_info_score

from truepos import evaluate


def test_one_more_miss_does_not_raise_the_lower_limit_with_subjects():
    truth, unit = np.repeat([1, 0], 240), np.arange(480) // 4
    lows = []
    for misses in range(6):
        pred = truth.copy()
        pred[: 4 * misses : 4] = 0
        lows.append(evaluate(truth, pred, unit=unit)["recall"].low)
    assert lows == sorted(lows, reverse=True)


def test_subjects_that_are_all_alike_do_not_give_a_point():
    unit = [1, 1, 2, 2, 3, 3]
    found = evaluate([1, 0, 1, 0, 0, 0], [1, 1, 1, 1, 0, 0], unit=unit)["precision"]
    assert found.low < 0.2 and found.high > 0.8
    found = evaluate(list("abbcca"), list("aabbcc"), unit=unit)["accuracy"]
    assert found.low < 0.2 and found.high > 0.8


@pytest.mark.parametrize("agreement", [0, 0.5])
def test_clustering_intervals_hold_the_population_s_value(agreement):
    rng, size = np.random.default_rng(0), 10
    shares = (np.eye(size) * agreement + (1 - agreement) / size).ravel() / size
    population = np.divmod(np.repeat(np.arange(100), np.rint(shares * 200).astype(int)), size)
    right = agreement + (1 - agreement) / size
    truths = {"purity": right, "matched_accuracy": right}
    truths["nmi"] = normalized_mutual_info_score(*population)
    held = dict.fromkeys(truths, 0)
    for _ in range(60):
        ev = evaluate(*np.divmod(rng.choice(100, 300, p=shares), size), task="clustering")
        for key, truth in truths.items():
            held[key] += ev[key].low <= truth + 1e-12 <= ev[key].high
            assert ev[key].high - ev[key].low < 0.3
    assert min(held.values()) >= 53


def test_partial_auc_at_high_sensitivity_holds_its_true_value():
    rng = np.random.default_rng(0)
    truth = integrate.quad(lambda tpr: stats.norm.cdf(1.5 - stats.norm.ppf(tpr)), 0.9, 1)[0]
    held = 0
    for _ in range(200):
        y = rng.random(200) < 0.2
        ev = evaluate(y, y_score=1.5 * y + rng.normal(size=200))
        found = ev["partial_auc_raw_sensitivity_90_100"]
        held += found.low <= truth <= found.high
    assert held >= 184


@pytest.mark.parametrize("last", [0.6, 0.3, 0.95])
def test_weighting_a_class_leaves_the_mann_whitney_p_value(last):
    truth = np.array([0, 0, 0, 1, 1, 1, 0, 1])
    scores = np.array([0.1, 0.2, 0.3, 0.7, 0.8, 0.9, 0.65, last])
    expected = stats.mannwhitneyu(scores[truth == 1], scores[truth == 0], method="asymptotic")
    weighted = evaluate(truth, y_score=scores, sample_weight=10 - 9 * truth)
    for ev in (weighted, evaluate(truth, y_score=scores).at_prevalence(0.1)):
        assert ev.mann_whitney().pvalue == pytest.approx(expected.pvalue)


def test_mann_whitney_counts_subjects_and_not_their_copies():
    rng = np.random.default_rng(0)
    truth = np.arange(200) < 80
    scores = rng.normal(size=200) + 0.3 * truth
    expected = stats.mannwhitneyu(scores[truth], scores[~truth]).pvalue
    copied = evaluate(truth.repeat(5), y_score=scores.repeat(5), unit=np.arange(200).repeat(5))
    assert copied.mann_whitney().pvalue == pytest.approx(expected, rel=0.3)


@pytest.mark.filterwarnings("error")
def test_huge_counts_of_one_true_class_raise_no_numpy_warning():
    ev = evaluate([1, 1], [1, 0], counts=[4524571004, 9012469168], labels=[0, 1])
    assert ev["precision_macro"].low == pytest.approx(0.5)
