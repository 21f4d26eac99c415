"""Makes every picture in docs/: `python examples/make_pictures.py [lesson] [gallery] [page]`.

The plots are drawn from the examples on the pages that show them, so the two cannot drift apart.
The picture of the page needs Playwright, and `chromium` on PATH.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

import truepos

DOCS = Path(__file__).resolve().parents[1] / "docs"
DPI = 80
PAGE_WIDTH, MARGIN, SCALE = 880, 24, 1.25

Pictures = Iterator[tuple[str, Image.Image]]


def lesson() -> Pictures:
    """The figures of "Choosing a metric"."""
    names = run_examples("choosing-a-metric.md")
    test = names["test"]

    figure, ax = panels(1, 3.8, 3.2)
    test.plot("confusion", ax)
    yield "metric-matrix", drawn(figure)

    figure, (left, right) = panels(2)
    test.plot("distribution", left)
    test.plot("thresholds", right, metrics=["precision", "recall"])
    yield "metric-threshold", drawn(figure)

    figure, (left, right) = panels(2)
    test.plot("roc", left)
    test.plot("pr", right)
    yield "metric-curves", drawn(figure)

    yield "metric-prevalence", drawn(test.plot("prevalence", prevalence=0.01).figure)

    figure, axes = panels(3, 3.9, 4.2)
    for ax, (name, ev) in zip(axes, names["tests"].items(), strict=True):
        ev.plot("calibration", ax, bins=5).title.set_text(name.capitalize())
    yield "metric-calibration", drawn(figure)


def gallery() -> Pictures:
    """Each call that "Plots" shows above a picture."""
    names = run_examples("plots.md")
    text = (DOCS / "plots.md").read_text("utf-8")
    for call, name in re.findall(r"```python\n([^`\n]+)\n```\n\n!\[.*\]\((.+)\.png\)", text):
        yield name, drawn(eval(call, names).figure)


def page() -> Pictures:
    """Two parts of the demo data's report, side by side."""
    left, right = screenshots(demo_page())
    size = left.width + right.width, max(left.height, right.height)
    picture = Image.new("RGB", size, left.getpixel((0, 0)))
    picture.paste(left)
    picture.paste(right, (left.width, 0))
    yield "report", picture


def run_examples(page_name: str) -> dict[str, Any]:
    """Runs a page's Python blocks, and returns the names that they define."""
    names: dict[str, Any] = {}
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (DOCS / page_name).read_text("utf-8"))
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()):
        for block in blocks:
            exec(block, names)
    plt.close("all")
    return names


def panels(count: int, width: float = 5, height: float = 4.4) -> tuple[Figure, Any]:
    return plt.subplots(1, count, figsize=(count * width, height), layout="constrained")


def drawn(figure: Figure) -> Image.Image:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=DPI)
    plt.close(figure)
    return Image.open(file).convert("RGB")


def demo_page() -> str:
    with TemporaryDirectory() as folder:
        data = Path(folder) / "demo.csv"
        subprocess.run([sys.executable, "-m", "truepos", "demo", "--save", data], check=True)
        ev = truepos.evaluate(
            "diagnosis", y_score="logistic", pos_label="malignant", by="nucleus_size", data=data
        )
        return ev.to_html()


def screenshots(html: str) -> list[Image.Image]:
    """From the top down to the main figures, and from the slider down to its first curves."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        viewport = {"width": PAGE_WIDTH, "height": 900}
        tab = browser.new_page(viewport=viewport, device_scale_factor=SCALE)
        tab.set_content(html)
        shots = []
        for first, last in (("h1", "#figures .card"), ("#threshold", "#threshold .chart")):
            top, bottom = (tab.locator(part).first.bounding_box() for part in (first, last))
            start, end = top["y"] - MARGIN, bottom["y"] + bottom["height"] + MARGIN / 2
            clip = {"x": 0, "y": start, "width": PAGE_WIDTH, "height": end - start}
            shots.append(Image.open(BytesIO(tab.screenshot(clip=clip, full_page=True))))
        return shots


def main() -> None:
    groups = {make.__name__: make for make in (lesson, gallery, page)}
    for group in sys.argv[1:] or groups:
        for name, picture in groups[group]():
            # A palette keeps the files small. The page's pale tints need the whole of it.
            colours = 256 if group == "page" else 128
            small = picture.quantize(colours, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            small.save(DOCS / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
