import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sources import as_lists, read, streamed

from truepos._data.joining import join_batches
from truepos._data.roles import ColumnRole
from truepos._errors import InputError
from truepos._io import Selection, frame_batch, open_source

COLUMNS = {"y": ["a", "B", "b"], "score": [0.5, None, 1.0], "^w.*$": [1, 2, 3], "u": [7, 7, 8]}
ROLES = {"weight": "^w.*$", "unit": "u"}
EXPECTED = dict(zip(["truth", "score", "weight", "unit"], COLUMNS.values(), strict=True))
CONTAINERS = {
    "dict": lambda: COLUMNS,
    "pandas": lambda: pd.DataFrame(COLUMNS, index=[5, 3, 9]),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "lazy polars": lambda: pl.LazyFrame(COLUMNS),
    "arrow table": lambda: pa.table(COLUMNS),
    "arrow batch": lambda: pa.record_batch(COLUMNS),
    "arrow reader": lambda: pa.table(COLUMNS).to_reader(2),
    "record array": lambda: pd.DataFrame(COLUMNS).to_records(index=False),
    "generator": lambda: (pd.DataFrame(COLUMNS)[a:b] for a, b in [(0, 0), (0, 1), (1, 3)]),
    "list": lambda: [pl.DataFrame(COLUMNS)[:2], {name: v[2:] for name, v in COLUMNS.items()}],
}


@pytest.mark.parametrize("reader", [read, streamed])
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_columns(container, reader):
    assert reader(CONTAINERS[container](), **ROLES) == EXPECTED


def test_columns_may_be_named_by_integers():
    assert read(pd.DataFrame([[1, 0]]), truth=0, pred="1") == {"truth": [1], "pred": [0]}


def test_dates_can_be_slices():
    frame = pl.DataFrame({"y": [1], "pred": [1], "day": np.array(["2024-05-01"], "M8[D]")})
    assert read(frame, by="day")["by"] == ["2024-05-01"]


def test_batches_are_numbered_on_and_read_once():
    with open_source(iter([COLUMNS, COLUMNS]), Selection()) as source:
        assert [batch.row_numbers for batch in source.batches()] == [0, 3]
        with pytest.raises(InputError, match="only once"):
            source.read()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (3, "data= is a int"),
        (io.StringIO("y,pred"), "data= is a StringIO"),
        ([], "no batches"),
        ([[1, 2]], "holds a list where a batch should be"),
        ([COLUMNS, {"y": [1]}], 'batch from row 3 has no column "score"'),
        ([{"y": [1, 1], "pred": [1]}, {"y": [1], "pred": [1, 1]}], "In batch 0.*has 1 row"),
        ([{"y": [1], "score": [[1, 0]]}, {"y": [1], "score": [1]}], "differ in length"),
    ],
)
def test_what_is_not_data_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


ROWS = st.tuples(st.none() | st.integers(0, 400), st.integers(0, 9) | st.floats(0, 1))
PAIRS = {ColumnRole("truth", "y"): "y", ColumnRole("score", "s"): "s"}


@given(st.lists(st.lists(ROWS, max_size=200), min_size=1, max_size=6), st.integers(0, 500))
def test_joined_batches_hold_every_row_whatever_was_expected(parts, expected_rows):
    parts = [*parts, [(label, 0) for label in range(300)]]
    frames = [{"y": [row[0] for row in part], "s": [row[1] for row in part]} for part in parts]
    joined = join_batches((frame_batch(frame, PAIRS) for frame in frames), expected_rows)
    columns = as_lists(joined)
    assert list(zip(columns["truth"], columns["score"], strict=True)) == [
        row for part in parts for row in part
    ]
    assert joined.row_numbers == 0


def test_joined_batches_keep_scattered_row_numbers():
    frame = {"y": [0, 1], "s": [0, 1]}
    joined = join_batches(frame_batch(frame, PAIRS, first_row=row) for row in (4, 10))
    assert joined.row_numbers.tolist() == [4, 5, 10, 11]
