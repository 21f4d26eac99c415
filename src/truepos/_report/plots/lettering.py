"""Turns users' labels into text that Matplotlib draws as it is."""

from __future__ import annotations

import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable

import numpy as np
from matplotlib import rcParams
from matplotlib.text import Text
from rich.cells import cell_len

from truepos._report.plots import fonts

_LONGEST = 28
# Joiners shape words in several scripts, though Python calls them unprintable.
_JOINERS = "\u200c\u200d"
_NO_FONT = (
    "No installed font draws some of the labels' characters, so the plot shows their codes. "
    "For Chinese, Japanese and Korean, install Noto Sans CJK "
    "(on Debian and Ubuntu: apt install fonts-noto-cjk); for other scripts, fonts-noto-core."
)


class Lettering:
    """The labels of one plot, and the fonts that they need."""

    def __init__(self) -> None:
        self._families: list[str] = list(rcParams["font.family"])
        self._lacking: set[str] = set()

    def names(self, labels: Iterable[object]) -> list[str]:
        """One short line for each label. Labels that would look alike are numbered."""
        texts = [_shortened(str(label)) or '""' for label in labels]
        self._find_fonts({c for text in texts for c in text if _visible(c)})
        lines = [_shortened("".join(map(self._drawable, text))) for text in texts]
        uses = Counter(lines)
        lines = [f"{line} #{i}" if uses[line] > 1 else line for i, line in enumerate(lines, 1)]
        return [line.replace("$", r"\$") for line in lines]

    def name(self, label: object) -> str:
        return self.names([label])[0]

    def borrow_fonts(self, texts: Iterable[Text]) -> None:
        """Keeps the fonts of text that is about to be made again."""
        families = [*self._families, *(f for text in texts for f in text.get_fontfamily())]
        self._families = list(dict.fromkeys(families))

    def apply(self, texts: Iterable[Text]) -> None:
        """The fonts go on the text itself, so they hold whenever and however it is saved."""
        for text in texts:
            # Only text that is parsed has its escaped dollar signs restored.
            text.set(fontfamily=self._families, usetex=False, parse_math=True)

    def warn_of_missing_fonts(self) -> None:
        if self._lacking:
            warnings.warn(_NO_FONT, stacklevel=1)

    def _find_fonts(self, characters: set[str]) -> None:
        missing = {c for c in characters if not c.isascii()} - self._lacking
        for family in self._families:
            missing -= fonts.drawn_by(family, missing)
        for family, found in fonts.families_for(missing) if missing else ():
            self._families.append(family)
            missing -= found
        self._lacking |= missing

    def _drawable(self, character: str) -> str:
        if _visible(character) and character not in self._lacking:
            return character
        return character.encode("unicode_escape").decode()


def _visible(character: str) -> bool:
    spacing = unicodedata.category(character) == "Zs"
    return character.isprintable() or spacing or character in _JOINERS


def _shortened(text: str) -> str:
    """Both ends stay: long labels often differ only at one of them."""
    if len(text) <= 2 * _LONGEST and cell_len(text) <= _LONGEST:
        return text

    def fitting(part: str) -> str:
        return part[: np.searchsorted(np.cumsum([cell_len(c) for c in part]), _LONGEST // 2)]

    return f"{fitting(text[:_LONGEST])}…{fitting(text[: -_LONGEST - 1 : -1])[::-1]}"
