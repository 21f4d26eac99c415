"""`missing="reweight"`: the labelled rows stand for all the rows of their stratum."""

import io
import pickle
from math import isnan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import recall_score, roc_auc_score

import truepos
from truepos import InputError

ROWS = 8000
rng = np.random.default_rng(3)
TRUE = (rng.random(ROWS) < 0.2) * 1
SCORE = 1 / (1 + np.exp(2.4 - 1.5 * (rng.normal(size=ROWS) + 1.6 * TRUE)))
FLAGGED, CHANCE = (SCORE >= 0.5) * 1, rng.random(ROWS)


def reweighted(labelled, *outputs, **options):
    truth = np.where(labelled, TRUE, np.nan)
    return truepos.evaluate(truth, *outputs, missing="reweight", **options)


def test_an_audit_of_the_cleared_rows_gives_begg_and_greenes():
    labelled = (FLAGGED == 1) | (CHANCE < 0.1)
    ev = reweighted(labelled, FLAGGED)
    cleared, audited = (FLAGGED == 0).sum(), TRUE[labelled & (FLAGGED == 0)]
    found, missed = TRUE[FLAGGED == 1].sum(), cleared * audited.mean()
    recall, ppv, p = found / (found + missed), found / FLAGGED.sum(), audited.mean()
    assert ev["recall"].value == pytest.approx(recall)
    # Their variance, of the logit: the flagged share, and the positives' share on each side.
    of_logit = ROWS / FLAGGED.sum() / cleared + (1 - ppv) / found + (1 - p) / audited.sum()
    assert ev["recall"].standard_error == pytest.approx(
        recall * (1 - recall) * of_logit**0.5, rel=2e-3
    )
    assert (ev.rows, ev.rows_dropped) == (ROWS, 0)
    assert ev["flagged_share"].value == FLAGGED.mean()


# Three periods. The model is right in the first, and wrong on 40% of the later rows.
PERIOD = np.repeat([1, 2, 3], [4000, 3000, 1000])
DRIFTING = np.where((PERIOD > 1) & (rng.random(ROWS) < 0.4), 1 - TRUE, TRUE)


@pytest.mark.parametrize("given", [{}, {"site": np.arange(ROWS) % 2}])
def test_slices_labelled_at_different_rates_join_the_strata(given):
    labelled = np.choose(PERIOD - 1, [1, 0.1, 0.3]) > CHANCE
    found = reweighted(labelled, DRIFTING, by={"period": PERIOD}, strata=given or None)["accuracy"]
    cells = DRIFTING + 2 * PERIOD + 8 * given.get("site", 0)
    right = DRIFTING == TRUE
    by_hand = sum((cells == c).mean() * right[labelled & (cells == c)].mean() for c in set(cells))
    assert found.value == pytest.approx(by_hand)
    assert found.low < right.mean() < found.high


def test_a_slice_with_no_label_goes_with_the_least_labelled_one_past_memory_too(tmp_path):
    labelled = np.choose(PERIOD - 1, [1, 0.1, 0]) > CHANCE
    expected = reweighted(labelled, DRIFTING, strata=PERIOD > 1)["accuracy"].value
    rows = np.c_[np.where(labelled, TRUE.astype(str), ""), DRIFTING, PERIOD]
    path = tmp_path / "rows.csv"
    np.savetxt(path, np.tile(rows, (8, 1)), "%s", ",", header="truth,pred,period", comments="")
    for data in (path, truepos.Files(path, memory_limit="1MB")):
        ev = truepos.evaluate("truth", "pred", by="period", missing="reweight", data=data)
        assert ev["accuracy"].value == pytest.approx(expected)
        assert isnan(ev.slices["period"][3]["accuracy"].value)


def test_slices_whose_share_of_labels_follows_the_predictions_change_no_figure():
    labelled, busy = (FLAGGED == 1) | (CHANCE < 0.1), SCORE > 0.3
    sliced = reweighted(labelled, FLAGGED, by=busy)
    assert sliced["recall"].value == reweighted(labelled, FLAGGED)["recall"].value


def test_with_every_row_labelled_the_figures_are_the_plain_ones():
    ev, plain = reweighted(CHANCE < 2, y_score=SCORE), truepos.evaluate(TRUE, y_score=SCORE)
    for key in ("accuracy", "f1", "roc_auc", "average_precision", "brier"):
        assert ev[key].value == pytest.approx(plain[key].value)
        assert ev[key].standard_error == pytest.approx(plain[key].standard_error, rel=0.01)


def test_labelling_by_score_is_undone_by_the_bands():
    labelled = np.clip(2 * SCORE, 0.08, 1) > CHANCE
    ev = reweighted(labelled, y_score=SCORE)
    for key, truth, naive in [
        ("roc_auc", roc_auc_score(TRUE, SCORE), roc_auc_score(TRUE[labelled], SCORE[labelled])),
        ("recall", recall_score(TRUE, FLAGGED), recall_score(TRUE[labelled], FLAGGED[labelled])),
    ]:
        assert ev[key].low < truth < ev[key].high and not ev[key].low < naive < ev[key].high


def test_units_of_one_row_change_little_and_copies_add_nothing():
    labelled = CHANCE < 0.1
    plain = reweighted(labelled, FLAGGED)["f1"].standard_error
    thrice = truepos.evaluate(
        np.where(labelled, TRUE, np.nan).repeat(3),
        FLAGGED.repeat(3),
        unit=np.arange(ROWS).repeat(3),
        missing="reweight",
    )
    alone = reweighted(labelled, FLAGGED, unit=np.arange(ROWS))
    for ev in (alone, thrice):
        assert ev["f1"].standard_error == pytest.approx(plain, rel=0.01)


def test_given_weights_are_weighted_up_too():
    labelled, weights = CHANCE < 0.2, 1 + 9 * (np.arange(ROWS) % 4 == 0)
    ev = reweighted(labelled, FLAGGED, sample_weight=weights)
    sides = [side == FLAGGED for side in (0, 1)]
    expected = sum(
        weights[side].sum() * np.average(TRUE[side & labelled], weights=weights[side & labelled])
        for side in sides
    )
    assert ev["prevalence"].value == pytest.approx(expected / weights.sum())
    as_units = reweighted(labelled, FLAGGED, sample_weight=weights, unit=np.arange(ROWS))
    assert ev["f1"].standard_error == pytest.approx(as_units["f1"].standard_error, rel=0.01)


def test_where_only_flagged_rows_are_reviewed_precision_is_given_and_recall_is_not():
    ev = reweighted(FLAGGED == 1, y_score=SCORE, by=np.arange(ROWS) % 2)
    assert ev["precision"].value == pytest.approx(TRUE[FLAGGED == 1].mean())
    assert ev["flagged_share"].value == FLAGGED.mean()
    for part in (ev, ev.slices["by"][0], ev.per_class[1]):
        assert not isnan(part["precision"].low)
        for key in ("recall", "accuracy", "npv", "f1", "roc_auc"):
            assert isnan(part[key].value) and "pred=0" in part[key].reason
    assert isnan(ev.per_class[0]["precision"].value)
    assert [finding.code for finding in ev.findings] == ["unlabelled_rows"]
    assert not ev.check("recall>0").passed and ev.to_dict()["confusion"] is None
    for refused in (
        lambda: ev.confusion,
        lambda: ev.curve("roc"),
        lambda: ev.choose_threshold(maximize="f1"),
    ):
        with pytest.raises(InputError, match="pred=0"):
            refused()


def test_a_few_rows_with_an_unlabelled_side_are_not_guessed_at():
    ev = truepos.evaluate([1, 1, 0, None, None], [1, 1, 1, 0, 0], missing="reweight")
    assert ev["precision"].value == pytest.approx(2 / 3) and isnan(ev["recall"].value)


def test_where_only_the_top_scores_are_reviewed_nothing_stands_for_the_rest():
    ev = reweighted(SCORE > 0.8, y_score=SCORE)
    assert isnan(ev["precision"].value) and "score<0.7" in ev["precision"].reason


def test_a_thin_stratum_joins_its_neighbour_but_a_passed_over_one_does_not():
    labelled, rare = np.arange(ROWS) % 40 == 0, np.arange(ROWS) % 100 == 1
    thin = reweighted(labelled, FLAGGED, strata=rare)
    assert thin["recall"].value == pytest.approx(reweighted(labelled, FLAGGED)["recall"].value)
    passed_over = reweighted(labelled, FLAGGED, strata={"shift": np.arange(ROWS) % 2})
    assert "shift=1" in passed_over["recall"].reason


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from([0.002, 0.02, 0.5]), st.integers(1, 40))
def test_the_strata_hold_every_row_and_every_label(seed, share, groups):
    rng = np.random.default_rng(seed)
    labelled = rng.random(ROWS) < share
    ev = reweighted(labelled, y_score=SCORE, strata=rng.integers(groups, size=ROWS))
    strata = ev.to_dict()["strata"]
    assert sum(stratum["rows"] for stratum in strata) == ROWS
    assert sum(stratum["labelled"] for stratum in strata) == labelled.sum()
    if all(stratum["labelled"] for stratum in strata):
        assert ev.confusion.to_numpy().sum(axis=0) == pytest.approx(np.bincount(FLAGGED))
    else:
        assert isnan(ev["accuracy"].value)


def test_a_good_judge_makes_labels_worth_more():
    judge = np.where(CHANCE < 0.97, TRUE, 1 - TRUE)
    grades = np.where(np.arange(ROWS) < 1000, TRUE, np.nan)
    judged, alone = (
        truepos.evaluate(correct=grades, strata=strata, missing="reweight")
        for strata in (judge, None)
    )
    worth = [ev.to_dict()["worth_in_random_labels"]["accuracy"] for ev in (judged, alone)]
    gain = (alone["accuracy"].standard_error / judged["accuracy"].standard_error) ** 2
    assert worth == pytest.approx([1000 * gain, 1000], rel=0.05) and gain > 3


def test_a_comparison_weights_by_both_models():
    other = (SCORE + 0.3 * (np.arange(ROWS) % 3 == 0) >= 0.5) * 1
    labelled = (other != FLAGGED) | (CHANCE < 0.02)
    truth = np.where(labelled, TRUE, np.nan)
    diff = truepos.compare(truth, {"old": FLAGGED, "new": other}, missing="reweight")
    exact = truepos.compare(TRUE, {"old": FLAGGED, "new": other})["new"]["accuracy"]
    # Only the rows where they disagree matter, and those all have a truth.
    assert diff["new"]["accuracy"].value == pytest.approx(exact.value)
    assert diff["new"]["accuracy"].standard_error == pytest.approx(exact.standard_error, rel=0.01)


@pytest.mark.parametrize("labelled", [CHANCE < 0.1, FLAGGED == 1, CHANCE < 0])
@pytest.mark.parametrize("format", ["text", "html", "json", "csv"])
def test_every_output_is_written_and_survives_pickling(labelled, format):
    ev = reweighted(labelled, y_score=SCORE, by=np.arange(ROWS) // 3000)
    texts = [io.StringIO(), io.StringIO()]
    for result, text in zip((ev, pickle.loads(pickle.dumps(ev))), texts, strict=True):
        result.write(text, format)
    assert texts[0].getvalue() == texts[1].getvalue() != ""


def test_other_gaps_and_multilabel_tasks_are_refused():
    with pytest.raises(InputError, match="y_score"):
        truepos.evaluate([0, 1, None], y_score=[0.1, np.nan, 0.3], missing="reweight")
    for truth in ({"a": [0, 1, None], "b": [1, 0, None]}, [["a"], ["a", "b"], None]):
        with pytest.raises(InputError, match="multilabel"):
            scores = {"a": [0.1, 0.9, 0.3], "b": [0.2, 0.6, 0.4]}
            truepos.evaluate(truth, y_score=scores, missing="reweight")


def test_a_missing_truth_is_told_of_reweighting():
    with pytest.raises(InputError, match='missing="reweight"'):
        truepos.evaluate([0, 1, None], [0, 1, 1])


@pytest.mark.parametrize(
    "options", [{"ignore_case": True}, {"rename": {"B": "b"}}, {"invalid": "wrong"}]
)
def test_options_for_labels_apply_though_a_batch_has_no_truth(tmp_path, options):
    truth = np.where((np.arange(ROWS) < 500), np.array(["a", "b"])[TRUE], "")
    pred = np.array(["a", "b" if "invalid" in options else "B"])[FLAGGED]
    lines = ["truth,pred", *map(",".join, zip(truth, pred, strict=True))]
    (path := tmp_path / "rows.csv").write_text("\n".join(lines[:1] + lines[1:] * 8))
    expected = reweighted(np.arange(ROWS) < 500, FLAGGED)["recall"].value
    options = options | {"pos_label": "b", "missing": "reweight"}
    for data in (path, truepos.Files(path, memory_limit="1MB")):
        assert truepos.evaluate(data=data, **options)["recall"].value == pytest.approx(expected)
    assert isnan(truepos.evaluate([None] * ROWS, pred, **options)["recall"].value)


def test_rows_with_no_truth_are_not_said_to_have_one():
    truth = np.where(np.arange(100) < 3, np.nan, np.arange(100) % 2)
    with pytest.raises(InputError, match="3 missing values") as refusal:
        truepos.evaluate(truth, y_score=truth / 2 + 0.2, missing="reweight")
    assert "truly" not in str(refusal.value)


def test_curves_by_slice_name_the_slice_that_has_no_truth():
    score, week = np.linspace(0, 1, 200), np.where(np.arange(200) % 40, "old", "new")
    truth = np.where(week == "new", np.nan, np.arange(200) % 3 < 3 * score)
    ev = truepos.evaluate(truth, y_score=score, by={"week": week}, missing="reweight")
    with pytest.raises(InputError, match='slice "new"'):
        ev.curve("roc", by="week")
