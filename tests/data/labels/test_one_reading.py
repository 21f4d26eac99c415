"""The same values mean the same in arrays, frames, batches and every file format."""

import csv
import json
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from truepos import ConfusionMatrix, Files, InputError, evaluate

# The truth's, the prediction's and the slices' column. Most of these could be a row of data.
HEADERS = [
    ("y", "pred", "group"),
    ("0", "1", "2"),
    ("1", "0", "2"),
    ("0.0", "1.0", "DE"),
    ("cat", "dog", "DE"),
    ("True", "False", "NA"),
    ("Total", "None", "sum"),
]
LABELS = [
    [0, 1],
    [0, 1, 2, None],
    [-100, -1, 0, 1],
    [True, False, None],
    ["cat", "dog", "cat ", " dog", "", None],
    ["cat", "dog", "Cat", "dog."],
    ["NA", "None", "null", "Total"],
    ["caf\xe9", "cafe\u0301", "猫", "a\xa0b", "a b"],
    ['say "no", twice', "two\nlines", "# hash", "a, b", "tab\there"],
]
GROUPS = [[2, 3, None], ["DE", "DE ", "NA", "", None], ["DE", "de", "sum"], [0.5, 1.0, 2.0]]


@st.composite
def tables(draw):
    label, group = (st.sampled_from(draw(st.sampled_from(pool))) for pool in (LABELS, GROUPS))
    rows = draw(st.lists(st.tuples(label, label, group), min_size=7, max_size=14))
    return draw(st.sampled_from(HEADERS)), rows


def columns_of(header, rows):
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


def delimited(path, header, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def saved(path, write):
    write(path)
    return path


def containers(folder, header, rows):
    columns = columns_of(header, rows)
    table, frame = pa.table(columns), pd.DataFrame(columns)
    records = [dict(zip(header, row, strict=True)) for row in rows]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return {
        "dict": columns,
        "records": records,
        "objects": {name: np.array(cells, object) for name, cells in columns.items()},
        "pandas": frame,
        "categories": frame.astype("category"),
        "polars": pl.from_arrow(table),
        "lazy": pl.from_arrow(table).lazy(),
        "arrow": table,
        "batches": iter(table.to_batches(3)),
        "csv": delimited(folder / "a.csv", header, rows),
        "quoted csv": delimited(folder / "b.csv", header, rows, quoting=csv.QUOTE_ALL),
        "tsv": delimited(folder / "a.tsv", header, rows, delimiter="\t"),
        "json lines": saved(folder / "a.jsonl", lambda path: path.write_text(lines)),
        "json": saved(folder / "a.json", lambda path: path.write_text(json.dumps(records))),
        "parquet": saved(folder / "a.parquet", lambda p: pyarrow.parquet.write_table(table, p)),
        "feather": saved(folder / "a.feather", lambda p: pyarrow.feather.write_feather(table, p)),
        "workbook": saved(folder / "a.xlsx", lambda path: frame.to_excel(path, index=False)),
    }


def outcome(truth, pred, **options):
    """What was counted or, since an error's words name the container, which check raised it."""
    try:
        ev = evaluate(truth, pred, **options)
    except InputError as error:
        # Only a text file or a sheet leaves open which row is its header. It must say so, and
        # then agree with the other containers once it is told.
        if "as_written" in str(error) and isinstance(path := options["data"], Path):
            return outcome(truth, pred, **options | {"data": Files(path, as_written=True)})
        return traceback.extract_tb(error.__traceback__)[-1].name
    matrix = ev.confusion.to_numpy()
    cells = {(ev.labels[i], ev.labels[j]): matrix[i, j] for i, j in np.argwhere(matrix)}
    [slices] = ev.slices.values()
    return cells, {value: part.rows for value, part in slices.items()}


def meant(cell):
    if not isinstance(cell, str):
        return cell
    return cell.strip().replace("e\u0301", "\xe9").replace("\xa0", " ") or None


@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.explicit, Phase.generate])
@given(tables(), st.sampled_from(["raise", "drop"]))
@example((("0", "1", "2"), [(0, 1, 2)] * 4 + [(1, 1, 2)] * 6), "raise")
def test_every_container_counts_the_rows_drawn_or_raises_the_same_error(
    tmp_path_factory, table, missing
):
    header, rows = table
    truth, pred, groups = columns_of(header, rows).values()
    expected = outcome(truth, pred, by={"group": groups}, missing=missing)
    for name, data in containers(tmp_path_factory.mktemp("table"), header, rows).items():
        found = outcome(*header[:2], by=header[2], data=data, missing=missing)
        assert found == expected, name
    if not isinstance(expected, str):
        read = [tuple(map(meant, row)) for row in rows]
        kept = [row for row in read if missing == "raise" or None not in row]
        assert expected[0] == Counter(row[:2] for row in kept)
        # A slice that lost every row stays, with none.
        groups = ["(missing)" if row[2] is None else row[2] for row in kept]
        assert Counter(expected[1]) == Counter(groups)


@pytest.mark.parametrize(("truth", "ignore"), [([0, 1, -1], "-1"), (["0", "1", "-1 "], -1.0)])
def test_ignore_matches_a_label_of_another_type(truth, ignore):
    assert evaluate(truth, truth[:2] + truth[:1], ignore=[ignore])["accuracy"].value == 1


@pytest.mark.parametrize(
    ("options", "rows", "recall"),
    [
        ({"missing": "drop"}, 6, 2 / 3),
        ({"ignore": [None]}, 6, 2 / 3),
        ({"ignore": ["NA"]}, 6, 2 / 3),
        ({"rename": {"NA": "1"}}, 7, 2 / 4),
    ],
)
def test_na_among_numerals_is_missing_unless_an_option_names_it(tmp_path, options, rows, recall):
    table = list(zip(["NA", *"111000"], "0110001", strict=True))
    for name, data in containers(tmp_path, ("y", "pred"), table).items():
        # Only all the rows show that no other word occurs, and these can be read only once.
        if name == "batches" and "NA" not in str(options):
            with pytest.raises(InputError, match="ignore"):
                evaluate("y", "pred", data=data, **options)
            continue
        ev = evaluate("y", "pred", data=data, **options)
        assert (ev.rows, ev["recall"].value) == (rows, approx(recall)), name


def test_na_is_a_class_beside_any_other_word():
    labels = ["NA", "1", "2", "other"]
    assert evaluate(labels, labels, missing="drop").rows == 4
    assert evaluate(labels[:3], labels[:3], labels=labels[:3], missing="drop").rows == 3
    assert evaluate(["1", "0", "1"], ["NA", "0", "1"], missing="drop").rows == 2


def test_scores_in_text_are_numbers_and_na_among_them_is_missing(tmp_path):
    table = list(zip([0, 0, 1, 1, 0], ["NA", "0.1", " 0.9", "0.3", "4e-1"], strict=True))
    for name, data in containers(tmp_path, ("y", "score"), table).items():
        ev = evaluate("y", y_score="score", data=data, missing="drop")
        assert (ev.rows_dropped, ev["roc_auc"].value) == (1, 0.75), name


def test_numbers_match_their_text():
    ev = evaluate([0, 1, 1], ["0", "1.0", " 0"])
    assert (ev.labels, ev["recall"].value) == ((0, 1), 0.5)


@pytest.mark.parametrize("pair", [("0", "1"), ("-1", "1"), ("FALSE", "TRUE")])
def test_the_text_of_a_usual_pair_has_the_same_positive_class(pair):
    ev = evaluate(pair * 2, y_score=[0.1, 0.9, 0.4, 0.3])
    assert (ev.pos_label, ev["roc_auc"].value) == (pair[1], 0.75)


def test_the_items_of_sets_are_read_as_labels_are():
    assert evaluate([["a ", "b"], ["b", ""]], [["a", "b"], [" b"]])["f1_micro"].value == 1
    with pytest.raises(InputError, match="ignore_case"):
        evaluate([["a", "b"], ["b"]], [["A", "b"], ["b"]])


def test_options_may_spell_a_label_as_the_cells_did():
    padded = [" <=50K", " >50K"]
    ev = evaluate(padded, padded, labels=padded[::-1], pos_label=padded[1])
    assert (ev.labels, ev.pos_label) == ((">50K", "<=50K"), ">50K")
    assert ev.per_class[padded[0]].pos_label == "<=50K"


def test_a_listed_label_is_a_class_as_it_is_written():
    labels = ["", " ", "a", "a ", "A"]
    assert evaluate(labels, labels, labels=labels).confusion.to_numpy().trace() == 5
    assert evaluate(["a", "b"], ["a", "a"], labels=["a", "A", "b"]).labels == ("a", "A", "b")


def test_a_summary_and_ids_are_read_the_same_way():
    matrix = ConfusionMatrix.from_labels(["cat ", "dog"], ["cat", "dog"], pos_label="cat ")
    assert (matrix.labels, matrix.pos_label) == (("cat", "dog"), "cat")
    rows = [0, 1, 1, 0, 1, 1], [0, 1, 0, 0, 1, 0]
    spelled, plain = (
        evaluate(*rows, unit=ids)["accuracy"].standard_error
        for ids in (["a", "a ", 7, "7.0", "007", "b"], [1, 1, 2, 2, 3, 4])
    )
    assert spelled == approx(plain)


@pytest.mark.parametrize("month", ["2024-04", "2024/04", "2024年4月", pd.Period("2024-04")])
def test_a_month_has_a_quarter_but_no_week(month):
    data = {"y": [0, 1], "pred": [0, 1], "vintage": pd.Series([month] * 2)}
    assert list(evaluate(data=data, by="vintage:quarter").slices["vintage:quarter"]) == ["2024-Q2"]
    with pytest.raises(InputError, match="month"):
        evaluate(data=data, by="vintage:week")


def test_a_probability_off_by_rounding_is_ranked_as_given_and_judged_as_a_probability():
    truth, scores = [0, 0, 1, 0, 1, 1], np.array([-1e-5, 0.2, 0.7, 1.0, 1.00001, 0.4])
    ev = evaluate(truth, y_score=scores)
    assert ev.threshold == 0.5
    assert ev["roc_auc"].value == approx(sk.roc_auc_score(truth, scores))
    assert ev["brier"].value == approx(sk.brier_score_loss(truth, scores.clip(0, 1)), abs=1e-12)
    assert sum(ev.curve("calibration")["rows"]) == 6
    assert ev.to_html()
    for margins in (scores * 1.05, scores * 1e-5 - 5e-6):
        assert evaluate(truth, y_score=margins).threshold is None
