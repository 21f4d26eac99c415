"""A text gives the same cells however long it is."""

from hypothesis import given, settings
from hypothesis import strategies as st

from truepos._io.formats.csv_parser import Dialect, parse, rows_of

CELLS = st.sampled_from(["", " ", "a", "0.5", "é", "\\", "\0"])
RECORDS = st.lists(CELLS, min_size=2, max_size=2) | st.lists(CELLS, min_size=3, max_size=4)
LONG_RECORD = ["x" * 2**17, "y"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(RECORDS, min_size=1, max_size=5), st.sampled_from(["\n", "\r", "\r\n"]))
def test_short_and_long_texts_give_the_cells_that_were_written(records, line_end):
    for written in (records, [*records, LONG_RECORD]):
        text = "".join(",".join(cells) + line_end for cells in written)
        table, ragged, unfinished = parse(text, Dialect(), 2)
        assert rows_of(table) == [cells for cells in written if len(cells) == 2]
        assert [(record.position, record.cells) for record in ragged] == [
            (position, len(cells)) for position, cells in enumerate(written) if len(cells) != 2
        ]
        assert not unfinished
