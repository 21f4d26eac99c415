"""`truepos check`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import evaluation, note_idle_draws
from truepos._cli.streams import say
from truepos._cli.values import number, prices
from truepos._errors import InputError
from truepos._report.saving import check_target

if TYPE_CHECKING:
    from truepos import Evaluation, Gate


def check(
    data: flags.DataOrMatrix,
    focus: flags.Focus,
    counts: flags.Counts,
    output: flags.Output,
    require: flags.Require = None,
    allow_unanswered: flags.AllowUnanswered = None,
    baseline: Annotated[
        flags.Text,
        flags.requirement_flag(
            value="FILE", help="A saved JSON report, which .gap and .ratio then refer to."
        ),
    ] = None,
    threshold: flags.Threshold = None,
    cost: Annotated[
        flags.Text,
        flags.requirement_flag(
            value="fp=1,fn=20", help='The prices for a rule such as "cost<=500".'
        ),
    ] = None,
    by: flags.By = None,
    reference: flags.Reference = None,
    method: flags.Method = None,
) -> bool:
    r"""Hold a model to requirements, and exit with 1 when one fails.

    Each `--require` is a metric, one of `>=`, `>`, `<=` and `<`, and a number. Quote it in a shell.
    `roc_auc.low>0.7` holds an end of the interval, `recall[cat]>=0.8` one class, and
    `recall@country>=0.8` every slice of a `--by` column.

    Every check is printed with its value, and an undefined value fails. Markdown suits a
    pull-request comment. When the result goes to a file or is not text, the checks also go to
    standard error.

    Example:
        truepos check demo.csv --truth diagnosis --positive malignant \
            --score logistic --require "recall>=0.8" --require "roc_auc.low>0.9"
    """
    if not require:
        raise InputError('There is nothing to check. Give a rule, as in --require "recall>=0.8".')
    allowed = unanswered_share(allow_unanswered, require)
    destination = Destination.checked(output, data)
    if baseline is not None and destination.path is not None:
        check_target(destination.path, [baseline])
    evaluated = partial(
        evaluation,
        focus=focus,
        threshold=threshold,
        by=by,
        reference=reference,
        method=method,
        counts=counts,
    )
    ev = _with_a_truth_if_needed(evaluated, data, require)
    gate = ev.check(require, cost=prices(cost), baseline=baseline, allow_unanswered=allowed)
    note_idle_draws(data, method)
    destination.tell(ev, ev.notes)
    if destination.format == "csv":
        from truepos._report.csv import records_csv

        checks = [asdict(check) for check in gate.checks]
        destination.writelines(records_csv(list(checks[0]), checks))
    else:
        destination.put(ev, gate=gate)
    return outcome(gate, destination)


def unanswered_share(text: str | None, require: list[str] | None) -> float:
    if text is not None and not require:
        raise InputError("--allow-unanswered is for requirements. Give --require, or leave it out.")
    return 0 if text is None else number("--allow-unanswered", text)


def _with_a_truth_if_needed(
    evaluated: Callable[[flags.Data], "Evaluation"], data: flags.Data, require: list[str]
) -> "Evaluation":
    """Rules on the share flagged alone can be checked on a file in which no truth is found."""
    try:
        return evaluated(data)
    except InputError:
        named = data.columns.y_true or data.columns.correct or data.reading.truth_file
        if not named and all(rule.strip().startswith("flagged_share") for rule in require):
            with suppress(InputError):
                return evaluated(replace(data, columns=replace(data.columns, y_true=["none"])))
        raise


def outcome(gate: "Gate", destination: Destination) -> bool:
    """Whether the gate passed. A log gets the checks unless they were printed for reading."""
    if not destination.is_printed_prose:
        for line in [*str(gate).splitlines(), gate.summary]:
            say(line)
    return gate.passed
