"""How often intervals hold the true value, and how often tests see a difference that is not there.

    python benchmarks/coverage.py [--trials 2000] [--part intervals|others|many|small|paired]

The data are synthetic. True values come from scikit-learn, on a fine grid of the population or on
a huge sample of it. Exits with 1 if a cell of the main table of intervals or of tests misses.
"""

import argparse
import sys
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit, softmax
from sklearn import metrics as reference

import truepos

SEED = 2024
COVERAGE, REJECTION = (0.93, 0.97), (0.035, 0.065)
MAIN = ("accuracy", "precision", "recall", "f1", "mcc", "roc_auc", "average_precision", "f1_macro")
OTHERS = ("ks", "ece", "brier", "log_loss", "kappa", "lr_plus", "lr_minus", "diagnostic_odds_ratio")
MULTICLASS = ("f1_macro", "roc_auc_ovr", "roc_auc_ovo")
MACRO, MANY_CLASSES = ("balanced_accuracy", "precision_macro", "f1_macro", "f1_weighted"), 60

# A row's signal is normal, with the positives this much higher: an AUC of 0.85.
SEPARATION = 1.466
# The signal at which rows are flagged: a recall of 59% and a specificity of 89%.
CUT = 0.5 + SEPARATION / 2
# The models are overconfident by this factor, so that the true calibration error is not 0.
OVERCONFIDENCE = 1.3
# The correlation of the noise between one subject's rows, and between two models.
WITHIN_SUBJECT, BETWEEN_MODELS = 0.5, 0.5
# Fewer than the default, to keep the run short. It makes the tests reject a little more often.
RESAMPLES = 200


@dataclass(frozen=True)
class Scenario:
    name: str
    subjects: int
    prevalence: float = 0.2
    # Only one in this many negatives is sampled.
    negative_weight: int = 1
    rows_each: int = 1

    def shares(self, classes):
        """Of each class in the population. The first is the negative one."""
        rest = [1.0] if classes == 2 else [0.6, 0.4]
        return np.array([1 - self.prevalence, *np.multiply(rest, self.prevalence)])

    def draw_truth(self, rng, classes=2):
        """Each row's class, which is its subject's, and the options that describe the sampling."""
        weights = np.array([self.negative_weight] + [1] * (classes - 1), float)
        sampled = self.shares(classes) / weights
        true = rng.choice(classes, self.subjects, p=sampled / sampled.sum()).repeat(self.rows_each)
        options = {"labels": range(classes)}
        if self.negative_weight > 1:
            options["sample_weight"] = weights[true]
        if self.rows_each > 1:
            options["unit"] = np.arange(self.subjects).repeat(self.rows_each)
        return true, options

    def draw_noise(self, rng, *shape):
        shared = rng.normal(size=(self.subjects, *shape)).repeat(self.rows_each, axis=0)
        return mixed(shared, rng.normal(size=shared.shape), WITHIN_SUBJECT)

    def probability(self, signal):
        odds = SEPARATION * (signal - SEPARATION / 2) + logit(self.prevalence)
        return expit(OVERCONFIDENCE * odds)

    def class_probabilities(self, true, noise):
        signal = noise + SEPARATION * np.eye(3)[true]
        return softmax(SEPARATION * signal + np.log(self.shares(3)) / 2, axis=1)


SCENARIOS = (
    Scenario("200 rows", 200),
    Scenario("1,000 weighted rows", 1000, prevalence=0.05, negative_weight=10),
    Scenario("100 subjects × 6", 100, rows_each=6),
)
SMALL = (
    Scenario("25 rows", 25),
    Scenario("50 rows", 50),
    Scenario("100 rows", 100),
    Scenario("200 weighted rows", 200, prevalence=0.05, negative_weight=10),
    Scenario("20 subjects × 6", 20, rows_each=6),
    Scenario("50 subjects × 6", 50, rows_each=6),
)
MANY = tuple(Scenario(f"{rows:,} rows", rows) for rows in (100, 300, 1000, 3000))


def mixed(shared, own, correlation):
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own


@cache
def true_values(scenario):
    grid = CUT + (np.arange(-8000, 8000) + 0.5) / 1000
    true, signal = np.repeat([0, 1], len(grid)), np.tile(grid, 2)
    weight = np.exp(-((signal - SEPARATION * true) ** 2) / 2) * scenario.shares(2)[true]
    score, flagged, by = scenario.probability(signal), signal >= CUT, {"sample_weight": weight}
    fpr, tpr, _ = reference.roc_curve(true, score, **by)
    gaps = np.bincount((10 * score).astype(int), weight * (true - score))
    lr_plus, lr_minus = reference.class_likelihood_ratios(true, flagged, **by)
    return {
        "accuracy": reference.accuracy_score(true, flagged, **by),
        "precision": reference.precision_score(true, flagged, **by),
        "recall": reference.recall_score(true, flagged, **by),
        "f1": reference.f1_score(true, flagged, **by),
        "mcc": reference.matthews_corrcoef(true, flagged, **by),
        "roc_auc": reference.roc_auc_score(true, score, **by),
        "average_precision": reference.average_precision_score(true, score, **by),
        "f1_macro": reference.f1_score(true, flagged, average="macro", **by),
        "ks": np.max(tpr - fpr),
        "ece": np.abs(gaps).sum() / weight.sum(),
        "brier": reference.brier_score_loss(true, score, **by),
        "log_loss": reference.log_loss(true, score, **by),
        "kappa": reference.cohen_kappa_score(true, flagged, **by),
        "lr_plus": lr_plus,
        "lr_minus": lr_minus,
        "diagnostic_odds_ratio": lr_plus / lr_minus,
    }


def true_multiclass_values(scenario):
    rng, true = np.random.default_rng(SEED), np.arange(1_200_000) % 3
    score = scenario.class_probabilities(true, rng.normal(size=(len(true), 3)))
    by = {"sample_weight": scenario.shares(3)[true]}
    return {
        "f1_macro": reference.f1_score(true, score.argmax(axis=1), average="macro", **by),
        "roc_auc_ovr": reference.roc_auc_score(true, score, multi_class="ovr", **by),
        "roc_auc_ovo": reference.roc_auc_score(true, score, multi_class="ovo"),
    }


def shares_of(trial, keys, trials):
    """For each key, the mean outcome of the trials in which there was one."""
    rng = np.random.default_rng(SEED)
    outcomes = np.array([trial(rng) for _ in range(trials)], float)
    return dict(zip(keys, np.nanmean(outcomes, axis=0), strict=True))


def covers(estimate, truth):
    return np.nan if np.isnan(estimate.low) else estimate.low <= truth <= estimate.high


def coverage(scenario, keys, trials):
    def trial(rng):
        true, options = scenario.draw_truth(rng)
        score = scenario.probability(SEPARATION * true + scenario.draw_noise(rng))
        ev = truepos.evaluate(true, y_score=score, threshold=scenario.probability(CUT), **options)
        return [covers(ev[key], true_values(scenario)[key]) for key in keys]

    return shares_of(trial, keys, trials)


def multiclass_coverage(scenario, keys, trials):
    truths = true_multiclass_values(scenario)

    def trial(rng):
        true, options = scenario.draw_truth(rng, classes=3)
        score = scenario.class_probabilities(true, scenario.draw_noise(rng, 3))
        ev = truepos.evaluate(true, y_score=score, **options)
        return [covers(ev[key], truths[key]) for key in keys]

    return shares_of(trial, keys, trials)


def many_class_coverage(scenario, keys, trials):
    """Class k has a share of 1/k, and its mistakes go to the others by their shares."""
    shares = 1 / np.arange(1, MANY_CLASSES + 1)
    recalls = np.random.default_rng(SEED).beta(6, 2, MANY_CLASSES)
    wrong = np.outer((1 - recalls) / (shares.sum() - shares), shares)
    cells = (np.where(np.eye(MANY_CLASSES), recalls, wrong) * shares[:, None]).ravel()
    every, by = np.divmod(np.arange(len(cells)), MANY_CLASSES), {"sample_weight": cells}
    truths = {
        "balanced_accuracy": reference.balanced_accuracy_score(*every, **by),
        "precision_macro": reference.precision_score(*every, average="macro", **by),
        "f1_macro": reference.f1_score(*every, average="macro", **by),
        "f1_weighted": reference.f1_score(*every, average="weighted", **by),
    }

    def trial(rng):
        drawn = rng.choice(len(cells), scenario.subjects, p=cells / cells.sum())
        ev = truepos.evaluate(*np.divmod(drawn, MANY_CLASSES))
        return [covers(ev[key], truths[key]) for key in keys]

    return shares_of(trial, keys, trials)


def rejection(scenario, keys, trials):
    """How often two equally good models are found to differ, at the 5% level."""

    def trial(rng):
        true, options = scenario.draw_truth(rng)
        shared = scenario.draw_noise(rng)
        noises = {name: mixed(shared, scenario.draw_noise(rng), BETWEEN_MODELS) for name in "ab"}
        scores = {name: scenario.probability(SEPARATION * true + n) for name, n in noises.items()}
        options |= {"threshold": scenario.probability(CUT), "n_resamples": RESAMPLES, "rng": rng}
        diff = truepos.compare(true, y_score=scores, **options)["b"]
        return [np.nan if np.isnan(p := diff[key].pvalue) else p < 0.05 for key in keys]

    return shares_of(trial, keys, trials)


def table(title, measure, scenarios, keys, trials, target):
    """Prints a Markdown table, with the cells that miss in bold, and returns how many do."""
    columns = [measure(scenario, keys, trials) for scenario in scenarios]
    missed = {(i, k) for i, c in enumerate(columns) for k in keys if not inside(c[k], target)}
    print(f"\n{title}, in % of {trials:,} trials\n")
    print("| Metric |", " | ".join(scenario.name for scenario in scenarios), "|")
    print("|---|" + "---:|" * len(scenarios))
    for key in keys:
        cells = (
            f"**{100 * c[key]:.2f}**" if (i, key) in missed else f"{100 * c[key]:.2f}"
            for i, c in enumerate(columns)
        )
        print(f"| `{key}` |", " | ".join(cells), "|", flush=True)
    return len(missed)


def inside(share, target):
    return target[0] <= share <= target[1]


def main():
    parts = ("intervals", "others", "many", "small", "paired")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--part", choices=parts, action="append")
    arguments = parser.parse_args()
    chosen, trials, misses = arguments.part or parts, arguments.trials, 0
    if "intervals" in chosen:
        misses += table("Coverage of 95% intervals", coverage, SCENARIOS, MAIN, trials, COVERAGE)
    if "others" in chosen:
        table("Coverage for other metrics", coverage, SCENARIOS, OTHERS, trials, COVERAGE)
        title = "Coverage with three classes"
        table(title, multiclass_coverage, SCENARIOS, MULTICLASS, trials, COVERAGE)
    if "many" in chosen:
        table("Coverage with 60 classes", many_class_coverage, MANY, MACRO, trials, COVERAGE)
    if "small" in chosen:
        table("Coverage in small samples", coverage, SMALL, MAIN, trials, COVERAGE)
    if "paired" in chosen:
        title = "Equally good models found to differ"
        misses += table(title, rejection, SCENARIOS, MAIN, trials, REJECTION)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
