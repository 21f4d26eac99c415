"""The release gate. A check passes only if its figure meets the bound and leaves nothing out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, isfinite, isnan
from numbers import Real
from typing import Any, NamedTuple

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.gate import refusals
from truepos._analysis.gate.baseline import Baseline
from truepos._analysis.gate.figures import Figure, Subject, figures_at, first_model, places_of
from truepos._analysis.gate.notes import reference_notes, requirement_notes, sample_notes
from truepos._analysis.gate.requirement import Requirement, parse_all
from truepos._analysis.gate.unanswered_share import unanswered_at
from truepos._analysis.model import ModelAnalysis
from truepos._errors import InputError, option, quote
from truepos._message import Note


@dataclass(frozen=True)
class Check:
    """One requirement in one place.

    `reason` says why the value is undefined or infinite, or what the figure leaves out. For a gap
    or a ratio to a saved report, `now` is the model's figure and `baseline` the saved one.
    """

    requirement: str
    where: str
    value: float
    passed: bool
    reason: str | None
    now: float | None = None
    baseline: float | None = None


class Outcome(NamedTuple):
    """A check, with what a report shows beside it."""

    check: Check
    bound: float
    # How far a failure is from the bound, as a share of the figure's range.
    shortfall: float

    @property
    def sides(self) -> tuple[float, float] | None:
        """Against a baseline: the model's own value, and the saved one."""
        now, saved = self.check.now, self.check.baseline
        return None if now is None or saved is None else (now, saved)


@dataclass(frozen=True)
class GateResult:
    """Every requirement in every place that it applies."""

    outcomes: list[Outcome]
    notes: Sequence[Note]

    @property
    def checks(self) -> list[Check]:
        return [outcome.check for outcome in self.outcomes]

    @property
    def passed(self) -> bool:
        return all(outcome.check.passed for outcome in self.outcomes)

    @property
    def failures(self) -> list[Outcome]:
        """The checks that failed, the worst first."""
        failed = (outcome for outcome in self.outcomes if not outcome.check.passed)
        return sorted(failed, key=lambda outcome: -outcome.shortfall)


class Demands(NamedTuple):
    """Requirements that have been read, with what they are held against."""

    subject: Subject
    requirements: list[Requirement]
    baseline: Baseline | None = None


def demands_on_model(
    model: ModelAnalysis,
    given: str | Sequence[str],
    baseline: Any = None,
    cost: Mapping[str, Any] | None = None,
) -> Demands:
    if cost is not None and model.task.prices:
        raise InputError(
            "This evaluation has the prices that its threshold was chosen for, and "
            f"{option('cost')} gives a second set. Leave it out."
        )
    model = model if cost is None else model.priced(cost)
    saved = None if baseline is None else Baseline(baseline, model)
    requirements = _parsed(model, given, saved)
    for requirement in requirements:
        refusals.refuse_for_model(model, requirement, saved is not None)
    refusals.refuse_idle_options(requirements, saved is not None, cost is not None)
    return Demands(model, requirements, saved)


def demands_on_comparison(diff: ComparisonAnalysis, given: str | Sequence[str]) -> Demands:
    requirements = _parsed(diff.models[diff.baseline], given, None)
    for requirement in requirements:
        refusals.refuse_for_comparison(requirement)
    return Demands(diff, requirements)


def checked(demands: Demands, allow_unanswered: Any = 0) -> GateResult:
    if not isinstance(allow_unanswered, Real) or not 0 <= float(allow_unanswered) <= 1:
        raise InputError(
            f"{option('allow_unanswered')} is {quote(allow_unanswered)}. Give a share of the rows "
            "from 0 to 1, such as 0.01."
        )
    subject, requirements, baseline = demands
    model = first_model(subject)
    outcomes: list[Outcome] = []
    notes: list[Note] = []
    for requirement in requirements:
        places = places_of(subject, requirement, baseline)
        figures = figures_at(subject, requirement, places, baseline)
        tests = _tests_sharing_a_pvalue(subject, requirement, len(figures))
        for place, figure in zip(places, figures, strict=True):
            left_out = figure.left_out or unanswered_at(
                model, requirement, place, baseline is None, float(allow_unanswered)
            )
            outcomes.append(
                _outcome(subject, requirement, figure._replace(left_out=left_out), tests)
            )
        notes += requirement_notes(requirement, len(figures), subject is not model)
    notes += baseline.notes() if baseline else reference_notes(model, requirements)
    return GateResult(outcomes, [*notes, *sample_notes(model, requirements)])


def _parsed(
    model: ModelAnalysis, given: str | Sequence[str], baseline: Baseline | None
) -> list[Requirement]:
    """The requirements, in which "every" class or slice includes those that have gone."""
    labels = list(model.per_class)
    slices = {column: list(parts) for column, parts in model.slices.items()}
    for role, column, value in model.provenance.emptied:
        if role == "by" and column in slices and value not in slices[column]:
            slices[column].append(value)
        elif role == "truth" and labels and value not in labels:
            labels.append(value)
    if baseline is not None:
        labels += baseline.lost_labels(labels) if labels else []
        for column, value in baseline.lost_slices(slices):
            slices.setdefault(column, []).append(value)
    requirements = parse_all(given, labels, slices)
    for requirement in requirements:
        refusals.refuse_top_of_every_class(model, requirement)
    return requirements


def _tests_sharing_a_pvalue(subject: Subject, requirement: Requirement, checks: int) -> int:
    """Bonferroni's factor, for p-values of which any small one fails the requirement."""
    if not (requirement.reads_pvalue and requirement.fails_only_on_evidence):
        return 1
    assert isinstance(subject, ComparisonAnalysis)
    return checks // len(subject) if requirement.part == "pvalue_holm" else checks


def _outcome(subject: Subject, requirement: Requirement, figure: Figure, tests: int) -> Outcome:
    value = figure.read(requirement.part)
    if tests > 1:
        value = min(value * tests, 1.0)
    reason = figure.left_out if isfinite(value) else figure.estimate.reason or figure.left_out
    passed = requirement.met_by(value) and figure.left_out is None
    check = Check(requirement.text, figure.where, value, passed, reason, *figure.sides or ())
    lowest, highest = requirement.part_range(isinstance(subject, ComparisonAnalysis))
    scale = highest - lowest if isfinite(highest - lowest) else max(abs(requirement.bound), 1)
    # A figure that is not known could be anything, so no failure is worse.
    unknown = isnan(value) or figure.left_out is not None
    shortfall = inf if unknown else abs(value - requirement.bound) / scale
    return Outcome(check, requirement.bound, shortfall)
