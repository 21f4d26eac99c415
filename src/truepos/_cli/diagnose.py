"""`truepos diagnose`."""

from typing import Annotated

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation, note_idle_draws
from truepos._report.formats import ROW_LIST_FORMATS


def diagnose(
    data: flags.Data,
    focus: flags.Focus,
    output: flags.Output,
    column: Annotated[
        flags.Texts,
        flags.flag(
            value="COL",
            help="Search only this column, or those of a pattern. Repeat it for more.",
            panel="Columns",
        ),
    ] = None,
    show: flags.Show = None,
    threshold: flags.Threshold = None,
    method: flags.Method = None,
    metric: Annotated[
        flags.Text,
        flags.output_flag(
            value="KEY", help="What a weak slice is worse in. Default: roc_auc or accuracy."
        ),
    ] = None,
    limit: Annotated[
        int | None,
        flags.output_flag(value="N", help="At most N of each. Default: 10 slices and 20 mistakes."),
    ] = None,
) -> None:
    r"""Find the slices where the model is weak, and list its most confident mistakes.

    It searches the file's other columns for rules of up to three conditions, and tests them on rows
    that had no part in the search.

    Example:
        truepos diagnose demo.csv --truth diagnosis --positive malignant \
            --score logistic --column nucleus_size --show nucleus_size
    """
    destination = Destination.checked(output, data, ROW_LIST_FORMATS)
    checked_metrics([] if metric is None else [metric])
    ev = evaluation(data, focus, threshold=threshold, method=method)
    diagnosis = ev.diagnose(column, metric, show=show, limit=limit)
    note_idle_draws(data, method, uses_seed=True)
    destination.tell(ev, diagnosis.notes)
    destination.put(diagnosis)
