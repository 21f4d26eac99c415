"""Matrices as shaded tables, and the commonest mistakes."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

from truepos._analysis.model import ModelAnalysis
from truepos._errors import InputError
from truepos._report.sentences.words import amount, percent
from truepos._report.series import CellGrid, confusion_grid, matching_grid
from truepos._types import Label

_SHOWN_CLASSES = 16
# Up to here the whole matrix is offered too, folded away.
_FOLDED_CLASSES = 100
_ROOMY_CLASSES = 8
_UPRIGHT_LETTERS = 3
_SHADES = 8
# (with few classes, with many)
_PAIRS = (6, 15)
_EXAMPLES = 4

OUTCOME_NAMES = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "cleared"}


class Cell(NamedTuple):
    amount: str
    share: str
    style: str
    # Which of the four outcomes it is, where there is a positive class.
    outcome: str | None = None


@dataclass(frozen=True)
class Matrix:
    across: str
    columns: list[Label]
    rows: list[tuple[Label, list[Cell]]]
    style: str
    # Whether a last column holds the rows' totals in the columns that are left out.
    has_rest: bool = False
    remark: str = ""

    @property
    def has_long_names(self) -> bool:
        return any(len(str(label)) > _UPRIGHT_LETTERS for label in self.columns)


class Mistake(NamedTuple):
    true: Label
    predicted: Label
    cell: Cell
    examples: str


def cell(weight: float, row_total: float, kind: str, outcome: str | None = None) -> Cell:
    """Shaded by the root of its share of the true class, so that small mistakes still show."""
    share = weight / row_total if row_total else 0
    shade = f"s{min(ceil(_SHADES * sqrt(share)), _SHADES)}" if share else ""
    return Cell(
        amount(weight), percent(share) if row_total else "–", f"{kind} {shade}".strip(), outcome
    )


def outcome_cells(tp: float, fp: float, fn: float, tn: float) -> list[list[Cell]]:
    """The positive class's row, then the negative's; the columns likewise."""
    return [
        [cell(tp, tp + fn, "right", "tp"), cell(fn, tp + fn, "", "fn")],
        [cell(fp, fp + tn, "", "fp"), cell(tn, fp + tn, "right", "tn")],
    ]


def outcome_matrix(ev: ModelAnalysis, cells: list[list[Cell]]) -> Matrix:
    """In the labels' order."""
    if ev.task.positive == 1:
        cells = [row[::-1] for row in cells[::-1]]
    style = "two long" if ev.sample.support.sum() >= 1e7 else "two"
    return Matrix("Predicted", list(ev.labels), list(zip(ev.labels, cells, strict=True)), style)


def own_outcomes(ev: ModelAnalysis) -> list[float]:
    """TP, FP, FN and TN."""
    return [counts[ev.task.positive].item() for counts in ev.sample.outcomes]


def matrix_of(ev: ModelAnalysis, most: int = _SHOWN_CLASSES) -> Matrix | None:
    if ev.task.kind == "multilabel" or not ev.task.has_predictions:
        return None
    if ev.pos_label is not None:
        return outcome_matrix(ev, outcome_cells(*own_outcomes(ev)))
    if ev.task.kind == "clustering":
        grid = matching_grid(ev, most)
        sizes = zip(grid.weights.shape, grid.whole_shape, ("classes", "clusters"), strict=True)
        parts = [f"the {n} largest of {whole:,} {nouns}" for n, whole, nouns in sizes if n < whole]
        remark = f"Shown: {' and '.join(parts)}."
        return _shaded(grid, "Cluster", ev.matching.pairs, remark)
    grid = confusion_grid(ev, most)
    remark = f"Shown: the {len(grid.rows)} most confused of {len(ev.labels):,} classes."
    return _shaded(grid, "Predicted", {label: label for label in grid.columns}, remark)


def whole_matrix(ev: ModelAnalysis) -> Matrix | None:
    """Where `matrix_of` leaves classes out, and the whole is still small enough to scroll."""
    size = max(len(ev.labels), len(ev.task.clusters))
    return matrix_of(ev, size) if _SHOWN_CLASSES < size <= _FOLDED_CLASSES else None


def mistakes(ev: ModelAnalysis) -> list[Mistake]:
    if ev.task.kind not in ("binary", "multiclass") or not ev.task.has_predictions:
        return []
    support = ev.sample.support
    return [
        Mistake(
            true,
            predicted,
            cell(weight, support[ev.labels.index(true)].item(), ""),
            _examples(ev, true, predicted),
        )
        for true, predicted, weight in ev.confusion.most_confused(
            _PAIRS[len(ev.labels) > _ROOMY_CLASSES]
        )
    ]


def _examples(ev: ModelAnalysis, true: Label, predicted: Label) -> str:
    try:
        numbers = ev.row_numbers(true, predicted)
    except InputError:
        # Only the summary of the rows was kept.
        return ""
    return ", ".join(map(str, numbers[:_EXAMPLES])) + ",\N{NO-BREAK SPACE}…" * (
        len(numbers) > _EXAMPLES
    )


def _shaded(grid: CellGrid, across: str, class_of: dict[Label, Label], remark: str) -> Matrix:
    has_rest = len(grid.columns) < grid.whole_shape[1]
    rows = []
    for label, weights, total in zip(
        grid.rows, grid.weights.tolist(), grid.row_totals.tolist(), strict=True
    ):
        kinds = ["right" if class_of.get(column) == label else "" for column in grid.columns]
        cells = [cell(weight, total, kind) for weight, kind in zip(weights, kinds, strict=True)]
        if has_rest:
            # With weights, what is left of a full row is rounding.
            rest = total - sum(weights)
            cells.append(cell(rest if rest > 1e-12 * total else 0, total, "rest"))
        rows.append((label, cells))
    style = "dense" if len(grid.columns) > _ROOMY_CLASSES else "roomy"
    partial = grid.weights.shape != grid.whole_shape
    return Matrix(across, grid.columns, rows, style, has_rest, remark if partial else "")
