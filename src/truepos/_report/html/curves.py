"""The charts of scores, each with a caption that says how to read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._report.html.chart import COLOURS, Axis, Chart
from truepos._report.sentences.words import class_name
from truepos._report.series import Histogram, band_outline, largest_classes, positive_share
from truepos._types import Array

_POINTS = 200
_FEWEST_POINTS = 12
# With subjects, each limit at each point costs a pass over the rows: this many rows in all.
_ROWS_FOR_BANDS = 250_000_000
DRAWN_KEYS = ("recall", "fpr", "precision")


def threshold_table(ev: ModelAnalysis, keys: Sequence[str], bands: bool) -> ColumnTable:
    """True thresholds spread along the curve, from the highest down."""
    points = _POINTS
    if bands and (design := ev.sample.design).unit_count:
        points = min(points, max(_FEWEST_POINTS, _ROWS_FOR_BANDS // (design.length * len(keys))))
    return ev.curve("thresholds", metrics=keys, points=points, bands=bands)


def roc_chart(tables: Mapping[str, ColumnTable], subject: str) -> Chart:
    chart = Chart(
        "ROC curve",
        f"A lower threshold finds more {subject} and raises more false alarms. "
        "The nearer the top left corner, the better.",
        Axis("False alarms (false positive rate)"),
        Axis("Found (recall)"),
    )
    for (name, table), colour in zip(tables.items(), COLOURS, strict=False):
        if "fpr_low" in table.columns:
            chart.draw(*band_outline(table, "fpr", "recall", sideways=True), colour, style="band")
        # Above the highest score nothing is flagged, which is the corner.
        corner = 0 * (table["fpr"][0] + table["recall"][0])
        chart.draw(
            np.append(corner, table["fpr"]), np.append(corner, table["recall"]), colour, name
        )
    chart.draw([0, 1], [0, 1], "soft", "Guessing", "guide")
    return chart


def precision_chart(
    tables: Mapping[str, ColumnTable], subject: str, prevalence: float | None
) -> Chart:
    chart = Chart(
        "Precision-recall curve",
        f"How often a flag is right, as more {subject} are found. "
        "The nearer the top right corner, the better.",
        Axis("Found (recall)"),
        Axis("Flags that are right (precision)"),
    )
    for (name, table), colour in zip(tables.items(), COLOURS, strict=False):
        steps = _as_steps(table)
        if "precision_low" in steps.columns:
            chart.draw(*band_outline(steps, "recall", "precision"), colour, style="band")
        chart.draw(steps["recall"], steps["precision"], colour, name)
    if prevalence is not None:
        chart.draw([0, 1], [prevalence] * 2, "soft", "Guessing", "guide")
    return chart


def distribution_chart(ev: ModelAnalysis, bins: Histogram) -> Chart:
    tallest = max(bins.positives.max(), bins.negatives.max())
    chart = Chart(
        "Scores of each class",
        "Rows at or right of the threshold are flagged. The less the two shapes overlap, the "
        "better." + " Infinite scores are counted at the ends." * bins.has_infinite,
        _score_axis("Score", bins),
        Axis("Share of the class", 0, min(1, 1.05 * tallest)),
    )
    sides = bins.positives, bins.negatives
    for shares, name, colour in zip(sides, _class_names(ev), COLOURS, strict=False):
        heights = np.concatenate([[0], np.repeat(shares, 2), [0]])
        chart.draw(np.repeat(bins.edges, 2), heights, colour, name, "area")
    return chart


def trade_off_chart(table: ColumnTable, bins: Histogram) -> Chart:
    chart = Chart(
        "The trade-off",
        "What each threshold gives. Raising it finds fewer, and raises fewer false alarms.",
        _score_axis("Threshold", bins),
        Axis("Value"),
    )
    for key, colour in zip(("recall", "specificity", "precision"), COLOURS, strict=False):
        chart.draw(*_by_threshold(table, key), colour, key.capitalize())
    return chart


def class_charts(ev: ModelAnalysis) -> list[Chart]:
    """The largest classes, each against the rest."""
    tables = {
        str(label): threshold_table(ev.of_class(ev.labels.index(label)), DRAWN_KEYS, bands=False)
        for label in largest_classes(ev, len(COLOURS))
    }
    subject = "rows of a class"
    charts = [roc_chart(tables, subject), precision_chart(tables, subject, None)]
    if ev.task.kind != "multilabel" and not ev.task.improper:
        charts.append(calibration_chart(ev))
    return charts


def gain_chart(table: ColumnTable, subject: str) -> Chart:
    chart = Chart(
        "Gain",
        f"Checking rows from the highest score down finds this share of the {subject}.",
        Axis("Rows checked"),
        Axis("Found (recall)"),
    )
    checked, found = np.append(0, table["flagged_share"]), np.append(0, table["recall"])
    chart.draw(checked, found, COLOURS[0], "Model")
    chart.draw([0, 1], [0, 1], "soft", "At random", "guide")
    return chart


def separation_chart(ev: ModelAnalysis, table: ColumnTable, bins: Histogram) -> Chart:
    chart = Chart(
        "Separation (KS)",
        "How much of each class a threshold flags. The widest gap between the lines is the KS "
        "statistic; the wider, the better.",
        _score_axis("Threshold", bins),
        Axis("Share flagged"),
    )
    for key, name, colour in zip(("recall", "fpr"), _class_names(ev), COLOURS, strict=False):
        chart.draw(*_by_threshold(table, key), colour, name)
    return chart


def calibration_chart(ev: ModelAnalysis) -> Chart:
    table = ev.curve("calibration", bands=True)
    which = "a probability" if ev.pos_label is not None else "the top class's probability"
    chart = Chart(
        "Calibration",
        f"Can {which} be taken at its word? On the dashed line, 70% comes true 70% of the time.",
        Axis("Probability given"),
        Axis("Came true"),
    )
    given, observed = table["mean_score"], table["observed"]
    ends = np.column_stack([table["observed_low"], table["observed_high"], given * np.nan])
    chart.draw(np.repeat(given, 3), ends.ravel(), COLOURS[0], style="whisker")
    for point in zip(given.tolist(), observed.tolist(), strict=True):
        chart.mark(*point, COLOURS[0], "Rows with like scores")
    chart.draw([0, 1], [0, 1], "soft", "Perfect", "guide")
    return chart


def benefit_chart(ev: ModelAnalysis) -> Chart:
    table = ev.curve("net_benefit")
    top = 1.05 * positive_share(ev) or 1.0
    chart = Chart(
        "Net benefit",
        "True finds less the harm of false alarms, for someone who would act at each risk. "
        "The highest line is the best course; what lies far below zero is left off.",
        Axis("Risk worth acting on"),
        Axis("Net finds, of all rows", -top / 5, top),
    )
    for column, colour, name in (
        ("net_benefit", COLOURS[0], "Model"),
        ("treat_all", COLOURS[1], "Act on all"),
    ):
        inside = np.where(table[column] >= chart.y.low, table[column], np.nan)
        chart.draw(table["threshold"], inside, colour, name)
    chart.draw([0, 1], [0, 0], "soft", "Act on none", "guide")
    return chart


def _score_axis(title: str, bins: Histogram) -> Axis:
    low, high = float(bins.edges[0]), float(bins.edges[-1])
    # Probabilities that span most of their range get all of it.
    ends = (0.0, 1.0) if 0 <= low < 0.2 and 0.8 < high <= 1 else (low, high)
    return Axis(title, *ends, in_percent=False)


def _class_names(ev: ModelAnalysis) -> list[str]:
    """The positive class first."""
    places = (1, 0) if ev.task.positive else (0, 1)
    return [f"Truly {class_name(ev, place)}" for place in places]


def _by_threshold(table: ColumnTable, key: str) -> tuple[Array, Array]:
    """As steps: a threshold between two scores acts as the higher one."""
    return np.append(np.repeat(table["threshold"], 2)[1:], -np.inf), np.repeat(table[key], 2)


def _as_steps(table: ColumnTable) -> ColumnTable:
    """Each precision holds from the recall before it up to its own."""
    heights = {name: np.repeat(table[name], 2) for name in table if name.startswith("precision")}
    return ColumnTable({"recall": np.append(0, np.repeat(table["recall"], 2)[:-1]), **heights})
