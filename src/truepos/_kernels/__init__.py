"""Hot loops. `twins` and `moments` define them in NumPy; `compiled` runs them in C++, if built.

Setting TRUEPOS_KERNELS=numpy before the import chooses the twins even so.
"""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from truepos._kernels.threads import thread_count

_wanted = os.environ.get("TRUEPOS_KERNELS") != "numpy"
BACKEND = "compiled" if _wanted and find_spec("truepos._kernels._native") else "numpy"

if TYPE_CHECKING or BACKEND == "numpy":
    from truepos._kernels import moments as _sums
    from truepos._kernels import twins as _backend
else:
    from truepos._kernels import compiled as _backend

    _sums = _backend

add_at = _backend.add_at
add_cell_values = _backend.add_cell_values
class_placements = _backend.class_placements
count_integer_pairs = _backend.count_integer_pairs
count_scores = _backend.count_scores
delong = _backend.delong
delong_by_class = _backend.delong_by_class
encode_integers = _backend.encode_integers
encode_objects = _backend.encode_objects
group_rows = _backend.group_rows
logistic_sums = _sums.logistic_sums
order_rows = _backend.order_rows
precision_area = _backend.precision_area
rank_scores = _backend.rank_scores
rank_sums = _sums.rank_sums
resampled_roc_areas = _backend.resampled_roc_areas
roc_area = _backend.roc_area
roc_areas_by_class = _backend.roc_areas_by_class
running_totals = _backend.running_totals
score_moments = _sums.score_moments
score_range = _backend.score_range
surprise_moments = _sums.surprise_moments

__all__ = [
    "BACKEND",
    "add_at",
    "add_cell_values",
    "class_placements",
    "count_integer_pairs",
    "count_scores",
    "delong",
    "delong_by_class",
    "encode_integers",
    "encode_objects",
    "group_rows",
    "logistic_sums",
    "order_rows",
    "precision_area",
    "rank_scores",
    "rank_sums",
    "resampled_roc_areas",
    "roc_area",
    "roc_areas_by_class",
    "running_totals",
    "score_moments",
    "score_range",
    "surprise_moments",
    "thread_count",
]
