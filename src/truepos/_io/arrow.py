"""The Arrow arrays that DuckDB gives, as NumPy arrays, with no Python object for each row."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from truepos import _kernels
from truepos._data.batch import LabelColumn
from truepos._errors import InputError
from truepos._types import Array

# Cells are padded to the longest, so past this it is cheaper to take them one by one.
_LONGEST_PADDED = 128


def nulls(array: Any) -> Array | None:
    view = array.view()
    return ~_bits(view, 0) if view.null_count else None


def numbers(array: Any) -> tuple[Array, Array | None]:
    """Numbers or booleans, and the null rows where the type has no NaN."""
    view, missing = array.view(), nulls(array)
    if view.storage_type == "bool":
        values = _bits(view, 1)
    else:
        values = np.asarray(view.buffer(1))[view.offset : view.offset + view.length]
    if missing is None:
        return values, None
    if values.dtype.kind == "f":
        return np.where(missing, np.nan, values), None
    return np.where(missing, values[missing.argmin()], values), missing


def matrix(array: Any, name: str) -> tuple[Array, Array | None]:
    """Lists of floats as the rows of a matrix, and the rows that have no list."""
    offsets = _offsets(array.view())
    lengths = np.diff(offsets)
    width, filled = int(lengths.max()), lengths > 0
    if (lengths[filled] != width).any():
        raise InputError(
            f"The rows of {name} differ in length. Give every row the same number of values."
        )
    if not width:
        return np.full(len(lengths), np.nan), None
    rows = numbers(array.child(0))[0][offsets[0] : offsets[-1]].reshape(-1, width)
    if len(rows) < len(lengths):
        rows, present = np.full((len(lengths), width), np.nan, rows.dtype), rows
        rows[filled] = present
    return (rows[:, 0] if width == 1 else rows), None


def texts(array: Any, name: str) -> LabelColumn:
    """Text as codes. A null is the empty text."""
    view = array.view()
    offsets = _offsets(view)
    data = np.frombuffer(view.buffer(2), np.uint8)
    lengths = np.diff(offsets)
    width = int(lengths.max())
    if width > _LONGEST_PADDED:
        whole = data.tobytes()
        codes, cells = _kernels.encode_objects([whole[a:b] for a, b in pairwise(offsets.tolist())])
    else:
        if width and offsets[-1] - offsets[0] == width * len(lengths):
            padded = data[offsets[0] : offsets[-1]].view(f"S{width}")
        else:
            padded = _padded(data, offsets[:-1], lengths, width)
        if padded.itemsize in (1, 2, 4, 8):
            codes, distinct = _kernels.encode_integers(padded.view(f"u{padded.itemsize}"))
            cells = distinct.view(padded.dtype).tolist()
        else:
            codes, cells = _kernels.encode_objects(padded)
    return LabelColumn(name, codes, tuple(map(bytes.decode, cells)))


def _padded(data: Array, starts: Array, lengths: Array, width: int) -> Array:
    """Cells as byte strings of one size: whole words from each start, masked to the length."""
    size = max(8, -(-width // 8) * 8)
    room = np.concatenate([data, np.zeros(size, np.uint8)])
    windows: Array = np.ndarray(len(data) + 1, "u8" if size == 8 else f"V{size}", room, strides=1)
    masks = (np.tri(width + 1, size, -1, np.uint8) * np.uint8(255)).view(np.uint64)
    words = windows[starts].view(np.uint64)
    words &= masks.take(lengths, axis=0).ravel()
    return words.view(f"S{size}")


def _offsets(view: Any) -> Array:
    return np.asarray(view.buffer(1))[view.offset : view.offset + view.length + 1]


def _bits(view: Any, buffer: int) -> Array:
    bits = np.unpackbits(np.frombuffer(view.buffer(buffer), np.uint8), bitorder="little")
    return bits[view.offset : view.offset + view.length].view(bool)
