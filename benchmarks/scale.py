"""Time and peak memory past memory and on a cluster, on synthetic distinct scores in Parquet.

`python benchmarks/scale.py [JOB ...]` runs on Linux or macOS, and exits with 1 if a target is
missed. The jobs are `report`, `compare` and `units`; `cluster`, which repeats the last two on two
worker processes and kills one; `duckdb`, which times its spilled sort against ours; and `largest`,
a billion rows, which runs only when named. At 100M rows it needs 15 GB of temporary space, and
10 GB of memory for the answers that it checks against.
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
import tempfile
from functools import partial
from math import erfc, isclose
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import best_in_turns, python

import truepos

LIMIT, MOST_BYTES, MOST_ERROR, LEAST_LEAD = "1GB", 1e9, 1e-10, 1.5
ROWS_AT_ONCE, ROWS_PER_SUBJECT, SHIFT = 1_000_000, 20, 1.2
ARGUMENTS = {
    "report": {"y_score": "old"},
    "compare": {"y_score": ["old", "new"]},
    "units": {"y_score": "old", "unit": "subject"},
}
COMMANDS = {
    "report": "report --score old",
    "compare": "compare --score old --score new",
    "units": "report --score old --unit subject",
}
# Both read the file, sort the scores within the limit and give the AUC.
_OUR_SORT = f"""
import sys, truepos
files = truepos.Files(sys.argv[1], memory_limit="{LIMIT}")
print(truepos.evaluate("truth", y_score="old", data=files)["roc_auc"].value)
"""
_DUCKDB_SORT = """
import sys, duckdb, numpy as np
database = duckdb.connect(config={"memory_limit": "750MB", "temp_directory": sys.argv[1] + ".tmp"})
database.execute("SET enable_progress_bar = false")
rows = database.read_parquet(sys.argv[1]).select("old", "truth").order("old")
won = negatives = positives = 0
for batch in rows.to_arrow_reader(1_000_000):
    truth = batch["truth"].to_numpy(zero_copy_only=False)
    below = negatives + np.cumsum(~truth)
    won, positives = won + int(below[truth].sum()), positives + int(truth.sum())
    negatives = int(below[-1])
print(won / negatives / positives)
"""


def write(path: Path, rows: int, one_model: bool = False) -> Path:
    rng, writer = np.random.default_rng(0), None
    for start in range(0, rows, ROWS_AT_ONCE):
        size = min(ROWS_AT_ONCE, rows - start)
        truth, noise = rng.random(size) < 0.1, rng.standard_normal(size)
        table = {"truth": truth, "old": 1 / (1 + np.exp(2.5 - noise - SHIFT * truth))}
        if not one_model:
            other = 0.8 * noise + 0.6 * rng.standard_normal(size)
            table["new"] = 1 / (1 + np.exp(2.5 - other - 1.3 * truth))
            table["subject"] = rng.integers(rows // ROWS_PER_SUBJECT, size=size)
        batch = pa.table(table)
        writer = writer or pq.ParquetWriter(path, batch.schema, use_dictionary=False)
        writer.write_table(batch)
    writer.close()
    return path


def result(job: str, data: truepos.Files):
    return (truepos.compare if job == "compare" else truepos.evaluate)(
        "truth", data=data, **ARGUMENTS[job]
    )


def on_disk(job: str, path: Path, rows: int, checked: bool = True) -> bool:
    command, *flags = COMMANDS[job].split()
    flags += ["--truth", "truth", "--memory-limit", LIMIT, "--format", "json"]
    run = python("-m", "truepos", command, path, *flags)
    report = json.loads(run.output)
    found = (report["differences"]["new"] if job == "compare" else report["metrics"])["roc_auc"]
    if checked:
        whole = result(job, truepos.Files(path, memory_limit="1000GB"))
        error = largest_error(
            found, (whole["new"] if job == "compare" else whole)["roc_auc"].to_dict()
        )
        right, check = error <= MOST_ERROR, f"AUC and its limits within {error:.0e} of memory's"
    else:
        away = abs(found["value"] - erfc(-SHIFT / 2) / 2) / found["standard_error"]
        right, check = away < 4, f"AUC {away:.1f} standard errors from the true one"
    return shown(
        job, rows, run.seconds, run.peak_bytes, check, right and run.peak_bytes <= MOST_BYTES
    )


def on_a_cluster(job: str, path: Path, rows: int) -> bool:
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "silence_logs": 50}
    with LocalCluster(dashboard_address=None, **options) as cluster, Client(cluster) as client:
        start = perf_counter()
        found = result(job, truepos.Files(path, scheduler=cluster.scheduler_address))
        # The worker is killed while it holds chunks, sorted scores and the way back to the rows.
        assert (found["new"] if job == "compare" else found)["roc_auc"].standard_error > 0
        os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
        report, seconds = found.to_dict(), perf_counter() - start
    error = largest_error(report, result(job, truepos.Files(path, memory_limit="1000GB")).to_dict())
    check = f"the whole JSON within {error:.0e} of memory's"
    return shown(f"{job}, two workers, one killed", rows, seconds, None, check, error <= MOST_ERROR)


def against_duckdb(path: Path, rows: int) -> bool:
    # In turns and the best of three, as whoever goes first may find the file out of the cache.
    sorts = (partial(python, "-c", script, path) for script in (_OUR_SORT, _DUCKDB_SORT))
    ours, theirs = best_in_turns(*sorts, tries=3)
    lead = theirs.seconds / ours.seconds
    met = lead >= LEAST_LEAD and isclose(float(ours.output), float(theirs.output), rel_tol=1e-9)
    check = f"{lead:.1f}× as fast as DuckDB's sort ({theirs.seconds:.0f} s)"
    return shown("AUC alone", rows, ours.seconds, ours.peak_bytes, check, met)


def largest_error(found, expected) -> float:
    """Between two JSON values; infinite where anything but a number differs."""
    if isinstance(expected, dict) and found.keys() == expected.keys():
        found, expected = [found[key] for key in expected], list(expected.values())
    if isinstance(expected, list) and len(found) == len(expected):
        return max(map(largest_error, found, expected), default=0.0)
    if isinstance(expected, float) and isinstance(found, float):
        return abs(found - expected) / max(abs(expected), 1)
    return 0.0 if found == expected else np.inf


def shown(job: str, rows: int, seconds: float, peak: int | None, check: str, met: bool) -> bool:
    megabytes, mark = "" if peak is None else f"{peak / 1e6:,.0f}", "" if met else " **missed**"
    print(f"| {job} | {rows:,} | {seconds:.0f} | {megabytes} | {check}{mark} |", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=[*ARGUMENTS, "cluster", "duckdb"])
    parser.add_argument("--rows", type=float, default=1e8)
    parser.add_argument("--largest", type=float, default=1e9, help="The rows of `largest`.")
    asked = parser.parse_args()
    rows, met = int(asked.rows), []
    print("| Job | Rows | Seconds | Peak MB | Check |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.parquet")
        if set(asked.jobs) - {"largest"}:
            write(path, rows)
        met += [on_disk(job, path, rows) for job in ARGUMENTS if job in asked.jobs]
        if "duckdb" in asked.jobs:
            met.append(against_duckdb(path, rows))
        if "largest" in asked.jobs:
            most = int(asked.largest)
            largest = write(Path(folder, "largest.parquet"), most, one_model=True)
            met.append(on_disk("report", largest, most, checked=False))
        # Last, as a cluster leaves MALLOC_TRIM_THRESHOLD_ set, which slows every later process.
        if "cluster" in asked.jobs:
            met += [on_a_cluster(job, path, rows) for job in ("compare", "units")]
    return int(not (met and all(met)))


if __name__ == "__main__":
    sys.exit(main())
