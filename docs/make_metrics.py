"""Writes metrics.md, beside this file, from the registry: `python docs/make_metrics.py`."""

import textwrap
from pathlib import Path

from truepos._report.sections.explanation import facts_of
from truepos.metrics._registry import catalogue

PAGE = Path(__file__).with_name("metrics.md")
OPENING = """\
<!-- Written by docs/make_metrics.py. Change the metric's record, and run that. -->

# The metrics

A key names a metric everywhere: in `ev["recall"]`, `--metric`, `--require` and the JSON. Other
names are accepted as input, in any letter case. Output uses the key. `truepos explain KEY` prints
an entry of this page, and [Statistical methods](statistics.md) describes the intervals.

TP, FP, FN and TN are the true and false positives and negatives, by weight where there are weights.
Predicted labels may come from cutting a score at a threshold.

## Averages

A figure of one class is averaged by a suffix, as in `f1_macro`. Classes whose figure is undefined
are left out, and the estimate's `note` names them.

| Suffix | Meaning |
|---|---|
| `_macro` | the plain mean over classes, each against the rest |
| `_micro` | all classes' decisions pooled into one binary problem |
| `_weighted` | the mean over classes, weighted by each one's actual rows |
| `_samples` | the mean over the rows of a multilabel task, each judged on its own labels |
| `_ovr` | the same as `_macro`; multiclass reports list ROC AUC under this name |
| `_ovo` | for ROC AUC, the mean over every pair of classes |

## Keys with a number

The entries below show examples of these. Any number in range may take the example's place.

| Key | Number |
|---|---|
| `f2`, `f0.5` | β, from 0 to `inf` |
| `top_3_accuracy` | k, from 1 up |
| `log_loss_clip_15` | probabilities are kept 10⁻ⁿ away from 0 and 1, for n from 1 to 99 |
| `partial_auc_raw_specificity_90_100` | the range in percent; also `mcclish` and `sensitivity` |
| `recall_at_fpr_0.1` | any figure, condition and value: see [operating points](thresholds.md) |
| `net_benefit_0.2` | the risk, above 0 and below 1 |

The plain counts `tp`, `fp`, `fn`, `tn` and `flagged` are keys too, and so is `cost` where there are
[prices](thresholds.md#costs).

## By what they need"""


def wrapped(text, indent=""):
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def index():
    links = {}
    for metric in catalogue():
        link = f"[`{metric.key}`](#{metric.key.replace('.', '')})"
        links.setdefault(facts_of(metric)["Needs"], []).append(link)
    lines = (f"- **{needs.capitalize()}:** {', '.join(keys)}" for needs, keys in links.items())
    return "\n".join(wrapped(line, "  ") for line in lines)


def entry(metric):
    facts = [wrapped(f"- **{name}:** {fact}", "  ") for name, fact in facts_of(metric).items()]
    meaning = wrapped(f"**{metric.title}.** {metric.description}")
    return "\n".join([f"### {metric.key}", "", meaning, "", *facts])


def page():
    metrics = sorted(catalogue(), key=lambda metric: metric.key)
    return "\n\n".join([OPENING, index(), "## Entries", *map(entry, metrics)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
