"""`truepos plot`."""

from typing import Annotated, Any

from truepos._cli import flags
from truepos._cli.destination import checked_inputs, tell_notes
from truepos._cli.loading import (
    checked_metrics,
    comparison,
    evaluation,
    note_idle_draws,
    typed_label,
)
from truepos._cli.parameters import Positional
from truepos._cli.streams import say
from truepos._cli.values import number
from truepos._errors import InputError
from truepos._report.charts import KINDS
from truepos._report.language import _, language_tag
from truepos._report.plots import check_plot


def plot(
    kind: Annotated[str, Positional(metavar="KIND", help=", ".join(KINDS))],
    data: flags.DataOrMatrix,
    output: Annotated[
        str, flags.output_flag("-o", "--output", value="PATH", help="A .png, .svg or .pdf.")
    ],
    compare: Annotated[
        bool, flags.model_flag("--compare", help="Each --score or --pred is a model, not a class.")
    ] = False,
    model: flags.Model = None,
    baseline: flags.Baseline = None,
    classes: Annotated[
        flags.Texts,
        flags.class_flag(
            "--class",
            value="LABEL",
            help="Once: that class against the rest. Several times: the classes to draw.",
        ),
    ] = None,
    prevalence: flags.Prevalence = None,
    threshold: flags.Thresholds = None,
    by: flags.By = None,
    reference: flags.Reference = None,
    method: flags.Method = None,
    metric: Annotated[
        flags.Texts,
        flags.output_flag(value="KEY", help="What a thresholds, forest or trend plot shows."),
    ] = None,
    bands: Annotated[
        bool | None,
        flags.output_flag(
            "--bands/--no-bands", help="Pointwise limits on roc, pr and calibration."
        ),
    ] = None,
    bins: flags.Bins = None,
    quantiles: flags.Quantiles = False,
    normalize: Annotated[
        flags.Text,
        flags.output_flag(
            value="true|pred|all",
            help="Shares of each row, each column or the whole, for confusion.",
        ),
    ] = None,
) -> None:
    r"""Save a plot as PNG, SVG or PDF.

    Several `--score` columns are one model's classes, unless `--compare` makes each a model. For
    the kind `prevalence`, `--prevalence` sets the second panel; for the others, the whole plot.

    Example:
        truepos plot roc demo.csv --truth diagnosis --positive malignant \
            --score naive_bayes --score logistic --compare -o roc.png
    """
    kind, several = kind.lower().replace("-", "_"), classes if len(classes or ()) > 1 else None
    options: dict[str, Any] = {"bands": bands, "bins": bins, "normalize": normalize}
    options |= {"quantiles": quantiles or None, "classes": several}
    options |= _metric_option(kind, checked_metrics(metric))
    if reference and not (kind == "trend" and "psi" in (options.get("metrics") or ())):
        raise InputError("Only a trend of --metric psi has a --reference. Leave it out.")
    if method and kind not in ("forest", "trend"):
        raise InputError(
            "Only a forest or trend plot shows a metric's interval. Leave --method out."
        )
    if kind == "prevalence" and prevalence is not None:
        options["prevalence"], prevalence = number("--prevalence", prevalence), None
    if by and kind != "forest":
        if by[1:]:
            raise InputError(
                f"This plot takes one --by. To cross columns, give --by {'+'.join(by)}."
            )
        options["by"] = by[0]
    check_plot(kind, output, options)
    checked_inputs(output, data)
    focus = flags.Focus(classes[0] if classes and not several else None, prevalence)

    result: Any
    if compare or model is not None or baseline is not None:
        _refuse_with_compare({"--by": by, "--reference": reference, "--method": method})
        result = comparison(data, focus, threshold or [], model=model, baseline=baseline)
        ev = result.models[result.baseline]
    else:
        result = ev = evaluation(
            data, focus, threshold=threshold, by=by, reference=reference, method=method
        )
    if several:
        options["classes"] = [typed_label(ev, text) for text in several]
    note_idle_draws(data, method)
    tell_notes(ev, result.notes)
    result.plot(kind, path=output, lang=language_tag(), **options)
    say(_("Wrote {path}").format(path=output))


def _metric_option(kind: str, keys: list[str]) -> dict[str, Any]:
    if kind != "forest" or not keys:
        return {"metrics": keys or None}
    if len(keys) > 1:
        raise InputError("A forest plot shows one --metric. Make a plot for each.")
    return {"metric": keys[0]}


def _refuse_with_compare(given: dict[str, Any]) -> None:
    if idle := [flag for flag, value in given.items() if value]:
        raise InputError(f"{idle[0]} is for one model. Leave out either it or --compare.")
