"""What the commands that take --require share, and what their JSON and CSV hold."""

import csv

import pytest
from support.cli import document, run, write_csv

TRUTH = [i % 2 for i in range(100)]
SCORES = [0.1 + 0.8 * y for y in TRUTH]


@pytest.mark.parametrize(
    "command",
    [
        "check m.csv --score new --require roc_auc>0.9",
        "threshold m.csv --score new --maximize f1 --require roc_auc>0.9",
        "compare m.csv --score old --score new --require roc_auc>=0",
    ],
)
def test_rows_without_a_score_fail_unless_their_share_is_allowed(command):
    write_csv("m.csv", y=TRUTH, old=SCORES, new=["#DIV/0!", "NA", *SCORES[2:]])
    line = f"{command} --truth y --missing drop"
    assert run(line).code == 1
    assert run(line, "--allow-unanswered", "1%").code == 1
    assert run(line, "--allow-unanswered", "2%").code == 0


def test_an_allowance_without_a_requirement_is_refused():
    write_csv("m.csv", y=TRUTH, old=SCORES, new=SCORES)
    assert run("compare m.csv --truth y --score old --score new --allow-unanswered 1%").code == 2


def test_json_and_csv_hold_the_saved_figure_beside_the_new_one():
    assert run("report --tp 60 --fn 40 --fp 5 --tn 95 -o last.json").code == 0
    line = "check --tp 75 --fn 25 --fp 5 --tn 95 --baseline last.json"
    line += " --require recall.gap>0 --require recall>0.5"
    checks = document(line)["gate"]["checks"]
    assert [(check["now"], check["baseline"]) for check in checks] == [(0.75, 0.6), (None, None)]
    rows = csv.DictReader(run(line, "--format", "csv").out.splitlines())
    assert [(row["now"], row["baseline"]) for row in rows] == [("0.75", "0.6"), ("", "")]
