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
    """One or more ROC curves, ready to draw. Make one with a `from_` method."""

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
        """Draws the stored curves."""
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
        legend = "lower right" if any(style["label"] for style in styles) else None
        titles = "False Positive Rate", "True Positive Rate"
        drawing.finish_unit_square(ax, titles, self.pos_label, despine, legend)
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
        """Draws the curve of these scores."""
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
        """Draws the curve of a fitted binary classifier on these rows."""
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
        """Draws a curve for each test fold of a cross-validation."""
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
