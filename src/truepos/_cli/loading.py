"""From flags to an evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import truepos
from truepos._cli.flags import Counts, Data, Focus
from truepos._cli.streams import progress_bar
from truepos._cli.values import items, number
from truepos._errors import InputError, listing, option, quote

if TYPE_CHECKING:
    from truepos import Evaluation
    from truepos._types import Label


def evaluation(
    data: Data,
    focus: Focus | None = None,
    *,
    threshold: str | None = None,
    by: Sequence[str] | None = None,
    task: Any = None,
    method: str | None = None,
    counts: Counts | None = None,
) -> Evaluation:
    focus = focus or Focus()
    cut = None if threshold is None else number("--threshold", threshold)
    share = None if focus.prevalence is None else number("--prevalence", focus.prevalence)
    if counts is not None and counts != Counts():
        ev = _of_counts(counts, data, {"by": by, "threshold": threshold, "task": task})
    else:
        whole_cut = cut if focus.one_class is None else None
        with progress_bar():
            ev = truepos.evaluate(**arguments(data), threshold=whole_cut, by=by or None, task=task)
    if method is not None:
        ev._settings = replace(ev._settings, method=_known_method(method))
    if focus.one_class is not None:
        ev = _of_class(ev, focus.one_class, cut)
    return ev if share is None else ev.at_prevalence(share)


def arguments(data: Data) -> dict[str, Any]:
    """What `evaluate` and `compare` both take. Labels stay text until the data give their type."""
    columns, labels = data.columns, data.classes.labels
    reading = {name: value for name, value in asdict(data.reading).items() if value is not None}
    return _intervals(data) | {
        "data": truepos.Files(*data.files or (), **reading),
        "y_true": columns.truth or None,
        "y_pred": columns.pred or None,
        "y_score": columns.score or None,
        "sample_weight": columns.weight,
        "counts": columns.count,
        "unit": columns.unit,
        "missing": "raise" if columns.missing is None else columns.missing,
        "pos_label": data.classes.positive,
        "labels": None if labels is None else items("--labels", labels),
    }


def typed_label(ev: Evaluation, text: str) -> Label:
    from truepos._sources import parse_label

    return parse_label(text, ev.labels)


def checked_metrics(keys: Sequence[str] | None) -> list[str]:
    """Finds a mistyped key before any row is read."""
    from truepos.metrics._registry import find

    return [find(key).key for key in keys or ()]


def _intervals(data: Data) -> dict[str, Any]:
    return {
        "confidence_level": number("--confidence", data.intervals.confidence),
        "n_resamples": data.intervals.resamples,
        "rng": data.intervals.seed,
    }


def _of_counts(counts: Counts, data: Data, others: dict[str, Any]) -> Evaluation:
    typed = asdict(counts)
    if lacking := [option(name) for name, text in typed.items() if text is None]:
        raise InputError(f"Typed counts come in fours. Give {' and '.join(lacking)} too.")
    flags = asdict(data.columns) | asdict(data.classes) | asdict(data.reading) | others
    given = [option(name) for name, value in flags.items() if value not in (None, [])]
    if extra := [*map(quote, data.files or ()), *given]:
        raise InputError(
            f"The four counts are the whole input, so {extra[0]} has no part. "
            "Give either the counts or a file."
        )
    numbers = {name: number(option(name), text) for name, text in typed.items()}
    return truepos.evaluate(truepos.ConfusionMatrix.from_binary(**numbers), **_intervals(data))


def _of_class(ev: Evaluation, text: str, cut: float | None) -> Evaluation:
    """A threshold cuts the positive class's score where there is one, and else this class's."""
    if ev.task == "clustering":
        raise InputError("Clusters have no figures by class. Leave --class out.")
    if cut is not None and ev.pos_label is not None:
        ev, cut = ev.at_threshold(cut), None
    notes = ev._task.notes
    ev = ev.per_class[typed_label(ev, text)]
    if cut is not None:
        return ev.at_threshold(cut)
    return truepos.Evaluation(ev._sample, ev._settings, _with_notes(ev, notes))


def _with_notes(ev: Evaluation, notes: Sequence[str]) -> Any:
    return replace(ev._provenance, notes=(*ev._provenance.notes, *notes))


def _known_method(method: str) -> str:
    from truepos._evaluation.estimates import methods_of
    from truepos.metrics._registry import catalogue

    known = sorted({name for metric in catalogue() for name in methods_of(metric)})
    if (name := method.lower().replace("_", "-")) not in known:
        raise InputError(f"There is no method {quote(method)}. Use {listing(known, last='or')}.")
    return name
