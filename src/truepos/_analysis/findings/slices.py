"""Findings about slices."""

from __future__ import annotations

import numpy as np

from truepos._analysis.findings.rules import Findings, rule
from truepos._analysis.gaps import main_gaps, shortfall
from truepos._analysis.model import ModelAnalysis
from truepos._message import Message
from truepos._stats.holm import holm

# With millions of rows every slice differs; a gap below this is not worth a finding.
_SMALLEST_GAP = 0.01
_MOST_FINDINGS = 5


@rule(90, clustering=True)
def worse_slices(ev: ModelAnalysis) -> Findings:
    """The slices that are clearly worse, after Holm's correction over all slices and metrics."""
    if not (tested := main_gaps(ev)):
        return
    pvalues = holm(np.concatenate([gaps.pvalue for *_, gaps in tested]))
    by_test = np.split(pvalues, np.cumsum([len(gaps.pvalue) for *_, gaps in tested])[:-1])
    clear = []
    for test, ((*_, metric, gaps), adjusted) in enumerate(zip(tested, by_test, strict=True)):
        behind = shortfall(metric, gaps)
        worse = (adjusted < 1 - ev.settings.confidence) & (behind >= _SMALLEST_GAP)
        clear += [(adjusted[i], -behind[i], test, i) for i in np.flatnonzero(worse).tolist()]
    # Each slice is reported once, by its clearest metric.
    clearest: dict[tuple[str, int], int] = {}
    for *_, test, index in sorted(clear):
        clearest.setdefault((tested[test][0], index), test)
    for (column, index), test in list(clearest.items())[:_MOST_FINDINGS]:
        _, slicing, metric, gaps = tested[test]
        yield Message(
            "slice_worse",
            column=column,
            label=slicing.values[index],
            rows=slicing.parts[index].rows or 0,
            key=metric.key,
            figures=tuple(figure[index] for figure in gaps.own),
            rest=gaps.rest[index],
            slices=sum(map(len, ev.slices.values())),
        )
    if len(clearest) > _MOST_FINDINGS:
        yield Message("more_slices_worse", slices=len(clearest) - _MOST_FINDINGS)
