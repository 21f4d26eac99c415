"""How good is your classifier? Exact, fast metrics with honest intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truepos import metrics
    from truepos._errors import InputError, UnreachableError
    from truepos._evaluation.compare import compare
    from truepos._evaluation.comparison import Comparison
    from truepos._evaluation.context import Finding
    from truepos._evaluation.difference import Difference
    from truepos._evaluation.evaluate import evaluate
    from truepos._evaluation.evaluation import Evaluation
    from truepos._evaluation.gate import Gate
    from truepos._evaluation.table import Table
    from truepos._sources import Files
    from truepos._stats.estimate import Estimate
    from truepos._summaries.confusion import ConfusionMatrix
    from truepos._summaries.score_counts import ScoreCounts

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "ConfusionMatrix",
    "Difference",
    "Estimate",
    "Evaluation",
    "Files",
    "Finding",
    "Gate",
    "InputError",
    "ScoreCounts",
    "Table",
    "UnreachableError",
    "compare",
    "evaluate",
    "metrics",
]

# Names load on first use, so that `truepos.compat` and `--help` pay for nothing else.
_HOMES = {
    "Comparison": "_evaluation.comparison",
    "ConfusionMatrix": "_summaries.confusion",
    "Difference": "_evaluation.difference",
    "Estimate": "_stats.estimate",
    "Evaluation": "_evaluation.evaluation",
    "Files": "_sources",
    "Finding": "_evaluation.context",
    "Gate": "_evaluation.gate",
    "InputError": "_errors",
    "ScoreCounts": "_summaries.score_counts",
    "Table": "_evaluation.table",
    "UnreachableError": "_errors",
    "compare": "_evaluation.compare",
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
