"""The confusion matrix, or the matching of clusters, at a size that can be read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truepos._report.outline.blocks import Block, Grid
from truepos._report.sentences.words import amount, percent
from truepos._types import Array, Label

if TYPE_CHECKING:
    from truepos._analysis.model import ModelAnalysis

# (by default, when everything is asked for)
_MATRIX_CLASSES = (10, 60)
_PAIRS = (10, 50)
# Longer than this in all, the columns' names give way to the rows' numbers.
_HEADER_LETTERS = 48


def matrix_blocks(ev: ModelAnalysis, every: bool) -> list[Block]:
    if ev.task.kind == "clustering":
        return _matching(ev, every)
    if ev.task.kind == "multilabel" or not ev.task.has_predictions:
        return []
    classes = len(ev.labels)
    blocks: list[Block] = [_confusion(ev)] if classes <= _MATRIX_CLASSES[every] else []
    if classes > _MATRIX_CLASSES[0] or (every and classes > 2):
        blocks += _most_confused(ev, _PAIRS[every])
    return blocks


def _confusion(ev: ModelAnalysis) -> Grid:
    names = columns = [str(label) for label in ev.labels]
    if len(names) > 2 and sum(map(len, names)) > _HEADER_LETTERS:
        columns = [f"({number})" for number in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(columns, names, strict=True)]
    title = "Confusion matrix" + " (weighted)" * ev.sample.weighted
    return Grid(title, ["True \\ Predicted", *columns], _rows(names, ev.confusion.to_numpy()))


def _most_confused(ev: ModelAnalysis, most: int) -> list[Block]:
    support = dict(zip(ev.labels, ev.sample.support.tolist(), strict=True))
    rows = [
        [str(true), str(predicted), amount(weight), percent(weight / support[true])]
        for true, predicted, weight in ev.confusion.most_confused(most)
    ]
    header = ["True", "Predicted", size_name(ev), "Of the true class"]
    return [Grid("Most confused pairs", header, rows, "<<>")] if rows else []


def _matching(ev: ModelAnalysis, every: bool) -> list[Block]:
    matching, most = ev.matching, _MATRIX_CLASSES[every]
    pairs = [[str(cluster), str(label)] for cluster, label in matching.pairs.items()]
    shown = pairs if every else pairs[:most]
    notes = [f"{len(shown)} of {len(pairs):,} pairs are shown."] * (len(shown) < len(pairs))
    blocks: list[Block] = [
        Grid("Best one-to-one matching", ["Cluster", "Class"], shown, "<", notes)
    ]
    if max(len(matching.classes), len(matching.clusters)) <= most:
        header = ["Class \\ Cluster", *map(str, matching.clusters)]
        rows = _rows(matching.classes, matching.to_numpy())
        blocks.insert(0, Grid("Matching matrix", header, rows))
    return blocks


def _rows(names: Sequence[Label], table: Array) -> list[list[str]]:
    return [[str(name), *map(amount, row)] for name, row in zip(names, table.tolist(), strict=True)]


def size_name(ev: ModelAnalysis) -> str:
    return "Weight" if ev.sample.weighted else "Rows"
