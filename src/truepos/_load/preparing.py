"""What the options change in a batch before it is cleaned."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from truepos._data.batch import Batch, LabelColumn
from truepos._data.clean import rows_behind
from truepos._data.inference.grades import as_predictions
from truepos._data.inference.one_hot import without_one_hot
from truepos._data.inference.tasks import Choices
from truepos._data.labels.extraction import extracted
from truepos._data.labels.options import BLANK, Meanings
from truepos._data.labels.printed_lists import printed_list
from truepos._data.labels.vocabulary import with_read_labels
from truepos._data.rows import LABELLED
from truepos._kernels.twins import code_type
from truepos._load.unlabelled_rows import marked


def prepared(batch: Batch, choices: Choices) -> tuple[Batch, int]:
    """The batch, and how many rows were ignored."""
    # Cleaning reports lengths that differ.
    if len(set(map(len, batch.columns.values()))) > 1 or not len(batch):
        return batch, 0
    names = {role.name for role in batch.columns}
    if "correct" in names:
        batch, ignored = as_predictions(batch, choices.meanings), 0
    elif "truth" in names:
        batch, ignored = _as_meant(batch, choices)
    else:
        batch, ignored = _as_meant(marked(batch), choices)[0], 0
    needs_marks = choices.meanings.reweights and LABELLED not in batch.columns
    return marked(batch) if needs_marks else batch, ignored


def _as_meant(batch: Batch, choices: Choices) -> tuple[Batch, int]:
    meanings, ignored = choices.meanings, 0
    # The readers of files have done this, since there the last row can change a column's type.
    if not meanings.from_files:
        apart = meanings.respells or choices.clustering
        batch = with_read_labels(batch, choices.declared, apart)
    if meanings.absent_words:
        batch = _without_absent_words(batch, meanings)
    if meanings.label_sep or meanings.task in ("multiclass", "multilabel", "spans"):
        batch = _with_lists(batch)
    if meanings.respells:
        batch = _with_blanks(batch, meanings)
    if meanings.extract:
        batch = _with_answers(batch, meanings.extract)
    if meanings.ignore:
        batch, ignored = _without_ignored(batch, meanings)
    if meanings.task == "multiclass" and len(batch):
        batch = without_one_hot(batch, meanings, choices.labels)
    return batch, ignored


def _without_absent_words(batch: Batch, meanings: Meanings) -> Batch:
    emptied = {
        role: column.mapped(
            [None if (role.name, cell) in meanings.absent_words else cell for cell in column.values]
        )
        for role, column in batch.columns.items()
        if role.holds_classes
    }
    return replace(batch, columns=batch.columns | emptied)


def _with_lists(batch: Batch) -> Batch:
    """Text that prints a list is that list."""
    lists = {}
    for role, column in batch.columns.items():
        found = list(map(printed_list, column.values)) if role.holds_classes else []
        if any(items is not None for items in found):
            pairs = zip(column.values, found, strict=True)
            lists[role] = column.mapped([cell if items is None else items for cell, items in pairs])
    return replace(batch, columns=batch.columns | lists)


def _with_answers(batch: Batch, pattern: re.Pattern[str]) -> Batch:
    answers = {
        role: column.mapped([extracted(pattern, reply, column.name) for reply in column.values])
        for role, column in batch.columns.items()
        if role.name == "pred"
    }
    return replace(batch, columns=batch.columns | answers)


def _with_blanks(batch: Batch, meanings: Meanings) -> Batch:
    """An empty cell is not missing where an option says what it means."""
    sets = meanings.label_sep is not None
    meant = {"truth": sets or "" in meanings.ignore, "pred": sets or meanings.invalid}
    filled = {
        role: _filled(column)
        for role, column in batch.columns.items()
        if meant.get(role.name) and column.missing is not None
    }
    return replace(batch, columns=batch.columns | filled)


def _filled(column: LabelColumn) -> LabelColumn:
    values = tuple(dict.fromkeys([*column.values, BLANK]))
    codes = column.codes.astype(code_type(len(values)))
    codes[column.missing] = values.index(BLANK)
    return LabelColumn(column.name, codes, values)


def _without_ignored(batch: Batch, meanings: Meanings) -> tuple[Batch, int]:
    """A row of a multilabel task stays while one of its cells does."""
    cells = [column.where(meanings.ignores) for column in batch.keyed("truth").values()]
    rows = (np.logical_or if meanings.task == "multiclass" else np.logical_and).reduce(cells)
    if not rows.any():
        return batch, 0
    return batch.take(np.flatnonzero(~rows)), rows_behind(batch, rows)
