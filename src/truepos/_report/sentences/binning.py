"""Notes on how slices are grouped."""

from __future__ import annotations

from truepos._errors import option, quote
from truepos._report.language import _
from truepos._report.sentences.registry import wording


@wording
def many_slices(column: str, slices: int, of: str) -> str:
    if of == "time":
        text = _(
            "{column} makes {slices:,} slices, one for each time. Group them by day, week, month, "
            "quarter or year, as in {example}."
        )
    else:
        text = _(
            "{column} makes {slices:,} slices, one for each number. To group them into bins of "
            "equal size, give {example}; in place of q5, you can list the values to cut at."
        )
    example = option("by", f"{column}:{'month' if of == 'time' else 'q5'}")
    return text.format(column=quote(column), slices=slices, example=example)
