"""What was evaluated, and what was assumed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truepos._errors import listing, plural, quote
from truepos._message import Message
from truepos._report.outline.blocks import Block, Bullets
from truepos._report.sentences import sentence
from truepos._report.sentences.words import percent

if TYPE_CHECKING:
    from truepos._analysis.model import ModelAnalysis


def subject(ev: ModelAnalysis) -> str:
    """`scores.csv: 113 rows, 2 classes`."""
    facts = [] if ev.rows is None else [plural(ev.rows, "row")]
    if units := ev.sample.design.unit_count:
        facts[0] += f" from {plural(units, 'subject')}"
    if ev.rows_dropped:
        facts[0] += f" ({ev.rows_dropped:,} dropped)"
    facts += ["weighted"] * ev.sample.weighted
    nouns = ("label", "labels") if ev.task.kind == "multilabel" else ("class", "classes")
    facts.append(plural(len(ev.labels), *nouns))
    if ev.task.kind == "clustering":
        facts.append(plural(len(ev.task.clusters), "cluster"))
    origin = ev.provenance.origin
    return (f"{origin}: " if origin else "") + ", ".join(facts)


def columns_line(ev: ModelAnalysis) -> list[str]:
    roles: dict[str, list[str]] = {}
    for role, column in ev.provenance.columns:
        roles.setdefault(role, []).append(column)
    named = [f"{role} {listing(names, 4)}" for role, names in roles.items() if role != "by"]
    return [f"Columns: {'; '.join(named)}"] if named else []


def setup(ev: ModelAnalysis) -> list[str]:
    """The columns, the positive class, the threshold and the prevalence."""
    lines = columns_line(ev)
    rule = [] if ev.pos_label is None else [f"Positive class: {quote(ev.pos_label)}"]
    if ev.threshold is not None:
        rule.append(f"{'threshold' if rule else 'Threshold'}: score >= {ev.threshold!r}")
    lines += ["; ".join(rule)] if rule else []
    return lines + prevalence_line(ev)


def prevalence_line(ev: ModelAnalysis) -> list[str]:
    if (prevalence := ev.task.prevalence) is None:
        return []
    return [f"Figures are as they would be at a prevalence of {percent(prevalence)}."]


def findings_block(findings: Sequence[Message]) -> list[Block]:
    return [Bullets("Findings", [sentence(finding) for finding in findings])] if findings else []


def level(ev: ModelAnalysis) -> str:
    return f"{100 * ev.settings.confidence:.10g}%"
