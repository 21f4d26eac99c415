"""Reads several models' columns as one batch, so that a row is kept or dropped for all alike."""

from __future__ import annotations

from collections.abc import Iterator

from truepos._data.batch import Batch
from truepos._data.clean import CleanBatch
from truepos._data.inference import Choices
from truepos._data.joining import join_batches
from truepos._engine.context import Provenance
from truepos._engine.loading import Request, cleaned, provenance_of
from truepos._errors import InputError, option, quote
from truepos._io import Source
from truepos._io.opening import is_for_dask

# Working memory for one row: of each column as it is read, and of each model as it is ranked.
_COLUMN_BYTES, _MODEL_BYTES = 16, 48


def load_models(request: Request, choices: Choices) -> tuple[CleanBatch, Provenance]:
    if request.data is None:
        return cleaned(request.batch(), request.missing, Provenance())
    if is_for_dask(request.data):
        raise InputError(
            "compare pairs the models row by row in memory, so it does not run on Dask. Pass "
            f"files without {option('scheduler')}, or a frame in memory, or evaluate each "
            "model alone."
        )
    if request.roles["pred"] is None and request.roles["score"] is None:
        raise too_few_models([])
    with request.open(choices) as source:
        batch = _read_within_limit(source)
        return cleaned(batch, request.missing, provenance_of(source))


def too_few_models(names: list[str]) -> InputError:
    found = f"there is only {quote(names[0])}" if names else "none is given"
    return InputError(
        f"compare needs two or more models, and {found}. Give each one's scores in "
        f"{option('y_score')} or its labels in {option('y_pred')}, the baseline first."
    )


def _read_within_limit(source: Source) -> Batch:
    models = len({role.model for role in source.columns}) - 1
    row_bytes = _COLUMN_BYTES * len(source.columns) + _MODEL_BYTES * models

    def check(rows: int) -> None:
        if rows * row_bytes > source.memory_limit:
            raise InputError(
                f"compare pairs the models row by row in memory. About {rows:,} rows need "
                f"{rows * row_bytes / 1e6:,.0f} MB, and the limit is "
                f"{source.memory_limit / 1e6:,.0f} MB. Raise {option('memory_limit')}, or "
                "compare a sample of the rows."
            )

    def counted() -> Iterator[Batch]:
        rows = 0
        for batch in source.batches():
            check(rows := rows + len(batch))
            yield batch

    if (expected := source.estimated_rows()) is None:
        return join_batches(counted(), None)
    check(expected)
    return source.read()
