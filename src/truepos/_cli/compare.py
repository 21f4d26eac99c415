"""`truepos compare`."""

from truepos._cli import flags
from truepos._cli.check import outcome
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, comparison


def compare(
    data: flags.Data,
    focus: flags.Focus,
    output: flags.Output,
    threshold: flags.Thresholds = None,
    by: flags.By = None,
    require: flags.RequireOfDifferences = None,
    metric: flags.Metrics = None,
    every: flags.Every = False,
) -> bool:
    """Compare models on the same rows. Each --score or --pred is one; the first is the baseline.

    With --require, which applies to the differences, exits with 1 when a requirement fails.
    """
    from truepos._report.csv import comparison_csv
    from truepos._report.outline.comparison import comparison_outline
    from truepos._report.outline.gate import gate_outline

    destination, metrics = Destination.checked(output, data), checked_metrics(metric)
    diff = comparison(data, focus, threshold or [], by)
    gate = diff.check(require) if require else None
    destination.tell(diff.models[diff.baseline], diff.notes)
    if destination.is_prose:
        checks = [] if gate is None else gate_outline(gate._result)
        destination.write_outline([*checks, *comparison_outline(diff._analysis, metrics, every)])
    elif destination.format == "html":
        destination.write_page(
            diff, [*diff._analysis.listed_keys, *metrics] if every else metrics, gate
        )
    elif destination.format == "json":
        outcomes = {} if gate is None else {"gate": gate.to_dict()}
        destination.write_json(diff.to_dict(metrics=metrics) | outcomes)
    else:
        destination.write(comparison_csv(diff.to_dict(metrics=metrics)))
    return gate is None or outcome(gate, destination)
