"""Sentences of tags become a multilabel task, with a row for each span and a label for each type.

A span is a run of tokens that the truth or any model takes for an entity, so the models' rows line
up. A sentence with none keeps one row, which has no type. Such rows are true negatives, which no
key of this task reads. The sentence is the unit, unless the user names a larger one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from truepos._data.batch import Batch, LabelColumn, NumberColumn, numbers_of
from truepos._data.clean import CleanBatch
from truepos._data.faults import in_file
from truepos._data.inference.look_alikes import refuse_look_alike_classes
from truepos._data.inference.misread_labels import PADDING
from truepos._data.inference.tasks import Choices
from truepos._data.labels.options import Meanings
from truepos._data.labels.printed_lists import printed_list
from truepos._data.labels.sets import items_of
from truepos._data.labels.spans import OUTSIDE, Entities, Tag, are_tags, entities, parsed_tag
from truepos._data.roles import SPAN_END, SPAN_LEADS, SPAN_START, ColumnRole
from truepos._data.task import Task
from truepos._errors import InputError, listing, option, plural, quote
from truepos._limits import MAX_DENSE_CLASSES
from truepos._load.interpreting.cells import distinct_cells, has_several_truths
from truepos._load.interpreting.rewriting import with_changed_chunks, with_note_of_idle_names
from truepos._load.loaded import Loaded
from truepos._load.pieces import in_pieces_that_fit
from truepos._message import Message
from truepos._types import Array, Label

_UNIT = ColumnRole("unit")
# For the memory limit: so many spans are allowed for in a sentence.
_SPANS_IN_A_SENTENCE = 8


class _Tags(NamedTuple):
    """What each tag in the data says, by its code."""

    codes: Mapping[Any, int]
    types: Array
    opens: Array
    closes: Array
    ignored: Array


def as_spans(loaded: Loaded, choices: Choices) -> tuple[Loaded, Choices]:
    """The rows as spans, and the choices with the entity types as their labels."""
    meanings = choices.meanings
    _refuse_other_columns(loaded, meanings)
    tags = {role: _tags_in(loaded, role, meanings) for role in ("truth", "pred")}
    types = _types(tags, choices)
    if ignored := [name for name in meanings.ignore if name in types]:
        raise InputError(
            f"{option('ignore')} leaves out tokens by their true tag, and {quote(ignored[0])} is a "
            f"type. To score without it, turn its tags into O with {option('rename')}."
        )
    every_tag = tags["truth"] | tags["pred"]
    table = _tag_table(every_tag, types, meanings)
    written = (parsed_tag(meanings.renamed(item)) for item in every_tag)
    seen = {*every_tag, *(tag.type for tag in written if tag and tag.type)}
    loaded = with_note_of_idle_names(loaded, meanings, seen)
    columns = 1 + len(loaded.scan.profiles)
    loaded = in_pieces_that_fit(loaded, _SPANS_IN_A_SENTENCE * columns * len(types))
    chunks = loaded.chunks.keep(partial(_spans_of, table, types, meanings))
    length = sum(chunks.collect(lambda chunk: chunk.rows))
    names = {_UNIT: "the sentences"} | loaded.scan.names
    scan = replace(loaded.scan, length=length, rows=length, names=names)
    loaded = with_changed_chunks(loaded._replace(chunks=chunks, scan=scan), lambda chunk: chunk)
    return loaded.with_note(Message("read_as_spans")), replace(choices, labels=types)


def span_task(types: Sequence[Label]) -> Task:
    marks = tuple((str(name), 1) for name in types)
    return Task("multilabel", tuple(types), truth_marks=marks, pred_marks=marks, is_spans=True)


def refuse_unannounced_tags(loaded: Loaded, meanings: Meanings) -> None:
    """Lists of tags, read as sets of labels, would give figures that mean nothing."""
    if meanings.task is not None:
        return
    cells = distinct_cells(loaded, "truth")
    # The first cell tells, so that a plain column of many classes is not read again.
    first = next(iter(cells), None)
    if not (isinstance(first, tuple) or has_several_truths(loaded) or _is_a_sequence(first)):
        return
    lists = [printed_list(cell) or _items(cell, meanings) for cell in cells]
    is_listed = has_several_truths(loaded) or max(map(len, lists)) > 1
    items = {meanings.renamed(tag) for tags in lists for tag in tags if not meanings.ignores(tag)}
    if is_listed and are_tags(items - {PADDING}):
        raise InputError(
            f"{option('y_true')} holds lists of tags such as {listing(sorted(items, key=str), 3)}. "
            f"To score the entities that they mark, pass {option('task', 'spans')}. To score each "
            "tag alone, give one row for each token."
        )


def _is_a_sequence(cell: Any) -> bool:
    """Whether text starts with a tag, or is a printed list that does."""
    return isinstance(cell, str) and re.match(r"(\[['\"])?(O\b|[BISU]-)", cell) is not None


def _items(cell: Any, meanings: Meanings) -> tuple[Label, ...]:
    """A sentence's tags. In text, spaces lie between them unless something else is named."""
    if isinstance(cell, str):
        return items_of(cell, meanings.label_sep) if meanings.label_sep else tuple(cell.split())
    return cell if isinstance(cell, tuple) else (cell,)


def _refuse_other_columns(loaded: Loaded, meanings: Meanings) -> None:
    spans, given = option("task", "spans"), {role.name for role in loaded.scan.names}
    if "score" in given or not {"truth", "pred"} <= given:
        raise InputError(
            f"{spans} takes the true tags as {option('y_true')} and the predicted tags as "
            f"{option('y_pred')}, and no scores. From scores, give each token's highest class."
        )
    if "counts" in given:
        raise InputError(
            f"{spans} needs a row for each sentence, so {option('counts')} has no part. Repeat "
            "the rows."
        )
    if "repeat" in given and not given & {"fold", "unit"}:
        raise InputError(
            f"{option('repeat')} without folds names retrainings that were tested on the same "
            f"sentences. Give each row's sentence as {option('unit')}; or, for a repeated "
            f"cross-validation, its fold as {option('fold')}."
        )
    cells = distinct_cells(loaded, "truth")
    if not has_several_truths(loaded) and not any(
        isinstance(cell, tuple) or len(_items(cell, meanings)) > 1 for cell in cells
    ):
        raise InputError(
            f"{spans} needs each sentence's list of tags in one row, and every row of "
            f"{option('y_true')} holds one tag. Group the tags by sentence."
        )


def _tags_in(loaded: Loaded, role: str, meanings: Meanings) -> dict[Any, Tag]:
    """What each of a role's tags says. `rename` may name a tag or a type."""
    items: set[Any] = set()
    for cell in distinct_cells(loaded, role):
        items.update(_items(cell, meanings))
    tags = {}
    for item in sorted(items, key=str):
        tag = Tag(None) if meanings.ignores(item) else parsed_tag(meanings.renamed(item))
        if tag is None:
            argument = option("y_true" if role == "truth" else "y_pred")
            raise InputError(
                f"{argument} holds {quote(item)}, which is no tag such as B-PER, I-PER or O. Say "
                f"which tag it stands for with {option('rename')} or, if it is padding, leave its "
                f"tokens out with {option('ignore')}."
            )
        tags[item] = tag._replace(type=tag.type and str(meanings.renamed(tag.type)))
    return tags


def _types(tags: Mapping[str, Mapping[Any, Tag]], choices: Choices) -> tuple[Label, ...]:
    found = {
        option(argument): {tag.type for tag in tags[role].values() if tag.type}
        for role, argument in (("truth", "y_true"), ("pred", "y_pred"))
    }
    types: list[Label] = sorted(set().union(*found.values()))
    if choices.labels is None:
        refuse_look_alike_classes(found, choices.meanings.ignore_case)
    else:
        listed: list[Label] = list(map(str, choices.labels))
        if unlisted := [name for name in types if name not in listed]:
            raise InputError(
                f"The entities have the types {listing(unlisted)}, which {option('labels')} does "
                "not list. List every type, without B- or I-."
            )
        types = listed
    if not types:
        raise InputError(
            "Every tag is O, so there are no entities to score. Check the columns, or list the "
            f"types in {option('labels')}."
        )
    if len(types) > MAX_DENSE_CLASSES:
        raise InputError(
            f"The tags name {len(types):,} types of entity; the limit is {MAX_DENSE_CLASSES:,}. "
            "Check that the columns hold tags."
        )
    return tuple(types)


def _tag_table(tags: Mapping[Any, Tag], types: Sequence[Label], meanings: Meanings) -> _Tags:
    type_codes: dict[Any, int] = {name: code for code, name in enumerate(types)}
    return _Tags(
        {item: code for code, item in enumerate(tags)},
        np.array([type_codes.get(tag.type, OUTSIDE) for tag in tags.values()], np.int16),
        np.array([tag.opens for tag in tags.values()], np.bool_),
        np.array([tag.closes for tag in tags.values()], np.bool_),
        np.array(list(map(meanings.ignores, tags)), np.bool_),
    )


def _tokens(
    columns: Iterable[LabelColumn], table: _Tags, meanings: Meanings
) -> tuple[Array, Array]:
    """Every token's tag, and each sentence's length. A matrix has a column for each token."""
    cells = []
    for column in columns:
        distinct = [_items(cell, meanings) for cell in column.values]
        cells.append([distinct[code] for code in column.codes.tolist()])
    items = chain.from_iterable(chain.from_iterable(zip(*cells, strict=True)))
    lengths = sum(np.fromiter(map(len, column), np.intp) for column in cells)
    return np.fromiter(map(table.codes.__getitem__, items), np.int32), np.asarray(lengths)


def _refuse_other_lengths(batch: Batch, name: str, true: Array, predicted: Array) -> None:
    if (differs := true != predicted).any():
        row = np.argmax(differs, keepdims=True)
        message = (
            f"In row {numbers_of(batch.row_numbers, row)[0]:,}, the truth has "
            f"{plural(int(true[row[0]]), 'tag')} but {name} has {predicted[row[0]]:,}. Give one "
            "tag for each token in both."
        )
        raise InputError(in_file(batch.origin, message))


def _spans_of(
    table: _Tags, types: Sequence[Label], meanings: Meanings, chunk: CleanBatch
) -> CleanBatch:
    batch, truth = chunk.batch, ColumnRole("truth")
    taggers: dict[ColumnRole, list[LabelColumn]] = {}
    for role, column in batch.columns.items():
        if role.holds_classes:
            taggers.setdefault(ColumnRole(role.name, model=role.model), []).append(column)
    true_tags, lengths = _tokens(taggers[truth], table, meanings)
    kept = np.flatnonzero(~table.ignored[true_tags])
    sentence_of = np.repeat(np.arange(len(batch)), lengths)[kept]
    leads = np.diff(sentence_of, prepend=-1) > 0
    found: dict[ColumnRole, Entities] = {}
    for role, columns in taggers.items():
        tags, sizes = (true_tags, lengths) if role == truth else _tokens(columns, table, meanings)
        _refuse_other_lengths(batch, columns[0].name, lengths, sizes)
        tags = tags[kept]
        found[role] = entities(table.types[tags], table.opens[tags], table.closes[tags], leads)

    # A span's key sorts it by its first token, and then by its last.
    keys = {role: marked.first * len(kept) + marked.last for role, marked in found.items()}
    spans = np.unique(np.concatenate(list(keys.values())))
    first, last = np.divmod(spans, max(len(kept), 1))
    sentences = sentence_of[first]
    spans_in = np.bincount(sentences, minlength=len(batch))
    rows = np.repeat(np.arange(len(batch)), np.maximum(spans_in, 1))
    row_of_span = np.flatnonzero(spans_in[rows])

    others = {role: column for role, column in batch.columns.items() if not role.holds_classes}
    numbers = np.asarray(numbers_of(batch.row_numbers, rows))
    spread = Batch(others, batch.origin).take(rows).columns
    spread.setdefault(_UNIT, NumberColumn("the sentences", numbers.astype(np.int64)))
    spread[SPAN_LEADS] = NumberColumn("spans", np.diff(rows, prepend=-1) > 0)
    offsets = (np.cumsum(lengths) - lengths)[sentences]
    for role, tokens in ((SPAN_START, kept[first]), (SPAN_END, kept[last] + 1)):
        positions = np.zeros(len(rows), np.int32)
        positions[row_of_span] = tokens - offsets
        spread[role] = NumberColumn("spans", positions)
    for role, marked in found.items():
        marks = np.zeros((len(types), len(rows)), np.uint8)
        marks[marked.types, row_of_span[np.searchsorted(spans, keys[role])]] = 1
        for name, codes in zip(types, marks, strict=True):
            spread[role._replace(key=str(name))] = LabelColumn(taggers[role][0].name, codes, (0, 1))
    weights, squares = (
        None if a is None else a[rows] for a in (chunk.weights, chunk.given_squares)
    )
    batch = Batch(spread, batch.origin, numbers)
    return replace(chunk, batch=batch, weights=weights, given_squares=squares, rows=len(rows))
