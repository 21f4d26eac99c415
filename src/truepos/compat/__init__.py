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
    metric_at_thresholds,
    precision_recall_curve,
    roc_curve,
)
from truepos.compat._label_ranking import (
    coverage_error,
    dcg_score,
    label_ranking_average_precision_score,
    label_ranking_loss,
    ndcg_score,
)
from truepos.compat._losses import brier_score_loss, hinge_loss, log_loss, top_k_accuracy_score
from truepos.compat._matrices import confusion_matrix, multilabel_confusion_matrix
from truepos.compat._matrix_display import ConfusionMatrixDisplay
from truepos.compat._precision_recall_display import PrecisionRecallDisplay
from truepos.compat._rates import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from truepos.compat._report import classification_report
from truepos.compat._roc_display import RocCurveDisplay
from truepos.compat._skill import d2_brier_score, d2_log_loss_score

__all__ = [
    "ConfusionMatrixDisplay",
    "PrecisionRecallDisplay",
    "RocCurveDisplay",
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
    "coverage_error",
    "d2_brier_score",
    "d2_log_loss_score",
    "dcg_score",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "hinge_loss",
    "jaccard_score",
    "label_ranking_average_precision_score",
    "label_ranking_loss",
    "log_loss",
    "matthews_corrcoef",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "ndcg_score",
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
