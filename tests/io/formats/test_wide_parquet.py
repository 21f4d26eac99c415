"""Parquet columns that cannot all be open within the memory limit are read a few at a time."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from support.sources import read, streamed

import truepos
from truepos import InputError
from truepos._io.formats import parquet as reader

ROWS = 9_000


def test_columns_read_in_turns_keep_their_rows_together(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    scores = {f"p_{label}": rng.random(ROWS) for label in "abcdef"}
    truth = rng.choice(list("abcdef"), ROWS).tolist()
    shops = [None if row % 7 == 0 else f"shop {row % 5}" for row in range(ROWS)]
    table = pa.table({"y": truth, **scores, "where": [{"shop": shop} for shop in shops]})
    parquet.write_table(table, path := tmp_path / "wide.parquet", row_group_size=4_000)
    monkeypatch.setattr(reader, "_LEAST_TURN_BYTES", 1)
    monkeypatch.setattr(reader, "_CELLS_PER_BATCH", 5_000)
    asked, iter_batches = [], parquet.ParquetFile.iter_batches

    def counted(file, size, groups, names, threads):
        asked.append(len(names))
        return iter_batches(file, size, groups, names, threads)

    monkeypatch.setattr(parquet.ParquetFile, "iter_batches", counted)
    files = truepos.Files(path, memory_limit="1MB")
    found = streamed(files, truth="y", score="p_*", by="where.shop")
    assert max(asked) < len(scores)
    assert found.pop("truth") == truth and found.pop("by") == shops
    assert list(found.values()) == [column.tolist() for column in scores.values()]


def test_one_column_with_too_many_fields_is_refused(tmp_path, monkeypatch):
    fields = {f"p{index}": np.arange(ROWS) / 7 for index in range(20)}
    records = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    table = pa.table({"y": np.arange(ROWS) % 2, "out": records})
    parquet.write_table(table, path := tmp_path / "records.parquet")
    monkeypatch.setattr(reader, "_ALWAYS_ALLOWED_BYTES", 0)
    with pytest.raises(InputError, match="memory_limit"):
        read(truepos.Files(path, memory_limit="1MB"), truth="y", score="out.p0")
    found = read(truepos.Files(path, memory_limit="10MB"), truth="y", score="out.p0")
    assert found["score"] == fields["p0"].tolist()
