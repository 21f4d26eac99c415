"""Truth columns with one 1 in each row, beside a distribution or a class, are one class a row."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from truepos import _kernels
from truepos._data.clean import CleanBatch
from truepos._data.inference.one_hot import is_one_hot, without_one_hot
from truepos._data.inference.tasks import Choices
from truepos._errors import InputError, option
from truepos._load.interpreting.cells import has_several_truths
from truepos._load.interpreting.rewriting import with_changed_chunks
from truepos._load.loaded import Loaded
from truepos._message import Message

# Fewer rows could each have one label by chance.
_FEWEST_ROWS = 6


def as_one_class_a_row(loaded: Loaded, choices: Choices) -> tuple[Loaded, Choices]:
    """The rows with one truth column, if they are one-hot and no option says that they are not."""
    meanings = choices.meanings
    multilabel_options = meanings.task, meanings.label_sep, choices.threshold, choices.pos_label
    if (
        not has_several_truths(loaded)
        or any(given is not None for given in multilabel_options)
        or meanings.score_type not in (None, "probability", "as_given", "logit")
        or loaded.scan.length < _FEWEST_ROWS
        or not any(p.score_keys or len(p.keyed("pred")) == 1 for p in loaded.scan.profiles.values())
    ):
        return loaded, choices
    logits = meanings.score_type == "logit"
    if not all(loaded.chunks.collect(lambda chunk: is_one_hot(chunk.batch, not logits))):
        return loaded, choices
    if logits:
        raise InputError(
            "Every row has exactly one true label, and logits do not show whether it must. For a "
            f"softmax over one class a row, pass {option('task', 'multiclass')}. For a sigmoid of "
            f"each label, pass {option('task', 'multilabel')}."
        )
    choices = replace(choices, meanings=replace(meanings, task="multiclass"))
    loaded = with_changed_chunks(loaded, partial(_with_one_truth, choices))
    return loaded.with_note(Message("one_hot_read")), choices


def _with_one_truth(choices: Choices, chunk: CleanBatch) -> CleanBatch:
    batch = without_one_hot(chunk.batch, choices.meanings, choices.labels)
    ranges = {
        role: _kernels.score_range(column.values)
        for role, column in batch.columns.items()
        if role.name == "score"
    }
    return replace(chunk, batch=batch, score_ranges=ranges)
