"""The types of the arguments that hold data."""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike


class Sparse(Protocol):
    """A SciPy sparse array or matrix."""

    def tocsr(self) -> Any: ...


class Classifier(Protocol):
    """A fitted scikit-learn classifier, or a pipeline that ends in one."""

    def predict(self, features: Any, /) -> Any: ...


ArrayOrSparse: TypeAlias = ArrayLike | Sparse
