"""The ROC curve, drawn as scikit-learn draws it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from truepos._types import Array, Label
from truepos.compat import _drawing as drawing
from truepos.compat._curves import auc, binary_positive, roc_curve
from truepos.compat._drawing import Names, Style, Styles
from truepos.compat._estimators import folds_of, scores_of
from truepos.compat._types import ArrayOrSparse, Classifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


class RocCurveDisplay:
    """One or more ROC curves, ready to draw. Make one with a `from_` method.

    Args:
        fpr: The false positive rates, or a list with those of each curve.
        tpr: The true positive rates, likewise.
        roc_auc: The area to show in the legend, or a list of them.
        name: The name in the legend, or a list with one for each curve.
        pos_label: The positive class, for the axes' titles.

    Attributes:
        line_: The line drawn, or a list of several.
        chance_level_: The chance level drawn, or None.
        ax_: The axes.
        figure_: Their figure.

    Example:
        >>> RocCurveDisplay.from_predictions([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9]).name
        'Classifier'
    """

    def __init__(
        self,
        *,
        fpr: Array | list[Array],
        tpr: Array | list[Array],
        roc_auc: float | list[float] | None = None,
        name: Names = None,
        pos_label: Label | None = None,
    ) -> None:
        self.fpr, self.tpr, self.roc_auc = fpr, tpr, roc_auc
        self.name, self.pos_label = name, pos_label

    def plot(
        self,
        ax: Axes | None = None,
        *,
        name: Names = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kw: Style | None = None,
        despine: bool = False,
    ) -> Self:
        """Draws the stored curves.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            name: The name in the legend, or a list with one for each curve.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kw: That line's properties.
            despine: Whether to hide the top and right edges.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The lists differ in length, or several names share one style.

        Example:
            >>> import numpy as np
            >>> display = RocCurveDisplay(fpr=np.array([0, 0, 1]), tpr=np.array([0, 1, 1]))
            >>> display.plot(name="new").line_.get_label()
            'new'
        """
        fpr = drawing.each_curve(self.fpr, "fpr")
        tpr = drawing.each_curve(self.tpr, "tpr", len(fpr))
        areas = drawing.each_curve(self.roc_auc, "roc_auc", len(fpr))
        name = self.name if name is None else name
        styles = drawing.curve_styles(name, "AUC", areas, curve_kwargs, {})
        self.ax_ = ax = drawing.axes_or_new(ax)
        self.figure_ = ax.figure
        self.line_ = drawing.draw_lines(ax, fpr, tpr, styles)
        self.chance_level_: Line2D | None = None
        if plot_chance_level:
            styles.append(drawing.chance_style(chance_level_kw, label="Chance level (AUC = 0.5)"))
            self.chance_level_ = ax.plot((0, 1), (0, 1), **styles[-1])[0]
        titles = "False Positive Rate", "True Positive Rate"
        drawing.finish_unit_square(ax, titles, self.pos_label, despine, "lower right", styles)
        return self

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kw: Style | None = None,
        despine: bool = False,
    ) -> Self:
        """Draws the curve of these scores.

        Args:
            y_true: The true label of each row.
            y_score: A score for each row, higher for the positive class.
            sample_weight: The weight of each row.
            drop_intermediate: Whether to leave out points that lie midway between their neighbours.
            pos_label: The positive class; needed unless the labels are 0 and 1, or -1 and 1.
            name: The name in the legend.
            ax: The axes to draw on; by default those of a new figure.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kw: That line's properties.
            despine: Whether to hide the top and right edges.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The input is malformed or not binary, or the positive class is not known.

        Example:
            >>> display = RocCurveDisplay.from_predictions([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9])
            >>> round(display.roc_auc, 3)
            0.75
        """
        positive = binary_positive(y_true, pos_label)
        fpr, tpr, area = _curve(y_true, y_score, positive, sample_weight, drop_intermediate)
        name = "Classifier" if name is None else name
        return cls(fpr=fpr, tpr=tpr, roc_auc=area, name=name, pos_label=positive).plot(
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
        )

    @classmethod
    def from_estimator(
        cls,
        estimator: Classifier,
        X: ArrayOrSparse,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        response_method: str = "auto",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: Styles = None,
        plot_chance_level: bool = False,
        chance_level_kw: Style | None = None,
        despine: bool = False,
    ) -> Self:
        """Draws the curve of a fitted binary classifier on these rows.

        Args:
            estimator: A fitted classifier.
            X: The rows to predict.
            y: Their true labels.
            sample_weight: The weight of each row.
            drop_intermediate: Whether to leave out points that lie midway between their neighbours.
            response_method: "predict_proba", "decision_function", or "auto" for the first that
                exists.
            pos_label: The positive class; by default the estimator's second.
            name: The name in the legend.
            ax: The axes to draw on; by default those of a new figure.
            curve_kwargs: Line properties, or a list with those of each curve.
            plot_chance_level: Whether to draw the line that guessing gives.
            chance_level_kw: That line's properties.
            despine: Whether to hide the top and right edges.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The estimator is not a binary classifier, or the input is malformed.

        Example:
            >>> from sklearn.naive_bayes import GaussianNB
            >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], [0, 0, 0, 0, 1, 1, 1, 1]
            >>> RocCurveDisplay.from_estimator(GaussianNB().fit(X, y), X, y).roc_auc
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
        ax: Axes | None = None,
        name: Names = None,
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
            drop_intermediate: Whether to leave out points that lie midway between their neighbours.
            response_method: "predict_proba", "decision_function", or "auto" for the first that
                exists.
            pos_label: The positive class; by default the estimator's second.
            ax: The axes to draw on; by default those of a new figure.
            name: The name in the legend, or a list with one for each curve.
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
            >>> RocCurveDisplay.from_cv_results(folds, X, y).roc_auc
            [1.0, 1.0]
        """
        binary_positive(y, 1)
        curves = []
        for estimator, features, truth, weights in folds_of(cv_results, X, y, sample_weight):
            scores, positive = scores_of(estimator, features, response_method, pos_label)
            curves.append(_curve(truth, scores, positive, weights, drop_intermediate))
        fpr, tpr, areas = map(list, zip(*curves, strict=True))
        return cls(fpr=fpr, tpr=tpr, roc_auc=areas, name=name, pos_label=positive).plot(
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kwargs,
            despine=despine,
        )


def _curve(
    truth: Any, scores: Any, positive: Label, weights: Any, drop: bool
) -> tuple[Array, Array, float]:
    fpr, tpr, _ = roc_curve(
        truth, scores, pos_label=positive, sample_weight=weights, drop_intermediate=drop
    )
    return fpr, tpr, auc(fpr, tpr)
