"""Times the search for weak slices beside sliceline, and beside a plain report. Data are synthetic.

    python benchmarks/diagnose.py [--rows 1000000] [--trials 200]

It also prints how often the planted rule comes first, and how often noise gives any rule.
`python benchmarks/coverage.py weak` has those rates on many more kinds of data.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from simulation.runner import run_named
from simulation.weak_spots import RULE, customers, in_rule, with_errors
from sliceline import Slicefinder
from timing import python, timed

import truepos


def planted(rows, more=0):
    rng = np.random.default_rng(0)
    columns = customers(rng, rows, more)
    model = with_errors(rng, np.where(in_rule(columns), 0.4, 0.1), scored=True)
    return pd.DataFrame(columns | {"truth": model["y_true"], "score": model["y_score"]})


def evaluation(frame):
    return truepos.evaluate("truth", y_score="score", data=frame)


def search(frame):
    table = evaluation(frame).weak_slices()
    if table["rule"][:1].tolist() != [RULE]:
        raise SystemExit(f"The planted rule did not come first:\n{table}")


def beside_sliceline(frame):
    """sliceline takes categories, so its numbers are cut at quartiles, which is not timed.

    Its settings are those with which it finds a slice of this size.
    """
    errors = (frame.truth != (frame.score >= 0.5)).to_numpy(float)
    bins = frame.drop(columns=["truth", "score"]).apply(
        lambda own: pd.qcut(own, 4, duplicates="drop") if own.dtype.kind in "if" else own
    )
    bins = bins.astype(str)
    finder = Slicefinder(alpha=0.99, k=1, max_l=3, min_sup=200, verbose=False)
    theirs, ours = timed(lambda: finder.fit(bins, errors))[0], timed(lambda: search(frame), 1)[0]
    print(f"{len(frame):,} rows, 10 columns: truepos {ours:.3f} s, sliceline {theirs:.2f} s")
    print(f"  {theirs / ours:.1f} times as fast (target: 20 or more)")
    print("  sliceline's first slice:", *filter(None, finder.top_slices_[0]))


def beside_a_report(frame):
    def show(kind, ours, plain):
        print(f"{len(frame):,} rows, 20 columns, {kind}: search {ours:.2f} s, report {plain:.2f} s")
        print(f"  {ours / plain:.1f} times as long (target: 20 or less)")

    show("in a frame", timed(lambda: search(frame))[0], timed(lambda: str(evaluation(frame)))[0])
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(path := Path(folder, "rows.parquet"))
        ours, plain = (
            python("-m", "truepos", command, path, "--truth", "truth", "--score", "score", runs=2)
            for command in ("diagnose", "report")
        )
    show("from Parquet on the command line", ours.seconds, plain.seconds)


def rates(trials):
    found = run_named("weak: errors 40% against 10%, scores", trials)["first"]["fires"]
    noise = run_named("weak: noise, scores", trials)["anything"]["fires"]
    print(f"In {trials} samples, the planted rule came first in {found:.1%} (target: 90% or more)")
    print(f"With nothing planted, a rule was reported in {noise:.1%} (target: 5% or less)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the large search")
    parser.add_argument("--trials", type=int, default=200, help="0 leaves out the rates")
    given = parser.parse_args()
    beside_sliceline(planted(20_000))
    beside_a_report(planted(given.rows, more=10))
    if given.trials:
        rates(given.trials)


if __name__ == "__main__":
    main()
