"""Refuses rows that are copies of the same cases, as stacked models and repeated runs are.

Taken for one sample, they would give figures that describe no model, and intervals too narrow.
"""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from truepos._data.batch import LabelColumn, numbers_of
from truepos._data.clean import CleanBatch
from truepos._data.containers.excerpts import Excerpt, as_labels, excerpts_of, joined_excerpt
from truepos._data.faults import in_file
from truepos._data.id_watch import FIRST_ROWS, says_what_copies_are
from truepos._data.inference.column_names import names_a_model
from truepos._errors import InputError, on_command_line, option, quote
from truepos._io import Source
from truepos._load.loaded import Loaded
from truepos._types import Array

# A run may have failed on some cases, so this share of the ids stands for all.
_MOST = 0.8
_MOST_ROWS_LOOKED_AT = 2**14
_MOST_COLUMNS_LOOKED_AT = 40
_MOST_MODELS = 200
_FEWEST_CASES_WITHOUT_IDS = 10
# Truths that pack into fewer bytes follow a pattern, which two shards may share.
_FEWEST_BYTES_OF_EVIDENCE = 32
# What nobody asked for must not stop the evaluation when it cannot be read.
_UNREADABLE = (ValueError, OverflowError, NotImplementedError)


class _Suspects(NamedTuple):
    """Some rows, counted from 0 and rising, and the case that each seems to be of."""

    rows: Array
    cases: Array
    # What shows the cases: a column of ids, or else the order within a column's groups or files.
    id_column: str | None = None
    model_column: str | None = None


class _Row(NamedTuple):
    case: int
    truth: tuple[Any, ...]
    # Its slices and its repeat, which may say what the copies are.
    groups: tuple[Any, ...]
    outputs: tuple[Any, ...]


def refuse_copies(loaded: Loaded, source: Source) -> None:
    if says_what_copies_are(source.columns):
        return
    # Ids that never repeat may be those of the rows, and say nothing of the cases.
    for suspects in chain(_by_ids(source), _by_order(source)):
        rows = _rows_of(loaded, suspects, first_number=int(source.origin is not None))
        if (
            rows
            and not _are_told_apart(rows)
            and _are_copies(rows, suspects, bool(source.id_watches))
        ):
            raise InputError(in_file(source.origin, _message(source, suspects)))


def refuse_copies_by_index(loaded: Loaded, owner: str, index: Any) -> None:
    """Refuses the copies that only a pandas index shows, as after `pandas.concat`."""
    if says_what_copies_are(loaded.scan.names) or loaded.model_rows is not None:
        return
    if len(index) != loaded.scan.given or not (suspects := _by_index(index)):
        return
    rows = _rows_of(loaded, suspects, first_number=0)
    # Shards that each count from 0 have such an index too, so the truths must be the evidence.
    if not rows or _are_told_apart(rows) or _go_class_by_class(rows):
        return
    if _are_copies(rows, suspects, has_ids=False):
        raise InputError(
            f"Every label in the index of {owner} comes {_times(suspects)}, always with the same "
            "truth, so the rows are copies of the same cases, and not one sample. If they are "
            f"different models, use compare, or see each with {option('by')}. If they are several "
            f"samples of one model, give the index as {option('unit')}, and for retrainings add "
            f"{option('repeat')}. If they are different cases, use reset_index(drop=True)."
        )


def _by_index(index: Any) -> _Suspects | None:
    """The rows that have the first rows' labels, if nearly all of those come equally often."""
    if type(index).__name__ == "RangeIndex":
        return None
    # An index may hold anything, even what cannot be compared.
    with suppress(TypeError, ValueError):
        # `concat` puts its keys before the rows' labels.
        labels = index.codes[-1] if index.nlevels > 1 else index
        # Copies repeat nearly every label, which a few rows show sooner than a search does.
        probes = (labels[len(labels) * sixths // 6] for sixths in (1, 3, 5))
        if any(np.count_nonzero(labels == label) > 1 for label in probes):
            labels = index.get_level_values(-1)
            rows = np.flatnonzero(labels.isin(labels[:FIRST_ROWS]))
            return _equally_often(rows, labels[rows].factorize(use_na_sentinel=False)[0])
    return None


def _by_ids(source: Source) -> Iterator[_Suspects]:
    """The columns in which nearly every id that was watched comes equally often, and not once."""
    for name, watch in source.id_watches.items():
        if watch.has_given_up or len(watch.found_codes) == len(set(watch.found_codes)):
            continue
        rows, cases = np.array(watch.found_rows), np.array(watch.found_codes)
        # The ids are numbered as they were first seen, so those of the first rows are the lowest.
        is_later = cases > cases[rows < FIRST_ROWS].max(initial=-1)
        for chosen in (~is_later, is_later):
            if chosen.any() and (suspects := _equally_often(rows[chosen], cases[chosen])):
                yield suspects._replace(id_column=name)


def _equally_often(rows: Array, cases: Array) -> _Suspects | None:
    """Some of the rows, if nearly all their cases come equally often, and not once."""
    cases = cases - cases.min()
    copies = np.bincount(cases)
    usual = np.bincount(copies).argmax()
    if usual < 2 or np.mean(copies == usual) < _MOST:
        return None
    is_usual = copies == usual
    is_looked_at = is_usual & (np.cumsum(is_usual) <= _MOST_ROWS_LOOKED_AT // usual)
    return _Suspects(rows[is_looked_at[cases]], cases[is_looked_at[cases]])


def _by_order(source: Source) -> Iterator[_Suspects]:
    """Files or models with equally many rows may hold the same cases in one order."""
    lengths = list(source.file_rows.values())
    if 1 < len(lengths) <= _MOST_MODELS and len(set(lengths)) == 1:
        cases = np.arange(min(lengths[0], FIRST_ROWS))
        rows = np.add.outer(lengths[0] * np.arange(len(lengths)), cases).ravel()
        yield _Suspects(rows, np.tile(cases, len(lengths)))
    for name in filter(names_a_model, source.headers[0].named):
        if name not in source.columns.values() and len(groups := _first_rows_by(source, name)) > 1:
            rows, cases = np.concatenate(groups), np.tile(np.arange(len(groups[0])), len(groups))
            order = np.argsort(rows)
            yield _Suspects(rows[order], cases[order], model_column=name)


def _first_rows_by(source: Source, name: str) -> list[list[int]]:
    """The first rows of each value of a column, if all have equally many. This takes a pass."""
    first_rows: dict[Any, list[int]] = {}
    totals: Counter[Any] = Counter()
    with suppress(*_UNREADABLE):
        for excerpt in excerpts_of(source.stretches([name], None, "written"), None):
            column = as_labels(excerpt.columns[name])
            if column.missing is not None or len({*totals, *column.values}) > _MOST_MODELS:
                return []
            for code, value in enumerate(column.values):
                if len(rows := excerpt.indices[column.codes == code]):
                    totals[value] += len(rows)
                    first = first_rows.setdefault(value, [])
                    first += rows[: FIRST_ROWS - len(first)].tolist()
        return list(first_rows.values()) if len(set(totals.values())) == 1 else []
    return []


def _rows_of(loaded: Loaded, suspects: _Suspects, first_number: int) -> list[_Row]:
    """The suspected rows that were evaluated."""
    job = partial(_rows_in, suspects.rows + first_number, suspects.cases)
    return [row for rows in loaded.chunks.collect(job) for row in rows]


def _rows_in(numbers: Array, cases: Array, chunk: CleanBatch) -> list[_Row]:
    batch = chunk.batch
    held = numbers_of(batch.row_numbers, np.arange(len(batch)))
    places = np.searchsorted(held, numbers).clip(max=len(held) - 1)
    here = held[places] == numbers
    batch = batch.take(places[here])

    def cells(*roles: str, numbers: bool = False) -> list[tuple[Any, ...]]:
        columns = [
            [column.values[code] for code in column.codes.tolist()]
            if isinstance(column, LabelColumn)
            else list(map(np.ndarray.tobytes, column.values[:, None]))
            for role, column in batch.columns.items()
            if role.name in roles and (numbers or isinstance(column, LabelColumn))
        ]
        return list(zip(*columns, strict=True)) if columns else [()] * len(batch)

    fields = cells("truth"), cells("by", "repeat"), cells("pred", "score", numbers=True)
    return list(map(_Row, cases[here].tolist(), *fields))


def _are_told_apart(rows: Sequence[_Row]) -> bool:
    """Whether `by` and `repeat` put nearly every copy of a case in a group of its own."""
    return len({(row.case, row.groups) for row in rows}) > _MOST * len(rows)


def _are_copies(rows: Sequence[_Row], suspects: _Suspects, has_ids: bool) -> bool:
    """A case has one truth. Ids that start again in each shard, or number batches, do not."""
    first = {row.case: row for row in reversed(rows)}
    truths = Counter(row.truth for row in first.values())
    if len(rows) == len(first):
        return False
    unlike = sum(row.truth != first[row.case].truth for row in rows) / (len(rows) - len(first))
    if suspects.id_column is not None:
        by_chance = 1 - sum((count / len(first)) ** 2 for count in truths.values())
        # A few ids with a class each may be the classes' own numbers.
        enough = len(first) > len(truths) or len(first) >= _MOST_MODELS
        return enough and unlike <= (1 - _MOST) * by_chance
    if unlike or len(truths) < 2 or len(first) < _FEWEST_CASES_WITHOUT_IDS:
        return False
    if suspects.model_column is not None and not has_ids:
        return True
    codes = {truth: code % 256 for code, truth in enumerate(truths)}
    packed = zlib.compress(bytes(codes[row.truth] for row in first.values()))
    differ = any(row.outputs != first[row.case].outputs for row in rows)
    return differ and len(packed) >= _FEWEST_BYTES_OF_EVIDENCE


def _go_class_by_class(rows: Sequence[_Row]) -> bool:
    """Whether the cases' truths are sorted or take turns, as in every fold of stratified data."""
    truths = [row.truth for row in {row.case: row for row in rows}.values()]
    changes = {(truth, following) for truth, following in pairwise(truths) if truth != following}
    return len(classes := set(truths)) > 2 and len(changes) <= len(classes)


def _times(suspects: _Suspects) -> str:
    copies = int(np.bincount(suspects.cases).max())
    return "twice" if copies == 2 else f"{copies:,} times"


def _message(source: Source, suspects: _Suspects) -> str:
    copies = int(np.bincount(suspects.cases).max())
    column, by_file = suspects.model_column, suspects.model_column is None
    if (ids := suspects.id_column) is not None:
        column, by_file = _what_differs(source, suspects, copies)
    if ids is None:
        where = "Every file" if column is None else f"Every value of {quote(column)}"
        cause = f"{where} has the same true labels in the same order"
    else:
        cause = f"Every {quote(ids)} comes {_times(suspects)}"
        if column is not None or by_file:
            cause += f", once {f'for each value of {quote(column)}' if column else 'in each file'}"

    def options(**values: str | None) -> str:
        typed = (option(name, value or "COLUMN") for name, value in values.items())
        return (" " if on_command_line.get() else ", ").join(typed)

    compare = "truepos compare" if on_command_line.get() else "compare"
    if by_file and column is None:
        models = f"give the files to {compare}"
    else:
        models = (
            f"use {compare} with {options(model=column, key=ids)}, or see each with "
            f"{options(by=column)}"
        )
    return (
        f"{cause}, so the rows are copies of the same cases, and not one sample. If they are "
        f"different models, {models}. If they are several samples of one model, add "
        f"{options(unit=ids)}. If they are retrainings, add {options(repeat=column, unit=ids)}; "
        f"in repeated cross-validation, give {option('repeat')} beside {option('fold')}."
        + ("" if ids else " A COLUMN for the cases holds their ids.")
    )


def _what_differs(source: Source, suspects: _Suspects, copies: int) -> tuple[str | None, bool]:
    """A column that has each of its values once for each case, and whether the files do."""
    header = source.headers[0]
    taken = {name for role, name in source.columns.items() if role.name != "fold"}
    names = [name for name in header.named if name not in taken and header.names.count(name) == 1]
    names = sorted(names, key=lambda name: not names_a_model(name))[:_MOST_COLUMNS_LOOKED_AT]

    def separates(cells: Array) -> bool:
        pairs = set(zip(suspects.cases.tolist(), cells.tolist(), strict=True))
        return len(pairs) == len(cells) and len(set(cells.tolist())) == copies

    with suppress(*_UNREADABLE):
        stretches = source.stretches(names, suspects.rows, "written")
        found: Excerpt = joined_excerpt(list(excerpts_of(stretches, suspects.rows)))
        columns = (name for name in names if separates(as_labels(found.columns[name]).codes))
        return next(columns, None), separates(found.origins)
    # The data could be read only once.
    return next(filter(names_a_model, names), None), False
