"""Holds every command that reads rows to a memory limit, on long, wide and many-class data.

    uv run --group bench benchmarks/memory.py [SHAPE ...] [--folder DIR]

The data is synthetic, and each file would pass the limit if it were worked on whole. A figure is
the peak of the whole process. It exits with 1 if a command fails or passes the limit.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import NamedTuple

from synthetic_files import Folder
from timing import python

LIMIT_MB = 400
# The words in braces are the fields of a `Shape`, its file, and a folder for outputs.
COMMANDS = {
    "`report`": "report {file} --truth=truth {model} --format=json",
    "`report --by`": "report {file} --truth=truth {model} --by={slices} --format=json",
    "`report`, the page": "report {file} --truth=truth {model} --format=html",
    "`compare`": "compare {file} --truth=truth {models} --format=json",
    "`check`": "check {file} --truth=truth {model} --require=accuracy>0.5",
    "`plan`": "plan {file} --truth=truth {model} --require=accuracy.low>0.6",
    "`threshold`": "threshold {file} --truth=truth {model} {one_class} --maximize=f1",
    "`curve --points 1000`": "curve roc {file} --truth=truth {model} {one_class} --points=1000",
    "`plot`": "plot roc {file} --truth=truth {model} {one_class} --output={outputs}/roc.png",
    "`rows`": "rows 1 0 {file} --truth=truth {model} --output={outputs}/rows.csv",
    "`diagnose`": "diagnose {file} --truth=truth {model} {features}",
    "`sample`": "sample {file} {model} --size=1000 --output={outputs}/sample.csv",
}


class Shape(NamedTuple):
    write: Callable[[Folder], Path]
    slices: str
    model: str = "--score=score"
    models: str = "--score=score --score=new"
    one_class: str = ""
    features: str = ""


SHAPES = {
    "long": Shape(Folder.long, "region", features="--column=region --column=shop"),
    "wide": Shape(Folder.wide, "x0:q5"),
    "classes": Shape(
        lambda files: files.class_scores(1000),
        slices="old:q5",
        model="--score=p_*",
        models="--pred=old --pred=new",
        one_class="--class=1",
        features="--column=new",
    ),
}


def peak_megabytes(command: str, shape: Shape, files: Folder, outputs: str) -> float | None:
    """The peak of one command, or None if it fails."""
    # Paths may hold spaces, so they are filled in after the words are split.
    words = command.format(**shape._asdict(), file="{file}", outputs="{outputs}").split()
    arguments = [word.format(file=shape.write(files), outputs=outputs) for word in words]
    try:
        return python("-m", "truepos", *arguments, f"--memory-limit={LIMIT_MB}MB").peak_bytes / 1e6
    except CalledProcessError:
        return None


def cell(peak: float | None) -> str:
    if peak is None:
        return "**fails**"
    return f"{peak:,.0f}" if peak <= LIMIT_MB else f"**{peak:,.0f}**"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shape", nargs="*", help=f"{', '.join(SHAPES)}; by default all")
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual sizes")
    parser.add_argument("--folder", type=Path, help="keep the files here, for later runs")
    options = parser.parse_args()
    chosen = options.shape or list(SHAPES)
    if unknown := [name for name in chosen if name not in SHAPES]:
        parser.error(f"there is no shape {unknown[0]}; use {', '.join(SHAPES)}")
    print("| Peak MB |", " | ".join(chosen), f"|\n|---|{'--:|' * len(chosen)}")
    all_within = True
    with TemporaryDirectory() as scratch:
        files = Folder(options.folder or Path(scratch), options.scale)
        for title, command in COMMANDS.items():
            peaks = [peak_megabytes(command, SHAPES[name], files, scratch) for name in chosen]
            print(f"| {title} |", " | ".join(map(cell, peaks)), "|", flush=True)
            all_within &= all(peak is not None and peak <= LIMIT_MB for peak in peaks)
    return int(not all_within)


if __name__ == "__main__":
    sys.exit(main())
