"""Every metric by its key, and the decorators that register one."""

from __future__ import annotations

import copyreg
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar, get_args

from truepos._errors import InputError, UnknownKeyError, quote, suggestion
from truepos._limits import MAX_KEY_LENGTH
from truepos._phrase import Phrase
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Ranking
from truepos.metrics._records import Average, Averaged, Fraction, Metric, Rate, ScoreMetric

M = TypeVar("M", bound=Metric)

# The keys that are nearest to these in spelling mean something else.
_LENDING_RATES = ("approval", "accept", "acceptance", "pass", "reject", "decline", "bad", "default")
_LENDING = (
    " With the bad cases as positives, flagged_share is the share that is declined (1 less the "
    "approval rate), and false_omission_rate is the bad rate among those approved."
)


@dataclass(frozen=True)
class Family:
    """Metrics with a parameter that is spelled in the key, as in `f2` or `top_3_accuracy`."""

    pattern: str
    make: Callable[..., Metric]
    examples: tuple[str, ...]


# A number in a key, where a minus has become an underscore: 0.001, 1e_3, 100 or 0.5%.
NUMBER = r"((?:\d+\.?\d*|\.\d+)(?:e[_+]?\d{1,2})?%?)"

REGISTRY: dict[str, Metric] = {}
FAMILIES: list[Family] = []
_ALIASES: dict[str, str] = {}

_AVERAGES: dict[Average, tuple[str, str]] = {
    "macro": (Phrase("macro"), Phrase("The plain mean over classes, each against the rest")),
    "micro": (Phrase("micro"), Phrase("All classes' decisions pooled into one binary problem")),
    "weighted": (
        Phrase("weighted"),
        Phrase("The mean over classes, weighted by each one's actual rows"),
    ),
    "samples": (Phrase("per row"), Phrase("The mean over rows, each judged on its own labels")),
    "ovo": (
        Phrase("one-vs-one"),
        Phrase("The mean over every pair of classes, as Hand and Till define it"),
    ),
}


def register(metric: M) -> M:
    if taken := {metric.key, *map(_normal, metric.aliases)} & {*REGISTRY, *_ALIASES}:
        raise ValueError(f"Another metric is already called {quote(min(taken))}.")
    REGISTRY[metric.key] = _pickled_by_key(metric)
    _ALIASES.update(dict.fromkeys(map(_normal, metric.aliases), metric.key))
    return metric


def named_after(function: Callable[..., Any]) -> dict[str, Any]:
    """A record's key and plain sentence, from its formula's name and docstring."""
    return {"key": function.__name__, "description": " ".join((function.__doc__ or "").split())}


def rate(**traits: Any) -> Callable[[Callable[[Outcomes], Fraction]], Rate]:
    return lambda formula: register(Rate(fraction=formula, **named_after(formula), **traits))


def score_metric(**traits: Any) -> Callable[[Callable[[Ranking], Any]], ScoreMetric]:
    return lambda formula: register(ScoreMetric(value=formula, **named_after(formula), **traits))


def family(pattern: str, *examples: str) -> Callable[[Callable[..., M]], Callable[..., M]]:
    """Registers a function that makes a metric from the groups that `pattern` finds in a key."""

    def add(make: Callable[..., M]) -> Callable[..., M]:
        FAMILIES.append(Family(pattern, make, examples))
        return make

    return add


def key_number(text: str) -> Decimal:
    """What `NUMBER` found. Format it with "f" for its one spelling."""
    number = Decimal(text.replace("_", "-").removesuffix("%"))
    return (number / 100 if text.endswith("%") else number).normalize()


def averages_of(metric: Metric) -> tuple[Average, ...]:
    if isinstance(metric, Rate) and not metric.whole:
        return "macro", "micro", "weighted", "samples"
    if isinstance(metric, ScoreMetric) and metric.multiclass == "per_class":
        pairwise: tuple[Average, ...] = ("ovo",) if metric.key == "roc_auc" else ()
        return "macro", "micro", "weighted", *pairwise
    return ()


def average_keys(metric: Metric) -> list[str]:
    keys = [f"{metric.key}_{average}" for average in averages_of(metric)]
    return [*keys, "roc_auc_ovr"] if metric.key == "roc_auc" else keys


@lru_cache(maxsize=1024)
def averaged(base: Rate | ScoreMetric, average: Average, one_vs_rest: bool = False) -> Averaged:
    traits = {field.name: getattr(base, field.name) for field in fields(Metric)}
    name, meaning = _AVERAGES[average]
    key = f"{base.key}_{average}"
    if key == "roc_auc_macro" and one_vs_rest:
        key, name = "roc_auc_ovr", Phrase("one-vs-rest")
    traits |= {
        "key": key,
        "title": Phrase("{metric} ({average})", metric=Phrase(base.title), average=name),
        "description": Phrase(
            "{average}. {description}", average=meaning, description=Phrase(base.description)
        ),
        "aliases": (),
        "proportion": False,
        "pairwise": False,
        "multiple_of": None,
    }
    return _pickled_by_key(Averaged(base=base, average=average, **traits))


def find(key: str | Metric) -> Metric:
    """The metric with this key or alias, in any letter case, with or without an average."""
    if isinstance(key, Metric):
        return key
    if not isinstance(key, str):
        raise InputError(f'{key!r} is not a metric. Give a key such as "recall".')
    if len(key) > MAX_KEY_LENGTH:
        raise UnknownKeyError(
            f"There is no metric {quote(key)}: a key has at most {MAX_KEY_LENGTH} characters."
        )
    if (metric := REGISTRY.get(key) or _parse(key)) is None:
        word = re.sub(r"[ _-]?rate$", "", key.lower())
        advice = _LENDING if word in _LENDING_RATES else suggestion(key.lower(), _known_keys())
        raise UnknownKeyError(
            f"There is no metric {quote(key)}.{advice} `truepos explain` lists them all."
        )
    return metric


def catalogue() -> list[Metric]:
    """Every registered metric, and the examples of each family."""
    examples = [find(key) for member in FAMILIES for key in member.examples]
    return [*REGISTRY.values(), *examples]


def _pickled_by_key(metric: M) -> M:
    """A record holds functions, which do not pickle, and there is one for each key."""
    kind: type[Metric] = type(metric)
    copyreg.pickle(kind, lambda metric: (find, (metric.key,)))
    return metric


def _normal(text: str) -> str:
    return text.strip().lower().replace("-", "_").replace(" ", "_")


@lru_cache(maxsize=1024)
def _parse(text: str) -> Metric | None:
    key = _normal(text)
    if metric := REGISTRY.get(_ALIASES.get(key, key)):
        return metric
    for member in FAMILIES:
        if match := re.fullmatch(member.pattern, key):
            return _pickled_by_key(member.make(*match.groups()))
    stem, _, suffix = re.sub(r"_ovr(?=_)", "", key).rpartition("_")
    average: Any = "macro" if suffix == "ovr" else suffix
    base = _parse(stem) if average in get_args(Average) else None
    if isinstance(base, Rate | ScoreMetric) and average in averages_of(base):
        return averaged(base, average, suffix == "ovr")
    return None


def _known_keys() -> list[str]:
    return [key for m in catalogue() for key in (m.key, *m.aliases, *average_keys(m))]
