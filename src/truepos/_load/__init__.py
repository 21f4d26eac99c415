"""From a request to samples, in four steps. Before them, `adapting` makes plain arguments of
what other libraries hand over, and `collecting` gathers an accumulator's batches.

1. `storing` reads the rows into memory, temporary files or a cluster. It is the first pass:
   `scanning` cleans each batch and profiles it. `long_tables` puts stacked models side by side,
   and `copies` refuses any other rows that repeat the same cases. `absent_words` repeats this
   step if it shows words such as `NA` among numerals.
2. `interpreting` turns cells into the classes that they stand for, where an option or a list in a
   cell calls for it. Before it, `named_scores` takes the scores' type from their names.
3. `tasks` infers each model's task from the profile of all the rows, and `baseline` orders them.
4. `samples` reads the stored chunks as rows of class indices and scores, and refuses scores that
   the predicted labels contradict. `stratifying` then tells them of any strata, and weights up
   the labelled rows if some rows have no truth.

Later calls, such as `mistakes(show=...)`, get further columns of the same rows from `rereading`.
"""

from __future__ import annotations

from typing import Any

from truepos._data.inference.tasks import Choices
from truepos._engine.sample import Sample
from truepos._load.absent_words import stored_without_absent_words
from truepos._load.interpreting import interpreted
from truepos._load.named_scores import with_score_type_by_name
from truepos._load.provenance import Provenance
from truepos._load.request import Request
from truepos._load.samples import samples_of
from truepos._load.tasks import compared_tasks, refuse_incomparable, single_task


def load_model(request: Request, choices: Choices) -> tuple[Sample, Provenance]:
    """The sample of the one model of an evaluation."""
    loaded = stored_without_absent_words(request, choices)
    loaded, choices = with_score_type_by_name(loaded, request, choices)
    if not loaded.is_graded:
        loaded, choices = interpreted(loaded, choices)
    task = single_task(loaded, choices)
    return samples_of(loaded, {None: task}, choices.meanings)[None], loaded.provenance


def load_models(
    request: Request, choices: Choices, threshold: Any, baseline: object
) -> tuple[dict[str, Sample], Provenance]:
    """The sample of each model of a comparison. A row is kept or dropped for every model alike."""
    refuse_incomparable(request, choices)
    loaded = stored_without_absent_words(request, choices)
    loaded, choices = with_score_type_by_name(loaded, request, choices)
    if not loaded.is_graded:
        loaded, choices = interpreted(loaded, choices)
    tasks = compared_tasks(loaded, choices, threshold, baseline)
    return samples_of(loaded, tasks, choices.meanings), loaded.provenance
