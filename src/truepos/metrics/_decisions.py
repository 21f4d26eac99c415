"""The equal error rate, and net benefit at a risk."""

from __future__ import annotations

from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from truepos._data.rows import at_or_above
from truepos._errors import InputError
from truepos._kernels.influences import Polynomial
from truepos._phrase import Phrase
from truepos._summaries.ranking import Block, Pointwise, Ranking
from truepos._types import Array
from truepos.metrics._operating import WOODRUFF_Z
from truepos.metrics._rates import ONE_CLASS
from truepos.metrics._records import Influence, ScoreMetric
from truepos.metrics._registry import NUMBER, family, key_number, score_metric


def _flagged_up_to(b: Block, positives: Any, negatives: Any, reached: float) -> Array:
    """How much of each score's piece of the ROC curve lies before TPR + FPR = `reached`."""
    length = b.positives / positives + b.negatives / negatives
    past = b.tp / positives + b.fp / negatives - reached
    return np.where(length > 0, np.clip(1 - past / length, 0, 1), 0)


def _fpr_at(r: Ranking, reached: float) -> Any:
    positives, negatives = (np.asarray(t)[..., None] for t in (r.positives, r.negatives))

    def false_positives(b: Block) -> Array:
        return (b.negatives * _flagged_up_to(b, positives, negatives, reached)).sum(axis=-1)

    return np.where(r.positives > 0, r.sum(false_positives) / r.negatives, np.nan)


def _eer_influence(r: Ranking, value: float) -> Influence:
    positives, negatives = r.positives, r.negatives
    half_width = WOODRUFF_Z * np.sqrt(value * (1 - value) * np.sum(1 / np.array(r.effective_rows)))
    # Where the curve is flat, the error rate follows the misses; where steep, the false alarms.
    rise = _fpr_at(r, 1 + half_width) - _fpr_at(r, 1 - half_width)
    flat = rise / (2 * min(half_width, 1)) if half_width else 0.5

    def influence(b: Block) -> tuple[Array, Array]:
        flagged = _flagged_up_to(b, positives, negatives, 1)
        # The row that the line cuts through is in truth wholly right or wholly wrong.
        split = flagged * (1 - flagged) * sum(b.squares) / np.square(b.positives + b.negatives)
        missed, flagged = (np.sqrt(np.square(wrong) + split) for wrong in (1 - flagged, flagged))
        return (missed - value) * (flat / positives), (flagged - value) * ((1 - flat) / negatives)

    return influence


@score_metric(
    title="Equal error rate",
    formula="FPR where it equals FNR, on the ROC curve with its points joined by straight lines",
    aliases=("equal_error_rate",),
    better="lower",
    undefined=ONE_CLASS,
    influence=_eer_influence,
    ordinal=True,
    listed=False,
    use="In speaker and face verification, for one figure that needs no threshold.",
    misleads="Few systems run where the two error rates are equal: read recall_at_fpr_0.001 too.",
)
def eer(r: Ranking) -> Any:
    """The share of each class that is wrong at the threshold where the two shares are equal."""
    return _fpr_at(r, 1)


def net_benefit(tp: Any, fp: Any, total: Any, risk: Any) -> Any:
    """Vickers and Elkin (2006): true positives a row, less false positives at the risk's odds."""
    return (tp - fp * (risk / (1 - risk))) / total


@family(rf"net_benefit_(?:at_)?{NUMBER}", "net_benefit_0.2")
def _spelled(number: str) -> ScoreMetric:
    if not 0 < float(risk := key_number(number)) < 1:
        raise InputError(
            f"net_benefit_{number} asks for a risk of {risk:f}. "
            "Give one above 0 and below 1; 20% is 0.2."
        )
    return _net_benefit_at(risk)


@lru_cache(maxsize=256)
def _net_benefit_at(spelled: Decimal) -> ScoreMetric:
    risk = float(spelled)

    def value(r: Ranking) -> Any:
        def flagged(b: Block) -> list[Array]:
            above = at_or_above(b.tally.scores, risk)
            return [side[..., above].sum(axis=-1) for side in (b.positives, b.negatives)]

        tp, fp = r.sum(flagged)
        return net_benefit(tp, fp, r.total, risk)

    def influence(r: Ranking, mean: float) -> Influence:
        gains = np.array([[0, 0], [net_benefit(1, 0, 1, risk), net_benefit(0, 1, 1, risk)]])
        return Pointwise(Polynomial((gains[..., None] - mean) / r.total, np.array([risk])))

    return ScoreMetric(
        key=f"net_benefit_{spelled:f}",
        title=Phrase("Net benefit at risk {risk:f}", risk=spelled),
        description=Phrase(
            "What acting on every risk of {risk:f} or more gains, in true positives a "
            "row, once the false positives are paid for.",
            risk=spelled,
        ),
        formula="(TP − FP × risk / (1 − risk)) / all, with the risk as the threshold",
        range=(net_benefit(0, 1, 1, risk), 1.0),
        needs_probabilities=True,
        listed=False,
        value=value,
        influence=influence,
        use="To say whether a risk model helps a decision. The key holds the risk at which acting "
        "becomes worthwhile.",
        misleads="It is at most the prevalence. Hold it against acting on everyone, in the "
        "net_benefit curve.",
    )
