"""A small table of named columns."""

from __future__ import annotations

import os
from typing import NoReturn

from truepos._analysis.table import ColumnTable


class Table(ColumnTable):
    """Named NumPy columns of one length. `pandas.DataFrame(dict(table))` makes a frame of it."""

    def __init__(self, columns: ColumnTable, inputs: tuple[str, ...] = ()) -> None:
        super().__init__(dict(columns))
        self._inputs = inputs

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        # Without this, pandas would iterate the table and make a frame of the columns' names.
        raise TypeError("A table is named columns, not one array. Pass dict(table) instead.")

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Saves the table. What is undefined is an empty cell."""
        from truepos._report.csv import table_csv
        from truepos._report.saving import save

        save(path, table_csv(self), inputs=self._inputs)
