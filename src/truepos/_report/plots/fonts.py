"""Finds installed fonts for characters that the usual font lacks."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

# Parts of the file names of plain CJK fonts on Linux, macOS and Windows, the best first.
_PREFERRED = ("notosanscjk", "sourcehansans", "pingfang", "hiragino", "msyh", "yugoth", "malgun")


def drawn_by(family: str, characters: Iterable[str]) -> set[str]:
    """The characters that Matplotlib can draw in a family."""
    wanted = font_manager.FontProperties(family=[family])
    try:
        font = font_manager.get_font(font_manager.findfont(wanted, fallback_to_default=False))
    except ValueError:
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}


def families_for(characters: set[str]) -> Iterator[tuple[str, set[str]]]:
    """Families that draw some of the characters, each with those that it adds."""
    missing = set(characters)
    for path in sorted(installed_files(), key=_preference):
        if not missing:
            return
        family = _family_in(path, missing) if _holds_any(path, missing) else None
        if family and (found := drawn_by(family, missing)):
            missing -= found
            yield family, found


def installed_files() -> set[str]:
    """Matplotlib's own list is a cache, which lacks any font installed since it was made."""
    listed = {entry.fname for entry in font_manager.fontManager.ttflist}
    files = listed | set(font_manager.findSystemFonts())
    # The font of last resort claims every character, and draws boxes.
    return {path for path in files if "lastresort" not in Path(path).name.lower()}


def _preference(path: str) -> tuple[int, bool, bool, str]:
    name = Path(path).stem.lower()
    rank = next((i for i, part in enumerate(_PREFERRED) if part in name), len(_PREFERRED))
    return rank, "sans" not in name, "regular" not in name, name


def _holds_any(path: str, characters: set[str]) -> bool:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return False
    return font.scalable and any(font.get_char_index(ord(c)) for c in characters)


def _family_in(path: str, characters: set[str]) -> str | None:
    """A collection has a family for each region, and they shape the same characters differently."""
    manager = font_manager.fontManager
    if all(entry.fname != path for entry in manager.ttflist):
        manager.addfont(path)
    scripts = {unicodedata.name(character, "").partition(" ")[0] for character in characters}
    region = (
        " JP" if scripts & {"HIRAGANA", "KATAKANA"} else " KR" if "HANGUL" in scripts else " SC"
    )
    families = [entry.name for entry in manager.ttflist if entry.fname == path]
    return min(families, key=lambda family: not family.endswith(region), default=None)
