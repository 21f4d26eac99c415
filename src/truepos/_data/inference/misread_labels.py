"""Labels that can be read in two ways. Listing `labels` says that they are the classes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from truepos._data.batch import Batch, Column
from truepos._data.inference.joined_labels import joined_labels
from truepos._data.inference.look_alikes import refuse_look_alike_classes
from truepos._data.inference.replies import refuse_replies
from truepos._data.labels.options import Meanings
from truepos._data.labels.spelling import ABSENT_WORDS, number_in
from truepos._errors import InputError, listing, on_command_line, option, quote
from truepos._types import Label

# What PyTorch's losses ignore by default.
PADDING = -100
# What people and tools write among numbers where they have none.
_PLACEHOLDERS = ABSENT_WORDS | {"?", "??", "-", "--", ".", "n.a.", "nil", "missing", "unknown"}
# Other numbers that stand for no label, as in scikit-learn, in masks of images and in surveys.
_CODES_FOR_NO_LABEL = (-1, -9, -99, -999, -9999, 99, 255, 999, 9999)
# With fewer rows of each class, the truth and the predictions may each lack one by chance.
_FEWEST_ROWS_A_CLASS = 5
_RENUMBERING = "If they number the same classes, count from the same number in both."


def refuse_misread_labels(
    found: Mapping[str, Sequence[Label]], rows: int, meanings: Meanings, known: Collection[Label]
) -> None:
    """Refuses labels that may not be the classes. `found` has each column's, the truth's first.

    `known` are labels that something else, such as another model, shows to be classes.
    """
    (true_name, true), *others = found.items()
    pred_name, pred = others[0] if others else ("", ())
    if has_padding(true) and {PADDING, str(PADDING)}.isdisjoint(pred):
        unpredicted = ", which is never predicted" if pred else ""
        raise padding_error(f"{true_name} holds {PADDING}{unpredicted}")
    if any(isinstance(label, str) for label in (*true, *pred)):
        if meanings.task != "multiclass":
            _refuse_sets({*true, *pred})
        refuse_replies(pred_name, true, pred)
        _refuse_stray_words(true_name, true, pred_name, pred)
        refuse_look_alike_classes(found, meanings.ignore_case)
    elif pred:
        _refuse_vote_shares(true_name, true, pred)
        _refuse_other_coding(true_name, true, pred_name, pred, rows)
        _refuse_code_for_no_label(true_name, true, {*pred, *known}, rows)


def has_padding(truth: Collection[Label]) -> bool:
    """Whether -100 stands apart, as it does not on a scale such as -100, 0, 100."""
    if str(PADDING) in truth:
        truth = [number_in(label) or 0 for label in truth if isinstance(label, str)]
    if PADDING not in truth:
        return False
    others = [label for label in truth if label != PADDING and not isinstance(label, str | tuple)]
    counted_up = -PADDING not in others or len(others) > -PADDING // 4
    return counted_up and all(label >= -1 for label in others)


def ignoring(label: Label) -> str:
    """The option that leaves out the rows with this truth."""
    return option("ignore", quote(label) if on_command_line.get() else [label])


def padding_error(evidence: str, label: Label = PADDING) -> InputError:
    return InputError(
        f"{evidence}. If it marks padding or rows with no label, pass {ignoring(label)}. "
        f"{_insist('it is a class')}"
    )


def other_numbering_error(shift: int, shifted: int, right: int) -> InputError:
    """The error for predictions that are the truth plus `shift` far more often than right."""
    zero, other = ("truth", "predictions") if shift > 0 else ("predictions", "truth")
    return InputError(
        f"The prediction is the truth {'plus' if shift > 0 else 'minus'} 1 in {shifted:,} rows, "
        f"and is right in {right:,}. There is a class 0 in the {zero}, and none in the {other}. "
        f"{_RENUMBERING} {_insist('each number is a class of its own')}"
    )


def advice_on_empty_cells(batch: Batch, column: Column) -> str:
    """The option that gives an empty cell of this column a meaning; nothing if none is likely."""
    classes = {role: cells for role, cells in batch.columns.items() if role.holds_classes}
    role = next((role.name for role, cells in classes.items() if cells is column), None)
    if role is None:
        return ""
    if len(batch.keyed("truth")) > 1:
        blank = option("ignore", '""' if on_command_line.get() else [None])
        advice = f"Fill them in, or pass {blank} to leave out only those cells."
        return advice if role == "truth" else ""
    if joined := joined_labels({value for cells in classes.values() for value in cells.values}):
        return (
            f"If {quote(joined.example)} is several labels, and an empty cell is none, pass "
            f"{joined.splitting_option}. Otherwise fill them in."
        )
    advice = f"Fill them in, or pass {option('invalid', 'wrong')} to count them as mistakes."
    return advice if role == "pred" else ""


def _refuse_sets(labels: Collection[Label]) -> None:
    if joined := joined_labels(labels):
        raise InputError(
            f"The label {quote(joined.example)} looks like several labels. If it is, pass "
            f"{joined.splitting_option}. If each row has one class, pass "
            f"{option('task', 'multiclass')} or list the classes in {option('labels')}."
        )


def _refuse_stray_words(
    true_name: str, true: Sequence[Label], pred_name: str, pred: Sequence[Label]
) -> None:
    """Refuses words among numbers that stand for no value, or that only the model gives."""
    true_words, pred_words = (
        sorted(label for label in column if isinstance(label, str) and number_in(label) is None)
        for column in (true, pred)
    )
    if len(true_words) == len(true):
        return
    if true_words and all(word.lower() in _PLACEHOLDERS for word in true_words):
        raise padding_error(
            f"{true_name} holds {quote(true_words[0])} among numbers", true_words[0]
        )
    if pred_words and not true_words:
        raise InputError(
            f"{pred_name} holds {listing(pred_words, 3)}, and every true class is a number. To "
            f"count such answers as mistakes, pass {option('invalid', 'wrong')}, or match them to "
            f"classes with {option('rename')}. {_insist('they are classes')}"
        )


def _refuse_vote_shares(name: str, true: Sequence[Label], pred: Sequence[Label]) -> None:
    """Refuses a truth of fractions from 0 to 1 that the predictions do not share."""
    shares = sorted(label for label in true if isinstance(label, float))
    predicted = {label for label in pred if isinstance(label, float)}
    if not shares or min(true) < 0 or max(true) > 1:  # type: ignore[operator]
        return
    if 2 * len(predicted.intersection(shares)) <= len(predicted):
        raise InputError(
            f"{name} holds fractions such as {shares[0]}, which look like scores or shares of "
            f"votes. Give scores as {option('y_score')}, and each row's one true class as "
            f"{option('y_true')}. {_insist('they are classes')}"
        )


def _refuse_other_coding(
    true_name: str, true: Sequence[Label], pred_name: str, pred: Sequence[Label], rows: int
) -> None:
    """Refuses 0 and 1 against -1 and 1, and classes counted from 0 against those counted from 1."""
    codings, size = [set(true), set(pred)], len(true)
    if codings[0] == codings[1]:
        return
    if {0, 1} in codings and {-1, 1} in codings:
        matching = f"pass {option('rename', '-1=0' if on_command_line.get() else {-1: 0})}"
        advice = f"If -1 is 0, {matching}; but an outlier detector's -1 is the positive class."
    elif (
        size > 1
        and rows >= _FEWEST_ROWS_A_CLASS * size
        and set(range(size)) in codings
        and set(range(1, size + 1)) in codings
    ):
        advice = _RENUMBERING
    else:
        return
    raise InputError(
        f"{true_name} holds {listing(sorted(true), 4)}, but {pred_name} holds "
        f"{listing(sorted(pred), 4)}. {advice} {_insist('each number is a class of its own')}"
    )


def _refuse_code_for_no_label(
    name: str, true: Sequence[Label], pred: set[Label], rows: int
) -> None:
    """Refuses a code such as -1 or 255 that is never predicted, beside numbered classes."""
    size = len(true) - 1
    for code in _CODES_FOR_NO_LABEL:
        if code not in true or code in pred or size < 2 or rows < _FEWEST_ROWS_A_CLASS * len(true):
            continue
        numbered = set(true) - {code} in (set(range(size)), set(range(1, size + 1)))
        # -1, 0 and 1 may be a scale, of which a model that gives one answer shows nothing; and 99
        # may be the last of 100 classes.
        apart = (size > 2 or len(pred) > 1) if code == -1 else not 0 <= code <= size + 1
        if numbered and apart:
            raise padding_error(f"{name} holds {code}, which is never predicted", code)


def _insist(reading: str) -> str:
    return f"If {reading}, list all the classes in {option('labels')}."
