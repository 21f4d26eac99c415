"""Choosing among models: learners that are really trained, and many candidates."""

import numpy as np

import truepos
from simulation.trials import LOUD, QUIET, Design, alarm

FEATURES = 5
# The corrected test is an approximation, and is held to this in place of 5%.
CORRECTED = {"fires": (0, 0.08)}
# Stacked folds are shown for contrast, and promise nothing.
CONTRAST = {}


def least_squares(train, truth, test):
    def with_constant(features):
        return np.column_stack([np.ones(len(features)), features])

    return with_constant(test) @ np.linalg.lstsq(with_constant(train), truth)[0]


def neighbours(train, truth, test, count=5):
    distances = np.square(test[:, None] - train).sum(axis=2)
    return truth[np.argpartition(distances, count, axis=1)[:, :count]].mean(axis=1)


def cross_validation(learner, rows, folds, repeats, shifts, stacked=False):
    """Each model sees its own features. With equal shifts, symmetry makes them equally good."""

    def trial(rng):
        truth = (rng.random(rows) < 0.4).astype(int)
        views = [rng.normal(size=(rows, FEATURES)) + shift * truth[:, None] for shift in shifts]
        assigned = [rng.permutation(rows) % folds for _ in range(repeats)]
        scores = np.empty((len(views), repeats, rows))
        for repeat, fold in np.ndindex(repeats, folds):
            test = assigned[repeat] == fold
            for own, features in zip(scores, views, strict=True):
                own[repeat, test] = learner(features[~test], truth[~test], features[test])
        split = {"fold": np.concatenate(assigned), "repeat": np.repeat(range(repeats), rows)}
        diff = truepos.compare(
            np.tile(truth, repeats),
            y_score={f"model {index}": own.ravel() for index, own in enumerate(scores)},
            threshold=0.5,
            **({} if stacked else split),
        )
        if len(shifts) > 2:
            return {"behind_best": alarm(diff.ranking["behind_best"].any())}
        return {key: alarm(diff["model 1"][key].pvalue < 0.05) for key in ("roc_auc", "accuracy")}

    return trial


def one_test_set(rows, shifts):
    def trial(rng):
        truth, shared = rng.random(rows) < 0.4, rng.normal(size=rows)
        scores = {
            f"model {index}": shift * truth + shared + rng.normal(size=rows)
            for index, shift in enumerate(shifts)
        }
        diff = truepos.compare(truth, y_score=scores)
        return {"behind_best": alarm(diff.ranking["behind_best"].any())}

    return trial


def trained(name, learner, folds, repeats, shifts, promise, stacked=False):
    title = f"{name}, {learner.__name__}, {repeats}×{folds} folds" + ", stacked" * stacked
    return Design(title, cross_validation(learner, 200, folds, repeats, shifts, stacked), promise)


EQUAL = (0.5, 0.5)
DESIGNS = [
    trained("two equal", least_squares, 5, 1, EQUAL, CORRECTED),
    trained("two equal", least_squares, 5, 10, EQUAL, CORRECTED),
    trained("two equal", least_squares, 10, 3, EQUAL, CORRECTED),
    trained("two equal", neighbours, 10, 1, EQUAL, CORRECTED),
    trained("two equal", neighbours, 5, 10, EQUAL, CORRECTED),
    trained("two equal", least_squares, 5, 10, EQUAL, CONTRAST, stacked=True),
    trained("one better", least_squares, 5, 3, (0.3, 0.9), LOUD),
    trained("five equal", least_squares, 5, 1, (0.5,) * 5, QUIET),
    trained("five equal", least_squares, 5, 5, (0.5,) * 5, QUIET),
    Design("five equal, one test set", one_test_set(500, (1.5,) * 5), QUIET),
    Design("one of five worse, one test set", one_test_set(500, (1.5,) * 4 + (0.7,)), LOUD),
]
