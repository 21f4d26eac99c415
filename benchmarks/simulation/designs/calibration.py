"""Probabilities that are right, too extreme or too low: the finding, and the intervals."""

from functools import partial

import numpy as np
from scipy.special import expit

import truepos
from simulation.trials import HARD, LOUD, PLAIN, QUIET, Design, alarm, interval, is_warned


def sample(rng, rows, centre, slope=1.0, factor=1.0, spread=1.2):
    """The truth, the probabilities given, and the true ones."""
    log_odds = rng.normal(centre, spread, rows)
    risks = expit(log_odds)
    return rng.random(rows) < risks, expit(centre + (log_odds - centre) / slope) / factor, risks


def finding(rng, rows, centre, slices=0, verified=1.0, subjects=0, **faults):
    truth, given, _ = sample(rng, rows, centre, **faults)
    options = {"by": rng.integers(slices, size=rows)} if slices else {}
    if subjects:
        # Each subject's rows are copies of one, so they tell no more than it does.
        options["unit"] = rng.integers(subjects, size=rows)
        truth, given = truth[options["unit"]], given[options["unit"]]
    if verified < 1:
        options["sample_weight"] = np.where(truth, 1, (rng.random(rows) < verified) / verified)
    ev = truepos.evaluate(truth, y_score=given, **options)
    return {"poor_calibration": alarm(any(f.code == "poor_calibration" for f in ev.findings))}


def intervals(rng, rows, centre, factor):
    truth, given, _ = sample(rng, rows, centre, factor=factor)
    ev, nodes = truepos.evaluate(truth, y_score=given), np.polynomial.hermite_e.hermegauss(60)
    prevalence = expit(centre + 1.2 * nodes[0]) @ nodes[1] / nodes[1].sum()
    truths = {"observed_expected": factor, "ece": prevalence * (1 - 1 / factor)}
    warned = is_warned(ev)
    return {
        key: interval(ev[key].low, ev[key].high, truth, warned, "lower")
        for key, truth in truths.items()
    }


def _finding(name, promise, **design):
    return Design(name, partial(finding, **design), promise)


DESIGNS = [
    _finding("true probabilities, 500 rows", QUIET, rows=500, centre=-1),
    _finding("true probabilities, 100 rows", QUIET, rows=100, centre=-0.5),
    _finding("true probabilities, 5,000 rows, 4% positive", QUIET, rows=5000, centre=-3.8),
    _finding("true probabilities, 8 slices", QUIET, rows=2000, centre=-2, slices=8),
    _finding("true probabilities, 10% of negatives", QUIET, rows=5000, centre=-3, verified=0.1),
    _finding("true probabilities, 200 subjects", QUIET, rows=1000, centre=-1, subjects=200),
    _finding("slope 0.5, 500 rows", LOUD, rows=500, centre=-1, slope=0.5),
    _finding("1.7 times the positives, 5,000 rows, 4%", LOUD, rows=5000, centre=-3.8, factor=1.7),
    Design(
        "true probabilities, 40 positives",
        partial(intervals, rows=1000, centre=-3.8, factor=1),
        PLAIN,
    ),
    Design(
        "1.7 times the positives, 40", partial(intervals, rows=1000, centre=-3.8, factor=1.7), PLAIN
    ),
    Design("3 times the positives, 4", partial(intervals, rows=400, centre=-5.3, factor=3), HARD),
]
