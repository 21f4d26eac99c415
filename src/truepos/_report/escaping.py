"""Keeps users' text from acting on a terminal."""

from __future__ import annotations

import re

# Control characters, line separators, marks that reorder text, and undecodable bytes.
ACTIVE = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"

_ANY = re.compile(rf"[\x00-\x1f{ACTIVE}]")
_BUT_WHITESPACE = re.compile(rf"[\x00-\x08\x0b-\x1f{ACTIVE}]")
_PLAIN_SIGNS = str.maketrans(
    {"…": "...", "–": "-", "—": "-", "−": "-", "×": "x", "≥": ">=", "≤": "<=", "±": "+/-"}
)


def visible(text: str, *, keep_lines: bool = False) -> str:
    """The text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    active = _BUT_WHITESPACE if keep_lines else _ANY
    return active.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def encodable(text: str, encoding: str) -> str:
    """The text with whatever the encoding lacks spelled out."""
    if text.isascii() or is_unicode(encoding):
        return text
    return text.translate(_PLAIN_SIGNS).encode(encoding, "backslashreplace").decode(encoding)
