"""A damaged run never turns a failed gate into a passed one."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.scale import in_memory

import truepos


def rows(seed=0, size=900):
    """The model is weak in one class, one slice and one fold, which the seed picks."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.integers(3, size=size) for name in ("truth", "site", "fold")})
    weak = (frame == rng.integers(3, size=3)).sum(axis=1)
    wrong = rng.random(size) < 0.03 + 0.25 * weak
    guess = np.where(wrong, (frame.truth + rng.integers(1, 3, size)) % 3, frame.truth)
    return frame.assign(guess=guess.astype(float), weight=1.0)


def evaluated(frame, **options):
    options |= {"by": "site", "fold": "fold", "sample_weight": "weight", "missing": "drop"}
    return truepos.evaluate("truth", "guess", data=frame, **options)


AVERAGES = ["precision_macro", "recall_macro", "f1_macro", "balanced_accuracy", "mcc", "accuracy"]
# What a gate that watches each column requires.
WATCHING = {
    "site": [f"{key}@site" for key in AVERAGES] + ["recall[*]@*"],
    "truth": [*AVERAGES, "recall[*]", "precision[*]"],
    "fold": [*AVERAGES, "recall[*]", "precision[*]"],
}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 99),
    column=st.sampled_from(list(WATCHING)),
    damage=st.sampled_from(["missing", "weightless", "collapsed", "removed", "unanswered"]),
    data=st.data(),
)
def test_a_gate_that_fails_still_fails_on_a_damaged_run(seed, column, damage, data):
    frame = rows(seed)
    before, key = evaluated(frame), data.draw(st.sampled_from(WATCHING[column]))
    worst = min(check.value for check in before.check(f"{key}>0").checks)
    rules, options = [f"{key}>={worst + 0.01}"], {}
    assert not before.check(rules)
    # Harm to the weakest part is what would most flatter the model.
    weakest = (frame.truth == frame.guess).groupby(frame[column]).mean().idxmin()
    part = frame[column] == weakest
    if damage == "missing":
        frame.loc[part, "guess"] = np.nan
    elif damage == "unanswered":
        frame.loc[part & (frame.truth != frame.guess), "guess"] = np.nan
    elif damage == "weightless":
        frame.loc[part, "weight"] = 0
    elif damage == "collapsed":
        # Always giving one answer truly raises that class's recall.
        assume(column == "truth" or not key.startswith("recall["))
        frame.loc[part, "guess"] = (weakest + 1) % 3
    else:
        # Rows that never arrive leave no trace but in the last report.
        frame, options = frame[~part], {"baseline": before.to_dict()}
        rules.append("accuracy.gap>-1")
    after = evaluated(frame)
    with suppress(truepos.InputError):
        assert not after.check(rules, **options)


@pytest.mark.parametrize(
    ("by", "name"),
    [
        ("site", "2"),
        ("site:1,2", ">=2"),
        ("day:month", "2025-03"),
        ("site+fold", "2 + 0"),
        ("site+weight:q2", "2 + all"),
    ],
)
def test_an_emptied_slice_is_named_and_fails(by, name):
    frame = rows().assign(day=lambda f: [f"2025-0{site + 1}-15" for site in f.site])
    frame.loc[frame.site == 2, "guess"] = np.nan
    options = {"data": frame.assign(old=frame.truth), "by": by, "missing": "drop"}
    ev = truepos.evaluate("truth", "guess", **options)
    assert any(name in note for note in ev.notes)
    for result in (ev, truepos.compare("truth", ["old", "guess"], **options)):
        failed = [check for check in result.check("accuracy@*<1").checks if not check.passed]
        assert any(check.where.endswith(name) and np.isnan(check.value) for check in failed)
    assert ev.check("accuracy>0.1", allow_unanswered=0.5)


def test_an_emptied_slice_may_be_left_out_by_name():
    frame = rows().assign(weight=lambda f: (f.site != 2) * 1.0)
    assert evaluated(frame).check("accuracy@site!=2>0.1")
    assert not evaluated(frame).check("accuracy@site>0.1")


def test_a_slice_is_emptied_only_if_every_batch_loses_it(tmp_path):
    frame = rows(size=60_000)
    frame.loc[(frame.site == 2) | ((frame.site == 1) & (frame.index < 50_000)), "guess"] = np.nan
    frame.to_parquet(path := tmp_path / "rows.parquet")
    ev = evaluated(truepos.Files(path, memory_limit="1MB"))
    assert not in_memory(ev)
    for allowed, passed in [(0.8, [True, False, False]), (0.9, [True, True, False])]:
        gate = ev.check("accuracy@site>0.1", allow_unanswered=allowed)
        assert [check.passed for check in gate.checks] == passed


def test_a_class_that_is_ignored_or_merged_is_not_absent():
    frame = rows()
    frame.loc[frame.truth == 2, "guess"] = np.nan
    assert not evaluated(frame).check("accuracy>0.1")
    assert evaluated(frame).check("recall[0]>0.1")
    assert evaluated(frame, ignore=[2]).check("accuracy>0.1")
    assert evaluated(frame, rename={2: 1}).check("accuracy>0.1", allow_unanswered=0.5)


@pytest.mark.parametrize("key", ["recall_macro", "balanced_accuracy", "roc_auc_ovr"])
def test_an_average_that_lacks_a_class_fails(key):
    truth, scores = np.arange(40) % 2, np.eye(3)[np.arange(40) % 2]
    ev = truepos.evaluate(truth, y_score=scores, labels=[0, 1, 2])
    (check,) = ev.check(f"{key}>0.9").checks
    assert (check.value, check.passed, bool(check.reason)) == (1, False, True)
    assert ev.check(["recall_weighted>0.9", "roc_auc_weighted>0.9", "recall[0,1]>0.9"])


def unanswered_rows():
    """Of 200 rows, the model gave no score for 10 positives, all at the site "b"."""
    truth = np.arange(200) % 2
    frame = pd.DataFrame({"truth": truth, "score": 0.1 + 0.8 * truth, "age": np.arange(200.0)})
    frame["site"] = np.repeat(["a", "b", "c", "d"], 50)
    frame.loc[frame.index.isin(range(51, 71, 2)), "score"] = np.nan
    return frame


def scored(frame, **options):
    return truepos.evaluate("truth", y_score="score", data=frame, missing="drop", **options)


def passes(gate):
    return [check.passed for check in gate.checks]


def test_rows_without_a_score_fail_the_figures_that_they_could_move():
    ev = scored(unanswered_rows(), by=["site", "age:q2", "age:100"])
    assert passes(ev.check(["roc_auc>0.9", "recall>0.9", "recall[0]>0.9"])) == [False, False, True]
    assert passes(ev.check("recall@site>0.9")) == [True, False, True, True]
    assert passes(ev.check("recall@age:100>0.9")) == [False, True]
    assert not ev.check("recall@age:q2>0.9").checks[0].passed
    assert ev.slices["site"]["a"].check("recall>0.9")
    assert not ev.slices["site"]["b"].check("recall>0.9")
    assert not ev.per_class[1].check("recall>0.9")


def test_a_gap_counts_the_rows_without_a_score_on_both_sides():
    rule = "recall.gap@site=a>-0.1"
    assert not scored(unanswered_rows(), by="site").check(rule)
    assert not scored(unanswered_rows(), by="site", reference={"site": "b"}).check(rule)
    assert scored(unanswered_rows(), by="site", reference={"site": "c"}).check(rule)


@pytest.mark.parametrize("counted", [False, True])
def test_a_share_of_rows_without_a_score_may_be_allowed(counted):
    frame, options = unanswered_rows(), {}
    if counted:
        frame = frame.groupby(["truth", "score", "site"], dropna=False).size().reset_index(name="n")
        options = {"counts": "n"}
    ev = scored(frame, by="site", **options)
    for rule, share in [("accuracy>0.9", 10 / 200), ("accuracy@site>0.9", 10 / 50)]:
        assert ev.check(rule, allow_unanswered=share)
        assert not ev.check(rule, allow_unanswered=share - 0.001)
    with pytest.raises(truepos.InputError, match="allow_unanswered"):
        ev.check("accuracy>0.9", allow_unanswered=5)


@pytest.mark.parametrize(("column", "value"), [("truth", np.nan), ("weight", 0)])
def test_a_row_that_would_not_have_counted_needs_no_score(column, value):
    frame = unanswered_rows().assign(weight=1.0).astype({"truth": float})
    frame.loc[frame.score.isna(), column] = value
    assert scored(frame, sample_weight="weight").check("accuracy>0.9")


def assert_share(ev, rule, share):
    assert ev.check(rule, allow_unanswered=share * 1.001), rule
    assert not share or not ev.check(rule, allow_unanswered=share * 0.999), rule


@pytest.mark.parametrize("form", ["frame", "csv", "spilled", "repeats", "prevalence"])
def test_the_share_without_a_score_is_that_of_the_side_that_lost_most(form, tmp_path):
    i = np.arange(20_000)
    frame = pd.DataFrame({"truth": (i % 50 == 0) * 1, "site": i // 10_000, "w": 1.0 + i % 3})
    frame["score"] = (0.1 + 0.8 * frame.truth).mask((i < 5_000) & (i % 50 < 3))
    data, options = frame, {"by": "site", "sample_weight": "w"}
    if form in ("csv", "spilled"):
        frame.to_csv(path := tmp_path / "rows.csv", index=False)
        data = truepos.Files(path, memory_limit="1MB" if form == "spilled" else None)
    if form == "repeats":
        data = pd.concat([frame.assign(run=run, fold=(i // 50 + run) % 3) for run in (1, 2)])
        options |= {"fold": "fold", "repeat": "run"}
    ev = scored(data, **options)
    ev = ev.at_prevalence(0.3) if form == "prevalence" else ev
    for place, rows in [("", frame), ("@site=0", frame[frame.site == 0])]:
        lost = rows.w * rows.score.isna()
        negatives, positives = lost.groupby(rows.truth).sum() / rows.w.groupby(rows.truth).sum()
        shares = {"recall": positives, "specificity": negatives, "precision": positives}
        if form != "prevalence":
            shares |= {"roc_auc": positives, "accuracy": lost.sum() / rows.w.sum()}
        for key, share in shares.items():
            assert_share(ev, f"{key}{place}>0.9", share)
    assert ev.check("roc_auc@site=1>0.9")


def test_the_share_without_a_prediction_among_many_classes():
    truth = np.repeat(["a", "b", "c"], [10, 90, 900])
    guess = np.where(np.isin(np.arange(1000), [0, 1, 2, 10]), None, truth)
    ev = truepos.evaluate(truth, guess, missing="drop")
    shares = {"accuracy": 0.004, "recall[a]": 0.3, "recall[c]": 0, "precision[c]": 0.04}
    for key, share in (shares | {"f1_macro": (0.3 + 1 / 90) / 3}).items():
        assert_share(ev, f"{key}>0.9", share)
    assert_share(ev.per_class["b"], "recall>0.9", 1 / 90)


@pytest.mark.parametrize(("option", "column"), [("by", "site"), ("sample_weight", "age")])
def test_a_row_without_a_score_counts_whatever_else_it_lacks(option, column):
    frame = unanswered_rows()
    frame[column] = frame[column].mask(frame.score.isna())
    ev = scored(frame, **{option: column})
    assert not ev.check("recall>0.9", allow_unanswered=0.09)
    assert option != "by" or not any(passes(ev.check("recall@site>0.9")))


@pytest.mark.parametrize("by", [None, np.arange(100) % 2])
def test_an_empty_grade_may_be_a_missing_answer(by):
    grades = np.where(np.arange(100) < 40, np.nan, 1)
    assert_share(truepos.evaluate(correct=grades, by=by, missing="drop"), "accuracy>0.9", 0.4)
    assert truepos.evaluate(correct=grades, by=by, missing="reweight").check("accuracy>0.9")


def test_label_sets_without_a_prediction_count_as_a_share_of_all_rows():
    marks = np.random.default_rng(0).random((100, 3)) < 0.5
    scores = np.where(np.arange(100)[:, None] < 5, np.nan, marks * 0.8 + 0.1)
    assert_share(truepos.evaluate(marks, y_score=scores, missing="drop"), "f1_macro>0.9", 0.05)


def test_psi_counts_the_rows_with_neither_a_score_nor_a_truth():
    frame = unanswered_rows().astype({"truth": float})
    frame.loc[frame.site == "b", "truth"] = np.nan
    ev = scored(frame, by="site", reference={"site": "a"})
    assert passes(ev.check("psi@site<5")) == [False, True, True]


def test_a_comparison_fails_on_rows_that_either_model_did_not_score():
    frame = unanswered_rows().assign(old=lambda f: 0.2 + 0.6 * f.truth)
    long = frame.melt(["truth", "age"], ["old", "score"], "arm", "p")
    for diff in (
        truepos.compare("truth", y_score=["old", "score"], data=frame, missing="drop"),
        truepos.compare("truth", y_score="p", model="arm", key="age", data=long, missing="drop"),
    ):
        assert not diff.check("roc_auc>=0")
        assert not diff.check("roc_auc>=0", allow_unanswered=0.099)
        assert diff.check("roc_auc>=0", allow_unanswered=0.1)


def test_an_accumulator_counts_the_rows_without_a_score():
    frame, collected = unanswered_rows(), truepos.Accumulator(missing="drop")
    for start in (0, 100):
        batch = frame[start : start + 100]
        collected.update(batch.truth.to_numpy(), y_score=batch.score.to_numpy())
    assert not collected.compute().check("accuracy>0.9", allow_unanswered=0.049)
    assert collected.compute().check("accuracy>0.9", allow_unanswered=0.05)
