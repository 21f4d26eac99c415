"""Folders that Spark, pandas and Polars write are read as those tools read them."""

import pandas as pd
import polars as pl
import pytest
from support.sources import read

from truepos import InputError
from truepos._io import Selection, open_source

FRAME = pd.DataFrame(
    {
        "y": range(6),
        "pred": 1,
        "region": ["a/b", "a/b", "c d", None, "_e", "_e"],
        "year": [1, 2] * 3,
    }
)


@pytest.mark.parametrize("pattern", ["", "**/*.parquet", "*/*/*"])
@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_partition_columns_come_from_the_folders(tmp_path, pattern, writer):
    folder = tmp_path / "label=run"
    if writer == "pandas":
        FRAME.to_parquet(folder, partition_cols=["region", "year"])
    else:
        pl.from_pandas(FRAME).write_parquet(folder, partition_by=["region", "year"])
    columns = read(folder / pattern, by=["region", "year"])
    rows = sorted(zip(columns["truth"], columns["by.region"], columns["by.year"], strict=True))
    regions = ["a/b", "a/b", "c d", None, "_e", "_e"]
    assert rows == list(zip(range(6), regions, FRAME.year, strict=True))


def test_workers_see_the_partition_columns(tmp_path):
    FRAME.to_parquet(tmp_path, partition_cols=["year"])
    with open_source(tmp_path, Selection(by="year")) as source:
        years = [part.read()[0].keyed("by")["year"].values for part in source.partitions(9)]
    assert years == [("1",), ("2",)]


@pytest.mark.parametrize("pattern", ["", "*", "**/*.csv"])
def test_spark_s_side_files_are_not_data(save, tmp_path, pattern):
    for name in ("part-0.csv", "part-1.csv", "_temporary/0/part-0.csv"):
        save("y,pred\n1,1\n", name)
    for name in ("_SUCCESS", "_committed_17", ".part-0.csv.crc"):
        save("", name)
    assert read(tmp_path / pattern)["truth"] == [1, 1]


def test_an_underscore_does_not_hide_a_data_file_or_a_folder_that_was_named(save, tmp_path):
    for name in ("_runs/a.csv", "_runs/_b.csv"):
        save("y,pred\n1,1\n", name)
    assert read(tmp_path / "_runs/*.csv")["truth"] == [1, 1]


def test_a_table_with_a_log_is_not_read_as_its_files(save, tmp_path):
    save("y,pred\n1,1\n", "part-0.csv")
    save("{}", "_delta_log/0.json")
    with pytest.raises(InputError, match="Delta Lake"):
        read(tmp_path)


def test_a_class_that_only_a_later_file_scores_is_not_lost(save):
    paths = [save("y,p_a,p_b\na,1,0\n", "1.csv"), save("y,p_a,p_b,p_c\na,0,0,1\n", "2.csv")]
    with pytest.raises(InputError, match=r'"p_c" in .*2\.csv'):
        read(paths, score="p_*")


def test_a_file_that_links_also_lead_to_is_read_once(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    (folder / "a.csv").write_text("y,pred\n0,1\n")
    (folder / "b.csv").write_text("y,pred\n1,1\n")
    try:
        (folder / "latest.csv").symlink_to("b.csv")
        (tmp_path / "same").symlink_to(folder, target_is_directory=True)
    except OSError:
        pytest.skip("This user may not make links.")
    paths = [tmp_path / "*" / "*.csv", folder / ".." / "parts" / "a.csv"]
    assert read(paths, truth="y", pred="pred")["truth"] == [0, 1]
