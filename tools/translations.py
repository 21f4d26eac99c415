"""Brings the catalogues up to date with the source, and compiles them.

Run `python tools/translations.py` after changing a sentence or a translation. It lists the entries
that still need words, and exits with 1 while there are any.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Container, Iterator
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from truepos._phrase import Phrase
from truepos._report.language import DOMAIN, LOCALES
from truepos.metrics._counts import COUNTS
from truepos.metrics._registry import catalogue, find

PACKAGE = LOCALES.parents[1]
SOURCES = sorted(LOCALES.glob(f"*/LC_MESSAGES/{DOMAIN}.po"))

_KEYWORDS = {"_": None, "Phrase": None, "ngettext": (1, 2)}
_MARK = re.compile(rb"\b(_|Phrase|ngettext)\(")
_JINJA = {"extensions": "jinja2.ext.loopcontrols", "silent": "false"}
_METRIC_TEXTS = ("title", "description", "formula", "use", "misleads", "undefined", "infinite")
# Metrics of the families that the catalogue has no example of.
UNLISTED = (*COUNTS, "cost")


def extracted() -> Catalog:
    """Every marked literal, and the texts of the metrics' records."""
    template = Catalog()
    extractors = {".py": _literals, ".html": "jinja2.ext:babel_extract"}
    for path in sorted(path for ending in extractors for path in PACKAGE.rglob(f"*{ending}")):
        if _MARK.search(source := path.read_bytes()):
            found = extract(extractors[path.suffix], BytesIO(source), _KEYWORDS, options=_JINJA)
            for _line, text, *_rest in found:
                template.add(text, locations=[(path.relative_to(PACKAGE).as_posix(), None)])
    for metric in [*catalogue(), *map(find, UNLISTED)]:
        for name in _METRIC_TEXTS:
            text = getattr(metric, name)
            is_symbols = name == "formula" and not re.search("[a-z]{2}", text)
            if not (isinstance(text, Phrase) or is_symbols):
                template.add(text, locations=[("metrics", None)])
    for message in template:
        # Babel takes "95% of" for a %-format.
        message.flags.clear()
    return template


def _literals(file: BytesIO, keywords: Container[str], *_: object, **__: object) -> Iterator[tuple]:
    """Babel's own extractor takes the key in `_(found["reason"])` for a sentence."""
    for call in ast.walk(ast.parse(file.read())):
        if isinstance(call, ast.Call) and (name := getattr(call.func, "id", "")) in keywords:
            texts = [own.value if isinstance(own, ast.Constant) else None for own in call.args]
            yield call.lineno, name, tuple(texts), []


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def compiled(catalog: Catalog) -> bytes:
    write_mo(buffer := BytesIO(), catalog)
    return buffer.getvalue()


def faults(catalog: Catalog, template: Catalog) -> Iterator[str]:
    """A line for each entry that is missing, fuzzy, unused or has other placeholders."""
    for wanted in filter(_is_entry, template):
        own = catalog.get(wanted.id)
        if own is None or own.id != wanted.id or not all(_forms(own.string)):
            yield f"missing: {wanted.id!r}"
        elif own.fuzzy:
            yield f"fuzzy: {wanted.id!r}"
        elif any(_fields(form) != _fields(_forms(own.id)[-1]) for form in _forms(own.string)):
            yield f"other placeholders: {wanted.id!r}"
    for own in filter(_is_entry, catalog):
        if own.id not in template:
            yield f"unused: {own.id!r}"


def _is_entry(message: Message) -> bool:
    return bool(message.id)


def _forms(text: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


def _fields(text: str) -> set[tuple[str | None, ...]]:
    return {part[1:] for part in Formatter().parse(text) if part[1] is not None}


def main() -> int:
    template, left = extracted(), []
    for path in SOURCES:
        catalog = read(path)
        catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
        for message in filter(_is_entry, catalog):
            message.flags &= {"fuzzy"}
        with path.open("wb") as file:
            write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)
        path.with_suffix(".mo").write_bytes(compiled(read(path)))
        left += [f"{catalog.locale}: {fault}" for fault in faults(catalog, template)]
    print("\n".join(left) or "Every entry is translated.")
    return 1 if left else 0


if __name__ == "__main__":
    sys.exit(main())
