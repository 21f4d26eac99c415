"""The threshold that a search chose, and how well it meets each goal."""

from __future__ import annotations

from truepos._analysis.model import ModelAnalysis
from truepos._analysis.thresholds import COUNTS, Search
from truepos._report.figures import figure
from truepos._report.language import _
from truepos._report.model import Cell, Number, Paragraph, Section, Table
from truepos._report.sentences.words import amount, percent


def choice_section(model: ModelAnalysis, search: Search) -> Section:
    assert model.task.positive is not None
    outcomes = model.sample.outcomes.pick(model.task.positive).as_floats()
    rows: list[list[Cell]] = []
    for aim in (search.goal, *search.limits):
        shown = figure if aim.name in model and aim.name not in COUNTS else amount
        rows.append([str(aim), Number(shown(float(aim.figure(outcomes))))])
    words = (
        _("It flags {count} by weight ({share}). To use it, pass --threshold {threshold}")
        if model.sample.weighted
        else _("It flags {count} rows ({share}). To use it, pass --threshold {threshold}")
    ).format(
        count=amount(float(outcomes.flagged)),
        share=percent(model["flagged_share"].value),
        threshold=repr(model.threshold),
    )
    title = _("Threshold: {threshold}").format(threshold=repr(model.threshold))
    blocks = Paragraph(words), Table("", [_("Goal"), _("Reached")], rows)
    return Section("choice", title, blocks, is_major=True)
