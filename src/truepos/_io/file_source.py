"""Files as a source of batches."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepos._data.batch import Batch
from truepos._data.containers.excerpts import Form, Stretch
from truepos._data.containers.ids import IdVocabulary
from truepos._data.id_watch import IdWatch, id_watches
from truepos._data.joining import join_batches, origin_of
from truepos._data.labels.vocabulary import Vocabulary, vocabulary_role
from truepos._data.roles import ROLES, ColumnRole
from truepos._errors import InputError, on_command_line, option
from truepos._io.bad_cells import CellCheck
from truepos._io.columns.selection import Resolved, Selection, resolve
from truepos._io.files import STANDARD_INPUT, Files, expand, idle_key
from truepos._io.folders import partition_values
from truepos._io.formats.by_content import open_input
from truepos._io.ledger import Ledger
from truepos._io.replay import Replay
from truepos._io.source import Gather, Source
from truepos._io.stack import Stack, table_batches
from truepos._io.table_choice import chosen_tables
from truepos._io.tables import FileTable, Input
from truepos._io.workspace import Workspace
from truepos._message import Message
from truepos._types import Array, Label, MissingPolicy

if TYPE_CHECKING:
    from truepos._io.align.beside import Companion
    from truepos._io.align.matching import Keys
    from truepos._io.align.model_files import ModelFiles
    from truepos._io.file_parts import Partition, PartitionProfile

_ITEM_KINDS = {"list": "number", "words": "string"}
# A table is suspected of being a confusion matrix only up to this width.
_MOST_SUSPECTED = 200


class FileSource(Source):
    def __init__(
        self,
        files: Files,
        workspace: Workspace,
        selection: Selection,
        missing: MissingPolicy,
        labels: Iterable[Label],
        clustering: bool,
        raw: bool = False,
    ) -> None:
        self._workspace, self._missing = workspace, missing
        self._declared = set(map(str, labels))
        self._held: Replay | None = None
        self._partition_count = 0
        self._models: ModelFiles | None = None
        self._main_keys: Keys | None = None
        truth_paths = expand([] if files.truth_file is None else [files.truth_file])
        main_paths = expand(files.paths, skipping=truth_paths)
        inputs = self._inputs(main_paths, files.paths, files)
        main: list[FileTable] = []
        try:
            truth_inputs = self._inputs(truth_paths, [str(files.truth_file)], files)
            main, truth = chosen_tables(inputs, truth_inputs, selection)
            resolved = self._resolve(selection, main, truth[0] if truth else None, files)
        except InputError:
            if _looks_like_matrix(inputs, main, scored=False):
                raise _matrix_error(inputs[0].origin) from None
            raise
        self.headers = [tables[0].header for tables in (main, truth) if tables]
        self.columns, from_truth_file, self.notes = resolved
        self.notes += [note for table in main + truth for note in table.notes]
        self.origin = origin_of([table.origin for table in main])
        scored = any(role.name == "score" for role in self.columns)
        graded = any(role.name == "correct" for role in self.columns)
        said_to_be_rows = self._declared or truth or files.as_written or graded
        if not said_to_be_rows and _looks_like_matrix(inputs, main, scored):
            raise _matrix_error(self.origin)
        columns = self._models.first if self._models else self.columns
        ours = {role: name for role, name in columns.items() if role not in from_truth_file}
        theirs = {role: name for role, name in columns.items() if role in from_truth_file}
        self._main = Stack(main[:1] if self._models else main, ours)
        # A key of one column is in each file once, so no case can have copies.
        is_keyed = files.key is not None and len(main[0].header.key_columns(files.key)) == 1
        watched = [] if is_keyed else _columns_of_rows(main[0])
        self.id_watches = self._main.id_watches = id_watches(watched, self.columns)
        self._truth = Stack(truth, theirs, names_its_file=True) if truth else None
        others: list[Stack] = self._models.others if self._models else []
        self._stacks = [self._main, *filter(None, [self._truth]), *others]
        self.paths = tuple(path for path in main_paths + truth_paths if path != STANDARD_INPUT)
        self._files, self.memory_limit = files, files.memory_limit
        self.may_hold_matrix = any(
            role.name == "score" and kind != "number" for role, kind in self._main.kinds()
        )
        self._vocabularies = self._shared_vocabularies(clustering or raw)

    def _inputs(self, paths: Sequence[str], given: Sequence[str], files: Files) -> list[Input]:
        """The files that the given paths and globs stand for."""
        inputs = [open_input(self._workspace, path, files, self._declared) for path in paths]
        return [
            source._replace(partition_values=partition_values(path, given))
            for source, path in zip(inputs, paths, strict=True)
        ]

    def _resolve(
        self, selection: Selection, main: Sequence[FileTable], truth: FileTable | None, files: Files
    ) -> Resolved:
        glimpses = main[0].glimpse(), truth.glimpse() if truth else None
        if not (selection.compared and len(main) > 1):
            if files.key is not None and truth is None:
                raise idle_key()
            return resolve(selection, *glimpses, files.key)
        from truepos._io.align.model_files import ModelFiles, files_are_models

        resolved = resolve(selection, *glimpses, files.key)
        if files_are_models(selection, resolved, main[0], truth, files):
            self._models = ModelFiles.of(selection, main, truth, files.key)
            resolved = self._models.resolved
            resolved.notes.append(Message("file_for_each_model", key=files.key))
        return resolved

    def estimated_rows(self) -> int | None:
        return self._held.rows if self._held else self._main.estimated_rows()

    def batches(self) -> Iterator[Batch]:
        return map(self._typed, self._held or self._ready_to_type(self._untyped()))

    def gathered(self, gather: Gather) -> Batch | Iterator[Batch]:
        # Rows that fit are joined as they come and typed once, so no second copy of them waits.
        read = gather(self._untyped(), self.estimated_rows())
        if isinstance(read, Batch):
            return self._typed(read)
        batches = map(self._typed, self._ready_to_type(read))
        # Rows that have waited are counted, and may be fewer than was estimated.
        return gather(batches, self._held.rows) if self._held else batches

    def _ready_to_type(self, untyped: Iterator[Batch]) -> Iterable[Batch]:
        """The last row can change the type of labels that are only text, so those wait for it."""
        if not any(vocabulary.text for vocabulary in self._vocabularies.values()):
            return untyped
        self._held = Replay(untyped, self._workspace, self.memory_limit // 8)
        return self._held

    def read(self) -> Batch:
        untyped = self._held or self._untyped()
        whole = join_batches(untyped, self.estimated_rows())
        return self._typed(replace(whole, origin=self.origin))

    def look_for(self, names: Sequence[str]) -> None:
        if lacking := [
            name for name in names if all(header.find(name) is None for header in self.headers)
        ]:
            for table in (table for stack in self._stacks for table in stack.tables):
                if table.may_have_more_columns:
                    table.look_for(lacking)
            self.headers = [stack.tables[0].header for stack in (self._main, self._truth) if stack]

    def stretches(
        self, names: Sequence[str], indices: Array | None, form: Form, model: str | None = None
    ) -> Iterator[Stretch]:
        from truepos._io.excerpts import stack_stretches, with_columns_of

        def held_by(stack: Stack, left: Sequence[str]) -> list[str]:
            return [name for name in left if stack.tables[0].header.find(name) is not None]

        models = self._models.others if self._models else []
        theirs = [stack for stack in models if model in {role.model for role in stack.wanted[0]}]
        # A column is taken from the first of these that has it.
        sources, left = {}, list(names)
        for stack in [*theirs, self._main, *filter(None, [self._truth])]:
            sources[stack] = held_by(stack, left)
            left = [name for name in left if name not in sources[stack]]
        stretches = stack_stretches(self._main, sources.pop(self._main), form)
        for stack, columns in sources.items():
            if columns or stack in theirs:
                other, order = stack_stretches(stack, columns, form), self._matching_rows(stack)
                stretches = with_columns_of(
                    other, stretches, order, indices, names_the_rows=stack in theirs
                )
        return stretches

    def partitions(self, rows: int) -> list[Partition]:
        """The files for others to read, cut into parts of this many rows where a format can be."""
        from truepos._io.file_parts import Partition

        if self._models:
            raise InputError(
                "Matching a file for each model needs all the rows in one place, so it does not "
                f"run on Dask. Leave out {option('scheduler')}."
            )
        partitions = []
        stack = self._main
        watches = self._watches_of_first_ids()
        for path, table, wanted in zip(self.paths, stack.tables, stack.wanted, strict=True):
            reading = table.origin, self._files, wanted, self._declared, self._missing, watches
            resolved = str(Path(path).resolve())
            found = table.part, table.looked_for, partition_values(path, self._files.paths)
            partitions += [
                Partition(resolved, *reading, *found, part) for part in table.split(rows)
            ]
        self._partition_count = len(partitions)
        return partitions

    def _watches_of_first_ids(self) -> dict[str, IdWatch]:
        """Reads the first rows here, so that every partition looks for the same ids."""
        seen = {name: IdWatch() for name in self.id_watches}
        if seen:
            table, wanted = self._main.tables[0], self._main.wanted[0]
            next(table_batches(table, wanted, CellCheck(self._missing), Ledger(), seen), None)
        return {name: watch.for_another_part() for name, watch in seen.items()}

    def merge_profiles(self, profiles: Sequence[PartitionProfile]) -> Callable[[Batch], Batch]:
        """Types the labels from what every partition showed, and gives the way to type a batch."""
        if len(profiles) != self._partition_count:
            raise RuntimeError(
                f"{len(profiles):,} of {self._partition_count:,} partitions are accounted for."
            )
        check, ledger = CellCheck(self._missing), Ledger()
        for profile in profiles:
            check.extend(profile.check)
            ledger.add(profile.ledger)
            for name, watch in profile.id_watches.items():
                self.id_watches[name].extend(watch)
            self._observe(profile.columns)
        self._main.finish(check, ledger)
        self.counted_rows, self.file_rows = ledger.rows, ledger.file_rows
        self._infer_labels()
        return self._typed

    def _untyped(self) -> Iterator[Batch]:
        """Reads the files, and types the labels after the last row."""
        batches = (
            self._with_advice(self._aligned())
            if len(self._stacks) > 1
            else self._observed(self._main)
        )
        rows = 0
        for batch in self._reporting(batches):
            rows += len(batch)
            yield batch
        self.counted_rows, self.file_rows = rows, self._main.file_rows
        self._infer_labels()

    def _with_advice(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        try:
            yield from batches
        except InputError as error:
            if self._models is None or not self._models.advice:
                raise
            raise InputError(f"{error} {self._models.advice}") from None

    def _aligned(self) -> Iterator[Batch]:
        """The main files' batches, with the columns of the truth file and of the other models."""
        from truepos._io.align.beside import beside

        # The truth is read first and the models in their order, as messages name them.
        companions = [self._companion(self._truth)] if self._truth else []
        batches = self._observed(self._main)
        first = list(islice(batches, 1))
        companions += map(self._companion, self._models.others if self._models else ())
        yield from beside(self._main.origin, chain(first, batches), companions)

    def _companion(self, stack: Stack) -> Companion:
        from truepos._io.align.beside import Companion
        from truepos._io.align.row_order import refuse_other_order

        if self._files.key is None:
            not_ids = {name for role, name in self.columns.items() if role.kind.holds != "ids"}
            refuse_other_order(self._workspace, self._main, stack, not_ids, self.memory_limit // 2)
        room = self.memory_limit // (4 * (len(self._stacks) - 1))
        order = self._matching_rows(stack)
        return Companion(stack.origin, self._observed(stack), order, self._workspace, room)

    def _matching_rows(self, stack: Stack) -> Array | None:
        """The row of these files for each row of the main files; None if they match by position."""
        if (key := self._files.key) is None:
            return None
        from truepos._io.align.keys import join_keys
        from truepos._io.align.matching import matching_rows

        room = self.memory_limit // 16
        if self._main_keys is None:
            self._main_keys = join_keys(self._workspace, self._main, key, room)
        keys = join_keys(self._workspace, stack, key, room)
        # Where rows may lack a truth, the truth file need not hold their keys.
        partial = stack is self._truth and self._missing != "raise"
        is_long = ColumnRole("model") in self.columns
        order = matching_rows(self._main_keys, keys, 6 * room, partial=partial, repeats=is_long)
        if stack is self._stacks[-1]:
            self._main_keys = None
        return order

    def _observed(self, stack: Stack) -> Iterator[Batch]:
        for batch in stack.batches(self._missing):
            self._observe(batch.columns.items())
            yield batch

    def _observe(self, columns: Iterable[tuple[ColumnRole, Any]]) -> None:
        for role, column in columns:
            if role in self._vocabularies:
                self._vocabularies[role].see(column)

    def _infer_labels(self) -> None:
        notes = [note for stack in self._stacks for note in stack.notes]
        for vocabulary in dict.fromkeys(self._vocabularies.values()):
            vocabulary.infer()
        self.notes += [note for note in notes if note not in self.notes]

    @property
    def _typed(self) -> Callable[[Batch], Batch]:
        return partial(_with_typed_labels, self._vocabularies)

    def _shared_vocabularies(self, apart: bool) -> dict[ColumnRole, Any]:
        """A vocabulary for each label column; truth and predicted classes share one."""

        group_of = partial(vocabulary_role, apart=apart)
        kinds: dict[ColumnRole, set[str]] = {}
        for stack in self._stacks:
            for role, kind in stack.kinds():
                kinds.setdefault(group_of(role), set()).add(_ITEM_KINDS.get(kind, kind))

        def vocabulary(role: ColumnRole, found: set[str]) -> Vocabulary | IdVocabulary:
            text = "text" in found or len(found) > 1
            if ROLES[role.name].holds == "ids":
                return IdVocabulary(text=text)
            return Vocabulary(role, self._main.origin, self._declared, text=text)

        vocabularies = {group: vocabulary(group, found) for group, found in kinds.items()}
        return {
            role: vocabularies[group_of(role)] for role in self.columns if not role.holds_numbers
        }


def _columns_of_rows(table: FileTable) -> list[str]:
    """The columns, with the rows' outer fields where they all lie under a name, as `samples`."""
    fields = table.header.paths.items()
    return [*table.header.named, *(n for n, path in fields if ".".join(path[:-1]) == table.part)]


def _looks_like_matrix(inputs: Sequence[Input], tables: Sequence[FileTable], scored: bool) -> bool:
    """Whether the one file is a square of counts. Most files are ruled out by their length."""
    if tables:
        width = len(tables[0].header.named)
        small = width <= _MOST_SUSPECTED and tables[0].estimated_rows() <= max(width + 3, 6)
        # A list in a cell may be of any length, which only the file's size shows.
        if "list" in tables[0].kinds:
            small &= inputs[0].path.stat().st_size <= 16 * _MOST_SUSPECTED**2
    else:
        small = inputs[0].path.stat().st_size <= 4 * _MOST_SUSPECTED**2
    if len(inputs) > 1 or not small:
        return False
    from truepos._io.saved_matrix import looks_like_matrix

    return looks_like_matrix(inputs[0], scored)


def _matrix_error(origin: str) -> InputError:
    how = (
        f"Give it as --matrix {shlex.quote(origin)}, and name no columns"
        if on_command_line.get()
        else "Give its path as matrix, in place of data, and name no columns"
    )
    return InputError(
        f"{origin} looks like a confusion matrix, not a row for each prediction. {how}. "
        f"If each row is a prediction, list all the classes in {option('labels')}."
    )


def _with_typed_labels(vocabularies: Mapping[ColumnRole, Any], batch: Batch) -> Batch:
    columns = dict(batch.columns)
    for role, vocabulary in vocabularies.items():
        columns[role] = vocabulary.typed(columns[role])
    return Batch(columns, batch.origin, batch.row_numbers)
