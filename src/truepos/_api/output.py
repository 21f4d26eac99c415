"""Results in each format that the command line writes. A renderer loads only when it is used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from truepos._analysis.model import ModelAnalysis
from truepos._api.evaluation import Evaluation
from truepos._report.escaping import is_unicode
from truepos._report.language import _

if TYPE_CHECKING:
    from truepos._api.comparison import Comparison
    from truepos._api.gate import Gate
    from truepos._api.table import Table
    from truepos._report.model import Report

Content = str | Iterable[str]


@dataclass(frozen=True)
class Renderer:
    """`format` is "text", "markdown", "html", "json" or "csv"."""

    format: str
    encoding: str = "utf-8"

    def report(
        self,
        result: Evaluation | Comparison,
        metrics: Sequence[str] = (),
        every: bool = False,
        *,
        gate: Gate | None = None,
    ) -> Content:
        """With the outcome of any requirements."""
        if self.format in ("json", "csv"):
            return self._data(result, metrics, every, gate)
        from truepos._report.model import Detail
        from truepos._report.sections import report_of

        analysis = result._analysis
        detail = Detail.PAGE if self.format == "html" else Detail.TEXT
        checks = None if gate is None else gate._result
        return self.laid_out(report_of(analysis, detail, metrics=metrics, every=every, gate=checks))

    def overview(self, ev: Evaluation, diff: Comparison) -> Content:
        """One screen: a report without its table by class, and then a comparison's verdict."""
        from truepos._report.sections import report_of

        report, compared = report_of(ev._analysis), report_of(diff._analysis)
        sections = [section for section in report.sections if section.id != "classes"]
        sections += [section for section in compared.sections if section.id == "verdict"]
        return self.laid_out(replace(report, sections=sections))

    def checks(self, ev: Evaluation, gate: Gate) -> Content:
        """The outcome of requirements; only the page and JSON hold the whole report too."""
        from truepos._report.csv import records_csv

        if self.format != "csv":
            return self.report(ev, gate=gate)
        checks = [asdict(check) for check in gate.checks]
        return records_csv(list(checks[0]), checks)

    def curve(self, ev: Evaluation, kind: str, table: Table, notes: list[str]) -> Content:
        from truepos._report.csv import table_csv
        from truepos._report.document import SCHEMA_VERSION
        from truepos._report.json import table_records
        from truepos._report.sections.curve_table import curve_report

        if self.format == "csv":
            return table_csv(table)
        if self.format == "json":
            rows = table_records(table)
            return self.json({"schema_version": SCHEMA_VERSION, "curve": kind, "rows": rows})
        return self.laid_out(curve_report(ev._analysis, kind, table, notes))

    def explanation(self, key: str | None) -> Content:
        """Of one metric, or the list of them all."""
        from truepos._report.sections.explanation import catalogue_report, metric_report
        from truepos.metrics._registry import find

        return self.laid_out(catalogue_report() if key is None else metric_report(find(key)))

    def laid_out(self, report: Report) -> Content:
        if self.format == "html":
            from truepos._report.html import render_page

            page = render_page(report)
            if is_unicode(self.encoding):
                return page
            return page.encode("ascii", "xmlcharrefreplace").decode()
        if self.format == "markdown":
            from truepos._report.markdown import render_markdown

            return render_markdown(report)
        from truepos._report.text import render_text

        return render_text(report, self.encoding)

    def _data(
        self,
        result: Evaluation | Comparison,
        metrics: Sequence[str],
        every: bool,
        gate: Gate | None,
    ) -> Content:
        from truepos._report.csv import comparison_csv, report_csv
        from truepos._report.document import document as document_of

        if isinstance(result, Evaluation):
            document = document_of(result._analysis, metrics, every, to_edit=False)
            as_csv = report_csv
        else:
            document, as_csv = result.to_dict(metrics=metrics), comparison_csv
        if self.format == "csv":
            return as_csv(document)
        return self.json(document if gate is None else document | {"gate": gate.to_dict()})

    def json(self, document: Any) -> Content:
        from truepos._report.json import json_pieces

        return json_pieces(document, ascii_only=not is_unicode(self.encoding))


def gate_log(gate: Gate) -> list[str]:
    """A line for each check, and then the outcome."""
    from truepos._report.sections.requirements import gate_lines, gate_summary

    return [*gate_lines(gate._result), gate_summary(gate._result)]


def threshold_log(ev: Evaluation) -> str:
    from truepos._report.sentences.thresholds import threshold_text

    return _("Threshold: {threshold}").format(threshold=threshold_text(ev._analysis))


def curve_notes(ev: Evaluation, kind: str, points: int | None, bands: bool) -> list[str]:
    """How the rows were read and the curve was made. Only abstaining starts from a threshold."""
    from truepos._message import Message
    from truepos._report.sentences import sentence

    notes = list(ev._analysis.provenance.notes)
    if kind == "rejection":
        notes = [*ev._analysis.notes, Message("rejection_columns")]
    elif kind in ("roc", "pr") and ev.folds:
        notes.append(Message("mean_curve"))
    elif points is not None and (distinct := ev._analysis.sample.ranking.distinct) > points:
        notes.append(Message("thinned_curve", thresholds=distinct))
    if bands:
        notes.append(Message("pointwise_limits"))
    return [sentence(note) for note in notes]


def save_plot(result: Evaluation | Comparison, kind: str, path: str, **options: Any) -> None:
    from truepos._report import plots

    plots.save_plot(result._analysis, kind, path, **options)


def credited(ev: Evaluation, name: str, credit: str) -> Evaluation:
    """The evaluation of published data, shown by their name and with their credit."""
    own = ev._analysis
    provenance = replace(own.provenance, origin=name, notes=(credit, *own.provenance.notes))
    return Evaluation(ModelAnalysis(own.sample, own.settings, provenance))
