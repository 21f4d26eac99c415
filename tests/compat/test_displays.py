"""What scikit-learn's own tests of the displays, run by .ci/sklearn-suite, do not cover."""

import inspect
import subprocess
import sys

import pytest
import sklearn.metrics
from matplotlib.figure import Figure

from truepos import InputError, compat
from truepos.compat import ConfusionMatrixDisplay, PrecisionRecallDisplay, RocCurveDisplay


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize(
    "display", [ConfusionMatrixDisplay, PrecisionRecallDisplay, RocCurveDisplay]
)
def test_methods_and_signatures_match(display):
    def described(kind):
        return {
            name: [(p.name, p.kind, p.default) for p in inspect.signature(m).parameters.values()]
            for name, m in inspect.getmembers(kind, callable)
            if name == "__init__" or name[0] != "_"
        }

    assert described(display) == described(getattr(sklearn.metrics, display.__name__))


def test_the_chance_level_is_the_average_precision_of_a_constant_score(ax):
    truth, weights = [0, 0, 1, 1], [5, 3, 1, 1]
    display = PrecisionRecallDisplay.from_predictions(
        truth, [0.1, 0.6, 0.4, 0.9], sample_weight=weights, plot_chance_level=True, ax=ax
    )
    chance = sklearn.metrics.average_precision_score(truth, [0] * 4, sample_weight=weights)
    assert display.chance_level_.get_ydata() == pytest.approx([chance, chance])


def test_labels_from_the_data_are_not_read_as_formulas(ax):
    truth = ["$1_$", "$2^$"]
    ConfusionMatrixDisplay.from_predictions(truth, truth, ax=ax)
    ax.figure.draw_without_rendering()
    RocCurveDisplay.from_predictions(truth, [0, 1], pos_label=truth[1], ax=ax)
    ax.figure.draw_without_rendering()


def test_too_few_names_are_refused_before_anything_is_drawn(ax):
    with pytest.raises(InputError):
        compat.ConfusionMatrixDisplay([[1, 0], [0, 1]], display_labels=["a"]).plot(ax=ax)
    assert not ax.images


def test_matplotlib_loads_on_the_first_plot_and_scikit_learn_is_not_needed():
    script = """
import os, sys
os.environ["MPLBACKEND"] = "agg"
sys.modules["sklearn"] = None
from truepos.compat import *
assert "matplotlib" not in sys.modules
assert RocCurveDisplay.from_predictions([0, 1], [0.2, 0.7]).roc_auc == 1
assert PrecisionRecallDisplay.from_predictions([0, 1], [0.2, 0.7]).average_precision == 1
assert ConfusionMatrixDisplay.from_predictions([0, 1], [0, 0]).text_[1, 0].get_text() == "1"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
