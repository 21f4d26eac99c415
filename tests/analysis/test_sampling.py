"""`truepos.sample` and `truepos sample`."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from support.cli import document, records, refusal, run, write_csv

import truepos
from truepos import Files, InputError

ROWS = 20_000
rng = np.random.default_rng(11)
TRUE = (rng.random(ROWS) < 0.03) * 1
MARGIN = 3 * (rng.normal(size=ROWS) + 3 * TRUE - 1.5) - 3.5
SCORE, RIVAL = (1 / (1 + np.exp(-m)) for m in (MARGIN, MARGIN + rng.normal(size=ROWS)))
CLASSES = rng.dirichlet([0.5, 0.2, 0.05], ROWS)
OUTPUTS = {
    "probabilities": {"y_score": SCORE},
    "logits": {"y_score": MARGIN, "score_type": "logit"},
    "margins": {"y_score": MARGIN},
    "endless margins": {"y_score": np.where(MARGIN > 8, np.inf, MARGIN), "threshold": 0},
    "one score for all": {"y_score": np.full(ROWS, 0.2)},
    "labels": {"y_pred": SCORE > 0.5},
    "classes": {"y_score": CLASSES, "metric": "f1_macro"},
    "class labels": {"y_pred": np.array(["a", "b", "c"])[CLASSES.argmax(axis=1)]},
    "confidence": {
        "y_pred": CLASSES.argmax(axis=1),
        "y_score": CLASSES.max(axis=1),
        "score_type": "confidence",
    },
    "two models": {"y_score": {"old": SCORE, "new": RIVAL}},
    "two models' classes": {"y_score": {"old": CLASSES, "new": CLASSES[::-1]}},
    "strata": {"y_score": SCORE, "strata": np.arange(ROWS) % 5, "metric": "precision"},
}


@given(st.sampled_from(sorted(OUTPUTS)), st.sampled_from([10, 57, 800, ROWS]), st.integers(0, 99))
def test_the_rows_are_distinct_and_their_weights_stand_for_all(name, size, seed):
    table = truepos.sample(size=size, rng=seed, **OUTPUTS[name])
    assert table.columns == ("row", "stratum", "weight")
    assert len(set(table["row"].tolist()) & set(range(ROWS))) == len(table) == size
    assert table["weight"].sum() == pytest.approx(ROWS)
    # Every row keeps about half the chance that a random sample gives it.
    assert table["weight"].min() >= 1 and table["weight"].max() <= 2.5 * ROWS / size


def test_totals_are_unbiased_and_f1_is_far_more_precise_than_at_random():
    f1, totals, errors = f1_score(TRUE, SCORE >= 0.5), [], []
    for seed in range(60):
        table = truepos.sample(y_score=SCORE, size=500, rng=seed)
        rows, weights, drawn = table["row"], table["weight"], rng.choice(ROWS, 500, replace=False)
        totals.append(weights @ TRUE[rows])
        chosen = f1_score(TRUE[rows], SCORE[rows] >= 0.5, sample_weight=weights)
        errors.append([chosen - f1, f1_score(TRUE[drawn], SCORE[drawn] >= 0.5) - f1])
    assert abs(np.mean(totals) - TRUE.sum()) < 3 * np.std(totals) / 60**0.5
    chosen, random = np.sqrt(np.mean(np.square(errors), axis=0))
    assert chosen < 0.6 * random


def test_labels_go_where_the_metric_needs_them():
    flagged, differ = SCORE >= 0.5, (SCORE >= 0.5) != (RIVAL >= 0.5)
    rows = truepos.sample(y_score=SCORE, size=400, metric="precision")["row"]
    assert flagged[rows].mean() > 0.4
    rows = truepos.sample({"old": flagged, "new": RIVAL >= 0.5}, size=200)["row"]
    assert differ[rows].mean() > 0.4 > 20 * differ.mean()


def test_a_seed_gives_the_same_rows_in_memory_and_past_it(tmp_path):
    frame = pd.DataFrame({"p": SCORE, "site": np.arange(ROWS) % 3, "id": np.arange(ROWS)})
    frame.to_parquet(path := tmp_path / "rows.parquet")
    asked = {"y_score": "p", "strata": "site", "show": "id", "size": 300}
    first, *others = (
        truepos.sample(data=data, **asked)
        for data in (path, Files(path, memory_limit="1MB"), frame)
    )
    assert (first["row"] == first["id"] + 1).all()
    for table in others:
        assert all((table[name] == first[name]).all() for name in ("id", "stratum", "weight"))
    assert (truepos.sample(data=path, rng=1, **asked)["id"] != first["id"]).any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": ROWS + 1}, "size"),
        ({"size": 0.5}, "size"),
        ({"strata": np.arange(ROWS) % 80}, "160"),
        ({"metric": "f1_sample"}, "f1_sample"),
        ({"y_score": None}, "y_score"),
        ({"y_score": {"no": 1 - SCORE, "yes": SCORE}}, "add up to 1"),
        ({"y_score": {"a": SCORE, "b": RIVAL, "c": SCORE**2}}, "labels"),
        ({"y_score": None, "y_pred": {"a": TRUE, "b": TRUE, "c": TRUE}}, "two"),
    ],
)
def test_what_cannot_be_sampled_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        truepos.sample(**{"y_score": SCORE, "size": 100} | options)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--show id",
        "--score score --threshold 0.3 --metric recall --show id",
        "--score score --score rival --show id",
    ],
)
def test_the_filled_in_file_is_evaluated_by_the_printed_command(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    write_csv("all.csv", id=range(ROWS), score=SCORE, rival=RIVAL, weight=np.ones(ROWS))
    ran = run(f"sample all.csv --size 600 {flags} -o 'to label.csv'")
    rows = records(Path("to label.csv").read_text())
    assert {row["truth"] for row in rows} == {""} and len(rows) == 600
    assert ("weight_column" in rows[0]) == ("--show" not in flags)
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    chosen = np.array(columns["id"], int)
    write_csv("to label.csv", **columns | {"truth": TRUE[chosen]})
    found = document(shlex.join(shlex.split(ran.err.splitlines()[-1])[1:]))
    found = found["models"]["score"] if "rival" in flags else found
    flagged, weights = SCORE[chosen] >= found["threshold"], np.array(columns["weight"], float)
    expected = f1_score(TRUE[chosen], flagged, sample_weight=weights)
    assert found["metrics"]["f1"]["value"] == pytest.approx(expected)
    assert "uneven_weights" not in [finding["code"] for finding in found["findings"]]
    assert len(found["strata"]) == len(set(columns["stratum"]))
    assert "all.csv" in refusal(f"sample all.csv --size 600 {flags} -o all.csv")


def test_the_command_that_a_refusal_gives_asks_for_no_truth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv("rows.csv", topic=["a", "b"] * 50, judge=["x", "x", "y", "y"] * 25)
    advice = refusal("sample rows.csv --size 20 -o chosen.csv").split("truepos ")[-1]
    run(advice.replace("COLUMN", "judge"))
    assert len(pd.read_csv("chosen.csv")) == 20


def test_no_rows_are_chosen_for_a_metric_that_the_scores_cannot_give():
    margins = np.linspace(-3, 3, 500)
    with pytest.raises(truepos.InputError, match="log_loss precise"):
        truepos.sample(y_score=margins, size=50, metric="log_loss")
    assert (
        len(truepos.sample(y_score=margins, size=50, metric="log_loss", score_type="logit")) == 50
    )
