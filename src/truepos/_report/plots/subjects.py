"""Which models and classes a plot of scores draws, and how it words them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from truepos._analysis.curves import COLUMNS
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._errors import InputError, UnknownKeyError, listing, option, quote
from truepos._report.figures import figure, interval, places_for
from truepos._report.outline.heading import level
from truepos._report.plots.canvas import MOST_LINES, Canvas
from truepos._report.series import PALETTE, largest_classes, positive_share
from truepos._stats.estimate import Estimate
from truepos._types import Label

_POINTS = 1000
# With units, each point of a band costs a pass over the rows.
_POINTS_WITH_UNITS = 100
_MOST_BANDS = 3


class Subject(NamedTuple):
    """One score against one class. The name is ready to draw, and empty if it is the only one."""

    name: str
    ev: ModelAnalysis
    # What its line takes in place of the next colour and dashes.
    look: Mapping[str, Any] = {}

    @property
    def prevalence(self) -> float:
        return positive_share(self.ev)

    def label(self, detail: str = "") -> str:
        return ": ".join(filter(None, (self.name, detail))) or "Model"

    def label_with(self, title: str, key: str) -> str:
        return self.label(f"{title} {interval_text(self.ev[key], f'{level(self.ev)} CI ')}")

    def curve(self, kind: str, bands: bool = False, **options: Any) -> ColumnTable:
        costly = bands and self.ev.sample.design.unit_count > 0
        points = _POINTS_WITH_UNITS if costly else _POINTS
        thinning: dict[str, Any] = {"points": points} if kind in COLUMNS else {}
        return self.ev.curve(kind, bands=bands, **thinning | options)


def subjects_of(canvas: Canvas, result: Any, classes: Any) -> list[Subject]:
    """Every model, for the positive class or for each chosen one."""
    models = {"": result} if isinstance(result, ModelAnalysis) else dict(result.models)
    first = next(iter(models.values()))
    if not all(ev.task.has_scores for ev in models.values()):
        others = '"confusion" and "forest" need' if first is result else '"forest" needs'
        raise InputError(
            f"This plot needs scores. Give them as {option('y_score')}; {others} none."
        )
    names = [""] if first is result else canvas.lettering.names(models)
    if first.pos_label is not None:
        if classes is not None and chosen_classes(first, classes, 2) != [first.pos_label]:
            raise InputError(
                f"The scores are for the positive class, {quote(first.pos_label)}. "
                f"Leave {option('classes')} out."
            )
        if first.pos_label != 1:
            canvas.note(f"Positive class: {canvas.lettering.name(first.pos_label)}.")
        return list(map(Subject, names, models.values()))
    labels = _classes(canvas, first, classes, len(models))
    return [
        Subject(", ".join(filter(None, (name, class_name))), ev.per_class[label])
        for label, class_name in zip(labels, canvas.lettering.names(labels), strict=True)
        for name, ev in zip(names, models.values(), strict=True)
    ]


def chosen_classes(ev: ModelAnalysis, classes: Any, most: int) -> list[Label]:
    """The labels that `classes` names, by value or as they are printed."""
    several = isinstance(classes, Iterable) and not isinstance(classes, str)
    wanted = list(classes) if several else [classes]
    if not 0 < len(wanted) <= most:
        raise InputError(
            f"{option('classes')} names {len(wanted):,} classes. "
            f"This plot takes {'one' if most == 1 else f'from 1 to {most}'}."
        )
    known: dict[Any, Label] = {key: label for label in ev.labels for key in (str(label), label)}
    for label in wanted:
        if isinstance(label, list | dict | set) or label not in known:
            raise UnknownKeyError(
                f"There is no class {quote(label)}. The classes are {listing(ev.labels)}."
            )
    return list(dict.fromkeys(known[label] for label in wanted))


def _classes(canvas: Canvas, ev: ModelAnalysis, classes: Any, models: int) -> list[Label]:
    canvas.note("Each class against the rest.")
    if classes is not None:
        return chosen_classes(ev, classes, max(1, MOST_LINES // models))
    labels = largest_classes(ev, max(1, len(PALETTE) // models))
    if len(labels) < len(ev.labels):
        count = f"{len(labels)} " if len(labels) > 1 else ""
        canvas.note(f"The {count}largest of {len(ev.labels):,} classes.")
    return labels


def with_bands(
    canvas: Canvas, subjects: list[Subject], bands: bool | None, shape: str = "Bands"
) -> bool:
    """Unless the user says, only while they are few enough to tell apart."""
    if shown := len(subjects) <= _MOST_BANDS if bands is None else bool(bands):
        canvas.note(f"{shape} are pointwise {level(subjects[0].ev)} limits.")
    return shown


def interval_text(estimate: Estimate, prefix: str = "", signed: bool = False) -> str:
    value = figure(estimate.value, places_for(estimate.low, estimate.high), signed=signed)
    limits = interval(estimate.low, estimate.high, signed=signed)
    return f"{value} ({prefix}{limits})" if limits else value
