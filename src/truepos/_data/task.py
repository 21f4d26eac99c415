"""What kind of problem the data pose."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from truepos._data.roles import ColumnRole
from truepos._data.scale import Scale
from truepos._errors import option, quote
from truepos._message import Message
from truepos._types import Label

Kind: TypeAlias = Literal["binary", "multiclass", "multilabel", "clustering", "graded"]
# One threshold, or one for each label of a multilabel task.
Cut: TypeAlias = float | tuple[float, ...]
# The price of some of "tp", "fp", "fn" and "tn": a number, or the column that has each row's.
Prices: TypeAlias = tuple[tuple[str, float | ColumnRole], ...]

CUT_AT_HALF = Message("cut_at_half")
CUT_AT_ZERO = Message("cut_at_zero")
NOT_CUT = Message("not_cut")

_OF_PREDICTIONS = ("cut_at_half", "cut_at_zero", "not_cut", "invalid_answers", "near_answers")


class TwoRankings(NamedTuple):
    """The mean AUC of class scores that may or may not be logits, by each reading."""

    as_given: float
    after_softmax: float

    @property
    def advice(self) -> str:
        return (
            f"Each ranked as it is, they give an AUC of about {self.as_given:.2f}, and after a "
            f"softmax about {self.after_softmax:.2f}. If they are logits, pass "
            f"{option('score_type', 'logit')}, or give their softmax. If each column ranks its "
            f"class by itself, as margins do, pass {option('score_type', 'as_given')}."
        )


@dataclass(frozen=True)
class Task:
    kind: Kind
    labels: tuple[Label, ...]
    # The positive class's place among the labels; only a binary task can have one.
    positive: int | None = None
    # Among the ranked scores; `reported` gives it on the user's scale.
    threshold: float | None = None
    has_predictions: bool = True
    has_scores: bool = False
    # Why the scores are not probabilities; None if they are.
    improper: str | None = None
    # Whether rounding took some probability past 0 or 1. It is still ranked as it was given.
    overshoots: bool = False
    # For each class, the place of its score column; with a positive class, that one's alone.
    score_columns: tuple[int, ...] = ()
    # For each label of a multilabel task: its column's key, and the value there that means yes.
    truth_marks: tuple[tuple[str, Label], ...] = ()
    pred_marks: tuple[tuple[str, Label], ...] = ()
    # Whether the user gave the classes' order.
    ordered: bool = False
    clusters: tuple[Label, ...] = ()
    prevalence: float | None = None
    # Set where there is a score, but only for this other class.
    scored_instead: Label | None = None
    notes: tuple[Message, ...] = ()
    # In place of `threshold`, where each label has its own.
    label_thresholds: tuple[float, ...] = ()
    prices: Prices = ()
    # What the user called the scores, and how those that are ranked relate to them.
    score_type: str | None = None
    scale: Scale = Scale.PLAIN
    # Whether the only score is the predicted class's probability, which ranks no class.
    has_confidence: bool = False
    # Whether a prediction may be no class, and has the code `len(labels)`; and a few that are.
    allows_invalid: bool = False
    invalid_answers: tuple[Label, ...] = ()
    # One of those, if they hold the classes among other words.
    templated_reply: str | None = None
    # Whether a multilabel task has cells that are ignored.
    has_unknown_cells: bool = False
    # The categories of an ordered column, from the lowest up.
    category_order: tuple[Label, ...] = ()
    # Without any truth, there are only the figures of the model's outputs.
    has_truth: bool = True
    # Whether the rows are spans of sentences and the labels their types, with no true negatives.
    is_spans: bool = False
    # How many classes the longest ranked list holds; 0 if the predictions are no such lists.
    list_length: int = 0
    # Set where the class scores order each row's classes, but rank a class's rows in two ways.
    two_rankings: TwoRankings | None = None

    @property
    def name(self) -> Kind | Literal["spans"]:
        """What users call the task."""
        return "spans" if self.is_spans else self.kind

    @property
    def has_classes(self) -> bool:
        """Whether each class has figures of its own."""
        return self.has_truth and self.kind not in ("clustering", "graded")

    @property
    def ranks_rows(self) -> bool:
        """Whether a class's score ranks the rows, as curves and their areas need."""
        return self.has_scores and self.two_rankings is None

    @property
    def cut(self) -> Cut | None:
        return self.label_thresholds or self.threshold

    @property
    def has_order(self) -> bool:
        """Whether the classes are in an order that means something, as the alphabet's does not."""
        unordered_text = len(self.labels) > 2 and isinstance(self.labels[0], str)
        return self.ordered or bool(self.category_order) or not unordered_text

    def reported(self, threshold: float) -> float:
        """A cut of the ranked scores as it is shown. Every chosen threshold passes through here."""
        return self.scale.outer(threshold)

    @property
    def has_default_cut(self) -> bool:
        """Whether the scores are cut where they are only because no threshold was given."""
        return CUT_AT_HALF in self.notes or CUT_AT_ZERO in self.notes

    @property
    def even_odds(self) -> float:
        """The ranked score that stands for a probability of one half."""
        return 0.0 if self.scale is Scale.LOGIT else self.scale.inner(0.5)

    def of_class(self, place: int) -> Task:
        """One class against the rest."""
        if self.kind == "binary":
            scored = self.ranks_rows and self.positive in (None, place)
            threshold = self.threshold if self.positive == place else None
            task = replace(self, positive=place, has_scores=scored, threshold=threshold, notes=())
            task = task if self.positive == place else replace(task, prices=())
            task = replace(task, has_confidence=False)
            lost = self.ranks_rows and not scored
            return replace(task, scored_instead=self.labels[1 - place]) if lost else task
        label = self.labels[place]
        task = replace(self, kind="binary", labels=(f"not {label}", label), positive=1, notes=())
        task = replace(task, allows_invalid=False, invalid_answers=(), category_order=())
        task = replace(task, has_scores=self.ranks_rows)
        task = replace(task, has_confidence=False, has_unknown_cells=False, list_length=0)
        return task.cut_at(self.label_thresholds[place]) if self.label_thresholds else task

    @property
    def no_scores(self) -> str:
        """The end of a message about something that needs scores."""
        if self.kind == "graded":
            return (
                f"needs scores, and graded rows have none. To see how well a score foretells the "
                f"grade, give the grade as {option('y_true')} and the score as {option('y_score')}."
            )
        if self.is_spans:
            return "needs scores, and entities have none. Give one row for each token instead."
        if self.two_rankings:
            return (
                "needs to know what the classes' scores are, as they are not probabilities. "
                + self.two_rankings.advice
            )
        if self.has_confidence:
            return (
                "needs each class's score, and a confidence is only the predicted class's. Ask "
                f"for ece or the rejection curve, or give each class's in {option('y_score')}."
            )
        if self.scored_instead is None:
            return f"needs scores. Give them as {option('y_score')}."
        return (
            f"needs this class's score, and the one given is for {quote(self.scored_instead)}. "
            "Ask for that class, or make this one the positive class and give its score."
        )

    def of_top_score(self) -> Task:
        """A score against whether the class that it was given to is the true one."""
        return Task("binary", (0, 1), 1, None, False, True, self.improper, self.overshoots)

    def cut_at(self, cut: Cut) -> Task:
        notes = tuple(note for note in self.notes if note.code not in _OF_PREDICTIONS)
        one, by_label = (None, cut) if isinstance(cut, tuple) else (cut, ())
        task = replace(self, threshold=one, label_thresholds=by_label, has_predictions=True)
        return replace(task, notes=notes, invalid_answers=(), list_length=0)
