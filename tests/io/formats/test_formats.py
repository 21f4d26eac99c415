import datetime
import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import threading
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.sources import notes, read, streamed, typed

from truepos._errors import InputError
from truepos._io import Files, Selection, open_source, progress

COLUMNS = {"y": [1, 0, None], "pred": [1, 1, 0], "score": [0.1, 1 / 3, None]}
EXPECTED = dict(zip(["truth", "pred", "score"], COLUMNS.values(), strict=True))
CSV = f"y,pred,score\n1,1,0.1\n0,1,{1 / 3}\n,0,\n".encode()


def records(columns):
    return pa.table(columns).to_pylist()


def json_lines(columns):
    return "".join(json.dumps(record) + "\n" for record in records(columns)).encode()


def parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def xlsx(columns, **other_sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, sheet_columns in {"first": columns, **other_sheets}.items():
        sheet = book.create_sheet(name)
        for row in [list(sheet_columns), *zip(*sheet_columns.values(), strict=True)]:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


FORMATS = {
    "csv": CSV,
    "gzip": gzip.compress(CSV),
    "gzip with blank rows": gzip.compress(CSV + b" \n"),
    "json lines": json_lines(COLUMNS),
    "json lines with a mark": b"\xef\xbb\xbf" + json_lines(COLUMNS).replace(b"\n", b"\r\n\r\n"),
    "gzipped json lines": gzip.compress(json_lines(COLUMNS)),
    "json records": json.dumps(records(COLUMNS), indent=2).encode(),
    "parquet": parquet(COLUMNS),
    "xlsx": xlsx(COLUMNS),
}


@pytest.mark.parametrize("form", FORMATS)
class TestEveryFormat:
    def test_is_read_under_any_extension(self, save, form):
        path = save(FORMATS[form], "data.gz")
        for columns in (read(path), streamed(path)):
            assert columns == EXPECTED
            assert typed(columns["truth"]) == typed(COLUMNS["y"])

    def test_is_read_from_standard_input(self, monkeypatch, form):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMATS[form])))
        assert read("-") == EXPECTED

    def test_has_a_path_that_is_only_a_name(self, save, form):
        save(b"y,pred\n5,5\n", "y=9/it's a1?.csv")
        assert read(save(FORMATS[form], "y=9/it's *[1]?.csv")) == EXPECTED


@pytest.mark.parametrize("form", ["gzip", "gzipped json lines", "json records", "parquet", "xlsx"])
def test_a_file_cut_short_is_refused(save, form):
    with pytest.raises(InputError, match=r"data\.csv"):
        read(save(FORMATS[form][:-20]))


@pytest.mark.parametrize("write", [json_lines, parquet, xlsx])
def test_column_names_are_only_names(save, write):
    names = ['a"b', "x'); DROP TABLE t; --", "[p].q", "p_a", "p_A", "$1 ?"]
    columns = {"y": [1]} | {name: [place] for place, name in enumerate(names)}
    assert read(save(write(columns)), score=names) == {"truth": [1]} | {
        f"score.{name}": [place] for place, name in enumerate(names)
    }


@pytest.mark.parametrize("write", [json_lines, parquet])
def test_lists_of_scores_are_a_matrix(save, write):
    columns = {"meta": [{"a": [1]}] * 3, "y": [0, 1, 1], "score": [[0.75, 0.25], None, [0.0, 1.0]]}
    with open_source(save(write(columns)), Selection()) as source:
        scores = source.read().keyed("score")["score"].values
    np.testing.assert_array_equal(scores, [[0.75, 0.25], [np.nan, np.nan], [0, 1]])
    with pytest.raises(InputError, match="differ in length"):
        read(save(write({"y": [0, 1], "score": [[0.5], [0.5, 0.5]]})))
    with pytest.raises(InputError, match='"meta" holds lists or records'):
        read(save(write(columns)), truth="meta")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"y": [1, 0], "pred": [1, 1]}', "one row or record for each prediction"),
        (b'{"y": {"0": 1}, "pred": {"0": 1}}', "one row or record for each prediction"),
        (b'{"y": 1, "pred": 1}\n{"y": 1,\n', "cannot be read as JSON"),
        (b"[[1, 0], [0, 0]]", "cannot be read as JSON"),
        (b"[]", "JSON|no data rows"),
        (b'{"y": "\xe9", "pred": "a"}', "not UTF-8"),
        (b'{"y": 1, "score": "high"}', '"high" in data row 1'),
        (b'// exported\n{"y": 1, "pred": 1}', "not JSON. Remove comments"),
        (b"ARROW1\0\0", "cannot be read"),
        (b"FEA1\0\0", "Feather"),
        (bytes(range(200, 208)) + b"DUCK@" + bytes(99), "DuckDB database"),
        (parquet({"y": pa.array([], "int8"), "pred": pa.array([], "int8")}), "no data rows"),
        (npy(np.zeros((1, 1, 1))), "shape"),
        (npy(np.array([{}])), "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_shapes_are_explained(save, content, message):
    with pytest.raises(InputError, match=message):
        streamed(save(content))


def test_parquet_keeps_its_types(save):
    columns = {
        "y": pa.array(["1", "NA"]).dictionary_encode(),
        "score": pa.array([0.1, None], "float32"),
        "w": [Decimal("0.5"), Decimal("2")],
        "n": [None, 2**60 + 1],
        "day": [datetime.date(2024, 5, 1), None],
        "flag": [True, None],
        "void": pa.array([None, None], "int8"),
    }
    path = save(parquet(columns))
    assert read(path, weight="w", counts="n", by=["day", "flag", "void"]) == {
        "truth": ["1", "NA"],
        "score": [float(np.float32(0.1)), None],
        "weight": [0.5, 2],
        "counts": [None, 2**60 + 1],
        "by.day": ["2024-05-01", None],
        "by.flag": [True, None],
        "by.void": [None, None],
    }
    with open_source(path, Selection()) as source:
        assert source.read().keyed("score")["score"].values.dtype == np.float32


def test_columns_too_many_to_be_open_at_once_are_read(save):
    truth = {"y": np.arange(2**17) % 60}
    path = save(parquet({name: np.arange(2.0**17) for name in map(str, range(60))} | truth))
    files = Files(path, memory_limit="100MB")
    with open_source(files, Selection(truth="y", score="*")) as source:
        scores = source.read().keyed("score")
    assert len(scores) == 60
    assert all((column.values == np.arange(2**17)).all() for column in scores.values())


def test_a_sheet_is_chosen_by_name(save):
    path = save(xlsx(COLUMNS, Other={"y": ["a"], 1: [0.5]}))
    assert read(Files(path, sheet="other"), score="1") == {"truth": ["a"], "score": [0.5]}
    assert 'Sheet "first"' in notes(path)
    assert read(path, score="1")["truth"] == ["a"]
    with pytest.raises(InputError, match=r'no column "2".*"Other". Choose another with sheet'):
        read(path, score="2")
    with pytest.raises(InputError, match=r'no sheet "Othr". Did you mean "Other"'):
        read(Files(path, sheet="Othr"))


def test_an_array_has_numbered_columns(save):
    path = save(npy(np.array([[1, 0.25], [0, 0.5]], ">f4", order="F")))
    assert read(path, truth="0", score="1") == {"truth": [1, 0], "score": [0.25, 0.5]}


def test_files_are_stacked_by_name_with_one_type_of_label(save, tmp_path):
    save("pred;Y\n1.0;0\n", "part-10.txt")
    save(parquet({"y": [1, 1], "pred": [0, 0]}), "part-2.txt")
    save("y,pred\n", "part-3.txt")
    pattern = tmp_path / "part-*"
    assert read([pattern, tmp_path / "part-2.txt"]) == {"truth": [1, 1, 0], "pred": [0, 0, 1]}
    with open_source(pattern, Selection()) as source:
        assert len(source.paths) == 3
        places = [(batch.origin[-6:], batch.row_numbers) for batch in source.batches()]
    assert places == [("-2.txt", 1), ("10.txt", 1)]
    save("y,guess\n1,1\n", "part-4.txt")
    with pytest.raises(InputError, match=r'part-4\.txt has no column "pred"'):
        read(pattern)


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes and names of any bytes")
def test_pipes_and_undecodable_names_are_read(save, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[CSV], daemon=True).start()
    assert read(tmp_path / "pipe") == read(save(CSV, "caf\udce9\\[1].csv")) == EXPECTED


@pytest.mark.parametrize(
    ("paths", "options", "message"),
    [
        ([], {}, "No file was given"),
        (["absent.csv"], {}, "no file absent.csv"),
        (["absent*.csv"], {}, "No file matches"),
        (["."], {}, "is a folder"),
        (["scheme://data.csv"], {}, "is a URL"),
        ([["a.csv"]], {}, "not a list"),
        (["-"], {"truth_file": "-"}, "only once"),
        (["a"], {"key": "id"}, "truth_file"),
        (["a"], {"encoding": "zip"}, "not a known text encoding"),
        (["a"], {"memory_limit": "lots"}, "not a size"),
        (["a"], {"memory_limit": 2}, "not a size"),
    ],
)
def test_bad_paths_and_options_are_explained(paths, options, message):
    with pytest.raises(InputError, match=message):
        read(Files(*paths, **options))


@pytest.mark.parametrize(
    ("given", "size"), [("1GB", 10**9), ("1.5 gib", 3 * 2**29), ("500M", 5 * 10**8), (2**30, 2**30)]
)
def test_a_memory_limit_is_bytes_or_text(given, size):
    assert Files("a", memory_limit=given).memory_limit == size


def test_progress_counts_up_to_the_total(save):
    calls = []
    token = progress.set(lambda *call: calls.append(call))
    try:
        read(save("y,pred\n" + "1,0\n" * 300_000))
    finally:
        progress.reset(token)
    assert calls == sorted(calls, key=lambda call: call[0])
    assert calls[0][1] == pytest.approx(300_000, rel=0.01)
    assert calls[-1] == (300_000, 300_000)


def test_text_files_can_be_streamed_again(save):
    with open_source(save(CSV), Selection()) as source:
        counts = [
            sum(len(batch.keyed("truth")["y"]) for batch in source.batches()) for _ in range(2)
        ]
        assert [*counts, len(source.read().keyed("truth")["y"])] == [3, 3, 3]


def test_an_interrupt_leaves_no_temporary_files(save, tmp_path, monkeypatch):
    path, folder = Files(save("y,pred\n" + "1,0\n" * 600_000), memory_limit="1MB"), tmp_path / "t"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(KeyboardInterrupt), open_source(path, Selection()) as source:
        batches = source.batches()
        next(batches)
        raise KeyboardInterrupt
    assert not list(folder.iterdir())


def test_files_are_read_without_a_frame_library(save):
    paths = [str(save(content, name)) for name, content in FORMATS.items()]
    script = """
import sys
from truepos._io import Selection, open_source
assert not {"pyarrow", "narwhals"} & set(sys.modules)
with open_source(sys.argv[1:], Selection()) as source:
    source.read()
assert not {"pandas", "polars"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


@pytest.mark.parametrize("distinct", [1, 400])
def test_long_texts_in_parquet_come_in_batches_of_few_bytes(save, distinct):
    texts = [f"{row % distinct:020000}" for row in range(400)]
    path = save(parquet({"y": [1] * 400, "pred": [1] * 400, "text": texts}))
    with open_source(Files(path, memory_limit="64MB"), Selection()) as source:
        lengths = [part.length for part in source.stretches(["text"], None, "written")]
    assert sum(lengths) == 400 and max(lengths) * 20_000 <= 2**20


def test_a_lack_of_memory_is_not_called_a_damaged_file(save, monkeypatch):
    def fail(*arguments, **options):
        raise pa.ArrowMemoryError("malloc of size 64 failed")

    path = save(FORMATS["parquet"])
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", fail)
    with pytest.raises(MemoryError):
        read(path)
