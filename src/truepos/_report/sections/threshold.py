"""The threshold slider, with the matrix, figures and charts that follow it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from truepos._analysis import keys
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._data.scale import Scale
from truepos._report.charts import by_score, tradeoffs
from truepos._report.charts.scene import PAGE_POINTS, Scene
from truepos._report.charts.spec import Chart, Follows, Points, Rule, Series
from truepos._report.figures import level
from truepos._report.language import _
from truepos._report.model import (
    Bar,
    Cell,
    Charts,
    Group,
    Interval,
    Section,
    Slider,
    Table,
    aside,
    lead,
)
from truepos._report.sections import confusion
from truepos._report.sections.meanings import glossed
from truepos._report.sections.request import Request
from truepos._summaries.outcomes import Outcomes
from truepos.metrics._registry import find

_KEYS = ("recall", "precision", "specificity", "npv", "accuracy", "f1", "mcc", "flagged_share")
_FEWEST_STOPS = 12
# With subjects, each limit at each stop costs a pass over the rows: this many rows in all.
_ROWS_FOR_LIMITS = 250_000_000


def has_slider(model: ModelAnalysis) -> bool:
    return model.pos_label is not None and model.task.has_scores


def section(model: ModelAnalysis, request: Request) -> Iterator[Section]:
    if not has_slider(model):
        return
    apart, predicts = confusion.has_own_section(model), model.task.has_predictions
    how = lead(
        _("A row is flagged when its score is at or below the threshold.")
        if model.task.scale is Scale.REVERSED
        else _("A row is flagged when its score is at or above the threshold."),
        _(
            "The main figures come from the model's own predictions, which may differ from any "
            "threshold here."
        )
        * apart,
        _("No threshold was given, so this one is only an example.") * (not predicts),
        _("The totals are weights.") * model.sample.weighted,
        hint=_(
            "Move the slider to try another: everything inside the frame follows it, and nothing "
            "outside does."
        ),
    )
    caution = aside(
        _(
            "The ROC and precision–recall curves are means over the folds, shaded one standard "
            "deviation either side. Away from the report's own threshold, the figures pool the "
            "folds."
        )
        if model.folds
        else _("The shading round a curve is the {level} interval of each point.").format(
            level=level(model.settings.confidence)
        ),
        _("A threshold picked by looking at these rows will do a little worse on new ones."),
        _(
            "Away from the report's own threshold, intervals are by each figure's default method, "
            "not by {method}."
        ).format(method=model.settings.method)
        * bool(model.settings.method),
    )
    is_own = predicts and not apart
    yield Section(
        "threshold",
        _("At the threshold") if is_own else _("If the scores were cut at a threshold"),
        [how, _slider(model, request), caution],
        link=_("Threshold") if apart else _("Matrix and threshold"),
    )


def _slider(model: ModelAnalysis, request: Request) -> Slider:
    asked = [key for key in keys.split(model.task, request.metrics)[0] if find(key).rate]
    shown = list(dict.fromkeys([*_KEYS, *asked]))
    wanted, points = list(dict.fromkeys([*shown, "fpr"])), PAGE_POINTS
    if (design := model.sample.design).unit_count:
        points = min(points, max(_FEWEST_STOPS, _ROWS_FOR_LIMITS // (design.length * len(wanted))))
    table = model.curve("thresholds", metrics=wanted, points=points, bands=True)
    columns, start = _stops(model, table, wanted)
    if model.task.scale is Scale.REVERSED:
        columns = {name: column[::-1] for name, column in columns.items()}
        start = len(columns["threshold"]) - 1 - start
    at = {name: column[start] for name, column in columns.items()}

    rows: list[list[Cell]] = []
    for key in shown:
        found = Interval(at[key], at[f"{key}_low"], at[f"{key}_high"], follows=key)
        rows.append([glossed(key), found, Bar(replace(found, scale=find(key).range))])
    matrix = confusion.outcome_matrix(model, [at[name] for name in Outcomes._fields])
    cards = [
        Group("card", [matrix], matrix.heat_map.title),
        Group("card", [Table("", (), rows, style="live", keys=shown)], _("Figures")),
    ]

    def marked(chart: Chart, to: Follows) -> Chart:
        name = _("Threshold")
        marker: Series = Rule(at[to.x], to, name=name, colour="ink")
        if to.y:
            x, y = [at[to.x]], [at[to.y]]
            marker = Points(x, y, marker="large", follows=to, name=name, colour="ink")
        return replace(chart, series=[*chart.series, marker])

    def charts() -> list[Chart]:
        scene = Scene(model, for_page=True, known_rates=table)
        trade_off = by_score.thresholds(scene, metrics=("recall", "specificity", "precision"))
        return [
            marked(tradeoffs.roc(scene), Follows("roc", "fpr", "recall")),
            marked(tradeoffs.pr(scene), Follows("pr", "recall", "precision")),
            marked(by_score.distribution(scene), Follows("scores", "threshold")),
            marked(trade_off, Follows("trade", "threshold")),
        ]

    at_start, moved = _("A start that balances recall and specificity"), _("Moved from the start")
    if model.threshold is not None:
        at_start = _("The report's own threshold")
        moved = _("Moved from the report's {threshold}").format(threshold=repr(model.threshold))
    return Slider(columns, start, at_start, moved, [Group("grid", cards), Charts(charts)])


def _stops(
    model: ModelAnalysis, table: ColumnTable, wanted: Sequence[str]
) -> tuple[dict[str, list[float]], int]:
    """The table's columns from the most rows flagged down, with the report's own, and the start."""
    columns = {name: table[name][::-1].tolist() for name in table}
    if model.threshold is None:
        balance = np.nan_to_num(np.add(columns["recall"], columns["specificity"]))
        return columns, int(balance.argmax())
    counts = (each[model.task.positive].item() for each in model.sample.outcomes)
    own = {"threshold": model.threshold, **dict(zip(Outcomes._fields, counts, strict=True))}
    for key in wanted:
        own |= {key: model[key].value, f"{key}_low": model[key].low, f"{key}_high": model[key].high}
    # By what is flagged, not by value: a threshold is compared in the scores' own type.
    flagged = table["tp"] + table["fp"]
    same = np.isclose(flagged, own["tp"] + own["fp"], rtol=1e-13, atol=0)
    start = int(np.count_nonzero((flagged > own["tp"] + own["fp"]) & ~same))
    for name, column in columns.items():
        column[start : start + int(same.any())] = [own[name]]
    return columns, start
