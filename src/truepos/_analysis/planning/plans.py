"""How many rows a requirement needs, if the truth is as a pilot sample shows it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import isnan, nan, prod
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.gate.checking import Demands, GateResult, checked
from truepos._analysis.gate.figures import (
    Figure,
    Place,
    Subject,
    figures_at,
    first_model,
    places_of,
)
from truepos._analysis.gate.requirement import Requirement
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.planning.approximate import Power, approximate_power
from truepos._analysis.planning.simulated import simulated_power
from truepos._analysis.table import ColumnTable
from truepos._data.rows import Rows
from truepos._engine.views import reads_every_row
from truepos._errors import InputError, option, quote
from truepos._message import Message
from truepos.metrics._counts import is_total
from truepos.metrics._registry import find
from truepos.metrics._stability import psi

USUAL_POWER = 0.8
_MOST_ROWS = 10**12
# With more checks than this, simulating each one would take minutes.
_MOST_SIMULATED = 50
# A pilot of up to this many stored rows is tried at the planned size too. Others gain little.
_MOST_ENLARGED = 10_000


class Plan(NamedTuple):
    """A requirement's rows and present power. `obstacle` says why there is no number of rows."""

    rows: float = nan
    power_now: float = nan
    obstacle: Message | None = None


def plan_table(demands: Demands, power: Any) -> tuple[ColumnTable, list[Message]]:
    """A row for each requirement, and notes on what is assumed and what has no answer."""
    subject, requirements = demands.subject, demands.requirements
    if not isinstance(power, Real) or not 0 < float(power) < 1:
        raise InputError(f"{option('power')} is {quote(power)}. Give a chance such as 0.8.")
    if refusal := _refusal(subject):
        raise InputError(refusal)
    plans = [
        _plan(subject, requirement, places_of(subject, requirement, None), float(power))
        for requirement in requirements
    ]
    columns = {
        "requirement": np.array([requirement.text for requirement in requirements], object),
        "rows": np.array([plan.rows for plan in plans], np.float64),
        "power_now": np.array([plan.power_now for plan in plans]),
    }
    assumed = Message("plan_assumes", rows=subject.rows, power=float(power))
    return ColumnTable(columns), [*(plan.obstacle for plan in plans if plan.obstacle), assumed]


def checked_with_plans(demands: Demands, allow_unanswered: Any) -> GateResult:
    """The gate, with a note of how many rows would show what these are too few to show."""
    gate, (subject, requirements, baseline) = checked(demands, allow_unanswered), demands
    failed = {outcome.check.requirement for outcome in gate.failures}
    notes = []
    for requirement in requirements if failed and not _refusal(subject) else ():
        # More rows do nothing for a value, nor for the noise in a saved report.
        hopeless = requirement.part == "value" or (requirement.contrast and baseline)
        if requirement.text in failed and not hopeless:
            places = places_of(subject, requirement, baseline)
            rows = _plan(subject, requirement, places, USUAL_POWER).rows
            if rows > (subject.rows or 0):
                text = requirement.text
                notes.append(Message("cannot_tell", requirement=text, rows=rows, power=USUAL_POWER))
    return replace(gate, notes=[*notes, *gate.notes])


def rows_to_tell(diff: ComparisonAnalysis, challenger: str) -> Message | None:
    """How many rows would give a verdict on a challenger; None if no number can be given."""
    if _refusal(diff):
        return None
    metric, level = find(diff.deciding_key), 1 - diff.settings.confidence
    verdict = Requirement(metric.key, metric, None, "pvalue_holm", "<", level, None, None)
    rows = _plan(diff, verdict, [Place(challenger, None, None)], USUAL_POWER).rows
    return (
        Message("rows_to_tell", rows=rows, power=USUAL_POWER) if rows > (diff.rows or 0) else None
    )


def _refusal(subject: Subject) -> str | None:
    if not first_model(subject).task.has_truth:
        return f"A plan needs a pilot with labels. Give their truth as {option('y_true')}."
    if subject.rows is None:
        return "The matrix holds weights, and a plan needs rows. Give whole counts, in any total."
    if subject.settings.scheme is not None or subject.settings.repeats != 1:
        return (
            "A plan is for the test set of one fitted model, and folds or seeds are several. Give "
            f"each case once, as in one repeat, and leave {option('fold')} and "
            f"{option('repeat')} out."
        )
    return None


def _plan(
    subject: Subject, requirement: Requirement, places: Sequence[Place], power: float
) -> Plan:
    if reads_every_row(first_model(subject).sample, requirement.metric):
        return Plan(obstacle=_obstacle("needs_no_labels", requirement))
    figures = figures_at(subject, requirement, places)
    if obstacle := _without_power(requirement, figures):
        return Plan(obstacle=obstacle)
    power_at, is_simulated = _power_of(subject, requirement, places, figures)
    power_now = power_at(subject.rows or 0)
    if obstacle := _without_rows(requirement, figures):
        return Plan(nan, power_now, obstacle)
    rows = _fewest_rows(power_at, power)
    # An interval on few rows is lopsided in ways that fade with more, so it is made at that size.
    times = 0 if is_simulated or isnan(rows) else int(rows) // (subject.rows or 1)
    if times > 1 and (larger := _enlarged(subject, times)) is not None:
        figures = figures_at(larger, requirement, places)
        rows = _fewest_rows(_power_of(larger, requirement, places, figures)[0], power)
    if isnan(rows):
        return Plan(nan, power_now, _obstacle("nothing_to_spare", requirement))
    return Plan(rows, power_now)


def _obstacle(code: str, requirement: Requirement, **values: Any) -> Message:
    return Message(code, requirement=requirement.text, **values)


def _without_power(requirement: Requirement, figures: Sequence[Figure]) -> Message | None:
    """Why not even the present chance of passing can be given, if it cannot."""
    if is_total(requirement.metric) or requirement.metric is psi:
        return _obstacle("moves_with_the_rows", requirement)
    if requirement.fails_only_on_evidence or (requirement.part == "width" and requirement.is_floor):
        return _obstacle("easier_with_fewer_rows", requirement)
    if requirement.bound <= 0 and (requirement.reads_pvalue or requirement.part == "width"):
        return _obstacle("nothing_to_spare", requirement)
    for figure in figures:
        if isnan(figure.estimate.low) or figure.left_out:
            reason = figure.left_out or figure.estimate.reason or ""
            return _obstacle("pilot_lacks_it", requirement, where=figure.where, reason=reason)
    return None


def _without_rows(requirement: Requirement, figures: Sequence[Figure]) -> Message | None:
    """Why no number of rows is enough, if the pilot's values show that."""
    if requirement.part == "width":
        return None
    for figure in figures:
        value = figure.estimate.value
        if not (requirement.reads_pvalue or requirement.met_by(value)):
            return _obstacle("pilot_fails_it", requirement, where=figure.where, value=value)
        if value == (0 if requirement.reads_pvalue else requirement.bound):
            return _obstacle("nothing_to_spare", requirement)
    return None


def _power_of(
    subject: Subject, requirement: Requirement, places: Sequence[Place], figures: Sequence[Figure]
) -> tuple[Power, bool]:
    """The chance that every check passes, taken as independent; and whether it is simulated."""
    checks = [(subject, requirement, *check) for check in zip(places, figures, strict=True)]
    simulated = [simulated_power(*c) if len(checks) <= _MOST_SIMULATED else None for c in checks]
    powers = [
        power or approximate_power(*check) for power, check in zip(simulated, checks, strict=True)
    ]
    return lambda rows: prod(power(rows) for power in powers), all(simulated)


def _fewest_rows(power_at: Power, power: float) -> float:
    """Where the power reaches the one asked, to 0.1% of the rows, by bisection; else NaN."""
    too_few, enough = 0, 4
    while not power_at(enough) >= power:
        if enough > _MOST_ROWS:
            return nan
        too_few, enough = enough, enough * 4
    while enough - too_few > max(enough // 1000, 1):
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if power_at(middle) >= power else (middle, enough)
    return enough


def _enlarged(subject: Subject, times: int) -> Subject | None:
    """The pilot with each row there so many times; None where copies would not be new rows."""
    model = first_model(subject)
    design = model.sample.design
    plain = design.has_independent_rows and not (design.weighted or model.tunings)
    if not plain or design.length > _MOST_ENLARGED:
        return None
    if isinstance(subject, ComparisonAnalysis):
        return subject.view(partial(_repeated, times))
    return _repeated(times, subject)


def _repeated(times: int, model: ModelAnalysis) -> ModelAnalysis:
    def repeated(rows: Rows) -> Rows:
        counts = np.full(len(rows), times) if rows.weights is None else rows.weights * times
        return replace(rows, weights=counts, counts=counts)

    sample = replace(model.sample.changed(repeated, model.task), rows=(model.rows or 0) * times)
    return ModelAnalysis(sample, model.settings, model.provenance)
