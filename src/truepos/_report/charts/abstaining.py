"""What a model gains by leaving its least sure rows unanswered."""

from __future__ import annotations

import numpy as np

from truepos._report.charts.scene import Scene, Subject
from truepos._report.charts.spec import PALETTE, Axis, Chart, Line, Series, band
from truepos._report.language import _


def rejection(scene: Scene, *, bands: bool | None = None) -> Chart:
    models = dict(list(scene.models.items())[: len(PALETTE)] if scene.for_page else scene.models)
    names = [""] if len(models) == 1 else scene.names(models)
    subjects = list(map(Subject, names, models.values()))
    bands = scene.with_bands(subjects, bands, _("Bands are pointwise {level} limits."))
    series: list[Series] = []
    lowest = 1.0
    for colour, subject in enumerate(subjects):
        table = scene.curve(subject, "rejection", bands)
        x, y = table["answered_share"], table["accuracy"]
        if bands:
            series.append(band(x, table["accuracy_low"], table["accuracy_high"], colour))
        series.append(Line(x, y, dots=len(x) == 1, name=subject.label(), colour=colour))
        lowest = np.nanmin(y, initial=lowest)
    answered = scene.words(_("Share of rows answered, the most confident first"), _("Answered"))
    right = scene.words(_("Accuracy on those rows"), _("Right, of those answered"))
    return Chart(
        scene.words(_("Rejection curve"), _("Abstaining")),
        Axis(answered, (0, 1), percent=True),
        Axis(right, (max(lowest - max(0.25 * (1 - lowest), 0.01), 0), 1), percent=True),
        series,
        caption=_(
            "How often the model is right if it answers only the rows that it is surest of, and "
            "passes the rest to a person."
        ),
        notes=scene.notes,
    )
