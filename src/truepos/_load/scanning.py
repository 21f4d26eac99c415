"""The first pass: cleans batches, and gathers what is known of all the rows."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from truepos._data.batch import Batch
from truepos._data.clean import (
    CleanBatch,
    check_largest_weight,
    check_total_count,
    clean,
    no_rows_error,
    rows_behind,
)
from truepos._data.faults import Fault, FaultyRows, in_file
from truepos._data.inference.misread_labels import advice_on_empty_cells
from truepos._data.inference.tasks import Choices
from truepos._data.profile import DataProfile
from truepos._data.roles import ColumnRole, model_names, paired_models
from truepos._data.rows import LABELLED
from truepos._errors import InputError, option, plural
from truepos._limits import MAX_CLASSES
from truepos._load.emptied import GROUP_ROLES, Groups, groups_in
from truepos._load.preparing import prepared
from truepos._load.selective_labels import Outputs, unlabelled_outputs
from truepos._load.unanswered import Unanswered
from truepos._load.unlabelled_rows import (
    are_kept_when_dropped,
    dropping_thins_strata,
    marked,
    thinned_strata_refusal,
    with_advice_to_reweight,
)
from truepos._types import MissingPolicy

# Cleaning turns these into each row's weight.
_AMOUNTS = ("weight", "counts")


@dataclass
class Scan:
    """What some batches showed. Scans add up."""

    # The rows that are kept: as they are stored, and as their counts make them.
    length: int = 0
    rows: int = 0
    dropped: int = 0
    weightless: int = 0
    ignored: int = 0
    # The rows that came in, kept or not.
    given: int = 0
    fault: Fault | None = None
    # By the model's name; None is the one model of an evaluation.
    profiles: dict[str | None, DataProfile] = field(default_factory=dict)
    # What messages call the column in each role, as it was given.
    names: dict[ColumnRole, str] = field(default_factory=dict)
    largest_weight: float = 0.0
    # Those of the dropped rows that lack only a truth, and are kept for the table of slices.
    set_aside: int = 0
    # The slices, folds and classes of the batches that lost rows.
    thinned_groups: Groups = field(default_factory=dict)
    unanswered: Unanswered = field(default_factory=Unanswered)
    # What the models say of the rows that were dropped for having no truth.
    unlabelled: Outputs = field(default_factory=Counter)
    # Whether such rows were all that told how large their strata are.
    thins_strata: bool = False
    # Of a frame's rows as they came in; or all those rows, if it has not been worked out.
    fingerprint: int = 0
    whole: Batch | None = None

    def extend(self, later: Scan) -> None:
        if later.fault is not None:
            self.fault = later.fault if self.fault is None else self.fault.followed_by(later.fault)
        for model, profile in later.profiles.items():
            if self.profiles.setdefault(model, profile) is not profile:
                self.profiles[model].extend(profile)
        self.length += later.length
        self.rows += later.rows
        self.dropped += later.dropped
        self.set_aside += later.set_aside
        self.weightless += later.weightless
        self.given += later.given
        self.fingerprint += later.fingerprint
        self.ignored += later.ignored
        self.names |= later.names
        self.unlabelled.update(later.unlabelled)
        self.unanswered += later.unanswered
        self.thins_strata |= later.thins_strata
        self.thinned_groups |= later.thinned_groups
        self.largest_weight = max(self.largest_weight, later.largest_weight)

    def check(self, origin: str | None) -> None:
        """Raises what only all the rows together can show."""
        if self.fault is not None:
            raise self.fault.error(origin)
        check_total_count(origin, self.names.get(ColumnRole("counts"), ""), self.rows)
        check_largest_weight(origin, self.names.get(ColumnRole("weight"), ""), self.largest_weight)
        if not self.rows and self.ignored and not self.dropped:
            cause = (
                f"No rows are left: {option('ignore')} leaves out {plural(self.ignored, 'row')}."
            )
            raise InputError(in_file(origin, f"{cause} Check its values, and the truth column."))
        if self.rows == self.set_aside:
            raise no_rows_error(origin, self.dropped, self.weightless)
        if self.thins_strata:
            raise thinned_strata_refusal(origin)


def scanned(
    batch: Batch, missing: MissingPolicy, choices: Choices
) -> tuple[CleanBatch | None, Scan]:
    """The chunk to keep, if any rows are left, and what it shows."""
    given, names = len(batch), {role: column.name for role, column in batch.columns.items()}
    _refuse_too_many_scores(batch)
    if pairs := paired_models(names):
        paired = [role._replace(model=pairs.get(role.model or "", role.model)) for role in names]
        batch = replace(batch, columns=dict(zip(paired, batch.columns.values(), strict=True)))
    try:
        wanted, ignored = prepared(batch, choices)
        sets_aside = missing == "drop" and are_kept_when_dropped(wanted, choices.meanings)
        kept = marked(wanted) if sets_aside else wanted
        # Weights that overflow are refused once the largest of all is known.
        with np.errstate(over="ignore"):
            rows = clean(kept, missing, whole=False, advice=advice_on_empty_cells)
    except FaultyRows as error:
        return None, Scan(fault=with_advice_to_reweight(error.fault, batch))
    scan = Scan(
        len(rows.batch), rows.rows, rows.dropped, rows.weightless, ignored, given, names=names
    )
    if sets_aside:
        scan.set_aside = rows_behind(rows.batch, ~rows.batch.columns[LABELLED].values)
        scan.dropped += scan.set_aside
    if scan.dropped and missing == "drop":
        scan.thins_strata = dropping_thins_strata(wanted, choices.meanings)
        # A grade is missing just where the truth is, so it cannot have decided that.
        if not (graded := any(role.name == "correct" for role in names)):
            scan.unlabelled = unlabelled_outputs(wanted)
        scan.unanswered = Unanswered.of(wanted, choices.meanings, graded)
    if scan.length < given:
        scan.thinned_groups = groups_in(batch, GROUP_ROLES)
    # An ignored class is not wanted, and a count of 0 stands for no row of its class.
    lost_rows = rows.dropped or (rows.weightless and wanted.single("weight") is not None)
    if lost_rows and choices.meanings.label_sep is None and choices.meanings.task != "spans":
        scan.thinned_groups |= groups_in(wanted, ["truth"])
    batch = rows.batch
    if not rows.rows:
        return None, scan
    models: list[Any] = model_names(batch.columns) or [None]
    scan.profiles = {model: DataProfile.of(rows.of_model(model)) for model in models}
    if (weights := batch.single("weight")) is not None:
        scan.largest_weight = float(weights.values.max())
    columns = {role: column for role, column in batch.columns.items() if role.name not in _AMOUNTS}
    return replace(rows, batch=replace(batch, columns=columns)), scan


def _refuse_too_many_scores(batch: Batch) -> None:
    for role, column in batch.columns.items():
        if (
            role.name == "score"
            and column.values.ndim == 2
            and (width := column.values.shape[1]) > MAX_CLASSES
        ):
            cause = (
                f"{column.name} has {width:,} scores in a row; the limit is {MAX_CLASSES:,} "
                "classes. Check that it has a row for each case, and a column for each class."
            )
            raise InputError(in_file(batch.origin, cause))
