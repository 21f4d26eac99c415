"""`truepos plan`."""

from typing import Annotated

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import comparison, evaluation, note_idle_draws
from truepos._cli.streams import say_note
from truepos._cli.values import number
from truepos._errors import InputError


def plan(
    data: flags.DataOrMatrix,
    focus: flags.Focus,
    counts: flags.Counts,
    output: flags.TableOutput,
    require: flags.Require = None,
    power: Annotated[
        str, flags.requirement_flag(value="P", help="The chance with which to pass.")
    ] = "0.8",
    model: flags.Model = None,
    baseline: flags.Baseline = None,
    threshold: flags.Thresholds = None,
    by: flags.By = None,
    reference: flags.Reference = None,
    method: flags.Method = None,
) -> None:
    r"""Say how many labelled rows a requirement needs.

    Give a pilot sample, or four counts in the proportions that you expect. Each `--require` is as
    on `check`. As on `compare`, a second `--score` or `--pred` is another model, and the
    requirements are then on its difference from the first.

    Example:
        truepos plan --tp 93 --fn 7 --fp 40 --tn 360 --require "recall.low>0.9"
    """
    if not require:
        raise InputError('There is nothing to plan. Give a rule, as in --require "recall.low>0.9".')
    destination, chance = Destination.checked(output, data), number("--power", power)
    if model or baseline or _names_several_models(data):
        if method is not None or counts != flags.Counts():
            idle = "--method" if method else "Typed counts"
            raise InputError(f"{idle} cannot go with several models. Leave one or the other out.")
        diff = comparison(data, focus, threshold or [], by, reference, model, baseline)
        table = diff.plan(require, power=chance)
        destination.tell(diff.models[diff.baseline], diff.notes)
    else:
        ev = evaluation(
            data,
            focus,
            threshold=threshold,
            by=by,
            reference=reference,
            method=method,
            counts=counts,
        )
        table = ev.plan(require, power=chance)
        destination.tell(ev, ev.notes)
    note_idle_draws(data, method, uses_seed=True)
    destination.put(table)
    for note in () if destination.is_printed_prose else table.notes:
        say_note(note)


def _names_several_models(data: flags.Data) -> bool:
    """With several true columns, the predicted ones are a multilabel task's labels."""
    columns = data.columns
    several = any(
        len(given or ()) > 1 for given in (columns.y_pred, columns.y_score, columns.correct)
    )
    return several and len(columns.y_true or ()) <= 1
