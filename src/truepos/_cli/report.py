"""`truepos report`."""

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation


def report(
    data: flags.DataOrMatrix,
    focus: flags.Focus,
    counts: flags.Counts,
    output: flags.Output,
    threshold: flags.Threshold = None,
    by: flags.By = None,
    reference: flags.Reference = None,
    method: flags.Method = None,
    metric: flags.Metrics = None,
    every: flags.Every = False,
) -> None:
    """Evaluate one model, from a file of predictions or from four counts."""
    destination, metrics = Destination.checked(output, data), checked_metrics(metric)
    ev = evaluation(
        data, focus, threshold=threshold, by=by, reference=reference, method=method, counts=counts
    )
    destination.tell(ev, ev.notes)
    destination.write(destination.render.report(ev, metrics, every))
