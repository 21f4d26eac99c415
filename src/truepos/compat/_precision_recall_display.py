"""The precision-recall curve, drawn as scikit-learn draws it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from truepos._errors import InputError
from truepos._types import Array, Label
from truepos.compat import _drawing as drawing
from truepos.compat._areas import average_precision_score
from truepos.compat._curves import binary_positive, precision_recall_curve
from truepos.compat._drawing import Names, Style, Styles
from truepos.compat._estimators import folds_of, scores_of
from truepos.compat._numbers import read_weights
from truepos.compat._options import renamed
from truepos.compat._targets import read_single_classes
from truepos.compat._types import ArrayOrSparse, Classifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


class PrecisionRecallDisplay:
    """One or more precision-recall curves, ready to draw. Make one with a `from_` method.

    Args:
        precision: The precisions, or a list with those of each curve.
        recall: The recalls, likewise.
        average_precision: The figure to show in the legend, or a list of them.
        name: The name in the legend, or a list with one for each curve.
        pos_label: The positive class, for the axes' titles.
        prevalence_pos_label: The share of positives, which is the chance level; or a list.
        estimator_name: The former name of `name`.

    Attributes:
        line_: The line drawn, or a list of several.
        chance_level_: The chance level drawn, or None.
        ax_: The axes.
        figure_: Their figure.

    Example:
        >>> PrecisionRecallDisplay.from_predictions([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9]).name
        'Classifier'
    """

    def __init__(
        self,
        precision: Array | list[Array],
        recall: Array | list[Array],
        *,
        average_precision: float | list[float] | None = None,
        name: Names = None,
        pos_label: Label | None = None,
        prevalence_pos_label: float | list[float] | None = None,
        estimator_name: str | None = "deprecated",
    ) -> None:
        self.precision, self.recall, self.average_precision = precision, recall, average_precision
        self.name: Names = renamed("estimator_name", estimator_name, "name", name)
        self.pos_label, self.prevalence_pos_label = pos_label, prevalence_pos_label

    def plot(
        self,
        ax: Axes | None = None,
        *,
        name: Names = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kw: Style | None = None,
        despine: bool = False,
        **kwargs: Any,
    ) -> Self:
        """Draws the stored curves as steps, whose area is the average precision.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            name: The name in the legend, or a list with one for each curve.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kw: That line's properties.
            despine: Whether to hide the top and right edges.
            **kwargs: The former way to give `curve_kwargs`.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The lists differ in length, or several names share one style.

        Example:
            >>> import numpy as np
            >>> display = PrecisionRecallDisplay(np.array([0.5, 1]), np.array([1, 0]))
            >>> display.plot(name="new").line_.get_label()
            'new'
        """
        if kwargs:
            curve_kwargs = renamed("**kwargs", kwargs, "curve_kwargs", curve_kwargs or None)
        precision = drawing.each_curve(self.precision, "precision")
        curves = len(precision)
        recall = drawing.each_curve(self.recall, "recall", curves)
        areas = drawing.each_curve(self.average_precision, "average_precision", curves)
        shares = drawing.each_curve(self.prevalence_pos_label, "prevalence_pos_label", curves)
        if plot_chance_level and self.prevalence_pos_label is None:
            raise InputError(
                "The chance level is the share of positives, which this display was not given. "
                "Pass prevalence_pos_label, or use from_predictions."
            )
        name = self.name if name is None else name
        styles = drawing.curve_styles(name, "AP", areas, curve_kwargs, {"drawstyle": "steps-post"})
        self.ax_ = ax = drawing.axes_or_new(ax)
        self.figure_ = ax.figure
        self.line_ = drawing.draw_lines(ax, recall, precision, styles)
        self.chance_level_: Line2D | list[Line2D] | None = None
        if plot_chance_level:
            faint = {"alpha": 0.3} if curves > 1 else {}
            entries = [drawing.legend_entry("Chance level", "AP", shares), *[None] * (curves - 1)]
            levels = [drawing.chance_style(chance_level_kw, label=e, **faint) for e in entries]
            heights = [(share, share) for share in shares]
            self.chance_level_ = drawing.draw_lines(ax, [(0, 1)] * curves, heights, levels)
            styles += levels
        drawing.finish_unit_square(
            ax, ("Recall", "Precision"), self.pos_label, despine, "lower left", styles
        )
        return self

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = False,
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kw: Style | None = None,
        despine: bool = False,
        y_pred: ArrayLike = "deprecated",
        **kwargs: Any,
    ) -> Self:
        """Draws the curve of these scores.

        Args:
            y_true: The true label of each row.
            y_score: A score for each row, higher for the positive class.
            sample_weight: The weight of each row.
            drop_intermediate: Whether to keep only the two ends of each run of equal recall.
            pos_label: The positive class; needed unless the labels are 0 and 1, or -1 and 1.
            name: The name in the legend.
            ax: The axes to draw on; by default those of a new figure.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kw: That line's properties.
            despine: Whether to hide the top and right edges.
            y_pred: The former name of `y_score`.
            **kwargs: The former way to give `curve_kwargs`.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The input is malformed or not binary, or the positive class is not known.

        Example:
            >>> y_true, y_score = [0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9]
            >>> display = PrecisionRecallDisplay.from_predictions(y_true, y_score)
            >>> round(display.average_precision, 3)
            0.833
        """
        y_score = renamed("y_pred", y_pred, "y_score", y_score)
        positive = binary_positive(y_true, pos_label)
        precision, recall, area, share = _curve(
            y_true, y_score, positive, sample_weight, drop_intermediate
        )
        return cls(
            precision=precision,
            recall=recall,
            average_precision=area,
            name="Classifier" if name is None else name,
            pos_label=positive,
            prevalence_pos_label=share,
        ).plot(
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
            **kwargs,
        )

    @classmethod
    def from_estimator(
        cls,
        estimator: Classifier,
        X: ArrayOrSparse,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = False,
        response_method: str = "auto",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kw: Style | None = None,
        despine: bool = False,
        **kwargs: Any,
    ) -> Self:
        """Draws the curve of a fitted binary classifier on these rows.

        Args:
            estimator: A fitted classifier.
            X: The rows to predict.
            y: Their true labels.
            sample_weight: The weight of each row.
            drop_intermediate: Whether to keep only the two ends of each run of equal recall.
            response_method: "predict_proba", "decision_function", or "auto" for the first that
                exists.
            pos_label: The positive class; by default the estimator's second.
            name: The name in the legend.
            ax: The axes to draw on; by default those of a new figure.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kw: That line's properties.
            despine: Whether to hide the top and right edges.
            **kwargs: The former way to give `curve_kwargs`.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The estimator is not a binary classifier, or the input is malformed.

        Example:
            >>> from sklearn.naive_bayes import GaussianNB
            >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], [0, 0, 0, 0, 1, 1, 1, 1]
            >>> model = GaussianNB().fit(X, y)
            >>> PrecisionRecallDisplay.from_estimator(model, X, y).average_precision
            1.0
        """
        scores, pos_label = scores_of(estimator, X, response_method, pos_label)
        name = type(estimator).__name__ if name is None else name
        return cls.from_predictions(
            y,
            scores,
            sample_weight=sample_weight,
            drop_intermediate=drop_intermediate,
            pos_label=pos_label,
            name=name,
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
            **kwargs,
        )

    @classmethod
    def from_cv_results(
        cls,
        cv_results: Mapping[str, Any],
        X: ArrayOrSparse,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        response_method: str = "auto",
        pos_label: Label | None = None,
        name: Names = None,
        ax: Axes | None = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kwargs: Style | None = None,
        despine: bool = False,
    ) -> Self:
        """Draws a curve for each test fold of a cross-validation.

        Args:
            cv_results: What `cross_validate` gives with `return_estimator` and `return_indices`.
            X: All the rows that `cross_validate` had.
            y: Their true labels.
            sample_weight: The weight of each row.
            drop_intermediate: Whether to keep only the two ends of each run of equal recall.
            response_method: "predict_proba", "decision_function", or "auto" for the first that
                exists.
            pos_label: The positive class; by default the estimator's second.
            name: The name in the legend, or a list with one for each curve.
            ax: The axes to draw on; by default those of a new figure.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kwargs: That line's properties.
            despine: Whether to hide the top and right edges.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: `cv_results` is incomplete, or is not for these rows of two classes.

        Example:
            >>> from sklearn.model_selection import cross_validate
            >>> from sklearn.naive_bayes import GaussianNB
            >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], [0, 0, 0, 0, 1, 1, 1, 1]
            >>> keep = {"return_estimator": True, "return_indices": True}
            >>> folds = cross_validate(GaussianNB(), X, y, cv=2, **keep)
            >>> PrecisionRecallDisplay.from_cv_results(folds, X, y).average_precision
            [1.0, 1.0]
        """
        binary_positive(y, 1)
        curves = []
        for estimator, features, truth, weights in folds_of(cv_results, X, y, sample_weight):
            scores, positive = scores_of(estimator, features, response_method, pos_label)
            curves.append(_curve(truth, scores, positive, weights, drop_intermediate))
        precision, recall, areas, shares = map(list, zip(*curves, strict=True))
        return cls(
            precision=precision,
            recall=recall,
            average_precision=areas,
            name=name,
            pos_label=positive,
            prevalence_pos_label=shares,
        ).plot(
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kwargs,
            despine=despine,
        )


def _curve(
    truth: Any, scores: Any, positive: Label, weights: Any, drop: bool
) -> tuple[Array, Array, float, float]:
    """Precision, recall, average precision and the positives' share of the weight."""
    marks = read_single_classes(truth).rows_of(positive)
    precision, recall, _ = precision_recall_curve(
        truth, scores, pos_label=positive, sample_weight=weights, drop_intermediate=drop
    )
    area = average_precision_score(truth, scores, pos_label=positive, sample_weight=weights)
    return precision, recall, area, read_weights(weights, len(marks)).mean(marks)
