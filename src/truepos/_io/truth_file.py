"""Puts the columns of a truth file beside the predictions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from truepos._data.batch import Batch, rows_at
from truepos._data.joining import join_batches
from truepos._errors import InputError, option, plural, quote
from truepos._io import arrow
from truepos._io.stack import Stack
from truepos._io.tables import QueriedTable
from truepos._io.workspace import QueryError, Workspace
from truepos._types import Array, MissingPolicy


def with_truth(
    workspace: Workspace, main: Stack, truth: Stack, key: str | None, missing: MissingPolicy
) -> Iterator[Batch]:
    """The main files' batches, in their order. The truth is held in memory, as codes."""
    order = None if key is None else _matching_rows(workspace, main, truth, key)
    whole = join_batches(truth.batches(missing), truth.estimated_rows())
    columns, available, done = whole.columns, len(whole), 0
    for batch in main.batches(missing):
        start, done = done, done + len(batch)
        if done <= available:
            rows = slice(start, done) if order is None else order[start:done]
            beside = {role: rows_at(column, rows) for role, column in columns.items()}
            yield Batch(beside | batch.columns, batch.origin, batch.row_numbers)
    if done != available:
        raise InputError(
            f"{main.origin} has {plural(done, 'data row')} and {truth.origin} has {available:,}, "
            f"so they cannot be matched by position. Name an id column with {option('key')}, "
            "or give files with the same rows."
        )


def _matching_rows(workspace: Workspace, main: Stack, truth: Stack, key: str) -> Array:
    """For each row of the main files, the truth's row with the same key."""
    try:
        ours, theirs = _keys(workspace, main, key), _keys(workspace, truth, key)
        problems = [
            *_unmatched(workspace, ours, theirs, main.origin, truth.origin),
            *_unmatched(workspace, theirs, ours, truth.origin, main.origin),
        ]
        if problems:
            raise InputError(
                f"The files do not match on column {quote(key)}: {', and '.join(problems)}. "
                "Give both the same keys."
            )
        [(rows,)] = workspace.rows(f"SELECT count(*) FROM {ours}")
        order = np.empty(rows, np.min_scalar_type(rows))
        query = f"SELECT a.rowid, b.rowid FROM {ours} a JOIN {theirs} b USING (id)"
        with closing(workspace.stream(query)) as pairs:
            for batch in pairs:
                here, there = (arrow.numbers(array)[0] for array in batch.children)
                order[here] = there
        workspace.rows(f"DROP TABLE {ours}; DROP TABLE {theirs}")
    except QueryError as error:
        raise InputError(
            f"The files could not be joined ({error.reason}). Check the space in TMPDIR."
        ) from None
    return order


def _keys(workspace: Workspace, stack: Stack, key: str) -> str:
    """A new table of the keys, in order and as text: 7 matches 7.0, but not 007."""
    keys = workspace.new_name()
    workspace.rows(f"CREATE TABLE {keys} (id VARCHAR)")
    for table in stack.tables:
        if not isinstance(table, QueriedTable):
            raise InputError(
                f"{table.origin} is an array, which has no key column. "
                f"Leave out {option('key')} to match rows by position."
            )
        column = table.header.place(key)
        text = f"nfc_normalize(trim({table.fields[column].sql}::VARCHAR))"
        try:
            workspace.rows(
                f"INSERT INTO {keys} SELECT CASE WHEN id LIKE '%.%0' "
                r"THEN regexp_replace(id, '^(-?\d+)\.0+$', '\1') ELSE nullif(id, '') END "
                f"FROM (SELECT {text} AS id FROM {table.exact_scan([column])})"
            )
        except QueryError as error:
            raise table.explained(error) from None
    place = f"{stack.origin}: column {quote(key)}"
    [(empty, row)] = workspace.rows(f"SELECT count(*), min(rowid) FROM {keys} WHERE id IS NULL")
    if empty:
        raise InputError(
            f"{place} is empty in {plural(empty, 'row')}, first in data row {row + 1:,}. "
            "Give every row a key."
        )
    [(repeated, example)] = workspace.rows(
        f"SELECT count(*), min(id) FROM (SELECT id FROM {keys} GROUP BY id HAVING count(*) > 1)"
    )
    if repeated:
        raise InputError(
            f"{place} repeats {plural(repeated, 'key')}, such as {quote(example)}. "
            "Give each row a key of its own."
        )
    return keys


def _unmatched(workspace: Workspace, ours: str, theirs: str, here: str, there: str) -> list[str]:
    [(keys, example)] = workspace.rows(
        f"SELECT count(*), min(id) FROM {ours} ANTI JOIN {theirs} USING (id)"
    )
    problem = f"{here} has {plural(keys, 'key')} that {there} lacks, such as {quote(example)}"
    return [problem] if keys else []
