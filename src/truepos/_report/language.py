"""Looks sentences up in the current language, as gettext does.

Pass one whole, literal template with named placeholders, and fill it in afterwards:
`_("Only {share} of the rows are positive.").format(share=...)`.
"""

from __future__ import annotations

from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()
translations: ContextVar[NullTranslations] = ContextVar("translations", default=_ENGLISH)


def _(template: str) -> str:
    return translations.get().gettext(template)


def language_tag() -> str:
    """As HTML's `lang` takes it, from the catalogue's Language header."""
    return translations.get().info().get("language", "en").replace("_", "-")


def ngettext(singular: str, plural: str, count: float) -> str:
    """A fractional count, such as a total of weights, takes the plural."""
    return translations.get().ngettext(singular, plural, int(count) if count % 1 == 0 else 2)
