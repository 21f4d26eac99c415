"""A seed or a number of resamples that changes nothing is pointed out."""

import pytest
from support.cli import document, run

COUNTS = "--tp 60 --fn 40 --fp 5 --tn 95"
ROWS = "demo.csv --truth diagnosis --positive malignant --score logistic"


@pytest.mark.parametrize(
    ("line", "idle"),
    [
        (f"report {COUNTS}", ["--seed", "--resamples"]),
        (f"report {COUNTS} --method bootstrap", []),
        (f"check {COUNTS} --require recall>0.5", ["--seed", "--resamples"]),
        (f"compare {ROWS} --score naive_bayes", ["--seed", "--resamples"]),
        (f"plot roc {ROWS} -o roc.svg", ["--seed", "--resamples"]),
        (f"plan {COUNTS} --require recall.low>0.55", ["--resamples"]),
        (f"threshold {ROWS} --maximize f1", []),
    ],
)
def test_a_note_names_each_flag_that_changes_no_interval(line, idle):
    done = run(f"{line} --seed 3 --resamples 20")
    assert done.code == 0
    assert [flag for flag in ("--seed", "--resamples") if flag in done.err] == idle


def test_with_the_advised_method_the_seed_moves_the_limits():
    line = f"report {COUNTS} --resamples 20 --method bootstrap --seed"
    first, second = (document(f"{line} {seed}")["metrics"]["mcc"]["low"] for seed in (1, 2))
    assert first != second


def test_a_plan_with_no_answer_prints_no_nan():
    assert "nan" not in run(f"plan {COUNTS} --require recall.low>0.9 --require fp<3").out.split()
