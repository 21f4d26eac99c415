"""Rows redrawn from real prediction files, each of which stands for its population.

The files lie in ../shared/data, outside the project. Without them there are no designs here.
"""

import csv
from functools import cache
from pathlib import Path

import numpy as np
from sklearn import metrics as reference

import truepos
from simulation.designs.classes import multilabel_truths
from simulation.populations import CORE, binary_truths
from simulation.trials import HARD, PLAIN, Design, differences, estimates

DATA = Path(__file__).resolve().parents[4] / "shared" / "data"


@cache
def table(name, delimiter=","):
    with (DATA / name).open(newline="", encoding="utf-8") as file:
        header, *rows = (row for row in csv.reader(file, delimiter=delimiter) if "?" not in row)
    return dict(zip(header, np.array(rows).T, strict=True))


def redrawn(true, positives, negatives, rng):
    sizes = ((true, positives), (~true, negatives))
    return np.concatenate([rng.choice(np.flatnonzero(own), size) for own, size in sizes])


def truths_of(true, score, threshold, positives, negatives):
    weight = np.where(true, positives / true.sum(), negatives / (~true).sum())
    return binary_truths(true * 1, score, threshold, weight)


def binary(name, true, score, threshold, positives, negatives):
    score = score.astype(float)
    truths = cache(lambda: truths_of(true, score, threshold, positives, negatives))

    def trial(rng):
        rows = redrawn(true, positives, negatives, rng)
        ev = truepos.evaluate(true[rows], y_score=score[rows], threshold=threshold)
        return estimates(ev, {key: truths()[key] for key in CORE})

    return Design(f"{name}, {positives}/{negatives}", trial, PLAIN)


def two_markers(true, old, new, positives, negatives):
    scores = {"old": old.astype(float), "new": new.astype(float)}
    before, after = (reference.roc_auc_score(true, score) for score in scores.values())

    def trial(rng):
        rows = redrawn(true, positives, negatives, rng)
        diff = truepos.compare(true[rows], y_score={k: s[rows] for k, s in scores.items()})
        return differences(diff, {"roc_auc": after - before})

    return Design(f"aSAH, s100b against wfns, {positives}/{negatives}", trial, PLAIN)


def four_classes(rows):
    jobs, labels = table("hpc_cv.csv"), ["F", "L", "M", "VF"]
    true = np.searchsorted(labels, jobs["obs"])
    score = np.column_stack([jobs[label] for label in labels]).astype(float)
    truths = {
        "f1_macro": reference.f1_score(true, score.argmax(axis=1), average="macro"),
        "roc_auc_ovr": reference.roc_auc_score(true, score, multi_class="ovr"),
        "roc_auc_ovo": reference.roc_auc_score(true, score, multi_class="ovo"),
    }

    def trial(rng):
        drawn = rng.integers(len(true), size=rows)
        ev = truepos.evaluate(true[drawn], y_score=score[drawn], labels=range(4))
        return estimates(ev, truths)

    return Design(f"hpc_cv, 4 classes, {rows} rows", trial, HARD)


def six_labels():
    true = np.column_stack(list(table("ecg_gold_standard.csv").values())).astype(int)
    score = np.load(DATA / "ecg_dnn_scores.npy")
    truths = multilabel_truths(true, score >= 0.5, score)

    def trial(rng):
        drawn = rng.integers(len(true), size=len(true))
        return estimates(truepos.evaluate(true[drawn], y_score=score[drawn]), truths)

    return Design(f"ECG, 6 labels, {len(true)} rows", trial, HARD)


def designs():
    asah, churn = table("aSAH.csv"), table("churn_two_thresholds.csv")
    example, cancer = table("two_class_example.csv"), table("mlnet_breast_cancer.txt", "\t")
    poor = asah["outcome"] == "Poor"
    return [
        binary("aSAH s100b", poor, asah["s100b"], 0.22, 41, 72),
        binary("aSAH wfns", poor, asah["wfns"], 4, 15, 100),
        binary("two_class_example", example["truth"] == "Class1", example["Class1"], 0.5, 20, 200),
        binary("churn", churn["y_true"] == "1", churn["proba"], 0.5, 30, 300),
        binary("breast cancer", cancer["Label"] == "1", cancer["Probability"], 0.5, 30, 100),
        two_markers(poor, asah["s100b"], asah["wfns"], 41, 72),
        four_classes(400),
        six_labels(),
    ]


DESIGNS = designs() if DATA.is_dir() else []
