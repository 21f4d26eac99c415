"""The release gate: results held to requirements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import isfinite
from typing import Any, TypeVar

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.interval_warnings import interval_warnings
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.requirement import Requirement, parse_all
from truepos._errors import InputError, quote
from truepos._message import Message, Note
from truepos._stats.estimate import Estimate

Result = TypeVar("Result", ModelAnalysis, ComparisonAnalysis)


@dataclass(frozen=True)
class Check:
    """One requirement in one place. `reason` says why the value is undefined or infinite."""

    requirement: str
    where: str
    value: float
    passed: bool
    reason: str | None


@dataclass(frozen=True)
class GateResult:
    """Every requirement in every place that it applies."""

    checks: list[Check]
    notes: Sequence[Note]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def check_evaluation(ev: ModelAnalysis, given: str | Sequence[str]) -> GateResult:
    slices = {column: list(parts) for column, parts in ev.slices.items()}
    requirements = parse_all(given, list(ev.per_class), slices)
    checks = [check for wanted in requirements for check in _checks_of(ev, wanted)]
    notes = [note for wanted in requirements for note in _range_notes(wanted, *wanted.metric.range)]
    notes += _rough_limits(ev, requirements)
    return GateResult(checks, notes + _unsliced_notes(requirements, list(slices)))


def check_comparison(diff: ComparisonAnalysis, given: str | Sequence[str]) -> GateResult:
    checks, notes = [], []
    slices = {column: list(parts) for column, parts in diff.slices.items()}
    requirements = parse_all(given, diff.models[diff.baseline].labels, slices)
    for wanted in requirements:
        span = wanted.metric.range[1] - wanted.metric.range[0]
        notes += _range_notes(wanted, *((0, 1) if "pvalue" in wanted.field else (-span, span)))
        for (place, part), (where, label) in product(_parts(diff, wanted), _classes(wanted)):
            own = part if label is None else part.per_class[label]
            for name in diff:
                names = [f"{name} − {diff.baseline}", *place, *where]
                checks.append(_check(wanted, names, own[name][wanted.metric]))
    notes += _rough_limits(diff.models[diff.baseline], requirements)
    return GateResult(checks, notes + _unsliced_notes(requirements, list(slices)))


def _checks_of(ev: ModelAnalysis, wanted: Requirement) -> Iterator[Check]:
    if "pvalue" in wanted.field:
        raise InputError(
            f"{quote(wanted.text)} needs two models: only a difference has a p-value. Use .low "
            "or .high, or compare."
        )
    for place, part in _parts(ev, wanted):
        for where, label in _classes(wanted):
            own = part if label is None else part.per_class[label]
            yield _check(wanted, [*place, *where], own[wanted.metric])


def _parts(whole: Result, wanted: Requirement) -> list[tuple[list[str], Result]]:
    parts = [([f"{c} = {value}"], whole.slices[c][value]) for c, value in wanted.slices or ()]
    return parts or [([], whole)]


def _classes(wanted: Requirement) -> list[tuple[list[str], Any]]:
    return [([f"class = {label}"], label) for label in wanted.classes or ()] or [([], None)]


def _check(wanted: Requirement, where: list[str], estimate: Estimate) -> Check:
    value = float(getattr(estimate, wanted.field))
    reason = None if isfinite(value) else estimate.reason
    return Check(wanted.text, ", ".join(where), value, wanted.met_by(value), reason)


def _rough_limits(ev: ModelAnalysis, requirements: list[Requirement]) -> list[Message]:
    """The warnings of the rows behind each limit or p-value that is checked."""
    parts = {
        ", ".join(where): part
        for wanted in requirements
        if wanted.field.endswith(("low", "high")) or "pvalue" in wanted.field
        for where, part in _parts(ev, wanted)
    }
    places: dict[str, list[tuple[str, Message]]] = {}
    for where, part in parts.items():
        for warning in interval_warnings(part):
            places.setdefault(warning.code + " of slices" * bool(where), []).append(
                (where, warning)
            )
    # Of the slices that share a warning, the first stands for the rest.
    return [
        Message("rough_in_slices", where=where, warning=warning, others=len(others))
        if where
        else warning
        for (where, warning), *others in places.values()
    ]


def _unsliced_notes(requirements: list[Requirement], columns: list[str]) -> list[Message]:
    whole = [wanted.text for wanted in requirements if wanted.slices is None]
    if not (columns and whole):
        return []
    return [Message("unsliced_requirements", requirements=tuple(whole), column=columns[0])]


def _range_notes(wanted: Requirement, lowest: float, highest: float) -> list[Message]:
    if lowest <= wanted.bound <= highest:
        return []
    return [Message("bound_out_of_range", requirement=wanted.text, lowest=lowest, highest=highest)]
