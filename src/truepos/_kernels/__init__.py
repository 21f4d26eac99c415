"""Hot loops. `twins` defines each in NumPy."""

from truepos._kernels.twins import (
    count_integer_pairs,
    count_scores,
    encode_integers,
    encode_objects,
    precision_area,
    resampled_roc_areas,
    roc_area,
    roc_areas_by_class,
    score_range,
)

BACKEND = "numpy"

__all__ = [
    "BACKEND",
    "count_integer_pairs",
    "count_scores",
    "encode_integers",
    "encode_objects",
    "precision_area",
    "resampled_roc_areas",
    "roc_area",
    "roc_areas_by_class",
    "score_range",
]
