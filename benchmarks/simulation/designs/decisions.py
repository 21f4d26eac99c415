"""Operating points, floors that hold, and what a tuned threshold gives on new data.

Scores are normal with unit variance, and the positives' are `shift` higher.
"""

from math import nan

import numpy as np
from scipy.optimize import brentq
from scipy.stats import norm

import truepos
from simulation.populations import RESAMPLES, mixed
from simulation.sampling import case_control, counted, independent, subjects
from simulation.trials import Design, Outcome, interval

COVERS, HOLDS, LEVEL = {"covers": (0.92, 1)}, {"covers": (0.96, 1)}, {"fires": (0, 0.065)}
FIGURES = {
    "recall": lambda tp, fp, share: tp / share,
    "fpr": lambda tp, fp, share: fp / (1 - share),
    "specificity": lambda tp, fp, share: 1 - fp / (1 - share),
    "precision": lambda tp, fp, share: tp / (tp + fp),
    "flagged_share": lambda tp, fp, share: tp + fp,
    "f1": lambda tp, fp, share: 2 * tp / (tp + fp + share),
}


def true_figure(key, threshold, shift, share):
    return FIGURES[key](share * norm.sf(threshold - shift), (1 - share) * norm.sf(threshold), share)


def true_point(key, shift, share, step):
    """With a `step`, the scores are rounded down to it, and the condition is a ceiling."""
    if key == "eer":
        return norm.sf(shift / 2)
    figure, rest = key.split("_at_")
    condition, value = rest.rsplit("_", 1)
    cut = brentq(lambda t: true_figure(condition, t, shift, share) - float(value), -6, 8)
    return true_figure(figure, np.ceil(cut / step) * step if step else cut, shift, share)


def evaluation(rng, sampler, shift, step=0):
    true, noise, options = sampler(rng)
    score = noise() + shift * true
    score = np.floor(score / step) if step else score
    return truepos.evaluate(
        true, y_score=score, labels=[False, True], n_resamples=RESAMPLES, rng=rng, **options
    )


def points(name, sampler, shift, share, keys, step=0):
    truths = {key: true_point(key, shift, share, step) for key in keys.split()}

    def trial(rng):
        ev = evaluation(rng, sampler, shift, step)
        return {key: interval(ev[key].low, ev[key].high, truth) for key, truth in truths.items()}

    return Design(f"operating points: {name}", trial, COVERS)


def equal_models(name, sampler, key):
    def trial(rng):
        true, noise, options = sampler(rng)
        shared = noise()
        scores = {model: mixed(shared, noise(), 0.5) + 2 * true for model in ("old", "new")}
        diff = truepos.compare(true, y_score=scores, n_resamples=RESAMPLES, rng=rng, **options)
        pvalue = diff["new"][key].pvalue
        return {key: Outcome(fires=nan if np.isnan(pvalue) else pvalue < 0.05)}

    return Design(f"equal models at an operating point: {name}", trial, LEVEL)


def floors(name, sampler, shift, share, precision=0.9, fpr=0.05, recall=0):
    """A sample that cannot show a limit makes no promise, breaks none, and keeps no recall."""

    def held(ev, key, sign, limit):
        limits = (
            {"at_least": {f"{key}.low": limit}} if sign > 0 else {"at_most": {f"{key}.high": limit}}
        )
        try:
            cut = ev.choose_threshold(maximize="recall", **limits).threshold
        except truepos.UnreachableError:
            return Outcome(covers=True, kept_recall=0)
        found, kept = (true_figure(own, cut, shift, share) for own in (key, "recall"))
        return Outcome(covers=sign * (found - limit) >= 0, kept_recall=kept)

    def trial(rng):
        ev = evaluation(rng, sampler, shift)
        return {
            f"precision.low={precision}": held(ev, "precision", 1, precision),
            f"fpr.high={fpr}": held(ev, "fpr", -1, fpr),
        }

    return Design(f"floors: {name}", trial, HOLDS | {"kept_recall": (recall, 1)})


def tuned(name, sampler, shift, share, keys, **goal):
    def trial(rng):
        try:
            best = evaluation(rng, sampler, shift).choose_threshold(**goal)
        except truepos.UnreachableError:
            return {key: Outcome() for key in keys.split()}
        outcomes = {}
        for key in keys.split():
            found, truth = best.on_new_data[key], true_figure(key, best.threshold, shift, share)
            errors = {"bias": found.value - truth, "naive_bias": best[key].value - truth}
            outcomes[key] = interval(found.low, found.high, truth)._replace(**errors)
        return outcomes

    return Design(f"on new data: {name}", trial, COVERS | {"bias_left": (0, 1 / 3)})


SUBJECTS = subjects(lambda _: np.full(130, 6), 0.5, effect="subject")
UNEVEN_SUBJECTS = subjects(lambda rng: 1 + rng.lognormal(2, 1, 60).astype(int), 0.5)
WEIGHTED = case_control(1000, 0.02, 10)
UNEVEN = independent(1000, weights=lambda rng, rows: rng.lognormal(size=rows))
AT_5 = "recall_at_fpr_0.05"
BUDGET = "recall_at_flagged_share_0.02"
OTHERS = "precision_at_flagged_share_0.1 recall_at_precision_0.8 precision_at_recall_0.9 eer"

DESIGNS = [
    points("100 + 100 rows", counted(100, 100), 1.5, 0.5, "recall_at_specificity_0.95 eer"),
    points("1,000 + 100 rows", counted(1000, 100), 1.5, 10 / 11, "recall_at_specificity_0.95"),
    points("20 + 100 rows, shift 3", counted(20, 100), 3, 1 / 6, "recall_at_specificity_0.95"),
    points("500 + 20,000 rows", counted(500, 20_000), 2.5, 1 / 41, "recall_at_fpr_0.001"),
    points("1,000 rows", independent(1000), 2, 0.2, OTHERS),
    points("tied scores", counted(300, 300), 1.5, 0.5, f"{AT_5} recall_at_fpr_0.07", step=0.5),
    points("one negative in ten", WEIGHTED, 2, 0.02, f"{AT_5} {BUDGET}"),
    points("lognormal weights", UNEVEN, 1.5, 0.2, AT_5),
    points("130 subjects × 6", SUBJECTS, 1.5, 0.2, AT_5),
    points("60 subjects of lognormal sizes", UNEVEN_SUBJECTS, 1.5, 0.2, AT_5),
    equal_models("100 + 200 rows", counted(100, 200), AT_5),
    equal_models("300 + 5,000 rows", counted(300, 5000), "recall_at_fpr_0.001"),
    equal_models("one negative in ten", case_control(3000, 0.02, 10), BUDGET),
    floors("500 + 2,000 rows", counted(500, 2000), 2.5, 0.2, recall=0.53),
    floors("one negative in ten", case_control(3000, 0.02, 10), 2.5, 0.02, 0.5, 0.01),
    floors("lognormal weights", UNEVEN, 2.5, 0.2, 0.7),
    floors("130 subjects × 6", SUBJECTS, 2.5, 0.2, 0.7),
    floors("60 subjects of lognormal sizes", UNEVEN_SUBJECTS, 2.5, 0.2, 0.7),
    tuned("30 + 970 rows", counted(30, 970), 2, 0.03, "f1", maximize="f1"),
    tuned("one negative in ten", case_control(400, 0.02, 10), 2, 0.02, "f1", maximize="f1"),
    tuned("130 subjects × 6", SUBJECTS, 1.5, 0.2, "f1", maximize="f1"),
]
