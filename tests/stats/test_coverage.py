"""A short, seeded run of benchmarks/coverage.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "coverage.py"))
KEYS = SIMULATION["MAIN"]

each_scenario = pytest.mark.parametrize("scenario", SIMULATION["SCENARIOS"], ids=lambda s: s.name)


def assert_near(shares, nominal, target, trials):
    """A short run is noisy, so a cell may also be three standard errors from its nominal rate."""
    noise = 3 * np.sqrt(nominal * (1 - nominal) / trials)
    low, high = min(target[0], nominal - noise), max(target[1], nominal + noise)
    assert {key: share for key, share in shares.items() if not low <= share <= high} == {}


@each_scenario
def test_intervals_hold_the_true_value(scenario):
    shares = SIMULATION["coverage"](scenario, KEYS, 600)
    assert_near(shares, 0.95, SIMULATION["COVERAGE"], 600)


@each_scenario
def test_equally_good_models_are_seldom_told_apart(scenario):
    # The smallest design is where a test is likeliest to miss, so it gets the full run.
    trials = 2000 if scenario.subjects * scenario.rows_each == 200 else 400
    shares = SIMULATION["rejection"](scenario, ("accuracy", "f1", "roc_auc"), trials)
    assert_near(shares, 0.05, SIMULATION["REJECTION"], trials)


def test_macro_averages_of_many_small_classes_are_covered():
    thousand_rows = SIMULATION["MANY"][2]
    shares = SIMULATION["many_class_coverage"](thousand_rows, SIMULATION["MACRO"], 200)
    assert min(shares.values()) > 0.9
