import numpy as np
import pandas as pd
import pytest
from support.sources import read, streamed

import truepos
from truepos._errors import InputError
from truepos._io import Files, Selection, open_source


def test_each_file_has_its_own_names(save):
    truth = save("label,site,w\na,x,1\nb,y,2\n", "truth.csv")
    files = Files(save("label,w\nb,5\nb,6\n"), truth_file=truth)
    assert read(files, pred="label", by="site", weight="w") == {
        "truth": ["a", "b"],
        "pred": ["b", "b"],
        "by": ["x", "y"],
        "weight": [5, 6],
    }


def test_a_truth_file_of_one_column_needs_no_name(save, tmp_path):
    truth = save('sick\n1\n""\n0\n  \n', "truth.csv")
    save("score\n0.5\n0.25\n1\n")
    files = Files(tmp_path / "*.csv", truth_file=truth)
    assert read(files) == {"truth": [1, None, 0], "score": [0.5, 0.25, 1]}
    with open_source(files, Selection()) as source:
        assert source.paths == (str(tmp_path / "data.csv"), str(truth))


@pytest.mark.parametrize("reader", [read, streamed])
def test_keys_join_as_pandas_merges(tmp_path, reader):
    rng, rows = np.random.default_rng(0), 150_000
    truth = pd.DataFrame({"ID": rng.permutation(rows) * 1.0, "y": rng.integers(0, 5, rows)})
    scores = pd.DataFrame({"id": rng.permutation(rows), "score": rng.random(rows)})
    truth.to_parquet(tmp_path / "truth")
    scores[:10].to_json(tmp_path / "p1", orient="records", double_precision=15)
    scores[10:].to_csv(tmp_path / "p2")
    columns = reader(Files(tmp_path / "p?", truth_file=tmp_path / "truth", key="id"))
    merged = scores.merge(truth, how="left", left_on="id", right_on="ID")
    assert columns["truth"] == merged["y"].tolist()
    assert columns["score"][10:] == merged["score"].tolist()[10:]


def test_keys_are_tidied_but_zeros_count(save):
    truth = save("id,y\n007,a\n,\n7,b\ncafe\u0301,c\n", "truth.csv")
    files = Files(save("id,pred\ncafé,c\n 7 ,b\n\n007,a\n"), truth_file=truth, key="id")
    assert read(files) == {"truth": list("cba"), "pred": list("cba")}


@pytest.mark.parametrize(
    ("predictions", "key", "message"),
    [
        ("1,a\n2,a\n3,a", None, r"data\.csv has 3 data rows and .*truth\.csv has 2"),
        ("1,a", None, "has 1 data row and .* has 2"),
        ("1,a\n3,a\n4,a", "id", r'has 2 keys that .* such as "3", and .* has 1 key that .* "2"'),
        ("01,a\n2,a", "id", 'such as "01"'),
        ("1,a\n1,a\n2,a\n2.0,a", "id", r'data\.csv: column "id" repeats 2 keys, such as "1"'),
        ("1,a\n,a", "id", "empty in 1 row, first in data row 2"),
        ("1,a\n2,a,a", "id", "line 3"),
        ("1,a\n2,a", "pred", r'truth\.csv has no column "pred"'),
    ],
)
def test_files_that_do_not_match_are_refused_with_counts(save, predictions, key, message):
    truth = save("id,y\n1,a\n2,b\n", "truth.csv")
    with pytest.raises(InputError, match=message):
        read(Files(save(f"id,pred\n{predictions}\n"), truth_file=truth, key=key))


def test_ids_in_another_order_are_not_matched_by_position(save):
    truth = save("PassengerId,y\n1,1\n2,0\n3,1\n4,0\n", "truth.csv")
    answers = save("PassengerId,pred\n4,0\n3,1\n2,0\n1,1\n")
    with pytest.raises(InputError, match='key="PassengerId"'):
        truepos.evaluate(data=Files(answers, truth_file=truth))
    joined = Files(answers, truth_file=truth, key="PassengerId")
    assert truepos.evaluate(data=joined)["accuracy"].value == 1
    old = save("id,y,pred\n1,1,1\n2,0,0\n3,1,0\n4,0,0\n", "old.csv")
    new = save("id,y,pred\n3,1,0\n2,0,0\n1,1,1\n4,0,0\n", "new.csv")
    with pytest.raises(InputError, match="same order"):
        truepos.compare("y", "pred", data=Files(old, new))


@pytest.mark.parametrize("ids", ["9 10 2 11", "8 9 1 10", "9.jpg 10.jpg 2.jpg 11.jpg", "a a b b"])
def test_ids_in_the_same_order_may_be_spelled_differently(save, ids):
    truth = save("id,y\n9,1\n10,0\n2,1\n11,0\n", "truth.csv")
    rows = "".join(f"{own},{pred}\n" for own, pred in zip(ids.split(), "1010", strict=True))
    files = Files(save("id,pred\n" + rows), truth_file=truth)
    assert truepos.evaluate(data=files)["accuracy"].value == 1


def saved(frame, path):
    if path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    return path


@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize("spelling", ["{}", "img_{:04}.jpg"])
def test_two_late_rows_in_another_order_are_not_matched_by_position(tmp_path, kind, spelling):
    ids = [*range(500), 501, 500]
    truth = pd.DataFrame({"id": list(map(spelling.format, ids)), "y": 1})
    answers = saved(pd.DataFrame({"id": range(502), "pred": 1}), tmp_path / f"a.{kind}")
    with pytest.raises(InputError, match="same order: in data row 501"):
        read(Files(answers, truth_file=saved(truth, tmp_path / f"t.{kind}")))


def test_ids_with_nothing_in_common_say_nothing_of_the_order(save):
    truth = save("id,y\nq,1\nb,0\nk,1\n", "truth.csv")
    assert read(Files(save("id,pred\nr,1\nz,0\na,1\n"), truth_file=truth))["truth"] == [1, 0, 1]


def test_saved_indexes_in_two_orders_are_refused(save):
    truth = save(",y\n2,1\n0,0\n1,1\n", "truth.csv")
    with pytest.raises(InputError, match='key=""'):
        read(Files(save(",pred\n0,1\n1,0\n2,1\n"), truth_file=truth))
    shuffled = save(",pred\n1,1\n2,1\n0,0\n")
    with pytest.raises(InputError, match='key=""'):
        read(Files(shuffled, truth_file=truth))
    assert read(Files(shuffled, truth_file=truth, key=""))["truth"] == [1, 1, 0]


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Kolkata"])
@pytest.mark.parametrize("step", ["D", "7h", "250ms"])
def test_times_are_the_same_keys_in_every_format(tmp_path, zone, step):
    times = pd.date_range("2024-01-01", periods=5, freq=step, tz=zone)
    frame = pd.DataFrame({"t": times, "y": range(5), "pred": range(5)})
    truth = saved(frame[["t", "y"]][::-1], tmp_path / "t.csv")
    files = Files(saved(frame[["t", "pred"]], tmp_path / "a.parquet"), truth_file=truth, key="t")
    assert read(files)["truth"] == list(range(5))


def test_file_names_in_another_order_are_ids_whatever_their_column_is_called(save):
    truth = save("image,rank,y\nc.jpg,1,0\nb.jpg,2,0\na.jpg,3,1\n", "truth.csv")
    with pytest.raises(InputError, match='key="image"'):
        read(Files(save("image,pred\na.jpg,1\nb.jpg,0\nc.jpg,0\n"), truth_file=truth))
    assert read(Files(save("rank,pred\n3,1\n2,0\n1,0\n"), truth_file=truth))["truth"] == [0, 0, 1]


def test_a_key_of_records_is_refused(save, tmp_path):
    answers = saved(pd.DataFrame({"id": [{"a": 1}], "pred": 1}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="holds lists or records"):
        read(Files(answers, truth_file=save("id,y\n1,1\n"), key="id"))


def test_replies_that_two_models_mostly_share_are_not_ids(save):
    old = save("y,pred,reply\n1,1,aa\n0,0,bb\n1,0,cc\n", "old.csv")
    new = save("y,pred,reply\n1,1,aa\n0,0,bb\n1,1,dd\n", "new.csv")
    diff = truepos.compare("y", "pred", data=Files(old, new))
    assert diff["new"]["accuracy"].value == pytest.approx(1 / 3)


def test_a_fresh_index_beside_that_of_a_subset_is_matched_by_position(save):
    truth = save(",y\n2,1\n0,0\n7,1\n", "truth.csv")
    assert read(Files(save(",pred\n0,1\n1,0\n2,1\n"), truth_file=truth))["truth"] == [1, 0, 1]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("name", ["id", "mrn"])
def test_columns_that_count_the_rows_do_not_hide_ids_in_another_order(tmp_path, kind, name):
    frame = pd.DataFrame({name: [501, 502, 503, 504], "y": [0, 0, 1, 1], "pred": [0, 0, 1, 1]})
    truth = saved(frame[[name, "y"]].reset_index(), tmp_path / f"t.{kind}")
    answers = frame[[name, "pred"]][::-1].reset_index(drop=True).reset_index()
    answers = saved(answers, tmp_path / f"a.{kind}")
    with pytest.raises(InputError, match=f'key="{name}"'):
        read(Files(answers, truth_file=truth))
    assert truepos.evaluate(data=Files(answers, truth_file=truth, key=name))["accuracy"].value == 1


def saved_with_index(frame, path):
    getattr(frame, f"to_{path.suffix[1:]}")(path)
    return path


@pytest.mark.parametrize("kinds", [("parquet",) * 2, ("feather", "parquet"), ("csv", "parquet")])
@pytest.mark.parametrize("order", [[3, 0, 4, 1, 2], slice(None, None, -1)])
@pytest.mark.parametrize("reordered", ["y", "pred"])
def test_an_index_that_was_saved_as_a_range_shows_the_order(tmp_path, kinds, order, reordered):
    frame = pd.DataFrame({"y": [0, 0, 1, 1, 1], "pred": [0, 0, 1, 1, 1]})
    answers, truth = (
        saved_with_index(
            frame[[name]].iloc[order if name == reordered else slice(None)],
            tmp_path / f"{name}.{kind}",
        )
        for name, kind in zip(("pred", "y"), kinds, strict=True)
    )
    with pytest.raises(InputError, match="same order"):
        truepos.evaluate("y", "pred", data=Files(answers, truth_file=truth))
    for key in ("", "__index_level_0__"):
        ev = truepos.evaluate("y", "pred", data=Files(answers, truth_file=truth, key=key))
        assert ev["accuracy"].value == 1


def test_a_fresh_index_beside_that_of_a_subset_says_nothing_of_the_order(tmp_path):
    truth = saved_with_index(pd.DataFrame({"y": [0, 1, 1]}, [7, 0, 1]), tmp_path / "t.parquet")
    answers = saved_with_index(pd.DataFrame({"pred": [0, 1, 1]}), tmp_path / "a.parquet")
    assert truepos.evaluate(data=Files(answers, truth_file=truth))["accuracy"].value == 1


def test_model_files_are_checked_by_a_range_index_too(tmp_path):
    frame = pd.DataFrame({"y": [1] * 5, "pred": [0, 0, 1, 1, 1]})
    paths = [
        saved_with_index(rows, tmp_path / f"{name}.parquet")
        for name, rows in {"old": frame, "new": frame.iloc[[3, 0, 4, 1, 2]]}.items()
    ]
    with pytest.raises(InputError, match="same order"):
        truepos.compare("y", "pred", data=paths)
    assert not len(truepos.compare("y", "pred", data=paths, key="").changes("new"))
