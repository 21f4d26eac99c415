"""The release gate: results held to requirements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import isfinite, isnan
from typing import TYPE_CHECKING, Any, NamedTuple

from truepos._errors import InputError, listing, quote
from truepos._evaluation.document import SCHEMA_VERSION
from truepos._evaluation.requirement import Requirement, parse_all
from truepos._stats.estimate import Estimate, finite

if TYPE_CHECKING:
    from truepos._evaluation.comparison import Comparison
    from truepos._evaluation.evaluation import Evaluation


class Check(NamedTuple):
    """One requirement in one place. `reason` says why the value is undefined or infinite."""

    requirement: str
    where: str
    value: float
    passed: bool
    reason: str | None


@dataclass(frozen=True)
class Gate:
    """The outcome of `check`. It is true when every requirement holds everywhere it applies."""

    checks: list[Check]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON: what is undefined or infinite is None."""
        return {
            "schema_version": SCHEMA_VERSION,
            "passed": self.passed,
            "checks": [check._asdict() | {"value": finite(check.value)} for check in self.checks],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        def line(check: Check) -> str:
            where = f" ({check.where})" if check.where else ""
            value = f"undefined: {check.reason}" if isnan(check.value) else f"{check.value:.6g}"
            return f"{'pass' if check.passed else 'FAIL'}  {check.requirement}{where}: {value}"

        return "\n".join([*map(line, self.checks), *self.notes])

    def __repr__(self) -> str:
        failed = sum(not check.passed for check in self.checks)
        return f"<Gate: {failed:,} of {len(self.checks):,} checks failed>"


def check_evaluation(ev: Evaluation, given: str | Sequence[str]) -> Gate:
    slices = {column: list(parts) for column, parts in ev.slices.items()}
    requirements = parse_all(given, list(ev.per_class), slices)
    checks = [check for wanted in requirements for check in _checks_of(ev, wanted)]
    notes = [note for wanted in requirements for note in _range_notes(wanted, *wanted.metric.range)]
    if slices and (whole := [wanted.text for wanted in requirements if wanted.slices is None]):
        notes.append(
            f"Checked on all rows together, not on each slice: {listing(whole)}. To hold every "
            f"slice to a requirement, put @{next(iter(slices))} or @* after the metric."
        )
    return Gate(checks, notes)


def check_comparison(diff: Comparison, given: str | Sequence[str]) -> Gate:
    checks, notes, of_class = [], [], cache(diff._of_class)
    for wanted in parse_all(given, diff.models[diff.baseline].labels, {}):
        span = wanted.metric.range[1] - wanted.metric.range[0]
        notes += _range_notes(wanted, *((0, 1) if "pvalue" in wanted.field else (-span, span)))
        for where, label in _classes(wanted):
            own = diff if label is None else of_class(label)
            checks += [
                _check(wanted, [f"{name} − {diff.baseline}", *where], own[name][wanted.metric])
                for name in diff
            ]
    return Gate(checks, notes)


def _checks_of(ev: Evaluation, wanted: Requirement) -> Iterator[Check]:
    if "pvalue" in wanted.field:
        raise InputError(
            f"{quote(wanted.text)} needs two models: only a difference has a p-value. Use .low "
            "or .high, or compare."
        )
    parts = [([f"{c} = {value}"], ev.slices[c][value]) for c, value in wanted.slices or ()]
    for place, part in parts or [([], ev)]:
        for where, label in _classes(wanted):
            own = part if label is None else part.per_class[label]
            yield _check(wanted, [*place, *where], own[wanted.metric])


def _classes(wanted: Requirement) -> list[tuple[list[str], Any]]:
    return [([f"class = {label}"], label) for label in wanted.classes or ()] or [([], None)]


def _check(wanted: Requirement, where: list[str], estimate: Estimate) -> Check:
    value = float(getattr(estimate, wanted.field))
    reason = None if isfinite(value) else estimate.reason
    return Check(wanted.text, ", ".join(where), value, wanted.met_by(value), reason)


def _range_notes(wanted: Requirement, lowest: float, highest: float) -> list[str]:
    if lowest <= wanted.bound <= highest:
        return []
    return [
        f"{quote(wanted.text)} is decided whatever the model, as the figure runs from {lowest:g} "
        f"to {highest:g}. For a percentage, add a % sign."
    ]
