"""From flags to an evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import truepos
from truepos._cli.flags import Counts, Data, Focus
from truepos._cli.streams import progress_bar
from truepos._cli.values import count, items, number, pairs
from truepos._errors import InputError, listing, option, quote

if TYPE_CHECKING:
    from truepos import Evaluation
    from truepos._api.comparison import Comparison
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
    if method is not None:
        method = _known_method(method)
    if counts is not None and counts != Counts():
        ev = _of_counts(counts, data, {"by": by, "threshold": threshold, "task": task})
    else:
        whole_cut = cut if focus.one_class is None else None
        if cut != whole_cut:
            _refuse_two_predictions(data)
        with progress_bar():
            ev = truepos.evaluate(**_arguments(data), threshold=whole_cut, by=by or None, task=task)
    ev._analysis.settings = replace(ev._analysis.settings, method=method)
    if focus.one_class is not None:
        ev = _of_class(ev, focus.one_class, cut)
    if method is not None:
        _refuse_idle_method(ev, method)
    return ev if share is None else _keeping_notes(ev.at_prevalence(share), ev)


def comparison(
    data: Data, focus: Focus, thresholds: Sequence[str], by: Sequence[str] | None = None
) -> Comparison:
    share = None if focus.prevalence is None else number("--prevalence", focus.prevalence)
    diff = _comparison(data, thresholds, focus.one_class, by or None)
    return diff if share is None else diff.at_prevalence(share)


def _comparison(
    data: Data, thresholds: Sequence[str], one_class: str | None, by: Any
) -> Comparison:
    from truepos._analysis.comparison import ComparisonAnalysis
    from truepos._api.comparison import Comparison

    cuts = _model_thresholds(thresholds)
    # Until the file is read, the models have no names and the classes no type.
    later = one_class is not None or isinstance(cuts, list)
    if later and thresholds:
        _refuse_two_predictions(data)
    with progress_bar():
        diff = truepos.compare(**_arguments(data), threshold=None if later else cuts, by=by)
    if not later:
        return diff
    models = {}
    for name, cut in _by_model(cuts, list(diff.models)).items():
        ev = diff.models[name]
        if one_class is not None:
            models[name] = _of_class(ev, one_class, cut)
        else:
            models[name] = ev if cut is None else ev.at_threshold(cut)
    return Comparison(ComparisonAnalysis({name: ev._analysis for name, ev in models.items()}))


def _arguments(data: Data) -> dict[str, Any]:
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
    from truepos._data.spelling import parse_label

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
    numbers = {name: count(option(name), text) for name, text in typed.items()}
    return truepos.evaluate(truepos.ConfusionMatrix.from_binary(**numbers), **_intervals(data))


def _of_class(ev: Evaluation, text: str, cut: float | None) -> Evaluation:
    """A threshold cuts the positive class's score where there is one, and else this class's."""
    if ev.task == "clustering":
        raise InputError("Clusters have no figures by class. Leave --class out.")
    if cut is not None and ev.pos_label is not None:
        ev, cut = ev.at_threshold(cut), None
    own = ev.per_class[typed_label(ev, text)]
    return _keeping_notes(own, ev) if cut is None else own.at_threshold(cut)


def _refuse_two_predictions(data: Data) -> None:
    """A threshold that is set after reading would silently replace the predicted labels."""
    if data.columns.pred:
        raise InputError("--pred and --threshold both say what is predicted. Leave one out.")


def _keeping_notes(view: Evaluation, whole: Evaluation) -> Evaluation:
    """A view that stands alone must still say how its predictions were made."""
    view._analysis.task = replace(view._analysis.task, notes=whole._analysis.task.notes)
    return view


def _model_thresholds(texts: Sequence[str]) -> Any:
    """None, one for all, a list in the models' order, or a dict by name."""
    if any("=" in text for text in texts):
        named = pairs("--threshold", texts, "new=0.4")
        return {name: number("--threshold", text) for name, text in named.items()}
    cuts = [number("--threshold", text) for text in texts]
    return cuts if len(cuts) > 1 else next(iter(cuts), None)


def _by_model(cuts: Any, names: list[str]) -> dict[str, float | None]:
    if isinstance(cuts, list):
        if len(cuts) == len(names):
            return dict(zip(names, cuts, strict=True))
    elif not isinstance(cuts, dict):
        return dict.fromkeys(names, cuts)
    elif cuts.keys() <= set(names):
        return {name: cuts.get(name) for name in names}
    raise InputError(
        f"--threshold does not fit the models, which are {listing(names)}. "
        "Give one value for all, one for each in order, or NAME=T."
    )


def _known_method(method: str) -> str:
    from truepos.metrics._registry import REGISTRY

    known = _methods(REGISTRY)
    if (name := method.lower().replace("_", "-")) not in known:
        raise InputError(f"There is no method {quote(method)}. Use {listing(known, last='or')}.")
    return name


def _refuse_idle_method(ev: Evaluation, method: str) -> None:
    from truepos._analysis.keys import class_keys

    if method not in (known := _methods([*ev.keys(), *class_keys(ev._analysis.task, every=True)])):
        raise InputError(
            f"No metric of this report has the method {quote(method)}. "
            f"Use {listing(known, last='or')}."
        )


def _methods(keys: Iterable[str]) -> list[str]:
    from truepos._analysis.estimates import methods_of
    from truepos.metrics._registry import find

    return sorted({name for key in keys for name in methods_of(find(key))})
