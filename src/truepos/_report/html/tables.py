"""The tables by class and by slice, bounded in size and time, saying what they leave out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truepos._analysis import keys
from truepos._analysis.model import ModelAnalysis
from truepos._errors import plural
from truepos._report.html.marks import Mark, mark_of, sort_key
from truepos._report.outline.matrix import size_name
from truepos._report.sentences.words import amount
from truepos._types import Label
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

_MOST_CLASSES = 1000
_MOST_SLICES = 400
_FEWEST_ROWS = 10
# A class's score figures, and with subjects its rates too, cost passes over all rows.
_ROWS_FOR_CLASSES = 4_000_000
_MOST_SCORED_CLASSES = 200
_ELSEWHERE = "The JSON report has them all."


class Row(NamedTuple):
    label: Label
    size: str
    sort: str
    marks: list[Mark]


@dataclass(frozen=True)
class Breakdown:
    name: str
    size_name: str
    metrics: list[Metric]
    rows: list[Row]
    remark: str
    overall: Row | None = None


def by_class(ev: ModelAnalysis, asked: Sequence[str]) -> Breakdown | None:
    if ev.task.kind == "clustering" or (ev.pos_label is not None):
        return None
    sample, count, remarks = ev.sample, len(ev.labels), []
    wanted = keys.class_keys(ev.task)
    affordable = max(_FEWEST_ROWS, _ROWS_FOR_CLASSES // (ev.rows or 1))
    rates = [key for key in wanted if not find(key).needs_scores]
    if rates and rates != wanted and count > min(affordable, _MOST_SCORED_CLASSES):
        wanted = rates
        remarks.append(f"Each class's score figures are left out at this size. {_ELSEWHERE}")
    wanted = list(dict.fromkeys([*wanted, *asked]))
    most = _MOST_CLASSES if rates and not sample.design.unit_count else affordable
    most, places = min(most, _MOST_CLASSES), np.arange(count)
    if count > most:
        size, order = "most rows", sample.support
        if rates:
            size, order = "most mistakes", sample.outcomes.fp + sample.outcomes.fn
        places = np.sort(np.argsort(-order, kind="stable")[:most])
        remarks.append(f"Shown: the {most:,} of {count:,} with the {size}. {_ELSEWHERE}")
    support = sample.support
    # Not `per_class`, which would keep every class's sorted scores at once.
    rows = [_row(ev.labels[p], support[p].item(), ev.of_class(p), wanted) for p in places.tolist()]
    name = "Label" if ev.task.kind == "multilabel" else "Class"
    return Breakdown(name, size_name(ev), [*map(find, wanted)], rows, " ".join(remarks))


def by_slice(ev: ModelAnalysis, wanted: Sequence[str]) -> list[Breakdown]:
    most = max(_FEWEST_ROWS, _MOST_SLICES // max(len(ev.slices), 1))
    tables = []
    for column, parts in ev.slices.items():
        sizes = {value: part.rows or 0 for value, part in parts.items()}
        shown = set(sorted(sizes, key=sizes.__getitem__, reverse=True)[:most])
        rows = [
            _row(value, sizes[value], parts[value], wanted) for value in parts if value in shown
        ]
        remark = f"Shown: the {most:,} largest of {plural(len(parts), 'value')}. {_ELSEWHERE}"
        overall = _row("All rows", ev.rows or 0, ev, wanted)
        remark *= len(parts) > most
        tables.append(Breakdown(column, "Rows", [*map(find, wanted)], rows, remark, overall))
    return tables


def _row(label: Label, size: float, ev: ModelAnalysis, wanted: Sequence[str]) -> Row:
    return Row(label, amount(size), sort_key(size), [mark_of(ev, key) for key in wanted])
