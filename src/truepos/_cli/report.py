"""`truepos report`."""

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation, note_idle_draws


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
    r"""Evaluate one model, from a file of predictions, a saved matrix or four counts.

    The text fits 80 columns. It gives the findings, the matrix, the main metrics with their
    intervals, and the tables by class and slice. Past 10 classes the most confused
    pairs replace the matrix, and `--all` brings it back, up to 60. Past 15 classes or slices, a
    table shows the 10 worst.

    Example:
        truepos report --tp 60 --fp 20 --fn 40 --tn 880 --prevalence 1%
        truepos report demo.csv --truth diagnosis --positive malignant \
            --score logistic --by nucleus_size -o report.html
    """
    destination, metrics = Destination.checked(output, data), checked_metrics(metric)
    ev = evaluation(
        data, focus, threshold=threshold, by=by, reference=reference, method=method, counts=counts
    )
    note_idle_draws(data, method)
    destination.tell(ev, ev.notes)
    destination.put(ev, metrics=metrics, all=every)
