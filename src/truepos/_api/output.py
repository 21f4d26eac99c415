"""Results in each format that the command line writes. A renderer loads only when it is used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from truepos._analysis.model import ModelAnalysis
from truepos._api.evaluation import Evaluation
from truepos._report.escaping import is_unicode

if TYPE_CHECKING:
    from truepos._analysis.thresholds import Search
    from truepos._api.comparison import Comparison
    from truepos._api.gate import Gate
    from truepos._api.table import Table
    from truepos._report.outline.blocks import Block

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
        search: Search | None = None,
    ) -> Content:
        """With the outcome of any requirements, or of the search that chose the threshold."""
        analysis = result._analysis
        if self.format == "html":
            listed = (
                analysis.keys() if isinstance(analysis, ModelAnalysis) else analysis.listed_keys
            )
            return self._page(result, [*listed, *metrics] if every else metrics, gate)
        if self.format in ("json", "csv"):
            return self._data(result, metrics, every, gate)
        from truepos._report.outline.comparison import comparison_outline
        from truepos._report.outline.evaluation import evaluation_outline
        from truepos._report.outline.gate import gate_outline

        if isinstance(analysis, ModelAnalysis):
            opening = [] if search is None else _choice(analysis, search)
            return self._prose([*opening, *evaluation_outline(analysis, metrics, every)])
        checks = [] if gate is None else gate_outline(gate._result)
        return self._prose([*checks, *comparison_outline(analysis, metrics, every)])

    def checks(self, ev: Evaluation, gate: Gate) -> Content:
        """The outcome of requirements; only the page and JSON hold the whole report too."""
        from truepos._analysis.findings import findings_of
        from truepos._report.csv import records_csv
        from truepos._report.outline.evaluation import evaluation_heading
        from truepos._report.outline.gate import gate_outline
        from truepos._report.outline.heading import findings_block

        if self.format in ("html", "json"):
            return self.report(ev, gate=gate)
        if self.format == "csv":
            checks = [asdict(check) for check in gate.checks]
            return records_csv(list(checks[0]), checks)
        findings = findings_block(findings_of(ev._analysis))
        return self._prose(
            [*gate_outline(gate._result), evaluation_heading(ev._analysis), *findings]
        )

    def curve(self, ev: Evaluation, kind: str, table: Table, notes: list[str]) -> Content:
        from truepos._report.csv import table_csv
        from truepos._report.document import SCHEMA_VERSION
        from truepos._report.json import table_records
        from truepos._report.outline.heading import subject
        from truepos._report.outline.table import table_grid

        if self.format == "csv":
            return table_csv(table)
        if self.format == "json":
            rows = table_records(table)
            return self._json({"schema_version": SCHEMA_VERSION, "curve": kind, "rows": rows})
        return self._prose([table_grid(f"{subject(ev._analysis)}: {kind}", table, notes)])

    def explanation(self, key: str | None) -> Content:
        """Of one metric, or the list of them all."""
        from truepos._report.outline.metric import catalogue_outline, metric_outline
        from truepos.metrics._registry import find

        return self._prose(catalogue_outline() if key is None else metric_outline(find(key)))

    def _prose(self, blocks: Iterable[Block]) -> Content:
        if self.format == "markdown":
            from truepos._report.markdown import render_markdown

            return render_markdown(blocks)
        from truepos._report.text import render_text

        return render_text(blocks, self.encoding)

    def _data(
        self,
        result: Evaluation | Comparison,
        metrics: Sequence[str],
        every: bool,
        gate: Gate | None,
    ) -> Content:
        from truepos._report.csv import comparison_csv, report_csv

        if isinstance(result, Evaluation):
            document, as_csv = result.to_dict(metrics=metrics, all=every), report_csv
        else:
            document, as_csv = result.to_dict(metrics=metrics), comparison_csv
        if self.format == "csv":
            return as_csv(document)
        return self._json(document if gate is None else document | {"gate": gate.to_dict()})

    def _json(self, document: Any) -> Content:
        from truepos._report.json import json_pieces

        return json_pieces(document, ascii_only=not is_unicode(self.encoding))

    def _page(
        self, result: Evaluation | Comparison, metrics: Sequence[str], gate: Gate | None
    ) -> str:
        from truepos._report.html import render_page

        checks = None if gate is None else gate._result
        page = render_page(result._analysis, metrics=metrics, gate=checks)
        if is_unicode(self.encoding):
            return page
        return page.encode("ascii", "xmlcharrefreplace").decode()


def gate_log(gate: Gate) -> list[str]:
    """A line for each check, and then the outcome."""
    from truepos._report.outline.gate import gate_lines, gate_summary

    return [*gate_lines(gate._result), gate_summary(gate._result)]


def curve_notes(ev: Evaluation, points: int | None, bands: bool) -> list[str]:
    """How the rows were read and the curve was made. The threshold has no part in a curve."""
    from truepos._message import Message
    from truepos._report.sentences import sentence

    notes = list(ev._analysis.provenance.notes)
    if points is not None and (distinct := ev._analysis.sample.ranking.distinct) > points:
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


def _choice(ev: ModelAnalysis, search: Search) -> list[Block]:
    from truepos._report.figures import figure
    from truepos._report.outline.blocks import Grid, Heading
    from truepos._report.sentences.words import amount, percent

    assert ev.task.positive is not None
    outcomes = ev.sample.outcomes.pick(ev.task.positive).as_floats()
    rows = []
    for aim in (search.goal, *search.limits):
        shown = figure if aim.name in ev else amount
        rows.append([str(aim), shown(float(aim.figure(outcomes)))])
    flagged = f"{amount(float(outcomes.flagged))} {'by weight' if ev.sample.weighted else 'rows'}"
    lines = [
        f"It flags {flagged} ({percent(ev['flagged_share'].value)}). "
        f"To use it, pass --threshold {ev.threshold!r}"
    ]
    return [Heading(f"Threshold: {ev.threshold!r}", lines), Grid("", ["Goal", "Reached"], rows)]
