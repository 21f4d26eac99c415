"""Small seeded synthetic problems, as arguments for `evaluate`."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)


def binary(seed, rows=60, places=1):
    """Probabilities with ties, and at least three rows of each class."""
    rng = np.random.default_rng(seed)
    truth = np.append([0, 1] * 3, rng.random(rows - 6) < 0.35).astype(int)
    scores = 1 / (1 + np.exp(0.6 - 1.3 * truth - rng.normal(size=rows)))
    return {"y_true": truth, "y_score": np.round(scores, places) * 0.9 + 0.04}


def multiclass(seed, rows=80, classes=4):
    rng = np.random.default_rng(seed)
    truth = np.append(
        np.tile(np.arange(classes), 3), rng.integers(classes, size=rows - 3 * classes)
    )
    odds = np.exp(rng.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth])
    return {"y_true": truth, "y_score": odds / odds.sum(axis=1, keepdims=True)}


def multilabel(seed, rows=60):
    columns = [binary(seed + label, rows) for label in range(3)]
    return {name: np.stack([column[name] for column in columns], axis=1) for name in columns[0]}


def clustering(seed, rows=70):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=rows)
    clusters = np.where(rng.random(rows) < 0.6, truth + 7, rng.integers(6, 11, size=rows))
    return {"y_true": truth, "y_pred": clusters, "task": "clustering"}


def weights(seed, rows):
    return np.random.default_rng([seed, 1]).uniform(0.2, 5, rows)


def taking(problem, rows):
    return {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in problem.items()}


PROBLEMS = [binary, multiclass, multilabel, clustering]
