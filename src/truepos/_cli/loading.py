"""From flags to an evaluation or a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, TypeVar

import truepos
from truepos._cli.flags import Counts, Data, Focus, Intervals, Source, arguments
from truepos._cli.streams import say_note
from truepos._cli.values import count, number, pairs, separate_pairs
from truepos._errors import InputError, listing, option, quote, use_compare
from truepos._report.language import _

if TYPE_CHECKING:
    from truepos import Comparison, Evaluation
    from truepos._types import Label

Result = TypeVar("Result", "Evaluation", "Comparison")


def evaluation(
    data: Source,
    focus: Focus | None = None,
    *,
    threshold: Sequence[str] | None = None,
    by: Sequence[str] | None = None,
    reference: Sequence[str] | None = None,
    method: str | None = None,
    counts: Counts | None = None,
) -> Evaluation:
    focus = focus or Focus()
    cut = parsed_thresholds(threshold or ())
    if isinstance(cut, list):
        raise InputError(
            f"--threshold is given as {listing(cut)}, and one model takes one. Give it once or, "
            f"for several models, {use_compare()}."
        )
    share = arguments(focus).get("prevalence")
    whole_cut = cut if focus.one_class is None or isinstance(cut, dict) else None
    others = {"by": by, "reference": reference, "threshold": threshold}
    if data.matrix is not None:
        ev = _saved_matrix(data.matrix, data, others | asdict(counts or Counts()), method)
    elif counts is not None and counts != Counts():
        matrix = _matrix(counts, data, others | {"transpose": data.transpose or None})
        ev = truepos.evaluate(matrix, method=method, **arguments(data.intervals))
    else:
        if cut != whole_cut:
            _refuse_two_predictions(data)
        ev = truepos.evaluate(
            **_shared(data),
            threshold=whole_cut,
            by=by or None,
            reference=_references(reference, by),
            method=method,
        )
    if focus.one_class is not None:
        ev = _of_class(ev, ev, focus.one_class, cut if whole_cut is None else None)
    if method is not None and ev.pos_label is not None:
        from truepos._analysis.intervals.methods import refuse_idle_method

        refuse_idle_method(method, ev.keys())
    return ev if share is None else ev.at_prevalence(share)


def comparison(
    data: Source,
    focus: Focus,
    thresholds: Sequence[str],
    by: Sequence[str] | None = None,
    reference: Sequence[str] | None = None,
    model: str | None = None,
    baseline: str | None = None,
    method: str | None = None,
) -> Comparison:
    share, cuts = arguments(focus).get("prevalence"), parsed_thresholds(thresholds)
    # Until the file is read, the models have no names and the classes no type.
    later = focus.one_class is not None or isinstance(cuts, list)
    if later and thresholds:
        _refuse_two_predictions(data)
    if baseline is None and data.columns.y_pred and data.columns.y_score:
        # The context holds the flags in the order in which they were typed.
        baseline = next(name for name in data.context.params if name in ("y_pred", "y_score"))
    # `compare` knows whether the key joins files or matches the rows of a long table.
    reading = replace(data.reading, key=None)
    diff = truepos.compare(
        **_shared(replace(data, reading=reading)),
        model=model,
        key=data.reading.key,
        baseline=baseline,
        method=method,
        threshold=None if later else cuts,
        by=by or None,
        reference=_references(reference, by),
    )
    if later:
        cuts = _by_model(cuts, list(diff.models))
    if focus.one_class is not None:
        diff = _of_class(diff, diff.models[diff.baseline], focus.one_class, cuts)
    elif later:
        diff = diff.at_threshold(cuts)
    return diff if share is None else diff.at_prevalence(share)


def note_idle_unit(data: Source) -> None:
    """For an output with no intervals. The flag still says that rows may share an id."""
    if data.columns.unit:
        say_note(_("This output has no intervals, so {flag} has no effect.").format(flag="--unit"))


def note_idle_draws(data: Data, method: str | None, *, uses_seed: bool = False) -> None:
    """For a command in which only a bootstrap resamples. `uses_seed` says that it draws more."""
    intervals, usual = data.intervals, Intervals()
    idle = ["--resamples"] if intervals.n_resamples != usual.n_resamples else []
    if intervals.rng != usual.rng and not uses_seed:
        idle.append("--seed")
    if not idle:
        return
    from truepos._analysis.intervals.methods import checked_method

    for flag in idle if checked_method(method) != "bootstrap" else ():
        words = _("No interval is resampled, so {flag} changes none. For that, add {method}.")
        say_note(words.format(flag=flag, method="--method bootstrap"))


def typed_label(ev: Evaluation, text: str) -> Label:
    from truepos._data.labels.spelling import parse_label

    return parse_label(text, ev.labels)


def checked_metrics(keys: Sequence[str] | None) -> list[str]:
    """Finds a mistyped key before any row is read."""
    from truepos.metrics._registry import find

    return [find(key).key for key in keys or ()]


def _references(texts: Sequence[str] | None, by: Sequence[str] | None) -> dict[str, str] | None:
    """Both a column's name and its value, such as the bin `>=65`, may hold an equals sign."""
    found: dict[str, str] = {}
    for text in texts or ():
        named = [column for column in by or () if text.startswith(f"{column}=")]
        column = max(named, key=len, default=text.partition("=")[0])
        if "=" not in text or column in found:
            raise InputError(
                f"--reference is {quote(text)}. Give one value for a column, as in sample=train."
            )
        found[column.strip() if not named else column] = text[len(column) + 1 :]
    return found or None


def _shared(data: Source) -> dict[str, Any]:
    """What `evaluate` and `compare` both take. Labels stay text until the data give their type."""
    if data.matrix is not None:
        raise InputError(
            "A confusion matrix does not say which rows each model got right, so models cannot be "
            "compared by it. Give their predictions, or run report on each --matrix."
        )
    if data.transpose:
        raise InputError("--transpose turns a saved matrix. Give the file as --matrix FILE.")
    files = truepos.Files(*data.files or (), **arguments(data.reading))
    return arguments(data.columns, data.classes, data.intervals) | {"data": files}


def _saved_matrix(
    path: str, data: Source, others: dict[str, Any], method: str | None
) -> Evaluation:
    reading = arguments(data.reading)
    given = [*arguments(data.columns), *(n for n in reading if n not in ("sheet", "encoding"))]
    given += [name for name, value in others.items() if value not in (None, [])]
    if extra := [*map(quote, data.files or ()), *map(option, given)]:
        raise InputError(
            f"--matrix is the whole input, so {extra[0]} has no part. Leave one of them out."
        )
    options = arguments(data.classes, data.intervals)
    saved = truepos.Files(path, **reading)
    return truepos.evaluate(matrix=saved, transpose=data.transpose, method=method, **options)


def _matrix(counts: Counts, data: Source, others: dict[str, Any]) -> truepos.ConfusionMatrix:
    typed = asdict(counts)
    if lacking := [option(name) for name, text in typed.items() if text is None]:
        raise InputError(f"Typed counts come in fours. Give {' and '.join(lacking)} too.")
    given = [*arguments(data.columns, data.classes, data.reading)]
    given += [name for name, value in others.items() if value not in (None, [])]
    if extra := [*map(quote, data.files or ()), *map(option, given)]:
        raise InputError(
            f"The four counts are the whole input, so {extra[0]} has no part. "
            "Give either the counts or a file."
        )
    numbers = {name: count(option(name), text) for name, text in typed.items()}
    return truepos.ConfusionMatrix.from_binary(**numbers)


def _of_class(whole: Result, ev: Evaluation, text: str, cut: Any) -> Result:
    """A threshold cuts the positive class's score where there is one, and else this class's."""
    if ev.task == "clustering":
        raise InputError("Clusters have no figures by class. Leave --class out.")
    if cut is not None and ev.pos_label is not None:
        whole, cut = whole.at_threshold(cut), None
    one_class = whole.per_class[typed_label(ev, text)]
    return one_class if cut is None else one_class.at_threshold(cut)


def _refuse_two_predictions(data: Source) -> None:
    """A threshold that is set after reading would silently replace the predicted labels."""
    if data.columns.y_pred and data.classes.score_type != "confidence":
        raise InputError("--pred and --threshold both say what is predicted. Leave one out.")


def parsed_thresholds(texts: Sequence[str]) -> Any:
    """None, one for all, a list in the models' order, or a dict by model or label."""
    if any("=" in text for text in texts):
        named = pairs("--threshold", separate_pairs(texts), "new=0.4")
        return {name: number("--threshold", text) for name, text in named.items()}
    cuts = [number("--threshold", text) for text in texts]
    return cuts if len(cuts) > 1 else next(iter(cuts), None)


def _by_model(cuts: Any, names: list[str]) -> Any:
    if isinstance(cuts, list):
        if len(cuts) == len(names):
            return dict(zip(names, cuts, strict=True))
    elif not isinstance(cuts, dict) or cuts.keys() <= set(names):
        return cuts
    raise InputError(
        f"--threshold does not fit the models, which are {listing(names)}. "
        "Give one value for all, one for each in order, or NAME=T."
    )
