"""Synthetic predictions in the shapes that need an option."""

import numpy as np

import truepos


def codes(result):
    return {finding.code for finding in result.findings}


def scored(rows=200, seed=0):
    """The truth of two classes, and logits with a few ties."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, rows)
    return truth, (rng.normal(size=rows) + 1.5 * truth - 0.7).round(2)


def answers(classes, rows=300, seed=0):
    """Text labels, and predictions of which some are no class or empty."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, rows).astype(object)
    others = rng.choice(np.array([*classes, "dunno", "?", None], object), rows)
    return truth, np.where(rng.random(rows) < 0.6, truth, others)


def tagged(rows=150, seed=0):
    """A multilabel truth, its scores, and which cells are labelled."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, (rows, 3))
    scores = 1 / (1 + np.exp(-rng.normal(size=truth.shape) - 1.5 * truth + 0.7))
    return truth, scores, rng.random(truth.shape) < 0.75


def jackknife_error(value_of, rows):
    """Of a function of the rows' indices."""
    left = np.array([value_of(np.delete(np.arange(rows), index)) for index in range(rows)])
    return np.sqrt((rows - 1) * left.var(axis=0))


def figures(ev: truepos.Evaluation, keys):
    return [end for key in keys for end in (ev[key].value, ev[key].low, ev[key].high)]
