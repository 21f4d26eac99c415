"""Copies of the same cases are refused, until an option says what they are."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import truepos
from truepos import Files, InputError


def stacked(cases=1500, copies=2, text=False):
    rng = np.random.default_rng(0)
    truth = np.tile(rng.integers(0, 2, cases), copies)
    ids = np.tile(rng.permutation(cases), copies)
    return pd.DataFrame(
        {
            "id": [f"c{case}" for case in ids] if text else ids,
            "site": np.tile(rng.choice(["a", "b"], cases), copies),
            "variant": np.repeat([f"v{copy}" for copy in range(copies)], cases),
            "y": truth,
            "pred": truth ^ (rng.random(len(truth)) < 0.2),
        }
    )


def saved(frame, path):
    if path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    return path


SOURCES = {
    "pandas": lambda frame, _: frame,
    "objects": lambda frame, _: frame.astype({"id": object}),
    "polars": lambda frame, _: pl.from_pandas(frame),
    "lazy": lambda frame, _: pl.from_pandas(frame).lazy(),
    "arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "lists": lambda frame, _: frame.to_dict("list"),
    "dask": lambda frame, _: pytest.importorskip("dask.dataframe").from_pandas(frame, 3),
    "batches": lambda frame, _: (frame[at : at + 70] for at in range(0, len(frame), 70)),
    "csv": lambda frame, folder: saved(frame, folder / "a.csv"),
    "jsonl": lambda frame, folder: saved(frame, folder / "a.jsonl"),
    "past memory": lambda frame, folder: Files(
        saved(frame, folder / "a.parquet"), memory_limit="1MB"
    ),
}


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("source", SOURCES)
def test_every_source_refuses_copies(tmp_path, source, text):
    data = SOURCES[source](stacked(text=text), tmp_path)
    with pytest.raises(InputError, match='"id" comes twice') as refusal:
        truepos.evaluate("y", "pred", data=data)
    assert source in ("batches", "dask") or 'model="variant", key="id"' in str(refusal.value)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_copies_are_found_in_a_long_shuffled_file(tmp_path, name):
    frame = stacked(60_000, 3, text=True).sample(frac=0.99, random_state=1)
    with pytest.raises(InputError, match='3 times, once for each value of "variant"'):
        truepos.evaluate("y", "pred", data=saved(frame, tmp_path / name))


def test_each_way_out_works():
    frame = stacked(300)
    for options in ({"unit": "id"}, {"by": "variant"}, {"repeat": "variant", "unit": "id"}):
        assert truepos.evaluate("y", "pred", data=frame, **options).rows
    assert truepos.compare("y", "pred", data=frame, model="variant", key="id").rows == 300
    folds = frame.assign(fold=np.random.default_rng(1).integers(0, 5, 600))
    assert truepos.evaluate("y", "pred", data=folds, fold="fold", repeat="variant").rows
    for options in ({"by": "site"}, {"fold": "fold"}):
        with pytest.raises(InputError, match="copies"):
            truepos.evaluate("y", "pred", data=folds, **options)


@pytest.mark.parametrize("ids", [True, False])
def test_a_file_for_each_model_is_not_pooled(tmp_path, ids):
    frame = stacked(300)[["id"] * ids + ["y", "pred"]]
    paths = [saved(frame[:300], tmp_path / "old.csv"), saved(frame[300:], tmp_path / "new.parquet")]
    with pytest.raises(InputError, match="give the files to compare"):
        truepos.evaluate("y", "pred", data=paths)
    assert truepos.compare("y", "pred", data=paths).rows == 300


def test_models_without_ids_are_known_by_their_truths():
    frame = stacked(100).drop(columns="id").rename(columns={"variant": "Model Name"})
    with pytest.raises(InputError, match='by="Model Name"'):
        truepos.evaluate("y", "pred", data=frame)
    assert truepos.evaluate("y", "pred", data=frame, by="Model Name").rows == 200


RNG = np.random.default_rng(1)
NOT_COPIES = {
    "ids that start again in each shard": {"id": np.tile(np.arange(200), 2)},
    "uneven orders": {"customer_id": RNG.integers(0, 150, 400)},
    "batches": {"batch_id": np.arange(400) // 8},
    "phones": {"model": ["iPhone", "Pixel"] * 200},
    "one id": {"id": ["same"] * 400},
    "no ids": {"id": [None] * 400},
    "lists": {"id": [[1, 2]] * 400},
    "mixed": {"id": [{"a": 1}, "b", 2.5, None] * 100},
}


@pytest.mark.parametrize("case", NOT_COPIES)
@pytest.mark.parametrize("name", [None, "a.csv", "a.jsonl"])
def test_other_repeated_values_are_accepted(tmp_path, case, name):
    frame = stacked(400, 1)[["y", "pred"]].assign(**NOT_COPIES[case])
    data = saved(frame, tmp_path / name) if name else frame
    assert truepos.evaluate("y", "pred", data=data).rows == 400


def test_an_id_column_that_cannot_be_read_stops_nothing(tmp_path):
    (first := tmp_path / "a.csv").write_bytes(b"id,y,pred\n1,1,1\n#N/A,0,1\n")
    (second := tmp_path / "b.csv").write_bytes(b"y,pred\n1,1\n0,0\n")
    assert truepos.evaluate("y", "pred", data=[first, second]).rows == 4


def test_an_id_that_becomes_a_record_late_in_a_file_stops_nothing(tmp_path):
    lines = [f'{{"id":{row},"y":{row % 2},"pred":1}}' for row in range(21_000)]
    (path := tmp_path / "a.jsonl").write_text("\n".join([*lines, '{"id":{"a":1},"y":1,"pred":1}']))
    assert truepos.evaluate("y", "pred", data=path).rows == 21_001


def test_graded_answers_under_two_filters_are_copies(tmp_path):
    frame = stacked(200).rename(columns={"id": "doc_id", "pred": "acc"}).drop(columns="y")
    path = saved(frame, tmp_path / "samples.jsonl")
    with pytest.raises(InputError, match='model="variant", key="doc_id"'):
        truepos.evaluate(correct="acc", data=path)
    ev = truepos.evaluate(correct="acc", data=path, by="variant")
    assert ev.slices["variant"]["v0"]["accuracy"].value == frame.acc[:200].mean()


def test_arrays_of_an_archive_that_are_not_columns_stop_nothing(tmp_path):
    others = {"train_idx": np.arange(9), "id": np.array([None] * 4), "key": np.float64(1)}
    np.savez(path := tmp_path / "a.npz", y=[0, 1, 1, 0], pred=[0, 1, 0, 0], **others)
    assert truepos.evaluate("y", "pred", data=path).rows == 4


def test_file_names_serve_as_ids(tmp_path):
    frame = stacked(200, text=True).rename(columns={"id": "image_path"}).sample(frac=1)
    with pytest.raises(InputError, match='model="variant", key="image_path"'):
        truepos.evaluate("y", "pred", data=saved(frame, tmp_path / "a.csv"))


def test_an_id_for_each_row_does_not_hide_stacked_models():
    frame = stacked(300).assign(id=range(600)).rename(columns={"variant": "model"})
    with pytest.raises(InputError, match='by="model"'):
        truepos.evaluate("y", "pred", data=frame)
    balanced = frame.assign(y=np.tile(np.repeat([0, 1], 150), 2))
    assert truepos.evaluate("y", "pred", data=balanced).rows == 600


@pytest.mark.parametrize("source", ["pandas", "polars", "lists", "csv"])
def test_copies_are_found_behind_first_rows_that_have_none(tmp_path, source):
    copies = stacked(cases=4000)
    alone = copies[:1100].assign(id=lambda frame: frame.id + 4000)
    with pytest.raises(InputError, match="copies"):
        truepos.evaluate("y", "pred", data=SOURCES[source](pd.concat([alone, copies]), tmp_path))


def stacked_by_index(**options):
    frame = stacked(cases=400).drop(columns="id")
    runs = [run.reset_index(drop=True) for _, run in frame.groupby("variant")]
    return pd.concat(runs, **options)


@pytest.mark.parametrize("options", [{}, {"keys": ["a", "b"]}])
def test_copies_that_only_an_index_shows_are_refused(options):
    frame = stacked_by_index(**options)
    for call in (
        lambda: truepos.evaluate("y", "pred", data=frame),
        lambda: truepos.evaluate(frame.y, frame.pred),
        lambda: truepos.evaluate(frame.y.rename(index=str), frame.pred.to_numpy()),
    ):
        with pytest.raises(InputError, match="reset_index"):
            call()
    assert truepos.evaluate(frame.y, frame.pred, unit=frame.index.get_level_values(-1)).rows == 800
    assert truepos.evaluate("y", "pred", data=frame, by="variant").rows == 800
    assert truepos.evaluate("y", "pred", data=frame.reset_index(drop=True)).rows == 800


@pytest.mark.parametrize("order", ["random", "sorted", "cyclic"])
@pytest.mark.parametrize("classes", [2, 10, 100, 1000])
def test_shards_that_each_count_from_0_are_no_copies(order, classes):
    rng = np.random.default_rng(0)

    def shard():
        truth = np.arange(3000) % classes
        truth = {"random": rng.permutation, "sorted": np.sort, "cyclic": np.asarray}[order](truth)
        return pd.DataFrame({"y": truth, "pred": np.where(rng.random(3000) < 0.8, truth, 0)})

    assert truepos.evaluate("y", "pred", data=pd.concat([shard(), shard()])).rows == 6000


def test_a_resampled_frame_is_no_copies():
    frame = stacked(copies=1).drop(columns="id").sample(frac=1, replace=True, random_state=0)
    assert truepos.evaluate("y", "pred", data=frame).rows == 1500
