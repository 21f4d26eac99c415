"""`truepos check`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import evaluation
from truepos._cli.streams import say
from truepos._errors import InputError

if TYPE_CHECKING:
    from truepos._api.gate import Gate


def check(
    data: flags.Data,
    focus: flags.Focus,
    counts: flags.Counts,
    output: flags.Output,
    require: flags.Require = None,
    threshold: flags.Threshold = None,
    by: flags.By = None,
    task: flags.Task = None,
    method: flags.Method = None,
) -> bool:
    """Hold a model to requirements. Exits with 1 when one fails."""
    from truepos._analysis.findings import findings_of
    from truepos._report.csv import records_csv
    from truepos._report.outline.evaluation import evaluation_heading
    from truepos._report.outline.gate import gate_outline
    from truepos._report.outline.heading import findings_block

    if not require:
        raise InputError('There is nothing to check. Give a rule, as in --require "recall>=0.8".')
    destination = Destination.checked(output, data)
    ev = evaluation(
        data, focus, threshold=threshold, by=by, task=task, method=method, counts=counts
    )
    gate = ev.check(require)
    destination.tell(ev, ev.notes)
    if destination.is_prose:
        blocks = [
            *gate_outline(gate._result),
            evaluation_heading(ev._analysis),
            *findings_block(findings_of(ev._analysis)),
        ]
        destination.write_outline(blocks)
    elif destination.format == "html":
        destination.write_page(ev, (), gate)
    elif destination.format == "json":
        destination.write_json(ev.to_dict() | {"gate": gate.to_dict()})
    else:
        checks = [asdict(one) for one in gate.checks]
        destination.write(records_csv(list(checks[0]), checks))
    return outcome(gate, destination)


def outcome(gate: "Gate", destination: Destination) -> bool:
    """Whether the gate passed. A log gets the checks unless they were printed for reading."""
    from truepos._report.outline.gate import gate_lines, gate_summary

    if not destination.is_printed_prose:
        for line in [*gate_lines(gate._result), gate_summary(gate._result)]:
            say(line)
    return gate.passed
