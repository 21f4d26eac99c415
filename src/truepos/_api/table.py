"""A small table of named columns."""

from __future__ import annotations

import os

from truepos._analysis.table import ColumnTable


class Table(ColumnTable):
    """Named NumPy columns of one length. `pandas.DataFrame(dict(table))` makes a frame of it."""

    def __init__(self, columns: ColumnTable, inputs: tuple[str, ...] = ()) -> None:
        super().__init__(dict(columns))
        self._inputs = inputs

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Saves the table. What is undefined is an empty cell."""
        from truepos._report.csv import table_csv
        from truepos._report.saving import save

        save(path, table_csv(self), inputs=self._inputs)
