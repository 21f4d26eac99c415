"""Makes docs/report.png: two parts of the demo data's report, side by side.

Needs Playwright, and `chromium` on PATH.
"""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import truepos

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "report.png"
WIDTH, MARGIN, SCALE = 880, 24, 1.25


def demo_page() -> str:
    with TemporaryDirectory() as folder:
        data = Path(folder) / "demo.csv"
        subprocess.run([sys.executable, "-m", "truepos", "demo", "--save", data], check=True)
        ev = truepos.evaluate("diagnosis", y_score="naive_bayes", pos_label="malignant", data=data)
        return ev.to_html()


def screenshots(html: str) -> list[Image.Image]:
    """From the top down to the main figures, and from the slider down to its first curves."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, device_scale_factor=SCALE)
        page.set_content(html)
        shots = []
        for first, last in (("h1", "#figures .card"), ("#threshold", "#threshold .chart")):
            top, bottom = (page.locator(part).first.bounding_box() for part in (first, last))
            start, end = top["y"] - MARGIN, bottom["y"] + bottom["height"] + MARGIN / 2
            clip = {"x": 0, "y": start, "width": WIDTH, "height": end - start}
            shots.append(Image.open(BytesIO(page.screenshot(clip=clip, full_page=True))))
        return shots


def main() -> None:
    left, right = screenshots(demo_page())
    size = left.width + right.width, max(left.height, right.height)
    picture = Image.new("RGB", size, left.getpixel((0, 0)))
    picture.paste(left)
    picture.paste(right, (left.width, 0))
    # A palette keeps the file small.
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        PICTURE, optimize=True
    )


if __name__ == "__main__":
    main()
