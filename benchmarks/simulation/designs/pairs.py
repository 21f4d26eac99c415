"""Differences between two models on the same independent rows."""

from simulation.populations import Binormal, shift_for
from simulation.sampling import comparing, counted
from simulation.trials import PLAIN, Design

KEYS = ("roc_auc", "average_precision", "recall", "f1")


def design(old, new, positives, negatives, correlation=0.5, keys=KEYS):
    models = (Binormal(positives / (positives + negatives), shift_for(auc)) for auc in (old, new))
    name = f"AUC {old} against {new}, {positives}/{negatives}, correlation {correlation}"
    return Design(name, comparing(*models, counted(positives, negatives), keys, correlation), PLAIN)


DESIGNS = [
    design(0.961, 0.99, 30, 500, keys=(*KEYS, "ks")),
    design(0.99, 0.961, 30, 500, 0.9, ("roc_auc", "recall")),
    design(0.99, 0.99, 20, 1000),
    design(0.9, 0.95, 15, 100, keys=(*KEYS, "ks")),
    design(0.75, 0.75, 10, 100),
    design(0.85, 0.75, 50, 1000, 0.8),
]
