"""`truepos explain`."""

from typing import Annotated

from typer import Argument

from truepos._cli.destination import Destination


def explain(
    key: Annotated[
        str | None, Argument(metavar="KEY", help="Such as recall or f2.", show_default=False)
    ] = None,
) -> None:
    """Say what a metric means and when it misleads, or list them all."""
    from truepos._report.outline.metric import catalogue_outline, metric_outline
    from truepos.metrics._registry import find

    blocks = catalogue_outline() if key is None else metric_outline(find(key))
    Destination("text", None, ()).write_outline(blocks)
