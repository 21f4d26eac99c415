"""Every metric, as a record that can be called on a summary or used to index an evaluation.

`metrics.recall(cm, average="macro")` and `metrics.roc_auc(score_counts)` give plain floats.
"""

from truepos.metrics import _counts  # noqa: F401  (it registers its keys)
from truepos.metrics._agreement import (
    accuracy,
    balanced_accuracy,
    error_rate,
    invalid_rate,
    kappa,
    kappa_linear,
    kappa_quadratic,
    mcc,
)
from truepos.metrics._calibration import (
    calibration_intercept,
    calibration_slope,
    ece,
    observed_expected,
)
from truepos.metrics._clustering import adjusted_rand, matched_accuracy, nmi, purity
from truepos.metrics._decisions import eer
from truepos.metrics._help import explanation as _explanation
from truepos.metrics._losses import brier, log_loss, top_k_accuracy
from truepos.metrics._multilabel import hamming_loss, subset_accuracy
from truepos.metrics._partial import partial_auc, roc_auc_trapezoid
from truepos.metrics._ranks import average_precision, gini, ks, roc_auc, roc_auc_binormal
from truepos.metrics._rates import (
    f1,
    false_omission_rate,
    fbeta,
    fdr,
    flagged_share,
    fnr,
    fpr,
    jaccard,
    markedness,
    npv,
    precision,
    prevalence,
    recall,
    specificity,
    youden_j,
)
from truepos.metrics._ratios import diagnostic_odds_ratio, lr_minus, lr_plus
from truepos.metrics._records import Metric
from truepos.metrics._stability import psi

__all__ = [
    "Metric",
    "accuracy",
    "adjusted_rand",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "calibration_intercept",
    "calibration_slope",
    "diagnostic_odds_ratio",
    "ece",
    "eer",
    "error_rate",
    "f1",
    "false_omission_rate",
    "fbeta",
    "fdr",
    "flagged_share",
    "fnr",
    "fpr",
    "gini",
    "hamming_loss",
    "invalid_rate",
    "jaccard",
    "kappa",
    "kappa_linear",
    "kappa_quadratic",
    "ks",
    "log_loss",
    "lr_minus",
    "lr_plus",
    "markedness",
    "matched_accuracy",
    "mcc",
    "nmi",
    "npv",
    "observed_expected",
    "partial_auc",
    "precision",
    "prevalence",
    "psi",
    "purity",
    "recall",
    "roc_auc",
    "roc_auc_binormal",
    "roc_auc_trapezoid",
    "specificity",
    "subset_accuracy",
    "top_k_accuracy",
    "youden_j",
]

for _metric in map(globals().get, __all__):
    if isinstance(_metric, Metric):
        vars(_metric).update(__doc__=_explanation(_metric), __module__=__name__)
