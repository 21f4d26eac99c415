"""What was evaluated, and what was assumed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truepos._analysis.wording import percent
from truepos._engine.context import Finding
from truepos._errors import listing, plural, quote
from truepos._report.outline.blocks import Block, Bullets

if TYPE_CHECKING:
    from truepos._api.evaluation import Evaluation


def subject(ev: Evaluation) -> str:
    """`scores.csv: 113 rows, 2 classes`."""
    facts = [] if ev.rows is None else [plural(ev.rows, "row")]
    if units := ev._sample.design.unit_count:
        facts[0] += f" from {plural(units, 'subject')}"
    if ev.rows_dropped:
        facts[0] += f" ({ev.rows_dropped:,} dropped)"
    facts += ["weighted"] * ev._sample.weighted
    nouns = ("label", "labels") if ev.task == "multilabel" else ("class", "classes")
    facts.append(plural(len(ev.labels), *nouns))
    if ev.task == "clustering":
        facts.append(plural(len(ev._task.clusters), "cluster"))
    origin = ev._provenance.origin
    return (f"{origin}: " if origin else "") + ", ".join(facts)


def columns_line(ev: Evaluation) -> list[str]:
    roles: dict[str, list[str]] = {}
    for role, column in ev._provenance.columns:
        roles.setdefault(role, []).append(column)
    named = [f"{role} {listing(names, 4)}" for role, names in roles.items() if role != "by"]
    return [f"Columns: {'; '.join(named)}"] if named else []


def setup(ev: Evaluation) -> list[str]:
    """The columns, the positive class, the threshold and the prevalence."""
    lines = columns_line(ev)
    rule = [] if ev.pos_label is None else [f"Positive class: {quote(ev.pos_label)}"]
    if ev.threshold is not None:
        rule.append(f"{'threshold' if rule else 'Threshold'}: score >= {ev.threshold!r}")
    lines += ["; ".join(rule)] if rule else []
    return lines + prevalence_line(ev)


def prevalence_line(ev: Evaluation) -> list[str]:
    if (prevalence := ev._task.prevalence) is None:
        return []
    return [f"Figures are as they would be at a prevalence of {percent(prevalence)}."]


def findings_block(findings: Sequence[Finding]) -> list[Block]:
    return [Bullets("Findings", [finding.message for finding in findings])] if findings else []


def level(ev: Evaluation) -> str:
    return f"{100 * ev._settings.confidence:.10g}%"
