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
def few_units(units: int, of_class: Classes | None) -> str:
    if of_class is None:
        opening = ngettext(
            "The rows come from only {units} subject, so the intervals are rough and may be too "
            "narrow.",
            "The rows come from only {units} subjects, so the intervals are rough and may be too "
            "narrow.",
            units,
        ).format(units=units)
    else:
        opening = ngettext(
            "The {name} rows come from only {units} subject, so the intervals are rough and may "
            "be too narrow.",
            "The {name} rows come from only {units} subjects, so the intervals are rough and may "
            "be too narrow.",
            units,
        ).format(units=units, name=class_names(of_class))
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
