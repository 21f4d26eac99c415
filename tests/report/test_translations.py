"""After changing a sentence, run `python tools/translations.py` and write its Chinese."""

import re
import runpy
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from babel.messages import Catalog

from truepos.metrics._registry import FAMILIES

ROOT = Path(__file__).resolve().parents[2]
tool = SimpleNamespace(**runpy.run_path(str(ROOT / "tools/translations.py")))


def test_every_sentence_is_translated_with_its_placeholders():
    [path] = tool.SOURCES
    assert list(tool.faults(tool.read(path), tool.extracted())) == [], __doc__


def test_the_compiled_catalogue_is_up_to_date():
    def entries(compiled):
        """But the header, which names Babel's version."""
        return GNUTranslations(BytesIO(compiled))._catalog | {"": ""}

    [path] = tool.SOURCES
    fresh = tool.compiled(tool.read(path))
    assert entries(path.with_suffix(".mo").read_bytes()) == entries(fresh), __doc__


def test_the_texts_of_every_family_of_metrics_are_extracted():
    for family in FAMILIES:
        assert any(re.fullmatch(family.pattern, key) for key in (*family.examples, *tool.UNLISTED))


@pytest.mark.parametrize(
    ("english", "chinese", "flags", "expected"),
    [
        ("{rows:,} rows", "{rows:,} 行", (), []),
        ("{rows:,} rows", "", (), ["missing"]),
        ("{rows:,} rows", "{rows:,} 行", ["fuzzy"], ["fuzzy"]),
        ("{rows:,} rows", "{rows} 行", (), ["other placeholders"]),
        ("{rows:,} rows", "若干行", (), ["other placeholders"]),
        ("{rows:,} lines", "{rows:,} 行", (), ["missing", "unused"]),
    ],
)
def test_a_bad_entry_is_caught(english, chinese, flags, expected):
    template, catalog = Catalog(), Catalog("zh_Hans")
    template.add("{rows:,} rows")
    catalog.add(english, chinese, flags=flags)
    assert [fault.partition(":")[0] for fault in tool.faults(catalog, template)] == expected


def test_the_chinese_page_of_the_manual_has_the_english_ones_examples_and_pictures():
    english, chinese = (
        re.findall(
            r"(?ms)^```python.*?^```|\w+-\w+\.png", (ROOT / "docs" / name).read_text("utf-8")
        )
        for name in ("choosing-a-metric.md", "choosing-a-metric.zh.md")
    )
    assert chinese == english != []
