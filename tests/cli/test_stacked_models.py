"""A table with a row for each model and case is not pooled without a word."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.cli import document

import truepos

TRUTH = np.arange(100) % 2
LONG = pd.DataFrame(
    {
        "Model Name": ["right"] * 100 + ["wrong"] * 100,
        "truth": np.tile(TRUTH, 2),
        "pred": np.concatenate([TRUTH, 1 - TRUTH]),
    }
)
WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
}


def pooled(data, **options):
    ev = truepos.evaluate("truth", "pred", data=data, **options)
    return [finding for finding in ev.findings if finding.code == "models_pooled"]


@pytest.mark.parametrize("name", WRITERS)
def test_the_finding_leads_to_each_models_figures(name):
    WRITERS[name](LONG, name)
    findings = {own["code"]: own["message"] for own in document(f"report {name}")["findings"]}
    assert '"Model Name" holds "right" and "wrong"' in findings["models_pooled"]
    assert "--by" in findings["models_pooled"]
    assert not pooled(name, by="Model Name")
    slices = truepos.evaluate("truth", "pred", data=name, by="Model Name").slices["Model Name"]
    assert [slices[model]["accuracy"].value for model in ("right", "wrong")] == [1, 0]


def test_every_container_that_can_be_read_again_is_checked():
    LONG[:100].to_csv("a.csv", index=False)
    LONG[100:195].to_csv("b.csv", index=False)
    columns = LONG.to_dict("list")
    for data in (LONG, columns, pl.LazyFrame(columns), ["a.csv", "b.csv"]):
        assert pooled(data)
    assert truepos.evaluate("truth", "pred", data=iter([LONG]))["accuracy"].value == 0.5


@pytest.mark.parametrize(
    "column",
    [
        ["large"] * 200,
        ["large", None] * 100,
        ["sedan"] * 150 + ["coupe"] * 50,
        np.linspace(0, 1, 200),
        [0.0, 1.0] * 100,
        [{"size": 1}] + ["large"] * 199,
    ],
    ids=["one model", "gaps", "cars", "scores", "predictions", "mixed types"],
)
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", None])
def test_other_columns_called_model_stay_quiet(column, name):
    frame = LONG[["truth", "pred"]].assign(model=column)
    if name:
        WRITERS[name](frame, name)
    assert not pooled(name or frame)
