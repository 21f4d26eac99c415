"""One column of any container (list, NumPy, pandas, Polars, Arrow) as labels or as numbers."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from datetime import datetime, time
from numbers import Number
from typing import Any

import numpy as np

from truepos import _kernels
from truepos._data.batch import LabelColumn, NumberColumn
from truepos._data.containers import frames
from truepos._data.containers.list_cells import is_list, list_column
from truepos._data.containers.tensors import on_host
from truepos._data.containers.vectors import stacked, vector_in
from truepos._data.labels.spelling import ABSENT_WORDS, number_in
from truepos._data.plain import ABSENT_TYPES, plain_label
from truepos._errors import InputError, quote
from truepos._types import Array, Label


def label_column(
    values: Any, name: str, *, dates: bool = False, lists: bool = False
) -> LabelColumn:
    """Labels as codes. With `dates`, as in slices and units, dates and ids become their text.

    With `lists`, a cell may hold several labels, and the caller must find out what they mean.
    """
    if isinstance(values, LabelColumn):
        return values
    if (series := frames.as_series(values, name)) is not None:
        if lists and frames.holds_lists(series):
            return list_column(series.to_list(), name)
        codes, distinct, missing = frames.encode(series)
        if distinct is not None:
            order = tuple(_plain_or_refused(step, name, dates) for step in frames.order_of(series))
            return replace(coded_column(name, codes, distinct, missing, dates), order=order)  # type: ignore[arg-type]
        values = codes
    else:
        values, missing = unmasked(values, name)
    if lists and _starts_with_lists(values):
        return list_column(values, name)
    if isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple):
        values = _array(values, name, object)
    if isinstance(values, np.ndarray):
        values = _vector(values, name)
    return coded_column(name, *_encode(values, name), missing, dates)


def number_column(values: Any, name: str) -> NumberColumn:
    """Numbers in their own type, as a vector or a matrix."""
    if isinstance(values, NumberColumn):
        return values
    if (series := frames.as_series(values, name)) is not None:
        values, missing = frames.numbers(series)
    else:
        values, missing = unmasked(values, name)
    if (rows := _from_vectors(values, name)) is not None:
        return NumberColumn(name, rows, missing)
    array = _array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2):
        raise _shape_error(name, array)
    if array.dtype.kind not in "biuf":
        array = _objects_as_numbers(_array(values, name, object).reshape(array.shape), name)
    return NumberColumn(name, array, missing)


def _from_vectors(cells: Any, name: str) -> Array | None:
    """The rows of a column whose cells are vectors, unless NumPy reads those as they are."""
    is_array = isinstance(cells, np.ndarray)
    if is_array and (cells.ndim != 1 or cells.dtype.kind not in "OU"):
        return None
    first = next((cell for cell in cells if not _is_absent(cell)), None)
    if (is_list(first) and not is_array) or vector_in(first) is None:
        return None
    vectors = list(map(vector_in, cells))
    for row, (cell, vector) in enumerate(zip(cells, vectors, strict=True)):
        if vector is None and not _is_absent(cell):
            raise InputError(
                f"{name} holds {quote(cell)} in row {row}, which is not a list of numbers as the "
                "first row's is. Give every row the same number of values."
            )
    return stacked(vectors, name)


def _is_absent(cell: Any) -> bool:
    return type(cell).__name__ in ABSENT_TYPES or (isinstance(cell, float) and cell != cell)


def _starts_with_lists(values: Any) -> bool:
    if isinstance(values, np.ndarray) and (values.dtype != object or values.ndim != 1):
        return False
    present = (c for c in values if c is not None and not (isinstance(c, float) and c != c))
    return is_list(next(present, None))


def _encode(values: Sequence[Any] | Array, name: str) -> tuple[Array, Sequence[Any]]:
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "biu":
            codes, distinct = _kernels.encode_integers(values)
            return codes, distinct.tolist()
        if values.dtype.kind in "fmM" and values.itemsize <= 8:
            codes, bits = _kernels.encode_integers(values.view(f"u{values.itemsize}"))
            return codes, list(bits.view(values.dtype))
    try:
        return _kernels.encode_objects(values)
    except TypeError as error:
        raise InputError(
            f"{name} holds something that cannot be a label ({error}). "
            "Give one text, integer or boolean label for each row."
        ) from None


def coded_column(
    name: str,
    codes: Array,
    distinct: Sequence[Any],
    missing: Array | None = None,
    dates: bool = False,
) -> LabelColumn:
    """Merges values that are equal once plain, and marks the rows of missing ones."""
    if {str, int, bool}.issuperset(map(type, distinct)):
        plain = list(distinct)
    else:
        plain = [_plain_or_refused(value, name, dates) for value in distinct]
    places = dict.fromkeys(plain)
    if None not in places and len(places) == len(plain) and missing is None:
        return LabelColumn(name, codes, tuple(plain))
    if None in places:
        absent = np.array([value is None for value in plain])[codes]
        missing = absent if missing is None else missing | absent
    values = tuple(value for value in places if value is not None)
    index = {value: code for code, value in enumerate(values)}
    codes = np.array([index.get(value, 0) for value in plain] or [0], codes.dtype)[codes]
    if missing is None or not missing.any():
        return LabelColumn(name, codes, values)
    codes[missing] = 0
    return LabelColumn(name, codes, values, missing)


def _plain_or_refused(value: Any, name: str, dates: bool) -> Label | None:
    try:
        return plain_label(value)
    except TypeError:
        if dates and not isinstance(value, Iterable):
            return _as_text(value)
        raise InputError(
            f"{name} holds {quote(value)}, a {type(value).__name__}, which cannot be a label. "
            "Convert it to text, an integer or a boolean."
        ) from None


def _as_text(value: Any) -> str:
    """One spelling for a date or a time in every library. A time keeps its own zone."""
    if isinstance(value, np.datetime64):
        is_date = np.datetime_data(value.dtype)[0] in "YMWD"
        return str(value) if is_date else _as_text(value.astype("M8[us]").item())
    if isinstance(value, np.timedelta64):
        return str(value.astype("m8[us]").item())
    if hasattr(value, "to_pydatetime"):
        value = value.to_pydatetime(warn=False)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value.to_pytimedelta() if hasattr(value, "to_pytimedelta") else value)


def unmasked(values: Any, name: str) -> tuple[Any, Array | None]:
    """A container that is no series as a list or an array, and the rows that its mask hides."""
    values = on_host(values, name)
    # Asking for np.ma would import it, which takes a small report a twentieth of its time.
    if "numpy.ma" in sys.modules and isinstance(values, np.ma.MaskedArray):
        mask = np.ma.getmaskarray(values)
        missing = np.asarray(mask.any(axis=1)) if mask.ndim == 2 else mask
        return values.data, missing if missing.any() else None
    if isinstance(values, list | tuple):
        return values, None
    if hasattr(values, "toarray"):
        return values.toarray(), None
    if hasattr(values, "__array__"):
        return np.asarray(values), None
    if hasattr(values, "__dlpack__"):
        return from_dlpack(values, name), None
    if isinstance(values, str):
        raise InputError(
            f"{name} is the text {quote(values)}. Give one value for each row, "
            "or pass data= so that it names a column."
        )
    if isinstance(values, Mapping | Set | bytes) or not isinstance(values, Iterable):
        raise InputError(
            f"{name} is a {type(values).__name__}. Give a list, an array or a series "
            "with one value for each row."
        )
    return on_host(list(values), name), None


def from_dlpack(values: Any, name: str) -> Array:
    try:
        return np.from_dlpack(values)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} cannot be read by NumPy ({str(error).rstrip('.')}). Move it to the CPU, as "
            "integers, float32 or float64."
        ) from None


def _array(values: Any, name: str, dtype: type | None = None) -> Array:
    try:
        return np.asarray(values, dtype)
    except ValueError:
        raise InputError(
            f"The rows of {name} differ in length. Give every row the same number of values."
        ) from None


def _vector(array: Array, name: str) -> Array:
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise _shape_error(name, array)
    return array


def _shape_error(name: str, array: Array) -> InputError:
    return InputError(f"{name} has the shape {array.shape}. Give one value for each row.")


def _objects_as_numbers(objects: Array, name: str) -> Array:
    numbers: Any = np.empty(objects.shape)
    for place, value in np.ndenumerate(objects):
        if type(value).__name__ in ABSENT_TYPES:
            numbers[place] = np.nan
        elif isinstance(value, Number | np.bool_) and not isinstance(value, complex):
            numbers[place] = value
        elif isinstance(value, str) and (number := _spelled_number(value)) is not None:
            numbers[place] = number
        else:
            raise InputError(
                f"{name} holds {quote(value)} in row {place[0]}, which is not a number. "
                "Convert the column to numbers."
            )
    return numbers


def _spelled_number(cell: str) -> float | None:
    """The number in a text, as a file's cell gives it. An empty one, or `NA`, is NaN."""
    if not (text := cell.strip().lower()) or text in ABSENT_WORDS:
        return np.nan
    return float(text) if text in ("inf", "+inf", "-inf") else number_in(text)
