"""Synthetic results of every kind, for the tests of the HTML report."""

import json
import re
from html import unescape
from itertools import accumulate

import numpy as np

import truepos
from truepos._report.html import render_page
from truepos._report.model import Detail
from truepos._report.sections import report_of

AWKWARD = ["</script><img src=x onerror=alert(1)>", "$a_b^{$", "退款", "{{ 7 * 7 }} &amp;"]


def scored(rows=600, prevalence=0.3, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < prevalence
    return truth, 1 / (1 + np.exp(1 - 2 * truth - rng.normal(size=rows)))


def binary(**options):
    truth, scores = scored()
    return truepos.evaluate(truth, y_score=scores, **options)


def classes(labels, rows=600, scores=False, **options):
    rng = np.random.default_rng(0)
    count = len(labels)
    truth = rng.permutation(rows) % count
    names = np.array(labels)
    if scores:
        odds = np.exp(rng.normal(size=(rows, count)) + 2 * np.eye(count)[truth])
        shares = odds / odds.sum(axis=1, keepdims=True)
        return truepos.evaluate(names[truth], y_score=shares, labels=labels, **options)
    guesses = np.where(rng.random(rows) < 0.7, truth, rng.integers(0, count, rows))
    return truepos.evaluate(names[truth], names[guesses], **options)


def multilabel(stretch=1):
    truth, scores = (column.reshape(-1, 3) for column in scored())
    return truepos.evaluate(truth, y_score=stretch * scores)


def compared(names=("old", "new")):
    """The second model is the better, though the first is better on the highest scores."""
    rng = np.random.default_rng(0)
    truth = rng.random(4000) < 0.5
    wide, narrow = rng.normal(size=(2, 4000))
    scores = wide * (1 + 2.5 * truth) + truth, narrow * (1 - 0.7 * truth) + truth
    return truepos.compare(truth, y_score=dict(zip(names, scores, strict=True)), threshold=0.5)


def compared_labels():
    truth = np.arange(90) % 3
    return truepos.compare(truth, {"a": truth[::-1], "b": truth, "c": np.sort(truth)})


_GROUPS = np.arange(600) % 3
RESULTS = {
    "scores": lambda: binary(by={"group": _GROUPS}),
    "uncut": lambda: truepos.evaluate(scored()[0], y_score=1e6 + 9 * scored()[1]),
    "predictions": lambda: truepos.evaluate(scored()[0], scored()[1] > 0.6),
    "both": lambda: truepos.evaluate(scored()[0], scored()[1] > 0.6, y_score=scored()[1]),
    "counts": lambda: truepos.evaluate(
        truepos.ConfusionMatrix.from_binary(tp=6e10, fp=2e10, fn=4e10, tn=88e10)
    ),
    "typed_weights": lambda: truepos.evaluate(truepos.ConfusionMatrix([[1.5, 0.2], [0.1, 2.5]])),
    "summary": lambda: truepos.evaluate(truepos.ScoreCounts.from_scores(*scored())),
    "weights": lambda: binary(sample_weight=0.5 + _GROUPS),
    "units": lambda: binary(unit=np.arange(600) // 6),
    "prevalence": lambda: binary().at_prevalence(0.002),
    "tuned": lambda: binary().choose_threshold(maximize="f1"),
    "nothing_flagged": lambda: binary(threshold=2),
    "one_class": lambda: truepos.evaluate([0, 0, 0], y_score=[0.1, 0.2, 0.7]),
    "one_row": lambda: truepos.evaluate(["a"], ["a"]),
    "endless": lambda: truepos.evaluate([0, 1, 0, 1], y_score=[-np.inf, np.inf, -1e308, 1e308]),
    "unnamed": lambda: classes(["cat", "dog"], scores=True),
    "multiclass": lambda: classes(list("abcdefg"), scores=True, by={"group": _GROUPS}),
    "one_of_many": lambda: classes(list("abc"), scores=True).per_class["b"],
    "sixty": lambda: classes([f"退款{number}" for number in range(60)]),
    "long_names": lambda: classes(["x" * 500, "y" * 500], pos_label="x" * 500),
    "multilabel": multilabel,
    "multilabel_uncut": lambda: multilabel(stretch=9),
    "clustering": lambda: truepos.evaluate(_GROUPS, np.arange(600) % 21, task="clustering"),
    "comparison": compared,
    "comparison_of_labels": compared_labels,
}


def words(html):
    """What a reader sees, roughly."""
    bare = re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", bare)).split())


def rare(rows=300_000, **options):
    """600 positives; lognormal scores with medians 200 and 8."""
    truth = np.arange(rows) < 600
    scores = np.where(truth, 200, 8) * np.random.default_rng(0).lognormal(0, 1.5, rows)
    return truth, scores, truepos.evaluate(truth, y_score=scores, **options)


def page_of(result, **options):
    """As the command line makes it, with `metrics`, `every` or the gate of `requirements`."""
    if "requirements" in options:
        options["gate"] = result.check(options.pop("requirements"))._result
    return render_page(report_of(result._analysis, Detail.PAGE, **options))


def stops_of(html):
    """Every stop of the slider, and the index of the first one shown."""
    packed = json.loads(re.search(r'id="stops">(.*?)</script>', html)[1])
    stops = {
        name: [text.strip() for text in accumulate(own.split("|"), lambda last, new: new or last)]
        for name, own in packed.items()
    }
    return stops, int(re.search(r'id="slider".*? value="(\d+)"', html)[1])


def section(html, name):
    return re.search(rf'<section id="{name}">.*?</section>', html, re.S)[0]
