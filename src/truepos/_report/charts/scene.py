"""Which models and classes a chart draws, and how it words them."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.curves.by_threshold import COLUMNS
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.slices.slice_curves import slices_of
from truepos._analysis.table import ColumnTable
from truepos._errors import InputError, UnknownKeyError, listing, option, quote
from truepos._report import figures
from truepos._report.charts.spec import MOST_LINES, PALETTE, Axis
from truepos._report.language import _, ngettext
from truepos._report.names import LONGEST_NAME, told_apart
from truepos._report.sentences.words import class_name, percent
from truepos._report.shown_metrics import largest_classes

PAGE_POINTS = 200
_PLOT_POINTS = 1000
# With units, each point of a band costs a pass over the rows.
_POINTS_WITH_UNITS = 100
_MOST_BANDS = 3
_LONGEST_IN_A_PLOT = 28
# Joiners shape words in several scripts, though Python calls them unprintable.
_JOINERS = "\u200c\u200d"


@dataclass(frozen=True)
class Subject:
    """One score against one class. The name is empty if it is the only one."""

    name: str
    model: ModelAnalysis

    @property
    def prevalence(self) -> float:
        """The share of positives, which scores without predictions have too."""
        ranking = self.model.sample.ranking
        return float(ranking.positives / ranking.total)

    def label(self, detail: str = "") -> str:
        if self.name and detail:
            return _("{name}: {detail}").format(name=self.name, detail=detail)
        return self.name or detail or _("Model")


@dataclass(frozen=True)
class Scene:
    """What one chart is of, and whom it is for. It gathers the chart's notes."""

    analysis: ModelAnalysis | ComparisonAnalysis
    # The page has everyday words, and its figures stand in tables and not in the legend.
    for_page: bool = False
    # One model's rates by threshold, with their limits, where they are already at hand.
    known_rates: ColumnTable | None = None
    # What the user calls the one model, to tell it from others on the same axes.
    name: str = ""
    # A slice column, whose slices then take the place of models.
    by: str | None = None
    notes: list[str] = field(default_factory=list, init=False)

    @cached_property
    def models(self) -> Mapping[str, ModelAnalysis]:
        found = self.analysis
        if self.by is not None:
            return self._slices()
        return {"": found} if isinstance(found, ModelAnalysis) else found.models

    def _slices(self) -> dict[str, ModelAnalysis]:
        """The slices that have a curve or, of too many, the largest."""
        if not isinstance(self.analysis, ModelAnalysis):
            raise InputError(f"{option('by')} is for one model. Plot each of the models alone.")
        every = slices_of(self.analysis, self.by)
        parts = {
            f"{self.by} = {value}" if self.for_page else str(value): part
            for value, part in every.items()
            if part.task.positive is None or part.sample.support.all()
        }
        if not parts:
            raise InputError(f"No slice of {quote(self.by)} has both classes, so none has a curve.")
        self.note(_("By {column}.").format(column=self.names([self.by])[0]))
        if lacking := len(every) - len(parts):
            self.notes.append(_("Slices of one class, left out: {count:,}.").format(count=lacking))
        largest = sorted(parts, key=lambda name: -(parts[name].rows or 0))[:MOST_LINES]
        if len(largest) < len(parts):
            words = _("The {shown} largest of {count:,} slices.")
            self.notes.append(words.format(shown=len(largest), count=len(parts)))
        return {name: part for name, part in parts.items() if name in largest}

    def __post_init__(self) -> None:
        whole = self.analysis
        model = whole if isinstance(whole, ModelAnalysis) else whole.models[whole.baseline]
        if (share := model.task.prevalence) is not None:
            self.note(_("Reweighted to {share} positives.").format(share=percent(share)))

    @property
    def level(self) -> str:
        return figures.level(self.analysis.settings.confidence)

    def words(self, technical: str, everyday: str) -> str:
        return everyday if self.for_page else technical

    def caption(self, with_positive: str, by_class: str) -> str:
        """The first sentence names the `{positive}` class, where there is one."""
        model = next(iter(self.models.values()))
        if model.task.positive is None:
            return by_class
        return with_positive.format(positive=class_name(model, model.task.positive))

    def share_axis(self, technical: str, everyday: str) -> Axis:
        return Axis(self.words(technical, everyday), (0, 1), percent=self.for_page)

    def note(self, sentence: str) -> None:
        """Adds a note to a plot, which stands alone. On the page, the section says it once."""
        if not self.for_page and sentence not in self.notes:
            self.notes.append(sentence)

    def names(self, labels: Iterable[object]) -> list[str]:
        """Each label as the chart shows it. In a plot that is one short line."""
        texts = [str(label) if self.for_page else _printable(str(label)) for label in labels]
        forms = told_apart(texts, LONGEST_NAME if self.for_page else _LONGEST_IN_A_PLOT)
        return [forms[text] or '""' for text in texts]

    def label_with(self, subject: Subject, title: str, key: str) -> str:
        """The subject's name in the legend, with a metric and its interval."""
        if self.for_page:
            return subject.label()
        found = subject.model[key]
        value = figures.figure(found.value, figures.places_for(found.low, found.high))
        if not (limits := figures.interval(found.low, found.high)):
            return subject.label(f"{title} {value}")
        words = _("{metric} {value} ({level} CI {limits})")
        return subject.label(
            words.format(metric=title, value=value, level=self.level, limits=limits)
        )

    def curve(
        self, subject: Subject, kind: str, bands: bool = False, **options: Any
    ) -> ColumnTable:
        if kind in (*COLUMNS, "rejection"):
            costly = bands and not subject.model.sample.design.has_independent_rows
            usual = PAGE_POINTS if self.for_page else _PLOT_POINTS
            options["points"] = _POINTS_WITH_UNITS if costly else usual
        return subject.model.curve(kind, bands=bands, **options)

    def rates(self, subject: Subject, metrics: Sequence[Any], bands: bool = False) -> ColumnTable:
        """Count metrics at thresholds spread along the curve, from the highest down."""
        return self.known_rates or self.curve(subject, "thresholds", bands, metrics=metrics)

    def with_bands(self, subjects: Sequence[Subject], bands: bool | None, note: str) -> bool:
        """Whether to draw bands: unless the user says, only while they can be told apart."""
        if shown := len(subjects) <= _MOST_BANDS if bands is None else bool(bands):
            self.note(note.format(level=self.level))
        return shown

    def subjects(self, classes: Any = None) -> list[Subject]:
        """Every model, for the positive class or for each chosen one."""
        models = dict(self.models)
        if self.for_page:
            found = self.analysis
            ranked = found.ranked_names if isinstance(found, ComparisonAnalysis) else models
            shown = [name for name in ranked if models[name].task.ranks_rows][: len(PALETTE)]
            models = {name: model for name, model in models.items() if name in shown}
        first, alone = next(iter(models.values())), len(self.models) == 1 and not self.by
        for model in models.values():
            if model.task.two_rankings:
                raise InputError(f"This plot {model.task.no_scores}")
        if not all(model.task.has_scores for model in models.values()):
            if first.task.name in ("graded", "spans"):
                raise InputError(f'This plot {first.task.no_scores} "forest" needs none.')
            others = '"confusion" and "forest" need' if alone else '"forest" needs'
            raise InputError(
                f"This plot needs scores. Give them as {option('y_score')}; {others} none."
            )
        names = self.names(models if not alone else [self.name]) if self.name or not alone else [""]
        if first.pos_label is not None:
            if classes is not None and chosen_classes(first, classes, 2) != [first.task.positive]:
                raise InputError(
                    f"The scores are for the positive class, {quote(first.pos_label)}. "
                    f"Leave {option('classes')} out."
                )
            if first.pos_label != 1:
                (positive,) = self.names([first.pos_label])
                self.note(_("Positive class: {label}.").format(label=positive))
            return list(map(Subject, names, models.values()))
        indices = self._classes(first, classes, len(models))
        labels = self.names(first.labels[index] for index in indices)
        return [
            Subject(", ".join(filter(None, (name, label))), model.of_class(index))
            for index, label in zip(indices, labels, strict=True)
            for name, model in zip(names, models.values(), strict=True)
        ]

    def _classes(self, model: ModelAnalysis, classes: Any, models: int) -> list[int]:
        self.note(_("Each class against the rest."))
        if classes is not None:
            return chosen_classes(model, classes, max(1, MOST_LINES // models))
        indices = largest_classes(model, max(1, len(PALETTE) // models))
        if (shown := len(indices)) < len(model.labels):
            words = ngettext(
                "The largest of {count} classes.", "The {shown} largest of {count} classes.", shown
            )
            self.note(words.format(shown=shown, count=f"{len(model.labels):,}"))
        return indices


def chosen_classes(model: ModelAnalysis, classes: Any, most: int) -> list[int]:
    """The indices of the labels that `classes` names, by value or as they are printed."""
    several = isinstance(classes, Iterable) and not isinstance(classes, str)
    wanted = list(classes) if several else [classes]
    if not 0 < len(wanted) <= most:
        raise InputError(
            f"{option('classes')} names {len(wanted):,} classes. "
            f"This plot takes {'one' if most == 1 else f'from 1 to {most}'}."
        )
    known = {key: index for index, label in enumerate(model.labels) for key in (str(label), label)}
    for label in wanted:
        if isinstance(label, list | dict | set) or label not in known:
            raise UnknownKeyError(
                f"There is no class {quote(label)}. The classes are {listing(model.labels)}."
            )
    return list(dict.fromkeys(known[label] for label in wanted))


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(
        c
        if c.isprintable() or unicodedata.category(c) == "Zs" or c in _JOINERS
        else c.encode("unicode_escape").decode()
        for c in text
    )
