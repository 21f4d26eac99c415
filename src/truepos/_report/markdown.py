"""Lays an outline out as GitHub-flavoured Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from truepos._report.escaping import visible
from truepos._report.outline.blocks import Block, Bullets, Grid, Heading

# An underscore inside a word is plain, so keys such as roc_auc stay as they are.
_MARKUP = re.compile(r"[\\`*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LINE_MARK = re.compile(r"^(\d*)([-+=.)](?= |$|[-=])|>)")
_MENTION = re.compile(r"(?<!\w)@(?=\w)", re.ASCII)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "|": "&#124;"})


def render_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(part for block in blocks for part in _paragraphs(block)) + "\n"


def _paragraphs(block: Block) -> Iterator[str]:
    if block.title:
        yield f"{'##' if isinstance(block, Heading) else '###'} {_inline(block.title)}"
    if isinstance(block, Heading):
        yield from map(_line, block.lines)
    elif isinstance(block, Bullets):
        yield _list(block.items)
    else:
        yield _table(block)
        yield from [_list(block.notes)] if block.notes else []


def _table(grid: Grid) -> str:
    rule = ["--:" if grid.is_right_aligned(column) else ":--" for column in range(len(grid.header))]
    rows = [map(_inline, grid.header), rule, *(map(_inline, row) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {_line(item)}" for item in items)


def _line(text: str) -> str:
    return _LINE_MARK.sub(r"\1\\\2", _inline(text).lstrip())


def _inline(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", visible(text)).translate(_ENTITIES)
    # A word joiner keeps a label from notifying someone in a pull-request comment.
    return _MENTION.sub("@&#8288;", escaped)
