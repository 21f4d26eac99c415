"""Hot loops. `twins` defines each in NumPy; `compiled` runs the same in C++, where that was built.

Setting TRUEPOS_KERNELS=numpy before the import chooses the twins even so.
"""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from truepos._kernels.threads import thread_count

_wanted = os.environ.get("TRUEPOS_KERNELS") != "numpy"
BACKEND = "compiled" if _wanted and find_spec("truepos._kernels._native") else "numpy"

if TYPE_CHECKING or BACKEND == "numpy":
    from truepos._kernels import twins as _backend
else:
    from truepos._kernels import compiled as _backend

count_integer_pairs = _backend.count_integer_pairs
count_scores = _backend.count_scores
encode_integers = _backend.encode_integers
encode_objects = _backend.encode_objects
group_rows = _backend.group_rows
precision_area = _backend.precision_area
rank_scores = _backend.rank_scores
resampled_roc_areas = _backend.resampled_roc_areas
roc_area = _backend.roc_area
roc_areas_by_class = _backend.roc_areas_by_class
score_range = _backend.score_range

__all__ = [
    "BACKEND",
    "count_integer_pairs",
    "count_scores",
    "encode_integers",
    "encode_objects",
    "group_rows",
    "precision_area",
    "rank_scores",
    "resampled_roc_areas",
    "roc_area",
    "roc_areas_by_class",
    "score_range",
    "thread_count",
]
