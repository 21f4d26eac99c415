"""How good is your classifier? Exact, fast metrics with honest intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truepos import metrics
    from truepos._errors import InputError, UnreachableError
    from truepos._evaluation.context import Finding
    from truepos._evaluation.evaluate import evaluate
    from truepos._evaluation.evaluation import Evaluation
    from truepos._evaluation.table import Table
    from truepos._sources import Files
    from truepos._stats.estimate import Estimate
    from truepos._summaries.confusion import ConfusionMatrix
    from truepos._summaries.score_counts import ScoreCounts

__version__ = "0.1.0"

__all__ = [
    "ConfusionMatrix",
    "Estimate",
    "Evaluation",
    "Files",
    "Finding",
    "InputError",
    "ScoreCounts",
    "Table",
    "UnreachableError",
    "evaluate",
    "metrics",
]

# Names load on first use, so that `truepos.compat` and `--help` pay for nothing else.
_HOMES = {
    "ConfusionMatrix": "_summaries.confusion",
    "Estimate": "_stats.estimate",
    "Evaluation": "_evaluation.evaluation",
    "Files": "_sources",
    "Finding": "_evaluation.context",
    "InputError": "_errors",
    "ScoreCounts": "_summaries.score_counts",
    "Table": "_evaluation.table",
    "UnreachableError": "_errors",
    "evaluate": "_evaluation.evaluate",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("metrics", "compat"):
            return import_module(f"truepos.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'truepos' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"truepos.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
