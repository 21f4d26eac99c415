"""Where the rows came from and how the figures were made. Files appear by name alone."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePath

import truepos
from truepos._analysis.model import ModelAnalysis
from truepos._engine.provenance import Provenance
from truepos._errors import listing, plural, quote
from truepos._report.outline.heading import level
from truepos._report.sentences.words import percent

_ROLES = {
    "truth": "Truth",
    "pred": "Prediction",
    "score": "Score",
    "weight": "Weight",
    "counts": "Count",
    "by": "Slice",
    "unit": "Subject",
}


def without_folders(text: str, provenance: Provenance) -> str:
    for path in sorted(provenance.paths, key=len, reverse=True):
        text = text.replace(path, PurePath(path).name)
    return text


def source_name(provenance: Provenance) -> str | None:
    return provenance.origin and without_folders(provenance.origin, provenance)


def facts(ev: ModelAnalysis, provenance: Provenance, with_threshold: bool = True) -> list[str]:
    """The line under the title."""
    sample, task = ev.sample, ev.task
    model = [name for role, name in provenance.columns if role in ("pred", "score")]
    # A comparison's page names its models in its headline.
    column = f"column {quote(model[0])}" if len(model) == 1 and with_threshold else None
    found = [source_name(provenance), column, ev.rows and plural(ev.rows, "row")]
    if units := sample.design.unit_count:
        found.append(f"from {plural(units, 'subject')}")
    if ev.pos_label is not None:
        found.append(f"positive class {quote(ev.pos_label)}")
    elif ev.task.kind == "multilabel":
        found.append(plural(len(ev.labels), "label"))
    else:
        found.append(plural(len(ev.labels), "class", "classes"))
    if with_threshold and ev.threshold is not None:
        tuned = ", tuned on these rows" * bool(ev.provenance.tuning)
        found.append(f"threshold {ev.threshold!r}{tuned}")
    if task.prevalence is not None:
        found.append(f"as if {percent(task.prevalence)} of the rows were positive")
    elif sample.weighted:
        found.append("weighted")
    return [fact for fact in found if isinstance(fact, str)]


def method(
    ev: ModelAnalysis, provenance: Provenance, methods: Iterable[str | None], notes: Iterable[str]
) -> list[tuple[str, str]]:
    """(term, description) pairs. `methods` are those of the intervals on the page."""
    sample, settings = ev.sample, ev.settings
    terms = [("Input", source_name(provenance) or "Given directly, not as a file")]
    for role, title in _ROLES.items():
        if names := [name for used, name in provenance.columns if used == role]:
            terms.append((f"{title} column{'s' * (len(names) > 1)}", listing(names, 12)))
    if ev.rows is not None:
        dropped = f", after dropping {provenance.dropped:,} with a missing value"
        terms.append(("Rows", f"{ev.rows:,}{dropped * bool(provenance.dropped)}"))
    terms.append(("Task", f"{ev.task.kind.capitalize()}: {listing(ev.labels, 12)}"))
    if (share := ev.task.prevalence) is not None:
        words = f"The negative rows are weighted so that {percent(share)} are positive."
        terms.append(("Prevalence", words))
    elif sample.weighted:
        terms.append(("Weights", "Rows count by their weights, so totals are weights, not rows."))
    if sample.design.unit_count:
        terms.append(("Subjects", "The intervals allow for rows of one subject being alike."))
    used = sorted({name for name in methods if name})
    resampled = f" ({settings.resamples:,} resamples, seed {settings.seed})"
    named = f", by {', '.join(used)}{resampled * any('bootstrap' in name for name in used)}"
    terms.append(("Intervals", f"{level(ev)} confidence{named * bool(used)}"))
    terms += [("Note", without_folders(note, provenance)) for note in notes]
    return [*terms, ("Version", f"truepos {truepos.__version__}")]
