"""Values against scikit-learn, SciPy, statsmodels and brute force, with ties and weights."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics as sk
from support.synthetic import binary, clustering, multiclass, multilabel, seeds, weights

from truepos import ConfusionMatrix, ScoreCounts, evaluate, metrics

some = settings(max_examples=12)
AVERAGES = ("macro", "micro", "weighted")
RATES = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "jaccard": sk.jaccard_score,
}


def check(ev, expected):
    assert {key: ev[key].value for key in expected} == pytest.approx(expected, nan_ok=True)


@some
@given(seeds, st.booleans())
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_binary(seed, weighted):
    y, s = binary(seed).values()
    w, p = {"sample_weight": weights(seed, len(y)) if weighted else None}, s >= 0.5
    fpr, tpr, _ = sk.roc_curve(y, s, **w)
    tn, fp, fn, tp = sk.confusion_matrix(y, p, **w).ravel()
    expected = {key: score(y, p, **w) for key, score in RATES.items()} | {
        "accuracy": sk.accuracy_score(y, p, **w),
        "error_rate": sk.zero_one_loss(y, p, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, p, **w),
        "specificity": tn / (tn + fp),
        "npv": tn / (tn + fn),
        "fpr": fp / (fp + tn),
        "fnr": fn / (fn + tp),
        "fdr": fp / (fp + tp),
        "false_omission_rate": fn / (fn + tn),
        "prevalence": np.average(y, weights=w["sample_weight"]),
        "youden_j": sk.balanced_accuracy_score(y, p, adjusted=True, **w),
        "markedness": sk.balanced_accuracy_score(p, y, adjusted=True, **w),
        "lr_plus": sk.class_likelihood_ratios(y, p, **w)[0],
        "lr_minus": sk.class_likelihood_ratios(y, p, **w)[1],
        "mcc": sk.matthews_corrcoef(y, p, **w),
        "kappa": sk.cohen_kappa_score(y, p, **w),
        "f0.3": sk.fbeta_score(y, p, beta=0.3, **w),
        "f2": sk.fbeta_score(y, p, beta=2, **w),
        "roc_auc": sk.roc_auc_score(y, s, **w),
        "roc_auc_trapezoid": np.trapezoid(tpr, fpr),
        "gini": 2 * sk.roc_auc_score(y, s, **w) - 1,
        "partial_auc_mcclish_specificity_70_100": sk.roc_auc_score(y, s, max_fpr=0.3, **w),
        "partial_auc_mcclish_sensitivity_70_100": sk.roc_auc_score(1 - y, -s, max_fpr=0.3, **w),
        "average_precision": sk.average_precision_score(y, s, **w),
        "ks": np.abs(tpr - fpr).max(),
        "brier": sk.brier_score_loss(y, s, **w),
        "log_loss": sk.log_loss(y, s, **w),
    }
    if fp and fn:
        expected["diagnostic_odds_ratio"] = tp * tn / (fp * fn)
    check(evaluate(y, y_score=s, **w), expected)


@some
@given(seeds, st.booleans())
def test_multiclass(seed, weighted):
    y, s = multiclass(seed).values()
    w, p = {"sample_weight": weights(seed, len(y)) if weighted else None}, s.argmax(axis=1)
    expected = {
        f"{key}_{a}": score(y, p, average=a, **w) for key, score in RATES.items() for a in AVERAGES
    } | {
        "balanced_accuracy": sk.balanced_accuracy_score(y, p, **w),
        "mcc": sk.matthews_corrcoef(y, p, **w),
        "kappa": sk.cohen_kappa_score(y, p, **w),
        "kappa_linear": sk.cohen_kappa_score(y, p, weights="linear", **w),
        "kappa_quadratic": sk.cohen_kappa_score(y, p, weights="quadratic", **w),
        "roc_auc_ovr": sk.roc_auc_score(y, s, multi_class="ovr", **w),
        "top_2_accuracy": sk.top_k_accuracy_score(y, s, k=2, **w),
        "log_loss": sk.log_loss(y, s, **w),
        "brier": sk.brier_score_loss(y, s, **w),
    }
    for a in AVERAGES:
        expected[f"roc_auc_{a}"] = sk.roc_auc_score(y, s, multi_class="ovr", average=a, **w)
        expected[f"average_precision_{a}"] = sk.average_precision_score(y, s, average=a, **w)
    pairs = [(i, (y == i) | (y == j)) for i in range(4) for j in range(4) if i != j]
    row_weights = weights(seed, len(y)) if weighted else np.ones(len(y))
    expected["roc_auc_ovo"] = np.mean(
        [sk.roc_auc_score(y[r] == i, s[r, i], sample_weight=row_weights[r]) for i, r in pairs]
    )
    check(evaluate(y, y_score=s, **w), expected)


@some
@given(seeds, st.booleans())
def test_multilabel(seed, weighted):
    y, s = multilabel(seed).values()
    w, p = {"sample_weight": weights(seed, len(y)) if weighted else None}, s >= 0.5
    expected = {
        "subset_accuracy": sk.accuracy_score(y, p, **w),
        "hamming_loss": sk.hamming_loss(y, p, **w),
        "f1_samples": sk.f1_score(y, p, average="samples", zero_division=np.nan, **w),
    }
    for a in AVERAGES:
        expected |= {f"{key}_{a}": score(y, p, average=a, **w) for key, score in RATES.items()}
        expected[f"roc_auc_{a}"] = sk.roc_auc_score(y, s, average=a, **w)
        expected[f"average_precision_{a}"] = sk.average_precision_score(y, s, average=a, **w)
    ev = evaluate(y, y_score=s, **w)
    check(ev, expected)
    matrices = [part.confusion.to_numpy() for part in ev.per_class.values()]
    np.testing.assert_allclose(matrices, sk.multilabel_confusion_matrix(y, p, **w))


@some
@given(seeds)
def test_clustering(seed):
    problem = clustering(seed)
    y, c = problem["y_true"], problem["y_pred"]
    table = sk.cluster.contingency_matrix(y, c)
    best = table[optimize.linear_sum_assignment(table, maximize=True)].sum()
    ev = evaluate(**problem)
    expected = {
        "adjusted_rand": sk.adjusted_rand_score(y, c),
        "nmi": sk.normalized_mutual_info_score(y, c),
        "purity": table.max(axis=0).sum() / len(y),
        "matched_accuracy": best / len(y),
    }
    check(ev, expected)
    assert ev.matching.to_numpy().tolist() == table.tolist()
    assert sum(ev.matching.pairs.get(k) == t for t, k in zip(y, c, strict=True)) == best


@some
@given(seeds)
def test_auc_three_ways(seed):
    y, s = binary(seed).values()
    ev, (positives, negatives) = evaluate(y, y_score=s), (s[y == 1], s[y == 0])
    won = (positives[:, None] > negatives).sum() + (positives[:, None] == negatives).sum() / 2
    test = stats.mannwhitneyu(positives, negatives, method="asymptotic")
    assert ev.mann_whitney() == pytest.approx((won, test.pvalue))
    spread = np.sqrt(positives.var(ddof=1) + negatives.var(ddof=1))
    area = won / len(positives) / len(negatives)
    smooth = stats.norm.cdf((positives.mean() - negatives.mean()) / spread)
    check(ev, {"roc_auc": area, "roc_auc_trapezoid": area, "roc_auc_binormal": smooth})


@pytest.mark.parametrize(("rows", "places"), [(80, 1), (500, 3), (250_000, 12)])
def test_calibration(rows, places):
    y, s = binary(3, rows, places).values()
    w, odds, family = weights(3, rows), np.log(s / (1 - s)), sm.families.Binomial()
    bins = np.searchsorted(np.arange(1, 10) / 10, s, side="right")
    expected = {
        "ece": np.abs(np.bincount(bins, w * (y - s))).sum() / w.sum(),
        "calibration_slope": sm.GLM(y, sm.add_constant(odds), family, var_weights=w)
        .fit()
        .params[1],
        "calibration_intercept": sm.GLM(y, np.ones(rows), family, odds, var_weights=w)
        .fit()
        .params[0],
    }
    check(evaluate(y, y_score=s, sample_weight=w), expected)


@pytest.mark.parametrize("scores", [[0.1, 0.2, 0.8, 0.9], [0.3] * 4, [1.0, 0.2, 0.1, 0.9]])
def test_a_calibration_slope_that_does_not_exist_is_undefined(scores):
    slope = evaluate([0, 0, 1, 1], y_score=scores)["calibration_slope"]
    assert np.isnan(slope.value)
    assert "no finite line" in slope.reason


def test_records_can_be_called_on_summaries():
    y, s = multiclass(1).values()
    p = s.argmax(axis=1)
    cm = ConfusionMatrix.from_labels(y, p)
    for a in AVERAGES:
        assert metrics.recall(cm, average=a) == pytest.approx(sk.recall_score(y, p, average=a))
    assert metrics.f1(cm, pos_label=2) == pytest.approx(sk.f1_score(y == 2, p == 2))
    assert metrics.fbeta(2, average="macro")(cm) == pytest.approx(
        sk.fbeta_score(y, p, beta=2, average="macro")
    )
    counts = ScoreCounts.from_scores(y == 1, s[:, 1])
    assert metrics.roc_auc(counts) == pytest.approx(sk.roc_auc_score(y == 1, s[:, 1]))
    partial = metrics.partial_auc(specificity=(0.85, 1), mcclish=True)
    assert partial(counts) == pytest.approx(sk.roc_auc_score(y == 1, s[:, 1], max_fpr=0.15))
    with pytest.raises(ValueError, match='average="macro"'):
        metrics.recall(cm)
    with pytest.raises(ValueError, match="needs scores"):
        metrics.roc_auc(cm)
