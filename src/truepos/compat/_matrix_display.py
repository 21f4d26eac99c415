"""The confusion matrix, drawn as scikit-learn draws it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from truepos._errors import InputError
from truepos._types import Array
from truepos.compat import _drawing as drawing
from truepos.compat._drawing import Style
from truepos.compat._estimators import check_classifier
from truepos.compat._matrices import confusion_matrix
from truepos.compat._pairs import read_table
from truepos.compat._types import ArrayOrSparse, Classifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap


class ConfusionMatrixDisplay:
    """A confusion matrix, ready to draw as a heat map.

    Args:
        confusion_matrix: A square matrix, with a row for each true class.
        display_labels: The name to show for each class.

    Attributes:
        im_: The image drawn.
        text_: A matrix of the cells' texts, or None.
        ax_: The axes.
        figure_: Their figure.

    Example:
        >>> ConfusionMatrixDisplay([[5, 1], [2, 7]]).plot().ax_.get_ylabel()
        'True label'
    """

    # The names that came from the data, which are never read as formulas.
    _found_labels: Array | None = None

    def __init__(
        self, confusion_matrix: ArrayLike, *, display_labels: ArrayLike | None = None
    ) -> None:
        self.confusion_matrix: Any = confusion_matrix
        self.display_labels: Any = display_labels

    def plot(
        self,
        *,
        include_values: bool = True,
        cmap: str | Colormap = "viridis",
        xticks_rotation: str | float = "horizontal",
        values_format: str | None = None,
        ax: Axes | None = None,
        colorbar: bool = True,
        im_kw: Style | None = None,
        text_kw: Style | None = None,
    ) -> Self:
        """Draws the stored matrix, with true classes down and predicted classes across.

        Args:
            include_values: Whether to write each cell's value.
            cmap: The colour map.
            xticks_rotation: "horizontal", "vertical" or degrees, for the names below.
            values_format: The format of the values, such as ".1%".
            ax: The axes to draw on; by default those of a new figure.
            colorbar: Whether to add a colour bar.
            im_kw: Arguments for `imshow`.
            text_kw: Properties of the cells' text.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The matrix is not square, or the names do not match it.

        Example:
            >>> ConfusionMatrixDisplay([[5, 1], [2, 7]]).plot().text_[1, 0].get_text()
            '2'
        """
        from matplotlib.image import AxesImage

        matrix = np.asarray(self.confusion_matrix)
        if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
            raise InputError(f"confusion_matrix has the shape {matrix.shape}. Give a square one.")
        names = self._names(len(matrix))
        self.ax_ = ax = drawing.axes_or_new(ax)
        self.figure_ = ax.figure
        look = drawing.styled({"cmap": cmap, "interpolation": "nearest"}, im_kw, AxesImage)
        self.im_ = ax.imshow(matrix, **look)
        self.text_ = self._write_cells(matrix, values_format, text_kw) if include_values else None
        if colorbar:
            ax.figure.colorbar(self.im_, ax=ax)
        ax.set_xticks(range(len(names)), names, rotation=xticks_rotation)
        ax.set_yticks(range(len(names)), names)
        ax.set(xlabel="Predicted label", ylabel="True label", ylim=(len(names) - 0.5, -0.5))
        return self

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        normalize: str | None = None,
        display_labels: ArrayLike | None = None,
        include_values: bool = True,
        xticks_rotation: str | float = "horizontal",
        values_format: str | None = None,
        cmap: str | Colormap = "viridis",
        ax: Axes | None = None,
        colorbar: bool = True,
        im_kw: Style | None = None,
        text_kw: Style | None = None,
    ) -> Self:
        """Draws the matrix of these predictions.

        Args:
            y_true: The true label of each row.
            y_pred: The predicted label of each row.
            labels: The classes to include, in order; by default all, sorted.
            sample_weight: The weight of each row.
            normalize: Makes each row ("true"), each column ("pred") or "all" add up to 1.
            display_labels: The name to show for each class.
            include_values: Whether to write each cell's value.
            xticks_rotation: "horizontal", "vertical" or degrees, for the names below.
            values_format: The format of the values, such as ".1%".
            cmap: The colour map.
            ax: The axes to draw on; by default those of a new figure.
            colorbar: Whether to add a colour bar.
            im_kw: Arguments for `imshow`.
            text_kw: Properties of the cells' text.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The input is malformed, or the names do not match the classes.

        Example:
            >>> display = ConfusionMatrixDisplay.from_predictions([0, 1, 1, 1], [0, 1, 1, 0])
            >>> display.confusion_matrix.tolist()
            [[1, 0], [1, 2]]
        """
        matrix = confusion_matrix(
            y_true, y_pred, labels=labels, sample_weight=sample_weight, normalize=normalize
        )
        found = None
        if display_labels is None:
            classes = read_table(y_true, y_pred, None).labels if labels is None else labels
            display_labels = found = np.asarray(classes)
        display = cls(confusion_matrix=matrix, display_labels=display_labels)
        display._found_labels = found
        return display.plot(
            include_values=include_values,
            xticks_rotation=xticks_rotation,
            values_format=values_format,
            cmap=cmap,
            ax=ax,
            colorbar=colorbar,
            im_kw=im_kw,
            text_kw=text_kw,
        )

    @classmethod
    def from_estimator(
        cls,
        estimator: Classifier,
        X: ArrayOrSparse,
        y: ArrayLike,
        *,
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        normalize: str | None = None,
        display_labels: ArrayLike | None = None,
        include_values: bool = True,
        xticks_rotation: str | float = "horizontal",
        values_format: str | None = None,
        cmap: str | Colormap = "viridis",
        ax: Axes | None = None,
        colorbar: bool = True,
        im_kw: Style | None = None,
        text_kw: Style | None = None,
    ) -> Self:
        """Draws the matrix of a fitted classifier on these rows.

        Args:
            estimator: A fitted classifier.
            X: The rows to predict.
            y: Their true labels.
            labels: The classes to include, in order; by default all, sorted.
            sample_weight: The weight of each row.
            normalize: Makes each row ("true"), each column ("pred") or "all" add up to 1.
            display_labels: The name to show for each class.
            include_values: Whether to write each cell's value.
            xticks_rotation: "horizontal", "vertical" or degrees, for the names below.
            values_format: The format of the values, such as ".1%".
            cmap: The colour map.
            ax: The axes to draw on; by default those of a new figure.
            colorbar: Whether to add a colour bar.
            im_kw: Arguments for `imshow`.
            text_kw: Properties of the cells' text.

        Returns:
            The display, with what was drawn.

        Raises:
            InputError: The estimator is not a classifier, or the input is malformed.

        Example:
            >>> from sklearn.naive_bayes import GaussianNB
            >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], [0, 0, 0, 0, 1, 1, 1, 1]
            >>> display = ConfusionMatrixDisplay.from_estimator(GaussianNB().fit(X, y), X, y)
            >>> display.confusion_matrix.tolist()
            [[4, 0], [0, 4]]
        """
        check_classifier(estimator)
        return cls.from_predictions(
            y,
            estimator.predict(X),
            labels=labels,
            sample_weight=sample_weight,
            normalize=normalize,
            display_labels=display_labels,
            include_values=include_values,
            xticks_rotation=xticks_rotation,
            values_format=values_format,
            cmap=cmap,
            ax=ax,
            colorbar=colorbar,
            im_kw=im_kw,
            text_kw=text_kw,
        )

    def _names(self, classes: int) -> list[str]:
        given = range(classes) if self.display_labels is None else self.display_labels
        if len(given) != classes:
            raise InputError(
                f"There are {classes:,} classes, but display_labels has {len(given):,}. "
                "Give one name for each, and if the data lacks some, list them all in labels."
            )
        return list(map(drawing.literal if given is self._found_labels else str, given))

    def _write_cells(self, matrix: Array, values_format: str | None, style: Style | None) -> Array:
        from matplotlib.text import Text

        texts = np.empty(matrix.shape, object)
        # Each value takes the colour at the far end of the scale from its cell's.
        low = matrix < matrix.min() / 2 + matrix.max() / 2
        for (row, column), value in np.ndenumerate(matrix):
            colour = self.im_.cmap(1.0 if low[row, column] else 0.0)
            look = {"color": colour, "horizontalalignment": "center", "verticalalignment": "center"}
            text = _brief(value) if values_format is None else format(value, values_format)
            texts[row, column] = self.ax_.text(
                column, row, text, **drawing.styled(look, style, Text)
            )
        return texts


def _brief(value: Any) -> str:
    """Two significant digits, or a count in full where that is shorter."""
    rounded = f"{value:.2g}"
    return min(rounded, str(value), key=len) if isinstance(value, np.integer) else rounded
