"""Hot loops. `twins`, `moments` and `influences` define them in NumPy.

`compiled` runs them in C++, if that was built. Setting TRUEPOS_KERNELS=numpy before the import
chooses the twins even so.
"""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from truepos._kernels.threads import thread_count

_wanted = os.environ.get("TRUEPOS_KERNELS") != "numpy"
BACKEND = "compiled" if _wanted and find_spec("truepos._kernels._native") else "numpy"

if TYPE_CHECKING or BACKEND == "numpy":
    from truepos._kernels import influences as _influences
    from truepos._kernels import moments as _sums
    from truepos._kernels import twins as _backend
else:
    from truepos._kernels import compiled as _backend

    _influences = _sums = _backend

add_at = _backend.add_at
add_stratum_sums = _influences.add_stratum_sums
class_placements = _backend.class_placements
code_counts = _backend.code_counts
count_integer_pairs = _backend.count_integer_pairs
count_rows = _backend.count_rows
count_scores = _backend.count_scores
delong = _backend.delong
delong_by_class = _backend.delong_by_class
encode_integers = _backend.encode_integers
encode_objects = _backend.encode_objects
form_values = _influences.form_values
group_rows = _backend.group_rows
logistic_sums = _sums.logistic_sums
logistic_sums_of_each = _sums.logistic_sums_of_each
order_rows = _backend.order_rows
placement_values = _influences.placement_values
pooled_runs = _sums.pooled_runs
precision_area = _backend.precision_area
precision_values = _influences.precision_values
rank_scores = _backend.rank_scores
rank_sums = _sums.rank_sums
resampled_roc_areas = _backend.resampled_roc_areas
roc_area = _backend.roc_area
roc_areas_by_class = _backend.roc_areas_by_class
row_values = _influences.row_values
running_totals = _backend.running_totals
score_moments = _sums.score_moments
score_range = _backend.score_range
score_totals = _influences.score_totals
surprise_moments = _sums.surprise_moments
take = _backend.take

__all__ = [
    "BACKEND",
    "add_at",
    "add_stratum_sums",
    "class_placements",
    "code_counts",
    "count_integer_pairs",
    "count_rows",
    "count_scores",
    "delong",
    "delong_by_class",
    "encode_integers",
    "encode_objects",
    "form_values",
    "group_rows",
    "logistic_sums",
    "logistic_sums_of_each",
    "order_rows",
    "placement_values",
    "pooled_runs",
    "precision_area",
    "precision_values",
    "rank_scores",
    "rank_sums",
    "resampled_roc_areas",
    "roc_area",
    "roc_areas_by_class",
    "row_values",
    "running_totals",
    "score_moments",
    "score_range",
    "score_totals",
    "surprise_moments",
    "take",
    "thread_count",
]
