"""Synthetic customers with ten columns, and models that are weak on some of them or on none."""

import numpy as np
from scipy.special import expit, ndtri

RULE = "country = BR and device = web and age < 35"


def customers(rng, rows, more=0):
    """The rule covers 1.5% of them."""
    columns = {
        "country": rng.choice(["BR", "DE", "FR", "IN", "JP", "US"], rows),
        "device": rng.choice(["android", "ios", "web"], rows),
        "age": rng.integers(18, 81, rows),
        "plan": rng.choice(["free", "basic", "plus", "team"], rows, p=[0.5, 0.25, 0.15, 0.1]),
        "channel": rng.choice(["ad", "email", "friend", "search", "store"], rows),
        "is_new": rng.random(rows) < 0.3,
        "visits": rng.poisson(4, rows),
        "amount": rng.lognormal(4, 1, rows).round(2),
        "tenure": rng.exponential(24, rows).round(1),
        "activity": rng.normal(size=rows),
    }
    return columns | {f"x{index}": rng.normal(size=rows) for index in range(more)}


def in_rule(columns):
    return (columns["country"] == "BR") & (columns["device"] == "web") & (columns["age"] < 35)


def with_errors(rng, chances, prevalence=0.3, scored=False):
    """Arguments of `evaluate` for a model that is wrong on each row with its chance."""
    truth = rng.random(len(chances)) < prevalence
    predicted = truth ^ (rng.random(len(chances)) < chances)
    if scored:
        return {"y_true": truth, "y_score": (predicted + rng.random(len(chances))) / 2}
    return {"y_true": truth, "y_pred": predicted}


def with_auc(rng, areas, prevalence=0.3):
    """Binormal scores with this ROC AUC at each row."""
    truth = rng.random(len(areas)) < prevalence
    logits = (truth - 0.5) * 2**0.5 * ndtri(areas) + rng.normal(size=len(areas))
    return {"y_true": truth, "y_score": expit(logits)}


def with_classes(rng, chances, mix, hard=0.0):
    """`mix` has each row's chance of the first of five classes, which is harder by `hard`."""
    rows = len(chances)
    truth = np.where(rng.random(rows) < mix, 0, rng.integers(1, 5, rows))
    wrong = rng.random(rows) < chances + hard * (truth == 0)
    return {"y_true": truth, "y_pred": (truth + wrong * rng.integers(1, 5, rows)) % 5}
