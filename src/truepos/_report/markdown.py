"""Lays a report out as GitHub-flavoured Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from truepos._report.escaping import visible
from truepos._report.model import Report
from truepos._report.names import directional_runs
from truepos._report.passages import Passage, passages_of

# An underscore inside a word is plain, so keys such as roc_auc stay as they are.
_MARKUP = re.compile(r"[\\`*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LINE_MARK = re.compile(r"^(\d*)([-+=.)](?= |$|[-=])|>)")
_MENTION = re.compile(r"(?<!\w)@(?=\w)", re.ASCII)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "|": "&#124;"})


def render_markdown(report: Report) -> str:
    return "\n\n".join(part for one in passages_of(report) for part in _parts(one)) + "\n"


def _parts(passage: Passage) -> Iterator[str]:
    if passage.title:
        yield f"{'##' if passage.is_major else '###'} {_inline(passage.title)}"
    yield from map(_line, passage.paragraphs)
    yield from filter(None, [_list(passage.bullets), _table(passage), _list(passage.notes)])


def _table(passage: Passage) -> str:
    rows = [[_inline(cell) for cell in row] for row in passage.grid]
    if rows:
        rows.insert(1, ["--:" if side == "right" else ":--" for side in passage.alignments])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {_line(item)}" for item in items)


def _line(text: str) -> str:
    return _LINE_MARK.sub(r"\1\\\2", _inline(text).lstrip())


def _inline(text: str) -> str:
    escaped = ""
    for run, is_isolated in directional_runs(visible(text)):
        inert = _MARKUP.sub(r"\\\g<0>", run).translate(_ENTITIES)
        escaped += f"&#x2068;{inert}&#x2069;" if is_isolated else inert
    # A word joiner keeps a label from notifying someone in a pull-request comment.
    return _MENTION.sub("@&#8288;", escaped)
