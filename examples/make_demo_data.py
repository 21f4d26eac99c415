"""Makes the predictions that `truepos demo` reports on. Needs scikit-learn.

The data's credit and licence are in the README beside the file that this writes.
"""

import csv
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

TARGET = Path(__file__).parents[1] / "src/truepos/_cli/demo_data/breast_cancer.csv"
LARGE_RADIUS = 14


def main() -> None:
    data = load_breast_cancer()
    diagnosis = data.target_names[data.target]
    # The ten mean measurements alone: with all thirty there are too few mistakes to learn from.
    features = data.data[:, :10]
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(features, diagnosis))
    models = {
        "naive_bayes": GaussianNB(),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    }

    columns = {"diagnosis": diagnosis}
    for name, model in models.items():
        scores = cross_val_predict(model, features, diagnosis, cv=folds, method="predict_proba")
        # Kept off 0 and 1, which rounding alone would reach and which make log loss infinite.
        columns[name] = [f"{score:.6f}" for score in scores[:, 1].clip(1e-6, 1 - 1e-6)]
    columns["nucleus_size"] = np.where(features[:, 0] < LARGE_RADIUS, "small", "large")
    columns["fold"] = np.zeros(len(diagnosis), int)
    for number, (_, held_out) in enumerate(folds, start=1):
        columns["fold"][held_out] = number

    with TARGET.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    main()
