"""Time and peak memory of a binary report past memory, on synthetic distinct scores in Parquet.

Run it as `python benchmarks/scale.py` on Linux or macOS. It needs 4 GB of temporary space, and
3 GB of memory for the AUC that it checks against. It stops if a target is missed.
"""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import Process, python

import truepos

SMALL, LARGE = 10_000_000, 100_000_000
# The smaller size would fit in 1GB, so its limit is one that sends it down the same path.
RUNS = ((SMALL, "1GB"), (SMALL, "500MB"), (LARGE, "1GB"))
MOST_BYTES, MOST_GROWTH, MOST_ERROR = 1.25e9, 15, 1e-10
ROWS_AT_ONCE = 1_000_000


def write_scores(path: Path, rows: int) -> float:
    """Writes the file, and gives the AUC of its rows in memory."""
    rng = np.random.default_rng(0)
    scores = (rng.permutation(rows) + 0.5) / rows
    truth = rng.random(rows, np.float32) < scores
    pq.write_table(pa.table({"truth": truth, "score": scores}), path, ROWS_AT_ONCE)
    return truepos.evaluate(truth, y_score=scores)["roc_auc"].value


def measure(path: Path, limit: str) -> Process:
    flags = ["--truth", "truth", "--score", "score", "--memory-limit", limit, "--format", "json"]
    return python("-m", "truepos", "report", path, *flags)


def run() -> None:
    print("| Rows | Limit | Seconds | Processor seconds | Peak MB | AUC error |")
    print("|--:|--:|--:|--:|--:|--:|")
    measures, errors = [], []
    for rows, limit in RUNS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "synthetic.parquet")
            in_memory = write_scores(path, rows)
            measures.append(found := measure(path, limit))
        errors.append(abs(json.loads(found.output)["metrics"]["roc_auc"]["value"] - in_memory))
        print(
            f"| {rows:,} | {limit} | {found.seconds:.1f} | {found.processor_seconds:.1f} "
            f"| {found.peak_bytes / 1e6:,.0f} | {errors[-1]:.0e} |",
            flush=True,
        )
    *_, small, large = measures
    growth = large.seconds / small.seconds
    print(f"\nPast memory, ten times the rows took {growth:.1f} times as long.")
    if max(m.peak_bytes for m in measures) > MOST_BYTES:
        raise SystemExit(f"The peak is over {MOST_BYTES / 1e9} GB.")
    if max(errors) > MOST_ERROR:
        raise SystemExit(f"The AUC is over {MOST_ERROR} from the one in memory.")
    if growth > MOST_GROWTH:
        raise SystemExit(f"The time grew over {MOST_GROWTH} times.")


if __name__ == "__main__":
    run()
