import csv
import io
import tracemalloc
from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import HOSTILE, records, strict_json

import truepos
from truepos._report.csv import ROWS_AT_ONCE, report_csv, table_csv
from truepos._report.json import json_pieces


def read_back(**columns):
    text = "".join(table_csv(truepos.Table(columns)))
    return list(csv.reader(io.StringIO(text, newline="")))


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_keep_every_digit(numbers):
    assert [float(cell) for (cell,) in read_back(x=np.array(numbers))[1:]] == numbers


def test_undefined_is_empty_and_negative_numbers_stay_numbers():
    rows = read_back(x=np.array([nan, -0.5, inf]), label=np.array([-1, "-2.5", True], object))
    assert rows == [["x", "label"], ["", "-1"], ["-0.5", "-2.5"], ["inf", "True"]]


@pytest.mark.parametrize("label", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "\t=A1", "＝A1"])
def test_text_never_becomes_a_formula(label):
    assert read_back(**{label: np.array([label], object)}) == [["'" + label]] * 2


@pytest.mark.parametrize("label", ['a,"b"', "two\nlines", "a;=1", "退款"])
def test_other_text_survives(label):
    assert read_back(x=np.array([label], object))[1] == [label]


def test_a_long_table_is_never_held_as_text(tmp_path):
    table = truepos.Table({"x": np.arange(12 * ROWS_AT_ONCE) / 7})
    truepos.Table({"x": np.zeros(1)}).to_csv(tmp_path / "a.csv")  # Imports are not the table's.
    tracemalloc.start()
    table.to_csv(tmp_path / "a.csv")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * (tmp_path / "a.csv").stat().st_size
    assert np.array_equal(np.loadtxt(tmp_path / "a.csv", skiprows=1), table["x"])


def test_a_report_has_one_figure_a_row_and_a_class_cannot_hide_the_summary():
    truth, guess = ["accuracy", "accuracy", "=b"], ["accuracy", "=b", "=b"]
    ev = truepos.evaluate(truth, guess, by={"s": ["x", "y", "y"]})
    rows = records("".join(report_csv(ev.to_dict())))
    found = {(r["scope"], r["label"], r["predicted"], r["metric"]): r["value"] for r in rows}
    assert len(found) == len(rows)
    assert float(found["overall", "", "", "accuracy"]) == pytest.approx(2 / 3)
    assert found["class", "accuracy", "", "recall"] == "0.5"
    assert found["slice", "x", "", "accuracy"] == "1.0"
    assert found["matrix", "accuracy", "'=b", "count"] == "1"
    assert found["matrix", "'=b", "accuracy", "count"] == "0"


PLAIN = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text()


@given(st.recursive(PLAIN, lambda x: st.lists(x) | st.dictionaries(st.text(), x)), st.booleans())
def test_json_reads_back(document, ascii_only):
    assert strict_json("".join(json_pieces(document, ascii_only=ascii_only))) == document


FIELD = PLAIN | st.lists(PLAIN, max_size=2) | st.fixed_dictionaries({"low": PLAIN, "%s": PLAIN})


@given(st.lists(st.fixed_dictionaries({"100%": PLAIN, "\x9b": FIELD}), min_size=1, max_size=4))
def test_json_lays_a_record_out_alike_alone_and_in_a_long_list(records):
    alone = ["".join(json_pieces(record)).rstrip("\n").replace("\n", "\n  ") for record in records]
    assert "".join(json_pieces(records * 70)) == "[\n  " + ",\n  ".join(alone * 70) + "\n]\n"


def test_json_keeps_labels_readable_and_inert():
    labels = [*HOSTILE, "\x9b2J", "\udcff"]
    text = "".join(json_pieces({"labels": iter(labels)}))
    assert strict_json(text) == {"labels": labels}
    assert "退款" in text and text.replace("\n", "").isprintable()
