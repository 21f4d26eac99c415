"""Files as a source of batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from truepos._data.batch import Batch
from truepos._data.excerpts import Stretch
from truepos._data.joining import join_batches
from truepos._data.roles import ROLES, ColumnRole
from truepos._data.spelling import tidy
from truepos._io.cells import CellCheck
from truepos._io.files import STANDARD_INPUT, Files, expand
from truepos._io.formats import open_table
from truepos._io.ids import IdVocabulary
from truepos._io.ledger import Ledger
from truepos._io.partitions import Partition, PartitionProfile
from truepos._io.replay import Replay
from truepos._io.selection import Selection, resolve
from truepos._io.source import Source
from truepos._io.stack import Stack
from truepos._io.truth_file import truth_order, with_truth
from truepos._io.vocabulary import Vocabulary
from truepos._io.workspace import Workspace
from truepos._types import Array, Label, MissingPolicy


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
        self._declared = {tidy(str(label)) for label in labels}
        self._held: Replay | None = None
        self._partition_count = 0
        truth_paths = expand([] if files.truth_file is None else [files.truth_file])
        main_paths = expand(files.paths, skipping=truth_paths)
        main, truth = (
            [open_table(workspace, path, files, self._declared) for path in paths]
            for paths in (main_paths, truth_paths)
        )
        self.headers = [tables[0].header for tables in (main, truth) if tables]
        self.columns, from_truth_file, self.notes = resolve(
            selection, main[0].header, truth[0].header if truth else None, files.key
        )
        self.notes += [note for table in main + truth for note in table.notes]
        columns = self.columns
        ours = {role: name for role, name in columns.items() if role not in from_truth_file}
        theirs = {role: name for role, name in columns.items() if role in from_truth_file}
        self._main = Stack(main, ours)
        self._truth = Stack(truth, theirs, is_truth_file=True) if truth else None
        self.origin = self._main.origin
        self.paths = tuple(path for path in main_paths + truth_paths if path != STANDARD_INPUT)
        self._files, self.memory_limit = files, files.memory_limit
        self.may_hold_matrix = any(kind == "list" for _, kind in self._main.kinds())
        self._vocabularies = self._shared_vocabularies(clustering or raw, raw)

    def estimated_rows(self) -> int | None:
        return self._held.rows if self._held else self._main.estimated_rows()

    def batches(self) -> Iterator[Batch]:
        if any(vocabulary.text for vocabulary in self._vocabularies.values()):
            # The last row can change the labels' type, so parsed batches wait until then.
            if self._held is None:
                self._held = Replay(self._untyped(), self._workspace, self.memory_limit // 8)
            return map(self._typed, self._held)
        return map(self._typed, self._untyped())

    def read(self) -> Batch:
        untyped = self._held or self._untyped()
        whole = join_batches(untyped, self.estimated_rows())
        return self._typed(replace(whole, origin=self.origin))

    def stretches(
        self, names: Sequence[str], indices: Array | None, as_written: bool
    ) -> Iterator[Stretch]:
        from truepos._io.excerpts import stack_stretches, with_truth_columns

        ours = [name for name in names if name in self.headers[0].names]
        main = stack_stretches(self._main, ours, as_written)
        if self._truth is None or len(ours) == len(names):
            return main
        truth = stack_stretches(self._truth, [n for n in names if n not in ours], as_written)
        order = truth_order(self._workspace, self._main, self._truth, self._files)
        return with_truth_columns(main, truth, order, indices)

    def partitions(self, rows: int) -> list[Partition]:
        """The files for others to read, cut into parts of this many rows where a format can be."""
        partitions = []
        stack = self._main
        for path, table, wanted in zip(self.paths, stack.tables, stack.wanted, strict=True):
            reading = table.origin, self._files, wanted, self._declared, self._missing
            resolved = str(Path(path).resolve())
            partitions += [Partition(resolved, *reading, part) for part in table.split(rows)]
        self._partition_count = len(partitions)
        return partitions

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
            self._observe(profile.columns)
        self._main.finish(check, ledger)
        self.counted_rows = ledger.rows
        self._infer_labels()
        return self._typed

    def _untyped(self) -> Iterator[Batch]:
        """Reads the files, and types the labels after the last row."""
        if self._truth is None:
            batches = self._observed(self._main)
        else:
            stacks = self._main, self._truth
            batches = with_truth(self._workspace, *stacks, self._files, self._observed)
        rows = 0
        for batch in self._reporting(batches):
            rows += len(batch)
            yield batch
        self.counted_rows = rows
        self._infer_labels()

    def _observed(self, stack: Stack) -> Iterator[Batch]:
        for batch in stack.batches(self._missing):
            self._observe(batch.columns.items())
            yield batch

    def _observe(self, columns: Iterable[tuple[ColumnRole, Any]]) -> None:
        for role, column in columns:
            if role in self._vocabularies:
                self._vocabularies[role].see(column)

    def _infer_labels(self) -> None:
        notes = [note for stack in (self._main, self._truth) if stack for note in stack.notes]
        for vocabulary in dict.fromkeys(self._vocabularies.values()):
            notes += vocabulary.infer()
        self.notes += [note for note in notes if note not in self.notes]

    @property
    def _typed(self) -> Callable[[Batch], Batch]:
        return partial(_with_typed_labels, self._vocabularies)

    def _shared_vocabularies(self, apart: bool, raw: bool) -> dict[ColumnRole, Any]:
        """A vocabulary for each label column; truth and predicted classes share one."""

        def group_of(role: ColumnRole) -> ColumnRole:
            return ColumnRole("truth") if role.holds_classes and not apart else role

        kinds: dict[ColumnRole, set[str]] = {}
        for stack in filter(None, (self._main, self._truth)):
            for role, kind in stack.kinds():
                kinds.setdefault(group_of(role), set()).add(kind)

        def vocabulary(role: ColumnRole, found: set[str]) -> Vocabulary | IdVocabulary:
            text = "text" in found or len(found) > 1
            if ROLES[role.name].holds == "ids":
                return IdVocabulary(text=text)
            return Vocabulary(
                role, self._main.origin, self._declared, text=text, raw=raw and role.holds_classes
            )

        vocabularies = {group: vocabulary(group, found) for group, found in kinds.items()}
        return {
            role: vocabularies[group_of(role)] for role in self.columns if not role.holds_numbers
        }


def _with_typed_labels(vocabularies: Mapping[ColumnRole, Any], batch: Batch) -> Batch:
    columns = dict(batch.columns)
    for role, vocabulary in vocabularies.items():
        columns[role] = vocabulary.typed(columns[role])
    return Batch(columns, batch.origin, batch.row_numbers)
