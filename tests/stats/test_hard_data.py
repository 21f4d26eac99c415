"""The default methods for good models, uneven subjects and uneven weights, on synthetic data."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import truepos
from truepos import ConfusionMatrix, evaluate

Z = stats.norm.ppf(0.975)


def ends(estimate):
    return estimate.low, estimate.high


def scored(positives, negatives, shift, seed=0):
    true = np.arange(positives + negatives) < positives
    return true, shift * true + np.random.default_rng(seed).normal(size=len(true))


def wilson(share, trials):
    return proportion_confint(share * trials, trials, method="wilson")


def codes(result):
    return {finding.code for finding in result.findings}


def with_unseen_mistakes(share, variance, step):
    """The documented lower limit: Wilson's, at the effective size with z²/2 more mistakes."""
    added = Z**2 / 2 * step * share
    return wilson(share, share * (1 - share + added) / (variance + added * step * share))[0]


@pytest.mark.parametrize(("positives", "negatives", "shift"), [(20, 500, 2.0), (300, 60, 1.0)])
def test_auc_has_delongs_variance_and_room_for_unseen_mistakes(positives, negatives, shift):
    true, score = scored(positives, negatives, shift)
    ev = evaluate(true, y_score=score)
    found, step = ev["roc_auc"], 0.5 / min(positives, negatives)
    variance = ev.estimate("roc_auc", method="delong").standard_error ** 2
    low, high = (with_unseen_mistakes(p, variance, step) for p in (found.value, 1 - found.value))
    assert found.method == "delong-wilson"
    assert ends(found) == pytest.approx((low, 1 - high))
    assert ends(ev["gini"]) == pytest.approx(2 * np.array(ends(found)) - 1)


def test_a_perfect_sample_leaves_room_for_positives_that_score_like_negatives():
    true, score = scored(50, 1000, 20)
    ev = evaluate(true, y_score=score)
    assert ev["roc_auc"].low == pytest.approx(wilson(1, 2 * 50)[0])
    assert ev["average_precision"].low == pytest.approx(wilson(1, 50)[0])


@pytest.mark.parametrize("key", ["roc_auc", "average_precision", "kappa", "f1", "log_loss"])
def test_on_ample_data_the_caution_has_faded(key):
    true, score = scored(10_000, 10_000, 3.3)
    found = evaluate(true, y_score=special.expit(3.3 * (score - 1.65)))[key]
    assert found.high - found.low == pytest.approx(2 * Z * found.standard_error, rel=0.06)


def test_ks_is_near_newcombes_interval_for_its_two_rates():
    true, score = scored(200, 2000, 2)
    found = evaluate(true, y_score=score)["ks"]
    cut = stats.ks_2samp(score[true], score[~true]).statistic_location
    hits = [np.sum(score[members] > cut) for members in (true, ~true)]
    low, high = confint_proportions_2indep(hits[0], 200, hits[1], 2000, method="newcomb")
    assert found.high == pytest.approx(high, abs=0.003)
    assert low - 0.03 < found.low <= low


def test_ks_of_scores_that_tell_nothing_is_not_clearly_above_zero():
    samples = (scored(50, 200, 0, seed) for seed in range(100))
    lows = [evaluate(true, y_score=score)["ks"].low for true, score in samples]
    assert np.count_nonzero(lows) <= 10


def test_macro_average_precision_is_centred_by_the_jackknife():
    rng = np.random.default_rng(0)
    true = rng.permuted(np.tile(np.arange(120) < 10, (40, 1)), axis=1).T
    score = rng.normal(size=true.shape) + true
    found = evaluate(true, y_score=score, threshold=1.0)["average_precision_macro"]
    ranked = np.take_along_axis(true, np.argsort(-score, axis=0), axis=0)

    def mean_precision(hits):
        precisions = hits.cumsum(axis=0) / np.arange(1, len(hits) + 1)[:, None]
        return np.mean((precisions * hits).sum(axis=0) / hits.sum(axis=0))

    without = [mean_precision(np.delete(ranked, row, axis=0)) for row in range(120)]
    bias = 120 * (np.mean(without) - found.value) + np.mean(ranked[0] & ~ranked[1]) / 10 / 2
    assert bias > found.standard_error
    assert found.low == pytest.approx(found.value - bias - Z * found.standard_error, abs=0.003)


def test_a_rare_label_that_was_always_found_may_yet_be_missed():
    true = np.column_stack([np.arange(1000) < 500, np.arange(1000) < 3])
    assert evaluate(true, true)["recall_macro"].low < (1 + wilson(1, 3)[0]) / 2


def test_kappa_on_few_mistakes_is_not_symmetric():
    ev = evaluate(ConfusionMatrix.from_binary(tp=48, fp=1, fn=2, tn=999))
    found, plain = ev["kappa"], ev.estimate("kappa", method="delta")
    assert found.low < plain.low and found.high < 1


def uneven_subjects():
    rng = np.random.default_rng(1)
    unit = np.arange(40).repeat(np.ceil(rng.lognormal(3, 0.6, 40)).astype(int))
    true = rng.random(len(unit)) < 0.5
    return true, true ^ (rng.random(len(unit)) < rng.beta(2, 3, 40)[unit]), unit


@pytest.mark.parametrize("key", ["accuracy", "recall", "precision"])
def test_subjects_get_the_jackknife_and_bell_and_mccaffreys_degrees_of_freedom(key):
    true, pred, unit = uneven_subjects()
    trials = {"accuracy": np.ones(len(true), bool), "recall": true, "precision": pred}[key]
    found = evaluate(true, pred, unit=unit)[key]
    hit, unit = (true == pred)[trials], unit[trials]
    subjects = np.unique(unit)
    changes = np.array([hit[unit != own].mean() for own in subjects]) - hit.mean()
    variance = (len(subjects) - 1) / len(subjects) * changes @ changes
    assert (found.method, found.standard_error) == ("jackknife", pytest.approx(np.sqrt(variance)))
    # The variance is a quadratic form in the rows. Its eigenvalues give the degrees of freedom.
    members = (unit == subjects[:, None]) * 1.0
    form = (members - members.mean(axis=1, keepdims=True)) / (1 - members.mean(axis=1))[:, None]
    values = np.linalg.eigvalsh(form @ form.T)
    t = stats.t.ppf(0.975, values.sum() ** 2 / (values @ values))
    size = hit.mean() * (1 - hit.mean()) / variance * (Z / t) ** 2
    assert ends(found) == pytest.approx(wilson(hit.mean(), size))


def test_the_named_method_keeps_the_plain_cluster_robust_error():
    true, pred, unit = uneven_subjects()
    fit = sm.OLS((true == pred) * 1.0, np.ones(len(unit))).fit("pinv", "cluster", {"groups": unit})
    found = evaluate(true, pred, unit=unit).estimate("accuracy", method="wilson")
    assert found.standard_error == pytest.approx(fit.bse[0])


def test_the_jackknife_needs_subjects():
    with pytest.raises(truepos.InputError, match="unit"):
        evaluate([0, 1, 1], [0, 1, 0]).estimate("recall", method="jackknife")


def test_one_heavy_hit_leaves_room_for_as_heavy_a_miss():
    weights = np.append(200.0, np.ones(399))
    true, pred = np.arange(400) < 200, np.arange(400) < 160
    ev = evaluate(true, pred, sample_weight=weights)
    size = weights[true].sum() ** 2 / np.square(weights[true]).sum()
    found = ev["recall"]
    expected = with_unseen_mistakes(found.value, found.standard_error**2, 1 / size)
    assert found.low == pytest.approx(expected) and found.low < 0.5
    assert "uneven_weights" in codes(ev)


def test_weighted_precision_is_as_cautious_as_weighted_recall():
    """Precision is recall with the truth and the prediction swapped, whatever the weights."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        true = rng.random(300) < 0.3
        pred, weights = true ^ (rng.random(300) < 0.2), 1 + rng.pareto(1.2, 300)
        precision = evaluate(true, pred, sample_weight=weights)["precision"]
        recall = evaluate(pred, true, sample_weight=weights)["recall"]
        assert ends(precision) == pytest.approx(ends(recall))


def test_an_unseen_miss_would_weigh_as_much_as_other_cleared_rows():
    true, pred = np.repeat([1, 0, 0], [80, 100, 240]), np.repeat([1, 1, 0], [80, 100, 240])
    ev = evaluate(true, pred, sample_weight=np.where(pred, 1, 20))
    assert ev["recall"].low == pytest.approx(80 / (80 + 20 * Z**2))
    assert ends(ev["precision"]) == pytest.approx(wilson(80 / 180, 180), rel=1e-3)
    assert "uneven_weights" in codes(ev)


def test_one_weight_for_each_class_is_not_uneven():
    true, pred = np.repeat([1, 0], [900, 100]), np.arange(1000) % 10 < 7
    ev = evaluate(true, pred, sample_weight=np.where(true, 1, 100))
    assert ends(ev["recall"]) == pytest.approx(wilson(0.7, 900))
    assert "uneven_weights" not in codes(ev)


@pytest.mark.parametrize("weights", [None, np.repeat([0.3, 7], 40)])
def test_a_rate_of_one_class_gets_mcnemars_exact_test(weights):
    true, old = np.repeat([1, 0], 40), np.repeat([1, 0, 1, 0], [25, 15, 9, 31])
    new = np.repeat([1, 0, 1, 0], [30, 10, 2, 38])
    diff = truepos.compare(true, {"old": old, "new": new}, sample_weight=weights)["new"]
    for key, table in (("recall", [[25, 5], [0, 10]]), ("fpr", [[2, 0], [7, 31]])):
        assert diff[key].method == "mcnemar"
        assert diff[key].pvalue == pytest.approx(mcnemar(table).pvalue)
        assert diff[key].low < diff[key].value < diff[key].high
    assert diff["recall"].pvalue == pytest.approx(0.0625)
    assert diff["precision"].method != "mcnemar"


def sites(first):
    unit = np.arange(30).repeat([first] + [30] * 29)
    return evaluate(np.arange(len(unit)) % 2, np.arange(len(unit)) % 3 == 0, unit=unit)


def test_one_large_site_makes_thirty_few():
    assert "few_units" in codes(sites(870))
    assert "few_units" not in codes(sites(30))


def test_rare_classes_are_those_under_ten_rows():
    for rarest, expected in ((9, True), (10, False)):
        true = np.repeat([0, 1, 2], [500, 100, rarest])
        assert ("rare_classes" in codes(evaluate(true, true))) == expected


def test_a_gate_on_a_limit_prints_the_warnings():
    ev = sites(870)
    (message,) = (finding.message for finding in ev.findings if finding.code == "few_units")
    assert ev.check("recall.low>0").notes == [message]
    assert ev.check("recall>0").notes == []


def test_a_gate_on_the_limits_of_slices_prints_theirs():
    true, place = np.arange(300) % 2, np.repeat(["a", "b", "c"], [260, 20, 20])
    (note,) = evaluate(true, true, by={"place": place}).check("recall.low@place>0").notes
    assert "place = b" in note


def test_a_class_that_is_only_predicted_could_have_any_f1():
    true, pred = np.arange(90) % 3, np.where(np.arange(90) < 70, np.arange(90) % 3, 3)
    ev = evaluate(true, pred)
    found = ev["f1_macro"]
    assert found.high > found.value + 1 / 4


def test_no_invalid_answer_leaves_wilsons_room_for_some():
    for classes in ("ab", "abcd"):
        answers = list(classes) * (40 // len(classes))
        found = evaluate(answers, answers, invalid="wrong")["invalid_rate"]
        assert ends(found) == pytest.approx(wilson(0, 40), abs=1e-9)


@pytest.mark.parametrize("key", ["precision", "specificity", "f1", "mcc", "accuracy"])
def test_grouping_independent_rows_leaves_their_interval_about_as_it_was(key):
    rng = np.random.default_rng(0)
    true = rng.random(50_000) < 0.003
    pred = rng.random(50_000) < np.where(true, 0.5, 0.0006)
    plain, grouped = (
        evaluate(true, pred, unit=unit)[key] for unit in (None, np.arange(50_000) // 100)
    )
    assert grouped.high - grouped.low == pytest.approx(plain.high - plain.low, rel=0.2)


def test_a_perfect_sample_of_subjects_counts_only_the_subjects():
    unit = np.arange(40).repeat(100)
    found = evaluate(unit % 2, unit % 2, unit=unit)["accuracy"]
    assert found.low == pytest.approx(40 / (40 + stats.t.ppf(0.975, 39) ** 2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [None, np.arange(200) // 4])
def test_an_infinite_ratio_has_a_lower_limit(unit):
    true = np.arange(200) % 3 == 0
    ev = evaluate(true, true & (np.arange(200) > 20), unit=unit)
    for key in ("lr_plus", "diagnostic_odds_ratio"):
        assert 5 < ev[key].low < ev[key].high == np.inf


@pytest.mark.parametrize("seed", range(8))
def test_rounding_in_the_weights_moves_no_limit_of_a_perfect_model(seed):
    rng = np.random.default_rng(seed)
    truth, weights = rng.random(600) < 0.4, rng.lognormal(size=600)
    scores = truth / 2 + rng.random(600) / 2
    given = {"y_score": scores, "unit": rng.integers(60, size=600), "by": rng.integers(3, size=600)}

    def limits(scale):
        ev = truepos.evaluate(truth, sample_weight=weights * scale, **given)
        gaps = ev.gaps(*ev.slices, "roc_auc")
        lows = [ev[key].low for key in ("roc_auc", "gini", "average_precision")]
        return [*lows, *gaps["gap_low"], *gaps["gap_high"]]

    for scale in (0.3, 7, 1.1):
        assert limits(scale) == pytest.approx(limits(1))


def test_a_slice_of_one_class_with_uneven_weights_has_no_auc_and_stops_no_report():
    rng = np.random.default_rng(0)
    site = np.arange(80) % 4
    truth, scores = (rng.random(80) < 0.5) | (site == 0), rng.random((2, 80))
    given = {"by": site, "sample_weight": rng.lognormal(size=80), "unit": np.arange(80) // 2}
    report = truepos.compare(truth, y_score={"old": scores[0], "new": scores[1]}, **given).to_dict()
    areas = [part["metrics"]["roc_auc"]["value"] for part in report["models"]["new"]["slices"]]
    assert [area is None for area in areas] == [True, False, False, False]


def test_a_perfect_model_has_an_auc_of_exactly_one_in_every_weighted_slice():
    rng = np.random.default_rng(0)
    truth, given = rng.random(2000) < 0.4, {"sample_weight": rng.lognormal(size=2000)}
    ev = evaluate(truth, y_score=truth + rng.random(2000), by=np.arange(2000) % 40, **given)
    assert {part["metrics"]["roc_auc"]["value"] for part in ev.to_dict()["slices"]} == {1}
