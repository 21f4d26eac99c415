"""Times whole jobs against the plain report, a peer's script, or one read of their file.

    uv run --group bench benchmarks/jobs.py [ROW ...] [--folder DIR] [--beside PYTHON]

The data is synthetic, and each answer is checked against another library's. Contenders take
turns, each gets the same number of tries, and the best counts. Run it on a quiet machine. It exits
with 1 if a row falls short of its target. The rows `loop` and `loop_logits` run only by name, and
need `--group training` too.
"""

from __future__ import annotations

import argparse
import csv
import io
import json
import os
import platform
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from math import erfc
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from calls import MILLION, binary
from race import Row, duration, show
from sklearn.metrics import f1_score, log_loss, roc_auc_score
from synthetic_files import MODELS, Folder
from timing import Process, best_in_turns, check_equal, python

import truepos

SCORED = ("--truth=truth", "--score=score", "--threshold=0.5")
JSON = "--format=json"
# The AUC of the distribution that `binary` draws from.
TRUE_AUC = erfc(-1 / 2) / 2
PEER_SCRIPT = """
import json, sys
import polars as pl
from rapidstats import metrics
frame = (pl.read_csv if sys.argv[1].endswith(".csv") else pl.read_parquet)(sys.argv[1])
truth, score = frame["truth"].cast(pl.Boolean), frame["score"]
matrix = metrics.confusion_matrix(truth, score >= 0.5)
print(json.dumps({
    "confusion": [[int(matrix.tn), int(matrix.fp)], [int(matrix.fn), int(matrix.tp)]],
    "roc_auc": metrics.roc_auc(truth, score),
    "average_precision": metrics.average_precision(truth, score),
    "brier": metrics.brier_loss(truth, score),
    "ks": metrics.max_ks(truth, score),
}))
"""
READ = """
import sys
import polars as pl
(pl.read_csv if sys.argv[1].endswith(".csv") else pl.read_parquet)(sys.argv[1])
"""
COMPILE = "import compileall, truepos; compileall.compile_dir(truepos.__path__[0], quiet=1)"


class Yardstick(NamedTuple):
    """The process that a job is measured in multiples of."""

    name: str
    arguments: tuple[object, ...]


class Timing(NamedTuple):
    ours: Process
    yardstick: Process
    # Our time over the other installation's, in words.
    beside: str


@dataclass
class Bench:
    files: Folder
    tries: int
    other_python: str | None

    def in_turns(self, *contenders: Callable[[], Any], tries: int = 0) -> list[Any]:
        return best_in_turns(*contenders, tries=tries or self.tries)

    def time(self, yardstick: Yardstick, *arguments: object, tries: int = 0) -> Timing:
        """Times the command line with these arguments."""
        job = partial(python, "-m", "truepos", *arguments)
        others = [partial(_if_it_runs, job, self.other_python)] if self.other_python else []
        measure = partial(python, *yardstick.arguments)
        ours, measured, *other = self.in_turns(job, measure, *others, tries=tries)
        if not other or np.isinf(seconds := other[0].seconds):
            return Timing(ours, measured, "it fails" if other else "")
        return Timing(ours, measured, f"{ours.seconds / seconds:.2f} times ({duration(seconds)})")

    def multiple(
        self,
        work: str,
        yardstick: Yardstick,
        target: float | None,
        *arguments: object,
        tries: int = 0,
    ) -> tuple[Row, Process]:
        ours, measured, beside = self.time(yardstick, *arguments, tries=tries)
        row = within(work, ours.seconds, measured.seconds, yardstick.name, target)
        row.aside = beside
        return row, ours

    def option(self, work: str, target: float | None, command: str, *flags: str) -> tuple[Row, Any]:
        """A job on the long file, and its JSON."""
        path = self.files.long()
        row, ours = self.multiple(work, plain(path), target, command, path, *SCORED, *flags, JSON)
        return row, json.loads(ours.output)

    def auc(self, score: str = "score", weight: str | None = None, **where: int) -> float:
        """scikit-learn's AUC on the long file's rows that have these values."""

        def work_out() -> float:
            rows = pl.scan_parquet(self.files.long()).filter(pl.lit(True), **where).collect()
            return roc_auc_score(rows["truth"], rows[score], sample_weight=weight and rows[weight])

        name = "-".join(map(str, ["auc", score, weight, *where, *where.values()]))
        return self.files.answer(name, work_out)


def _if_it_runs(job: Callable[..., Process], executable: str) -> Process:
    """Another installation may lack an option."""
    try:
        return job(executable=executable)
    except CalledProcessError:
        return Process(np.inf, np.inf, 0, "")


def plain(path: Path, flags: tuple[str, ...] = SCORED) -> Yardstick:
    return Yardstick("the plain report", ("-m", "truepos", "report", path, *flags, JSON))


def reading(path: Path) -> Yardstick:
    return Yardstick("one read by Polars", ("-c", READ, path))


def faster(work: str, ours: float, theirs: float, rival: str, target: float) -> Row:
    measured = f"{theirs / ours:.1f}× {rival} ({duration(theirs)})"
    return Row(work, duration(ours), measured, f"{target:g}×", theirs / ours >= target)


def within(work: str, ours: float, limit: float, name: str, target: float | None) -> Row:
    measured = f"{ours / limit:.1f} times {name} ({duration(limit)})"
    if target is None:
        return Row(work, duration(ours), measured, "", True)
    return Row(work, duration(ours), measured, f"{target:g} times", ours / limit <= target)


def auc_in(report: Any) -> float:
    return report["metrics"]["roc_auc"]["value"]


def check_near_true_auc(report: Any, work: str) -> None:
    away = abs(auc_in(report) - TRUE_AUC) / report["metrics"]["roc_auc"]["standard_error"]
    assert away < 4, f"{work}: the AUC is {away:.1f} standard errors from the true one"


# The plain report


def from_file(bench: Bench, kind: str, target: float) -> Row:
    path = bench.files.scores(kind.lower())
    script = Yardstick("the script", ("-c", PEER_SCRIPT, path))
    ours, theirs, beside = bench.time(script, "report", path, *SCORED, JSON)
    report = json.loads(ours.output)
    for key, expected in json.loads(theirs.output).items():
        check_equal(report.get(key) or report["metrics"][key]["value"], expected, key, 1e-7)
    work = f"`report --format json`, {kind}, {bench.files.rows:,} rows"
    row = faster(work, ours.seconds, theirs.seconds, script.name, target)
    row.aside = beside
    return row


def from_arrays(bench: Bench, work: str, auc_of: Callable[[Any], Any], target: float) -> Row:
    def timed(call: Callable[[], Any]) -> tuple[float, Any]:
        start, answer = perf_counter(), call()
        return perf_counter() - start, answer

    truth, scores = binary(bench.files.rows)
    (ours, auc), (sort, _) = bench.in_turns(
        partial(timed, lambda: auc_of(truepos.evaluate(truth, y_score=scores))),
        partial(timed, lambda: len(np.sort(scores))),
        tries=3 * bench.tries,
    )
    check_equal(auc["value"], bench.auc(), work)
    assert auc["low"] < auc["value"] < auc["high"]
    return within(f"{work}, {len(truth):,} rows", ours, sort, "one `np.sort`", target)


def to_dict(bench: Bench) -> Row:
    return from_arrays(
        bench, "`to_dict()` on arrays", lambda e: e.to_dict()["metrics"]["roc_auc"], 6
    )


def auc(bench: Bench) -> Row:
    return from_arrays(bench, "AUC with its interval", lambda e: e["roc_auc"].to_dict(), 1.5)


def small(bench: Bench) -> Row:
    work, numpy = "The text report, a CSV of 1,000 rows", ("-c", "import numpy")
    arguments = "report", bench.files.small(), *SCORED
    yardstick = Yardstick("`import numpy`", numpy)
    row, ours = bench.multiple(work, yardstick, 4, *arguments, tries=5 * bench.tries)
    assert f"{roc_auc_score(*binary(1000)):.3f}" in ours.output
    return row


def ids(bench: Bench, kind: str) -> Row:
    work, arguments = f"Checking a column of {kind} ids", (bench.files.with_ids(kind), *SCORED)
    row, ours = bench.multiple(work, plain(bench.files.scores()), None, "report", *arguments, JSON)
    check_equal(auc_in(json.loads(ours.output)), bench.auc(), work)
    return row


# Options


def slices(bench: Bench, column: str, count: int, target: float) -> Row:
    row, report = bench.option(f"{count:,} slices", target, "report", f"--by={column}")
    assert len(report["slices"]) == count
    for part in report["slices"][0], report["slices"][-1]:
        check_equal(auc_in(part), bench.auc(**{column: part["value"]}), row.work)
    return row


def folds(bench: Bench) -> Row:
    row, report = bench.option("10 folds", 2, "report", "--fold=part")
    check_equal(auc_in(report), np.mean([bench.auc(part=fold) for fold in range(10)]), row.work)
    return row


def unit(bench: Bench) -> Row:
    work = f"{bench.files.scaled(MILLION):,} subjects"
    row, report = bench.option(work, 3, "report", "--unit=visitor")
    check_equal(auc_in(report), bench.auc(), work)
    return row


def check_difference(bench: Bench, report: Any, work: str, **where: int) -> None:
    expected = bench.auc("new", **where) - bench.auc(**where)
    found = report["differences"]["new"]["roc_auc"]["value"]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9, err_msg=work)


def compare(bench: Bench) -> Row:
    row, report = bench.option("`compare`, two models", 3, "compare", "--score=new")
    check_difference(bench, report, row.work)
    return row


def compare_slices(bench: Bench) -> Row:
    work = "`compare`, two models, 20 slices"
    row, report = bench.option(work, 5, "compare", "--score=new", "--by=region")
    check_difference(bench, report["slices"][0], work, region=0)
    return row


def compare_on_disk(bench: Bench) -> Row:
    work, path = "`compare`, two models, in 400 MB", bench.files.long()
    flags = *SCORED, "--score=new", "--memory-limit=400MB", JSON
    row, ours = bench.multiple(work, plain(path), 7, "compare", path, *flags)
    check_difference(bench, json.loads(ours.output), work)
    return with_peak(row, ours, 400e6)


def models(bench: Bench) -> Row:
    work, path = f"`compare`, {MODELS} models on 800 rows", bench.files.models()
    one = plain(path, ("--truth=truth", "--score=model_0"))
    scores = (f"--score=model_{index}" for index in range(MODELS))
    arguments = "compare", path, "--truth=truth", *scores, JSON
    row, ours = bench.multiple(work, one, 5, *arguments, tries=3 * bench.tries)
    rows, ranking = pl.read_parquet(path), json.loads(ours.output)["ranking"]
    assert len(ranking) == MODELS
    for entry in ranking:
        check_equal(entry["value"], roc_auc_score(rows["truth"], rows[entry["model"]]), work)
    return row


def strata(bench: Bench, weight: str | None = None) -> Row:
    work = "20 strata, with their weights" if weight else "20 strata"
    flags = [f"--weight={weight}"] if weight else []
    row, report = bench.option(work, 2, "report", "--strata=region", *flags)
    check_equal(auc_in(report), bench.auc(weight=weight), row.work)
    return row


def weighted_slices(bench: Bench) -> Row:
    work, flags = "1,000 slices, with weights", ("--by=shop", "--weight=weight")
    row, report = bench.option(work, None, "report", *flags)
    check_equal(auc_in(report["slices"][0]), bench.auc(weight="weight", shop=0), work)
    return row


def reweight(bench: Bench) -> Row:
    work, path = "`--missing reweight`, 1% labelled", bench.files.long()
    flags = "--truth=checked", *SCORED[1:], "--missing=reweight", JSON
    row, ours = bench.multiple(work, plain(path), 2, "report", path, *flags)
    check_near_true_auc(json.loads(ours.output), work)
    return row


def sample(bench: Bench) -> Row:
    work, path = "`sample`, 1,000 rows to label", bench.files.scores()
    row, ours = bench.multiple(work, plain(path), 2, "sample", path, *SCORED[1:], "--size=1000")
    chosen = list(csv.DictReader(io.StringIO(ours.output)))
    scores = pl.read_parquet(path)["score"].gather([int(line["row"]) - 1 for line in chosen])
    check_equal(np.array([float(line["score"]) for line in chosen]), scores.to_numpy(), work)
    check_equal(sum(float(line["weight"]) for line in chosen), float(bench.files.rows), work)
    assert len(chosen) == 1000
    return row


# Other shapes of data


def classes(bench: Bench) -> Row:
    files, path = bench.files, bench.files.labels()
    work = f"JSON for {files.scaled(100_000):,} classes, {files.scaled(MILLION):,} rows"
    flags = "--truth=truth", "--pred=pred", JSON
    row, ours = bench.multiple(work, reading(path), None, "report", path, *flags)
    expected = files.answer("f1", lambda: f1_score(*pl.read_parquet(path), average="macro"))
    check_equal(json.loads(ours.output)["metrics"]["f1_macro"]["value"], expected, work)
    return row


def class_scores(bench: Bench) -> Row:
    path, count = bench.files.class_scores(1000), bench.files.scaled(1000)
    work, flags = f"The text report, 50,000 rows × {count:,} class scores", ("--score=p_*",)
    row, ours = bench.multiple(work, reading(path), None, "report", path, "--truth=truth", *flags)

    def work_out() -> dict[str, float]:
        rows = pl.read_parquet(path)
        truth, scores = rows["truth"].to_numpy(), rows.select("^p_.*$").to_numpy()
        right = float(np.mean(scores.argmax(axis=1) == truth))
        return {"accuracy": right, "log.loss": log_loss(truth, scores)}

    for title, expected in bench.files.answer("class_scores", work_out).items():
        line = re.compile(rf"^\W*{title}[^\d\n]*  (\d[\d.]+)", re.MULTILINE | re.IGNORECASE)
        check_equal(float(line.findall(ours.output)[0]), expected, f"{work}: {title}", 5e-3)
    return row


def glob(bench: Bench) -> Row:
    path, count = bench.files.shards(), bench.files.scaled(1000)
    work = f"JSON for {count:,} CSV files of 1,000 rows"
    row, ours = bench.multiple(work, reading(path), None, "report", path, *SCORED, JSON)
    check_equal(auc_in(json.loads(ours.output)), roc_auc_score(*binary(1000 * count)), work)
    return row


def huge(bench: Bench) -> Row:
    work, path = f"{10 * bench.files.rows:,} Parquet rows in 1 GB", bench.files.huge()
    flags = *SCORED, "--memory-limit=1GB", JSON
    row, ours = bench.multiple(work, reading(path), None, "report", path, *flags)
    check_near_true_auc(json.loads(ours.output), work)
    return with_peak(row, ours, 1e9)


def with_peak(row: Row, process: Process, most_bytes: float) -> Row:
    row.work += f" (peak {process.peak_bytes / 1e6:,.0f} MB)"
    row.met &= process.peak_bytes <= most_bytes
    return row


def training_loop(bench: Bench, scores: str = "probabilities") -> Row:
    loop = partial(python, Path(__file__).with_name("training_loop.py"))
    size = scores, 50_000, bench.files.scaled(1000)

    def timed(library: str) -> tuple[float, int, list[float]]:
        process = loop(library, *size)
        seconds, values = json.loads(process.output)
        return seconds, process.peak_bytes, values

    ours, theirs = bench.in_turns(partial(timed, "truepos"), partial(timed, "torchmetrics"))
    work = f"`Accumulator`, {size[1]:,} rows × {size[2]:,} {scores} in batches of 256"
    # torchmetrics adds up in float32.
    check_equal(ours[2], theirs[2], work, 1e-5)
    peaks = f"peak {ours[1] / 1e6:,.0f} MB against {theirs[1] / 1e6:,.0f} MB"
    row = faster(f"{work} ({peaks})", ours[0], theirs[0], "torchmetrics", 5)
    row.target += ", in no more memory"
    row.met &= ours[1] <= theirs[1]
    return row


ROWS: dict[str, Callable[[Bench], Row]] = {
    "csv": lambda bench: from_file(bench, "CSV", 3),
    "parquet": lambda bench: from_file(bench, "Parquet", 4),
    "to_dict": to_dict,
    "auc": auc,
    "small": small,
    "number_ids": lambda bench: ids(bench, "whole-number"),
    "text_ids": lambda bench: ids(bench, "text"),
    "slices": lambda bench: slices(bench, "region", 20, 2),
    "many_slices": lambda bench: slices(bench, "shop", 1000, 3),
    **{row.__name__: row for row in (folds, unit, compare, compare_slices, compare_on_disk)},
    **{row.__name__: row for row in (weighted_slices, models, strata)},
    "weighted_strata": lambda bench: strata(bench, "weight"),
    **{row.__name__: row for row in (reweight, sample)},
    **{row.__name__: row for row in (classes, class_scores, glob, huge)},
    "loop": training_loop,
    "loop_logits": lambda bench: training_loop(bench, "logits"),
}
BY_NAME_ONLY = ("loop", "loop_logits")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("row", nargs="*", help=f"{', '.join(ROWS)}; by default not the last two")
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual sizes")
    parser.add_argument("--tries", type=int, default=3, help="for each contender")
    parser.add_argument("--folder", type=Path, help="keep the files here, for later runs")
    parser.add_argument("--beside", metavar="PYTHON", help="another installation to time too")
    options = parser.parse_args()
    chosen = options.row or [name for name in ROWS if name not in BY_NAME_ONLY]
    if unknown := [name for name in chosen if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; use {', '.join(ROWS)}")
    if not options.scale >= 0.01 or options.tries < 1:
        parser.error("--scale must be at least 0.01, and --tries at least 1")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "polars", "rapidstats")))
    for executable in filter(None, (sys.executable, options.beside)):
        python("-c", COMPILE, executable=executable)
    with TemporaryDirectory() as scratch:
        files = Folder(options.folder or Path(scratch), options.scale)
        bench = Bench(files, options.tries, options.beside)
        rows = (ROWS[name](bench) for name in chosen)
        return int(
            show("Whole jobs", rows, options.beside and "Against the other installation") > 0
        )


if __name__ == "__main__":
    sys.exit(main())
