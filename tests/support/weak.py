"""Synthetic customers, and a model that is weak on some of them."""

import numpy as np
import pandas as pd

RULE = "country = BR and device = web and age < 35"


def customers(rows=8000, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "country": rng.choice(["BR", "DE", "IN", "US"], rows),
            "device": rng.choice(["app", "web"], rows),
            "age": rng.integers(18, 81, rows),
            "amount": rng.lognormal(4, 1, rows).round(2),
        }
    )


def in_rule(frame):
    return ((frame.country == "BR") & (frame.device == "web") & (frame.age < 35)).to_numpy()


def with_errors(frame, weak, seed=1):
    """`pred` is wrong on 60% of the weak rows and on 10% of the others, and `score` agrees."""
    rng = np.random.default_rng(seed)
    truth = rng.random(len(frame)) < 0.4
    pred = truth ^ (rng.random(len(frame)) < np.where(weak, 0.6, 0.1))
    score = ((pred + rng.uniform(0.01, 0.99, len(frame))) / 2).round(6)
    return frame.assign(truth=truth * 1, pred=pred * 1, score=score)


def planted(rows=8000):
    frame = customers(rows)
    return with_errors(frame, in_rule(frame))
