"""The data that a call names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from copy import copy
from typing import Any, NamedTuple, get_args

from truepos._data.batch import Batch
from truepos._data.containers.arrays import array_batch
from truepos._data.inference.tasks import Choices
from truepos._data.roles import TruthNeed, by_role
from truepos._errors import InputError, listing, option, quote
from truepos._io import Selection, Source, open_source
from truepos._io.opening import as_files, can_be_read_again
from truepos._types import MissingPolicy

_NOT_FOR_GRADES = (
    "y_true y_pred y_score labels pos_label threshold task score_type ignore invalid label_sep "
    "extract"
)


class Request(NamedTuple):
    """Each role's values or, with `data`, the names of its columns."""

    roles: dict[str, Any]
    data: Any
    missing: MissingPolicy
    compared: bool = False
    truth_need: TruthNeed = "needed"

    @classmethod
    def of(cls, arguments: Mapping[str, Any], compared: bool = False) -> Request:
        """From the arguments of `evaluate` or `compare`."""
        roles, data, missing = by_role(arguments), arguments["data"], arguments["missing"]
        if missing not in get_args(MissingPolicy):
            ways = listing(get_args(MissingPolicy), last="or")
            raise InputError(f"{option('missing')} is {quote(missing)}. Use {ways}.")
        _refuse_clashes(arguments)
        roles, data = _with_key_placed(roles, data)
        # A forgotten column must not pass for a wish to watch the scores alone.
        watched = arguments["reference"] is not None or (data is None and roles["by"] is not None)
        need: TruthNeed = "optional" if watched and not compared else "needed"
        if arguments["y_true"] is False:
            if compared:
                raise InputError(
                    f"Models are compared by their truth or their grades. Give {option('y_true')} "
                    f"or {option('correct')}."
                )
            need = "unused"
        # Rows with no truth are marked before cleaning, which then refuses any other gap.
        return cls(roles, data, "raise" if missing == "reweight" else missing, compared, need)

    @property
    def is_frame(self) -> bool:
        """Whether the data are a frame, a dict of columns, or batches of either."""
        return self.data is not None and as_files(self.data) is None

    @property
    def can_be_read_again(self) -> bool:
        """Whether neither the data nor any of their columns is used up by one reading."""
        given = [*self.roles.values(), self.data]
        nested = (part.values() if isinstance(part, Mapping) else [part] for part in given)
        columns = [column for part in nested for column in part]
        return can_be_read_again(self.data) and not any(isinstance(c, Iterator) for c in columns)

    @property
    def is_long(self) -> bool:
        """Whether the data have a row for each case and model."""
        return self.roles["model"] is not None

    @property
    def leaves_columns_out(self) -> bool:
        """Whether the truth, or the model's output, is left to be found among the columns."""
        given = {name for name, columns in self.roles.items() if columns is not None}
        return not (given & {"truth", "correct"} and given & {"pred", "score", "correct"})

    def open(self, choices: Choices) -> AbstractContextManager[Source]:
        selection = Selection(
            compared=self.compared and not self.is_long,
            truth_need=self.truth_need,
            takes_scores=not choices.clustering,
            **self.roles,
        )
        return open_source(
            self.data,
            selection,
            "reweight" if choices.meanings.reweights else self.missing,
            choices.declared,
            choices.clustering,
            choices.meanings.respells,
        )

    def batch(self) -> Batch:
        given = {name for name, values in self.roles.items() if values is not None}
        if not given & {"truth", "correct"} and (self.truth_need == "needed" or not given):
            raise InputError(
                f"There is no truth. Give the true labels as {option('y_true')}, or each row's "
                f"grade as {option('correct')}. For the share flagged alone, pass y_true=False."
            )
        return array_batch(self.roles, self.compared and not self.is_long)


def _with_key_placed(roles: dict[str, Any], data: Any) -> tuple[dict[str, Any], Any]:
    """A key matches the rows of a long table, or joins files, or does both."""
    files, key, is_long = as_files(data), roles["key"], roles["model"] is not None
    if key is None and files is not None:
        key = files.key
    if is_long and key is None:
        raise InputError(
            f"{option('model')} says whose row it is. Name the cases' id as {option('key')} too, "
            "so that the models' rows can be matched."
        )
    if roles["key"] is None and not is_long:
        return roles, data
    if files is None or not isinstance(key, str):
        if is_long:
            return roles, data
        raise InputError(
            f"{option('key')} matches the rows of a long table, or of files. Name the column that "
            f"says whose row it is as {option('model')}, or leave it out."
        )
    files = copy(files)
    if not is_long or files.truth_file is not None:
        if files.key not in (None, key) and not is_long:
            raise InputError(f"The key is both {quote(key)} and {quote(files.key)}. Give one.")
        vars(files).update(key=files.key or key)
    else:
        vars(files).update(key=None)
    return roles | {"key": key if is_long else None}, files


def _refuse_clashes(arguments: Mapping[str, Any]) -> None:
    def first_given(names: str) -> str | None:
        given = (name for name in names.split() if arguments.get(name) is not None)
        return next((name for name in given if arguments[name] is not False), None)

    if arguments["correct"] is not None and (name := first_given(_NOT_FOR_GRADES)):
        raise InputError(
            f"{option('correct')} says whether each row is right, so {option(name)} has no part. "
            "Leave one out."
        )
    reweights = arguments["missing"] == "reweight"
    if arguments.get("task") == "spans" and (
        (name := first_given("pos_label threshold")) or reweights
    ):
        clash = option(name) if name else option("missing", "reweight")
        raise InputError(f"{clash} has no meaning with {option('task', 'spans')}. Leave one out.")
    if (runs := first_given("fold repeat")) and (reweights or arguments["strata"] is not None):
        name = option("missing", "reweight") if reweights else option("strata")
        raise InputError(
            f"{name} is for one fitted model and its test set, and cannot go with {option(runs)}. "
            "Leave one out."
        )
