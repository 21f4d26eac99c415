"""`truepos curve`."""

from collections.abc import Iterator
from math import isfinite, isnan
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from truepos._cli import flags
from truepos._cli.destination import Destination
from truepos._cli.loading import checked_metrics, evaluation
from truepos._errors import InputError, option, quote

if TYPE_CHECKING:
    from truepos import Table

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
    from truepos._evaluation.curves import COLUMNS
    from truepos._evaluation.document import SCHEMA_VERSION
    from truepos._evaluation.evaluation import CURVES
    from truepos._report.csv import table_csv
    from truepos._report.outline.heading import subject
    from truepos._report.outline.table import table_grid

    if kind.lower().replace("-", "_") not in CURVES:
        raise InputError(f"KIND is {quote(kind)}. Start with one of {_KINDS}")
    kind, destination = kind.lower().replace("-", "_"), Destination.checked(output, data)
    given = {"metrics": metric or None, "points": points, "bins": bins}
    given |= {"bands": bands or None, "quantiles": quantiles or None}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    _refuse_idle(kind, options, by_threshold=kind in COLUMNS)
    checked_metrics([key for key in metric or () if key not in ("gap", "lift")])
    ev, notes = evaluation(data, focus), []
    if kind in COLUMNS and destination.is_prose and points is None:
        options["points"] = _POINTS_TO_READ
    table = ev.curve(kind, **options)
    if "points" in options and (distinct := ev._sample.ranking.distinct) > options["points"]:
        notes.append(
            f"Thinned from {distinct:,} thresholds. As CSV with no --points, all are kept."
        )
    if bands:
        notes.append("The limits are pointwise: each holds for its own row, not for the curve.")
    destination.tell(ev, [*ev._provenance.notes, *notes])
    if destination.is_prose:
        notes = [*ev._provenance.notes, *notes]
        destination.write_outline([table_grid(f"{subject(ev)}: {kind}", table, notes)])
    elif destination.format == "json":
        document = {"schema_version": SCHEMA_VERSION, "curve": kind, "rows": _records(table)}
        destination.write_json(document)
    else:
        destination.write(table_csv(table))


def _refuse_idle(kind: str, options: dict[str, Any], by_threshold: bool) -> None:
    binned = {"calibration": ["bins", "quantiles", "bands"], "deciles": ["bins"]}
    taken = ["metrics", "points", "bands"] if by_threshold else binned.get(kind, [])
    if idle := [name for name in options if name not in taken]:
        raise InputError(f"The {kind} curve does not take {option(idle[0])}. Leave it out.")


def _records(table: "Table") -> Iterator[dict[str, Any]]:
    from truepos._report.csv import ROWS_AT_ONCE

    def strict(name: str, value: float) -> Any:
        """As in a report, an infinite threshold is text."""
        if isfinite(value):
            return value
        return str(value) if name == "threshold" and not isnan(value) else None

    for start in range(0, len(table), ROWS_AT_ONCE):
        columns = [
            [strict(name, value) for value in table[name][start : start + ROWS_AT_ONCE].tolist()]
            for name in table
        ]
        yield from (dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True))
