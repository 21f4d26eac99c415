"""Reads several models' columns as one batch, so that a row is kept or dropped for all alike."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from truepos._errors import InputError, option, quote
from truepos._evaluation.context import Provenance
from truepos._evaluation.loading import Request, cleaned, provenance_of
from truepos._evaluation.settle import Choices
from truepos._inputs.arrays import UNNAMED, label_columns, named_columns, score_columns
from truepos._inputs.batch import Batch
from truepos._inputs.clean import CleanBatch
from truepos._sources import Source, join_batches
from truepos._sources.files import STANDARD_INPUT
from truepos._sources.opening import as_files, is_for_dask
from truepos._sources.slots import row_count, slots_of

T = TypeVar("T")

# In a batch's key, this parts a model's name from the class that one of its columns is for.
_PARTING = "\0"
# Working memory for one row: of each column as it is read, and of each model as it is ranked.
_COLUMN_BYTES, _MODEL_BYTES = 16, 48


def load_models(request: Request, choices: Choices) -> tuple[CleanBatch, Provenance]:
    if request.data is None:
        return cleaned(_array_batch(request), request.missing, Provenance())
    if is_for_dask(request.data):
        raise InputError(
            "compare pairs the models row by row in memory, so it does not run on Dask. Pass "
            f"files without {option('scheduler')}, or a frame in memory, or evaluate each "
            "model alone."
        )
    with _with_flat_columns(request, choices).open(choices) as source:
        batch = _read_within_limit(source)
        return cleaned(batch, request.missing, provenance_of(source))


def by_model(columns: Mapping[str, T]) -> dict[str, dict[str, T]]:
    """Each model's columns, keyed as `evaluate` would key them."""
    models: dict[str, dict[str, T]] = {}
    for key, column in columns.items():
        name, _, label = key.partition(_PARTING)
        models.setdefault(name, {})[label or UNNAMED] = column
    return models


def _array_batch(request: Request) -> Batch:
    def columns(values: Any, role: str, read: Any) -> dict[str, Any]:
        return {
            f"{name}{_PARTING}{key}": column
            for name, own in _array_models(values, role).items()
            for key, column in read(own, f'{role}["{name}"]').items()
        }

    return replace(
        request._replace(y_pred=None, y_score=None).batch(),
        pred=columns(request.y_pred, "y_pred", label_columns),
        score=columns(request.y_score, "y_score", score_columns),
    )


def _array_models(values: Any, role: str) -> dict[str, Any]:
    if values is None:
        return {}
    if (named := named_columns(values)) is not None:
        if isinstance(values, Mapping) and len(named) < len(values):
            raise InputError(f"Two models in {role} have names that read alike. Rename one.")
        return named
    if isinstance(values, list | tuple) and values and not np.isscalar(values[0]):
        return {_numbered(place): own for place, own in enumerate(values)}
    raise InputError(
        f'{role} does not name the models. Give a dict such as {{"old": a, "new": b}}, with the '
        "baseline first; or pass data= and a list of its columns."
    )


def _numbered(place: int) -> str:
    return f"model_{place + 1}"


def _with_flat_columns(request: Request, choices: Choices) -> Request:
    """With one item for each column, in place of any pattern or list that stands for a model."""
    data = sample = request.data
    if isinstance(data, Iterator) and not hasattr(data, "readline"):
        sample = list(islice(data, 1))
        data = chain(sample, data)

    def columns(role: str, items: Any) -> list[tuple[str, str]]:
        """The class and the column of each of one model's items."""
        if isinstance(items, Mapping):
            return [(str(label), column) for label, column in items.items()]
        if not any(sign in str(item) for item in items for sign in "*="):
            return [(str(item), item) for item in items]
        _refuse_pipes(sample)
        alone = request._replace(y_pred=None, y_score=None, data=sample)._replace(**{role: items})
        with alone.open(choices) as source:
            return list(getattr(source.selection, role.removeprefix("y_")))

    def flat(role: str) -> list[Any]:
        given, found = getattr(request, role), []
        items = _items(given)
        lone = len(_items(request.y_pred)) + len(_items(request.y_score)) == 1
        for place, (name, item) in enumerate(items):
            pattern = isinstance(item, str) and "*" in item
            if not (isinstance(item, list | tuple | Mapping) or (pattern and not lone)):
                found.append(item if name is None else (name, item))
                continue
            if name is None and pattern:
                name, _, item = item.rpartition("=")
                name = name.strip() or item.replace("*", "").strip(" _.-")
            own = columns(role, [item] if pattern else item)
            found += [(f"{name or _numbered(place)}{_PARTING}{k}", column) for k, column in own]
        return found

    if request.y_pred is None and request.y_score is None:
        raise too_few_models([])
    return request._replace(y_pred=flat("y_pred"), y_score=flat("y_score"), data=data)


def _items(given: Any) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [item if isinstance(item, tuple) and len(item) == 2 else (None, item) for item in items]


def _refuse_pipes(data: Any) -> None:
    """A pattern is matched before the rows are read, and a pipe can be opened only once."""
    files = as_files(data)
    for path in map(os.fspath, files.paths if files else ()):
        if path == STANDARD_INPUT or path.startswith("/dev/"):
            raise InputError(
                f"A model's pattern cannot be matched in a pipe ({quote(path)}). Save the data "
                "to a file first."
            )


def too_few_models(names: list[str]) -> InputError:
    found = f"there is only {quote(names[0])}" if names else "none is given"
    return InputError(
        f"compare needs two or more models, and {found}. Give each one's scores in "
        f"{option('y_score')} or its labels in {option('y_pred')}, the baseline first."
    )


def _read_within_limit(source: Source) -> Batch:
    selection = source.selection
    models = max(len(by_model(dict(role))) for role in (selection.pred, selection.score))  # type: ignore[arg-type]
    row_bytes = _COLUMN_BYTES * len(slots_of(selection)) + _MODEL_BYTES * models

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
            check(rows := rows + row_count(batch))
            yield batch

    if (expected := source.estimated_rows()) is None:
        return join_batches(counted(), None)
    check(expected)
    return source.read()
