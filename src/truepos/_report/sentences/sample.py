"""Findings about the rows."""

from __future__ import annotations

from truepos._message import Classes
from truepos._report.language import _, ngettext
from truepos._report.sentences.registry import finding
from truepos._report.sentences.words import (
    class_names,
    paragraph,
    percent,
)


@finding
def rows_dropped(rows: int, share: float) -> str:
    return paragraph(
        ngettext(
            "Dropped {rows:,} row ({share}) with a missing value.",
            "Dropped {rows:,} rows ({share}) with a missing value.",
            rows,
        ).format(rows=rows, share=percent(share)),
        _("The figures hold for them only if they are like the rest."),
    )


@finding
def few_units(units: int, of_class: Classes | None, count: int) -> str:
    if of_class is not None:
        opening = ngettext(
            "The {name} rows come from only {units} subject, or are worth no more, so the "
            "intervals are rough and may be too narrow.",
            "The {name} rows come from only {units} subjects, or are worth no more, so the "
            "intervals are rough and may be too narrow.",
            units,
        ).format(units=units, name=class_names(of_class))
    elif units < count:
        opening = _(
            "The {count:,} subjects differ so in size that they are worth only {units} of equal "
            "size, so the intervals are rough and may be too narrow."
        ).format(units=units, count=count)
    else:
        opening = ngettext(
            "The rows come from only {units} subject, so the intervals are rough and may be too "
            "narrow.",
            "The rows come from only {units} subjects, so the intervals are rough and may be too "
            "narrow.",
            units,
        ).format(units=units)
    return paragraph(opening, _("More subjects would help more than more rows of each."))


@finding
def small_sample(classes: Classes, rows: int, weighted: bool) -> str:
    if len(classes.labels) == 1:
        size = ngettext("only {rows} row", "only {rows} rows", rows)
    else:
        size = _("fewer than {rows} rows each")
    return (
        _(
            "The figures for {names} rest on the worth of {size}, so they are rough: go by the "
            "intervals, not the values."
        )
        if weighted
        else _(
            "The figures for {names} rest on {size}, so they are rough: go by the intervals, not "
            "the values."
        )
    ).format(names=class_names(classes), size=size.format(rows=rows))


@finding
def rare_classes(rare: int, classes: int, rows: int) -> str:
    return paragraph(
        ngettext(
            "{rare:,} of the {classes:,} classes rests on fewer than {rows} rows.",
            "{rare:,} of the {classes:,} classes rest on fewer than {rows} rows each.",
            rare,
        ).format(rare=rare, classes=classes, rows=rows),
        _(
            "A macro average counts every class alike, so it may be off by more than its interval "
            "shows. Read the weighted averages beside it, or merge the rare classes."
        ),
    )


@finding
def uneven_weights(rows: int, effective: int) -> str:
    return _(
        "The weights are uneven: the {rows:,} rows are worth {effective:,} of equal weight, and a "
        "few heavy rows can decide a figure. The intervals are rough and may be too narrow. More "
        "rows of the heavy kind would help most."
    ).format(rows=rows, effective=effective)
