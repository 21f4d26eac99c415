"""`truepos report`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation

if TYPE_CHECKING:
    from truepos import Evaluation
    from truepos._report.outline.blocks import Block


def report(
    data: flags.Data,
    focus: flags.Focus,
    counts: flags.Counts,
    output: flags.Output,
    threshold: flags.Threshold = None,
    by: flags.By = None,
    task: flags.Task = None,
    method: flags.Method = None,
    metric: flags.Metrics = None,
    every: flags.Every = False,
) -> None:
    """Evaluate one model, from a file of predictions or from four counts."""
    destination, metrics = Destination.checked(output, data), checked_metrics(metric)
    ev = evaluation(
        data, focus, threshold=threshold, by=by, task=task, method=method, counts=counts
    )
    write_report(ev, destination, metrics, every)


def write_report(
    ev: "Evaluation",
    destination: Destination,
    metrics: Sequence[str],
    every: bool,
    opening: "Sequence[Block]" = (),
) -> None:
    from truepos._report.csv import report_csv
    from truepos._report.outline.evaluation import evaluation_outline

    destination.tell(ev, ev.notes)
    if destination.is_prose:
        destination.write_outline([*opening, *evaluation_outline(ev._analysis, metrics, every)])
    elif destination.format == "html":
        destination.write_page(ev, [*ev.keys(), *metrics] if every else metrics)
    elif destination.format == "json":
        destination.write_json(ev.to_dict(metrics=metrics, all=every))
    else:
        destination.write(report_csv(ev.to_dict(metrics=metrics, all=every)))
