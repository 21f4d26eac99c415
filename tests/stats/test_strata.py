"""Values and standard errors under `strata`, against R's survey package.

The expected figures come from survey 4.1.1, by this code:

    library(survey); options(digits = 12, survey.lonely.psu = "adjust")
    i <- 0:119
    d <- data.frame(i, stratum = pmin(i %/% 24, 3), unit = i %/% 4, site = i %% 3,
                    w = 1 + (i * 7) %% 5 + 3 * (i < 48), score = ((i * 37) %% 101) / 100)
    d$truth <- as.numeric(d$score + ((i * 13) %% 7) / 10 + d$stratum / 5 > 1.1)
    d$pred <- as.numeric(d$score >= 0.5); d$other <- as.numeric(d$score + (i %% 4) / 10 >= 0.7)
    d$lonely <- ifelse(i == 0, 9, d$stratum)
    show <- function(x) cat(coef(x), SE(x), "\\n")
    figures <- function(s) {
      show(svymean(~I(1 * (truth == pred)), s))
      show(svyratio(~I(truth * pred), ~truth, s))
      show(svyratio(~I(2 * truth * pred), ~I(truth + pred), s))
      show(svymean(~I((truth - score)^2), s))
      show(svyratio(~I(truth * pred), ~truth, subset(s, site == 1)))
      show(svymean(~I((truth == other) - (truth == pred)), s))
    }
    figures(svydesign(~1, strata = ~stratum, weights = ~w, data = d))
    figures(svydesign(~unit, strata = ~stratum, weights = ~w, data = d))
    figures(svydesign(~1, strata = ~lonely, weights = ~w, data = d))
    figures(svydesign(~1, strata = ~stratum, weights = ~I(1 + 0 * w), data = d))

    j <- 0:5999
    e <- data.frame(j, judge = as.numeric(j %% 10 < 7))
    e$right <- ifelse(e$judge == 1, (j * 11) %% 13 > 0, (j * 11) %% 13 < 3) * 1
    e$labelled <- ifelse(e$judge == 1, j %% 23 == 0, j %% 11 == 0)
    show(svymean(~right, twophase(list(~1, ~1), strata = list(NULL, ~judge),
                                  subset = ~labelled, data = e)))
"""

from itertools import product

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

import truepos
from truepos import InputError

i = np.arange(120)
DATA = {
    "stratum": np.minimum(i // 24, 3),
    "unit": i // 4,
    "site": i % 3,
    "w": 1 + i * 7 % 5 + 3 * (i < 48),
    "score": i * 37 % 101 / 100,
}
DATA["truth"] = (DATA["score"] + i * 13 % 7 / 10 + DATA["stratum"] / 5 > 1.1) * 1
DATA["pred"], DATA["other"] = (DATA["score"] >= 0.5) * 1, (DATA["score"] + i % 4 / 10 >= 0.7) * 1
DATA["lonely"] = np.where(i == 0, 9, DATA["stratum"])

WEIGHTED = {"strata": "stratum", "sample_weight": "w"}
VALUES = [0.801587301587, 0.814345991561, 0.794238683128, 0.145016865079, 0.822784810127]
VALUES += [-0.0238095238095]
SURVEY = {
    "weights": (
        WEIGHTED,
        VALUES,
        "0.0378729028379 0.0476666145536 0.0428077689008 0.016235431745 0.0789831393055 "
        "0.0252912726966",
    ),
    "units": (
        WEIGHTED | {"unit": "unit"},
        VALUES,
        "0.0296596116516 0.0396510904532 0.0363001830775 0.0140162909487 0.0758462995859 "
        "0.0258208846155",
    ),
    "a stratum of one row": (
        WEIGHTED | {"strata": "lonely"},
        VALUES,
        "0.0378512556127 0.0476602282442 0.0427915631958 0.0162217521434 0.0789778508771 "
        "0.0252934828065",
    ),
    "no weights": (
        {"strata": "stratum"},
        [0.75, 0.734375, 0.758064516129, 0.168615833333, 0.714285714286, -0.00833333333333],
        "0.0397630198677 0.0548409886242 0.0429951767364 0.0183230130424 0.099056893511 "
        "0.027691947776",
    ),
}


@pytest.mark.parametrize("name", SURVEY)
def test_figures_are_those_of_svydesign(name):
    design, values, errors = SURVEY[name]
    ev = truepos.evaluate("truth", y_score="score", data=DATA, by="site", **design)
    diff = truepos.compare("truth", ["pred", "other"], data=DATA, **design)
    found = [ev[key] for key in ("accuracy", "recall", "f1", "brier")]
    found += [ev.slices["site"][1]["recall"], diff["other"]["accuracy"]]
    assert [one.value for one in found] == pytest.approx(values, rel=1e-10)
    expected = [float(text) for text in errors.split()]
    assert [one.standard_error for one in found] == pytest.approx(expected, rel=1e-9)


def test_reweighting_agrees_with_twophase():
    j = np.arange(6000)
    judge = j % 10 < 7
    right = np.where(judge, j * 11 % 13 > 0, j * 11 % 13 < 3)
    grades = np.where(np.where(judge, j % 23 == 0, j % 11 == 0), right, np.nan)
    found = truepos.evaluate(correct=grades, strata=judge, missing="reweight")["accuracy"]
    assert found.value == pytest.approx(0.711141469338, rel=1e-10)
    # The two differ by terms of the order of one over all the rows.
    assert found.standard_error == pytest.approx(0.0178227238008, rel=1e-3)


@pytest.mark.parametrize(
    ("key", "function"),
    [
        ("average_precision", average_precision_score),
        ("f1_macro", lambda true, score, **by: f1_score(true, score >= 0.5, average="macro", **by)),
    ],
)
def test_other_metrics_get_the_variance_of_their_linearisation(key, function):
    def at(weights):
        return function(DATA["truth"], DATA["score"], sample_weight=weights)

    moves = np.array([at(DATA["w"] * (1 + 1e-6 * (i == row))) - at(DATA["w"]) for row in i]) / 1e-6
    strata = (moves[DATA["stratum"] == stratum] for stratum in range(4))
    expected = sum(len(totals) * totals.var(ddof=1) for totals in strata) ** 0.5
    found = truepos.evaluate("truth", y_score="score", data=DATA, **WEIGHTED)[key]
    assert found.standard_error == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("design", [{}, {"sample_weight": "w"}])
def test_one_stratum_gives_every_metric_the_error_of_independent_rows(design):
    data = DATA | {"one": 0 * i}
    stratified, plain = (
        truepos.evaluate("truth", y_score="score", data=data, strata=strata, **design).to_dict()
        for strata in ("one", None)
    )
    assert {"gini", "ks", "log_loss", "mcc"} < plain["metrics"].keys()
    for key, expected in plain["metrics"].items():
        if error := expected["standard_error"]:
            found = stratified["metrics"][key]["standard_error"]
            assert found == pytest.approx(error * (120 / 119) ** 0.5, rel=1e-6), key


@pytest.mark.parametrize("name", SURVEY)
def test_gini_is_twice_the_auc_less_one(name):
    ev = truepos.evaluate("truth", y_score="score", data=DATA, **SURVEY[name][0])
    gini, auc = ev["gini"], ev["roc_auc"]
    expected = 2 * auc.low - 1, 2 * auc.high - 1, 2 * auc.standard_error
    assert (gini.low, gini.high, gini.standard_error) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SURVEY)
def test_an_infinite_ratio_keeps_a_lower_limit(name):
    data, design = DATA | {"pred": DATA["truth"] * DATA["pred"]}, SURVEY[name][0]
    found, plain = (
        truepos.evaluate("truth", "pred", data=data, **given)["lr_plus"]
        for given in (design, design | {"strata": None})
    )
    assert found.value == np.inf and 1 < found.low == pytest.approx(plain.low, rel=0.15)


def test_counts_are_repeated_rows():
    counts = 1 + i % 3
    repeated = {name: column.repeat(counts) for name, column in DATA.items()}
    short = truepos.evaluate("truth", "pred", data=DATA | {"n": counts}, counts="n", **WEIGHTED)
    long = truepos.evaluate("truth", "pred", data=repeated, **WEIGHTED)
    assert short["f1"].to_dict() == pytest.approx(long["f1"].to_dict())


def test_strata_take_bins_and_several_are_crossed():
    given = {"data": DATA | {"both": 2 * DATA["site"] + DATA["pred"]}, "y_score": "score"}
    errors = [
        truepos.evaluate("truth", strata=strata, **given)["recall"].standard_error
        for strata in ("both", ["site", "score:0.5"], "site+pred", "site")
    ]
    assert errors[1:3] == pytest.approx([errors[0]] * 2) and errors[3] > errors[0]


@pytest.mark.parametrize(
    "design", [WEIGHTED, WEIGHTED | {"unit": "unit"}, {"strata": "truth"}, {"strata": "score:q9"}]
)
def test_a_band_of_a_curve_is_the_interval_at_its_threshold(design):
    ev, keys = truepos.evaluate("truth", y_score="score", data=DATA, **design), ["precision", "f1"]
    curve = ev.curve("thresholds", metrics=keys, bands=True, points=6)
    for point, key in product(range(1, 5), keys):
        found = ev.at_threshold(curve["threshold"][point])[key]
        band = curve[f"{key}_low"][point], curve[f"{key}_high"][point]
        assert band == pytest.approx((found.low, found.high))


def test_a_stratum_that_looks_pure_may_not_be():
    judge = np.arange(2000) % 10 > 0
    grades = np.where(np.arange(2000) < 100, judge, np.nan)
    found = truepos.evaluate(correct=grades, strata=judge, missing="reweight")["accuracy"]
    # Wilson's limits for 0 of the 90 labelled passes, and for 0 of the 10 failures.
    assert found.low <= 0.9 * (1 - 0.0409) + 1e-3 and found.high >= 0.9 + 0.1 * 0.2775 - 1e-3


def test_strata_that_are_the_classes_leave_recall_as_it_is():
    true, pred = np.arange(400) < 100, np.isin(np.arange(400), range(10, 130))
    weights = np.where(true, 1, 50)
    found = truepos.evaluate(true, pred, strata=true, sample_weight=weights)["recall"]
    plain = truepos.evaluate(true, pred)["recall"]
    assert (found.low, found.high) == pytest.approx((plain.low, plain.high), abs=0.003)


def test_a_gap_between_slices_gains_nothing_from_the_strata():
    given = {"data": DATA, "by": "site", "sample_weight": "w"}
    stratified, plain = (
        truepos.evaluate("truth", "pred", strata=strata, **given).gaps("site", "recall")
        for strata in ("stratum", None)
    )
    assert stratified["pvalue"] == pytest.approx(plain["pvalue"])


@pytest.mark.parametrize("options", [{"fold": "site"}, {"method": "bootstrap"}])
def test_what_cannot_allow_for_strata_is_refused(options):
    with pytest.raises(InputError, match="strata"):
        truepos.evaluate("truth", "pred", data=DATA, strata="stratum", **options)["recall"]


@pytest.mark.parametrize("options", [{"strata": "stratum"}, {"missing": "reweight"}])
def test_seeds_cannot_allow_for_strata(options):
    with pytest.raises(InputError, match="cannot go with repeat"):
        truepos.evaluate("truth", "pred", data=DATA, repeat="site", unit="stratum", **options)
