"""Looks sentences up in the current language, as gettext does.

Pass one whole, literal template with named placeholders, and fill it in afterwards:
`_("Only {share} of the rows are positive.").format(share=...)`. A metric's texts and an estimate's
reason or note go through `_` as they are. `tools/translations.py` keeps the catalogues.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations, translation
from pathlib import Path

from truepos._errors import InputError, option, quote
from truepos._phrase import Phrase

HAN = "\u3400-\u9fff"
DOMAIN = "truepos"
LOCALES = Path(__file__).with_name("locale")
# The catalogue for each accepted name, in lower case and with hyphens. English needs none.
_CATALOGUES = {"en": None} | dict.fromkeys(["zh", "zh-cn", "zh-hans", "zh-hans-cn"], "zh_Hans")

_PLACEHOLDER = re.compile(r"(\{[^{}]*\})")
# It is slow to compile, and English never needs it.
_SCRIPTS_MEET = rf'[{HAN}][A-Za-z0-9"]|[A-Za-z0-9"%][{HAN}]'

# These marks carry their own space.
_WIDE_ENDS = ("）", "。")

_ENGLISH = NullTranslations()
translations: ContextVar[NullTranslations] = ContextVar("translations", default=_ENGLISH)


@contextmanager
def in_language(lang: str) -> Iterator[None]:
    """Whatever is worded inside is in this language. Other threads keep their own."""
    if (name := str(lang).lower().replace("_", "-")) not in _CATALOGUES:
        raise InputError(
            f'{option("lang")} is {quote(lang)}. Use "en" for English or "zh" for Simplified '
            "Chinese."
        )
    locale = _CATALOGUES[name]
    token = translations.set(translation(DOMAIN, LOCALES, [locale]) if locale else _ENGLISH)
    try:
        yield
    finally:
        translations.reset(token)


def _(template: str) -> str:
    if isinstance(template, Phrase) and template.values:
        values = {k: _(v) if isinstance(v, Phrase) else v for k, v in template.values.items()}
        return _(template.template).format(**values)
    # To gettext, the empty text names the catalogue's header.
    return _spacing(str(template and translations.get().gettext(template)))


def language_tag() -> str:
    """As HTML's `lang` takes it, from the catalogue's Language header."""
    return translations.get().info().get("language", "en").replace("_", "-")


def ngettext(singular: str, plural: str, count: float) -> str:
    """A fractional count, such as a total of weights, takes the plural."""
    whole = int(count) if count % 1 == 0 else 2
    return _spacing(translations.get().ngettext(singular, plural, whole))


class _SpacedTemplate(str):
    """Chinese sets a space beside Latin text, and a placeholder may hold either script."""

    def format(self, /, **values: object) -> str:  # type: ignore[override]
        text = ""
        for piece in _PLACEHOLDER.split(self):
            filled = piece.format(**values)
            if text.endswith(_WIDE_ENDS) and piece.startswith(" "):
                filled = filled[1:]
            text += " " * bool(re.match(_SCRIPTS_MEET, text[-1:] + filled[:1])) + filled
        return text


def _spacing(template: str) -> str:
    needed = translations.get() is not _ENGLISH and "{" in template
    return _SpacedTemplate(template) if needed else template
