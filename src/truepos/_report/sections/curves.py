"""The page's charts that do not follow the slider."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.model import ModelAnalysis
from truepos._report.charts.abstaining import rejection
from truepos._report.charts.by_score import ks
from truepos._report.charts.decisions import calibration, gain, net_benefit
from truepos._report.charts.mean_curves import spread_note
from truepos._report.charts.scene import Scene
from truepos._report.charts.spec import PALETTE, Chart
from truepos._report.charts.tradeoffs import pr, roc
from truepos._report.language import _
from truepos._report.model import Charts, Section, lead
from truepos._report.sections.contents import Contents
from truepos._report.sections.reweighting import titled
from truepos._report.sections.threshold import has_slider

_OVERLAID = (partial(roc, bands=False), partial(pr, bands=False))
_WITH_SPREAD = (partial(roc, bands=True), partial(pr, bands=True))


def of_model(model: ModelAnalysis, request: Contents) -> Iterator[Section]:
    task = model.task
    if has_slider(model):
        if not model.sample.support.all():
            return
        kinds = [gain, ks] if task.improper else [calibration, net_benefit, gain, ks]
        yield Section(
            "curves",
            titled(model, _("More about the scores")),
            [_charts(model, kinds)],
            link=_("Curves"),
        )
    elif task.has_confidence:
        charts = _charts(model, [calibration, rejection])
        yield Section("curves", _("The model's confidence"), [charts], link=_("Curves"))
    elif task.ranks_rows:
        calibrated = task.kind != "multilabel" and not task.improper
        count, most = len(model.labels), len(PALETTE)
        how = lead(
            _("Each curve sets one class against the rest, at every threshold."),
            _("ROC and precision–recall curves are means over folds or seeds.")
            if model.folds
            else "",
            _("Shown: the {shown} largest of {count:,}.").format(shown=most, count=count)
            if count > most
            else "",
        )
        blocks = (
            how,
            _charts(model, [*_OVERLAID, calibration, rejection] if calibrated else _OVERLAID),
        )
        yield Section("curves", _("The scores, class by class"), blocks, link=_("Curves"))


def over_folds(model: ModelAnalysis, request: Contents) -> Iterator[Section]:
    """The curves that follow the slider are of the pooled rows, so the means stand apart."""
    if model.folds and has_slider(model) and model.sample.support.all():
        blocks = lead(spread_note()), _charts(model, _WITH_SPREAD)
        yield Section("mean-curves", titled(model, _("Mean curves")), blocks)


def of_comparison(diff: ComparisonAnalysis, request: Contents) -> Iterator[Section]:
    if any(map(has_slider, diff.models.values())):
        how = lead(
            _(
                "The higher curve is the better model there. Where two curves cross, which is "
                "better depends on how many false alarms can be borne; a ring marks a crossing "
                "that is more than chance."
            ),
            spread_note() if diff.settings.scheme is not None else "",
            _("Shown: the {shown} best models.").format(shown=len(PALETTE))
            if len(diff.models) > len(PALETTE)
            else "",
        )
        blocks = how, _charts(diff, _OVERLAID if diff.settings.scheme is None else _WITH_SPREAD)
        yield Section("curves", _("At every threshold"), blocks, link=_("Curves"))


def _charts(
    analysis: ModelAnalysis | ComparisonAnalysis, kinds: Sequence[Callable[[Scene], Chart]]
) -> Charts:
    return Charts(lambda: [kind(Scene(analysis, for_page=True)) for kind in kinds])
