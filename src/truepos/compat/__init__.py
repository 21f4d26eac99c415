"""scikit-learn 1.9's classification metrics, with its signatures and conventions.

Change `from sklearn.metrics import ...` to `from truepos.compat import ...`. scikit-learn need
not be installed.
"""

from truepos.compat._agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from truepos.compat._alerts import UndefinedMetricWarning
from truepos.compat._areas import average_precision_score, roc_auc_score
from truepos.compat._curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from truepos.compat._losses import brier_score_loss, log_loss, top_k_accuracy_score
from truepos.compat._matrices import confusion_matrix, multilabel_confusion_matrix
from truepos.compat._rates import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from truepos.compat._report import classification_report

__all__ = [
    "UndefinedMetricWarning",
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "multilabel_confusion_matrix",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "top_k_accuracy_score",
    "zero_one_loss",
]

# A pickled scorer then names this package, not a private module that may move.
for _name in __all__:
    globals()[_name].__module__ = __name__
