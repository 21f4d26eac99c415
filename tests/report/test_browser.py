import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from sklearn import metrics as sk
from support.pages import AWKWARD, RESULTS, binary, classes, compared, scored

import truepos

SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
CLIPPED_TEXT = """[...document.querySelectorAll(".chart text")].filter((text) => {
    const inner = text.getBoundingClientRect();
    const outer = text.closest(".chart").getBoundingClientRect();
    return inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
}).map((text) => text.textContent)"""


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("TRUEPOS_TEST_ALL") else pytest.skip)("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file; afterwards, fails on any message, dialog or other request."""
    path, events, pages = tmp_path / "report.html", [], []

    def opened(html, width=1200, **options):
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happening: events.append(str(happening)))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert events == [path.as_uri()] * len(pages)


def follower(page, name):
    return page.locator(f'[data-follows~="text={name}"]').inner_text()


@pytest.mark.parametrize("kind", RESULTS)
def test_a_page_fits_a_phone_and_paper(show, kind):
    page = show(RESULTS[kind]().to_html(), width=390)
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    assert page.evaluate(SIDEWAYS) == 0
    assert page.evaluate(CLIPPED_TEXT) == []
    page.set_viewport_size({"width": 680, "height": 800})
    page.emulate_media(media="print")
    assert page.evaluate(SIDEWAYS) == 0


def test_the_slider_shows_the_librarys_values_and_leaves_the_rest(show):
    truth, scores = scored()
    page = show(binary().to_html())
    fixed, start = page.inner_text("#figures"), page.inner_text(".follows")
    assert follower(page, "threshold") == "0.5"
    seen = set()
    for key in ("ArrowRight", "PageUp", "End", "Home"):
        page.press("#slider", key)
        seen.add(threshold := float(follower(page, "threshold")))
        flagged = scores >= threshold
        tn, fp, fn, tp = sk.confusion_matrix(truth, flagged).ravel().tolist()
        shown = [int(follower(page, f"{name}.amount")) for name in ("tn", "fp", "fn", "tp")]
        assert shown == [tn, fp, fn, tp]
        f1 = binary(threshold=threshold)["f1"]
        assert follower(page, "f1.value") == f"{sk.f1_score(truth, flagged):.3f}"
        assert follower(page, "f1.limits") == f"{f1.low:.3f} to {f1.high:.3f}"
        point = page.locator('[data-follows~="cx=roc.x"]')
        place = [float(point.get_attribute(name).rstrip("%")) for name in ("cx", "cy")]
        assert place == pytest.approx([100 * fp / (fp + tn), 100 * fn / (tp + fn)], abs=0.051)
    assert len(seen) == 4 and seen <= set(scores.tolist())
    assert follower(page, "status") == "Moved from the report's 0.5"
    assert page.inner_text("#figures") == fixed
    page.press(".control button", "Enter")
    assert page.inner_text(".follows") == start


def test_awkward_names_appear_as_typed(show):
    by = {AWKWARD[0]: np.resize(AWKWARD, 600)}
    truth, scores = scored()
    named = np.where(truth, *AWKWARD[:2])
    ranked = truepos.evaluate(named, y_score=scores, pos_label=AWKWARD[0], by=by)
    for result, places, names in (
        (
            classes(AWKWARD, scores=True, by=by),
            ("#matrix", "#curves", "#classes", "#slices"),
            AWKWARD,
        ),
        (ranked, ("header", "#threshold"), AWKWARD[:2]),
        (compared(AWKWARD[:2]), ("header", "#differences", "#curves"), AWKWARD[:2]),
    ):
        page = show(result.to_html(), width=390)
        assert all(name in page.inner_text(place) for name in names for place in places)
        assert page.locator("img").count() == 0
        assert page.evaluate(SIDEWAYS) == 0


def test_tables_sort_by_keyboard_with_undefined_last(show):
    # Precision is 1/3 for "k2", undefined for "k9", 1 for "k10" and 1/2 for "k11".
    matrix = [[1, 0, 0, 1], [2, 0, 0, 0], [0, 0, 12, 0], [0, 0, 0, 1]]
    page = show(
        truepos.evaluate(truepos.ConfusionMatrix(matrix, ["k2", "k9", "k10", "k11"])).to_html()
    )
    names, headers = page.locator("#classes tbody th"), page.locator("#classes thead th")
    for column, direction, order in (
        (2, "ascending", "k2 k11 k10 k9"),
        (2, "descending", "k10 k11 k2 k9"),
        (0, "ascending", "k2 k9 k10 k11"),
        (1, "ascending", "k11 k2 k9 k10"),
    ):
        headers.nth(column).locator("button").press("Enter")
        assert names.all_inner_texts() == order.split()
        assert headers.nth(column).get_attribute("aria-sort") == direction
        assert page.locator("[aria-sort]").count() == 1


def test_without_javascript_only_the_controls_are_missing(show):
    html = RESULTS["scores"]().to_html()
    plain, live = show(html, java_script_enabled=False), show(html)
    for part in ("header", "#figures", ".workload", ".follows .grid >> nth=0", "#slices tbody"):
        assert plain.inner_text(part) == live.inner_text(part)
    assert plain.locator(".chart:visible").count() == live.locator(".chart:visible").count() >= 8
    assert plain.locator("input:visible, button:visible").count() == 0
    assert "slider" not in plain.inner_text("body")


def test_a_dark_page_prints_light_and_whole(show):
    page = show(RESULTS["scores"]().to_html(), width=680, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)"
    assert max(page.evaluate(background)) < 50
    page.emulate_media(media="print")
    assert page.evaluate(background) == [255, 255, 255]
    assert page.evaluate(SIDEWAYS) == 0
    assert page.locator("#slices tfoot").is_visible()
    assert not page.locator("#slider").is_visible()
