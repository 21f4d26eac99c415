"""`truepos compare`."""

from typing import Annotated

from truepos._cli import flags
from truepos._cli.check import outcome, unanswered_share
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, comparison, note_idle_draws
from truepos._cli.streams import say_note
from truepos._report.language import _


def compare(
    data: flags.Data,
    focus: flags.Focus,
    output: flags.Output,
    threshold: flags.Thresholds = None,
    by: flags.By = None,
    reference: flags.Reference = None,
    model: flags.Model = None,
    baseline: flags.Baseline = None,
    primary: flags.Primary = None,
    method: Annotated[
        flags.Text,
        flags.interval_flag(
            value="NAME",
            help="The method of each model's own intervals. Differences keep their paired tests.",
        ),
    ] = None,
    require: flags.RequireOfDifferences = None,
    allow_unanswered: flags.AllowUnanswered = None,
    metric: flags.Metrics = None,
    every: flags.Every = False,
    changes: Annotated[
        bool, flags.output_flag("--changes", help="List the rows that each fixed and broke.")
    ] = False,
    show: flags.Show = None,
    limit: Annotated[
        int | None, flags.output_flag(value="N", help="At most N changed rows. Default: 20.")
    ] = None,
) -> bool:
    r"""Compare models on the same rows, with a paired test of each difference.

    Each `--score` or `--pred` is a model, and the first is the baseline. `NAME=COL` names a model.
    A multiclass model's scores are a pattern, as in `--score 'old_*' --score 'new_*'`.

    `--require` is as on `check`, but applies to each challenger's value minus the baseline's, and
    can also ask for `.pvalue` or `.pvalue_holm`. The exit code is 1 when one fails.

    Example:
        truepos compare demo.csv --truth diagnosis --positive malignant \
            --score naive_bayes --score logistic --require "roc_auc.low>-0.005"
    """
    allowed = unanswered_share(allow_unanswered, require)
    destination, metrics = Destination.checked(output, data), checked_metrics(metric)
    checked_metrics([primary] if primary else [])
    diff = comparison(data, focus, threshold or [], by, reference, model, baseline, method)
    diff = diff.judged_by(primary)
    gate = diff.check(require, allow_unanswered=allowed) if require else None
    note_idle_draws(data, method)
    destination.tell(diff.models[diff.baseline], diff.notes)
    lists_changes = changes or show or limit is not None
    if destination.format == "csv" and lists_changes:
        say_note(_("This CSV holds only the changed rows. JSON has the figures too."))
    elif destination.format == "csv" and reference:
        say_note(_("A comparison's CSV has no gaps to the reference. The other formats have them."))
    destination.put(
        diff, metrics=metrics, all=every, gate=gate, changes=changes, show=show, limit=limit
    )
    return gate is None or outcome(gate, destination)
