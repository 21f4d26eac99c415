"""`truepos curve`."""

from typing import Annotated, Any

from typer import Argument

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation
from truepos._errors import InputError, quote

# A curve has a row for each distinct score, which is too many to read.
_POINTS_TO_READ = 30
_KINDS = "roc, pr, ks, det, gain, lift, thresholds, calibration, deciles or net_benefit."


def curve(
    kind: Annotated[str, Argument(metavar="KIND", help=_KINDS, show_default=False)],
    data: flags.Data,
    focus: flags.Focus,
    output: flags.TableOutput,
    metric: flags.Metrics = None,
    points: Annotated[
        int | None,
        flags.output_flag(
            value="N", help=f"At most N thresholds. Default: {_POINTS_TO_READ} as text, else all."
        ),
    ] = None,
    bands: Annotated[bool, flags.output_flag("--bands", help="Add pointwise limits.")] = False,
    bins: flags.Bins = None,
    quantiles: flags.Quantiles = False,
) -> None:
    """Give a curve as a table."""
    from truepos._analysis.curves import COLUMNS, refuse_idle_options
    from truepos._analysis.model import CURVES
    from truepos._report.csv import table_csv
    from truepos._report.document import SCHEMA_VERSION
    from truepos._report.json import table_records
    from truepos._report.outline.heading import subject
    from truepos._report.outline.table import table_grid
    from truepos._report.sentences import sentence

    if kind.lower().replace("-", "_") not in CURVES:
        raise InputError(f"KIND is {quote(kind)}. Start with one of {_KINDS}")
    kind, destination = kind.lower().replace("-", "_"), Destination.checked(output, data)
    given = {"metrics": metric or None, "points": points, "bins": bins}
    given |= {"bands": bands or None, "quantiles": quantiles or None}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    refuse_idle_options(kind, dict.fromkeys(options, True))
    checked_metrics([key for key in metric or () if key not in ("gap", "lift")])
    ev, notes = evaluation(data, focus), []
    if kind in COLUMNS and destination.is_prose and points is None:
        options["points"] = _POINTS_TO_READ
    table = ev.curve(kind, **options)
    if (
        "points" in options
        and (distinct := ev._analysis.sample.ranking.distinct) > options["points"]
    ):
        notes.append(
            f"Thinned from {distinct:,} thresholds. As CSV with no --points, all are kept."
        )
    if bands:
        notes.append("The limits are pointwise: each holds for its own row, not for the curve.")
    destination.tell(ev, [*map(sentence, ev._analysis.provenance.notes), *notes])
    if destination.is_prose:
        notes = [*map(sentence, ev._analysis.provenance.notes), *notes]
        destination.write_outline([table_grid(f"{subject(ev._analysis)}: {kind}", table, notes)])
    elif destination.format == "json":
        document = {"schema_version": SCHEMA_VERSION, "curve": kind, "rows": table_records(table)}
        destination.write_json(document)
    else:
        destination.write(table_csv(table))
