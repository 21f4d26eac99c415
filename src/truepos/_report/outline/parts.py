"""The tables by class and by slice."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isnan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from truepos._analysis import keys
from truepos._errors import listing, on_command_line, quote
from truepos._report import figures
from truepos._report.outline.blocks import Block, Grid
from truepos._report.outline.heading import level
from truepos._report.outline.matrix import size_name
from truepos._report.sentences.words import amount
from truepos._types import Array, Label
from truepos.metrics._rates import f1
from truepos.metrics._registry import find

if TYPE_CHECKING:
    from truepos._analysis.model import ModelAnalysis

_MOST_ROWS = 15
_WORST_ROWS = 10
_OF_A_CLASS = ("precision", "recall", "f1", "roc_auc", "average_precision")
_OF_A_SLICE = ("recall", "precision", "roc_auc", "average_precision")


class _Part(NamedTuple):
    name: Label
    size: float
    ev: ModelAnalysis


def class_blocks(ev: ModelAnalysis, asked: Sequence[str], every: bool) -> list[Block]:
    if ev.task.kind == "clustering":
        return []
    shown = keys.class_keys(ev.task, every)
    if not every:
        usual = [key for key in _OF_A_CLASS if key in shown]
        shown = usual[: 2 if set(asked) - set(usual[:4]) else 4]
    brief = () if every else [key for key in shown[2:] if key not in asked]
    shown = list(dict.fromkeys([*shown, *asked]))
    noun, nouns = ("label", "labels") if ev.task.kind == "multilabel" else ("class", "classes")
    places: Iterable[int] = range(len(ev.labels))
    title, notes = f"By {noun}", []
    if len(ev.labels) > _MOST_ROWS and not every:
        if ev.task.has_predictions:
            key, values = "f1", f1.each(ev.sample.outcomes)[: len(ev.labels)]
        else:
            key, values = shown[0], np.array([ev.of_class(i)[shown[0]].value for i in places])
        places = _worst(key, values)
        title = f"The {_WORST_ROWS} worst of {len(ev.labels):,} {nouns}, by {key}"
        notes = [_how_to_see_all()]
    support = ev.sample.support.tolist()
    parts = (_Part(ev.labels[i], support[i], ev.of_class(i)) for i in places)
    return [_grid(title, [noun.capitalize(), size_name(ev)], parts, shown, brief, notes)]


def slice_blocks(ev: ModelAnalysis, asked: Sequence[str], every: bool) -> list[Block]:
    shown = keys.main_keys(ev.task)
    if not every:
        shown = [key for key in _OF_A_SLICE if key in shown] or shown
        # Three fit on a line, and those asked for take the place of the last.
        shown = shown[: max(1, 3 - len(set(asked) - set(shown[:2])))]
    shown = list(dict.fromkeys([*shown, *asked]))
    blocks: list[Block] = []
    for column, slices in ev.slices.items():
        parts = [_Part(value, part.rows or 0, part) for value, part in slices.items()]
        title, notes = f"By {column}", []
        if len(parts) > _MOST_ROWS and not every:
            title = f"The {_WORST_ROWS} worst of {len(parts):,} values of {column}, by {shown[0]}"
            values = np.array([part.ev[shown[0]].value for part in parts])
            parts, notes = [parts[i] for i in _worst(shown[0], values)], [_how_to_see_all()]
        blocks.append(_grid(title, [column, "Rows"], parts, shown, (), notes))
    return blocks


def _worst(key: str, values: Array) -> list[int]:
    """Undefined values come last."""
    badness = values if find(key).better == "lower" else -values
    return np.argsort(-badness, kind="stable")[:_WORST_ROWS].tolist()


def _how_to_see_all() -> str:
    return f"{'--all shows' if on_command_line.get() else 'to_dict() holds'} the rest."


def _grid(
    title: str,
    header: list[str],
    parts: Iterable[_Part],
    shown: Sequence[str],
    brief: Sequence[str],
    notes: list[str],
) -> Grid:
    """The `brief` keys go without their intervals, to keep the table on one screen."""
    rows, confidence = [], ""
    reasons: dict[tuple[str, str], list[Label]] = {}
    omissions: dict[str, list[tuple[Label, str]]] = {}
    for name, size, ev in parts:
        rows.append([str(name), amount(size)])
        for key in shown:
            found = ev[key]
            if isnan(found.value):
                reasons.setdefault((key, found.reason or ""), []).append(name)
            elif found.note:
                omissions.setdefault(key, []).append((name, found.note))
            if key in brief:
                rows[-1].append(figures.figure(found.value))
            else:
                rows[-1].append(figures.with_interval(found.value, found.low, found.high))
                confidence = f", with [{level(ev)} intervals]"
    undefined = [
        f"{key} is undefined for {listing(names, 4)}: {reason}."
        for (key, reason), names in reasons.items()
    ]
    averages = [
        f"{key} for {quote(name)} {note}."
        + (f" It leaves out classes for {len(others):,} more as well." if others else "")
        for key, ((name, note), *others) in omissions.items()
    ]
    remarks = [*undefined, *averages, *notes]
    return Grid(title + confidence, [*header, *shown], rows, "<>[", remarks)
