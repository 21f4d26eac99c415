"""The figures that a requirement reads: one for each challenger, slice and class that it names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from math import isnan, nan
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.gate.baseline import Baseline
from truepos._analysis.gate.requirement import Requirement, Slice
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.omissions import left_out
from truepos._analysis.slices.gaps import comparable
from truepos._analysis.slices.slicing import Slicing
from truepos._errors import InputError, option, quote
from truepos._phrase import Phrase
from truepos._stats import two_samples
from truepos._stats.estimate import Estimate, Interval
from truepos._stats.two_samples import Figures
from truepos._types import Array, Label
from truepos.metrics._records import Metric
from truepos.metrics._stability import psi

Subject: TypeAlias = ModelAnalysis | ComparisonAnalysis
SubjectT = TypeVar("SubjectT", ModelAnalysis, ComparisonAnalysis)


class Place(NamedTuple):
    """Where a requirement applies. None stands for all the rows, or for the one model."""

    challenger: str | None
    at: Slice | None
    label: Label | None


class Figure(NamedTuple):
    """An estimate, with whatever it should have covered and does not."""

    where: str
    estimate: Estimate
    left_out: str | None = None
    # Against a baseline: the model's own value, and the saved one.
    sides: tuple[float, float] | None = None

    def read(self, part: str) -> float:
        if part == "width":
            return self.estimate.high - self.estimate.low
        return float(getattr(self.estimate, part, nan))


def first_model(subject: Subject) -> ModelAnalysis:
    """The model, or a comparison's baseline, whose rows and task stand for all."""
    return subject if isinstance(subject, ModelAnalysis) else subject.models[subject.baseline]


def places_of(subject: Subject, requirement: Requirement, baseline: Baseline | None) -> list[Place]:
    slices: list[Slice | None] = [*requirement.slices] if requirement.slices else [None]
    if requirement.metric is psi or (requirement.contrast and baseline is None):
        # A reference is always alike to itself, which shows nothing.
        slices = [at for at in slices if at not in subject.settings.reference]
    if not slices:
        raise InputError(
            f"{quote(requirement.text)} finds only the reference slice, and nothing to set against "
            "it. Give the rows of other slices too, or name one of them."
        )
    challengers = [None] if isinstance(subject, ModelAnalysis) else list(subject)
    labels: list[Label | None] = [*requirement.classes] if requirement.classes else [None]
    combined = product(slices, labels, challengers)
    return [Place(challenger, at, label) for at, label, challenger in combined]


def figures_at(
    subject: Subject,
    requirement: Requirement,
    places: Sequence[Place],
    baseline: Baseline | None = None,
) -> list[Figure]:
    """A figure for each place.

    Where any one of them may fail the requirement by bad luck, they share the chance of a false
    alarm equally (Bonferroni's inequality), which widens their limits.
    """
    if requirement.fails_only_on_evidence and not requirement.reads_pvalue and len(places) > 1:
        confidence = 1 - (1 - subject.settings.confidence) / len(places)
        subject = subject.once(_at_confidence, confidence)
    if isinstance(subject, ComparisonAnalysis):
        return [_difference(subject, requirement.metric, place) for place in places]
    return [_of_model(subject, requirement, place, baseline) for place in places]


def part_at(whole: SubjectT, at: Slice | None) -> SubjectT | None:
    """A slice, or the whole; None if the slice has no rows."""
    if at is None:
        return whole
    return whole.slices[at[0]].get(at[1]) if at[0] in whole.slices else None


def where_of(place: Place, baseline_name: str = "") -> str:
    names = []
    if place.challenger is not None:
        names.append(f"{place.challenger} − {baseline_name}")
    if place.at is not None:
        names.append(f"{place.at[0]} = {place.at[1]}")
    if place.label is not None:
        names.append(Phrase("class = {label}", label=place.label))
    if not names:
        return ""
    return reduce(lambda a, b: Phrase("{clause}, {next}", clause=a, next=b), names)


def _at_confidence(subject: Subject, confidence: float) -> Subject:
    if isinstance(subject, ComparisonAnalysis):
        return subject.view(lambda model: _model_at_confidence(model, confidence))
    return _model_at_confidence(subject, confidence)


def _model_at_confidence(model: ModelAnalysis, confidence: float) -> ModelAnalysis:
    settings = replace(model.settings, confidence=confidence)
    tunings = tuple(replace(tuning, settings=settings) for tuning in model.tunings)
    changed = ModelAnalysis(model.sample, settings, model.provenance, tunings)
    changed.task, changed.reference = model.task, model.reference
    return changed


def narrowed(whole: SubjectT, place: Place) -> SubjectT | None:
    """The place's class within its slice; None if either has no rows."""
    part = part_at(whole, place.at)
    return part if part is None or place.label is None else part.per_class.get(place.label)


def _absent(where: str) -> Figure:
    return Figure(where, Estimate(nan, Interval(), Phrase("no row of it was evaluated")))


def _difference(diff: ComparisonAnalysis, metric: Metric, place: Place) -> Figure:
    where = where_of(place, diff.baseline)
    if (part := narrowed(diff, place)) is None:
        return _absent(where)
    assert place.challenger is not None
    difference = part[place.challenger][metric]
    omissions = (left_out(part.models[name], metric) for name in (place.challenger, diff.baseline))
    return Figure(where, difference, next(filter(None, omissions), None))


def _of_model(
    model: ModelAnalysis, requirement: Requirement, place: Place, baseline: Baseline | None
) -> Figure:
    metric, where = requirement.metric, where_of(place)
    if (part := narrowed(model, place)) is None:
        return _absent(where)
    of_class = model if place.label is None else model.per_class[place.label]
    if metric is psi and place.at is not None:
        # Only the class's own slices know that class's reference.
        part = of_class.slices[place.at[0]][place.at[1]]
    if requirement.contrast is None:
        return Figure(where, _judged(part, requirement), left_out(part, metric))
    metric = comparable(of_class, metric)
    if baseline is None:
        assert place.at is not None
        return _against_slices(of_class, requirement, metric, place.at, where)
    estimate = _judged(part, requirement)
    # The two samples are taken as independent, which is cautious if they share rows.
    saved, reason = baseline.figures(metric, place.label, place.at, model.settings.confidence)
    combine = two_samples.difference if requirement.contrast == "gap" else two_samples.ratio
    figures = combine(Figures(*np.array([estimate.value, estimate.low, estimate.high])), saved)
    contrast = _contrast(requirement, figures, estimate, saved, reason)
    return Figure(where, contrast, left_out(part, metric), (estimate.value, float(saved.value)))


def _judged(model: ModelAnalysis, requirement: Requirement) -> Estimate:
    """The metric's estimate or, if a threshold was chosen on these rows, that on new ones."""
    estimate, metric = model[requirement.metric], requirement.metric
    if not model.provenance.tuning or metric.needs_scores or metric is psi:
        return estimate
    if model.on_new_data is not None and metric.key in model.on_new_data:
        return model.on_new_data[metric]
    raise InputError(
        f"{quote(requirement.text)} cannot be judged: the threshold was chosen on these rows, "
        "which flatters it, and only the positive class's count metrics over all rows have a "
        f"correction. Check it on other rows, with the chosen {option('threshold')}."
    )


def _against_slices(
    model: ModelAnalysis, requirement: Requirement, metric: Metric, at: Slice, where: str
) -> Figure:
    """A slice against the reference, or else against the other rows."""
    slicing = model.once(Slicing, at[0])
    index = slicing.once(_indices)[at[1]]
    figures = Figures(*slicing.once(_contrasts, metric, requirement.contrast)[:, index])
    other = Figures(*(figure[index] for figure in slicing.gaps(metric).other))
    reason = Phrase("the rows that it is set against give no figure, or no interval")
    slices = model.slices[at[0]]
    part = slices[at[1]]
    omission = left_out(part, metric)
    if omission is None and slicing.reference_label is not None:
        of_reference = left_out(slices[slicing.reference_label], metric)
        omission = of_reference and Phrase("in the reference, {reason}", reason=of_reference)
    return Figure(where, _contrast(requirement, figures, part[metric], other, reason), omission)


def _contrast(
    requirement: Requirement, figures: Figures, first: Estimate, second: Figures, reason: str
) -> Estimate:
    """A gap or a ratio. `reason` is what to say if the second side leaves it undefined."""
    if first.reason and isnan(first.value if requirement.part == "value" else first.low):
        reason = Phrase(first.reason)
    elif requirement.contrast == "ratio" and not np.isnan(second.value) and not second.low > 0:
        reason = Phrase("the figure that it is divided by may be 0 or less")
    value, low, high = map(float, figures)
    return Estimate(value, Interval(low, high), reason)


def _indices(slicing: Slicing) -> dict[Label, int]:
    return {value: index for index, value in enumerate(slicing.values)}


def _contrasts(slicing: Slicing, metric: Metric, contrast: str) -> Array:
    return np.array(getattr(slicing.gaps(metric), contrast))
