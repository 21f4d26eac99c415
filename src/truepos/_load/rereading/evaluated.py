"""Remembers the data that were evaluated, and opens them again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from truepos._data.batch import Batch
from truepos._data.containers.excerpts import Stretch
from truepos._data.inference.tasks import Choices
from truepos._errors import InputError, option, plural
from truepos._io import Source
from truepos._io.files import all_paths, expand, is_pipe
from truepos._io.opening import as_files, can_be_read_again, is_for_dask
from truepos._load.request import Request
from truepos._load.rereading.fingerprints import MODULUS, fingerprint
from truepos._load.rereading.stamps import Stamps, anchored, refuse_changed, stamps_of
from truepos._types import Array


class ModelRows(NamedTuple):
    """Where a model's rows lie in a long table, counted from 0."""

    # The first model's row for each case. These rise, and the samples are numbered by them.
    first: Array
    # This model's row for the same case.
    same_case: Array


@dataclass(frozen=True, eq=False)
class Rereading:
    request: Request | None = None
    choices: Choices | None = None
    # Whether `data=` names files, whose rows are numbered from 1.
    from_files: bool = False
    # False for arrays, and for data that one reading uses up.
    has_columns: bool = False
    stamps: Stamps = field(default_factory=dict)
    # How many rows the data had, with those that were left out.
    length: int = 0
    # Of a frame's evaluated columns. A batch stands for its fingerprint until that is needed.
    fingerprint: int | Batch | None = None
    # The pandas index of the rows, if they had one, and what a message calls its owner.
    index: tuple[str, Any] | None = None
    # In a comparison, the model whose cells are read where each model has rows of its own.
    model: str | None = None
    # Of a long table: where the rows of each model but the first lie.
    stacked: Mapping[str, ModelRows] | None = None

    @classmethod
    def of(cls, request: Request, choices: Choices) -> Rereading:
        """Made before the first reading, so that a file that changes during it shows too."""
        if request.data is None:
            return cls()
        if (files := as_files(request.data)) is None:
            return cls(request, choices, False, can_be_read_again(request.data))
        paths = all_paths(files)
        if any(map(is_pipe, paths)):
            return cls(request, choices, True, False)
        return cls(request._replace(data=anchored(files)), choices, True, True, stamps_of(paths))

    def __reduce__(self) -> tuple[Any, ...]:
        """Files are kept by name, but a frame is not copied into a pickle."""
        kept = self
        if not self.from_files:
            kept = replace(self, request=None, choices=None, has_columns=False, fingerprint=None)
        return Rereading, tuple(vars(kept).values())

    @property
    def model_rows(self) -> ModelRows | None:
        return None if self.stacked is None or self.model is None else self.stacked.get(self.model)

    @property
    def first_number(self) -> int:
        return int(self.from_files)

    @property
    def has_several_files(self) -> bool:
        """Whether a row needs its file's name to be found."""
        if self.request is None or not (self.from_files and self.has_columns):
            return False
        truth = expand(filter(None, [self.request.data.truth_file]))
        return len(self.stamps) - len(truth) > 1

    @contextmanager
    def opened(self, argument: str) -> Iterator[Source]:
        """The data with the columns of the first reading, which decide which lines are rows."""
        if self.request is None or self.choices is None:
            raise InputError(
                f"{argument} names columns, but there is no data to look them up in. Give "
                'their values, as a frame or a dict such as {"age": ages}.'
            )
        if not self.has_columns:
            raise InputError(
                f"{option(argument)} names columns of data that can be read only once. "
                "Give the data as a file or a frame."
            )
        request = self.request
        if self.from_files:
            refuse_changed(request.data, self.stamps)
        elif is_for_dask(request.data):
            parts = request.data.to_delayed()
            request = request._replace(data=(part.compute() for part in parts))
        with request.open(self.choices) as source:
            yield source

    def verified(self, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
        """The stretches of a later reading. After the last, it raises if they were other rows."""
        length = total = 0
        for stretch in stretches:
            length += stretch.length
            if stretch.evaluated is not None:
                total += fingerprint(stretch.evaluated())
            yield stretch
        if length != self.length:
            raise InputError(
                f"The data had {plural(self.length, 'row')} when they were evaluated, and now have "
                f"{length:,}. Evaluate them again."
            )
        before = self.fingerprint
        before = fingerprint(before) if isinstance(before, Batch) else before
        if before is not None and (total - before) % MODULUS:
            raise InputError(
                "The frame no longer has the rows that were evaluated, in their order, so its "
                "other columns would belong to other rows. If it was edited, evaluate it again. "
                "If it is a query whose rows have no fixed order, evaluate its result, from "
                "collect() or compute()."
            )
